"""Asymmetric Q-learning: steps shrink as a pair comes apart, and differ for winner and loser."""

from typing import NamedTuple

import numpy as np

from tiapp.models.interface import Board, Parameter, Stream, Task, Values, kernel
from tiapp.models.interface import value_words as words
from tiapp.models.interface.values import learn_from_pairs

HELP = f"""\
Q-learning with two changes. A pair that is already well apart teaches less, which lets an order
spread from the ends to the middle; with η = 0 it does not. And the winner and the loser have
learning rates of their own, so a subject may learn mostly about one of them.

## Equations

{words.WINNER_AND_LOSER}

- d = η (Q(w) − Q(l))
- Q(w) += α⁺ max(1 − d − Q(w), 0), so a winner never falls.
- Q(l) += α⁻ min(−1 + d − Q(l), 0), so a loser never rises.
- The chance of taking x is in proportion to exp(Q(x) / τ).

{words.BOUNDED} That takes outcomes that conflict, and η (α⁺ + α⁻) near 2 or above.

While values are small, choices depend almost only on η α⁺, η α⁻ and η τ, so fitting holds η fixed.

{words.TRIADS}

## Source

Model Q2* of Ciranka, Linde-Domingo, Padezhki, Wicharz, Wu and Spitzer (2022), Asymmetric
reinforcement learning facilitates human inference of transitive relations, *Nature Human
Behaviour*. η and τ are the paper's. The equations, and the ranges searched in fitting, are those
of the laboratory's code. The two rates are our choice from the range that the paper simulates, 0 to
0.1.
"""

PARAMETERS = (
    *(
        Parameter(
            name,
            default,
            f"How far one trial moves the {whose}'s value towards its target.",
            label=f"{whose.capitalize()}'s rate",
            symbol=symbol,
            grid=(0.0, 0.02, 0.04, 0.06, 0.08, 0.1),
            fit=(0.0, 0.5),
        )
        for name, default, whose, symbol in (
            ("alpha_plus", 0.06, "winner", "α⁺"),
            ("alpha_minus", 0.02, "loser", "α⁻"),
        )
    ),
    Parameter(
        "eta",
        8.0,
        "How much less a pair teaches when its values are already apart.",
        high=100,
        label="Difference weight",
        symbol="η",
        grid=(0.0, 2.0, 4.0, 8.0),
    ),
    Parameter(
        "tau",
        0.04,
        "The noise in choices: the higher, the nearer to a toss.",
        low=0.001,
        high=100,
        label="Temperature",
        symbol="τ",
        grid=(0.02, 0.04, 0.08, 0.16),
        fit=(0.001, 1.0),
    ),
)


class AsymmetricState(NamedTuple):
    alpha_plus: float
    alpha_minus: float
    eta: float
    beta: float  # 1 / τ
    values: np.ndarray  # [item]
    shares: np.ndarray  # [position]: scratch


def build(values: Values, task: Task) -> AsymmetricState:
    return AsymmetricState(
        alpha_plus=values["alpha_plus"],
        alpha_minus=values["alpha_minus"],
        eta=values["eta"],
        beta=1.0 / values["tau"],
        values=np.zeros(task.items),
        shares=np.zeros(3),
    )


@kernel
def steps(state: AsymmetricState, winner: float, loser: float) -> tuple[float, float]:
    apart = state.eta * (winner - loser)
    up, down = max(1.0 - apart - winner, 0.0), min(apart - 1.0 - loser, 0.0)
    return state.alpha_plus * up, state.alpha_minus * down


def working(state: AsymmetricState, winner: float, loser: float) -> tuple[str, str]:
    apart = words.term(state.eta * (winner - loser))
    return (
        f"{state.alpha_plus:g} × max(1 − {apart} − {words.term(winner)}, 0)",
        f"{state.alpha_minus:g} × min(−1 + {apart} − {words.term(loser)}, 0)",
    )


@kernel
def learn(
    state: AsymmetricState, board: Board, position: int, rewarded: bool, stream: Stream
) -> None:
    learn_from_pairs(state, board, position, rewarded, steps)


MODEL = words.valued_model(
    name="asymmetric-q",
    title="Asymmetric Q",
    summary="Learns less from pairs already apart, and unequally about winner and loser "
    "(Ciranka et al. 2022).",
    help=HELP,
    parameters=PARAMETERS,
    build=build,
    learn=learn,
    working=working,
)
