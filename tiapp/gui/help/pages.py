"""The help pages, as HTML. All that they quote is escaped."""

import platform
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

from markdown_it import MarkdownIt
from PySide6 import __version__ as qt_version

from tiapp.models.base import Model, Values
from tiapp.version import VERSION

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_TABLE = '<table width="100%" cellspacing="0" cellpadding="5">'

_ABOUT = """\
# tiapp {version}

A desktop laboratory for transitive inference: how a subject who has learned that A beats B, and
that B beats C, comes to prefer A to C.

- **Design** an experiment: its items, its phases and its model.
- **Inspect** one agent, trial by trial, forwards and backwards.
- **Cohort** runs many agents and plots their effects.
- **Data** imports real subjects' trials, and fits models to them.
- The **Classroom** menu has lessons, a presentation mode, and an experiment to do yourself.

## The papers

Bryson, J. J. and Leong, J. C. S. (2007). Primate errors in transitive ‘inference’: a two-tier
learning model.

Wu, X. and Levy, W. B. (2001). Simulating symbolic distance effects in the transitive inference
problem.

Each model's page gives its own source, and how it departs from it.

## Licence

tiapp is free software under the MIT licence. It uses Qt, through PySide6, under the LGPL.

Python {python} and PySide6 {qt} on {system}.
"""


def about_page() -> str:
    return _MARKDOWN.render(
        _ABOUT.format(
            version=VERSION,
            python=platform.python_version(),
            qt=qt_version,
            system=platform.system().replace("Darwin", "macOS"),
        )
    )


def model_page(model: Model, values: Values | None) -> str:
    """`values` are those of the current design, if it uses this model."""
    defaults = model.defaults()
    parts = [
        f"<h1>{escape(model.title)}</h1><p class='lead'>{escape(model.summary)}</p>",
        _MARKDOWN.render(model.help).replace("<table>", _TABLE).replace("\n</code>", "</code>"),
    ]
    if model.parameters:
        rows = [
            (
                f"<b>{escape(each.title)}</b><br><code>{escape(each.name)}</code>",
                _value(each.default)
                + (
                    f"<br><span class='own'>here: {_value(values[each.name])}</span>"
                    if values and values[each.name] != each.default
                    else ""
                ),
                f"{escape(each.meaning)} <span class='lead'>{escape(each.allowed)}</span>",
            )
            for each in model.parameters
        ]
        parts += ["<h2>Parameters</h2>", _table(("Parameter", "Default", "Meaning"), rows, 27, 17)]
    if departures := model.departures(defaults if values is None else values):
        whose = "the defaults" if values is None else "this design's values"
        items = "".join(f"<li>{escape(sentence)}</li>" for sentence in departures)
        parts.append(f"<h2>Departures from the paper, with {whose}</h2><ul>{items}</ul>")
    parts.append(f"<p class='lead'>In a design file: <code>{escape(model.name)}</code></p>")
    return "".join(parts)


def keys_page(keys: Sequence[tuple[str, str, str]]) -> str:
    """`keys` holds where each key works, what it does, and the key."""
    parts = ["<h1>Keys</h1><p class='lead'>Tab reaches every control, and Space presses it.</p>"]
    ordered = sorted(keys, key=lambda key: (key[0] != "Everywhere", key[0]))
    for where, group in groupby(ordered, key=lambda key: key[0]):
        rows = [(f"<b>{escape(key)}</b>", escape(what.rstrip("…"))) for _, what, key in group]
        parts += [f"<h2>{escape(where)}</h2>", _table((), rows, 34)]
    return "".join(parts)


def _value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return escape(f"{value:g}" if isinstance(value, float) else str(value) or "empty")


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], *widths: int) -> str:
    """`widths` are percentages, for all the columns but the last."""
    shares = (*widths, 100 - sum(widths))
    head = "".join(f"<th align='left'>{heading}</th>" for heading in headings)
    lines = [
        "".join(
            f"<td width='{share}%'>{cell}</td>" for share, cell in zip(shares, row, strict=True)
        )
        for row in rows
    ]
    return _TABLE + "".join(f"<tr>{line}</tr>" for line in (head, *lines) if line) + "</table>"
