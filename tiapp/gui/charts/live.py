"""Plots of a run being played. The whole run is drawn once, and each frame uncovers more of it."""

from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from tiapp.charts import Marks
from tiapp.gui.charts.canvas import Place, Ticks
from tiapp.gui.charts.plot import PlotCanvas
from tiapp.gui.charts.values import LivePlot
from tiapp.gui.painting import error_ticks, pen
from tiapp.gui.theme import colours


class LiveCanvas(PlotCanvas):
    chart: LivePlot

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._drawn: tuple[object, ...] = ()
        self._layers: tuple[QPixmap, QPixmap] | None = None  # the bare axes, and the whole run
        self._layering = False

    def draw(self, chart: LivePlot) -> None:
        drawn = (chart.traces, self.looks, self.zoom, colours())
        if drawn == self._drawn:
            self.chart = chart
            self.viewport().update()
        else:
            self._drawn = drawn
            super().draw(chart)

    def arrange(self) -> None:
        super().arrange()
        self._layers = None

    def left_margin(self, ticks: Ticks, label: str) -> float:
        """At least as wide as "−0.00", so that stacked plots line up."""
        return super().left_margin([*ticks, (0, "−0.00")], label)

    def margins(self, room: QRectF) -> QMarginsF:
        """Always with room for an item's letter at the right, for the same reason."""
        margins = super().margins(room)
        margins.setRight(max(margins.right(), 2.4 * self.line))
        return margins

    def export(self, painter: QPainter) -> None:
        whole = self.chart
        self.draw(whole.so_far())
        super().export(painter)
        self.draw(whole)

    def ends(self) -> list[tuple[float, float]]:
        return [] if self._layering else [(self.chart.now, y) for y in self.chart.latest.tolist()]

    def drawn_marks(self) -> list[Marks]:
        return self.chart.so_far().marks

    def places(self, name: str) -> list[Place]:
        if name != "errors":
            return super().places(name)
        ticks = self.across(0, self.chart.now)
        ticks.setTop(ticks.bottom() - 9 * self.zoom)
        return [ticks.adjusted(0, 0, 0, 4)]

    def tip(self, point: QPointF) -> str:
        return super().tip(point) if point.x() <= self.x_at(self.chart.now) else ""

    def paint_over(self, painter: QPainter) -> None:
        area, pitch = self.area, self.x_at(1) - self.x_at(0)
        painter.setPen(pen(colours().bad, self.zoom))
        errors = self.chart.errors - self.chart.x_range[0]
        painter.drawLines(error_ticks(errors, pitch, area.left(), area.bottom() + 2, 7 * self.zoom))
        super().paint_over(painter)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._layers is None or self._layers[0].devicePixelRatio() != self.devicePixelRatioF():
            self._layers = self._draw_layers()
        bare, whole = self._layers
        marked = self.chart.traces[0].style == "points"
        edge = self.x_at(self.chart.now + 0.5 * marked)
        with QPainter(self.viewport()) as painter:
            for layer, left, width in ((whole, 0, edge), (bare, edge, self.width() - edge)):
                painter.setClipRect(QRectF(left, 0, width, self.height()))
                painter.drawPixmap(0, 0, layer)
            painter.setClipping(False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_ends(painter)

    def _draw_layers(self) -> tuple[QPixmap, QPixmap]:
        ratio, everything = self.devicePixelRatioF(), QRectF(self.rect())
        bare, whole = layers = QPixmap(self.size() * ratio), QPixmap(self.size() * ratio)
        for layer in layers:
            layer.setDevicePixelRatio(ratio)
        with QPainter(bare) as painter:
            self.drawBackground(painter, everything)
        self._layering = True
        with QPainter(whole) as painter:
            self.render(painter, everything, self.rect())
        self._layering = False
        return layers
