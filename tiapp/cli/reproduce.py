"""`tiapp reproduce`: published figures beside ours."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiapp.cli.options import Jobs, Overwrite, progress_bar

if TYPE_CHECKING:
    from tiapp.reproductions import Report

_STYLES = {"agrees": "green", "differs": "red", "unclear": "yellow"}


def command(
    name: Annotated[
        str | None,
        typer.Argument(
            help="A paper or one of its reproductions (see tiapp list); all by default."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write a CSV and an HTML report here.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Run other agents than the usual ones.")] = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Compute the papers' published figures afresh, and judge ours against them."""
    from tiapp.reproductions import SEED, reproduce
    from tiapp.reproductions.catalogue import named
    from tiapp.reproductions.report import report_folder

    named(name)
    seed = SEED if seed is None else seed
    with report_folder(out).claim(overwrite) if out else nullcontext() as folder:
        with progress_bar("Reproducing") as progress:
            report = reproduce(name, seed=seed, jobs=jobs, progress=progress)
        written = folder.save(report.files()) if folder else []
    _show(report)
    if out:
        print(f"Wrote {' and '.join(str(out / name) for name in written)}")
    else:
        print(
            "Add --out DIR for the plots, every cell, the methods and the rules.", file=sys.stderr
        )


def _show(report: "Report") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from tiapp.reproductions.report import HEADINGS, cells

    console = Console(width=None if sys.stdout.isatty() else 170)
    for section in report.sections:
        columns = [Column(heading, overflow="fold") for heading in HEADINGS]
        for column in columns[2:-1]:
            column.justify = "right"
        table, last = Table(*columns, box=box.SIMPLE_HEAD, collapse_padding=True), None
        for row in section.by_measure(detail=False):
            measure, *middle, verdict = cells(row)
            texts = map(Text, ["" if measure == last else measure, *middle])
            table.add_row(*texts, Text(verdict, _STYLES.get(verdict, "")))
            last = measure
        console.print(Text(f"{section.title} ({section.name})", "bold"), table)
