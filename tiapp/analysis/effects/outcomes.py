"""The distinct things that can happen on a trial, and what the series makes of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tiapp import limits
from tiapp.design import Series
from tiapp.design.schema import WHAT_IF
from tiapp.engine.scoring import is_correct

_ITEM = limits.ITEMS + 1  # an item's number plus one, or 0 for none


def outcome_keys(phase: np.ndarray, items: Sequence[np.ndarray]) -> np.ndarray:
    """One number for each trial, from its phase, its three items and its choice."""
    keys = phase.astype(np.int64)
    for item in items:
        keys *= _ITEM
        keys += item + 1
    return keys


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each array has an entry for each of `keys`: a phase, a board and a choice."""

    series: Series
    phase_names: tuple[str, ...]
    keys: np.ndarray

    @cached_property
    def phase(self) -> np.ndarray:
        return self.keys // _ITEM**4

    @cached_property
    def choice(self) -> np.ndarray:
        return self.keys % _ITEM - 1

    @cached_property
    def board(self) -> np.ndarray:
        """Rows of three items in the series' order, with -1 as the third of a pair."""
        items = self.keys[:, None] // _ITEM ** np.array([3, 2, 1]) % _ITEM - 1
        return np.take_along_axis(items, np.argsort(items % _ITEM, axis=1), axis=1)

    @cached_property
    def answer(self) -> np.ndarray:
        return self.series.answers(self.board)

    @cached_property
    def correct(self) -> np.ndarray:
        return is_correct(self.choice, self.answer)

    @cached_property
    def distance(self) -> np.ndarray:
        return self.series.distances(self.board)

    @cached_property
    def has_end(self) -> np.ndarray:
        return self.series.have_end_item(self.board)

    @cached_property
    def pair(self) -> np.ndarray:
        return self.board[:, 2] < 0

    @cached_property
    def premise(self) -> np.ndarray:
        return self.series.are_premises(self.board)

    @cached_property
    def triad(self) -> np.ndarray:
        """Three different items."""
        return ~self.pair & (np.diff(self.board, axis=1) != 0).all(axis=1)

    @cached_property
    def leader(self) -> np.ndarray:
        """The right item or, where there is none, the one that the series names first."""
        return np.where(self.answer < 0, self.board[:, 0], self.answer)

    @cached_property
    def other(self) -> np.ndarray:
        """On a board of two different items, the one that is not the leader."""
        first = self.board[:, 0]
        return np.where(first == self.leader, self.board.max(axis=1), first)

    def counted(self, wanted: np.ndarray, phases: Sequence[str] | None) -> np.ndarray:
        """Which of the `wanted` outcomes count: those in `phases`, or else those in the tests.

        A test is a phase that shows anything but premises. If no test shows a wanted board, each
        board counts in the last phase that shows it.
        """
        if phases is not None:
            return wanted & self._in(phases)
        wanted = wanted & ~self._in([WHAT_IF])
        tested = wanted & np.isin(self.phase, self.phase[~self.premise])
        if tested.any() or not wanted.any():
            return tested
        board = np.unique(self.board @ _ITEM ** np.arange(3), return_inverse=True)[1]
        last = np.zeros(len(board), int)
        np.maximum.at(last, board[wanted], self.phase[wanted])
        return wanted & (self.phase == last[board])

    def phases_of(self, chosen: np.ndarray) -> tuple[str, ...]:
        return tuple(self.phase_names[phase] for phase in np.unique(self.phase[chosen]))

    def _in(self, phases: Sequence[str]) -> np.ndarray:
        return np.array([name in phases for name in self.phase_names], bool)[self.phase]
