"""A report as one self-contained HTML page."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from tiapp.analysis.published import published
from tiapp.charts.drawing import svg
from tiapp.reproductions.report import HEADINGS, Report, Section, cells
from tiapp.reproductions.verdicts import RULES, Row
from tiapp.version import VERSION

_TITLE = "Published figures beside ours"


def page(report: Report) -> str:
    style = (files("tiapp.resources") / "report.css").read_text(encoding="utf-8")
    stopped = "" if report.complete else " <strong>This run was stopped before its end.</strong>"
    return "\n".join(
        [
            '<!doctype html><html lang="en-GB"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{_TITLE}</title><style>{style}</style></head><body><h1>{_TITLE}</h1>",
            f"<p>Computed afresh by tiapp {VERSION}, with seed {report.seed}. Intervals are 95%, "
            'over agents, and each verdict follows a <a href="#rules">stated rule</a>.',
            f"{stopped}</p>",
            *_contents(report.sections),
            *(part for section in report.sections for part in _section(section)),
            '<section id="rules"><h2>The rules for verdicts</h2><dl>',
            *(f"<dt>{name}</dt><dd>{escape(rule)}</dd>" for name, rule in RULES.items()),
            "</dl><p>The tests are not corrected for their number, so about one in twenty would "
            "differ by chance even if the model were the authors’ own.</p></section></body></html>",
        ]
    )


def _contents(sections: Sequence[Section]) -> Iterator[str]:
    for paper, own in groupby(sections, lambda section: section.paper):
        yield f"<nav><h2>{escape(published(paper)['source'])}</h2><ul>"
        for section in own:
            counts = section.verdicts().items()
            badges = " ".join(_badge(verdict, f"{verdict}: {n}") for verdict, n in counts if n)
            link = f'<a href="#{section.name}">{escape(section.title)}</a>'
            yield f"<li>{link}<span>{badges}</span></li>"
        yield "</ul></nav>"


def _section(section: Section) -> Iterator[str]:
    yield f'<section id="{section.name}"><h2>{escape(section.title)}</h2>'
    yield f"<p>{escape(section.method)}</p>"
    yield from _table(section.by_measure(detail=False))
    if more := section.by_measure(detail=True):
        yield f"<details><summary>All {len(more)} cells</summary>"
        yield from _table(more)
        yield "</details>"
    if section.departures:
        yield "<details><summary>Departures from the paper in these runs</summary><ul>"
        yield from (f"<li>{escape(departure)}</li>" for departure in section.departures)
        yield "</ul></details>"
    yield '<div class="charts">'
    for chart in section.charts:
        title = escape(chart.title)
        yield f'<figure><h3>{title}</h3><div role="img" aria-label="{title}">{svg(chart)}</div>'
        yield f"<figcaption>{escape(chart.note)}</figcaption></figure>"
    yield "</div></section>"


def _table(rows: Sequence[Row]) -> Iterator[str]:
    headings = "".join(f'<th scope="col">{heading}</th>' for heading in (*HEADINGS, "Rule"))
    yield f'<div class="wide"><table><thead><tr>{headings}</tr></thead>'
    for measure, grouped in groupby(rows, lambda row: row.measure):
        own = list(grouped)
        first = f'<th scope="rowgroup" rowspan="{len(own)}">{escape(measure)}</th>'
        yield "<tbody>"
        for row in own:
            texts = [*map(escape, cells(row)[1:-1]), _badge(row.verdict, row.verdict), row.rule]
            yield f"<tr>{first}{''.join(f'<td>{text}</td>' for text in texts)}</tr>"
            first = ""
        yield "</tbody>"
    yield "</table></div>"


def _badge(verdict: str, text: str) -> str:
    return f'<span class="verdict {verdict}">{text}</span>' if verdict else ""
