"""Lines, points and bars."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QWidget

from tiapp.charts import Marks, Plot
from tiapp.gui.charts.canvas import Canvas, Place, Ticks, round_ticks
from tiapp.gui.charts.legend import Legend, LegendEntry
from tiapp.gui.charts.stroke import Stroke
from tiapp.gui.charts.values import extremes
from tiapp.gui.looks import SHAPES, shape_path, unit_shape
from tiapp.gui.painting import CENTRE, RIGHT, pen, rounded, text_width, write
from tiapp.gui.theme import colours, faded, palette_colour

_MOST_POINTS = 1500  # a line much longer is drawn by its extremes
_MOST_NAMES = 12  # more than this, moved apart, would stray from their curves
_REACH = 9  # from a point to the frame that highlights it


class PlotCanvas(Canvas):
    chart: Plot

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._unclipped = self.add_box()  # so that a marker at the edge shows whole
        self._unclipped.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self._items: dict[tuple[int, str], Any] = {}
        self._unused: set[tuple[int, str]] = set()
        self._marks: list[Marks] = []
        self._legend = Legend((), 0, self.small)
        self._ends_named = self._slanted = False
        self._y_label = ""

    def prepare(self) -> None:
        chart = self.chart
        self._unused, self._marks = set(self._items), chart.marks
        self.set_range(chart.x_limits(), chart.y_limits())
        for index, marks in enumerate(self._marks):
            if len(marks.x):
                self._place(index, marks)
        for key in self._unused:
            self._box_of(key[1]).removeItem(self._items.pop(key))
        self._ends_named = bool(chart.traces) and all(
            trace.item is not None and trace.style == "line" for trace in chart.traces
        )

    def _look(self, marks: Marks) -> tuple[QColor, str]:
        """The colour and the shape."""
        if (item := marks.trace.item) is not None:
            return self.looks.colour(item), self.looks.shape(item)
        colour = QColor(colours().text) if marks.colour is None else palette_colour(marks.colour)
        return colour, SHAPES[marks.shape]

    def _item(self, index: int, kind: str, make: Callable[[], Any], depth: int) -> Any:
        """The item for one part of a trace. Reusing the last chart's halves a redraw's time."""
        key = (index, kind)
        self._unused.discard(key)
        if key not in self._items:
            self._items[key] = make()
            self._items[key].setZValue(depth)
            self._box_of(kind).addItem(self._items[key], ignoreBounds=True)
        return self._items[key]

    def _box_of(self, kind: str) -> Any:
        return self._unclipped if kind == "points" else self.box

    def _place(self, index: int, marks: Marks) -> None:
        trace, x, y, (colour, shape) = marks.trace, marks.x, marks.y, self._look(marks)
        known, marked = np.isfinite(y), trace.marked()
        if trace.style == "bars":
            self._item(index, "bars", _new_bars, 0).setOpts(
                x=x,
                height=np.where(known, y, 0),
                width=self.chart.bar_width * 0.94,
                brush=faded(colour, 0.3 if trace.published else 0.88),
                pen=pg.mkPen(None),
            )
        if trace.style.startswith("line"):
            thickness = (1.8 if len(self.chart.traces) <= _MOST_NAMES else 1.0) * self.zoom
            stroke = pen(colour, thickness, trace.published)
            drawn = extremes(x, y, 2 * len(x) // _MOST_POINTS)
            self._item(index, "line", Stroke, 2).place(*drawn, stroke, "finite")
        (left, right), (bottom, top) = self.box.state["viewRange"]
        inside = marked & (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
        if trace.style != "bars" and inside.any():
            few = len(x) <= (1 if trace.style == "line" else 60)
            surface, size = QColor(colours().surface), 10 if few else 6
            self._item(index, "points", pg.ScatterPlotItem, 4).setData(
                x=x[inside],
                y=y[inside],
                symbol=unit_shape(shape),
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

    def _x_ticks(self) -> Ticks:
        if self.chart.categories:
            return list(enumerate(self.chart.categories))
        low, high = self.box.state["viewRange"][0]
        return round_ticks(low, high, self.width() / (95 * self.zoom), self.chart.whole_x)

    def _y_ticks(self) -> Ticks:
        low, high = self.box.state["viewRange"][1]
        return round_ticks(low, high, min(7, (self.height() - 3 * self.line) / (2 * self.line)))

    def margins(self, room: QRectF) -> QMarginsF:
        chart = self.chart
        entries = map(self._legend_entry, [] if self._ends_named else chart.legend())
        rows = max(3, int(0.4 * room.height() / self.line))
        self._legend = Legend(entries, room.width(), self.small, rows)
        top = self._legend.height + (self.line + 3 if chart.bands else self.line / 2)
        self._y_label = self.fitted_label(chart.y_label, room.height() - top + self.line / 2)
        left = max(self.left_margin(self._y_ticks(), self._y_label), 3 * self.line)
        right = 4.0
        if self._ends_named:
            names = max(text_width(trace.name, self.small, True) for trace in chart.traces)
            right = min(names, room.width() / 6) + 1.5 * self.line
        ticks = self._x_ticks()
        self._slanted = bool(chart.categories) and self.needs_slant(ticks, room.width() - left)
        return QMarginsF(left, top, right, self.bottom_margin(ticks, self._slanted, chart.x_label))

    def _legend_entry(self, marks: Marks) -> LegendEntry:
        trace, (colour, shape) = marks.trace, self._look(marks)
        if trace.style == "bars":
            return LegendEntry(trace.name, faded(colour, 0.3 if trace.published else 1))
        shape = "" if trace.style == "line" else shape
        return LegendEntry(trace.name, colour, shape, trace.style != "points", trace.published)

    def paint_under(self, painter: QPainter) -> None:
        chart, area = self.chart, self.area
        self.paint_bands(painter, chart.bands, colours().raised)
        painter.setPen(pen(faded(colours().faint, 0.5), 1, True))
        for x in (self.x_at(x) // 1 + 0.5 for x in chart.boundaries):
            if area.left() < x < area.right():
                painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        self.paint_y_axis(painter, self._y_ticks(), self._y_label, grid=True)
        self.paint_x_axis(painter, self._x_ticks(), self._slanted, chart.x_label)
        for level in chart.levels.values():
            if area.top() <= self.y_at(level) <= area.bottom():
                self.rule(painter, self.y_at(level), colours().faint, dashed=True)
        self._legend.paint(painter, self.room().topLeft())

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
        for place, text in self.label_places():
            write(painter, place, text, colours().text, self.small, CENTRE)

    def label_places(self) -> list[tuple[QRectF, str]]:
        """Each label above its point, clear of the labelled points and of the lower labels."""
        reach = _REACH * self.zoom
        labels = sorted(self.chart.labels, key=lambda label: label[1])
        taken = [
            QRectF(self.x_at(x) - reach, self.y_at(y) - reach, 2 * reach, 2 * reach)
            for x, y, _ in labels
        ]
        found = []
        for x, y, text in labels:
            width = text_width(text, self.small) + 4
            place = QRectF(self.x_at(x) - width / 2, self.y_at(y) - self.line, width, self.line)
            while tops := [other.top() for other in taken if other.intersects(place)]:
                place.moveBottom(min(tops) - 1)
            if place.top() >= self.area.top() - self.line:
                taken.append(place)
                found.append((place, text))
        return found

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
            colour, shape = self._look(marks)
            centre = QPointF(x + 0.6 * self.line, y)
            painter.fillPath(shape_path(shape, centre, 0.7 * self.line), colour)
            left = x + 1.2 * self.line
            place = QRectF(left, y - self.line / 2, self.width() - left, self.line)
            write(painter, place, marks.trace.name, colours().text, self.small, bold=True)

    def places(self, name: str) -> list[Place]:
        """A phase, a category or a trace. A trace's name need not include its "(n = …)"."""
        chart = self.chart
        found = self.band_places(chart.bands, name)
        if name in chart.categories:
            x = list(chart.categories).index(name)
            below = 3 if self._slanted else self.line + 5
            found.append(self.across(x - 0.5, x + 0.5).adjusted(0, 0, 0, below))
        for marks in self.drawn_marks():
            if name in (marks.trace.name, marks.trace.name.partition(" (n = ")[0]):
                found += self._trace_places(marks)
        return found

    def drawn_marks(self) -> list[Marks]:
        return self._marks

    def _trace_places(self, marks: Marks) -> list[Place]:
        x, y = extremes(marks.x, marks.y, 2 * len(marks.x) // _MOST_POINTS)
        known = np.isfinite(y)
        points = list(map(QPointF, self.x_at(x[known]).tolist(), self.y_at(y[known]).tolist()))
        if marks.trace.style.startswith("line"):
            return [QPolygonF(points)]
        if marks.trace.style == "bars":
            half = (self.x_at(self.chart.bar_width) - self.x_at(0)) / 2
            foot = min(self.y_at(0), self.area.bottom())
            bars = (QRectF(p.x() - half, p.y(), 2 * half, foot - p.y()) for p in points)
            return [bar.normalized().adjusted(-2, -5 * self.zoom, 2, 2) for bar in bars]
        reach = QPointF(_REACH, _REACH) * self.zoom
        return [QRectF(point - reach, point + reach) for point in points]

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
