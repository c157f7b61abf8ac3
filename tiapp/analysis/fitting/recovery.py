"""Whether fitting finds the truth: subjects simulated on the real ones' boards, then fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tiapp import limits
from tiapp.analysis.fitting.candidates import Candidate, candidates
from tiapp.analysis.fitting.fits import CHANCE, Fits, fit_all
from tiapp.analysis.fitting.search import spread
from tiapp.charts import Chart, Heat, Plot, Trace
from tiapp.data.folder import Folder
from tiapp.data.importing import Files, Trials, read_trials, script_of
from tiapp.data.results import Progress
from tiapp.data.writing import csv_bytes
from tiapp.design import with_cohort
from tiapp.engine import Cancelled
from tiapp.engine.cancellation import Cancel, Slicer
from tiapp.engine.compiling import fast_loop
from tiapp.engine.plan import plan_script
from tiapp.engine.run_state import new_log
from tiapp.engine.runner import Runner
from tiapp.errors import UserError
from tiapp.models import get_model
from tiapp.models.base import Parameter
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
        rows = [get_model(name).title for name in true]
        shares = 100 * self.confusion["share"].to_numpy().reshape(len(true), len(best))
        labels = ("Models recovered", "Best by BIC", "Simulated", "Subjects (%)")
        charts: list[Chart] = [
            Heat(*labels, [*rows, "Chance"], rows, shares, (0, 100), value_format="{:.0f}")
        ]
        for row in self.parameters.itertuples():
            own = self.samples.query("model == @row.model and parameter == @row.parameter")
            model, ends = get_model(row.model), [own["true"].min(), own["true"].max()]
            title = next(p.title for p in model.parameters if p.name == row.parameter)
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
    trials: pd.DataFrame | Files | Trials,
    models: Sequence[str] | None = None,
    *,
    subjects: int = 20,
    seed: int = 1,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    cancel: Cancel = None,
) -> Recovery:
    """Simulate each model on these trials' boards and fit them all: `.parameters`, `.confusion`.

    Args:
        trials, models, set, jobs, progress: As for `fit`.
        subjects: How many subjects of each model to simulate.
        seed: The same seed gives the same subjects.
        cancel: A `threading.Event`. Setting it raises `tiapp.engine.Cancelled`.
    """
    trials = read_trials(trials)
    if not 2 <= subjects <= (most := limits.RECOVERED_SUBJECTS):
        raise UserError(f"Recovery takes 2 to {most:,} subjects a model, not {subjects}.")
    chosen, _ = candidates(trials, models, set or {}, cancel)
    random = np.random.default_rng(abs(seed))
    truths = [
        (each, {parameter.name: _plausible(parameter, random.random()) for parameter in each.free})
        for each in chosen
        for _ in range(subjects)
    ]
    parts = [
        _simulate(each, values, trials, number, seed, cancel)
        for number, (each, values) in enumerate(truths, 1)
    ]
    rows, agents = np.concatenate(parts), tuple(str(k + 1) for k in range(len(truths)))
    simulated = Trials(rows, trials.series, agents, trials.phases, np.zeros(len(rows), bool))
    fitted, complete = fit_all(simulated, chosen, jobs, progress, cancel)
    if not complete:
        raise Cancelled

    fits = Fits(simulated, fitted, pd.DataFrame(), [], complete).fits
    winners = fits[fits["best"] == 1].set_index("agent")["model"]
    names = [each.model.name for each in chosen]
    counts = dict.fromkeys(((true, best) for true in names for best in (*names, CHANCE)), 0)
    samples = []
    for agent, (each, values) in zip(agents, truths, strict=True):
        if agent in fitted:
            name = each.model.name
            counts[name, winners.get(agent, CHANCE)] += 1
            found = fitted[agent][name].values
            samples += [(name, int(agent), key, true, found[key]) for key, true in values.items()]
    return Recovery(
        pd.DataFrame(samples, columns=["model", "agent", "parameter", "true", "fitted"]),
        pd.DataFrame(
            [(*pair, count, count / subjects) for pair, count in counts.items()],
            columns=["true_model", "best_model", "subjects", "share"],
        ),
    )


def _plausible(parameter: Parameter, unit: float) -> float:
    """A value within the range that is fitted, and between the ends of the grid for sweeps."""
    low, high = parameter.fit or (parameter.low, parameter.high)
    grid = [min(max(float(value), low), high) for value in parameter.grid] or [low, high]
    return spread(min(grid), max(grid), unit)


def _simulate(
    candidate: Candidate,
    values: dict[str, float],
    trials: Trials,
    number: int,
    seed: int,
    cancel: Cancel,
) -> np.ndarray:
    """The trials of a model that meets a real subject's boards and makes its own choices."""
    script = script_of(trials, trials.agents[(number - 1) % len(trials.agents)], free=True)
    design, model = with_cohort(candidate.design, seed=seed), candidate.model
    plan = plan_script(trials.series, script)
    runner = Runner(design, design.model.values | values, plan, number, number)
    log = new_log(model, design.task.items, trials=len(script.boards))
    Slicer().run(runner, fast_loop(model), log, cancel)
    return log.written().trials
