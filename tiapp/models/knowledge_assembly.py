"""A network that moves together the items whose relations it is sure of."""

import math

import numpy as np

from tiapp.charts import Chart, Heat
from tiapp.models.base import Board, Moment, Parameter, view
from tiapp.models.base.narration import change
from tiapp.models.base.random import normal
from tiapp.models.families.boards import different_items
from tiapp.models.families.sides import TRIADS, SidedModel
from tiapp.models.families.softmax import SoftmaxModel, logistic, sharpness
from tiapp.models.families.values import bounded
from tiapp.words import first_few

_DIVERGED = 1000.0  # an error so large, when the targets are ±1, shows that learning has run away

HELP = f"""\
A small network that places each item in a space of hidden units, and compares two by their
difference. It also tracks how certain it is of each relation. When an item moves, those that are
certainly related to it move too. So a few trials on one linking pair can shift a whole list past
another, where plain gradient descent (γ = 0) moves only the two items shown.

## Equations

With i on the left and j on the right, and s the logistic function:

- y = w₂ · relu(W₁(i) − W₁(j)). There are no biases. Weights start normal, with standard deviations
  0.025 / √items and 1 / √hidden units.
- The chance of taking the left is s(β y). The output for the left is y / 2, and for the right
  −y / 2.
- The loss is (t − y)², where t is 1 if the left won and −1 if not. Gradient descent at rate α gives
  the pending steps D of W₁(i), −D of W₁(j), and e of w₂.
- The trial's certainty is φ = s(−1000 (loss − 0.01)).
- The certainties A are symmetric and start at 0. For each item m not shown, A(i, m) becomes
  (1 − γ) A(i, m) + γ φ A(j, m), and likewise for j. A(i, j) becomes (1 − γ) A(i, j) + γ φ.
- W₁(m) gains A(m, i) D (w₂·D + e·D + e·(W₁(i) − W₁(m))) / (w₂·D + e·D), and then likewise for j.
- The pending steps are then taken.

If α is too large, each step overshoots by more than the last. A network is stopped, and says so,
once an output misses its target by {_DIVERGED:,.0f}. In the preset `nelli2023` that happens at
α = 0.1.

{TRIADS}

## Source

Nelli, Braun, Dumbalska, Saxe and Summerfield (2023), Neural knowledge assembly in humans and neural
networks, *Neuron*. The equations and the defaults are those of the authors' code. γ and β are their
fit to the participants who linked the lists well.
"""

PARAMETERS = (
    Parameter(
        "gamma",
        0.1145,
        "How fast certainty follows success. At 0 only the items shown ever move.",
        label="Certainty rate",
        symbol="γ",
        grid=(0.0, 0.002, 0.02, 0.1145, 0.87),
        fit=(0.0, 1.0),
    ),
    Parameter(
        "alpha",
        0.05,
        "The size of each step down the gradient. From about 0.1 learning can diverge.",
        label="Learning rate",
        symbol="α",
        grid=(0.0125, 0.025, 0.05, 0.1),
        fit=(0.005, 0.2),
    ),
    sharpness(4.87),
    Parameter(
        "hidden",
        20,
        "The units in the hidden layer.",
        low=1,
        high=256,
        label="Hidden units",
        grid=(5, 10, 20, 40),
        structural=True,
    ),
)
_TINY = 1e-6  # a step shorter than this carries no other item with it


class KnowledgeAssembly(SidedModel):
    title = "Knowledge assembly"
    summary = "A network that moves related items together, and so links lists (Nelli et al. 2023)."
    help = HELP
    parameters = PARAMETERS
    faults = ("The network's learning diverged. Lower its learning rate, alpha.",)
    gamma: float
    alpha: float
    hidden: int

    def start(self) -> None:
        items = len(self.items)
        self.place, self.read_out = np.zeros((items, self.hidden)), np.zeros(self.hidden)  # W₁, w₂
        for unit in range(self.hidden):
            self.read_out[unit] = normal(self.stream) / math.sqrt(self.hidden)
            for item in range(items):
                self.place[item, unit] = 0.025 * normal(self.stream) / math.sqrt(items)
        self.certainty = np.zeros((items, items))  # A
        self.place_step, self.read_out_step = np.zeros(self.hidden), np.zeros(self.hidden)  # D, e
        self.diverged = False

    def choose(self, board: Board) -> int:
        return -1 if self.diverged else SoftmaxModel.choose(self, board)

    def compare(self, left: int, right: int) -> float:
        y = 0.0
        for unit in range(self.hidden):
            y += self.read_out[unit] * max(self.place[left, unit] - self.place[right, unit], 0.0)
        return y

    def forward(self, left: int, right: int) -> tuple[float, float]:
        half = self.compare(left, right) / 2
        return half, -half

    def train(self, left: int, right: int, left_won: bool, share: float) -> None:
        place, read_out = self.place, self.read_out
        error = (1.0 if left_won else -1.0) - self.compare(left, right)
        self.diverged |= abs(error) > _DIVERGED
        step = 2 * share * self.alpha * error
        for unit in range(self.hidden):
            active = max(place[left, unit] - place[right, unit], 0.0)
            self.place_step[unit] = step * read_out[unit] if active > 0.0 else 0.0
            self.read_out_step[unit] = step * active
        self.update_certainty(left, right, logistic(-1000 * (error * error - 0.01)))
        self.carry_others(left, right, 1.0)
        self.carry_others(right, left, -1.0)
        for unit in range(self.hidden):
            place[left, unit] = bounded(place[left, unit] + self.place_step[unit])
            place[right, unit] = bounded(place[right, unit] - self.place_step[unit])
            read_out[unit] = bounded(read_out[unit] + self.read_out_step[unit])

    def update_certainty(self, i: int, j: int, phi: float) -> None:
        """A sure answer ties i to j, and each of them to whatever the other is tied to."""
        a, kept, gained = self.certainty, 1 - self.gamma, self.gamma * phi
        for m in range(len(self.items)):
            if m != i and m != j:
                with_i, with_j = a[i, m], a[j, m]
                a[i, m] = a[m, i] = kept * with_i + gained * with_j
                a[j, m] = a[m, j] = kept * with_j + gained * with_i
        a[i, j] = a[j, i] = kept * a[i, j] + gained

    def carry_others(self, item: int, beside: int, sign: float) -> None:
        """Move each absent item so as to keep its relation to `item`, as far as that is certain.

        The pending step of `item` is `sign` × `place_step`.
        """
        place, d, e = self.place, self.place_step, self.read_out_step
        shift = sign * (_dot(self.read_out, d) + _dot(e, d))
        if min(_dot(d, d), _dot(e, e)) <= _TINY * _TINY or shift == 0.0:
            return
        own = _dot(e, place[item])
        for m in range(len(self.items)):
            if m != item and m != beside and self.certainty[m, item] > 0.0:
                pull = self.certainty[m, item] * (shift + own - _dot(e, place[m])) / shift
                for unit in range(self.hidden):
                    place[m, unit] = bounded(place[m, unit] + pull * sign * d[unit])

    def describe_learning(self, moment: Moment) -> str:
        told, before = super().describe_learning(moment), moment.before
        if not self.read_out_step.any() and np.array_equal(self.place, before.place):
            told = "The gradient was 0, as when no hidden unit is active, so no weight moved."
        if different_items(moment.board) == 2:
            pair = tuple(dict.fromkeys(moment.board))
            certainty = change(before.certainty[pair], self.certainty[pair])
            told += f" Its certainty of the pair {certainty}."
        moved = np.linalg.norm(self.place - before.place, axis=1)
        carried = [
            name
            for item, name in enumerate(moment.names)
            if item not in moment.board and moved[item] > 0.1 * moved[moment.choice]
        ]
        if carried:
            told += (
                f" Though not shown, {first_few(carried, 6)} moved too, by over a tenth as much."
            )
        return told

    @view("Certainty")
    def draw_certainty(self, moment: Moment) -> list[Chart]:
        names, items = moment.names, self.items
        outputs = np.array([[self.compare(left, right) for right in items] for left in items])
        certainty = self.certainty.copy()
        for table in (outputs, certainty):
            np.fill_diagonal(table, np.nan)
        axes = "On the right", "On the left", "Output for the left"
        return [
            Heat(
                "Certainty of each relation",
                "Item",
                "Item",
                "Certainty",
                names,
                names,
                certainty,
                (0, 1),
            ),
            Heat("The network's answers", *axes, names, names, outputs, diverging=True),
        ]


def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total
