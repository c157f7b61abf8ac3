"""The network's parameters, the tasks it refuses, and its departures from the paper."""

from tiapp import limits
from tiapp.models.base import Parameter, Values
from tiapp.models.ca3.state import PAPER, active_neurons, bytes_needed, code_sizes, fan_in

_COPIES = 8  # inspecting keeps this many states at once, and a view needs room for its sums
_FEWEST_ACTIVE_INPUTS = 1.0


def _code(kind: str, default: int, what: str) -> Parameter:
    meaning = f"Input neurons for {what}, before any scaling."
    return Parameter(f"{kind}_neurons", default, meaning, 1, 5000, structural=True, advanced=True)


PARAMETERS = (
    Parameter(
        "neurons",
        2048,
        "The size of the network.",
        128,
        limits.NEURONS,
        grid=(1024, 2048, 4096),
        structural=True,
    ),
    Parameter(
        "connectivity",
        0.1,
        "The share of the other neurons from which each has an input.",
        0.001,
        1,
        grid=(0.05, 0.1, 0.2),
        structural=True,
    ),
    Parameter(
        "activity",
        0.07,
        "The share of neurons that inhibition aims to let fire on a step.",
        0.01,
        0.3,
        grid=(0.05, 0.07, 0.1),
        structural=True,
    ),
    Parameter(
        "mu",
        0.012,
        "How far a neuron's weights move towards their inputs' traces each time it fires.",
        0,
        0.5,
        label="Learning rate",
        symbol="μ",
        grid=(0.003, 0.006, 0.012, 0.024),
        fit=(0.001, 0.1),
    ),
    Parameter(
        "alpha",
        0.1,
        "The share of a spike's trace that is left a step later. 0 links only successive steps.",
        label="Trace",
        symbol="α",
        grid=(0.0, 0.5, 0.8, 0.95),
    ),
    Parameter(
        "goal_fraction",
        0.88,
        "With the goal cue, the share of the + code that is driven during a test.",
        grid=(0.0, 0.25, 0.5, 1.0),
        advanced=True,
    ),
    Parameter(
        "decoder",
        "forecast",
        "How it chooses: by the outcome that it forecasts for each decision; or with the goal cue, "
        "read against each decision's last training, as in the paper, or against its input code.",
        options=("forecast", "training-states", "input-codes"),
        grid=("forecast", "training-states", "input-codes"),
        structural=True,
    ),
    Parameter(
        "noise",
        0.02,
        "A lead in forecast of this much gives odds of e to 1. At 0 the best is always taken.",
        label="Choice noise",
        grid=(0.0, 0.02, 0.05, 0.1),
        fit=(0.002, 1.0),
    ),
    _code("item", 20, "each item"),
    _code("decision", 40, "each decision"),
    _code("outcome", 40, "each of + and −"),
    Parameter(
        "scale_codes",
        True,
        "Whether the codes grow and shrink with the number of active neurons, from their sizes at "
        "2,048 neurons and 7% activity.",
        structural=True,
        advanced=True,
    ),
    Parameter(
        "steps",
        3,
        "The time steps for which the stimulus, the decision and the outcome each last.",
        1,
        20,
        label="Steps a pattern",
        structural=True,
        advanced=True,
    ),
    Parameter(
        "read_delay",
        0,
        "With the goal cue, the steps between the end of the stimulus and the start of decoding.",
        0,
        20,
        structural=True,
        advanced=True,
    ),
    Parameter(
        "read_steps",
        3,
        "With the goal cue, the steps over which the cosines are averaged.",
        1,
        20,
        structural=True,
        advanced=True,
    ),
    Parameter(
        "goal_held",
        True,
        "Whether the goal cue stays on for the whole test, or ends with the stimulus.",
        advanced=True,
    ),
    Parameter(
        "dropout",
        0.065,
        "The chance that an input neuron is not driven on a step when it should be.",
        0,
        0.9,
        label="Input drop-out",
        advanced=True,
    ),
    Parameter(
        "start_weight",
        0.36,
        "The weight of every synapse before training.",
        0.05,
        1,
        label="Starting weight",
        structural=True,
        advanced=True,
    ),
    Parameter(
        "resting_share",
        0.0,
        "The share of inhibition that is constant. It sets K0.",
        0,
        0.4,
        label="Resting inhibition",
        advanced=True,
    ),
    Parameter(
        "feedforward_share",
        0.017,
        "The share of inhibition that follows the input. It sets Kff; what is left sets Kfb.",
        0,
        0.4,
        label="Feedforward inhibition",
        advanced=True,
    ),
    Parameter(
        "adaptation",
        0.1,
        "How fast feedback inhibition adapts, in training, to hold activity at its target.",
        0,
        0.5,
        symbol="λ",
        advanced=True,
    ),
    Parameter(
        "test_inhibition",
        1.0,
        "With the goal cue, inhibition during a test, as a multiple of that in training.",
        0.1,
        5,
        advanced=True,
    ),
)


def validate(values: Values, items: int) -> str | None:
    import psutil  # slow to import

    item, decision, outcome = code_sizes(values, items)
    neurons, coded = values["neurons"], items * (item + decision) + 2 * outcome
    if coded > neurons:
        most = max(0, (neurons - 2 * outcome) // (item + decision))
        return (
            f"The codes for {items} items need {coded:,} neurons, and the network has "
            f"{neurons:,}, which is room for {most}. Raise neurons, or lower item_neurons and "
            "decision_neurons."
        )
    if (driven := max(2 * item, decision, outcome)) >= active_neurons(values):
        return (
            f"An input would drive {driven:,} neurons, and only {active_neurons(values):,.0f} "
            "should fire at a time. Raise neurons or activity, or make the codes smaller."
        )
    if (heard := fan_in(values) * values["activity"]) < _FEWEST_ACTIVE_INPUTS:
        return (
            f"A neuron would have {heard:.2g} active inputs on an average step, too few to keep "
            "the network firing. Raise neurons, connectivity or activity."
        )
    needed, memory = _COPIES * bytes_needed(values, items), psutil.virtual_memory().total
    if needed > memory:
        return (
            f"A network of {neurons * fan_in(values):,} synapses needs {needed / 1e9:,.0f} GB of "
            f"memory to run and rewind, and this computer has {memory / 1e9:,.0f} GB. Lower "
            "neurons or connectivity."
        )
    return None


def departures(values: Values) -> list[str]:
    goal = values["decoder"] != "forecast"
    sentences = {
        "It imagines each decision and chooses by the outcome that it forecasts. The paper turns "
        "on part of the + code as a goal, and decodes the firing that follows.": not goal,
        "The paper gives no equations or rates. The equations are those of its laboratory's later "
        "simulator, NeuroJet, and the rates are ours, from a search.": True,
        "A test whose response is too faint to decode is run again with less inhibition.": goal,
        "Synapses learn from a fading trace of their input, which the paper does not mention.": (
            values["alpha"] > 0
        ),
        "Choices have noise of their own, which the paper does not mention.": (
            not goal and values["noise"] > 0
        ),
        "Input neurons drop out at random, which the paper does not mention.": (
            values["dropout"] > 0
        ),
        "Tests are decoded against the decisions' input codes. The paper compares them with the "
        "states of the last training trial.": values["decoder"] == "input-codes",
        "The goal cue stays on after the stimulus. The paper may end it with the stimulus.": (
            goal and values["goal_held"] and values["goal_fraction"] > 0
        ),
        "The goal cue is off. The paper drives part of the + code in every test.": (
            goal and values["goal_fraction"] == 0
        ),
        "Inhibition differs between tests and training, which the paper does not mention.": (
            goal and values["test_inhibition"] != 1
        ),
        "The input codes are scaled with the number of active neurons.": (
            values["scale_codes"] and active_neurons(values) != active_neurons(PAPER)
        ),
    }
    return [sentence for sentence, applies in sentences.items() if applies] + [
        f"{name} is {values[name]:,g}, where the paper has {value:,g}."
        for name, value in PAPER.items()
        if values[name] != value
    ]
