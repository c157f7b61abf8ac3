"""`tiapp fit`: models fitted to each subject of a trials.csv."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tiapp import limits
from tiapp.cli.options import Jobs, Out, Overwrite, Plugins, pairs, progress_bar, value_of
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.analysis.fitting import Fits


def command(
    files: Annotated[
        list[Path],
        typer.Argument(help="A trials.csv of tiapp's. Several, or a folder, are pooled."),
    ],
    out: Out,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", metavar="NAME", help="A model, or all; five value models by default."
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Hold a parameter: beta=5, or q-learning.beta=5."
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
    """Fit models to each subject by maximum likelihood, and compare them."""
    from tiapp.analysis import fitting
    from tiapp.data.folder import Folder
    from tiapp.data.importing import read_trials

    folder = Folder(
        out, "fit", fitting.FIT_FILES + (fitting.RECOVERY_FILES if recover else ()), files
    )
    folder.check(overwrite)
    held = {key: value_of(text) for key, text in pairs("--set", settings).items()}
    trials, options = read_trials(files), dict[str, Any](set=held, jobs=jobs)
    with folder.claim(overwrite):
        with progress_bar("Fits") as progress:
            fits = fitting.fit(trials, models, progress=progress, **options)
        written = folder.save(fits.files(), last=not recover)
        _show_fits(fits)
        if recover:
            with progress_bar("Simulated fits") as bar:
                found = fitting.recover(trials, models, subjects=recover, progress=bar, **options)
            written += folder.save(found.files())
            _show("Parameters recovered", found.parameters, 3)
            right = found.confusion.query("true_model == best_model")
            _show("Models recovered", right[["true_model", "subjects", "share"]], 2)
    print(f"\nWrote {', '.join(written)} to {out}")


def _show_fits(fits: "Fits") -> None:
    print(*fits.notes, sep="\n")
    _show(f"Summed over {counted(len(fits.subjects), 'subject')}", fits.comparison, 1)
    if len(fits.stacks):
        best = fits.stacks.loc[fits.stacks["best"] == 1].groupby("agent", sort=False)["stack"]
        tally = best.agg(" = ".join).value_counts().rename("subjects").reset_index()
        _show("Best rule stacks, with “=” between those that tie", tally.head(20), 0)


def _show(title: str, table: Any, decimals: int) -> None:
    if len(table):
        print(f"\n{title}\n{table.to_string(index=False, float_format=f'%.{decimals}f')}")
