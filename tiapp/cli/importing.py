"""`tiapp import`: a laboratory's file as a trials.csv."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tiapp.cli.options import Out, Overwrite, Words, pairs


def command(
    files: Annotated[
        list[Path],
        typer.Argument(help="CSV, TSV or xlsx, a row a trial. Several, or a folder, are pooled."),
    ],
    out: Out,
    columns: Annotated[
        Words,
        typer.Option(
            "--map",
            metavar="FIELD=COLUMN",
            help="FIELD is agent, group, session, list, phase, trial, set, item_1, item_2, item_3, "
            "choice, correct, answer, rewarded, feedback, amount, correction, latency or timeout. "
            "The rest are worked out; FIELD= says that there is none. A+B joins two columns, and "
            "latency=END-START subtracts.",
        ),
    ] = None,
    series: Annotated[
        Words,
        typer.Option(
            metavar="CHAIN",
            help='Best first, such as "red > green > blue"; for some trials, "group=b: C > B > A".',
        ),
    ] = None,
    codes: Annotated[
        Words,
        typer.Option(
            metavar="FIELD=V1,V2",
            help="Values of choice (left to right), correct (right, wrong), rewarded (yes, no) or "
            "phase (first to last).",
        ),
    ] = None,
    feedback: Annotated[
        str | None,
        typer.Option(
            metavar="all|premises|recorded",
            help="Every choice was rewarded if right; only premises were; or just as recorded.",
        ),
    ] = None,
    no_feedback: Annotated[
        Words, typer.Option(metavar="PHASE", help="A phase that gave no feedback.")
    ] = None,
    only: Annotated[
        Words,
        typer.Option(metavar="COLUMN=V1,V2,...", help="Keep only rows with one of these values."),
    ] = None,
    missing: Annotated[
        Words, typer.Option(metavar="CODE", help="A cell that stands for no value.")
    ] = None,
    drop_unreadable: Annotated[
        bool, typer.Option("--drop-unreadable", help="Leave out unreadable rows, however many.")
    ] = False,
    skip: Annotated[
        Words, typer.Option(metavar="NAME", help="A file to leave out of the pool.")
    ] = None,
    answers: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="An earlier import, whose options are to apply again."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="A workbook's sheet.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert a laboratory's trial file to trials.csv, for plotting and fitting."""
    from tiapp.data.importing import Recipe, import_file, with_answers

    recipe = Recipe(
        columns=_latest("--map", columns),
        series=series or (),
        no_feedback=no_feedback or (),
        only=_lists("--only", only),
        codes=_lists("--codes", codes),
        feedback=feedback,
        missing=missing or (),
        skip=skip or (),
        sheet=sheet,
        drop_unreadable=drop_unreadable,
    )
    recipe = with_answers(recipe, answers)
    imported = import_file(files, recipe, out, overwrite=overwrite)
    print(*imported.report(), f"Wrote trials.csv and trials.import.toml to {out}", sep="\n")
    for warning in imported.warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def _latest(option: str, words: Words) -> dict[str, str]:
    """KEY=VALUE words as a dict. The later of two holds, so that advice can be added at the end."""
    return dict(pair for word in words or () for pair in pairs(option, [word]).items())


def _lists(option: str, words: Words) -> dict[str, list[str]]:
    """KEY=V1,V2 words as a dict."""
    return {key: [*map(str.strip, text.split(","))] for key, text in _latest(option, words).items()}
