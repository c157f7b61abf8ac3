"""The orders that a file's own scoring shows: one for all, one for each subject, or changing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tiapp import limits
from tiapp.data.importing.measures import (
    board_keys,
    combined,
    first_rows,
    rows_by_value,
    successive,
)
from tiapp.data.importing.series.ordering import (
    Chains,
    names_in,
    natural_chains,
    plain_chains,
    wins,
)
from tiapp.design.series import series_of

SLIPS = 0.01  # the share of all trials whose scores may disagree with their order
_SUPPORT = 3  # trials on each side of a change that only that side's order explains


@dataclass(frozen=True, eq=False)
class Orders:
    """The different orders, and each trial's as an index among them."""

    chains: list[Chains]
    index: np.ndarray

    @classmethod
    def of(cls, each: Sequence[Chains], part: np.ndarray) -> "Orders":
        """From the chains of each part, and each trial's part."""
        numbers: dict[Chains, int] = {}
        index = np.array([numbers.setdefault(chains, len(numbers)) for chains in each])
        index, used = pd.factorize(index[part])
        distinct = list(numbers)
        return cls([distinct[number] for number in used], index)

    @classmethod
    def same(cls, chains: Chains, trials: int) -> "Orders":
        return cls([chains], np.zeros(trials, np.int64))


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the file's scoring says about the order. Items are numbered along `names`."""

    names: Sequence[str]
    boards: np.ndarray
    best: np.ndarray  # the item that the file counts as right, or -1

    def on(self, rows: np.ndarray) -> "Evidence":
        """These trials alone, with only their own items."""
        boards, best = self.boards.take(rows, axis=0), self.best[rows]
        used = np.sort(pd.unique(boards.ravel()))
        used = used[used >= 0]
        numbers = np.full(used[-1] + 2, -1, np.int32)
        numbers[used] = range(len(used))
        return Evidence([self.names[item] for item in used], numbers.take(boards), numbers[best])

    def wins(self) -> np.ndarray:
        return wins(self.boards, self.best, len(self.names))

    def answers(self, orders: Orders) -> np.ndarray:
        """The right item on each trial by these orders, or -1."""
        key = combined(orders.index, *self.boards.T)
        first = first_rows(key)
        boards, found = self.boards[first], np.full(len(first), -1)
        for number, own in rows_by_value(orders.index[first]):
            series = series_of(orders.chains[number])
            places = {name: place for place, name in enumerate(series.names)}
            shown = np.array([[places.get(self.names[i], -2) for i in b] for b in boards[own]])
            shown = np.where(boards[own] < 0, -1, shown)
            answer = series.answers(np.maximum(shown, -1))
            item = boards[own, (shown == answer[:, None]).argmax(axis=1)]
            found[own] = np.where((answer < 0) | (shown == -2).any(axis=1), -1, item)
        return found[key]

    def against(self, orders: Orders | Chains) -> np.ndarray:
        """The trials that the file scores otherwise than these orders do."""
        orders = orders if isinstance(orders, Orders) else Orders.same(orders, len(self.best))
        return (self.best >= 0) & (self.answers(orders) != self.best)

    def chains(self) -> Chains | None:
        """The natural order if the usual winners agree with it, or else the chains they imply."""
        if len(self.names) > limits.ITEMS:
            return None
        won = self.wins()
        if natural := natural_chains(self.names, self.boards):
            order = names_in(natural)
            ranked = np.argsort([order.index(name) for name in self.names])
            if not np.tril((won > won.T)[np.ix_(ranked, ranked)]).any():
                return natural
        return plain_chains(self.names, won)


def order_of_each(evidence: Evidence, part: np.ndarray) -> Orders | None:
    """An order for each part, numbered from 0. A part with too few boards takes another's."""
    board = combined(part, board_keys(evidence.boards))[evidence.best >= 0]
    verdict = combined(board, evidence.best[evidence.best >= 0])
    usual = pd.Series(np.bincount(verdict)).groupby(board[first_rows(verdict)]).max()
    if len(board) - usual.sum() > SLIPS * len(part):  # no order could explain these parts
        return None
    own = [evidence.on(rows) for _, rows in rows_by_value(part)]
    found = [each.chains() if (each.best >= 0).any() else None for each in own]
    known = {chains: set(series_of(chains).names) for chains in found if chains}
    most = max(map(len, known.values()), default=0)
    fullest = [chains for chains in known if len(known[chains]) == most]
    for number, each in enumerate(own):  # prefer the last part's order, then any full one
        chains = found[number]
        if not chains or len(known[chains]) < most or len(chains) > 1:
            likely = [*filter(None, found[max(0, number - 1) : number]), *fullest]
            wider = (c for c in likely if known[c] >= set(each.names) and not each.against(c).any())
            found[number] = next(wider, chains)
    complete = [chains for chains in found if chains]
    return Orders.of(complete, part) if len(complete) == len(found) else None


def changing_orders(evidence: Evidence, unit: np.ndarray, is_break: np.ndarray) -> Orders | None:
    """Orders that change within a subject's list, or `unit`, wherever a board's answer does.

    A change is put at a break, such as a new phase, if the trials allow; or else at the first
    trial that shows it.
    """
    by_unit = np.argsort(unit, kind="stable")
    unit, is_break, ordered = unit[by_unit], is_break[by_unit], evidence.on(by_unit)
    scored = np.flatnonzero(ordered.best >= 0)
    last, then = (scored[k] for k in successive(combined(unit, board_keys(ordered.boards))[scored]))
    changed = ordered.best[last] != ordered.best[then]
    if not 0 < changed.sum() <= len(scored) / 2:
        return None
    spans: list[list[int]] = []  # each change comes after its first row, and by its second
    for stop, start in sorted(zip(then[changed].tolist(), last[changed].tolist(), strict=True)):
        if spans and start < spans[-1][1]:
            spans[-1][0] = max(spans[-1][0], start)
        else:
            spans.append([start, stop])
    starts = np.append(True, np.diff(unit) != 0)
    cuts = [stop - int(is_break[stop:start:-1].argmax()) for start, stop in spans]
    starts[cuts] = True
    edges, stretch = np.append(np.flatnonzero(starts), len(unit)), np.cumsum(starts) - 1
    if np.diff(edges)[stretch[cuts]].min() < _SUPPORT - 1:
        return None
    if not (orders := order_of_each(ordered, stretch)):
        return None
    # Each stretch is scored by the order of the one after it, and then of the one before.
    own = orders.index[edges[:-1]]
    for shift, side in ((-1, stretch[cuts] - 1), (1, stretch[cuts])):
        against = ordered.against(Orders(orders.chains, np.roll(own, shift)[stretch]))
        if (np.bincount(stretch, against)[side] < _SUPPORT - is_break[cuts]).any():
            return None
    return Orders.of(orders.chains, orders.index[np.argsort(by_unit)])
