"""Arithmetic on boards. Identical items on a board count as one.

A board of three items is taken as pairs: an item with each of the others, in equal shares.
"""

import numpy as np

from tiapp.charts import Heat
from tiapp.models.base import Board, Moment
from tiapp.models.base.random import Stream, below

PSEUDO_TRIADS = "On a pseudo-triad identical items count as one, so the board is their pair."


def copies(board: Board, item: int) -> int:
    """How many times the item is on the board."""
    count = 0
    for other in board:
        count += other == item
    return count


def is_first(board: Board, position: int) -> bool:
    """Whether this is the leftmost copy of its item."""
    return position == 0 or (board[position] != board[0] and board[position] != board[position - 1])


def different_items(board: Board) -> int:
    return 3 if len(board) == 3 and is_first(board, 1) and is_first(board, 2) else 2


def pair_share(board: Board, item: int, position: int) -> float:
    """How much the pair of `item` and the one at `position` counts, of all the item's pairs."""
    if board[position] == item or not is_first(board, position):
        return 0.0
    return 1.0 if different_items(board) == 2 else 0.5


def over_pairs(table: np.ndarray, board: Board, item: int) -> float:
    """The mean of `table[item, other]` over the board's other items."""
    total = 0.0
    for position in range(len(board)):
        total += pair_share(board, item, position) * table[item, board[position]]
    return total


def another(board: Board, item: int, stream: Stream) -> int:
    """A different item of the board, drawn at random."""
    others = len(board) - copies(board, item)
    skip = below(stream, others) if others > 1 else 0
    for other in board:
        if other != item:
            if skip == 0:
                return other
            skip -= 1
    return item


def pair_chart(moment: Moment, table: np.ndarray, label: str) -> Heat:
    """What each item has come to be worth beside each other one."""
    shown = np.where(np.eye(len(table), dtype=bool), np.nan, table)
    return Heat("Configural values", "Beside", "Item", label, moment.names, moment.names, shown)
