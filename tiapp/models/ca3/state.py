"""The network's state, and how its sizes and inhibition follow from the parameters."""

import math
from statistics import NormalDist

import numpy as np

from tiapp.models.base import Values
from tiapp.models.families.softmax import SoftmaxModel

SILENT, FIRED, DRIVEN = 0, 1, 2  # the values in a record of firing
PAPER = {  # all that the paper fixes
    "neurons": 2048,
    "connectivity": 0.1,
    "activity": 0.07,
    "item_neurons": 20,
    "decision_neurons": 40,
    "outcome_neurons": 40,
    "steps": 3,
}


class Network(SoftmaxModel):
    """Synapses are listed by their presynaptic neuron. A weight is `raw` × its target's `scale`."""

    steps: int  # that each pattern lasts
    activity: float
    mu: float
    alpha: float
    start_weight: float
    adaptation: float
    dropout: float
    goal_fraction: float
    goal_held: bool
    noise: float
    decoder: str

    first: np.ndarray  # [neuron]: where its synapses begin; one more entry ends the last
    first_to_outcome: np.ndarray  # [neuron]: where its synapses onto the outcome codes begin
    target: np.ndarray  # [synapse]: in rising order for each neuron
    raw: np.ndarray  # [synapse]
    scale: np.ndarray  # [neuron]: the depression of all its inputs, as one factor
    to_interneuron: np.ndarray  # [neuron]: v
    silenced: np.ndarray  # [neuron]
    references: np.ndarray  # [item taken, item beside it, neuron]: spikes while deciding
    last_taken: np.ndarray  # [item, item]: which was taken when they were last trained, or -1
    outcomes: np.ndarray  # [item taken, item beside it]: 1 if last rewarded, 0 if not, or -1

    tested: np.ndarray  # [step, neuron]: the latest test; step 0 is the random start
    trained: np.ndarray  # [step, neuron]: the latest training sequence
    cosines: np.ndarray  # [position, step]: of the latest test with each candidate
    imagined: np.ndarray  # [position, step, neuron]: the board, then the decision to take that item
    expectations: np.ndarray  # [position, + or −]: the excitation that its last step sends there
    evidence: np.ndarray  # [item]: its forecast or its mean cosine in the latest test, or NaN
    eased_gain: float  # the factor on inhibition in the latest goal-cued test
    test_activity: float
    training_activity: float  # NaN unless training followed the latest test

    excitation: np.ndarray  # scratch from here on
    carried: np.ndarray  # excitation that is carried from step to step
    after_seeing: np.ndarray
    pending: np.ndarray  # [step, neuron]: potentiation owed from inputs that last fired then
    last_fired: np.ndarray
    active: np.ndarray
    order: np.ndarray

    def prepare(self) -> None:
        super().prepare()
        values, items = vars(self), len(self.items)
        # The codes are laid out as items, decisions, + and −.
        self.item_code, self.decision_code, self.outcome_code = code_sizes(values, items)
        self.k_rest, self.k_feedback, self.k_feedforward, self.test_gain = inhibition(
            values, self.decision_code
        )
        self.fan_in = fan_in(values)
        self.read_from = 1 + self.steps + values["read_delay"]  # a test's first decoded step
        # A test with no more spikes of its own than this, a step, is run again.
        self.faintest = (1 - _leeway(values)) * active_neurons(values) / 3
        self.by_forecast = values["decoder"] == "forecast"
        self.by_states = values["decoder"] == "training-states"
        if "raw" not in values:  # the arrays are large, so each agent in turn uses the same ones
            values.update({name: np.zeros(*form) for name, form in shapes(values, items).items()})
            self.test_activity = self.training_activity = self.eased_gain = math.nan


def code_sizes(values: Values, items: int) -> tuple[int, int, int]:
    """Neurons in an item's, a decision's and an outcome's code.

    Scaled codes drive the same share of the active neurons as they would in the paper's network,
    but grow no further than leaves room for the series.
    """
    item, decision, outcome = (values[f"{k}_neurons"] for k in ("item", "decision", "outcome"))
    factor = 1.0
    if values["scale_codes"]:
        room = values["neurons"] / 2 / (items * (item + decision) + 2 * outcome)
        factor = min(active_neurons(values) / active_neurons(PAPER), max(1.0, room))
    item, decision, outcome = (max(1, round(size * factor)) for size in (item, decision, outcome))
    return item, decision, outcome


def active_neurons(values: Values) -> float:
    return values["activity"] * values["neurons"]


def fan_in(values: Values) -> int:
    return min(values["neurons"] - 1, max(1, round(values["connectivity"] * values["neurons"])))


def _margin(values: Values, firing: float) -> float:
    """How far above its mean, as a share of it, excitation lies in the top `firing` of neurons.

    Before training, excitation is the starting weight times a binomial count of active inputs.
    """
    variance = (1 - values["activity"]) * (1 - values["connectivity"])
    mean = fan_in(values) * values["activity"]
    return NormalDist().inv_cdf(1 - firing) * math.sqrt(variance / mean)


def _leeway(values: Values) -> float:
    """How widely excitation is spread, from 1 in the paper's network down towards 0.

    With more active inputs a neuron the threshold is nearer the mean, and a slight imbalance of
    excitation and inhibition silences or saturates the network.
    """
    return min(1.0, _margin(values, values["activity"]) / _margin(PAPER, PAPER["activity"]))


def inhibition(values: Values, driven: int) -> tuple[float, float, float, float]:
    """K0, Kfb, Kff, and the factor on all three in a test.

    The three share the threshold at which an untrained network has its target activity. Whatever
    could upset the balance is reduced in proportion to the leeway.
    """
    active, activity = active_neurons(values), values["activity"]
    margin = _margin(values, max(active - driven, 1) / values["neurons"])
    threshold = values["start_weight"] * fan_in(values) * activity * (1 + margin)
    leeway = _leeway(values)
    rest, feedforward = leeway * values["resting_share"], leeway * values["feedforward_share"]
    return (
        threshold * rest,
        threshold * (1 - rest - feedforward) / active,
        threshold * feedforward / driven,
        values["test_inhibition"] ** leeway,
    )


def shapes(values: Values, items: int) -> dict[str, tuple[tuple[int, ...], type]]:
    """The shape and type of each array in the state."""
    neurons, steps = values["neurons"], values["steps"]
    synapses = neurons * fan_in(values)
    test_steps = steps + values["read_delay"] + values["read_steps"]
    remembered = items if values["decoder"] == "training-states" else 0
    return {
        "first": ((neurons + 1,), np.int64),
        "first_to_outcome": ((neurons,), np.int64),
        "target": ((synapses,), np.uint16 if neurons <= 2**16 else np.uint32),
        "raw": ((synapses,), np.float32),
        "scale": ((neurons,), np.float32),
        "to_interneuron": ((neurons,), np.float64),
        "silenced": ((neurons,), np.bool_),
        "references": ((remembered, remembered, neurons), np.uint8),
        "last_taken": ((items, items), np.int8),
        "outcomes": ((items, items), np.int8),
        "tested": ((1 + test_steps, neurons), np.uint8),
        "trained": ((1 + 3 * steps, neurons), np.uint8),
        "cosines": ((3, 1 + test_steps), np.float64),
        "imagined": ((3, 1 + 2 * steps, neurons), np.uint8),
        "expectations": ((3, 2), np.float64),
        "evidence": ((items,), np.float64),
        "excitation": ((neurons,), np.float32),
        "carried": ((neurons,), np.float32),
        "after_seeing": ((neurons,), np.float32),
        "pending": ((3 * steps, neurons), np.float32),
        "last_fired": ((neurons,), np.int8),
        "active": ((neurons,), np.uint32),
        "order": ((neurons,), np.uint32),
    }


def bytes_needed(values: Values, items: int) -> int:
    arrays = shapes(values, items).values()
    return sum(math.prod(shape) * np.dtype(kind).itemsize for shape, kind in arrays)
