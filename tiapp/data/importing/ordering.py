"""Working out a series: from the items' names, or from which choices were right."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tiapp.design.series import Series, format_chain, series_of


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


def wins(boards: np.ndarray, chosen: np.ndarray, flags: np.ndarray, items: int) -> np.ndarray:
    """`wins[a, b]`: the number of trials whose scoring shows that a is better than b."""
    counts = np.zeros(items * items, np.int64)
    pair = boards[:, 2] < 0
    for other in boards.T:
        beside = (other >= 0) & (other != chosen)
        above = (chosen * items + other)[beside & (flags == 1)]
        below = (other * items + chosen)[beside & (flags == 0) & pair]
        counts += np.bincount(np.concatenate([above, below]), minlength=items * items)
    return counts.reshape(items, items)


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
    for a, b in np.argwhere(links & ~kept):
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
