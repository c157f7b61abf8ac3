"""Choosing by forecast: the network imagines each decision, and how it expects that to end."""

import numpy as np

from tiapp.models.base import Board
from tiapp.models.ca3.network import (
    begin,
    decision_start,
    drive,
    fire,
    list_active,
    outcome_start,
    run_on,
)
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
        # The last step is run separately, as only what it sends to the outcome codes is needed.
        run_on(net, future[net.steps : -1], net.carried, fresh=False)
        fire(net, net.carried, list_active(future[-2], net.active), future[-1], 1.0)
        good, bad = outcome_excitation(net, future[-1])
        net.expectations[position, 0], net.expectations[position, 1] = good, bad
        net.evidence[item] = (good - bad) / (good + bad) if good + bad > 0 else 0.0


def copy_firing(source: np.ndarray, target: np.ndarray) -> None:
    for step in range(len(source)):
        row, copied = source[step], target[step]
        for neuron in range(len(row)):
            copied[neuron] = row[neuron]


def outcome_excitation(net: Network, firing: np.ndarray) -> tuple[float, float]:
    """The excitation that a step's spikes send to the + code and to the − code."""
    minus = outcome_start(net, False)
    good = bad = 0.0
    for neuron in list_active(firing, net.active):
        for synapse in range(net.first_to_outcome[neuron], net.first[neuron + 1]):
            target = net.target[synapse]
            if target >= minus + net.outcome_code:
                break
            weight = 0.0 if net.silenced[target] else net.raw[synapse] * net.scale[target]
            good += weight if target < minus else 0.0
            bad += 0.0 if target < minus else weight
    return good, bad
