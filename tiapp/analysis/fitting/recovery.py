"""Whether fitting finds the truth: subjects drawn from the fitted populations, then fitted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tiapp import limits
from tiapp.analysis.fitting.candidates import title_of
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.contest import each_candidate, fit
from tiapp.analysis.fitting.fits import Fits
from tiapp.analysis.fitting.likelihood import Likelihood
from tiapp.analysis.fitting.model_fit import ModelFit, most_likely
from tiapp.charts import Chart, Heat, Plot, Trace
from tiapp.data.folder import Folder
from tiapp.data.importing import Files, Trials
from tiapp.data.results import Progress
from tiapp.data.writing import csv_bytes
from tiapp.engine import Cancelled
from tiapp.engine.cancellation import Cancel
from tiapp.errors import UserError
from tiapp.models import get_model
from tiapp.words import first_few

RECOVERY_FILES = ("recovery.csv", "confusion.csv")


@dataclass(frozen=True, eq=False)
class Recovery:
    samples: pd.DataFrame  # model, agent, parameter, true, fitted
    confusion: pd.DataFrame  # true_model, best_model (by BIC), subjects, share

    def __repr__(self) -> str:
        models = first_few(self.confusion["true_model"].unique())
        return f"<Recovery of {models}: see .parameters, .confusion, .samples>"

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """For each fitted parameter, the rank correlation of fitted with true values."""
        rows = [
            (
                *key,
                len(own),
                own[["true", "fitted"]].corr("spearman").iloc[0, 1],
                (own["fitted"] - own["true"]).abs().median(),
            )
            for key, own in self.samples.groupby(["model", "parameter"], sort=False)
        ]
        names = ["model", "parameter", "subjects", "rank_correlation", "median_error"]
        return pd.DataFrame(rows, columns=names)

    def charts(self) -> list[Chart]:
        true, best = (self.confusion[key].unique() for key in ("true_model", "best_model"))
        rows, columns = list(map(title_of, true)), list(map(title_of, best))
        shares = 100 * self.confusion["share"].to_numpy().reshape(len(true), len(best))
        labels = ("Models recovered", "Best by BIC", "Simulated", "Subjects (%)")
        charts: list[Chart] = [
            Heat(*labels, columns, rows, shares, (0, 100), value_format="{:.0f}")
        ]
        for row in self.parameters.itertuples():
            own = self.samples.query("model == @row.model and parameter == @row.parameter")
            model, ends = get_model(row.model), [own["true"].min(), own["true"].max()]
            title = {p.name: p.title for p in model.parameters}.get(row.parameter, row.parameter)
            marks = [
                Trace("Subjects", own["true"].to_numpy(), own["fitted"].to_numpy(), style="points"),
                Trace("Exact", ends, ends),
            ]
            note = f"Rank correlation {row.rank_correlation:.2f}, over {row.subjects} subjects."
            charts.append(Plot(f"{model.title}: {title}", "True", "Fitted", marks, note=note))
        return charts

    def files(self) -> dict[str, bytes]:
        """The tables, by file name."""
        tables = (self.samples, self.confusion)
        return dict(zip(RECOVERY_FILES, map(csv_bytes, tables), strict=True))

    def save(self, folder: str | Path, overwrite: bool = False) -> list[str]:
        """Write the tables, beside any fit, and return the files' names."""
        return Folder(folder, "recovery", RECOVERY_FILES).write(self.files(), overwrite)


def recover(
    trials: pd.DataFrame | Files | Trials | Fits,
    models: Sequence[str] | None = None,
    *,
    subjects: int = 20,
    seed: int = 1,
    set: Mapping[str, Any] | None = None,
    feedback: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    cancel: Cancel = None,
) -> Recovery:
    """Simulate each fitted model on these boards and fit them all: `.parameters`, `.confusion`.

    Args:
        trials: The result of `fit`; or trials, which are fitted first.
        models, set, feedback: As for `fit`, when trials are given.
        subjects: How many subjects to draw from each model's fitted population.
        seed: The same seed gives the same subjects.
        jobs, progress: As for `fit`.
        cancel: A `threading.Event`. Setting it raises `tiapp.engine.Cancelled`.
    """
    if not 2 <= subjects <= (most := limits.RECOVERED_SUBJECTS):
        raise UserError(f"Recovery takes 2 to {most:,} subjects a model, not {subjects}.")
    if isinstance(trials, Fits):
        if models or set or feedback:
            raise UserError("A fit already has its models and settings. Give the trials instead.")
        fits = trials
    else:
        fits = fit(trials, models, set=set, feedback=feedback, jobs=jobs, cancel=cancel)
        if not fits.complete:
            raise Cancelled
    if not fits.models:
        raise UserError("Recovery needs at least one model that is not a baseline.")
    random, who = np.random.default_rng(abs(seed)), np.arange(subjects) % len(fits.choices)
    truths = {name: _drawn(fits.results[name], fits.choices, who, random) for name in fits.models}
    choices = Choices(_simulated(fits, who, truths, random, cancel))

    def work(likelihood: Likelihood, advance: Callable[[float], None]) -> tuple[np.ndarray, ...]:
        points, count = most_likely(likelihood, advance), len(likelihood.candidate.free)
        heights = likelihood.at(np.arange(len(choices)), points, final=True)
        return points, count * np.log(choices.sizes) - 2 * heights

    chosen = [each.candidate for each in fits.results.values()]
    found = {c.name: r for c, r in each_candidate(chosen, choices, work, jobs, progress, cancel)}
    names, numbers = [*fits.models], np.array(choices.agents, int)
    names += [name for name in fits.results if name not in names]
    winners = np.array(list(fits.results))[np.argmin([found[n][1] for n in fits.results], axis=0)]
    samples, confusion = [], []
    for index, (name, points) in enumerate(truths.items()):
        own = (numbers - 1) // subjects == index
        counts = [int((winners[own] == best).sum()) for best in names]
        confusion += [(name, *each, each[1] / subjects) for each in zip(names, counts, strict=True)]
        for k, free in enumerate(fits.results[name].candidate.free):
            true = dict(free.numbers(points[(numbers[own] - 1) % subjects, k]))
            for label, fitted in free.numbers(found[name][0][own, k]):
                rows = zip(numbers[own], true[label], fitted, strict=True)
                samples += [(name, agent, label, *values) for agent, *values in rows]
    return Recovery(
        pd.DataFrame(samples, columns=["model", "agent", "parameter", "true", "fitted"]),
        pd.DataFrame(confusion, columns=["true_model", "best_model", "subjects", "share"]),
    )


def _drawn(
    result: ModelFit, choices: Choices, who: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """A point for each of these subjects' stand-ins, from the population of the subject's group."""
    centres = np.array([result.populations[choices.groups[each]].centre for each in who])
    means, log_spreads = np.split(centres, 2, axis=1)
    return random.normal(means, np.exp(log_spreads))


def _simulated(
    fits: Fits,
    who: np.ndarray,
    truths: dict[str, np.ndarray],
    random: np.random.Generator,
    cancel: Cancel,
) -> Trials:
    """The trials of each model at its points, on these subjects' boards. Agents count from 1."""
    choices, parts = fits.choices, []
    for index, (name, points) in enumerate(truths.items()):
        likelihood = Likelihood(fits.results[name].candidate, choices, cancel)
        seed = int(random.integers(2**62))
        for rows in likelihood.simulate(who, points, seed, lambda rows: rows):
            real = choices.rows[choices.starts[who[rows["agent"] - 1]] + rows["trial"] - 1]
            rows["correction"], rows["list"] = real["correction"], real["list"]
            rows["agent"] += index * len(who)
            parts.append(rows)
    rows, agents = np.concatenate(parts), range(1, len(truths) * len(who) + 1)
    return replace(
        fits.trials,
        rows=rows,
        agents=tuple(map(str, agents)),
        reward_assumed=np.zeros(len(rows), bool),
        latency=None,
        groups=(),
    )
