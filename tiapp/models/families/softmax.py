"""Choice by softmax, and the parameters that usually go with it."""

import math

import numpy as np

from tiapp.models.base import Board, Parameter, Subject
from tiapp.models.base.random import pick
from tiapp.models.families.boards import copies


def learning_rate(default: float, fit: tuple[float, float] = (0.001, 1.0)) -> Parameter:
    return Parameter(
        "alpha",
        default,
        "How far one trial moves a value towards its target.",
        label="Learning rate",
        symbol="α",
        grid=(default / 4, default / 2, default, default * 2, default * 4),
        fit=fit,
    )


def sharpness(default: float, fit: tuple[float, float] | None = (0.1, 100.0)) -> Parameter:
    return Parameter(
        "beta",
        default,
        "How surely the better-valued item is taken. At 0 every choice is a toss.",
        high=1000,
        label="Sharpness",
        symbol="β",
        grid=(default / 4, default / 2, default, default * 2, default * 4),
        fit=fit,
    )


def logistic(x: float) -> float:
    return 1.0 / (1.0 + math.exp(min(-x, 700.0)))


class SoftmaxModel(Subject):
    """Takes each item with a chance in proportion to exp(its `score`)."""

    def prepare(self) -> None:
        self.shares = np.zeros(3)  # [position]: the chances on the last board

    def score(self, board: Board, item: int) -> float:
        raise NotImplementedError

    def chances(self, board: Board) -> np.ndarray:
        for position in range(len(board)):
            self.shares[position] = self.score(board, board[position])
        return self.softmax(board)

    def softmax(self, board: Board) -> np.ndarray:
        """Turn the scores in `shares` into chances."""
        shares, top, total = self.shares, self.shares[0], 0.0
        for position in range(1, len(board)):
            top = max(top, shares[position])
        for position in range(len(board)):
            shares[position] = math.exp(shares[position] - top)
            if len(board) > 2:
                shares[position] /= copies(board, board[position])
            total += shares[position]
        for position in range(len(board)):
            shares[position] /= total
        return shares[: len(board)]

    def choose(self, board: Board) -> int:
        return board[pick(self.stream, self.chances(board), len(board))]
