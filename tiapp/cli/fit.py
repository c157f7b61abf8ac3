"""`tiapp fit`: models fitted to each subject of a trials.csv."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tiapp import limits
from tiapp.cli.options import Jobs, Out, Overwrite, Plugins, Words, progress_bar, settings_of
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.analysis.fitting import Fits

_COMPARED = {
    "model": "model",
    "free_parameters": "parameters",
    "log_likelihood": "log likelihood",
    "delta_bic": "delta BIC",
    "held_out_log_likelihood": "held out",
    "frequency": "frequency",
    "exceedance": "exceedance",
    "checks_missed": "checks missed",
}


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
            _show("Parameters recovered", found.parameters, 3)
            right = found.confusion.query("true_model == best_model")
            _show("Models recovered", right[["true_model", "subjects", "share"]], 2)
    print(f"\n{fits.headline}\n\nWrote {', '.join(written)} to {out}")


def _announcer() -> Callable[["Fits"], None]:
    """A function that prints a line for each model as soon as it has been fitted."""
    told: set[str] = set()

    def announce(fits: "Fits") -> None:
        for name in (name for name in fits.models if name not in told):
            total = fits.results[name].log_likelihood.sum()
            print(f"Fitted {name}: log likelihood {total:,.1f}", flush=True)
        told.update(fits.models)

    return announce


def _show_fits(fits: "Fits") -> None:
    print("", *fits.notes, sep="\n")
    shown = fits.comparison[list(_COMPARED)].rename(columns=_COMPARED)
    shares = {key: shown[key].map("{:.2f}".format) for key in ("frequency", "exceedance")}
    shown = shown.assign(**shares)
    if len(fits.subjects) == 1:
        shown = shown.drop(columns="exceedance").rename(columns={"frequency": "probability"})
    _show(f"Over {counted(len(fits.subjects), 'subject')}, best first", shown, 1)
    best = fits.differences[fits.differences["model"] == fits.comparison["model"][0]]
    _show("Differences between groups, with 95% intervals", best.head(30), 3)
    if len(fits.stacks):
        best = fits.stacks.loc[fits.stacks["best"] == 1].groupby("agent", sort=False)["stack"]
        tally = best.agg(" = ".join).value_counts().rename("subjects").reset_index()
        _show("Best rule stacks, with “=” between those that tie", tally.head(20), 0)


def _show(title: str, table: Any, decimals: int) -> None:
    if len(table):
        print(f"\n{title}\n{table.to_string(index=False, float_format=f'%.{decimals}f')}")
