"""`tiapp list`: the models, presets and reproductions, or one model's parameters."""

import textwrap
from collections.abc import Mapping
from typing import Annotated

import typer

from tiapp.cli.options import Plugins


def command(
    model: Annotated[str | None, typer.Argument(help="List this model's parameters.")] = None,
    plugins: Plugins = None,
) -> None:
    """List the models, presets and reproductions."""
    from tiapp.design import load_design, preset_names
    from tiapp.models import get_model, model_names
    from tiapp.reproductions import REPRODUCTIONS

    if model:
        declared = get_model(model)
        rows = {
            f"{p.name} = {p.default!r}": f"{p.meaning} {p.allowed}" for p in declared.parameters
        }
        _section(f"{declared.title}: parameters and their defaults", rows)
        return
    _section(
        "Models (`tiapp list MODEL` gives the parameters)",
        {
            each.name: each.summary + (" [does not learn]" if each.pretrained else "")
            for each in map(get_model, model_names())
        },
    )
    _section("Presets", {name: load_design(name).title for name in preset_names()})
    _section(
        "Reproductions (`tiapp reproduce` also takes a whole paper: bryson2007 or wu2001)",
        {name: each.title for name, each in REPRODUCTIONS.items()},
    )


def _section(title: str, rows: Mapping[str, str]) -> None:
    width = max(map(len, rows), default=0) + 4
    print(title)
    for name, text in rows.items():
        first = f"  {name}".ljust(width)
        print(textwrap.fill(text, 100, initial_indent=first, subsequent_indent=" " * width))
    print()
