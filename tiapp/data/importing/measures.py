"""Array helpers, and the measures by which a reading is checked against the file."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

SURE, LIKELY = 3.0, 1.0  # standard errors beyond chance
FEWEST_TRIALS = 8  # for a comparison with chance to mean something


def combined(*codes: np.ndarray) -> np.ndarray:
    """A number from 0 for each different combination of these codes."""
    key, size = np.zeros(len(codes[0]), np.int64), 1
    for each in codes:
        kinds = int(each.max(initial=0)) + 2
        if size * kinds > 2**62:
            key, size = pd.factorize(key)[0], len(key)
        key *= kinds
        key += each + np.int64(1)
        size *= kinds
    return pd.factorize(key)[0]


def first_rows(key: np.ndarray) -> np.ndarray:
    """The first row of each number, where those count up from 0 as `combined` makes them."""
    return np.searchsorted(np.maximum.accumulate(key), np.arange(key.max(initial=-1) + 1))


def rows_by_value(part: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each value, and the rows that have it."""
    order = np.argsort(part, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(part[order])) + 1):
        yield int(part[rows[0]]), rows


def determines(key: np.ndarray, value: np.ndarray) -> bool:
    """Whether rows with the same key always have the same value."""
    return bool(combined(key).max(initial=0) == combined(key, value).max(initial=0))


def board_keys(boards: np.ndarray) -> np.ndarray:
    """A number for each different board, wherever its items stood."""
    first, second, third = boards.T
    low, high = np.minimum(first, second), np.maximum(first, second)
    return combined(np.minimum(low, third), np.maximum(high, third), first + second + third)


def successive(key: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row whose key comes again, and the next row with that key."""
    order = np.argsort(key, kind="stable")
    same = np.diff(key[order]) == 0
    return order[:-1][same], order[1:][same]


def change_rate(key: np.ndarray, best: np.ndarray) -> float:
    """How often the right item differs from that of the last row with the same key.

    It is near 0 for a true reading, even if the order changes now and then. -1 is not known.
    """
    key, best = key[best >= 0], best[best >= 0]
    earlier, later = successive(key)
    return share(best[earlier] != best[later])


def share(marks: np.ndarray) -> float:
    return float(marks.mean()) if len(marks) else 0.0


def above_chance(
    right: np.ndarray, boards: np.ndarray, cell: np.ndarray | None = None
) -> np.ndarray:
    """By how many standard errors the trials of each cell, or all of them, beat guessing."""
    cell = np.zeros(len(right), np.int64) if cell is None else cell
    chance = np.where(boards[:, 2] >= 0, 1 / 3, 1 / 2)
    spread = np.sqrt(np.bincount(cell, chance * (1 - chance), 1))
    return np.bincount(cell, right - chance, 1) / np.maximum(spread, 0.1)


def best_items(boards: np.ndarray, chosen: np.ndarray, flags: np.ndarray) -> np.ndarray:
    """The right item that each choice and its score imply, or -1."""
    first, second, third = (np.where(each == chosen, -1, each) for each in boards.T)
    other, is_alone = np.maximum(np.maximum(first, second), third), chosen >= 0
    for each in (first, second, third):
        is_alone &= (each < 0) | (each == other)
    return np.where(flags == 1, chosen, np.where((flags == 0) & is_alone, other, -1))
