"""The network's dynamics: wiring, input, firing and synaptic change.

A step visits only the synapses of neurons that fired, in the order in which they are stored. The
equations are rearranged to allow that, and none is approximated:

    As written                                    As computed
    w_ij                                          raw_ij × scale_j
    E_j = Σ_i w_ij z_i(t−1)                       scale_j × Σ raw_ij, over the i that fired
    z_j = 1 if E_j / (E_j + I) > 0.5              z_j = 1 if E_j > I
    trace_i = 1 if i fired, else α trace_i        α ** (the steps since last_fired_i)
    w_ij += μ z_j (trace_i − w_ij), which is
        w_ij *= 1 − μ, if j fired                 scale_j *= 1 − μ
        w_ij += μ trace_i, if j fired             pending[last_fired_i, j] += μ trace_i / scale_j

I is the inhibition, K0 + Kfb Σ_i v_i z_i(t−1) + Kff Σ_i x_i(t). What is pending is added to raw_ij
when the synapse is next used, or when the sequence ends.
"""

import numpy as np

from tiapp.models.base import Board
from tiapp.models.base.random import Stream, below, happens
from tiapp.models.ca3.state import DRIVEN, SILENT, Network
from tiapp.models.compiling import prefetch

_SMALLEST_SCALE = 1e-12  # leaves room in 32 bits for the depression of the longest sequence
_SMALLEST_WEIGHT = 1e-20  # below this a weight is zero, as subnormal numbers are slow


def decision_start(net: Network, item: int) -> int:
    return len(net.items) * net.item_code + item * net.decision_code


def outcome_start(net: Network, rewarded: bool) -> int:
    return decision_start(net, len(net.items)) + (0 if rewarded else net.outcome_code)


def _draw(order: np.ndarray, drawn: int, count: int, stream: Stream) -> int:
    """The next of `order[:count]` drawn without replacement, after `drawn` others."""
    other = drawn + below(stream, count - drawn)
    order[drawn], order[other] = order[other], order[drawn]
    return order[drawn]


def _count_up(order: np.ndarray) -> None:
    for index in range(len(order)):
        order[index] = index


def wire(net: Network) -> None:
    """Give every neuron `fan_in` inputs from other neurons, all at the starting weight."""
    first, order, target, neurons = net.first, net.order, net.target, len(net.scale)
    # The weights' space first holds each neuron's inputs, which are then sorted by source.
    sources = net.raw.view(np.uint32)
    first[:] = 0
    _count_up(order)
    for neuron in range(neurons):
        for drawn in range(net.fan_in):
            source = _draw(order, drawn, neurons - 1, net.stream)
            source += source >= neuron
            sources[neuron * net.fan_in + drawn] = source
            first[source] += 1
    for neuron in range(neurons):
        first[neuron + 1] += first[neuron]
    for neuron in range(neurons - 1, -1, -1):
        for source in sources[neuron * net.fan_in : (neuron + 1) * net.fan_in]:
            first[source] -= 1
            target[first[source]] = neuron
        if neuron == outcome_start(net, True):
            net.first_to_outcome[:] = first[:neurons]
    net.raw[:] = net.start_weight
    net.scale[:] = 1.0
    net.to_interneuron[:] = 1.0
    net.silenced[:] = False


def begin(net: Network, firing: np.ndarray, board: Board) -> None:
    """Clear a record, start it from a random state, and mark the board as its first input."""
    firing[:] = SILENT
    neurons = len(net.scale)
    _count_up(net.order)
    for drawn in range(round(net.activity * neurons)):
        neuron = _draw(net.order, drawn, neurons, net.stream)
        firing[0, neuron] = not net.silenced[neuron]
    for item in board:
        drive(net, firing[1 : 1 + net.steps], item * net.item_code, net.item_code)


def drive(net: Network, firing: np.ndarray, start: int, count: int) -> None:
    """Mark a code's neurons as driven on each of these steps, but for those that drop out."""
    for step in range(len(firing)):
        for neuron in range(start, start + count):
            if not happens(net.stream, net.dropout) and not net.silenced[neuron]:
                firing[step, neuron] = DRIVEN


def list_active(firing: np.ndarray, active: np.ndarray) -> np.ndarray:
    """The neurons that fired on a step, listed at the start of `active`."""
    count = np.uint64(0)
    for neuron in range(len(firing)):
        active[count] = neuron
        count += np.uint64(firing[neuron] != SILENT)
    return active[: int(count)]


def fire(
    net: Network, excitation: np.ndarray, active: np.ndarray, firing: np.ndarray, gain: float
) -> None:
    """Add to the driven neurons those with y = E / (E + inhibition) above a half."""
    scale, silenced = net.scale, net.silenced
    feedback, driven = 0.0, 0
    for neuron in active:
        feedback += net.to_interneuron[neuron]
    for neuron in range(outcome_start(net, False) + net.outcome_code):
        driven += firing[neuron] == DRIVEN
    inhibition = np.float32(
        gain * (net.k_rest + net.k_feedback * feedback + net.k_feedforward * driven)
    )
    for neuron in range(len(firing)):
        fires = (excitation[neuron] * scale[neuron] > inhibition) & (not silenced[neuron])
        firing[neuron] = max(firing[neuron], np.uint8(fires))


def _fetch_next(net: Network, neurons: np.ndarray, index: int) -> None:
    """Have the following neuron's synapses on their way from memory while this one's are used."""
    if index + 1 < len(neurons):
        start = net.first[neurons[index + 1]]
        for offset in range(0, net.fan_in, 32):  # a fixed count, which the processor can predict
            synapse = start + offset
            prefetch(net.target, synapse)
            prefetch(net.raw, synapse)
            prefetch(net.raw, synapse + 16)


def _synapses_from(net: Network, neuron: int) -> range:
    """Unsigned, which spares compiled code a test for a negative index at every synapse."""
    return range(np.uint64(net.first[neuron]), np.uint64(net.first[neuron + 1]))


def _excite(net: Network, neuron: int, excitation: np.ndarray, sign: float) -> None:
    target, raw = net.target, net.raw
    for synapse in _synapses_from(net, neuron):
        excitation[target[synapse]] += np.float32(sign) * raw[synapse]


def _send(net: Network, neurons: np.ndarray, excitation: np.ndarray, sign: float) -> None:
    """Add what these neurons' spikes send to `excitation` or, with a sign of −1, take it away."""
    for index, neuron in enumerate(neurons):
        _fetch_next(net, neurons, index)
        _excite(net, neuron, excitation, sign)


def _potentiate(net: Network, neuron: int, and_excite: bool) -> None:
    excitation, owed = net.excitation, net.pending[net.last_fired[neuron]]
    targets, raw = net.target, net.raw
    for synapse in _synapses_from(net, neuron):
        target = targets[synapse]
        raw[synapse] = weight = raw[synapse] + owed[target]
        if and_excite:
            excitation[target] += weight


def run(net: Network, firing: np.ndarray, gain: float) -> None:
    """Fill in a record whose start and inputs are marked, with inhibition × `gain`. No learning."""
    for step in range(1, len(firing)):
        active = list_active(firing[step - 1], net.active)
        _send(net, active, net.excitation, 1.0)
        fire(net, net.excitation, active, firing[step], gain)
        net.excitation[:] = 0.0


def run_on(net: Network, firing: np.ndarray, excitation: np.ndarray, fresh: bool) -> None:
    """As `run`, leaving in `excitation` what the last step sends. Unless `fresh`, it begins as what
    the first step sends.

    Where most neurons go on firing, only those that start or stop are visited.
    """
    active = list_active(firing[0], net.active)
    if fresh:
        _send(net, active, excitation, 1.0)
    for step in range(1, len(firing)):
        fire(net, excitation, active, firing[step], 1.0)
        stopped = _list_silent(active, firing[step], net.order)
        kept = len(active) - len(stopped)
        active = list_active(firing[step], net.active)
        if len(stopped) < kept:
            _send(net, stopped, excitation, -1.0)
            started = _list_silent(active, firing[step - 1], net.order)
            _send(net, started, excitation, 1.0)
        else:
            excitation[:] = 0.0
            _send(net, active, excitation, 1.0)


def _list_silent(neurons: np.ndarray, firing: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Those of these neurons that are silent in `firing`, listed at the start of `out`."""
    count = np.uint64(0)
    for neuron in neurons:
        out[count] = neuron
        count += np.uint64(firing[neuron] == SILENT)
    return out[: int(count)]


def run_learning(net: Network, firing: np.ndarray) -> None:
    """Fill in a record whose start and inputs are marked, changing the weights at every step."""
    last_fired, pending, scale, v = net.last_fired, net.pending, net.scale, net.to_interneuron
    _refresh_scales(net)
    last_fired[:] = -1
    # The lists of the neurons active before and now take turns in two scratch arrays.
    active = list_active(firing[0], net.active)
    for step in range(1, len(firing)):
        for index, neuron in enumerate(active):
            _fetch_next(net, active, index)
            if last_fired[neuron] < 0:
                _excite(net, neuron, net.excitation, 1.0)
            else:
                _potentiate(net, neuron, True)
            last_fired[neuron] = step - 1
        fire(net, net.excitation, active, firing[step], 1.0)
        net.excitation[:] = 0.0

        spare = net.order if step % 2 else net.active
        before, active = active, list_active(firing[step], spare)
        change = net.adaptation * (len(active) / (len(scale) * net.activity) - 1.0)
        for neuron in before:
            v[neuron] = max(0.0, v[neuron] + change)  # v += λ (activity / target − 1)
        pending[step - 1] = 0.0
        for neuron in active:
            scale[neuron] *= 1.0 - net.mu  # w *= 1 − μ
            gain = net.mu / scale[neuron]
            for fired_at in range(step - 1, -1, -1):
                pending[fired_at, neuron] += gain  # w += μ trace
                gain *= net.alpha
    count = 0
    for neuron in range(len(scale)):
        net.order[count] = neuron
        count += last_fired[neuron] >= 0
    fired = net.order[:count]
    for index, neuron in enumerate(fired):
        _fetch_next(net, fired, index)
        _potentiate(net, neuron, False)


def _refresh_scales(net: Network) -> None:
    """Fold the scales into the weights if any is in danger of underflow."""
    raw, scale, target = net.raw, net.scale, net.target
    small = 0
    for neuron in range(len(scale)):
        small += scale[neuron] < _SMALLEST_SCALE
    if small:
        for synapse in range(len(raw)):
            weight = raw[synapse] * scale[target[synapse]]
            raw[synapse] = weight if weight > _SMALLEST_WEIGHT else np.float32(0.0)
        scale[:] = 1.0


def mark_sequence(
    net: Network, firing: np.ndarray, board: Board, item: int, rewarded: bool
) -> None:
    """Mark the start and the inputs of a stimulus, decision and outcome sequence."""
    begin(net, firing, board)
    decision, outcome = firing[1 + net.steps : 1 + 2 * net.steps], firing[1 + 2 * net.steps :]
    drive(net, decision, decision_start(net, item), net.decision_code)
    drive(net, outcome, outcome_start(net, rewarded), net.outcome_code)


def rehearse(net: Network, firing: np.ndarray, board: Board, item: int, rewarded: bool) -> None:
    """Run as much of a training sequence as `firing` has room for, without learning."""
    mark_sequence(net, firing, board, item, rewarded)
    run(net, firing, 1.0)


def count_spikes(firing: np.ndarray) -> int:
    count = 0
    for neuron in range(len(firing)):
        count += firing[neuron] != SILENT
    return count


def mean_activity(firing: np.ndarray) -> float:
    spikes = 0
    for step in range(1, len(firing)):
        spikes += count_spikes(firing[step])
    return spikes / firing[1:].size
