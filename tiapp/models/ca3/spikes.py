"""A trial's spikes as a labelled raster, and one neuron of it in words."""

from collections.abc import Sequence

import numpy as np

from tiapp.charts import Band, Raster
from tiapp.models.base import Moment
from tiapp.models.ca3.network import decision_start, outcome_start
from tiapp.models.ca3.state import DRIVEN, FIRED, Network
from tiapp.words import board_label

OUTCOMES = {True: "+", False: "−"}


def blocks(net: Network, names: Sequence[str]) -> list[Band]:
    """The input codes, in the order in which they lie."""
    items = [
        Band(name, k * net.item_code, (k + 1) * net.item_code, k) for k, name in enumerate(names)
    ]
    decisions = [
        Band(f"take {name}", decision_start(net, k), decision_start(net, k + 1), k)
        for k, name in enumerate(names)
    ]
    outcomes = [
        Band(sign, outcome_start(net, good), outcome_start(net, good) + net.outcome_code)
        for good, sign in OUTCOMES.items()
    ]
    return items + decisions + outcomes


def sequence_periods(net: Network, labels: Sequence[str], start: int = 0) -> list[Band]:
    return [
        Band(label, start + k * net.steps, start + (k + 1) * net.steps)
        for k, label in enumerate(labels)
    ]


def imagined_items(moment: Moment) -> dict[int, int]:
    """Each different item on the board, in order, and its position in `imagined`."""
    return {item: moment.board.index(item) for item in sorted(moment.board)}


def trial_firing(moment: Moment) -> np.ndarray:
    """[step, neuron]: the test, then any training, each without its random start.

    By forecast, the test is the board and then each imagined decision.
    """
    net = moment.after
    if net.by_forecast:
        decisions = [net.imagined[at, 1 + net.steps :] for at in imagined_items(moment).values()]
        test = [net.imagined[0, 1 : 1 + net.steps], *decisions]
    else:
        test = [net.tested[1:]]
    return np.vstack([*test, *([] if moment.rewarded is None else [net.trained[1:]])])


def raster(moment: Moment) -> Raster:
    net, firing = moment.after, trial_firing(moment)
    if not moment.board:
        return Raster("No trial yet", firing, blocks(net, moment.names))
    board = board_label(moment.names, sorted(moment.board))
    if net.by_forecast:
        title = f"{board}: imagining each decision"
        imagined = [f"Imagine {moment.names[item]}" for item in imagined_items(moment)]
        periods = sequence_periods(net, [f"See {board}", *imagined])
    else:
        title = f"{board}: the test"
        periods = [
            Band(f"Test {board}", 0, net.steps),
            *([Band("Wait", net.steps, net.read_from - 1)] if net.read_delay else []),
            Band("Decode", net.read_from - 1, len(net.tested) - 1),
        ]
    if moment.rewarded is not None:
        title += ", then training"
        labels = f"Train {board}", f"Take {moment.name_at(moment.position)}"
        periods += sequence_periods(
            net, (*labels, OUTCOMES[moment.rewarded]), int(periods[-1].stop)
        )
    return Raster(title, firing, blocks(net, moment.names), periods)


def describe_neuron(moment: Moment, neuron: int) -> str:
    """Its role, its spikes in this trial and its synapses after it. `neuron` counts from 0."""
    net, codes = moment.after, blocks(moment.after, moment.names)
    own = next((code for code in codes if code.start <= neuron < code.stop), None)
    role = f"input code “{own.label}”" if own else "no external input"
    lines = [f"Neuron {neuron + 1}: {role}" + (", silenced" if net.silenced[neuron] else "")]

    firing = trial_firing(moment)[:, neuron]
    spikes = [
        f"{verb} on step{'s' if len(steps) > 1 else ''} {_runs(steps + 1)}"
        for verb, kind in (("Driven", DRIVEN), ("Fired", FIRED))
        if len(steps := np.flatnonzero(firing == kind))
    ]
    lines += spikes or ["Silent in this trial"]

    synapses = np.flatnonzero(net.target == neuron)
    weights = net.raw[synapses] * net.scale[neuron]
    sources = np.searchsorted(net.first, synapses, side="right") - 1
    outputs = net.first[neuron + 1] - net.first[neuron]
    lines.append(f"{len(weights):,} inputs, mean weight {weights.mean():.2f}; {outputs:,} outputs")
    drives = [weights[(code.start <= sources) & (sources < code.stop)].sum() for code in codes]
    strongest = int(np.argmax(drives))
    lines.append(f"Strongest code: “{codes[strongest].label}”, total {drives[strongest]:.2f}")
    lines.append(f"Weight to the feedback interneuron {net.to_interneuron[neuron]:.2f}")
    return "\n".join(lines)


def _runs(steps: np.ndarray) -> str:
    """Such as “1–3, 7”."""
    runs = np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)
