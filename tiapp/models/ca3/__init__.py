"""Wu and Levy's model of hippocampal region CA3: a sparse recurrent network of binary neurons."""

import math

import numpy as np

from tiapp.charts import Chart, Diagram, Raster
from tiapp.models.base import Board, Column, Explanation, Moment, Parameter, Variable, edit, view
from tiapp.models.base.random import below, bits, pick
from tiapp.models.ca3 import diagram, explanation, spikes, state_map, views
from tiapp.models.ca3.decoding import (
    decode,
    goal_size,
    rehearse_others,
    remember,
    respond,
    rival_evidence,
    strength,
)
from tiapp.models.ca3.forecast import imagine
from tiapp.models.ca3.network import (
    begin,
    drive,
    mark_sequence,
    mean_activity,
    outcome_start,
    run_learning,
    wire,
)
from tiapp.models.ca3.parameters import PARAMETERS, departures, validate
from tiapp.models.ca3.state import SILENT, Network
from tiapp.models.families.softmax import SoftmaxModel

HELP = """\
A sparse recurrent network of binary neurons learns each trial as a sequence: the items on the
board, the decision taken, then + or −. Each of these drives its own block of neurons for three
steps. With training, other neurons come to fire for long stretches of one sequence. These are the
paper's *local context* neurons.

To choose, the network is shown the board, and imagines each decision in turn with learning off. It
favours the one that it expects to end in +. That read-out is ours: the paper's is the goal cue.

## Equations

```text
E_j(t)   = Σ_i w_ij z_i(t−1)
y_j(t)   = E_j / (E_j + K0 + Kfb Σ_i v_i z_i(t−1) + Kff Σ_i x_i(t))
z_j(t)   = 1 if y_j > 0.5 or x_j(t) = 1, else 0
trace_i  = 1 if neuron i fired, else α trace_i
w_ij    += μ z_j(t) (trace_i(t−1) − w_ij)
v_i     += λ z_i(t−1) (activity(t) / target − 1), never below 0
forecast = (P − M) / (P + M)
```

x is the input and z the firing. P and M are the excitation that the last step of an imagined
decision sends to the + code and to the − code. The chance of taking an item is in proportion to
exp(forecast / `noise`). Every sequence starts from a random state with no traces. K0, Kfb and Kff
follow from the size, connectivity and activity. A network that saturates is stopped and says so.

The **decoding strength** is the right item's evidence less its rival's, over the larger. The
evidence is P / (P + M) or, with the goal cue, a cosine.

## The goal cue

With the other two decoders the network is shown the board while part of the + code is on, as a
goal, and then runs freely. The decision that its firing most resembles, by cosine, is its choice. A
response too faint to decode is run again with less inhibition, and a network that stays silent is
stopped.

- `training-states` is the paper's. A decision is known by the firing while it was last trained: on
  this board if it is familiar, and otherwise on all its boards together, right and wrong. The
  decision that was *not* taken is rehearsed with learning off, so both have equally fresh
  references, which end before the outcome.
- `input-codes` knows a decision by its block of input neurons.

We could not make the goal cue use the network's errors. It needs the rates, and the answers handed
over, of the preset `wu2001-guided`.

## Source

Wu, X. and Levy, W. B. (2001). Simulating symbolic distance effects in the transitive inference
problem. The paper omits its equations and rates. These equations are those of the same
laboratory's later simulator, NeuroJet, and the defaults are ours.
"""

DIED, SATURATED = -1, -2  # the faults
SHARE = Parameter("share", 0.25, "The share of the working neurons that never fire again.")


class CA3(Network):
    """Its equations, and its rule for changing synapses, are in `network`."""

    title = "CA3 network"
    summary = (
        "A hippocampal network that learns stimulus, decision and outcome as a sequence "
        "(Wu and Levy 2001)."
    )
    help = HELP
    parameters = PARAMETERS
    variables = (
        Variable("evidence", "Evidence (forecast or cosine)"),
        Variable("test_activity", "Activity while choosing", per_item=False),
        Variable("training_activity", "Activity in training", per_item=False),
    )
    columns = (
        Column("decoding_strength", "Decoding strength"),
        Column("forecast_difference", "Difference in forecast"),
        Column("cosine_difference", "Difference in cosine"),
        Column("guessed", "Guessed, as the evidence tied"),
        Column("test_activity", "Activity while choosing"),
        Column("training_activity", "Activity in training"),
    )
    faults = ("The network fell silent in a test.", "The network saturated in a test.")
    needs_compiling = True

    def start(self) -> None:
        wire(self)
        self.references[:] = 0
        self.last_taken[:] = -1
        self.outcomes[:] = -1
        self.tested[:] = SILENT
        self.trained[:] = SILENT
        self.imagined[:] = SILENT
        self.cosines[:] = self.expectations[:] = 0.0
        self.evidence[:] = math.nan
        self.test_activity = self.training_activity = math.nan

    def choose(self, board: Board) -> int:
        most = min(5.0 * self.activity, (1.0 + self.activity) / 2.0)
        # A forecast survives one burst of firing, so it is given up only if training burst too.
        settled = self.by_forecast and not self.training_activity > most
        choice = self.choose_by_forecast(board) if self.by_forecast else self.choose_by_goal(board)
        return SATURATED if self.test_activity > most and not settled else choice

    def choose_by_forecast(self, board: Board) -> int:
        """Imagine taking each item, and favour the one that is expected to end best."""
        imagine(self, board)
        self.test_activity, self.training_activity = mean_activity(self.imagined[0]), math.nan
        return board[pick(self.stream, SoftmaxModel.chances(self, board), len(board))]

    def score(self, board: Board, item: int) -> float:
        return self.evidence[item] / max(self.noise, 1e-12)

    def chances(self, board: Board) -> np.ndarray:
        """From the very forecasts that `choose` would make next."""
        unused = self.stream[0]
        imagine(self, board)
        self.stream[0] = unused
        return SoftmaxModel.chances(self, board)

    def states_chances(self) -> bool:
        return self.decoder == "forecast"

    def choose_by_goal(self, board: Board) -> int:
        """Show the board with part of the + code on, let the network run, and decode it."""
        begin(self, self.tested, board)
        cued = self.tested[1:] if self.goal_held else self.tested[1 : 1 + self.steps]
        drive(self, cued, outcome_start(self, True), goal_size(self))
        response = respond(self)
        self.test_activity, self.training_activity = mean_activity(self.tested), math.nan

        self.evidence[:] = math.nan
        choice, ties, strongest = board[0], 0, -1.0
        for position, item in enumerate(board):
            self.evidence[item] = evidence = decode(self, board, item, self.cosines[position])
            if evidence > strongest:
                choice, ties, strongest = item, 1, evidence
            elif evidence == strongest:
                ties += 1
                if below(self.stream, ties) == 0:
                    choice = item
        return choice if response > 0 else DIED

    def learn(self, board: Board, choice: int, rewarded: bool) -> None:
        """Train on the board, then the decision taken, then its outcome."""
        if self.by_states:
            rehearse_others(self, board, choice)
        mark_sequence(self, self.trained, board, choice, rewarded)
        run_learning(self, self.trained)
        self.training_activity = mean_activity(self.trained)
        if self.by_states:
            remember(self, board, choice)
        for other in board:
            self.outcomes[choice, other] = rewarded
            for item in board:
                self.last_taken[item, other] = choice

    def decoding_strength(self, board: Board, answer: int) -> float:
        if answer < 0:
            return math.nan
        own, rival = self.evidence[answer], rival_evidence(self, board, answer)
        # A forecast lies from −1 to 1, so it is compared as the share that goes to +.
        return strength(own + 1, rival + 1) if self.by_forecast else strength(own, rival)

    def forecast_difference(self, board: Board, answer: int) -> float:
        return self.lead(board, answer) if self.by_forecast else math.nan

    def cosine_difference(self, board: Board, answer: int) -> float:
        return math.nan if self.by_forecast else self.lead(board, answer)

    def lead(self, board: Board, answer: int) -> float:
        if answer < 0:
            return math.nan
        return self.evidence[answer] - rival_evidence(self, board, answer)

    def guessed(self, board: Board) -> bool:
        leader = board[0]
        for item in board:
            if self.evidence[item] > self.evidence[leader]:
                leader = item
        return self.evidence[leader] == rival_evidence(self, board, leader)

    @edit("Silence neurons", SHARE)
    def silence(self, share: float) -> None:
        """Silence, for good, a share of the neurons that can still fire."""
        working = np.flatnonzero(~self.silenced)
        draws = [bits(self.stream) for _ in working]
        self.silenced[working[np.argsort(draws)[: round(share * len(working))]]] = True

    @view("Before and after training")
    def draw_training(self, moment: Moment) -> list[Chart]:
        return views.before_and_after(moment)

    @view("Decoder")
    def draw_decoder(self, moment: Moment) -> list[Chart]:
        return views.decoder(moment)

    @view("Map of states")
    def draw_map(self, moment: Moment) -> list[Chart]:
        return state_map.map_of_states(moment)

    @view("Activity and weights")
    def draw_weights(self, moment: Moment) -> list[Chart]:
        return views.activity_and_weights(moment)

    def explain(self, moment: Moment) -> Explanation:
        return explanation.explain(moment)

    def raster(self, moment: Moment) -> Raster:
        return spikes.raster(moment)

    def network_diagram(self, moment: Moment) -> Diagram:
        return diagram.diagram(moment)

    def describe_neuron(self, moment: Moment, neuron: int) -> str:
        return spikes.describe_neuron(moment, neuron)

    def validate(self, board_sizes: frozenset[int]) -> str | None:
        return validate(vars(self), len(self.items))

    def departures(self) -> list[str]:
        return departures(vars(self))
