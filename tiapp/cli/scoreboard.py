"""`tiapp scoreboard`: every model against every phenomenon."""

import textwrap
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiapp.cli.options import Jobs, Overwrite, Plugins, Words, progress_bar, settings_of

if TYPE_CHECKING:
    from tiapp.analysis.scoreboard import Scoreboard

_MARKS = {"shown": "*", "reversed": "!", "absent": " ", "unclear": "?"}
_KEY = """\
Effects are in percentage points. By their 95% intervals: * shown, ! reversed, ? unclear, and
unmarked absent. A dash does not apply. Every model has the same training, not its own paper's."""


def command(
    models: Annotated[
        Words, typer.Option("--model", metavar="NAME", help="A model; all by default.")
    ] = None,
    settings: Annotated[
        Words,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="A parameter: beta=3 for every model that has it, or rl-elo.beta=3 for one.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write scoreboard.csv, and each cell's design."),
    ] = None,
    agents: Annotated[int, typer.Option(help="Agents in each cell; slow models run fewer.")] = 400,
    seed: Annotated[int, typer.Option(help="The same seed gives the same board.")] = 1,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    plugins: Plugins = None,
) -> None:
    """Run every model on every phenomenon, and print the effect sizes."""
    from tiapp.analysis.entrants import entrants
    from tiapp.analysis.scoreboard import scoreboard, scoreboard_folder

    held = settings_of(settings)
    rows = entrants(models, held)
    with scoreboard_folder(out, rows).claim(overwrite) if out else nullcontext() as folder:
        with progress_bar("Cells") as progress:
            board = scoreboard(
                models, settings=held, agents=agents, seed=seed, jobs=jobs, progress=progress
            )
        _show(board)
        if folder:
            folder.save(board.files())
    if out:
        print(f"\nWrote scoreboard.csv, and each cell's design in cells/, to {out}")


def _show(board: "Scoreboard") -> None:
    phenomena = [cell.phenomenon for cell in board.cells[0]]
    titles = [[*textwrap.wrap(each.title, 9), ""][:2] for each in phenomena]
    lines = [["", *words] for words in zip(*titles, strict=True)]
    lines += [
        [
            row[0].entrant.name,
            *(f"{c.effect:z.0f}{_MARKS[c.verdict]}" if c.design else "- " for c in row),
        ]
        for row in board.cells
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]))
    print(f"\n{_KEY}\n")
    if changed := [row[0].entrant for row in board.cells if row[0].entrant.settings]:
        print(*(f"{each.name} has {each.settings}." for each in changed), "", sep="\n")
    for each in phenomena:
        print(textwrap.fill(f"{each.title}: {each.definition}", 100, subsequent_indent="  "))
