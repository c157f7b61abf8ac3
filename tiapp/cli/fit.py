"""`tiapp fit`: models fitted to each subject of a trials.csv."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiapp import limits
from tiapp.cli.options import Jobs, Out, Overwrite, Plugins, Words, progress_bar, settings_of
from tiapp.cli.tables import show_table
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.analysis.fitting import Fits, Recovery


def command(
    files: Annotated[
        list[Path],
        typer.Argument(help="A trials.csv of tiapp's. Several, or a folder, are pooled."),
    ],
    out: Out,
    models: Annotated[
        Words,
        typer.Option(
            "--model", metavar="NAME", help="A model; by default all but the large networks."
        ),
    ] = None,
    settings: Annotated[
        Words,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Hold a parameter (beta=5, q-learning.beta=5), give it a range (eta=0..10) or "
            "tie it to another (alpha_minus=alpha_plus).",
        ),
    ] = None,
    feedback: Annotated[
        str | None,
        typer.Option(
            metavar="all|premises", help="Which choices were rewarded, if the trials do not say."
        ),
    ] = None,
    recover: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=limits.RECOVERED_SUBJECTS,
            metavar="N",
            help="Also fit N simulated subjects of each model.",
        ),
    ] = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    plugins: Plugins = None,
) -> None:
    """Fit models to the subjects, compare them, and check the best against the data."""
    from tiapp.analysis import fitting
    from tiapp.analysis.fitting.methods import best_caution
    from tiapp.data.folder import Folder
    from tiapp.data.importing import read_trials

    folder = Folder(
        out, "fit", fitting.FIT_FILES + (fitting.RECOVERY_FILES if recover else ()), files
    )
    folder.check(overwrite)
    held = settings_of(settings)
    trials = read_trials(files).with_feedback(feedback)
    trials.check_feedback()
    fitting.check_beside(trials, out)
    with folder.claim(overwrite):
        with progress_bar("Fits") as progress:
            fits = fitting.fit(
                trials, models, set=held, jobs=jobs, progress=progress, on_model=_announcer()
            )
        written = folder.save(fits.files(), last=not recover)
        _show_fits(fits)
        if recover:
            with progress_bar("Simulated fits") as bar:
                found = fitting.recover(fits, subjects=recover, jobs=jobs, progress=bar)
            written += found.files()
            folder.save(found.files() | {fitting.REPORT_FILE: fits.html(found).encode()})
            _show_recovery(fits, found)
    print("", fits.headline, *best_caution(fits), sep="\n")
    print("Each model’s ranges and cautions are in fits.txt.")
    print(f"\nWrote {', '.join(written)} to {out}")


def _announcer() -> Callable[["Fits"], None]:
    """A function that prints a line for each model as soon as it has been fitted."""
    from tiapp.analysis.fitting.labels import model_label

    told: set[str] = set()

    def announce(fits: "Fits") -> None:
        for name in (name for name in fits.models if name not in told):
            total = fits.results[name].log_likelihood.sum()
            print(f"Fitted {model_label(name)}: log likelihood {total:,.1f}", flush=True)
        told.update(fits.models)

    return announce


def _show_fits(fits: "Fits") -> None:
    from tiapp.analysis.fitting import listings, methods, wording
    from tiapp.analysis.fitting.labels import model_label

    left_out = (f"Left out {reason}" for reason in methods.left_out(fits))
    print("", *wording.on_trials(fits.choices), *left_out, *fits.stack_notes, sep="\n")
    title = f"Over {counted(len(fits.subjects), 'subject')}, best first"
    show_table(title, listings.comparison(fits))
    if len(fits.differences):
        best = fits.comparison["model"][0]
        title = f"{model_label(best)}: differences between groups"
        show_table(title, listings.differences(fits, best), 30)
    if len(fits.stacks):
        title = "Best rule stacks, with “=” between those that tie"
        show_table(title, listings.best_stacks(fits), 20)


def _show_recovery(fits: "Fits", found: "Recovery") -> None:
    from tiapp.analysis.fitting import listings
    from tiapp.analysis.fitting.labels import model_label

    for model in found.parameters["model"].unique():
        title = f"{model_label(model)}: parameters recovered"
        show_table(title, listings.recovered(fits, found, model))
    show_table("Models recovered", listings.models_recovered(found))
