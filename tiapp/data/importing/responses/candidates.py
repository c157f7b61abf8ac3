"""The columns that could hold the choice, its score or the right answer, and their codings."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.boards.columns import lists_sides, read_boards
from tiapp.data.importing.boards.parsing import marked_position
from tiapp.data.importing.fields import BETTER, FIELDS, headed
from tiapp.data.importing.measures import best_items, board_keys, change_rate, combined, share
from tiapp.data.importing.responses import codings
from tiapp.data.importing.responses.codings import BY_ITEM, BY_SIDE, Coding
from tiapp.data.importing.series.ordering import natural_order
from tiapp.data.importing.state import ImportState
from tiapp.errors import UserError

_FITS = 0.7  # the share of a column's cells that a coding must read
_FEW_VALUES = 200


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
        self._key = combined(sample.agent.codes, board_keys(self.boards.items))
        self._positions: dict[Coding, np.ndarray] = {}
        for field, codes in sample.recipe.codes.items():
            if field not in ("choice", "correct", "rewarded", "phase") or len(codes) < 2:
                raise UserError(
                    "Codes are for “choice” (left to right), “correct” (right, then wrong), "
                    "“rewarded” (yes, then no) or “phase” (first to last), as in choice=1,0."
                )

    def positions(self, coding: Coding) -> np.ndarray:
        if coding not in self._positions:
            self._positions[coding] = positions_in(self.sample, coding)
        return self._positions[coding]

    def items(self, coding: Coding) -> np.ndarray:
        return self.boards.item_at(self.positions(coding))

    def flags(self, coding: Coding) -> np.ndarray:
        return codings.flags(coding.codes, self.sample.responses(coding.column))

    def best(self, choice: Coding, score: Coding) -> np.ndarray:
        return best_items(self.boards.items, self.items(choice), self.flags(score))

    def change_rate(self, items: np.ndarray) -> float:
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
        names, given = self.boards.spelling.names, bool(self.sample.recipe.series)
        order = names if given else self.natural  # a given series is spelt first, best first
        if order is None:
            return None
        places = {name: place for place, name in enumerate(order)}
        ranks = np.array([*(places.get(name, len(names)) for name in names), len(names)])
        return self.boards.item_at(ranks[self.boards.items].argmin(axis=1))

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
            stated = [c for c in fits if c.codes in (BY_ITEM, BY_SIDE) and fits[c] >= top - 0.02]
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
        ignored = self.sample.recipe.columns.get("correct", ...) in (None, "")
        likely = () if ignored else self.sample.candidates("answer")
        return [c for name in self._spread([*mapped, *likely], fitting) for c in fitting(name)]

    @cached_property
    def plain_columns(self) -> list[str]:
        """The unused columns with few values, whatever their headings."""
        sheet = self.sample.sheet
        return [c for c in self.sample.unused() if 1 < sheet.text(c).n_unique() <= _FEW_VALUES]

    def _of(
        self, field: str, fitting: Callable[[str], list[Coding]], among: Iterable[str] | None
    ) -> list[Coding]:
        sample = self.sample
        if among is not None:
            return [c for name in among if sample.is_open(field) for c in fitting(name)]
        heading_ranks = (
            {sample.columns[field]: 0} if field in sample.columns else sample.candidates(field)
        )
        if field == "choice" and sample.is_open(field):  # a board may be “chosen” and “other”
            listed = [
                sample.columns[each] for each in ("item_1", "item_2") if each in sample.columns
            ]
            heading_ranks |= {
                c: tier for c, tier in headed(listed, FIELDS[field].headings).items() if tier < 3
            }
        names = self._spread(list(heading_ranks), fitting)
        self.heading_ranks |= {
            name: heading_ranks.get(name, heading_ranks.get(sample.sheet.parts(name)[0], 0))
            for name in names
        }
        return [coding for name in names for coding in fitting(name)]

    def _spread(self, names: list[str], fitting: Callable[[str], list[Coding]]) -> list[str]:
        return self.sample.join_partial([name for name in names if fitting(name)])

    def _fit(self, name: str, read: np.ndarray) -> float:
        """The share of a column's written cells that were read."""
        return share(read[read | ~self.sample.responses(name).each(values.is_empty, bool)])
