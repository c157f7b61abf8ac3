"""What the importer reports back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tiapp.data.importing.files.sheet import Sheet
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.series.ordering import chains_of
from tiapp.data.importing.trials import Trials
from tiapp.engine.scoring import taken_items
from tiapp.words import counted, first_few

_MOST_ORDERS = 4
# Why rows are left out: they are plainly not trials, the user excluded them, or they may be
# trials that another reading would keep.
NOT_TRIALS, UNWANTED, UNREAD = range(3)


@dataclass(frozen=True, eq=False)
class LeftOut:
    reason: str
    rows: np.ndarray  # indices in the sheet
    numbers: np.ndarray  # as a spreadsheet numbers them
    kind: int = NOT_TRIALS

    @property
    def where(self) -> str:
        return f"{'rows' if len(self.rows) > 1 else 'row'} {first_few(self.numbers[:6].tolist())}"

    def __str__(self) -> str:
        return f"{counted(len(self.rows), 'row')}: {self.reason} ({self.where})"


@dataclass(frozen=True)
class Tally:
    """Some trials, counted. Corrections, and boards with no right answer, are not scored."""

    subjects: int
    trials: int
    corrections: int
    accuracy: float | None

    @classmethod
    def of(cls, rows: np.ndarray) -> "Tally":
        return cls.of_each(rows, np.zeros(len(rows), np.int64))[0]

    @classmethod
    def of_each(cls, rows: np.ndarray, part: np.ndarray) -> list["Tally"]:
        """A tally for each part, numbered from 0."""
        scored = (rows["answer"] >= 0) & (rows["correction"] == 0)
        right = scored & (taken_items(rows) == rows["answer"])
        size = int(part.max()) + 1
        subjects = np.bincount(pd.unique(rows["agent"].astype(np.int64) * size + part) % size)
        counts = (
            np.bincount(part, marks).tolist() for marks in (None, rows["correction"], right, scored)
        )
        return [
            cls(int(who), trials, int(corrections), hits / judged if judged else None)
            for who, trials, corrections, hits, judged in zip(subjects, *counts, strict=True)
        ]

    @property
    def score(self) -> str:
        return "no right answers" if self.accuracy is None else f"{self.accuracy:.1%} right"

    def __str__(self) -> str:
        aside = f", not counting {counted(self.corrections, 'correction')}"
        return (
            f"{counted(self.subjects, 'subject')}, {counted(self.trials, 'trial')}, "
            f"{self.score}{aside if self.corrections else ''}"
        )


@dataclass(frozen=True, eq=False)
class Imported:
    sheet: Sheet
    recipe: Recipe
    trials: Trials
    columns: dict[str, str]  # by field, given or guessed
    series_origin: str
    left_out: list[LeftOut]
    notes: list[str]  # how something was read
    warnings: list[str]  # what may be wrong

    def __repr__(self) -> str:
        return f"<Imported {self.sheet.title}: {self.headline}>"

    @property
    def headline(self) -> str:
        trials = self.trials
        return (
            f"{counted(len(trials.rows), 'trial')} by {counted(len(trials.agents), 'subject')}, "
            f"from {counted(len(self.sheet), 'row')}"
        )

    @cached_property
    def by_phase(self) -> dict[str, Tally]:
        rows = self.trials.rows
        return dict(zip(self.trials.phases, Tally.of_each(rows, rows["phase"]), strict=True))

    @cached_property
    def orders(self) -> list[str]:
        """The first few orders, each with whose it is if there are several."""
        trials, lines = self.trials, []
        for index, order in enumerate(trials.orders[:_MOST_ORDERS]):
            lines.append("; ".join(chains_of(order)))
            if len(trials.orders) > 1:
                lines[-1] += f"  ({_whose(trials, trials.rows['series'] == index)})"
        more = len(trials.orders) - _MOST_ORDERS
        return lines + ([f"and {more:,} more"] if more > 0 else [])

    def report(self) -> list[str]:
        """Everything but the warnings, a line each."""
        lines = [f"Read {self.sheet.title}: {self.headline}.", "Columns:"]
        lines += [
            f"  {name} = {column}{'  (guessed)' if is_guess(self.sheet, self.recipe, name) else ''}"
            for name, column in self.columns.items()
        ]
        if (unused := self.sheet.other_columns(self.columns.values())) and not self.sheet.is_ours:
            lines.append(f"  Not used: {first_few(unused, 12)}")
        if len(self.orders) == 1:
            lines.append(f"Series: {self.orders[0]}  ({self.series_origin})")
        else:
            lines += [f"Series ({self.series_origin}):", *(f"  {line}" for line in self.orders)]
        lines += ["Phases:", *(f"  {name}: {tally}" for name, tally in self.by_phase.items())]
        lines += [f"Feedback: {self.trials.feedback}", *(f"Note: {note}" for note in self.notes)]
        count = len(self.sheet) - len(self.trials.rows)
        lines.append(f"Left out {counted(count, 'row')}:" if count else "No rows were left out.")
        return lines + [f"  {group}" for group in self.left_out]


def _whose(trials: Trials, marked: np.ndarray) -> str:
    """The subjects of these rows, and their groups and phases if those are not all."""
    agents = np.unique(trials.rows["agent"][marked]) - 1
    phases = [trials.phases[k] for k in np.unique(trials.rows["phase"][marked])]
    groups = list(dict.fromkeys(trials.groups[k] for k in agents)) if trials.groups else []
    parts = [counted(len(agents), "subject")]
    if len(groups) < len(set(trials.groups)):
        parts.append(f"group {first_few(groups, 3)}")
    if len(phases) < len(trials.phases):
        parts.append(f"in {first_few(phases, 3)}")
    return "; ".join([*parts, counted(int(marked.sum()), "trial")])


def is_guess(sheet: Sheet, recipe: Recipe, name: str) -> bool:
    """Whether this field's column, if it has one, was guessed."""
    return name not in recipe.columns and not sheet.is_ours
