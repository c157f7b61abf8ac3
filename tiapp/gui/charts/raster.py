"""Spike rasters: time across, neurons down, with the input blocks enlarged and named."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QKeyEvent, QPainter
from PySide6.QtWidgets import QWidget

from tiapp.charts import Band, Range, Raster
from tiapp.charts.style import SPIKES
from tiapp.gui.charts.canvas import Canvas, Place, Ticks, round_ticks
from tiapp.gui.charts.legend import Legend, LegendEntry
from tiapp.gui.charts.row_names import Row, RowNames
from tiapp.gui.charts.values import LiveRaster
from tiapp.gui.painting import pen, rounded
from tiapp.gui.theme import colours, faded, palette_colour

_Y_LABEL = "Neuron"


class RasterCanvas(Canvas):
    """y runs from 0 to 1, and `_edges` says where each row of `_neurons` starts."""

    chart: Raster

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.by_onset = False
        self.box.invertY(True)
        self.box.setMouseEnabled(True, True)
        self.box.sigRangeChanged.connect(self.viewport().update)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._shape = (0, 0)
        self._names_width = 0.0
        self._neurons = self._edges = np.zeros(1, int)

    def prepare(self) -> None:
        firing, inputs = self.chart.firing, self.chart.inputs
        count = firing.shape[1]
        self._neurons = np.arange(count)
        if self.by_onset:
            start = self.chart.sort_from if isinstance(self.chart, LiveRaster) else 0
            fired = firing[start:, inputs:] > 0
            active = np.flatnonzero(fired.any(axis=0))
            if len(active):
                order = np.lexsort((fired.sum(axis=0)[active], fired.argmax(axis=0)[active]))
                self._neurons = np.r_[self._neurons[:inputs], inputs + active[order]]
        self._edges = self.chart.edges(len(self._neurons))
        if firing.shape != self._shape:
            neurons = self.box.state["viewRange"][1] if count == self._shape[1] else (0, 1)
            self._shape = firing.shape
            steps = max(len(firing), 1)
            self.box.setLimits(
                xMin=0, xMax=steps, yMin=0, yMax=1, minXRange=min(steps, 3), minYRange=2 / count
            )
            self.box.setRange(xRange=(0, steps), yRange=neurons, padding=0)

    def show_all(self) -> None:
        self.box.setRange(xRange=(0, max(self._shape[0], 1)), yRange=(0, 1), padding=0)

    def zoom_in(self) -> None:
        self.box.scaleBy(y=0.5)

    def margins(self, room: QRectF) -> QMarginsF:
        top = self._legend().height + (self.line + 2 if self.chart.periods else 0)
        bottom = self.bottom_margin([], False, self._x_label())
        height = room.height() - top - bottom
        self._names_width = self._row_names(lambda y: y * height, self.width() * 0.38).width
        return QMarginsF(self.left_margin([], _Y_LABEL), top, 1, bottom)

    def left_margin(self, ticks: Ticks, label: str) -> float:
        numbers = super().left_margin([(0, f"{self._shape[1]:,}")], label)
        return max(numbers, self._names_width + self.line + 5)

    def _x_label(self) -> str:
        return "Time step" if getattr(self.chart, "numbered", True) else ""

    def _span(self, block: Band) -> Range:
        stop = min(int(block.stop), self.chart.inputs)
        return self._edges[int(block.start)], self._edges[stop]

    def _row_names(
        self, pixel: Callable[[float], float], widest: float, view: Range = (0, 1)
    ) -> RowNames:
        """If not every block can be named, driven ones come first and idle items last."""
        driven = (self.chart.firing[:, : self.chart.inputs] == 2).any(axis=0)
        rows = []
        for block in self.chart.blocks:
            top, foot = self._span(block)
            if view[0] <= (top + foot) / 2 <= view[1]:
                on = bool(driven[int(block.start) : int(block.stop)].any())
                urgency = 0 if on else 1 if block.item is None else 2
                rows.append(Row(block.label, pixel(top), pixel(foot), on, urgency))
        return RowNames(rows, self.small, widest)

    def row_names(self) -> RowNames:
        return self._row_names(self.y_at, self._names_width + 1, self.box.state["viewRange"][1])

    def _y_ticks(self) -> Ticks:
        """Neurons beneath the blocks by number, leaving out any that would collide."""
        if self.by_onset:
            return []
        edges, inputs = self._edges, self.chart.inputs
        low, high = self.box.state["viewRange"][1]
        first, last = np.searchsorted(edges, (low, high))
        ticks: Ticks = []
        above = self.y_at(edges[inputs]) if inputs else -np.inf
        for n, text in round_ticks(max(first, inputs + 1), min(last, len(edges) - 1), 5, True):
            y = (edges[int(n) - 1] + edges[int(n)]) / 2
            if low <= y <= high and self.y_at(y) - above >= self.line * 0.85:
                ticks.append((y, text))
                above = self.y_at(y)
        return ticks

    def places(self, name: str) -> list[Place]:
        """A period, a block, or the "Recurrent" neurons beneath the blocks."""
        spans = [self._span(block) for block in self.chart.blocks if block.label == name]
        spans += [(self._edges[self.chart.inputs], 1)] if name == "Recurrent" else []
        left, right = self.area.left(), self.area.right()
        rows = [
            QRectF(QPointF(left, self.y_at(top)), QPointF(right, self.y_at(foot))) & self.area
            for top, foot in spans
        ]
        return [*rows, *self.band_places(self.chart.periods, name)]

    def paint_under(self, painter: QPainter) -> None:
        chart, area = self.chart, self.area
        low, high = self.box.state["viewRange"][0]
        self._legend().paint(painter, self.room().topLeft())
        self.paint_bands(painter, chart.periods, None)
        self.paint_y_axis(painter, self._y_ticks(), _Y_LABEL, marked=True)
        self.row_names().paint(painter, area.left())
        if self._x_label():
            ticks = round_ticks(low + 0.5, high + 0.5, area.width() / (45 * self.zoom), whole=True)
            self.paint_x_axis(painter, [(x - 0.5, n) for x, n in ticks], False, self._x_label())
        else:
            self.paint_x_axis(painter, [((low + high) / 2, "Time")], False, "")
        painter.setClipRect(area.adjusted(0, 0, 1, 1))
        for block in chart.blocks[::2]:
            top, foot = (self.y_at(self._edges[int(n)]) for n in (block.start, block.stop))
            painter.fillRect(QRectF(area.left(), top, area.width(), foot - top), colours().raised)
        self._paint_spikes(painter)
        self.rule(painter, self.y_at(self._edges[chart.inputs]), colours().strong)
        painter.setPen(pen(colours().strong))
        for period in chart.periods:
            x = int(self.x_at(period.start)) + 0.5
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        if isinstance(chart, LiveRaster) and chart.revealed is not None:
            x = self.x_at(chart.revealed)
            later = QRectF(x, area.top(), area.right() - x, area.height())
            painter.fillRect(later, faded(colours().surface, 0.88))
            painter.setPen(pen(colours().accent, 2 * self.zoom))
            painter.drawLine(later.topLeft(), later.bottomLeft())
        rounded(painter, area.translated(0.5, 0.5), 0, None, pen(colours().strong))

    def _paint_spikes(self, painter: QPainter) -> None:
        """A row of pixels that covers several neurons is darker the more of them fired.

        Enlarged, the rows are thicker and a lone spike is darker.
        """
        (left, right), (low, high) = self.box.state["viewRange"]
        first, last = max(0, int(left)), int(np.ceil(right))
        firing = self.chart.firing[first:last]
        if not firing.size:
            return
        rows = int(self.area.height() * self.devicePixelRatioF() / max(1, round(self.zoom)))
        bounds = np.searchsorted(self._edges, np.linspace(low, high, rows + 1), "right") - 1
        bounds = bounds.clip(0, len(self._neurons) - 1)
        starts = bounds[:-1] - bounds[0]
        shown = firing.T[self._neurons[bounds[0] : bounds[-1] + 1]]
        shown = np.ascontiguousarray(shown)
        fired = np.add.reduceat(shown > 0, starts, dtype=np.uint16)
        driven = np.maximum.reduceat(shown, starts) == 2
        share = fired / np.maximum(np.diff(bounds), 1)[:, None].astype(np.float32)
        opacity = (255 * share.clip(0, 1) ** (0.5 / max(1, self.zoom))).astype(np.uint32) << 24
        inks = (np.uint32(palette_colour(k).rgb() & 0xFFFFFF) for k in SPIKES.values())
        pixels = opacity | np.where(driven, *inks)
        image = pg.functions.ndarray_to_qimage(pixels, QImage.Format.Format_ARGB32)
        x = self.x_at(first)
        width = self.x_at(first + len(firing)) - x
        painter.drawImage(QRectF(x, self.area.top(), width, self.area.height()), image)

    def _legend(self) -> Legend:
        entries = [LegendEntry(name, palette_colour(index)) for name, index in SPIKES.items()]
        if self.by_onset:
            entries.append(LegendEntry("By onset, silent neurons left out"))
        return Legend(entries, self.width(), self.small)

    def tip(self, point: QPointF) -> str:
        chart, place = self.chart, self.box.mapSceneToView(point)
        if not chart.firing.size:
            return ""
        step = int(np.clip(place.x(), 0, len(chart.firing) - 1))
        near = self._neurons[self._row(point.y() - 1.5) : self._row(point.y() + 1.5) + 1]
        neuron = int(self._neurons[self._row(point.y())])
        if not chart.firing[step, neuron] and chart.firing[step, near].any():
            neuron = int(near[chart.firing[step, near].argmax()])
        state = ("silent", "fired by the network", "driven by input")[chart.firing[step, neuron]]
        describe = chart.describe if isinstance(chart, LiveRaster) else None
        about = describe(neuron) if describe else f"Neuron {neuron + 1:,}"
        return f"{about}\nOn this step: {state}"

    def _row(self, pixel: float) -> int:
        y = self.box.mapSceneToView(QPointF(0, pixel)).y()
        return int(np.clip(np.searchsorted(self._edges, y, "right") - 1, 0, len(self._neurons) - 1))

    def wheelEvent(self, event: Any) -> None:
        """Zoom in on neurons with the wheel (with Ctrl, where the page itself scrolls)."""
        if isinstance(self.chart, LiveRaster):
            centre = self.box.mapSceneToView(event.position())
            self.box.scaleBy(y=0.998 ** event.angleDelta().y(), center=centre)
        else:
            super().wheelEvent(event)

    def mouseDoubleClickEvent(self, event: Any) -> None:
        self.show_all()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        low, high = self.box.state["viewRange"][1]
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.box.translateBy(y=(high - low) * (0.2 if event.key() == Qt.Key.Key_Down else -0.2))
        else:
            event.ignore()
