"""What the one-tier and two-tier models share: Equation 1, and attention by weight.

A tier is a list of weights that sum to 1. An item that has not been seen has the weight NaN.
"""

import math

import numpy as np

from tiapp.models.base import Board, Column, Parameter, Subject, Variable
from tiapp.models.base.random import pick
from tiapp.models.families.boards import copies
from tiapp.models.families.rules import TOLERANCE, count_new, count_seen

X, Y, NEITHER = 0, 1, -1  # in Equation 1: what the agent acted on, and its alternative

TAU = Parameter(
    "tau",
    0.08,
    "A reward teaches nothing once the weight behind it leads its alternative by this much.",
    label="Threshold",
    symbol="τ",
    grid=(0.08, 0.1, 0.12, 0.14),
    fit=(0.01, 0.5),
)
DELTA = Parameter(
    "delta",
    0.02,
    "How much one bout of learning adds to a weight.",
    label="Step",
    symbol="δ",
    grid=(0.01, 0.02, 0.04, 0.08, 0.12, 0.16),
    fit=(0.001, 0.5),
)
ON_REWARD = Parameter(
    "on_reward",
    "add",
    "A reward adds δ to the item's weight, as printed, or transfers δ to it from its alternative.",
    options=("add", "transfer"),
    grid=("add", "transfer"),
)
ATTENTION = Parameter(
    "attention",
    "highest",
    "Attend to the highest weight, or let any weight within τ of it compete, the closer the more.",
    options=("highest", "competing"),
    grid=("highest", "competing"),
    advanced=True,
)
WEIGHT = Variable("weight", "Item weight")
LATENCY = Column("latency", "Latency")


def equation_1(lead: float, rewarded: bool, tau: float) -> int:
    """Whether X or Y gains δ, when the weight of X leads that of Y by `lead`."""
    if not rewarded:
        return Y
    return X if lead < tau - TOLERANCE else NEITHER


def strengthen(weights: np.ndarray, index: int, delta: float) -> None:
    """Add δ to one weight of a tier, and renormalise the tier."""
    weights[index] += delta
    total = 0.0
    for weight in weights:
        if not math.isnan(weight):
            total += weight
    scale = 1.0 / total
    for each in range(len(weights)):
        weights[each] *= scale


def pull(behind: float, reach: float) -> float:
    """How hard a rule competes: fully if level with the top one, not at all `reach` behind it."""
    if behind <= TOLERANCE:
        return 1.0
    return 1.0 - behind / reach if behind < reach - TOLERANCE else 0.0


class TierModel(Subject):
    """The first tier: a weight for each item, of which the highest on the board wins attention."""

    tau: float
    delta: float
    on_reward: str
    attention: str

    def prepare(self) -> None:
        self.transfers = self.on_reward == "transfer"
        self.reach = self.tau if self.attention == "competing" else 0.0

    def start(self) -> None:
        self.weight = np.full(len(self.items), math.nan)
        self.attended = self.alternative = 0  # the items X and Y of the last trial
        self.priorities = np.zeros(3)  # [position]: the weights on the last board, before learning
        self.shares = np.zeros(3)  # [position]: its chance of attention

    def reinforce(self, x: int, y: int, rewarded: bool) -> None:
        """Apply Equation 1 to the item attended, `x`, and its alternative, `y`."""
        self.attended, self.alternative = x, y
        gainer = equation_1(self.weight[x] - self.weight[y], rewarded, self.tau)
        if gainer == X and self.transfers:
            self.weight[y] = max(self.weight[y] - self.delta, 0.0)
        if gainer != NEITHER:
            strengthen(self.weight, x if gainer == X else y, self.delta)

    def attend(self, board: Board) -> int:
        """The item that wins attention."""
        position = self.share_attention(board)
        if position < 0:
            position = pick(self.stream, self.shares, len(board))
        self.attended = board[position]
        return self.attended

    def share_attention(self, board: Board) -> int:
        """Fill in `shares`. Returns the position that is sure to win attention, or else -1."""
        top, shares = self.weigh(board), self.shares
        total, contenders, last = 0.0, 0, 0
        for position in range(len(board)):
            shares[position] = pull(top - self.priorities[position], self.reach)
            if shares[position] > 0.0:
                shares[position] /= copies(board, board[position])
                total += shares[position]
                contenders, last = contenders + 1, position
        for position in range(len(board)):
            shares[position] /= total
        return last if contenders == 1 else -1

    def weigh(self, board: Board) -> float:
        """Fill `priorities` with the weights as `admit` would leave them, and return the top."""
        new = count_new(self.weight, board)
        known, top = count_seen(self.weight) if new else 0, 0.0
        for position in range(len(board)):
            weight = self.weight[board[position]]
            if new:
                weight = (1.0 if math.isnan(weight) else weight * known) / (known + new)
            self.priorities[position] = weight
            top = max(top, weight)
        return top

    def latency(self, board: Board) -> float:
        """The time a choice took: 1 for the top rule, and up to 1 for each within τ of it."""
        top = total = 0.0
        for position in range(len(board)):
            top = max(top, self.priorities[position])
        for position, item in enumerate(board):
            total += pull(top - self.priorities[position], self.tau) / copies(board, item)
        return total

    def departures(self) -> list[str]:
        departures = []
        if self.on_reward == "transfer":
            departures.append(
                "A reward that adds δ to an item's weight also takes δ from its alternative. "
                "Equation 1 as printed only adds."
            )
        if self.attention == "competing":
            departures.append(
                "A weight within τ of the highest can win attention, which the paper proposes but "
                "does not build."
            )
        return departures
