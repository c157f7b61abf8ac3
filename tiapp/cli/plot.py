"""`tiapp plot`: effects of a cohort, or of real subjects, as a figure."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiapp.cli.options import Jobs, Overwrite, Plugins, Words, progress_bar
from tiapp.errors import UserError, prefixed, require_known

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally


def command(
    source: Annotated[str, typer.Argument(help="A design, a preset, or a folder of results.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A name ending .pdf, .svg or .png.")],
    effects: Annotated[
        Words,
        typer.Option("--effect", metavar="NAME", help="One for each panel; learning by default."),
    ] = None,
    agents: Annotated[int | None, typer.Option(help="Agents in each group and cell.")] = None,
    by: Annotated[Words, typer.Option(metavar="COLUMN", help="Split by this.")] = None,
    phases: Annotated[
        Words, typer.Option("--phase", metavar="NAME", help="Count this phase.")
    ] = None,
    pool: Annotated[bool, typer.Option("--pool", help="Draw the groups as one.")] = False,
    align: Annotated[
        str | None,
        typer.Option(
            metavar="START", help='Count trials from a phase, "each list" or "first trial".'
        ),
    ] = None,
    width: Annotated[float | None, typer.Option(metavar="MM", help="Of the figure.")] = None,
    height: Annotated[float | None, typer.Option(metavar="MM", help="Of the figure.")] = None,
    font_size: Annotated[float, typer.Option(metavar="POINTS", help="Of the axes' text.")] = 9,
    title: Annotated[str | None, typer.Option(help="Empty for none.")] = None,
    x_range: Annotated[str, typer.Option(metavar="LOW,HIGH", help="Of the x axis.")] = "",
    y_range: Annotated[str, typer.Option(metavar="LOW,HIGH", help="Of the y axis.")] = "",
    greyscale: Annotated[bool, typer.Option("--greyscale", help="Use no colour.")] = False,
    columns: Annotated[int | None, typer.Option(help="Panels side by side.")] = None,
    no_notes: Annotated[bool, typer.Option("--no-notes", help="Leave out the notes.")] = False,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    plugins: Plugins = None,
) -> None:
    """Draw effects as a figure, in PDF, SVG or PNG."""
    from tiapp.analysis import EFFECTS, effect
    from tiapp.charts import parse_range
    from tiapp.charts.figure import FigureOptions, figure_format, write_figure

    ranges = parse_range(x_range), parse_range(y_range)
    options = FigureOptions(
        width, height, font_size, title, *ranges, greyscale, columns, notes=not no_notes
    )
    figure_format(out)
    if out.exists() and not overwrite:
        raise UserError(f"{out} already exists. Choose another name, or add --overwrite.")
    for name in effects or ():
        require_known(name, EFFECTS, "effect")
    counted, charts = _tally(source, agents, jobs), []
    for name in effects or ["learning"]:
        with prefixed(name):
            charts.append(effect(name, counted, phases=phases, by=by, pool=pool, align=align).chart)
    write_figure(charts, out, options)
    print(f"Wrote {out}")


def _tally(source: str, agents: int | None, jobs: int | None) -> "Tally":
    """A run's folder is run again from its design, which is quicker than reading its trials."""
    from tiapp.analysis import tally, tally_cohort
    from tiapp.data.importing import read_trials
    from tiapp.design import load_design, preset_names, with_cohort
    from tiapp.design.edits import with_usual_agents

    path = Path(source).expanduser()
    if source in preset_names() or not path.exists() or path.suffix == ".toml":
        design = with_usual_agents(load_design(source))
    elif all((path / name).is_file() for name in ("agents.csv", "design.toml")):
        design = load_design(path / "design.toml")
    elif agents is None:
        trials = read_trials(path)
        return tally(trials.table, trials.series)
    else:
        raise UserError(f"--agents goes only with a design, and {source} holds real trials.")
    with progress_bar("Agents") as progress:
        return tally_cohort(with_cohort(design, agents=agents), jobs, progress)
