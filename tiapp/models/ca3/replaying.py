"""Running a copy of the network with learning off, which leaves the network as it was."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from tiapp.models.base.random import new_stream
from tiapp.models.ca3.forecast import imagine
from tiapp.models.ca3.network import rehearse
from tiapp.models.ca3.state import Network
from tiapp.models.compiling import compiled

_ONLY_READ = ("raw", "target", "references")  # too large to copy


def _altered(net: Network, **attributes: Any) -> Network:
    """A copy that shares the rest of the network's arrays."""
    twin = copy.copy(net)
    vars(twin).update(attributes)
    return twin


def _scratch_copy(net: Network) -> Network:
    """A copy that may be run without learning. Its random draws are always the same."""
    arrays = {
        name: value.copy()
        for name, value in vars(net).items()
        if isinstance(value, np.ndarray) and name not in _ONLY_READ
    }
    return _altered(net, **arrays | {"stream": new_stream()})


def untrained(net: Network) -> Network:
    """The same wiring, with the starting weights."""
    return _altered(
        net,
        raw=np.full_like(net.raw, net.start_weight),
        scale=np.ones_like(net.scale),
        to_interneuron=np.ones_like(net.to_interneuron),
    )


def replay(net: Network, board: Sequence[int], item: int, rewarded: bool) -> np.ndarray:
    """[step, neuron]: a training sequence, always from the same start."""
    net, firing = _scratch_copy(net), np.zeros_like(net.trained)
    compiled(rehearse, net)(net, firing, np.array(sorted(board)), item, rewarded)
    return firing[1:]


def imagine_often(
    net: Network, board: Sequence[int], step: int, starts: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each decision's [position, neuron] firing on a step, and its forecast.

    Both are means over so many random starts, which are always the same.
    """
    net = _scratch_copy(net)
    run, shown = compiled(imagine, net), np.array(board)
    firing, forecasts = np.zeros((len(board), len(net.scale))), np.zeros(len(board))
    for _ in range(starts):
        run(net, shown)
        firing += net.imagined[: len(board), step] > 0
        forecasts += net.evidence[shown]
    return firing / starts, forecasts / starts


def unit_rows(firing: np.ndarray) -> np.ndarray:
    """Each row at length 1, so that the product of two is their cosine. A silent row stays 0."""
    lengths = np.linalg.norm(firing, axis=-1, keepdims=True)
    return np.asarray(firing / np.maximum(lengths, 1e-12))
