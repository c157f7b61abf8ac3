"""An import under way: what its steps have found so far."""

from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.boards.parsing import Boards
from tiapp.data.importing.fields import FIELDS, Columns, headed
from tiapp.data.importing.files.sheet import Coded, Sheet
from tiapp.data.importing.measures import determines, share
from tiapp.data.importing.question import Question, Reading
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.report import NOT_TRIALS, LeftOut
from tiapp.data.importing.series.ordering import numbered_order
from tiapp.errors import UserError, suggest

_SAMPLE = 12_000  # rows


class ImportState:
    """The steps in `convert.py` fill in these attributes, in order.

    Each attribute has a value for every row of the sheet. `rows` lists the rows that are trials,
    in the order in which they happened, and the properties have a value for each of those.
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
        self.chosen_from: Columns = {}  # other columns of items, if the choices name those
        self.guessed_score = ""  # the column of `flags`, if only its contents suggested it
        self.other_readings: dict[str, Recipe] = {}  # of the choice, should the series not fit
        self.left_out: list[LeftOut] = []
        self.notes: list[str] = []
        self.warnings: list[str] = []

    @property
    def subjects(self) -> np.ndarray:
        return self.agent.codes[self.rows]

    @property
    def phases(self) -> np.ndarray:
        return self.phase.codes[self.rows]

    @property
    def shown(self) -> np.ndarray:
        """[trial, position]: the items on the board."""
        return self.boards.items.take(self.rows, axis=0)

    @property
    def board_keys(self) -> np.ndarray:
        return self.boards.keys[self.rows]

    def codes(self, column: str) -> np.ndarray:
        """Each trial's value in a column, as a number."""
        return self.sheet.coded(column).codes[self.rows]

    def coded(self, field: str) -> Coded:
        return self.sheet.coded(self.columns[field])

    def where(self, name: str, column: Coded, wanted: Collection[str]) -> np.ndarray:
        """The rows on which a column has one of these values. A mistyped value is refused."""
        for value in wanted:
            if value not in column.values and not self.recipe.reused:
                hint = suggest(value, column.values[:999])
                raise UserError(f"“{name}” is never “{value}”. {hint}")
        return column.each(set(wanted).__contains__, bool)

    def responses(self, column: str) -> Coded:
        """A column with the user's missing-value codes as empty cells."""
        coded, missing = self.sheet.coded(column), {*map(values.folded, self.recipe.missing)}
        cells = ["" if values.folded(cell) in missing else cell for cell in coded.values]
        return Coded(cells, coded.codes)

    def is_open(self, field: str) -> bool:
        """Whether this field has no column yet, and the user has not ruled one out."""
        return not (field in self.columns or field in self.recipe.columns or self.sheet.is_ours)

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
        if len(columns) < 2:
            return columns
        joined: list[tuple[list[str], np.ndarray]] = []  # columns, and the trials that they fill
        for column in columns:
            filled = self.sheet.filled(column)[self.rows]
            for parts, covered in joined:
                if not (covered & filled).any():
                    parts.append(column)
                    covered |= filled
                    break
            else:
                joined += [([column], filled)] if filled.any() else []
        return ["+".join(parts) for parts, _ in joined]

    def sample(self) -> "ImportState":
        """The state of a few whole subjects' rows, on which to try candidates quickly."""
        rows, agent = self.rows, self.subjects
        if len(rows) > _SAMPLE:  # take every nth subject
            every = len(rows) // _SAMPLE
            rows = rows[((np.cumsum(np.bincount(agent) > 0) - 1) % every == 0)[agent]]
        if len(rows) > 2 * _SAMPLE:  # the subjects are long, so take stretches of them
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
        best = self.boards.first_in(numbered_order(self.boards.spelling.names))
        return (self.boards.item_at(self.taken) == self.boards.item_at(best))[self.rows]

    def same_subject(self) -> np.ndarray:
        """For each of `rows` but the first: whether its subject is that of the one before."""
        return np.diff(self.subjects) == 0

    def change_rate(self, column: str) -> float:
        """The share of trials on which a column differs from the subject's last trial."""
        cells = self.sheet.text(column).gather(self.rows)
        return share(cells.ne_missing(cells.shift()).to_numpy()[1:][self.same_subject()])

    def varies_within_subjects(self, column: str) -> bool:
        return not determines(self.subjects, self.codes(column))

    def question(self, doubt: str, readings: Mapping[str, Recipe]) -> Question:
        """The error that offers these readings, by their meanings."""
        return Question(doubt, self.recipe, [Reading(*each) for each in readings.items()])

    def lacking(self, lack: str) -> UserError:
        """The error for a file in which no column says something essential."""
        return UserError(
            f"No column of {self.sheet.title} is known to say {lack} (--map FIELD=COLUMN). "
            f"The columns are: {', '.join(self.sheet.columns[:40])}."
        )
