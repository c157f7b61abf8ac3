"""`tiapp plan`: how many subjects and trials it takes to tell models apart."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tiapp.cli.options import (
    DesignName,
    Jobs,
    Out,
    Overwrite,
    Plugins,
    Words,
    progress_bar,
    settings_of,
    value_of,
)
from tiapp.cli.tables import show_table
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.analysis.fitting.listings import Listing
    from tiapp.analysis.planning import Power


def command(
    design: DesignName,
    out: Out,
    models: Annotated[
        Words,
        typer.Option("--model", metavar="NAME", help="A model that may be true. Give two or more."),
    ] = None,
    subjects: Annotated[
        str | None,
        typer.Option(metavar="N,N", help="Subjects in each group; by default 5,10,15,20."),
    ] = None,
    scale: Annotated[
        str | None,
        typer.Option(metavar="X,X", help="What to multiply the trials by; by default 0.5,1,2."),
    ] = None,
    phases: Annotated[
        Words,
        typer.Option(
            "--phase", metavar="NAME", help="A phase to scale; by default all with no criterion."
        ),
    ] = None,
    settings: Annotated[
        Words,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="The typical subject's value (beta=5, q-learning.beta=5), or a phase's key.",
        ),
    ] = None,
    spread: Annotated[
        float, typer.Option(help="How much subjects differ, as a share of each parameter's range.")
    ] = 0.1,
    pool: Annotated[
        int | None,
        typer.Option(help="Subjects simulated of each model; by default ten times the most tried."),
    ] = None,
    target: Annotated[float, typer.Option(help="The chance that the headline looks for.")] = 0.9,
    seed: Annotated[int | None, typer.Option(help="The design's by default.")] = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    plugins: Plugins = None,
) -> None:
    """Find the chance of naming the right model, against the numbers of subjects and trials."""
    from tiapp.analysis.planning import plan_folder
    from tiapp.analysis.planning.request import request
    from tiapp.analysis.planning.simulation import simulate
    from tiapp.design import load_design, with_cohort

    asked = request(
        with_cohort(load_design(design), seed=seed),
        models or (),
        _values(subjects),
        _values(scale),
        phases or (),
        settings_of(settings),
        spread,
        pool,
        target,
    )
    with plan_folder(out, [Path(design).expanduser()]).claim(overwrite) as folder:
        with progress_bar("Planning") as progress:
            found = simulate(asked, jobs, progress)
        written = folder.save(found.files())
    _show(found)
    print(f"\n{found.headline}\n\nWrote {', '.join(written)} to {out}")


def _values(text: str | None) -> list[Any] | None:
    return None if text is None else [value_of(word) for word in text.replace(",", " ").split()]


def _show(found: "Power") -> None:
    print(*found.notes, sep="\n")
    show_table("How often the true model comes first, with 95% intervals", _power(found))
    if len(found.boards):
        show_table("Where the models disagree most", _boards(found), 8)


def _power(found: "Power") -> "Listing":
    """A row for each true model and length, and a column for each number of subjects."""
    from tiapp.analysis.fitting.labels import model_label
    from tiapp.analysis.fitting.listings import Listing, numbers, words
    from tiapp.analysis.planning.wording import percent

    cells = [
        f"{percent(row.power)} ({100 * row.low:.0f}-{100 * row.high:.0f})"
        for row in found.power.itertuples()
    ]
    keys, each = (
        ["true_model", "scale", "trials"],
        "\na group" * (len(found.asked.design.groups) > 1),
    )
    table = found.power.assign(cell=cells).pivot(index=keys, columns="subjects", values="cell")
    rows = table.index.to_frame()
    columns = [
        words("True model", rows["true_model"], model_label),
        numbers("Scale", rows["scale"], "g"),
        numbers("Trials", rows["trials"], ",.0f"),
        *(
            words(counted(n, "subject") + each, own)
            for n, own in zip(table.columns.tolist(), table.to_numpy().T, strict=True)
        ),
    ]
    return Listing(columns, len(table), "power.csv")


def _boards(found: "Power") -> "Listing":
    from tiapp.analysis.fitting import title_of
    from tiapp.analysis.fitting.listings import Listing, numbers, words

    boards = found.boards
    columns = [
        *(words(k.capitalize(), boards[k]) for k in ("group", "phase", "board") if k in boards),
        numbers("Trials", boards["trials"], ",.1f"),
        numbers("Disagreement\n(%)", boards["disagreement"], ".0f"),
        *(
            numbers(f"{title_of(name)},\n% right", boards[f"correct_{name}"], ".0f")
            for name in found.asked.models
        ),
    ]
    return Listing(columns, len(boards), "boards.csv")
