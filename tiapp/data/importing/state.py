"""An import under way: what its steps have found so far."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.boards.parsing import Boards
from tiapp.data.importing.fields import FIELDS, Columns, headed
from tiapp.data.importing.files.sheet import Coded, Sheet
from tiapp.data.importing.question import Question, Reading
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.report import NOT_TRIALS, LeftOut
from tiapp.data.importing.series.ordering import numbered_order
from tiapp.errors import UserError

_SAMPLE = 12_000


class ImportState:
    """Each array has a value for every row of the sheet. `rows` lists those that are trials.

    The steps in `convert.py` fill in the attributes, in the order below.
    """

    agent: Coded
    boards: Boards
    taken: np.ndarray | None  # the position chosen, or -1; None if no column tells it
    flags: np.ndarray  # the file's own scoring, as `values.flag` gives it
    best: np.ndarray  # the item that the file counts as right, or -1
    phase: Coded
    group: Coded | None
    session: np.ndarray
    list_number: np.ndarray
    correction: np.ndarray

    def __init__(self, sheet: Sheet, recipe: Recipe) -> None:
        self.sheet, self.recipe = sheet, recipe
        self.columns: Columns = {}
        self.rows = np.arange(len(sheet))
        self.other_boards: list[Columns] = []  # other columns that tell what was shown
        self.chosen_from: Columns = {}  # one of those, if the choices name its items
        self.guessed_score = ""  # the column of `flags`, if only its contents suggested it
        self.other_readings: dict[str, Recipe] = {}  # of the choice, should the series not fit
        self.left_out: list[LeftOut] = []
        self.notes: list[str] = []
        self.warnings: list[str] = []

    def coded(self, field: str) -> Coded:
        return self.sheet.coded(self.columns[field])

    def responses(self, column: str) -> Coded:
        """A column with the user's missing-value codes as empty cells."""
        coded, missing = self.sheet.coded(column), {*map(values.folded, self.recipe.missing)}
        cells = ["" if values.folded(cell) in missing else cell for cell in coded.values]
        return Coded(cells, coded.codes)

    def is_open(self, field: str) -> bool:
        """Whether this field has no column yet, and the user has not ruled one out."""
        return not (field in self.columns or field in self.recipe.columns or self.sheet.is_ours)

    def ordered_columns(self) -> Columns:
        return {field: self.columns[field] for field in FIELDS if field in self.columns}

    def unused(self) -> list[str]:
        return self.sheet.other_columns(self.columns.values())

    def candidates(self, field: str) -> dict[str, int]:
        """The unused columns whose headings suggest this field, as `headed` gives them."""
        return headed(self.unused(), FIELDS[field].headings) if self.is_open(field) else {}

    def take(
        self, field: str, suits: Callable[[str], object], among: Iterable[str] | None = None
    ) -> None:
        """Give an open field the first candidate that suits it, with any that fill its gaps."""
        if self.is_open(field):
            found = filter(suits, self.candidates(field) if among is None else among)
            if column := next(iter(self.join_partial(list(found))), None):
                self.columns[field] = column

    def join_partial(self, columns: list[str]) -> list[str]:
        """The columns, with any that are never filled on the same trial joined as “A+B”."""
        joined: dict[str, np.ndarray] = {}
        for column in columns:
            filled = self.sheet.filled(column)[self.rows] if columns[1:] else np.ones(1, bool)
            if other := next((n for n, rows in joined.items() if not (rows & filled).any()), None):
                joined = {
                    f"{n}+{column}" if n == other else n: rows | filled if n == other else rows
                    for n, rows in joined.items()
                }
            elif filled.any():
                joined[column] = filled
        return list(joined)

    def sample(self) -> "ImportState":
        """A state of some whole subjects' rows alone, on which to try candidates quickly."""
        rows, agent = self.rows, self.agent.codes[self.rows]
        if len(rows) > _SAMPLE:
            every = len(rows) // _SAMPLE
            rows = rows[((np.cumsum(np.bincount(agent) > 0) - 1) % every == 0)[agent]]
        if len(rows) > 2 * _SAMPLE:
            stretch = np.arange(len(rows)) // (_SAMPLE // 20)
            rows = rows[stretch % (len(rows) // _SAMPLE) == 0]
        sample = copy(self)
        sample.sheet, sample.rows = self.sheet.take(rows), np.arange(len(rows))
        sample.agent = Coded(self.agent.values, self.agent.codes[rows])
        if hasattr(self, "boards"):
            sample.boards = self.boards.take(rows)
        return sample

    def leave_out(
        self, unusable: np.ndarray, reason: str, field: str | None = None, kind: int = NOT_TRIALS
    ) -> None:
        """Drop these rows, quoting the first one's cell for `field`."""
        dropped = unusable[self.rows]
        if not dropped.any():
            return
        rows, self.rows = np.sort(self.rows[dropped]), self.rows[~dropped]
        if field and (cell := self.coded(field).at(rows[0])):
            reason += f", such as “{cell[:40]}”"
        self.left_out.append(LeftOut(reason, rows, rows + self.sheet.first_row, kind))
        if not len(self.rows):
            why = "; ".join(map(str, self.left_out))
            raise UserError(f"No row of {self.sheet.title} is a trial. {why}. Check the columns.")

    def likely_scores(self) -> np.ndarray:
        """For each of `rows`: its score, by the items' names if the file has no scores."""
        flags = self.flags[self.rows]
        if self.taken is None or (flags >= 0).any():
            return flags
        names = self.boards.spelling.names
        places = {name: place for place, name in enumerate(numbered_order(names))}
        ranks = np.array([*map(places.__getitem__, names), len(names)])[self.boards.items.T]
        return (ranks[self.taken, np.arange(len(self.taken))] == ranks.min(axis=0))[self.rows]

    def same_subject(self) -> np.ndarray:
        """For each of `rows` but the first: whether its subject is that of the one before."""
        return np.diff(self.agent.codes[self.rows]) == 0

    def question(self, doubt: str, readings: Mapping[str, Recipe]) -> Question:
        """The error that offers these readings, by their meanings."""
        return Question(doubt, self.recipe, [Reading(*each) for each in readings.items()])

    def lacking(self, lack: str) -> UserError:
        return UserError(
            f"No column of {self.sheet.title} is known to say {lack} (--map FIELD=COLUMN). "
            f"The columns are: {', '.join(self.sheet.columns[:40])}."
        )
