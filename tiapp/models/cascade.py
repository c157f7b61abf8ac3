"""A one-layer comparison network, trained by quickprop, that feeds competing response units."""

import math

import numpy as np

from tiapp.charts import Chart, Heat, Plot, Trace
from tiapp.models.base import Board, Moment, Parameter, view
from tiapp.models.base.narration import each_item, figure
from tiapp.models.families.boards import PSEUDO_TRIADS, is_first
from tiapp.models.families.sides import SidedModel
from tiapp.models.families.softmax import logistic, sharpness
from tiapp.models.families.tiers import LATENCY
from tiapp.models.families.values import bounded
from tiapp.words import counted

HELP = f"""\
Two networks. The first learns which of two sticks is longer. The second is told the question,
“longer” or “shorter”, and has a response unit for each side. They inhibit each other, and the
cycles until one saturates are the latency.

Cascade-correlation adds hidden units only when one layer fails. On a series it never does, so none
are built here, and this model cannot learn a circle.

## Comparison

With i on the left and j on the right, and s the logistic function:

- y = s(L(i) + R(j)) − 0.5. Its target is 0.5 if the left is the longer, and otherwise −0.5. The
  weights start at 0.
- Quickprop learns from a whole training set at once. The set is the latest outcome of each board
  ever met, so a premise that is no longer shown still counts. An epoch is run after as many trials
  as the set has boards.
- A weight's slope S is the sum of (y − target) (0.25 − y² + 0.1) over its boards, plus decay × the
  weight. Its step is S / (the last S − S) times its last step, but at most μ times. It also moves
  by −ε S / boards, unless the slope has turned.
- Nothing changes while every output is within the score threshold of its target.

## Response

- The left unit's input is q L(i) and the right's is −q R(j), where q is 1 for “longer” and −1 for
  “shorter”. These are the outputs that a trial's explanation gives.
- Activities start at 0. In each cycle a unit gains 0.03 (s(its input / 4) − the other's activity),
  and stays above 0. `latency` counts the cycles until one reaches 1. It is empty if none has
  after 500, as in a tie.
- The unit with more input wins but for noise: its chance is s(β × the difference).

To change the question within a run, set `question` by an intervention and reverse the phase's
series, so that the shorter item is scored as right. The preset `shultz2004` does that.

## Triads

The extension is ours. There is a response unit for each item, whose input is its mean over its two
pairs. The two pairs that hold the item taken join the training set. {PSEUDO_TRIADS}

## Source

After Shultz and Vogel (2004), A connectionist model of the development of transitivity,
*Proceedings of the Cognitive Science Society*. Only its opening and Bryson and Leong's (2007)
account were read. ε, μ and the decay are Fahlman's defaults for quickprop. All else is ours, and
the response units were designed with the paper's effects in view.
"""

PARAMETERS = (
    Parameter(
        "question",
        "longer",
        "Which item it is asked for. What it has learned serves either question.",
        options=("longer", "shorter"),
        instruction=True,
    ),
    Parameter(
        "epsilon",
        0.35,
        "The size of quickprop's plain step down the gradient.",
        high=100,
        label="Learning rate",
        symbol="ε",
        grid=(0.0875, 0.175, 0.35, 0.7, 1.4),
        fit=(0.01, 20.0),
    ),
    Parameter(
        "threshold",
        0.2,
        "Learning rests while every output is this near its target. The value is ours.",
        high=0.5,
        label="Score threshold",
        grid=(0.1, 0.2, 0.3, 0.4),
        fit=(0.01, 0.5),
    ),
    sharpness(4.0),
    Parameter(
        "mu",
        2.0,
        "The most that a weight's step can grow from one epoch to the next.",
        low=1,
        high=10,
        label="Growth limit",
        symbol="μ",
        advanced=True,
    ),
    Parameter("decay", 0.0001, "The pull of each weight towards 0.", advanced=True),
)
LEFT, RIGHT = 0, 1
_FLAT_SPOT = 0.1  # added to the sigmoid's slope, so that a confident error still teaches
_RATE, _INPUT_GAIN, _MOST_CYCLES = 0.03, 0.25, 500  # of the response units


class Cascade(SidedModel):
    title = "Cascade"
    summary = (
        "One layer compares, and competing response units give a latency "
        "(after Shultz and Vogel 2004)."
    )
    help = HELP
    parameters = PARAMETERS
    columns = (LATENCY,)
    question: str
    epsilon: float
    threshold: float
    mu: float
    decay: float

    def prepare(self) -> None:
        super().prepare()
        self.sign = 1.0 if self.question == "longer" else -1.0
        self.race = np.zeros((_MOST_CYCLES + 1, 3))  # [cycle, position]: activity, in `run_race`

    def start(self) -> None:
        items = len(self.items)
        self.weights = np.zeros((2, items))  # [side, item]
        self.slopes, self.last_slopes = np.zeros((2, items)), np.zeros((2, items))
        self.last_steps = np.zeros((2, items))
        self.targets = np.zeros((items, items))  # [left, right]; 0 until that board is met
        self.boards, self.waited = 0, 0.0  # the training set's size; trials since the last epoch

    def forward(self, left: int, right: int) -> tuple[float, float]:
        """The input to each side's response unit."""
        return self.sign * self.weights[LEFT, left], -self.sign * self.weights[RIGHT, right]

    def train(self, left: int, right: int, left_won: bool, share: float) -> None:
        target = self.sign * (0.5 if left_won else -0.5)
        if self.targets[left, right] != target:
            self.boards += int(self.targets[left, right] == 0.0)
            self.targets[left, right] = target
            self.last_steps[:] = 0.0  # they were steps on another error surface
        self.waited += share
        if self.waited >= self.boards:
            self.waited = 0.0
            if self.find_slopes() > self.threshold:
                self.quickprop()

    def find_slopes(self) -> float:
        """Set the error's slope for each weight, and return the largest error on any board."""
        weights, slopes, worst = self.weights, self.slopes, 0.0
        for item in range(len(self.items)):
            for side in (LEFT, RIGHT):
                slopes[side, item] = self.decay * weights[side, item]
        for left in range(len(self.items)):
            for right in range(len(self.items)):
                if self.targets[left, right] != 0.0:
                    y = logistic(weights[LEFT, left] + weights[RIGHT, right]) - 0.5
                    error = y - self.targets[left, right]
                    slopes[LEFT, left] += error * (0.25 - y * y + _FLAT_SPOT)
                    slopes[RIGHT, right] += error * (0.25 - y * y + _FLAT_SPOT)
                    worst = max(worst, abs(error))
        return worst

    def quickprop(self) -> None:
        """Move each weight to the foot of the parabola through its last two slopes."""
        for side in (LEFT, RIGHT):
            for item in range(len(self.items)):
                slope, last_slope = self.slopes[side, item], self.last_slopes[side, item]
                last, step = self.last_steps[side, item], 0.0
                if slope * last <= 0.0:  # still downhill, or starting afresh
                    step -= self.epsilon * slope / self.boards
                if slope * last <= self.mu / (1 + self.mu) * last_slope * last:
                    step += self.mu * last
                else:
                    step += last * slope / (last_slope - slope) if slope != last_slope else 0.0
                self.weights[side, item] = bounded(self.weights[side, item] + step)
                self.last_steps[side, item], self.last_slopes[side, item] = bounded(step), slope

    def latency(self, board: Board) -> float:
        cycles = self.run_race(board)
        return float(cycles) if cycles < _MOST_CYCLES else math.nan

    def run_race(self, board: Board) -> int:
        """The cycles until a response unit saturates, or the most that are run."""
        inputs, race = self.outputs(board), self.race
        for position in range(len(board)):
            drive = logistic(_INPUT_GAIN * inputs[position])
            inputs[position] = drive if is_first(board, position) else 0.0
        for cycle in range(1, _MOST_CYCLES + 1):
            total, top = 0.0, 0.0
            for position in range(len(board)):
                total += race[cycle - 1, position]
            for position in range(len(board)):
                own = race[cycle - 1, position]
                gain = _RATE * (inputs[position] - (total - own))
                race[cycle, position] = min(max(own + gain, 0.0), 1.0)
                top = max(top, race[cycle, position])
            if top == 1.0:
                return cycle
        return _MOST_CYCLES

    def describe_outputs(self, moment: Moment) -> str:
        old = moment.before
        inputs, cycles = old.outputs_by_item(moment.board), old.run_race(moment.board)
        ending = "None had saturated" if cycles == _MOST_CYCLES else "One saturated"
        return (
            f"Asked for the {old.question}, its response units' inputs were "
            f"{each_item(moment, lambda item: figure(inputs[item]))}. "
            f"{ending} after {counted(cycles, 'cycle')}."
        )

    def describe_learning(self, moment: Moment) -> str:
        held = f"The training set holds {counted(self.boards, 'board')}"
        if not np.array_equal(self.weights, moment.before.weights):
            return f"{held}, and an epoch was due. {super().describe_learning(moment)}"
        if self.waited:
            left = int(np.ceil(self.boards - self.waited))
            return f"{held}. The weights wait for the next epoch, in {counted(left, 'trial')}."
        return f"{held}. An epoch was due, but it changed no weight."

    @view("Response")
    def draw_response(self, moment: Moment) -> list[Chart]:
        names, sides = moment.names, ["Left", "Right"]
        label, weights = "For “the left is longer”", self.weights.copy()
        heat = Heat(
            "Comparison weights", "Item", "Side", label, names, sides, weights, diverging=True
        )
        if not moment.board:
            return [heat]
        cycles = np.arange(moment.before.run_race(moment.board) + 1)
        race = moment.before.race
        traces = [
            Trace(names[item], cycles, race[cycles, moment.board.index(item)], item=item)
            for item in dict.fromkeys(moment.board)
        ]
        title = "The race on this trial"
        return [Plot(title, "Cycle", "Activity", traces, y_range=(0, 1), items=names), heat]

    def departures(self) -> list[str]:
        return [
            "The model is after Bryson and Leong's account of Shultz and Vogel (2004), unchecked "
            "against the paper. The input coding, the score threshold, the training set's growth "
            "trial by trial, the response units and the noise in choices are ours.",
            "No hidden unit is ever recruited, even for premises that one layer cannot learn.",
        ]
