"""`Fits`: every model fitted to every subject, as tables, words and charts."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tiapp.analysis.fitting import checks, plots, tables, wording
from tiapp.analysis.fitting.candidates import refusal_notes
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.labels import data_files
from tiapp.analysis.fitting.model_fit import ModelFit
from tiapp.analysis.fitting.report import REPORT_FILE, report
from tiapp.charts import Chart
from tiapp.data.folder import Folder
from tiapp.data.importing import Trials, read_trials
from tiapp.data.writing import csv_bytes
from tiapp.errors import UserError
from tiapp.words import counted, first_few

if TYPE_CHECKING:
    from tiapp.analysis.fitting.recovery import Recovery

_TABLES = ("fits", "comparison", "estimates", "population", "checks", "predictions")
_OPTIONAL = ("differences", "matched", "stacks")  # written only if they have rows
FIT_FILES = (*(f"{name}.csv" for name in _TABLES + _OPTIONAL), "fits.txt", REPORT_FILE)
_OBSERVED = "agent trial phase item_1 item_2 item_3 choice correct distance"


@dataclass(frozen=True, eq=False)
class Fits:
    """If cancelled or still under way, `complete` is false and this holds the finished models."""

    choices: Choices
    results: dict[str, ModelFit]  # by name: the baselines, and then the models
    stacks: pd.DataFrame  # a row for each subject and correct rule stack; none without triads
    stack_notes: list[str]
    refusals: dict[str, str]  # each model that was left out, and why
    complete: bool
    only: str | None = None  # the one subject that the tables cover, if not all

    def __repr__(self) -> str:
        fitted = f"{first_few(self.models)} to {counted(len(self.subjects), 'subject')}"
        return f"<Fits of {fitted}: see .headline, .{', .'.join(_TABLES)}, .notes>"

    @property
    def trials(self) -> Trials:
        return self.choices.trials

    @property
    def subjects(self) -> list[str]:
        return self.choices.agents if self.only is None else [self.only]

    @property
    def models(self) -> list[str]:
        """The models that were fitted, without the baselines."""
        return [name for name, each in self.results.items() if not each.candidate.is_baseline]

    @property
    def source(self) -> str:
        """A sentence that names the files that were fitted, or "" if a table was."""
        names = data_files(self.trials.file_names)
        return f"The trials are from {names}." if names else ""

    def of(self, agent: str) -> "Fits":
        """The same fits, with tables and a headline for one subject."""
        if (name := str(agent)) not in self.choices.agents:
            raise UserError(f"No subject “{agent}” was fitted.")
        return replace(self, only=name, stacks=self.stacks[self.stacks["agent"] == name])

    @cached_property
    def headline(self) -> str:
        """Which model is best, how surely, and whether it behaves as the subjects did."""
        whole = len(self.subjects) == len(self.choices)
        shown = self.checks if whole else self.checks[:0]
        told = wording.headline(self.comparison, shown, len(self.subjects))
        return told if self.choices.in_order else f"{wording.UNORDERED} {told}"

    def caution(self, model: str) -> str:
        """Which of this model's estimates are at a bound, undetermined, confounded or rough."""
        return wording.caution(self.results[model], self._who)

    @cached_property
    def cautions(self) -> list[str]:
        """For each model, the parameters that ended on a bound or were not determined."""
        found = {name: self.caution(name) for name in self.models}
        return [f"{name}: {caution}" for name, caution in found.items() if caution]

    @cached_property
    def notes(self) -> list[str]:
        """What was assumed, each model's method, the models left out, and the cautions."""
        methods = (each.description for each in self.results.values())
        others = [*refusal_notes(self.refusals), *self.stack_notes, *self.cautions]
        return [*wording.on_trials(self.choices), *methods, *others]

    @cached_property
    def fits(self) -> pd.DataFrame:
        """A row for each subject and model, with the most likely values."""
        table = tables.fits_table(list(self.results.values()), self.choices, self._who)
        return self._with_groups(table)

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row for each model and baseline, the best first."""
        return tables.comparison_table(list(self.results.values()), self.choices, self._who)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """Each subject's parameters from the group fit, with 95% intervals."""
        table = tables.estimates_table(list(self.results.values()), self.choices, self._who)
        return self._with_groups(table)

    @cached_property
    def population(self) -> pd.DataFrame:
        """Each group's mean of each parameter, with its 95% interval, and the spread."""
        return tables.population_table(list(self.results.values()), self.choices)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """The differences between the groups' means, with 95% intervals."""
        return tables.differences_table(list(self.results.values()), self.choices)

    @cached_property
    def matched(self) -> pd.DataFrame:
        """Values that match the subjects' accuracy, for models that the likelihood makes worse."""
        return tables.matched_table(list(self.results.values()), self.choices, self._who)

    @cached_property
    def checks(self) -> pd.DataFrame:
        """Percent right of all the subjects, and of each fitted model choosing for itself."""
        parts = [each.checks for each in self.results.values()]
        return pd.concat(parts or [pd.DataFrame(columns=checks.COLUMNS)], ignore_index=True)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each model and scored trial, with the chances that the fitted model gave."""
        parts = [
            self._observed.assign(model=name, p_choice=chances[0], p_correct=chances[1])
            for name, chances in self._expected.items()
        ]
        return self._with_groups(pd.concat(parts or [self._observed[:0]], ignore_index=True))

    def values(self, agent: str, model: str, matched: bool = False) -> dict[str, Any]:
        """Every parameter of the model, as most likely for this subject: `set` these to run it.

        With `matched`, a model that has rows in that table gives those values instead.
        """
        if model not in self.results or str(agent) not in self.choices.agents:
            raise UserError(f"“{model}” was not fitted to a subject “{agent}”.")
        result = self.results[model]
        points = result.matched if matched and result.matched is not None else result.points
        return result.candidate.values(points[self.choices.agents.index(str(agent))])

    def charts(self, agent: str | None = None) -> list[Chart]:
        """The models compared, and set beside the subjects: all of them, or one."""
        if agent is not None:
            return self.of(agent).charts()
        if not self.models:
            return []
        return [
            plots.selection_chart(self.comparison, len(self.subjects)),
            *(self.check_charts() if len(self.subjects) == len(self.choices) else ()),
            plots.against_chance(self.fits),
            *self.fitted_charts(),
            *plots.subject_charts(self.fits),
            *([plots.stack_chart(self.stacks)] if len(self.stacks) else ()),
        ]

    def fitted_charts(self, models: list[str] | None = None) -> list[Chart]:
        """The subjects beside what these models, or the best, expected of each trial."""
        names = models or [name for name in self.comparison["model"] if name in self.models]
        expected = {name: self.results[name].predictions[1, self._covered] for name in names}
        return plots.fitted_charts(
            self._observed, expected, self.trials.series, self.choices.in_order
        )

    def check_charts(self, models: list[str] | None = None) -> list[Chart]:
        """The subjects beside these models, or the best, choosing for themselves."""
        return plots.check_charts(self.checks, models or list(self.comparison["model"]))

    def html(self, recovery: "Recovery | None" = None) -> str:
        """The report: one self-contained page, with the result of `recover` if given."""
        return report(self, recovery)

    def files(self, recovery: "Recovery | None" = None) -> dict[str, bytes]:
        """The tables, the notes and the report, by file name."""
        names = [*_TABLES, *(name for name in _OPTIONAL if len(getattr(self, name)))]
        files = {f"{name}.csv": csv_bytes(getattr(self, name)) for name in names}
        lines = [self.notes[0], self.headline, self.source, *self.notes[1:]]
        files["fits.txt"] = "".join(f"{line}\n" for line in lines if line).encode()
        files[REPORT_FILE] = self.html(recovery).encode()
        return files | (recovery.files() if recovery else {})

    def save(
        self, folder: str | Path, overwrite: bool = False, recovery: "Recovery | None" = None
    ) -> list[str]:
        """Write the tables, the notes and the report, and return the files' names."""
        check_beside(self.trials, Path(folder))
        files = self.files(recovery)
        return Folder(folder, "fit", files).write(files, overwrite)

    def _with_groups(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table, with each subject's group beside its name if there are several groups."""
        groups = dict(zip(self.choices.agents, self.choices.groups, strict=True))
        if len(set(groups.values())) > 1:
            table.insert(1, "group", table["agent"].astype(str).map(groups))
        return table

    @cached_property
    def _who(self) -> np.ndarray:
        if self.only is None:
            return np.arange(len(self.choices))
        return np.array([self.choices.agents.index(self.only)])

    @cached_property
    def _covered(self) -> np.ndarray:
        """Which of the scored trials are these subjects'."""
        return np.isin(self.choices.subject[self.choices.scored], self._who)

    @cached_property
    def _observed(self) -> pd.DataFrame:
        rows = np.flatnonzero(self.choices.scored)[self._covered]
        return self.trials.table[_OBSERVED.split()].iloc[rows].reset_index(drop=True)

    @property
    def _expected(self) -> dict[str, np.ndarray]:
        return {name: self.results[name].predictions[:, self._covered] for name in self.models}


def check_beside(trials: Trials, folder: Path) -> None:
    """Refuse a folder that holds other trials, since a fit beside them would pass for theirs."""
    if not (path := folder / "trials.csv").is_file():
        return
    try:
        there = read_trials(path)
    except UserError:
        return  # not results of tiapp's
    ours, theirs = (
        each.table[["agent", "choice", "correct"]].astype(str) for each in (trials, there)
    )
    if not ours.equals(theirs):
        raise UserError(
            f"{folder} holds the trials.csv of another run, so this fit would pass for a fit of "
            "those trials. Choose another folder."
        )
