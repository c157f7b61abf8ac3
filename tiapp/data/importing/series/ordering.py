"""Working out a series: from the items' names, or from which choices were right."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from tiapp.data.importing.boards.parsing import distinct_boards
from tiapp.design.series import Series, format_chain, parse_chain, series_of

Chains = tuple[str, ...]


def natural_order(names: Sequence[str]) -> list[str] | None:
    """Numbers or single letters in their usual order; None for any other names."""
    if all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in names):
        return sorted(names, key=float)
    if all(re.fullmatch(r"[A-Za-z]", name) for name in names):
        return sorted(names, key=str.casefold)
    return None


def has_gaps(order: Sequence[str]) -> bool:
    """Whether a natural order skips a letter or a number."""
    ranks = [ord(name.upper()) if name.isalpha() else float(name) for name in order]
    return any(later - earlier != 1 for earlier, later in pairwise(ranks))


def numbered_order(names: Sequence[str]) -> list[str]:
    """Names such as “pic2” and “pic10” in the order of their numbers."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))


def separate_sets(boards: np.ndarray) -> list[list[int]]:
    """The sets of items that never share a board with another set's."""
    sets: dict[int, set[int]] = {}
    for board in distinct_boards(boards)[0].tolist():
        joined, *others = sorted((sets.get(i, {i}) for i in board if i >= 0), key=len, reverse=True)
        for other in others:
            joined |= other
        sets |= dict.fromkeys([i for other in (board, *others) for i in other if i >= 0], joined)
    return sorted({id(each): sorted(each) for each in sets.values()}.values())


def natural_chains(names: Sequence[str], boards: np.ndarray) -> Chains | None:
    """The natural order of the items shown, as a chain for each list that stands apart."""
    sets = [[names[item] for item in each] for each in separate_sets(boards)]
    if not (order := natural_order([name for each in sets for name in each])):
        return None
    if min(map(len, sets)) < 3:
        return (format_chain(order),)
    places = {name: place for place, name in enumerate(order)}
    chains = sorted(
        (sorted(each, key=places.__getitem__) for each in sets), key=lambda c: places[c[0]]
    )
    return tuple(map(format_chain, chains))


def path_through(boards: np.ndarray) -> list[int] | None:
    """The items from one end to the other, if these pairs link them as a series' premises do."""
    beside: dict[int, set[int]] = {}
    for a, b, third in distinct_boards(boards)[0].tolist():
        if third < 0:
            beside.setdefault(a, set()).add(b)
            beside.setdefault(b, set()).add(a)
    path = sorted(item for item in beside if len(beside[item]) == 1)[:1]
    while (
        path and len(onward := beside[path[-1]] - set(path[-2:])) == 1 and len(path) < len(beside)
    ):
        path += onward
    return path if len(set(path)) == len(beside) > 2 and not onward else None


def wins(boards: np.ndarray, best: np.ndarray, items: int) -> np.ndarray:
    """`wins[a, b]`: the number of trials on which a was the right item and b was beside it."""
    counts = np.zeros(items * items, np.int64)
    for other in boards.T:
        beside = (best >= 0) & (other >= 0) & (other != best)
        counts += np.bincount((best * items + other)[beside], minlength=items * items)
    return counts.reshape(items, items)


def plain_chains(names: Sequence[str], won: np.ndarray) -> Chains | None:
    """The chains that the usual winners imply, unless they branch or leave an item out."""
    below = _closure(won > won.T).sum(axis=1)
    if sorted(below) == list(range(len(names))):
        return (format_chain([names[item] for item in np.argsort(-below)]),)
    series = implied_series(names, won)
    is_plain = series and max(series.taught.sum(axis=0).max(), series.taught.sum(axis=1).max()) == 1
    return chains_of(series) if series and is_plain else None


def names_in(chains: Iterable[str]) -> tuple[str, ...]:
    """The items of these chains, in the order in which they are first named."""
    return tuple(dict.fromkeys(name for chain in chains for name in parse_chain(chain)))


def reversed_chains(chains: Chains) -> Chains:
    """Each chain upside down."""
    return tuple(format_chain(parse_chain(chain)[::-1]) for chain in chains)


def implied_series(
    names: Sequence[str],
    won: np.ndarray,
    premises: np.ndarray | None = None,
    before: np.ndarray | None = None,
) -> Series | None:
    """The fewest premises that explain the usual winner of each pair, or None if an item has none.

    Our own tables also tell which pairs are `premises`, and which item is named `before` which.
    """
    better = won > won.T
    kept = better & premises if premises is not None else np.zeros_like(better)
    links = kept | better & ~_closure(kept)
    for a, b in np.argwhere(links & ~kept):  # drop each link that the others imply
        links[a, b] = False
        links[a, b] = not _closure(links)[a, b]
    if not (links.any(axis=0) | links.any(axis=1)).all():
        return None
    place = {item: k for k, item in enumerate(_naming_order(names, links, before))}
    chains: list[list[int]] = []
    for a, b in sorted(
        np.argwhere(links).tolist(),
        key=lambda link: (max(place[i] for i in link), -min(place[i] for i in link)),
    ):
        if chains and chains[-1][-1] == a:
            chains[-1].append(b)
        else:
            chains.append([a, b])
    return series_of(tuple(format_chain([names[item] for item in chain]) for chain in chains))


def chains_of(series: Series) -> tuple[str, ...]:
    """The series as a design writes it."""
    return tuple(map(format_chain, series.chains))


def _closure(links: np.ndarray) -> np.ndarray:
    """`[a, b]`: some chain of links leads from a to b."""
    reach = links.copy()
    for via in range(len(reach)):
        reach |= reach[:, via, None] & reach[via]
    return reach


def _naming_order(names: Sequence[str], links: np.ndarray, before: np.ndarray | None) -> list[int]:
    """Each item after those that come `before` it, following a chain for as long as it runs."""
    before = links if before is None else before
    order: list[int] = []
    left = sorted(range(len(names)), key=lambda item: (len(names[item]), names[item]))
    while left:
        ranks = [(before[left, i].any(), not (order and links[order[-1], i])) for i in left]
        order.append(left.pop(ranks.index(min(ranks))))
    return order
