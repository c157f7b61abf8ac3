"""The network as a picture: a sample of its cells, step by step through a trial."""

from dataclasses import replace

import numpy as np

from tiapp.charts import Band, Diagram, Raster, Synapse
from tiapp.models.base import Moment
from tiapp.models.ca3.spikes import OUTCOMES, imagined_items, raster
from tiapp.models.ca3.state import DRIVEN, Network
from tiapp.words import listed

_ITEMS, _CODE_CELLS, _RECURRENT_CELLS = 7, 8, 360  # the most that are drawn
_SYNAPSES = 10  # of those strengthened, and of those weakened
_ROUNDING = 1e-5  # a smaller change in a weight is no change


def diagram(moment: Moment) -> Diagram:
    spikes = raster(moment)
    items = _items_drawn(moment)
    codes, neurons = _sample(spikes, items, len(moment.names))
    note = f"Drawn: {len(neurons):,} of {spikes.firing.shape[1]:,} neurons"
    if len(items) < len(moment.names):
        note += f", with {len(items)} of {len(moment.names)} items"
    note += (
        f". Arrows: this trial's {_SYNAPSES} largest rises and {_SYNAPSES} largest falls in weight "
        "among them, at most one of each onto a cell."
    )
    if not moment.board:
        caption = "Each item, decision and outcome drives its own cells. All are wired at random."
        silent = np.zeros((1, len(neurons)), np.uint8)
        return Diagram(silent, neurons, codes, np.zeros((1, 2)), [caption], note=note)
    return Diagram(
        spikes.firing[:, neurons],
        neurons,
        codes,
        inhibition(moment, spikes),
        _captions(moment),
        spikes.periods,
        _changes(moment, neurons, len(spikes.firing)),
        note,
        step=len(spikes.firing) - 1,
    )


def _items_drawn(moment: Moment) -> list[int]:
    """Those on the board, and as many of the nearest as there is room for."""
    board = moment.board or (0,)
    nearest = sorted(range(len(moment.names)), key=lambda k: min(abs(k - item) for item in board))
    return sorted(nearest[:_ITEMS])


def _sample(
    spikes: Raster, items: list[int], count: int
) -> tuple[dict[str, list[Band]], np.ndarray]:
    """The codes as bands of the sample, and its neurons: the first of each kind.

    The wiring is random, so the first are as good as any, and they are the same on every trial.
    """
    columns = {
        "Items": [spikes.blocks[item] for item in items],
        "Decisions": [spikes.blocks[count + item] for item in items],
        "Outcomes": spikes.blocks[2 * count :],
    }
    codes: dict[str, list[Band]] = {heading: [] for heading in columns}
    neurons: list[int] = []
    for heading, blocks in columns.items():
        for block in blocks:
            start = len(neurons)
            neurons += range(int(block.start), int(block.stop))[:_CODE_CELLS]
            codes[heading].append(replace(block, start=start, stop=len(neurons)))
    neurons += range(spikes.inputs, spikes.firing.shape[1])[:_RECURRENT_CELLS]
    return codes, np.array(neurons)


def _steps_of_test(moment: Moment, steps: int) -> int:
    return steps - (0 if moment.rewarded is None else len(moment.after.trained) - 1)


def inhibition(moment: Moment, spikes: Raster) -> np.ndarray:
    """[step, feedforward or feedback]: the two terms that the network added to K0."""
    net, firing = moment.after, spikes.firing
    tested = _steps_of_test(moment, len(firing))
    before = np.roll(firing > 0, 1, axis=0)  # the spikes that each step follows from
    before[0] = net.imagined[0, 0] if net.by_forecast else net.tested[0]
    if net.by_forecast:
        before[net.steps : tested : net.steps] = firing[net.steps - 1]
    before[tested : tested + 1] = net.trained[0]
    weights, feedback = moment.before.to_interneuron.copy(), np.zeros(len(firing))
    for step, active in enumerate(before):
        feedback[step] = net.k_feedback * weights[active].sum()
        if step >= tested:
            change = net.adaptation * (np.mean(firing[step] > 0) / net.activity - 1)
            weights[active] = np.maximum(0, weights[active] + change)
    terms = np.column_stack([net.k_feedforward * (firing == DRIVEN).sum(axis=1), feedback])
    terms[:tested] *= 1 if net.by_forecast else net.eased_gain
    return terms


def _captions(moment: Moment) -> list[str]:
    """What is happening on each step."""
    net = moment.after
    board = listed([moment.names[item] for item in sorted(set(moment.board))])
    if net.by_forecast:
        captions = [f"Input drives the cells of {board}, and they excite others."] * net.steps
        for item in imagined_items(moment):
            name = moment.names[item]
            text = f"From where the board left it, the network imagines taking {name}."
            forecast = f"{net.evidence[item]:+.3f}".replace("-", "−")
            captions += [f"{text} No synapse changes."] * (net.steps - 1)
            captions.append(
                f"{text} These spikes excite + and −, and the balance is the forecast: {forecast}."
            )
    else:
        captions = [f"Input drives the cells of {board}, and part of + as a goal."] * net.steps
        captions += ["The board is gone, and the firing runs on."] * (net.read_from - 1 - net.steps)
        decoded = "The decision that this firing most resembles will be the network's choice."
        captions += [decoded] * (len(net.tested) - net.read_from)
    if moment.rewarded is None:
        return captions
    outcome = "the reward" if moment.rewarded else "the lack of a reward"
    for text in (
        f"Training starts afresh with {board}.",
        f"Input drives the decision that was made: take {moment.name_at(moment.position)}.",
        f"Input drives {OUTCOMES[moment.rewarded]}, for {outcome}.",
    ):
        rule = "When a cell fires, its inputs that just fired strengthen, and the rest weaken."
        captions += [f"{text} {rule}"] * net.steps
    return captions


def _changes(moment: Moment, neurons: np.ndarray, steps: int) -> list[Synapse]:
    """The largest rises and falls among these neurons, at most one of each onto any neuron."""
    if moment.rewarded is None:
        return []
    old, new = moment.before, moment.learned or moment.after
    cell_of = np.full(len(new.scale), -1, np.int16)
    cell_of[neurons] = np.arange(len(neurons))
    fired = new.trained[:, neurons] > 0
    cell_of[neurons[~fired[1:].any(axis=0)]] = -1  # only a neuron that fires changes its inputs
    outputs = [
        new.first[k] + np.flatnonzero(cell_of[new.target[new.first[k] : new.first[k + 1]]] >= 0)
        for k in neurons
    ]
    synapses = np.concatenate(outputs)
    sources = np.repeat(np.arange(len(neurons)), [len(each) for each in outputs])
    targets = cell_of[new.target[synapses]]
    changes = _weights(new, synapses) - _weights(old, synapses)
    largest = []
    for sign in (1, -1):
        order = np.argsort(-sign * changes, kind="stable")
        order = order[sign * changes[order] > _ROUNDING]
        firsts = np.sort(np.unique(targets[order], return_index=True)[1])
        for k in order[firsts[:_SYNAPSES]]:
            # It appears when its target first fires: after its source for a rise, else alone.
            fires, paired = fired[1:, targets[k]], fired[:-1, sources[k]]
            onset = int(np.argmax(fires * (1 + (paired == (sign > 0)))))
            step = _steps_of_test(moment, steps) + onset
            largest.append(Synapse(int(sources[k]), int(targets[k]), float(changes[k]), step))
    return largest


def _weights(net: Network, synapses: np.ndarray) -> np.ndarray:
    return net.raw[synapses] * net.scale[net.target[synapses]]
