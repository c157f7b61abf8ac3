"""A map of the states that the network reaches as it imagines each decision on a trained pair.

Both axes are fixed read-outs of a state, and neither is fitted to the states or to their rewards.
So the map cannot turn or flip, and shows no order unless the network has one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tiapp.charts import Chart, Plot, Trace
from tiapp.models.base import Moment
from tiapp.models.ca3.replaying import imagine_often, unit_rows, untrained
from tiapp.models.ca3.state import Network
from tiapp.words import board_label

_STARTS = 12  # averaged for each state, which steadies it
_MOST_REPLAYS = 400  # many pairs get fewer starts each
_LEAST_RANGE = 0.5  # of forecasts, on each side of 0


@dataclass(frozen=True, eq=False)
class _States:
    places: np.ndarray  # [pair, decision]: among the items, counted from 0
    forecasts: np.ndarray  # [pair, decision]
    overlaps: np.ndarray  # [pair]: the cosine between its two states


def map_of_states(moment: Moment) -> list[Chart]:
    net = moment.after
    pairs = np.argwhere(np.triu(net.last_taken >= 0, 1))
    rewarded = net.outcomes[pairs, pairs[:, ::-1]] == 1
    now = _states(net, pairs)
    limit = float(np.abs(now.forecasts).max(initial=_LEAST_RANGE))
    names = [board_label(moment.names, pair) for pair in pairs]
    tops = np.arange(len(pairs)), now.forecasts.argmax(axis=1)
    layout = Plot(
        "Map of states",
        "Items that the state resembles",
        "Forecast, from − to +",
        _points_and_links(now, rewarded),
        categories=moment.names,
        y_range=(-1.2 * limit, 1.2 * limit),
        labels=list(zip(now.places[tops], now.forecasts[tops], names, strict=True)),
        note="A point is the state reached by imagining one decision on a trained pair."
        if len(pairs)
        else "No pair has been trained yet. Each will get a point for each of its two decisions.",
    )
    if not len(pairs):
        return [layout]
    before = _states(untrained(net), pairs)
    overlap = Plot(
        "Overlap within each pair",
        "Pair",
        "Cosine",
        [
            Trace(name, np.arange(len(pairs)), states.overlaps, style="bars")
            for name, states in (("Before training", before), ("Now", now))
        ],
        categories=names,
        y_range=(0, 1),
        note="At 1 the same neurons fire for both decisions, and at 0 none do.",
    )
    return [layout, overlap]


def _states(net: Network, pairs: np.ndarray) -> _States:
    """A state's place is the mean of the items' numbers, each weighted by the squared cosine
    between the state and the firing when that item is seen alone.
    """
    items = range(len(net.items))
    starts = max(1, min(_STARTS, _MOST_REPLAYS // (len(items) + len(pairs))))
    alone = unit_rows(np.vstack([imagine_often(net, [k], net.steps, starts)[0] for k in items]))
    states = _States(np.zeros(pairs.shape), np.zeros(pairs.shape), np.zeros(len(pairs)))
    for k, pair in enumerate(pairs):
        firing, states.forecasts[k] = imagine_often(net, list(pair), 2 * net.steps, starts)
        firing = unit_rows(firing)
        weights = (firing @ alone.T) ** 2 + 1e-12  # a state like none lies in the middle
        states.places[k] = weights @ np.array(items) / weights.sum(axis=1)
        states.overlaps[k] = firing[0] @ firing[1]
    return states


def _points_and_links(states: _States, rewarded: np.ndarray) -> Sequence[Trace]:
    """The rewarded states stand out, as the rest are drawn hollow or dashed."""
    x, y, gaps = states.places, states.forecasts, np.full(len(rewarded), np.nan)
    return [
        Trace("Rewarded", x[rewarded], y[rewarded], style="points"),
        Trace("Not rewarded", x[~rewarded], y[~rewarded], style="points", published=True),
        Trace("Same pair", np.c_[x, x[:, 0]].ravel(), np.c_[y, gaps].ravel(), published=True),
    ]
