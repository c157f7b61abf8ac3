"""Charts as plain values. Models and analyses make them; the window and the report draw them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

Numbers = Sequence[float] | np.ndarray
Table = dict[str, list[Any]]

# After Okabe and Ito, safe for colour-blind readers, and the same colours for a dark background.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#4aa8dd", "#8c7a00", "#4b4f63")
ON_DARK = ("#3d9be0", "#f2b134", "#22bf93", "#e295c1", "#f2762e", "#9ad7fa", "#e8de5a", "#b9bdd0")


@dataclass(frozen=True, eq=False)
class Trace:
    """One set of marks. `low` and `high` bound an interval round each `y`. NaN breaks a line."""

    name: str
    x: Numbers
    y: Numbers
    low: Numbers | None = None
    high: Numbers | None = None
    style: Literal["line", "points", "line-points", "bars"] = "line"
    item: int | None = None  # drawn in this item's colour and marker
    published: bool = False  # somebody else's figures, drawn apart from ours

    def alone(self) -> np.ndarray:
        """Which points have no neighbour, and so would not show as part of a line."""
        known = np.r_[False, np.isfinite(np.asarray(self.y, float)), False]
        return known[1:-1] & ~known[:-2] & ~known[2:]


@dataclass(frozen=True, eq=False)
class Band:
    """A labelled stretch of an axis, from `start` up to `stop`."""

    label: str
    start: float
    stop: float
    item: int | None = None


@dataclass(frozen=True, eq=False)
class Plot:
    """Traces on shared axes. With `categories`, x counts along them from 0."""

    title: str
    x_label: str
    y_label: str
    traces: Sequence[Trace]
    categories: Sequence[str] = ()
    y_range: tuple[float, float] | None = None
    levels: dict[str, float] = field(default_factory=dict)  # labelled horizontal lines
    bands: Sequence[Band] = ()  # along x
    note: str = ""

    def table(self) -> Table:
        """The numbers behind the chart, a row a mark."""
        rows = [
            (
                trace.name,
                self.categories[round(x)] if self.categories else x,
                trace.y[k],
                None if trace.low is None else trace.low[k],
                None if trace.high is None else trace.high[k],
            )
            for trace in self.traces
            for k, x in enumerate(trace.x)
        ]
        names = ("series", "x", "y", "low", "high")
        return {name: [row[k] for row in rows] for k, name in enumerate(names)}


@dataclass(frozen=True, eq=False)
class Heat:
    """A grid of `values[row, column]`, first row on top; NaN leaves a cell empty."""

    title: str
    x_label: str
    y_label: str
    value_label: str
    columns: Sequence[str]
    rows: Sequence[str]
    values: np.ndarray
    value_range: tuple[float, float] | None = None
    diverging: bool = False  # the middle of the range is neutral, as chance is
    value_format: str = "{:.2f}"
    note: str = ""

    def table(self) -> Table:
        """The numbers behind the chart, a row a cell."""
        return {
            "row": [row for row in self.rows for _ in self.columns],
            "column": list(self.columns) * len(self.rows),
            "value": self.values.ravel().tolist(),
        }


@dataclass(frozen=True, eq=False)
class Raster:
    """Spikes as `firing[step, neuron]`: 0 silent, 1 fired by the network, 2 driven by input."""

    title: str
    firing: np.ndarray
    blocks: Sequence[Band] = ()  # of neurons, counted from 0
    periods: Sequence[Band] = ()  # of steps, counted from 0
    note: str = ""

    def table(self) -> Table:
        """The spikes, with steps and neurons counted from 1."""
        step, neuron = np.nonzero(self.firing)
        return {
            "step": (step + 1).tolist(),
            "neuron": (neuron + 1).tolist(),
            "driven": (self.firing[step, neuron] - 1).tolist(),
        }


Chart = Plot | Heat | Raster
