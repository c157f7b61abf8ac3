"""Checks on what a model's methods return.

Plain Python says what is wrong. Compiled code only stops, and the trial is then run again plain.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from random import Random
from typing import Any

import numpy as np

from tiapp.errors import UserError
from tiapp.models.base.declarations import Board
from tiapp.models.compiling import compiled_as


class _NoDraws(Random):
    def random(self, *_: Any) -> Any:
        raise UserError(
            "`chances`, `values`, variables and columns must not use self.random: they only look."
        )

    getrandbits = random


_NO_DRAWS = _NoDraws()


def look(subject: Any, method: Callable[..., Any], *arguments: Any) -> Any:
    """Call a method that only some runs call, and that must therefore take no draw."""
    attributes = vars(subject)
    random, attributes["random"] = attributes.get("random"), _NO_DRAWS
    try:
        return method(*arguments)
    finally:
        del attributes["random"]
        attributes.update({"random": random} if random else {})


@compiled_as(lambda subject, board: subject.chances(board))
def look_at_chances(subject: Any, board: Board) -> Any:
    return look(subject, subject.chances, board)


def _compiled_total(weights: Any, board: Board) -> float:
    total, usable = 0.0, len(weights) == len(board)
    for weight in weights:
        total += weight
        usable &= weight >= 0
    if not (usable and 0 < total < math.inf):
        raise ValueError
    return total


@compiled_as(_compiled_total)
def total_weight(weights: Any, board: Board) -> float:
    """The sum of what `chances` returned."""
    if isinstance(weights, Sequence | np.ndarray) and len(weights) == len(board):
        usable = all(isinstance(w, Real | np.bool_) and float(w) >= 0 for w in weights)
        if usable and 0 < (total := sum(weights)) < math.inf:
            return total
    raise UserError(
        f"`chances` returned {weights!r:.80}. Return a list of {len(board)} weights, one for each "
        "place on the board: finite, none negative and not all 0."
    )


def _compiled_position(choice: int, board: Board, faults: int) -> int:
    """Without a branch that turns on the choice, which the processor could not predict."""
    left, middle, right = board[0] == choice, board[1] == choice, board[-1] == choice
    if left | middle | right:
        return (1 - left) * (2 - middle)
    if not -faults <= choice < 0:
        raise ValueError
    return int(choice)


@compiled_as(_compiled_position)
def position_of(choice: Any, board: Board, faults: int) -> int:
    """Where the item that `choose` returned first stands, or the negative number of a fault."""
    if isinstance(choice, Integral) and not isinstance(choice, bool):
        if choice in board:
            return board.index(choice)
        if -faults <= int(choice) < 0:
            return int(choice)
    raise UserError(f"`choose` returned {choice!r:.80}. Return an item of the board {board}.")


@compiled_as(lambda given, name, items: given)
def by_item(given: Any, name: str, items: int) -> list[float]:
    """A dict, list or array with a number for each item, as a list. A missing one is NaN."""
    try:
        values = given if isinstance(given, Mapping) else dict(enumerate(given))
        return [float(values.get(item, math.nan)) for item in range(items)]
    except (TypeError, ValueError):
        raise UserError(
            f"`{name}` returned {given!r:.80}. Return a dict or a list with a number for each item."
        ) from None


def value_list(subject: Any) -> list[float]:
    return by_item(look(subject, subject.values), "values", len(subject._item_numbers))


@compiled_as(lambda given: given)
def as_rule(given: Any) -> tuple[float, float]:
    try:
        priority, lean = given
        return float(priority), float(lean)
    except (TypeError, ValueError):
        raise UserError(
            f"`rule_for` returned {given!r:.80}. Return two numbers: a priority and a lean."
        ) from None


def _compiled_index(given: float, name: str, count: int) -> float:
    if given >= count:
        raise ValueError
    return float(given) if given >= 0 else math.nan


@compiled_as(_compiled_index)
def as_index(given: Any, name: str, count: int) -> float:
    """What a column of items or of words holds. It is NaN, for an empty cell, if negative."""
    if not isinstance(given, Real | np.bool_) or float(given) >= count:
        raise UserError(f"`{name}` gave {given!r:.80}. Give a number from 0 to {count - 1}, or -1.")
    return _compiled_index(float(given), name, count)
