"""The columns that could hold the choice, its score or the right answer, and their codings."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.boards.columns import lists_sides, read_boards
from tiapp.data.importing.boards.parsing import marked_position
from tiapp.data.importing.fields import BETTER, FIELDS, ITEMS, headed
from tiapp.data.importing.measures import above_chance, best_items, change_rate, combined, share
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.responses import codings
from tiapp.data.importing.responses.codings import BY_ITEM, BY_SIDE, STATED, Coding
from tiapp.data.importing.series.ordering import natural_order
from tiapp.data.importing.state import ImportState

_FITS = 0.7  # the share of a column's cells that a coding must read
_FEW_VALUES = 200
CLOSE = 0.02  # shares of the trials that differ by no more than this count as the same
ENOUGH = 12  # repeats of boards, for a change rate to mean something


@dataclass(frozen=True)
class ResponseReading:
    """The columns that hold the choice, its score and the right answer."""

    choice: Coding | None = None
    correct: Coding | None = None
    answer: Coding | None = None
    marked: bool = False  # the boards themselves tell the right item
    is_placed: bool = True  # the sides in `choice` and `answer` are those of the listed items
    scoring_is_guess: bool = False
    others: dict[str, Recipe] = field(default_factory=dict)  # other ways to read the choice


def positions_in(state: ImportState, coding: Coding) -> np.ndarray:
    """The position to which a column points on each row, or -1."""
    column = state.responses(coding.column)
    found = codings.positions(coding.codes, column, state.boards)
    if coding.codes == BY_ITEM and state.chosen_from:
        named = codings.positions(BY_ITEM, column, read_boards(state.sheet, state.chosen_from))
        return named if (named >= 0).sum() > (found >= 0).sum() else found
    return found


def marked_answers(state: ImportState) -> np.ndarray:
    """The right position, as a column headed “S+” or a cell such as “B>C” tells it; or -1."""
    if "set" in state.columns:
        return state.coded("set").each(marked_position)
    is_first = re.fullmatch(BETTER, values.bare(state.columns["item_1"]))
    return np.full(len(state.sheet), 0 if is_first else -1)


class Candidates:
    """The codings that fit a sample's columns, and measures of how well they agree."""

    def __init__(self, sample: ImportState) -> None:
        self.sample, self.boards = sample, sample.boards
        self.has_sides = lists_sides(sample)
        self.heading_ranks: dict[str, int] = {}  # by column: 0 for the plainest heading
        self._key = combined(sample.agent.codes, self.boards.keys)
        self._positions: dict[Coding, np.ndarray] = {}

    def positions(self, coding: Coding) -> np.ndarray:
        if coding not in self._positions:
            self._positions[coding] = positions_in(self.sample, coding)
        return self._positions[coding]

    def items(self, coding: Coding) -> np.ndarray:
        return self.boards.item_at(self.positions(coding))

    def flags(self, coding: Coding) -> np.ndarray:
        return codings.flags(coding.codes, self.sample.responses(coding.column))

    def best(self, choice: Coding, score: Coding) -> np.ndarray:
        """The right item on each row, by this choice and this score."""
        return best_items(self.boards.items, self.items(choice), self.flags(score))

    def change_rate(self, items: np.ndarray) -> float:
        """How often these items differ from those of the subject's last trial on that board."""
        return change_rate(self._key, items)

    def repeats(self) -> int:
        """How many trials show a board that their subject has met before."""
        return len(self._key) - int(self._key.max()) - 1

    @cached_property
    def natural(self) -> list[str] | None:
        names = self.boards.spelling.names
        return natural_order([names[item] for item in np.unique(self.boards.items) if item >= 0])

    @cached_property
    def expected(self) -> np.ndarray | None:
        """Each row's right item by the user's series, or else by the items' natural order."""
        # The items of a given series are numbered first, from the best.
        order = self.boards.spelling.names if self.sample.recipe.series else self.natural
        return self.boards.item_at(self.boards.first_in(order)) if order else None

    @cached_property
    def may_score(self) -> bool:
        """Whether the user has left the file's own scoring in force."""
        return bool(self.sample.recipe.columns.get("correct", True))

    def is_plain(self, coding: Coding, field: str) -> bool:
        """Whether the user named this column, or its heading leaves little doubt."""
        rank = self.heading_ranks.get(coding.column, 0)
        return rank < len(FIELDS[field].plain.split())

    def beyond_chance(self, right: np.ndarray, rows: np.ndarray) -> float:
        """By how many standard errors the choices on these rows beat guessing."""
        return float(above_chance(right[rows], self.boards.items[rows])[0])

    def choices(self, among: Iterable[str] | None = None) -> list[Coding]:
        """For each column that could hold the choice, the codings that read most of it."""
        given = self.sample.recipe.codes.get("choice")

        def fitting(name: str) -> list[Coding]:
            column = self.sample.responses(name)
            possible = codings.place_codings(name, column, self.boards)
            fits = {
                coding: self._fit(name, self.positions(coding) >= 0)
                for coding in ([Coding(name, tuple(given))] if given else possible)
            }
            top = max(fits.values())
            if top <= (_FITS if among else _FITS / 2) and name != self.sample.columns.get("choice"):
                return []
            stated = [c for c in fits if c.codes in (BY_ITEM, BY_SIDE) and fits[c] >= top - CLOSE]
            return stated[:1] or [coding for coding in fits if fits[coding] == top]

        return self._of("choice", fitting, among)

    def scores(self, among: Iterable[str] | None = None) -> list[Coding]:
        """The codings of each column that could say whether the choice was right."""
        given = self.sample.recipe.codes.get("correct")

        def fitting(name: str) -> list[Coding]:
            possible = codings.score_codings(name, self.sample.responses(name), self.boards)
            return [
                coding
                for coding in ([Coding(name, tuple(given))] if given else possible)
                if self._fit(name, self.flags(coding) >= 0) > _FITS
                or name == self.sample.columns.get("correct")
            ]

        return self._of("correct", fitting, among)

    def answers(self, choice: Coding | None) -> list[Coding]:
        """The columns that could name the right item, or its side as `choice` does."""
        kinds = dict.fromkeys(
            [BY_ITEM, BY_SIDE, *([choice.codes, ("0", "1"), ("1", "2")] if choice else [])]
        )

        def fitting(name: str) -> list[Coding]:
            possible = [Coding(name, codes) for codes in kinds]
            found = [each for each in possible if self._fit(name, self.positions(each) >= 0) > 0.9]
            return [] if choice and name == choice.column else found[:1]

        mapped = [self.sample.columns[f] for f in ("answer", "correct") if f in self.sample.columns]
        likely = self.sample.candidates("answer") if self.may_score else ()
        return [c for name in self._spread([*mapped, *likely], fitting) for c in fitting(name)]

    @cached_property
    def few_valued(self) -> list[str]:
        """The unused columns with few values, whatever their headings."""
        sheet = self.sample.sheet
        return [c for c in self.sample.unused() if 1 < sheet.text(c).n_unique() <= _FEW_VALUES]

    def first_or_ask(self, field: str, ranked: list[Coding]) -> Coding:
        """The first of these columns. Asks if one with as likely a heading disagrees with it."""

        def standing(coding: Coding) -> tuple[int | None, bool]:
            return self.heading_ranks.get(coding.column), coding.basis == STATED

        read = self.items if field == "choice" else self.flags
        first, own = ranked[0], read(ranked[0])
        rivals = [
            other
            for other in ranked[1:]
            if standing(other) == standing(first)
            and share((read(other) != own)[(read(other) >= 0) & (own >= 0)]) > CLOSE
        ]
        if not rivals:
            return first
        what = "the choice" if field == "choice" else "whether the choice was right"
        raise self.sample.question(
            f"“{first.column}” and “{rivals[0].column}” disagree, and either could say {what}.",
            {
                f"“{each.column}” says {what}": self.sample.recipe.but(columns={field: each.column})
                for each in (first, *rivals[:3])
            },
        )

    def _of(
        self, field: str, fitting: Callable[[str], list[Coding]], among: Iterable[str] | None
    ) -> list[Coding]:
        """The codings that fit these columns, or else those whose headings suggest the field."""
        sample = self.sample
        if among is not None:
            return [c for name in among if sample.is_open(field) for c in fitting(name)]
        heading_ranks = (
            {sample.columns[field]: 0} if field in sample.columns else sample.candidates(field)
        )
        if field == "choice" and sample.is_open(field):  # a board may be “chosen” and “other”
            items = [sample.columns[each] for each in ITEMS[:2] if each in sample.columns]
            heading_ranks |= headed(items, FIELDS[field].plain)
        names = self._spread(list(heading_ranks), fitting)
        self.heading_ranks |= {
            name: heading_ranks.get(name, heading_ranks.get(sample.sheet.parts(name)[0], 0))
            for name in names
        }
        return [coding for name in names for coding in fitting(name)]

    def _spread(self, names: list[str], fitting: Callable[[str], list[Coding]]) -> list[str]:
        """The columns that fit, with any that fill each other's gaps joined as “A+B”."""
        return self.sample.join_partial([name for name in names if fitting(name)])

    def _fit(self, name: str, read: np.ndarray) -> float:
        """The share of a column's written cells that were read."""
        return share(read[read | ~self.sample.responses(name).each(values.is_empty, bool)])
