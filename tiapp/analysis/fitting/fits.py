"""Every model fitted to every subject, and the tables that compare them."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tiapp.analysis.fitting.candidates import Candidate, candidates
from tiapp.analysis.fitting.likelihood import different_items, is_free
from tiapp.analysis.fitting.plots import fit_charts
from tiapp.analysis.fitting.search import Fitted, fit_subject
from tiapp.analysis.fitting.stacks import fit_stacks
from tiapp.charts import Chart
from tiapp.data.folder import Folder
from tiapp.data.importing import Files, Trials, read_trials
from tiapp.data.results import Progress
from tiapp.data.writing import csv_bytes
from tiapp.engine import Cancelled
from tiapp.engine.cancellation import Cancel, CancelWhen
from tiapp.engine.cohort import cores, in_order
from tiapp.errors import UserError
from tiapp.words import counted, first_few

CHANCE = "chance"
FIT_FILES = ("fits.csv", "comparison.csv", "predictions.csv", "stacks.csv", "fits.txt")
_SCORES = (
    "trials free_parameters log_likelihood aic bic chance_log_likelihood best at_bound method "
    "feedback"
)
_OBSERVED = [
    "agent",
    "trial",
    "phase",
    "item_1",
    "item_2",
    "item_3",
    "choice",
    "correct",
    "distance",
]
_WORTH_THREADS = 2_000  # trials in one run of a model; below it, threads only queue for Python


@dataclass(frozen=True, eq=False)
class Fits:
    """If cancelled, `complete` is false and this holds the subjects that had finished."""

    trials: Trials
    subjects: dict[str, dict[str, Fitted]]  # by subject, then by model
    stacks: pd.DataFrame  # a row for each subject and correct rule stack; none without triads
    notes: list[str]  # what was assumed, and each model's method
    complete: bool

    def __repr__(self) -> str:
        fitted = f"{first_few(self.models)} to {counted(len(self.subjects), 'subject')}"
        return f"<Fits of {fitted}: see .fits, .comparison, .predictions, .stacks, .notes>"

    @cached_property
    def models(self) -> list[str]:
        return list(next(iter(self.subjects.values()), ()))

    @cached_property
    def fits(self) -> pd.DataFrame:
        """A row for each subject and model. `best` marks the lowest BIC, if it beats chance's."""
        rows = [row for each in self.subjects.values() for row in self._rows(list(each.values()))]
        ends = ["agent", "model"], _SCORES.split()
        parameters = dict.fromkeys(key for row in rows[: len(self.models)] for key in row)
        between = [key for key in parameters if key not in ends[0] + ends[1]]
        return pd.DataFrame(rows, columns=ends[0] + between + ends[1])

    def _rows(self, fitted: list[Fitted]) -> list[dict[str, Any]]:
        rows = self.trials.rows[self.trials.span(fitted[0].agent)]
        rows = rows[is_free(rows)]
        chance = -float(np.log(different_items(rows)).sum())
        bics = [f.candidate.count * np.log(len(rows)) - 2 * f.log_likelihood for f in fitted]
        return [
            {"agent": each.agent, "model": each.candidate.model.name}
            | {key: int(v) if isinstance(v, bool) else v for key, v in each.values.items()}
            | ({"lapse": each.lapse} if each.candidate.lapses else {})
            | {
                "trials": len(rows),
                "free_parameters": each.candidate.count,
                "log_likelihood": each.log_likelihood,
                "aic": 2 * each.candidate.count - 2 * each.log_likelihood,
                "bic": bic,
                "chance_log_likelihood": chance,
                "best": int(index == np.argmin(bics) and bic < -2 * chance),
                "at_bound": " ".join(each.at_bound),
                "method": each.candidate.method,
                "feedback": self.trials.feedback,
            }
            for index, (each, bic) in enumerate(zip(fitted, bics, strict=True))
        ]

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row for each model and for chance, summed over subjects, lowest BIC first."""
        fits = self.fits
        baseline = fits.drop_duplicates("agent")
        likelihood = baseline["chance_log_likelihood"]
        guessing = baseline.assign(
            model=CHANCE,
            free_parameters=0,
            log_likelihood=likelihood,
            aic=-2 * likelihood,
            bic=-2 * likelihood,
        )
        both = pd.concat([guessing, fits], ignore_index=True)
        table = both.groupby("model", sort=False).agg(
            free_parameters=("free_parameters", "first"),
            **{key: (key, "sum") for key in ("log_likelihood", "aic", "bic")},
        )
        for key in ("aic", "bic"):
            table[f"delta_{key}"] = table[key] - table[key].min()
        for key in ("aic", "bic"):
            winners = both.loc[both.groupby("agent")[key].idxmin(), "model"]
            table[f"best_by_{key}"] = winners.value_counts().reindex(table.index, fill_value=0)
        return table.sort_values("bic", kind="stable").reset_index()

    def observed(self, agents: Sequence[str]) -> pd.DataFrame:
        """These subjects' scored trials."""
        spans = [self.trials.span(agent) for agent in agents]
        index = np.concatenate([np.arange(0), *(np.arange(s.start, s.stop) for s in spans)])
        kept = index[is_free(self.trials.rows)[index]]
        return self.trials.table[_OBSERVED].iloc[kept].reset_index(drop=True)

    def expected(self, agents: Sequence[str], model: str, of: str = "of_answer") -> np.ndarray:
        """The model's chance on each of those trials: `of_answer`, or `of_choice`."""
        return np.concatenate([[], *(getattr(self.subjects[a][model], of) for a in agents)])

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each model and scored trial, with the chances that the fitted model gave."""
        agents = list(self.subjects)
        observed = self.observed(agents)
        parts = [
            observed.assign(
                model=model,
                p_choice=self.expected(agents, model, "of_choice"),
                p_correct=self.expected(agents, model),
            )
            for model in self.models
        ]
        return pd.concat(parts or [observed], ignore_index=True)

    def values(self, agent: str, model: str) -> dict[str, Any]:
        """Every parameter of the model, as fitted to this subject."""
        if model not in self.subjects.get(str(agent), ()):
            raise UserError(f"“{model}” was not fitted to a subject “{agent}”.")
        return dict(self.subjects[str(agent)][model].values)

    def charts(self, agent: str | None = None) -> list[Chart]:
        """The models against chance, and fitted against observed, for all subjects or for one."""
        agents = [each for each in self.subjects if agent is None or each == str(agent)]
        if not agents:
            return []
        fits, stacks = (table[table["agent"].isin(agents)] for table in (self.fits, self.stacks))
        expected = {model: self.expected(agents, model) for model in self.models}
        return fit_charts(fits, stacks, self.observed(agents), expected, self.trials.series)

    def files(self) -> dict[str, bytes]:
        """The tables and the notes, by file name."""
        tables = {"fits": self.fits, "comparison": self.comparison, "predictions": self.predictions}
        tables |= {"stacks": self.stacks} if len(self.stacks) else {}
        files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
        return files | {"fits.txt": "".join(f"{note}\n" for note in self.notes).encode()}

    def save(self, folder: str | Path, overwrite: bool = False) -> list[str]:
        """Write the tables and the notes, and return the files' names."""
        files = self.files()
        return Folder(folder, "fit", files).write(files, overwrite)


def fit(
    trials: pd.DataFrame | Files | Trials,
    models: Sequence[str] | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    cancel: Cancel = None,
) -> Fits:
    """Fit models to each subject: see the result's `.fits`, `.comparison` and `.predictions`.

    Args:
        trials: A table of trials, or one or more trials.csv files, or a folder of them.
        models: The models' names, or "all"; five value models by default.
        set: Parameters to hold fixed, such as `{"beta": 5}` or `{"q-learning.beta": 5}`.
        jobs: How many cores to use; all by default.
        progress: Called with the number of fits done and the number in all.
        cancel: A `threading.Event`. Setting it returns the subjects that had finished.
    """
    trials = read_trials(trials)
    try:
        chosen, refusals = candidates(trials, models, set or {}, cancel)
    except Cancelled:
        chosen, refusals = [], []
    subjects, complete = fit_all(trials, chosen, jobs, progress, cancel)
    stacks, on_stacks = fit_stacks(trials)
    notes = [trials.feedback, *(each.describe() for each in chosen), *refusals, *on_stacks]
    if forced := int((~is_free(trials.rows)).sum()):
        notes.append(f"{forced:,} forced trials taught the models but were not scored.")
    if complete and (idle := len(trials.agents) - len(subjects)):
        notes.append(f"{idle:,} subjects made no free choice and were left out.")
    return Fits(trials, subjects, stacks, notes, complete)


def fit_all(
    trials: Trials,
    chosen: Sequence[Candidate],
    jobs: int | None,
    progress: Progress | None,
    cancel: Cancel,
) -> tuple[dict[str, dict[str, Fitted]], bool]:
    """The fits of the subjects that were finished, by subject and model, and whether all were."""
    jobs = cores(jobs)
    choosers = np.unique(trials.rows["agent"][is_free(trials.rows)])
    if not len(choosers):
        raise UserError("Every trial was forced, so there is no choice to fit.")
    work = [(trials.agents[agent - 1], each) for agent in choosers for each in chosen]
    long = len(trials.rows) > _WORTH_THREADS * len(choosers) or any(c.hidden for c in chosen)
    workers = jobs if long else 1
    subjects: dict[str, dict[str, Fitted]] = {}
    cancel = CancelWhen(cancel)

    def run(task: tuple[str, Candidate]) -> Fitted:
        return fit_subject(task[1], trials, task[0], cancel)

    with ThreadPoolExecutor(workers, "tiapp-fit") as executor, suppress(Cancelled):
        try:
            for done, (_, fitted) in enumerate(in_order(executor, run, work, 8 * workers), 1):
                subjects.setdefault(fitted.agent, {})[fitted.candidate.model.name] = fitted
                if progress:
                    progress(done, len(work))
        finally:
            cancel.set()
    whole = {agent: each for agent, each in subjects.items() if len(each) == len(chosen)}
    return whole, len(whole) == len(choosers)
