"""What Wynne's two models share: items that compete for reward with a cue common to them all."""

from typing import Any

import numpy as np

from tiapp.models.interface import value_words as words
from tiapp.models.interface.kernel import kernel
from tiapp.models.interface.model import Board, Moment, Variable
from tiapp.models.interface.random import Stream
from tiapp.models.interface.values import VALUE, is_first, learning_rate, sharpness, softmax

START = 0.1  # from 0, an item once rewarded would keep its share however often it then failed
FLOOR = 0.001  # at 0, a strength that only nears it would beat one below it for ever
PARAMETERS = (learning_rate(0.1, fit=(0.001, 0.5)), sharpness(20.0))
VARIABLES = (VALUE, Variable("common", "Common cue", per_item=False))

LEARNING = f"""\
Only the item taken, c, is learned about. R is 1 if it was rewarded and otherwise 0. Z is the value
of what all the items have in common. Each V starts at {START}, and all else at 0.

- V(c) and Z each gain α (R − V(c) − Z)."""

CHOICE = f"""\
- A strength below {FLOOR} counts as {FLOOR}, so two items that are both worthless are a toss.
  r(x) is x's share of the strengths on the board.
- The chance of taking x is in proportion to exp(β r(x)). For a pair, that is the logistic function
  of β (2r − 1)."""

SOURCE = """\
After Wynne (1995), Reinforcement accounts for transitive inference performance. It was not checked
against that paper. The defaults, the starting values and the floor are ours. The public versions
that follow Lazareva's toolbox hold Z at 0, and no source was found for learning it, as ours
does."""


@kernel
def start_elements(state: Any, stream: Stream) -> None:
    for item in range(len(state.values)):
        state.values[item] = START
    state.common[0] = 0.0


@kernel
def softmax_of_ratios(board: Board, sharpness: float, out: np.ndarray) -> None:
    """Turn strengths into chances by way of each one's share of the total (Wynne's rule)."""
    total = 0.0
    for position in range(len(board)):
        out[position] = max(out[position], FLOOR)
        total += out[position] * is_first(board, position)
    for position in range(len(board)):
        out[position] = sharpness * (out[position] / total)
    softmax(board, out)


@kernel
def learn_elements(state: Any, item: int, rewarded: bool) -> None:
    step = state.alpha * (int(rewarded) - state.values[item] - state.common[0])
    state.values[item] += step
    state.common[0] += step


@kernel
def observe(state: Any, out: np.ndarray) -> None:
    for item in range(len(state.values)):
        out[0, item] = state.values[item]
    out[1, 0] = state.common[0]


def describe_elements(moment: Moment[Any]) -> str:
    before, after, item = moment.before, moment.after, moment.board[moment.position]
    expected = before.values[item] + before.common[0]
    return (
        f"{words.outcome(moment)}: it got {moment.rewarded:d} where it expected "
        f"{words.figure(expected)}. {moment.names[item]} "
        f"{words.move(before.values[item], after.values[item])}, and the common cue "
        f"{words.move(before.common[0], after.common[0])}."
    )
