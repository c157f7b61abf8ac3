"""The distinct outcomes of trials: each a board and a choice, in one phase under one order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tiapp import limits
from tiapp.analysis.effects.orders import Order, merged
from tiapp.design import Series
from tiapp.design.schema import WHAT_IF
from tiapp.engine.scoring import is_correct

_ITEM = limits.ITEMS + 1  # an item's rank from 1, or 0 for none
_PHASE = _ITEM**4
_ORDER = _PHASE * 2**20


def outcome_keys(
    order: np.ndarray | int, phase: np.ndarray, items: Sequence[np.ndarray]
) -> np.ndarray:
    """One number for each trial, from its order, its phase, its three items and its choice."""
    keys = phase.astype(np.int64)
    for item in items:
        keys *= _ITEM
        keys += item + 1
    return keys + order * _ORDER if np.any(order) else keys


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each array has an entry for each of `keys`: an order, a phase, a board and a choice.

    Items are numbered by their ranks in that order, from 0.
    """

    orders: tuple[Order, ...]
    phase_names: tuple[str, ...]
    keys: np.ndarray

    @cached_property
    def order(self) -> np.ndarray:
        return self.keys // _ORDER

    @cached_property
    def phase(self) -> np.ndarray:
        return self.keys % _ORDER // _PHASE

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
        return self.each(Series.answers)

    @cached_property
    def correct(self) -> np.ndarray:
        return is_correct(self.choice, self.answer)

    @cached_property
    def distance(self) -> np.ndarray:
        return self.each(Series.distances)

    @cached_property
    def has_end(self) -> np.ndarray:
        return self.each(Series.have_end_item)

    @cached_property
    def pair(self) -> np.ndarray:
        return self.board[:, 2] < 0

    @cached_property
    def premise(self) -> np.ndarray:
        return self.each(Series.are_premises)

    @cached_property
    def non_neighbours(self) -> np.ndarray:
        """Pairs that have a right answer and are not premises."""
        return self.pair & (self.distance > 1)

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

    @cached_property
    def last_order(self) -> np.ndarray:
        """Which came under the order of the last test or, with no test, of the last phase."""
        stage = np.array([order.stage for order in self.orders])[self.order]
        planned = ~self._in([WHAT_IF])
        if not len(among := np.flatnonzero(planned & ~self.premise)):
            among = np.flatnonzero(planned)
        last = among[self.phase[among] == self.phase[among].max(initial=0)]
        return np.asarray(stage == stage[last].max(initial=0))

    def each(self, work: Callable[[Series, np.ndarray], np.ndarray]) -> np.ndarray:
        """`work(series, boards)` for every outcome, under its own order."""
        found = work(self.orders[0].ranks, self.board)
        others = {order.chains: order for order in self.orders}
        del others[self.orders[0].chains]
        for chains, order in others.items():
            own = np.array([each.chains == chains for each in self.orders])[self.order]
            found[own] = work(order.ranks, self.board[own])
        return found

    def orders_of(self, chosen: np.ndarray | slice = slice(None)) -> list[Order]:
        return [self.orders[number] for number in np.unique(self.order[chosen])]

    def among(self, kept: np.ndarray, sequence: np.ndarray) -> "Outcomes":
        """The `kept` outcomes, with the phases numbered along `sequence`."""
        keys = self.keys + (sequence.argsort()[self.phase] - self.phase) * _PHASE
        return Outcomes(self.orders, tuple(self.phase_names[k] for k in sequence), keys[kept])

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


def joined_outcomes(parts: Sequence[Outcomes]) -> tuple[Outcomes, list[np.ndarray]]:
    """The outcomes of parts that share their phases, and where each part's stand among them."""
    orders, index = merged(order for part in parts for order in part.orders)
    firsts = np.cumsum([0, *(len(part.orders) for part in parts)])
    own = [
        part.keys % _ORDER + index[first + part.order] * _ORDER
        for part, first in zip(parts, firsts, strict=False)
    ]
    keys = np.unique(np.concatenate(own))
    return Outcomes(orders, parts[0].phase_names, keys), [keys.searchsorted(each) for each in own]
