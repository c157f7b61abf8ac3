"""Choosing by forecast: the network imagines each decision, and how it expects that to end."""

import numpy as np

from tiapp.models.base import Board
from tiapp.models.ca3.network import begin, decision_start, drive, outcome_start, run_on
from tiapp.models.ca3.state import SILENT, Network


def imagine(net: Network, board: Board) -> None:
    """Fill in `imagined`, `expectations` and `evidence`. Nothing is learned.

    The network sees the board once, from a random state. From there it imagines taking each item.
    """
    seen = net.imagined[0, : 1 + net.steps]
    begin(net, seen, board)
    net.carried[:] = 0.0
    run_on(net, seen, net.carried, fresh=True)
    net.after_seeing[:] = net.carried
    net.evidence[:] = np.nan
    for position, item in enumerate(board):
        future = net.imagined[position]
        copy_firing(seen, future)
        if board.index(item) < position:
            copy_firing(net.imagined[board.index(item)], future)
            net.expectations[position] = net.expectations[board.index(item)]
            continue
        future[1 + net.steps :] = SILENT
        drive(net, future[1 + net.steps :], decision_start(net, item), net.decision_code)
        net.carried[:] = net.after_seeing
        run_on(net, future[net.steps :], net.carried, fresh=False)
        good, bad = outcome_excitation(net, True), outcome_excitation(net, False)
        net.expectations[position, 0], net.expectations[position, 1] = good, bad
        net.evidence[item] = (good - bad) / (good + bad) if good + bad > 0 else 0.0


def copy_firing(source: np.ndarray, target: np.ndarray) -> None:
    for step in range(len(source)):
        row, copied = source[step], target[step]
        for neuron in range(len(row)):
            copied[neuron] = row[neuron]


def outcome_excitation(net: Network, rewarded: bool) -> float:
    """The excitation that the last step's spikes send to the + code, or to the − code."""
    total, start = 0.0, outcome_start(net, rewarded)
    for neuron in range(start, start + net.outcome_code):
        if not net.silenced[neuron]:
            total += max(net.carried[neuron], 0.0) * net.scale[neuron]
    return total
