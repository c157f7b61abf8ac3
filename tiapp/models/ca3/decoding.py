"""The goal-cued test, and decoding it: which decision the network's firing most resembles."""

import math

import numpy as np

from tiapp.models.base import Board
from tiapp.models.ca3.network import count_spikes, decision_start, rehearse, run
from tiapp.models.ca3.state import DRIVEN, FIRED, SILENT, Network

_ATTEMPTS, _EASING = 10, 0.93


def goal_size(net: Network) -> int:
    return round(net.goal_fraction * net.outcome_code)


def respond(net: Network) -> float:
    """Run the test, and return the network's own spikes on an average step that is decoded.

    Inhibition adapts only in training, where there is no goal cue to add to it. If that leaves the
    response too faint to decode, the same test is run with a little less.
    """
    tested, gain, response = net.tested, net.test_gain, 0.0
    for _ in range(_ATTEMPTS):
        for step in range(1, len(tested)):
            for neuron in range(tested.shape[1]):
                tested[step, neuron] &= DRIVEN
        run(net, tested, gain)
        net.eased_gain = gain
        spikes = 0
        for step in range(net.read_from, len(tested)):
            for neuron in range(tested.shape[1]):
                spikes += tested[step, neuron] == FIRED
        response = spikes / (len(tested) - net.read_from)
        if response > net.faintest:
            break
        gain *= _EASING
    return response


def rehearse_others(net: Network, board: Board, taken: int) -> None:
    """Keep the references of the decisions not taken as fresh as that of the one taken.

    Otherwise a network that is mostly right would hold references for right answers alone, and
    the decoder would know them. A decision that was not trained on this board's last showing is
    run, without learning, up to where its outcome would begin.
    """
    for item in board:
        if item != taken and net.last_taken[item, taken] != item:
            rehearse(net, net.trained[: 1 + 2 * net.steps], board, item, False)
            remember(net, board, item)


def remember(net: Network, board: Board, item: int) -> None:
    """Keep the firing during the decision just run as a reference for `item`."""
    for other in board:
        if other != item:
            reference = net.references[item, other]
            reference[:] = 0
            for step in range(1 + net.steps, 1 + 2 * net.steps):
                firing = net.trained[step]
                for neuron in range(len(reference)):
                    reference[neuron] += firing[neuron] != SILENT


def _is_familiar(net: Network, board: Board) -> bool:
    """Whether every two items on the board have been trained together."""
    for item in board:
        for other in board:
            if net.last_taken[item, other] < 0:
                return False
    return True


def _gather_code(net: Network, board: Board, item: int, code: np.ndarray) -> None:
    """Fill `code` with the firing by which the decision to take `item` is known.

    On a familiar board that is its reference from that board. On a new one it is the sum of its
    references from every board, right or wrong. Failing any, it is its input code.
    """
    for neuron in range(len(code)):
        code[neuron] = 0
    familiar, found = _is_familiar(net, board), False
    for other in range(len(net.references)):
        counts = not familiar
        for shown in board:
            counts |= shown == other
        if counts and other != item and net.last_taken[item, other] >= 0:
            found, reference = True, net.references[item, other]
            for neuron in range(len(code)):
                code[neuron] += reference[neuron]
    if not found:
        for neuron in range(decision_start(net, item), decision_start(net, item + 1)):
            code[neuron] = 1


def decode(net: Network, board: Board, item: int, cosines: np.ndarray) -> float:
    """Fill `cosines` for each step of the test, and return their mean over the steps read."""
    code, square, total = net.order, 0, 0.0
    _gather_code(net, board, item, code)
    for neuron in range(len(code)):
        square += int(code[neuron]) * int(code[neuron])
    for step in range(1, len(cosines)):
        firing, shared = net.tested[step], 0
        for neuron in range(len(code)):
            shared += int(code[neuron]) * (firing[neuron] != SILENT)
        cosines[step] = shared / math.sqrt(max(1, count_spikes(firing) * square))
        if step >= net.read_from:
            total += cosines[step]
    return total / (len(cosines) - net.read_from)


def rival_evidence(net: Network, board: Board, item: int) -> float:
    """The evidence for the strongest item on the board other than `item`."""
    rival = -1.0
    for other in board:
        if other != item:
            rival = max(rival, net.evidence[other])
    return rival


def strength(evidence: float, rival: float) -> float:
    """The normalised difference in decoding strength."""
    return 0.0 if evidence == rival else (evidence - rival) / max(evidence, rival)
