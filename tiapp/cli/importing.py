"""`tiapp import`: a laboratory's file as a trials.csv."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tiapp.cli.options import Out, Overwrite, pairs


def command(
    files: Annotated[
        list[Path],
        typer.Argument(help="CSV, TSV or xlsx, a row a trial. Several, or a folder, are pooled."),
    ],
    out: Out,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="FIELD=COLUMN",
            help="FIELD is agent, phase, trial, set, item_1, item_2, item_3, choice, correct, "
            "rewarded, latency or timeout. The rest are guessed; FIELD= stops a guess.",
        ),
    ] = None,
    series: Annotated[
        list[str] | None,
        typer.Option(metavar="CHAIN", help='Best first, such as "red > green > blue".'),
    ] = None,
    no_feedback: Annotated[
        list[str] | None, typer.Option(metavar="PHASE", help="A phase that gave no feedback.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=V1,V2,...", help="Keep only rows with one of these values."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert a laboratory's trial file to trials.csv, for plotting and fitting."""
    from tiapp.data.importing import Recipe, import_file

    kept = {
        column: [value.strip() for value in values.split(",")]
        for column, values in pairs("--only", only).items()
    }
    recipe = Recipe(pairs("--map", columns), series or (), no_feedback or (), kept)
    imported = import_file(files, recipe, out, worksheet=sheet, overwrite=overwrite)
    print(*imported.report(), f"Wrote trials.csv and trials.import.toml to {out}", sep="\n")
    for warning in imported.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
