"""Plots and heat maps, with the ranges and positions that every drawing of them shares."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np

from tiapp.charts.style import item_colours, item_places, shape_number
from tiapp.errors import UserError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tiapp.charts import Chart

Numbers = Sequence[float] | np.ndarray
Range = tuple[float, float]
Style = Literal["line", "points", "line-points", "bars"]
Table = dict[str, list[Any]]


class Drawable:
    """What every chart can do. matplotlib is slow to import, so it is loaded on first use."""

    title: str

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Draw the chart to `path`, which ends in .svg, .png or .pdf, as `save_figure` does."""
        from tiapp.charts import figure

        figure.save_figure(cast("Chart", self), path, **options)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the chart on the matplotlib axes `ax`, or on a new figure, and return the axes."""
        from tiapp.charts import figure

        return figure.plot(cast("Chart", self), ax)

    def _repr_svg_(self) -> str:
        from tiapp.charts import figure

        return figure.svg(cast("Chart", self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.title!r}>"


@dataclass(frozen=True, eq=False)
class Trace:
    """One set of marks. `low` and `high` bound an interval round each `y`. NaN breaks a line."""

    name: str
    x: Numbers
    y: Numbers
    low: Numbers | None = None
    high: Numbers | None = None
    style: Style = "line"
    item: int | None = None  # drawn in this item's colour and marker
    published: bool = False  # somebody else's figures, drawn apart from ours

    def marked(self) -> np.ndarray:
        """Which points get a marker or a bar. In a line, only those with no neighbour do."""
        known = np.r_[False, np.isfinite(np.asarray(self.y, float)), False]
        return known[1:-1] & ~known[:-2] & ~known[2:] if self.style == "line" else known[1:-1]


@dataclass(frozen=True, eq=False)
class Marks:
    """Where and how a plot draws one of its traces."""

    trace: Trace
    x: np.ndarray  # moved sideways where traces would hide each other
    y: np.ndarray
    colour: int | None  # a place in the palette, or None for the colour of text
    shape: int
    ink: str = ""  # in place of `colour`, for an item whose name is known


@dataclass(frozen=True, eq=False)
class Band:
    """A labelled part of an axis, from `start` up to `stop`."""

    label: str
    start: float
    stop: float
    item: int | None = None

    @property
    def middle(self) -> float:
        return (self.start + self.stop) / 2


@dataclass(frozen=True, eq=False, repr=False)
class Plot(Drawable):
    """Traces on shared axes. With `categories`, x counts along them from 0."""

    title: str
    x_label: str
    y_label: str
    traces: Sequence[Trace]
    categories: Sequence[str] = ()
    y_range: Range | None = None
    levels: dict[str, float] = field(default_factory=dict)  # labelled horizontal lines
    bands: Sequence[Band] = ()  # along x
    note: str = ""
    labels: Sequence[tuple[float, float, str]] = ()  # each written just above its x and y
    x_range: Range | None = None
    items: tuple[str, ...] = ()  # the names of the items, by number, if a trace has an `item`
    boundaries: Numbers = ()  # the x of each thin upright line

    @cached_property
    def _bar_layout(self) -> tuple[float, list[Trace]]:
        """The room at each x, and the bars that must share it."""
        bars = [trace for trace in self.traces if trace.style == "bars"]
        x = np.concatenate([[], *(trace.x for trace in bars)])
        gaps = np.diff(np.unique(x))
        room = 0.8 * min(gaps.tolist(), default=1) if bars else 0
        return room, bars if len(gaps) + 1 < len(x) else []

    @property
    def bar_width(self) -> float:
        """0 if there are no bars."""
        room, sharing = self._bar_layout
        return room / max(len(sharing), 1)

    @cached_property
    def marks(self) -> list[Marks]:
        _, bars = self._bar_layout
        points = [trace for trace in self.traces if trace.style == "points"]
        joined = [trace for trace in self.traces if trace.style == "line-points"]
        marks, ours, theirs = [], count(), count(3)  # the first published shape is a diamond
        places = item_places(self.items)
        for trace in self.traces:
            x = np.array(trace.x, float)
            if trace in bars:
                x += _from_middle(trace, bars) * self.bar_width
            elif trace.style == "line-points" and self.categories:
                x += _from_middle(trace, joined) * min(0.06, 0.4 / len(joined))
            elif trace in points and self.categories and len(points) < 9:
                x += _from_middle(trace, points) * 0.09
                if trace.low is not None:
                    x += 0.3 * self.bar_width  # clear of the bars' own intervals
            rank = next(theirs if trace.published else ours)
            look = rank if trace.item is None else trace.item
            colour = None if trace.published and trace.item is None else look
            ink = ""
            if self.items and trace.item is not None:
                ink, look = item_colours(self.items)[look], places[look]
            y = np.asarray(trace.y, float)
            marks.append(Marks(trace, x, y, colour, shape_number(look), ink))
        return marks

    @cached_property
    def whole_x(self) -> bool:
        """Whether x's ticks should be whole numbers: it counts something, or spans several."""
        low, high = self.x_limits()
        return high - low >= 5 or all(np.all(np.mod(t.x, 1) == 0) for t in self.traces[:2])

    def legend(self) -> list[Marks]:
        """The named traces, unless there is only one."""
        named = [marks for marks in self.marks if marks.trace.name]
        return named if len(named) > 1 else []

    def x_limits(self) -> Range:
        if self.categories:
            return -0.5, len(self.categories) - 0.5
        if self.x_range:
            return self.x_range
        lines = all(trace.style == "line" for trace in self.traces)
        low, high = extent(
            (marks.x for marks in self.marks), 0 if lines or self.bar_width else 0.04
        )
        return low - 0.7 * self.bar_width, high + 0.7 * self.bar_width

    def y_limits(self) -> Range:
        """`y_range`, or else all that is drawn, with a margin. Bars stand on the axis."""
        if self.y_range:
            (low, high), margin = self.y_range, 0.03
        else:
            drawn = [y for t in self.traces for y in (t.y, t.low, t.high) if y is not None]
            levels = [*self.levels.values(), *([0] if self.bar_width else [])]
            (low, high), margin = extent([*drawn, levels]), 0.07
        margin *= high - low
        return low if self.bar_width and low == 0 else low - margin, high + margin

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


@dataclass(frozen=True, eq=False, repr=False)
class Heat(Drawable):
    """A grid of `values[row, column]`, first row on top; NaN leaves a cell empty."""

    title: str
    x_label: str
    y_label: str
    value_label: str
    columns: Sequence[str]
    rows: Sequence[str]
    values: np.ndarray
    value_range: Range | None = None
    diverging: bool = False  # the middle of the range is neutral, as chance is
    value_format: str = "{:.2f}"
    note: str = ""

    def limits(self) -> Range:
        """The values at the two ends of the colour scale."""
        values = self.values.ravel()
        return self.value_range or extent([values, -values] if self.diverging else [values])

    def text(self, value: float) -> str:
        return self.value_format.format(value)

    def table(self) -> Table:
        """The numbers behind the chart, a row a cell."""
        return {
            "row": [row for row in self.rows for _ in self.columns],
            "column": list(self.columns) * len(self.rows),
            "value": self.values.ravel().tolist(),
        }


def _from_middle(trace: Trace, side_by_side: list[Trace]) -> float:
    return side_by_side.index(trace) - (len(side_by_side) - 1) / 2


def parse_range(text: str) -> Range | None:
    """The range in “0 to 100”, “0, 100” or “0-100”; None if the text is empty."""
    if not text.strip():
        return None
    number = r"\s*(-?\d*\.?\d+)\s*"
    if not (found := re.fullmatch(rf"{number}(?:to|[,;:–\s-]){number}", text.replace("−", "-"))):
        raise UserError(f"“{text[:40]}” is not a range. Write it as 0 to 100, or 0.5 to 1.")
    return float(found[1]), float(found[2])


def extent(arrays: Iterable[Numbers], margin: float = 0) -> Range:
    """The range of the finite values, never empty, and wider at each end by the share `margin`."""
    values = np.concatenate([[], *(np.asarray(array, float) for array in arrays)])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    spare = (high - low) * margin if high - low > 1e-9 * abs(high) else abs(high) / 2 or 0.5
    return low - spare, high + spare
