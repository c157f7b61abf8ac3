"""Rules that fire by priority, as Harris's stacks and Bryson and Leong's tiers do.

The rule of the item with the highest priority fires: it selects that item, or avoids it by
taking another at random. Identical items on a board count as one.
"""

import math

import numpy as np

from tiapp import limits
from tiapp.models.base import Board, Column, Parameter
from tiapp.models.families.boards import copies, is_first

ACTIONS = ("select", "avoid")
SELECT, AVOID = 0, 1
TOLERANCE = 1e-9  # numbers this close are equal, so that rounding decides nothing

ATTENDED = Column("attended", "Attended", "item")
ACTION = Column("action", "Action", "word", ACTIONS)
RULE_ACTION = Parameter("action", "select", "What the rule does.", options=ACTIONS)
RULE_PLACE = Parameter(
    "place", 1, "Its place in the stack; 1 is the top.", low=1, high=limits.ITEMS, label="Place"
)

BRYSON_AND_LEONG = """\
Bryson, J. J. and Leong, J. C. S. (2007). Primate errors in transitive ‘inference’: a two-tier
learning model. *Animal Cognition*."""


def select_chance(lean: float) -> float:
    """The chance that a rule selects: it leans above 0 to select, and below 0 to avoid."""
    return 0.5 if lean == 0.0 else 1.0 if lean > 0.0 else 0.0


def add_firing(board: Board, position: int, chance: float, select: float, out: np.ndarray) -> None:
    """Add to `out` the choices of a rule that has `chance` of firing and `select` of selecting."""
    others = len(board) - copies(board, board[position])
    out[position] += chance * select
    for other in range(len(board)):
        if board[other] != board[position]:
            out[other] += chance * (1.0 - select) / others


def count_seen(weights: np.ndarray) -> int:
    """How many items have a weight. One that has not been seen has NaN."""
    count = 0
    for weight in weights:
        count += not math.isnan(weight)
    return count


def count_new(weights: np.ndarray, board: Board) -> int:
    """How many different items on the board have not been seen."""
    count = 0
    for position, item in enumerate(board):
        count += math.isnan(weights[item]) and is_first(board, position)
    return count


def admit(weights: np.ndarray, board: Board) -> None:
    """Give each new item on the board 1/N, and shrink the other weights in proportion."""
    new = count_new(weights, board)
    if new:
        known = count_seen(weights)
        for item in range(len(weights)):
            weights[item] *= known / (known + new)
        for item in board:
            if math.isnan(weights[item]):
                weights[item] = 1.0 / (known + new)


def place_rule(weights: np.ndarray, item: int, place: int) -> None:
    """Put `item` at `place`, counted from 1, by dealing the same weights out in the new order."""
    admit(weights, (item,))
    ranked = [int(k) for k in np.argsort(-weights, kind="stable") if not np.isnan(weights[k])]
    dealt = weights[ranked]
    ranked.remove(item)
    place = min(place, len(dealt))
    ranked.insert(place - 1, item)
    for below in (place - 1, place):  # a tie on either side would leave the place to chance
        if 0 < below < len(dealt) and dealt[below - 1] - dealt[below] <= TOLERANCE:
            dealt[:below] += 0.01
    weights[ranked] = dealt / dealt.sum()


def describe_firing(attended: str, action: int, taken: str, alternatives: int) -> str:
    """What a rule did, as the end of a sentence."""
    if action == SELECT:
        return f"it took {taken}"
    how = ", at random from the others" if alternatives > 1 else ""
    return f"it avoided {attended} and took {taken}{how}"
