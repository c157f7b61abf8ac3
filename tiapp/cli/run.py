"""`tiapp run`: a cohort, streamed to CSV files."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiapp.cli.options import (
    DesignName,
    Jobs,
    Out,
    Overwrite,
    Plugins,
    Words,
    pairs,
    progress_bar,
    settings_of,
    value_of,
)
from tiapp.errors import UserError
from tiapp.files import free_bytes
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.design import Design

_RESUME = " Repeat the command with --resume to finish."


def command(
    design: DesignName,
    out: Out,
    agents: Annotated[
        int | None, typer.Option(help="Agents in each group and cell of a sweep.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same files.")] = None,
    jobs: Jobs = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Use another model.")] = None,
    settings: Annotated[
        Words, typer.Option("--set", metavar="KEY=VALUE", help="Such as tau=0.1 or P3.trials=400.")
    ] = None,
    sweep: Annotated[
        Words, typer.Option(metavar="KEY=V1,V2,...", help="Try each value. KEY may also be model.")
    ] = None,
    record: Annotated[
        str | None,
        typer.Option(metavar="LEVEL", help="agents, choices, trials (the default) or states."),
    ] = None,
    overwrite: Overwrite = False,
    resume: Annotated[bool, typer.Option("--resume", help="Finish an interrupted run.")] = False,
    separator: Annotated[str, typer.Option(help="“;” also gives decimal commas; or tab.")] = ",",
    bom: Annotated[bool, typer.Option("--bom", help="Mark the files as UTF-8, for Excel.")] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this dask cluster.")
    ] = None,
    plugins: Plugins = None,
) -> None:
    """Run a cohort of agents and write its results as CSV."""
    from tiapp.api import prepare
    from tiapp.data.export import export, is_unfinished
    from tiapp.data.writing import Dialect
    from tiapp.design import group_designs
    from tiapp.design.notes import cohort_notes

    held = settings_of(settings)
    swept = {
        key: [value_of(text.strip()) for text in texts.split(",")]
        for key, texts in pairs("--sweep", sweep).items()
    }
    chosen = prepare(design, agents, seed, model, held, swept, record)
    dialect = Dialect("\t" if separator == "tab" else separator, bom)
    try:
        with progress_bar("Agents") as progress:
            summary = export(
                chosen,
                out,
                jobs=jobs,
                overwrite=overwrite,
                resume=resume,
                dialect=dialect,
                scheduler=scheduler,
                progress=progress,
                inputs=[Path(design).expanduser()],
                starting=lambda: _announce_size(chosen, out),
            )
    except KeyboardInterrupt:
        print(f"Stopped.{_RESUME if is_unfinished(out) else ''}", file=sys.stderr)
        raise typer.Exit(130) from None
    except UserError as error:
        if isinstance(error.__context__, OSError) and is_unfinished(out):  # as on a full disk
            raise UserError(f"{error}{_RESUME}") from None
        raise
    if not summary:
        print(f"The run in {out} has already finished, so there is nothing to resume.")
        return
    for note in cohort_notes(chosen):
        print(f"Note: {note}")
    ran = f"Ran {counted(summary.agents, 'agent')}"
    judged = any(phase.until for each in group_designs(chosen).values() for phase in each.phases)
    print(ran + (f"; {summary.passed:,} passed." if judged else "."))
    for fault, count in summary.faults.items():
        print(f"Warning: {count:,} stopped early. {fault}", file=sys.stderr)
    print(f"Wrote {', '.join(f'{name}.csv' for name in summary.sizes)} and design.toml to {out}")


def _announce_size(design: "Design", out: Path) -> None:
    from rich.filesize import decimal

    from tiapp.data.export import large_size

    if size := large_size(design):
        free = free_bytes(out)
        print(f"This writes about {decimal(size)}; {decimal(free)} is free.", file=sys.stderr)
        if size > free:
            print("Warning: that will not fit. A lower --record writes less.", file=sys.stderr)
