"""Value transfer: the loser of a pair inherits some of the winner's value."""

from typing import NamedTuple

import numpy as np

from tiapp.models.interface import Board, Parameter, Stream, Task, Values, kernel
from tiapp.models.interface import value_words as words
from tiapp.models.interface.values import learn_from_pairs, learning_rate, sharpness

HELP = f"""\
An item gains value from its own rewards, and also from the company it keeps. B loses only to A,
which is always rewarded, while D loses to C, which is rewarded half the time. So B inherits more
than D does, and is preferred to it. With θ = 0 that preference goes.

## Equations

{words.WINNER_AND_LOSER}

- V(w) += α (1 − V(w))
- V(l) += α (−1 − V(l)) + θ V(w)
- The chance of taking x is in proportion to exp(β V(x)).

{words.BOUNDED}

{words.TRIADS}

## Source

A trial-by-trial form of the value transfer theory, after von Fersen, Wynne, Delius and Staddon
(1991). The steps are the form that public code credits to Kumaran and colleagues (2016). It was
checked against neither paper, and the defaults are ours.
"""

THETA = Parameter(
    "theta",
    0.05,
    "The share of the winner's value that the loser gains on each trial.",
    label="Transfer",
    symbol="θ",
    grid=(0.0, 0.025, 0.05, 0.075),
    fit=(0.0, 1.0),
)


class ValueTransferState(NamedTuple):
    alpha: float
    theta: float
    beta: float
    values: np.ndarray  # [item]
    shares: np.ndarray  # [position]: scratch


def build(values: Values, task: Task) -> ValueTransferState:
    return ValueTransferState(
        values["alpha"], values["theta"], values["beta"], np.zeros(task.items), np.zeros(3)
    )


@kernel
def steps(state: ValueTransferState, winner: float, loser: float) -> tuple[float, float]:
    return state.alpha * (1.0 - winner), state.alpha * (-1.0 - loser) + state.theta * winner


def working(state: ValueTransferState, winner: float, loser: float) -> tuple[str, str]:
    return (
        f"{state.alpha:g} × (1 − {words.term(winner)})",
        f"{state.alpha:g} × (−1 − {words.term(loser)}) + {state.theta:g} × {words.term(winner)}",
    )


@kernel
def learn(
    state: ValueTransferState, board: Board, position: int, rewarded: bool, stream: Stream
) -> None:
    learn_from_pairs(state, board, position, rewarded, steps)


MODEL = words.valued_model(
    name="value-transfer",
    title="Value transfer",
    summary="The loser of a pair inherits some of the winner's value "
    "(after von Fersen et al. 1991).",
    help=HELP,
    parameters=(learning_rate(0.05), THETA, sharpness(5.0)),
    build=build,
    learn=learn,
    working=working,
    departures=lambda values: [words.unchecked("von Fersen et al. (1991)")],
)
