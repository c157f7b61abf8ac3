"""Lines, points and bars."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem, QWidget

from tiapp.charts import Plot, Trace
from tiapp.gui.charts.canvas import Canvas, Ticks, round_ticks
from tiapp.gui.charts.stroke import Stroke
from tiapp.gui.looks import SHAPES, shape_path, unit_shape
from tiapp.gui.painting import RIGHT, pen, rounded, text_width, write
from tiapp.gui.theme import colours, faded, palette_colour

_MOST_POINTS = 1500  # a longer line is drawn by its envelope
_LEGEND_ROWS = 3
_MOST_NAMES = 12  # more than this, moved apart, would stray from their curves


@dataclass(frozen=True)
class _Marks:
    trace: Trace
    x: np.ndarray  # moved sideways where traces share a category
    y: np.ndarray
    colour: QColor
    shape: str


class PlotCanvas(Canvas):
    chart: Plot

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._items: dict[tuple[int, str], Any] = {}
        self._unused: set[tuple[int, str]] = set()
        self._marks: list[_Marks] = []
        self._legend: list[tuple[QPointF, _Marks | None]] = []
        self._ends_named = self._whole_x = self._slanted = False

    def prepare(self) -> None:
        chart = self.chart
        self._unused = set(self._items)
        self._marks = []
        bars = [trace for trace in chart.traces if trace.style == "bars"]
        points = [trace for trace in chart.traces if trace.style == "points"]
        ours = [trace for trace in chart.traces if not trace.published]
        theirs = [trace for trace in chart.traces if trace.published]
        width = 0.8 * _least_gap(bars) / (len(bars) if _overlap(bars) else 1)
        for index, trace in enumerate(chart.traces):
            x, y = np.asarray(trace.x, float), np.asarray(trace.y, float)
            if trace in bars and _overlap(bars):
                x = x + (bars.index(trace) - (len(bars) - 1) / 2) * width
            elif trace in points and chart.categories and len(points) < 9:
                x = x + (points.index(trace) - (len(points) - 1) / 2) * 0.09
            rank = (theirs if trace.published else ours).index(trace)
            if trace.item is not None:
                colour, shape = self.looks.colour(trace.item), self.looks.shape(trace.item)
            elif trace.published:
                colour, shape = QColor(colours().text), SHAPES[(3 + rank) % len(SHAPES)]
            else:
                colour, shape = palette_colour(rank), SHAPES[(rank + rank // 8) % len(SHAPES)]
            self._marks.append(_Marks(trace, x, y, colour, shape))
            if len(x):
                self._place(index, self._marks[-1], width)
        for key in self._unused:
            self.box.removeItem(self._items.pop(key))
        self._ends_named = bool(chart.traces) and all(
            trace.item is not None and trace.style == "line" for trace in chart.traces
        )
        self._set_range(width if bars else 0)

    def _item(self, index: int, kind: str, make: Callable[[], Any], depth: int) -> Any:
        """Items are kept from one chart to the next, so a live plot only changes their data."""
        key = (index, kind)
        self._unused.discard(key)
        if key not in self._items:
            self._items[key] = make()
            self._items[key].setZValue(depth)
            self.box.addItem(self._items[key], ignoreBounds=True)
        return self._items[key]

    def _place(self, index: int, marks: _Marks, width: float) -> None:
        trace, x, y, colour = marks.trace, marks.x, marks.y, marks.colour
        known = np.isfinite(y)
        if trace.style == "bars":
            self._item(index, "bars", _new_bars, 0).setOpts(
                x=x,
                height=np.where(known, y, 0),
                width=width * 0.94,
                brush=faded(colour, 0.3 if trace.published else 0.88),
                pen=pg.mkPen(None),
            )
        if trace.style.startswith("line"):
            thickness = (1.8 if len(self.chart.traces) <= _MOST_NAMES else 1.0) * self.zoom
            stroke = pen(colour, thickness, trace.published)
            self._item(index, "line", Stroke, 2).place(*_envelope(x, y), stroke, "finite")
        marked = trace.alone() if trace.style == "line" else known
        if trace.style != "bars" and marked.any():
            few = len(x) <= (1 if trace.style == "line" else 60)
            surface, size = QColor(colours().surface), 10 if few else 6
            self._item(index, "points", pg.ScatterPlotItem, 4).setData(
                x=x[marked],
                y=y[marked],
                symbol=unit_shape(marks.shape),
                size=size * self.zoom,
                brush=surface if trace.published else colour,
                pen=pen(colour, 1.4 / size) if trace.published else pen(surface, 0.6 / size),
                antialias=True,
            )
        if trace.low is not None and trace.high is not None:
            low, high = np.asarray(trace.low, float), np.asarray(trace.high, float)
            known &= np.isfinite(low) & np.isfinite(high)
            if trace.style == "line":
                ribbon = self._item(index, "ribbon", QGraphicsPathItem, 1)
                ribbon.setPath(_ribbon(x, low, high, known))
                ribbon.setPen(pg.mkPen(None))
                ribbon.setBrush(faded(colour, 0.16))
            if (barred := known & marked).any():
                ink = QColor(colours().text) if trace.style == "bars" else colour
                ends = x[barred].repeat(2), np.column_stack([low, high])[barred].ravel()
                self._item(index, "interval", Stroke, 3).place(
                    *ends, pen(ink, 1.3 * self.zoom), "pairs"
                )

    def x_range(self, bar_width: float) -> tuple[float, float]:
        chart = self.chart
        if chart.categories:
            return -0.5, len(chart.categories) - 0.5
        low, high = _extent([marks.x for marks in self._marks])
        lines = all(trace.style == "line" for trace in chart.traces)
        pad = bar_width * 0.7 or (0 if lines else (high - low) * 0.04)
        return low - pad, high + pad

    def _set_range(self, bar_width: float) -> None:
        chart, x_range = self.chart, self.x_range(bar_width)
        self._whole_x = all(np.all(np.mod(trace.x, 1) == 0) for trace in chart.traces[:2])
        if chart.y_range:
            low, high = chart.y_range
            pad = (high - low) * 0.03
        else:
            bounds = [b for s in chart.traces for b in (s.y, s.low, s.high) if b is not None]
            low, high = _extent([*bounds, list(chart.levels.values()), [0] if bar_width else []])
            pad = (high - low) * 0.07
        y_range = (low if bar_width and low == 0 else low - pad, high + pad)
        if [list(x_range), list(y_range)] != self.box.state["targetRange"]:
            self.box.setRange(xRange=x_range, yRange=y_range, padding=0)

    def _x_ticks(self) -> Ticks:
        if self.chart.categories:
            return list(enumerate(self.chart.categories))
        low, high = self.box.state["viewRange"][0]
        return round_ticks(low, high, self.width() / (95 * self.zoom), self._whole_x)

    def _y_ticks(self) -> Ticks:
        low, high = self.box.state["viewRange"][1]
        return round_ticks(low, high, min(7, (self.height() - 3 * self.line) / (2 * self.line)))

    def margins(self, room: QRectF) -> QMarginsF:
        chart = self.chart
        left = max(self.left_margin(self._y_ticks(), chart.y_label), 3 * self.line)
        right = 4.0
        if self._ends_named:
            names = max(text_width(trace.name, self.small, True) for trace in chart.traces)
            right = min(names, room.width() / 6) + 1.5 * self.line
        ticks = self._x_ticks()
        self._slanted = bool(chart.categories) and self.needs_slant(ticks, room.width() - left)
        top = self._lay_legend(room) + (self.line + 3 if chart.bands else self.line / 2)
        return QMarginsF(left, top, right, self.bottom_margin(ticks, self._slanted, chart.x_label))

    def _lay_legend(self, room: QRectF) -> float:
        """Place the entries in rows, and return the height that they take."""
        self._legend = []
        named = [marks for marks in self._marks if marks.trace.name]
        if self._ends_named or len(named) < 2:
            return 0
        x, row, pitch = 0.0, 0, self.line + 2
        for marks in named:
            width = text_width(marks.trace.name, self.small) + 2.3 * self.line
            last_row = row == _LEGEND_ROWS - 1
            if x and x + width > room.width() - (self.line if last_row else 0):
                if last_row:
                    self._legend.append((QPointF(x, room.top() + row * pitch), None))
                    break
                x, row = 0, row + 1
            self._legend.append((QPointF(x, room.top() + row * pitch), marks))
            x += width
        return (row + 1) * pitch + 2

    def paint_under(self, painter: QPainter) -> None:
        chart, area = self.chart, self.area
        self.paint_bands(painter, chart.bands, colours().raised)
        self.paint_y_axis(painter, self._y_ticks(), chart.y_label, grid=True)
        self.paint_x_axis(painter, self._x_ticks(), self._slanted, chart.x_label)
        for level in chart.levels.values():
            if area.top() <= self.y_at(level) <= area.bottom():
                self.rule(painter, self.y_at(level), colours().faint, dashed=True)
        for corner, marks in self._legend:
            self._paint_entry(painter, corner, marks)

    def _paint_entry(self, painter: QPainter, corner: QPointF, marks: _Marks | None) -> None:
        line = self.line
        place = QRectF(corner.x(), corner.y(), self.width() - corner.x(), line)
        if marks is None:
            write(painter, place, "…", colours().muted, self.small)
            return
        trace, centre = marks.trace, corner + QPointF(0.6 * line, line / 2)
        if trace.style.startswith("line"):
            painter.setPen(pen(marks.colour, 1.8 * self.zoom, trace.published))
            painter.drawLine(centre - QPointF(0.55 * line, 0), centre + QPointF(0.55 * line, 0))
        if trace.style != "line":
            path = shape_path(
                "square" if trace.style == "bars" else marks.shape, centre, line * 0.7
            )
            if trace.published and trace.style != "bars":
                painter.fillPath(path, QColor(colours().surface))
                painter.strokePath(path, pen(marks.colour, 1.2 * self.zoom))
            else:
                painter.fillPath(path, faded(marks.colour, 0.3 if trace.published else 1))
        write(painter, place.adjusted(1.45 * line, 0, 0, 0), trace.name, colours().text, self.small)

    def paint_over(self, painter: QPainter) -> None:
        chart, area = self.chart, self.area
        for name, level in chart.levels.items():
            if area.top() <= (y := self.y_at(level)) <= area.bottom():
                width = text_width(name, self.small) + 6
                top = y - self.line - 1 if y - self.line > area.top() else y + 2
                place = QRectF(area.right() - width, top, width, self.line)
                rounded(painter, place, 3, faded(colours().surface, 0.75))
                write(
                    painter, place.adjusted(0, 0, -3, 0), name, colours().muted, self.small, RIGHT
                )
        self.paint_ends(painter)

    def ends(self) -> list[tuple[float, float]]:
        """Where each curve ends."""
        return [(m.x[-1], m.y[-1]) if len(m.x) else (np.nan, np.nan) for m in self._marks]

    def paint_ends(self, painter: QPainter) -> None:
        """Name each curve where it ends, moving names apart. Of many, name those with room."""
        if not self._ends_named:
            return
        ends = sorted(
            (self.y_at(y), index, self.x_at(x))
            for index, (x, y) in enumerate(self.ends())
            if np.isfinite(y)
        )
        pitch = self.line * 0.88
        if len(ends) > min(_MOST_NAMES, self.area.height() / pitch + 1):
            apart = ends[:1]
            for end in ends:
                if end[0] - apart[-1][0] >= pitch:
                    apart.append(end)
            ends = apart
        wanted = [y for y, _, _ in ends]
        for y, (_, index, x) in zip(
            _spread(wanted, pitch, self.area.top(), self.area.bottom()), ends, strict=True
        ):
            marks = self._marks[index]
            centre = QPointF(x + 0.6 * self.line, y)
            painter.fillPath(shape_path(marks.shape, centre, 0.7 * self.line), marks.colour)
            left = x + 1.2 * self.line
            place = QRectF(left, y - self.line / 2, self.width() - left, self.line)
            write(painter, place, marks.trace.name, colours().text, self.small, bold=True)

    def tip(self, point: QPointF) -> str:
        """The nearest mark."""
        nearest, text = 40.0, ""
        for marks in self._marks:
            away = np.hypot(self.x_at(marks.x) - point.x(), self.y_at(marks.y) - point.y())
            if np.isfinite(away).any() and away[k := int(np.nanargmin(away))] < nearest:
                trace, chart, nearest = marks.trace, self.chart, away[k]
                x = chart.categories[round(trace.x[k])] if chart.categories else f"{trace.x[k]:,g}"
                text = f"{trace.name}\n{chart.x_label} {x}".strip() + f": {marks.y[k]:.4g}"
                if trace.low is not None and trace.high is not None:
                    text += f" ({trace.low[k]:.4g} to {trace.high[k]:.4g})"
        return text


def _new_bars() -> Any:
    return pg.BarGraphItem(x=[0], height=[0], width=1)


def _ribbon(x: np.ndarray, low: np.ndarray, high: np.ndarray, known: np.ndarray) -> QPainterPath:
    """The band from `low` to `high`, in a piece for each unbroken stretch of known points."""
    path = QPainterPath()
    for piece in np.ma.clump_masked(np.ma.array(x, mask=known)):
        along, edge = np.r_[x[piece], x[piece][::-1]], np.r_[low[piece], high[piece][::-1]]
        path.addPath(pg.arrayToQPath(along, edge))
    return path


def _least_gap(bars: list[Trace]) -> float:
    places = np.unique(np.concatenate([[], *(trace.x for trace in bars)]))
    return float(np.diff(places).min()) if len(places) > 1 else 1.0


def _overlap(bars: list[Trace]) -> bool:
    places = np.concatenate([[], *(trace.x for trace in bars)])
    return len(np.unique(places)) < len(places)


def _extent(arrays: list[Any]) -> tuple[float, float]:
    values = np.concatenate([[], *(np.asarray(array, float) for array in arrays)])
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if high - low > 1e-9 * abs(high):
        return low, high
    return low - (abs(low) / 2 or 0.5), high + (abs(high) / 2 or 0.5)


def _envelope(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A long line as the lowest and highest value of each short stretch."""
    if len(x) <= _MOST_POINTS:
        return x, y
    starts = np.linspace(0, len(x) - 1, _MOST_POINTS // 2).astype(int)
    extremes = np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)])
    return x[starts].repeat(2), extremes.ravel()


def _spread(wanted: list[float], pitch: float, low: float, high: float) -> list[float]:
    """Places at least `pitch` apart, in order, each cluster centred on where it wants to be."""
    clusters: list[tuple[float, int]] = []  # the first place, and how many
    for first in wanted:
        count = 1
        while True:
            first = max(low, min(first, high - (count - 1) * pitch))
            if not clusters or clusters[-1][0] + clusters[-1][1] * pitch <= first:
                break
            before, more = clusters.pop()
            first = (before * more + (first - more * pitch) * count) / (more + count)
            count += more
        clusters.append((first, count))
    return [first + k * pitch for first, count in clusters for k in range(count)]
