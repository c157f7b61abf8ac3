"""The orders under which trials were run. Every effect counts items by their rank in force."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tiapp import limits
from tiapp.data.writing import unescape
from tiapp.design import Series
from tiapp.design.series import series_from_text, series_of
from tiapp.errors import prefixed
from tiapp.words import board_label

Chains = Sequence[Sequence[str]]
_RANKS = tuple(str(rank + 1) for rank in range(limits.ITEMS))


@dataclass(frozen=True)
class Order:
    """The first, second or later order that a group's agents met, whichever items filled it."""

    group: str
    stage: int  # how many other orders the agent had met before
    chains: tuple[tuple[int, ...], ...]  # of ranks, from 0
    # The item at each rank, and then any that the chains leave out. None if agents differ in them.
    names: tuple[str, ...] | None = field(compare=False)

    @property
    def ranks(self) -> Series:
        """The series whose items are numbered by their ranks."""
        chains = (" > ".join(_RANKS[rank] for rank in chain) for chain in self.chains)
        return series_of(tuple(chains), _RANKS)

    def label(self, board: Iterable[int]) -> str:
        """A board by its items' names, if every agent had the same ones."""
        return board_label(self.names, board) if self.names else self.rank_label(board)

    def rank_label(self, board: Iterable[int]) -> str:
        """A board by its items' ranks, as in “2 v 4”."""
        ranked = max(map(max, self.chains))
        return " v ".join(_RANKS[rank] if rank <= ranked else "unranked" for rank in board)


def merged(orders: Iterable[Order]) -> tuple[tuple[Order, ...], np.ndarray]:
    """The distinct orders, and the index among them of each one given."""
    numbers: dict[Order, int] = {}
    distinct: list[Order] = []
    index = []
    for order in orders:
        index.append(number := numbers.setdefault(order, len(numbers)))
        if number == len(distinct):
            distinct.append(order)
        elif distinct[number].names not in (None, order.names):
            distinct[number] = replace(order, names=None)
    return tuple(distinct), np.array(index, np.int64)


def read_chains(texts: Iterable[str], series: Series) -> list[Chains]:
    """The chains in each cell of a `series` column. An empty cell stands for `series`."""
    known, found = set(series.names), list[Chains]()
    for text in texts:
        # Shuffled items give each agent a text of its own, and splitting is far the quicker.
        chains: Chains = [text.split(" > ")] if text else series.chains
        if len(chains[0]) < 2 or not known.issuperset(chains[0]):
            with prefixed("series"):
                chains = series_from_text(unescape(text)).chains
        found.append(chains)
    return found


def ranked_names(chains: Chains) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for chain in chains for name in chain))


def orders_met(
    met: Sequence[tuple[int, str, int]], chains: Sequence[Chains], series: Series
) -> list[Order]:
    """The `Order` for each of `met`: an agent, its group and an index of `chains`, in turn."""
    ranked = [ranked_names(each) for each in chains]
    items: dict[str, dict[str, None]] = {}
    for group, text in dict.fromkeys((group, text) for _, group, text in met):
        items.setdefault(group, {}).update(dict.fromkeys(ranked[text]))
    given = set(series.names)
    made: dict[tuple[str, int, int], Order] = {}
    stages, found = Counter[int](), []
    for agent, group, text in met:
        if (key := (group, stages[agent], text)) not in made:
            others = series.names if given.issuperset(items[group]) else items[group]
            names = tuple(dict.fromkeys((*ranked[text], *others)))[: limits.ITEMS]
            shape = tuple(tuple(map(names.index, chain)) for chain in chains[text])
            made[key] = Order(group, stages[agent], shape, names)
        found.append(made[key])
        stages[agent] += 1
    return found
