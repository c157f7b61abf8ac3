"""What every kind of chart shares: a pyqtgraph view with a title, axes and a note round it.

The axes are painted here because pyqtgraph's `AxisItem` cannot slant or shorten a long name, and
reads labels as HTML. A frame takes the same time with either (tests/benchmarks/window.py).
"""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPolygonF
from PySide6.QtWidgets import QToolTip, QWidget

from tiapp.charts import Band, Range
from tiapp.gui.looks import Looks
from tiapp.gui.painting import (
    CENTRE,
    RIGHT,
    metrics,
    pen,
    text_width,
    wrapped_height,
    write,
    write_wrapped,
)
from tiapp.gui.theme import colours
from tiapp.gui.widgets import plain_tip

Ticks = list[tuple[float, str]]
Place = QRectF | QPolygonF  # a part of a picture: an area, or a curve
_PROJECTED = 1.26  # type enlarged so much is for a room, and so is written at full contrast
MENU_ROOM = 28  # kept clear for the button at the top right


def round_ticks(low: float, high: float, most: float, whole: bool = False) -> Ticks:
    """About `most` round numbers from `low` to `high`, or fewer."""
    rough = (high - low) / max(most, 2)
    if not 0 < rough < math.inf:
        return []
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * k for k in (1, 2, 2.5, 5, 10) if power * k >= rough * 0.999)
    if whole:
        step = 2 if step == 2.5 else max(step, 1)
    digits = len(f"{step:.12f}".rstrip("0").partition(".")[2])
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(k * step, f"{k * step:,.{digits}f}".replace("-", "−")) for k in counts]


def thinned(ticks: Ticks, pitch: float, needed: float) -> Ticks:
    """Every tick, or every second or third, so that each has the room it needs."""
    return ticks[:: max(1, math.ceil(needed / max(pitch, 1e-3)))]


class Canvas(pg.GraphicsView):
    """The scene is in pixels, and `box` is the part of it that shows data."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, background=None)
        self.chart: Any = None
        self.looks = Looks()
        self.zoom = 1.0  # the scale of type and lines
        self.area = QRectF(0, 0, 1, 1)
        # Qt's index would keep an unclipped item that changed size, even after its deletion.
        self.scene().setItemIndexMethod(pg.GraphicsScene.ItemIndexMethod.NoIndex)
        self._boxes: list[Any] = []
        self.box = self.add_box()
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)  # `draw` asks, once
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(False)
        self.setAntialiasing(True)

    def add_box(self) -> Any:
        """A layer for items, above the earlier ones, with the same area and range."""
        box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        box.disableAutoRange()
        self.scene().addItem(box)
        self._boxes.append(box)
        return box

    def draw(self, chart: Any) -> None:
        self.chart = chart
        self.prepare()
        self.arrange()
        self.viewport().update()

    def export(self, painter: QPainter) -> None:
        """Paint at the painter's own resolution, with markers as shapes and not as pixmaps."""
        self.resizeEvent(None)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        items = [item for item in self.scene().items() if hasattr(item, "setExportMode")]
        for item in items:
            item.setExportMode(True, {"antialias": True, "painter": painter})
        self.render(painter, QRectF(self.rect()), self.rect())
        for item in items:
            item.setExportMode(False)

    # What each kind of chart supplies.

    def prepare(self) -> None:
        """Bring the view's range and items up to date with the chart."""

    def margins(self, room: QRectF) -> QMarginsF:
        """How much of `room` the axes and legend need."""
        raise NotImplementedError

    def paint_under(self, painter: QPainter) -> None:
        """Paint in pixels, beneath the items."""

    def paint_over(self, painter: QPainter) -> None:
        """Paint in pixels, above the items."""

    def tip(self, point: QPointF) -> str:
        return ""

    def places(self, name: str) -> list[Place]:
        """Where the curves, rows, columns or cells of this name are drawn."""
        return []

    # Geometry.

    @property
    def ink(self) -> str:
        """The colour of the axes' words."""
        return colours().text if self.zoom >= _PROJECTED else colours().muted

    def across(self, start: float, stop: float) -> QRectF:
        """A stretch of x, at the data's full height."""
        corner = QPointF(self.x_at(start), self.area.top())
        return QRectF(corner, QPointF(self.x_at(stop), self.area.bottom())) & self.area

    def band_places(self, bands: Sequence[Band], name: str) -> list[Place]:
        found = (self.across(band.start, band.stop) for band in bands if band.label == name)
        return [place.adjusted(0, -self.line - 2, 0, 0) for place in found if place.isValid()]

    @property
    def small(self) -> float:
        return 0.88 * self.zoom

    @property
    def line(self) -> float:
        """The height of a line of small text."""
        return metrics(self.small).height()

    def set_range(self, x: Range, y: Range) -> None:
        if [list(x), list(y)] != self.box.state["targetRange"]:
            for box in self._boxes:
                box.setRange(xRange=x, yRange=y, padding=0)

    def widest(self, ticks: Ticks) -> float:
        return max((text_width(text, self.small) for _, text in ticks), default=0)

    def x_at(self, x: Any) -> Any:
        low, high = self.box.state["viewRange"][0]
        return self.area.left() + (x - low) / (high - low) * self.area.width()

    def y_at(self, y: Any) -> Any:
        low, high = self.box.state["viewRange"][1]
        share = (y - low) / (high - low)
        share = share if self.box.yInverted() else 1 - share
        return self.area.top() + share * self.area.height()

    def room(self) -> QRectF:
        """What the title and the note leave."""
        top = self._title_height() + 4 * self.zoom if self._title_height() else 0
        return QRectF(0, top, self.width(), self.height() - top - self._note_height())

    def arrange(self) -> None:
        room = self.room()
        area = room.marginsRemoved(self.margins(room))
        size = max(round(area.width()), 8), max(round(area.height()), 8)
        area = QRectF(round(area.left()), round(area.top()), *size)
        if area != self.area:
            self.area = area
            for box in self._boxes:
                box.setGeometry(area)

    def _title_height(self) -> float:
        if not self.chart.title:
            return 0
        return self._wrapped(self.chart.title, self.width() - MENU_ROOM, self.zoom, 2)

    def _note_height(self) -> float:
        if not self.chart.note:
            return 0
        most = max(1, int(self.height() / 3 / self.line))
        return self._wrapped(self.chart.note, self.width(), self.small, most) + 4

    def _wrapped(self, text: str, width: float, size: float, most_lines: int) -> float:
        return min(wrapped_height(text, width, size), metrics(size).lineSpacing() * most_lines)

    # Axes.

    def needs_slant(self, ticks: Ticks, width: float) -> bool:
        """Whether named ticks, spread over `width`, are too long to stand side by side."""
        widest = self.widest(ticks)
        return widest > 2 * self.line and widest + 5 > width / max(len(ticks), 1)

    def bottom_margin(self, ticks: Ticks, slanted: bool, label: str) -> float:
        names = self._slant_length(ticks) * 0.72 + self.line * 0.6 if slanted else self.line
        return names + 5 + (self.line + 1 if label else 0)

    def _slant_length(self, ticks: Ticks) -> float:
        return min(self.widest(ticks), self.height() * 0.35)

    def paint_x_axis(self, painter: QPainter, ticks: Ticks, slanted: bool, label: str) -> None:
        top, muted = self.area.bottom() + 4, self.ink
        pitch = self.x_at(ticks[1][0]) - self.x_at(ticks[0][0]) if len(ticks) > 1 else 0
        length = self._slant_length(ticks)
        shown = thinned(ticks, pitch, self.line if slanted else self.widest(ticks) + 3)
        for x, text in shown:
            if len(shown) < len(ticks):  # say which one each name belongs to
                painter.setPen(pen(muted, self.zoom))
                painter.drawLine(QLineF(self.x_at(x), top - 4, self.x_at(x), top + 1))
            if slanted:
                painter.save()
                painter.translate(self.x_at(x), top + 3)
                painter.rotate(-45)
                place = QRectF(-length, -self.line / 2, length, self.line)
                write(painter, place, text, muted, self.small, RIGHT)
                painter.restore()
            else:
                width = text_width(text, self.small)
                left = min(max(self.x_at(x) - width / 2, 0), self.width() - width)
                write(painter, QRectF(left, top, width, self.line), text, muted, self.small)
        top = self.area.bottom() + self.bottom_margin(ticks, slanted, "")
        place = QRectF(self.area.left(), top, self.area.width(), self.line)
        write(painter, place, label, muted, self.small, CENTRE)

    def left_margin(self, ticks: Ticks, label: str) -> float:
        return min(self.widest(ticks), self.width() * 0.3) + 7 + self._label_width(label)

    def _label_width(self, label: str) -> float:
        return self.line * len(label.splitlines()) + 3 if label else 0

    def fitted_label(self, label: str, length: float) -> str:
        """A y label, broken near its middle into two lines if it is longer than `length`."""
        words = label.split()
        if len(words) < 2 or text_width(label, self.small) <= length:
            return label
        breaks = [(" ".join(words[:k]), " ".join(words[k:])) for k in range(1, len(words))]
        return "\n".join(min(breaks, key=lambda lines: max(map(len, lines))))

    def paint_y_axis(
        self, painter: QPainter, ticks: Ticks, label: str, grid: bool = False, marked: bool = False
    ) -> None:
        """Where some rows go unnamed, `marked` joins each name to its own."""
        left = max(0, self.area.left() - self.left_margin(ticks, label))
        start = left + self._label_width(label)
        for value, text in ticks:
            y = self.y_at(value)
            place = QRectF(start, y - self.line / 2, self.area.left() - 6 - start, self.line)
            write(painter, place, text, self.ink, self.small, RIGHT)
            if marked:
                painter.setPen(pen(self.ink, self.zoom))
                painter.drawLine(QLineF(self.area.left() - 5, y, self.area.left(), y))
            if grid:
                self.rule(painter, y, colours().strong if value == 0 else colours().border)
        top = self.area.top() - self.line / 2
        lines = label.splitlines()
        longest = max((text_width(line, self.small) for line in lines), default=0)
        length = min(longest, self.room().bottom() - top)
        painter.save()
        painter.translate(left, max(self.area.center().y(), top + length / 2))
        painter.rotate(-90)
        for index, line in enumerate(lines):
            place = QRectF(-length / 2, index * self.line, length, self.line)
            write(painter, place, line, self.ink, self.small, CENTRE)
        painter.restore()

    def rule(self, painter: QPainter, y: float, colour: QColor | str, dashed: bool = False) -> None:
        painter.setPen(pen(colour, 1, dashed))
        y = math.floor(y) + 0.5
        painter.drawLine(QLineF(self.area.left(), y, self.area.right(), y))

    def paint_bands(self, painter: QPainter, bands: Sequence[Band], shade: str | None) -> None:
        """Stretches of x, named above the data, with every other one shaded."""
        area = self.area
        for index, band in enumerate(bands):
            left = max(self.x_at(band.start), area.left())
            width = min(self.x_at(band.stop), area.right()) - left
            if width <= 0:
                continue
            if shade and index % 2:
                place = QRectF(
                    left, area.top() - self.line - 2, width, area.height() + self.line + 2
                )
                painter.fillRect(place, QColor(shade))
            if width >= min(text_width(band.label, self.small) + 2, 3 * self.line):
                place = QRectF(left + 1, area.top() - self.line - 1, width - 2, self.line)
                write(painter, place, band.label, self.ink, self.small, CENTRE)

    # Qt's calls.

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if getattr(self, "chart", None) is not None:
            self.arrange()
            self.viewport().update()

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, QColor(colours().surface))
        if self.chart is None:
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if height := self._title_height():
            place = QRectF(0, 0, self.width() - MENU_ROOM, height)
            write_wrapped(painter, place, self.chart.title, colours().text, self.zoom)
        if height := self._note_height():
            place = QRectF(0, self.height() - height + 4, self.width(), height - 4)
            write_wrapped(painter, place, self.chart.note, colours().muted, self.small)
        self.paint_under(painter)
        painter.restore()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if self.chart is not None:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_over(painter)
            painter.restore()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.chart is not None:
            point = QPointF(event.pos())
            text = self.tip(point) if self.area.contains(point) else self.chart.note
            QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return bool(super().viewportEvent(event))

    def wheelEvent(self, event: Any) -> None:
        """Ctrl and the wheel zoom a chart that allows it; the wheel alone scrolls the page."""
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()
