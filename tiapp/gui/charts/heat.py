"""Heat maps, whose cells can be chosen by mouse or keys."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from tiapp.charts import Heat
from tiapp.charts.style import ramp
from tiapp.gui.charts.canvas import Canvas, Place, Ticks, thinned
from tiapp.gui.painting import CENTRE, RIGHT, pen, rounded, text_width, write
from tiapp.gui.theme import DARK, colours, ink_on

_MOST_TILES = 600  # a larger map is drawn as one image
_MOST_NAMES = 100
_MOST_ROWS = 2000  # in an image; more are averaged
_MOVES = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
}


def colour_map(diverging: bool) -> pg.ColorMap:
    return pg.ColorMap(None, ramp(diverging, colours() is DARK))


class HeatCanvas(Canvas):
    chart: Heat
    cell_clicked = Signal(int, int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.box.invertY(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._shades = np.zeros((0, 0, 4), np.uint8)  # [row, column, RGBA]
        self._range = (0.0, 1.0)
        self._slanted = False
        self._cursor = (0, 0)

    def prepare(self) -> None:
        chart = self.chart
        self._range = low, high = chart.limits()
        shares = (np.asarray(chart.values, float) - low) / ((high - low) or 1)
        if len(shares) > _MOST_ROWS:
            starts = np.linspace(0, len(shares), _MOST_ROWS + 1).astype(int)
            shares = np.add.reduceat(shares, starts[:-1]) / np.diff(starts)[:, None]
        self._shades = colour_map(chart.diverging).map(np.nan_to_num(shares))
        self._shades[np.isnan(shares)] = 0
        rows, columns = max(len(chart.rows), 1), max(len(chart.columns), 1)
        self._cursor = (min(self._cursor[0], rows - 1), min(self._cursor[1], columns - 1))
        self.set_range((0, columns), (0, rows))

    def _ticks(self) -> tuple[Ticks, Ticks]:
        """Every column and row or, of very many, as many as could be read."""
        columns, rows = (
            [(k + 0.5, names[k]) for k in range(0, len(names), 1 + len(names) // _MOST_NAMES)]
            for names in (self.chart.columns, self.chart.rows)
        )
        return columns, rows

    def margins(self, room: QRectF) -> QMarginsF:
        columns, rows = self._ticks()
        left = self.left_margin(rows, self.chart.y_label)
        self._slanted = self.needs_slant(columns, room.width() - left)
        bottom = self.bottom_margin(columns, self._slanted, self.chart.x_label)
        top = self.line + 6 if self.chart.value_label else 2
        tallest = max((room.width() - left) / max(len(columns), 1), 3 * self.line) * len(rows)
        return QMarginsF(left, top, 0, max(bottom, room.height() - top - tallest))

    def cell_area(self, row: int, column: int) -> QRectF:
        corner = QPointF(self.x_at(column), self.y_at(row))
        return QRectF(corner, QPointF(self.x_at(column + 1), self.y_at(row + 1)))

    def places(self, name: str) -> list[Place]:
        """A row, a column, or a cell named by its row and then its column, as BD is."""
        rows, columns = list(self.chart.rows), list(self.chart.columns)
        found: list[Place] = []
        if name in rows:
            cell = self.cell_area(rows.index(name), 0)
            found.append(QRectF(0, cell.top(), self.area.right(), cell.height()))
        if name in columns:
            found.append(self.across(columns.index(name), columns.index(name) + 1))
        for index, row in enumerate(rows):
            rest = name.removeprefix(row).removeprefix(", ")
            if name.startswith(row) and rest in columns:
                found.append(self.cell_area(index, columns.index(rest)))
        return found

    def paint_under(self, painter: QPainter) -> None:
        chart = self.chart
        columns, rows = self._ticks()
        pitch = self.area.height() / max(len(rows), 1)
        self.paint_x_axis(painter, columns, self._slanted, chart.x_label)
        named = thinned(rows, pitch, self.line * 0.85)
        self.paint_y_axis(painter, named, chart.y_label, marked=len(named) < len(chart.rows))
        if chart.value_label:
            self._paint_key(painter)
        if chart.values.size > _MOST_TILES:
            image = pg.functions.ndarray_to_qimage(self._shades, QImage.Format.Format_RGBA8888)
            painter.drawImage(self.area, image)
        elif self._shades.size:
            self._paint_tiles(painter)
        if self.hasFocus():
            rounded(painter, self.cell_area(*self._cursor), 3, None, pen(colours().text, 2))

    def _paint_tiles(self, painter: QPainter) -> None:
        tile = self.cell_area(0, 0)
        width, height = tile.width(), tile.height()
        gap = 1.0 if min(width, height) > 9 else 0.0
        tile.adjust(gap, gap, -gap, -gap)
        known = np.argwhere(self._shades[..., 3])
        cells = [(r, c, self.chart.text(self.chart.values[r, c])) for r, c in known]
        widest = max((text_width(text, self.small) for *_, text in cells), default=0)
        legible = widest <= width - 3 and height >= self.line * 0.85
        spare = min(width / (widest or 1), height / self.line) / 2.5
        size = self.small * min(max(int(spare * 4) / 4, 1), 1.5)  # larger in large cells
        for row, column, text in cells:
            place = tile.translated(column * width, row * height)
            colour = QColor(*self._shades[row, column].tolist())
            if legible:
                rounded(painter, place, 3 * gap, colour)
                write(painter, place, text, ink_on(colour), size, CENTRE)
            else:
                painter.fillRect(place, colour)

    def _paint_key(self, painter: QPainter) -> None:
        """One line high. pyqtgraph's `ColorBarItem` needs an axis and a label beneath it."""
        low, high = (self.chart.text(value) for value in self._range)
        top, muted = self.room().top(), colours().muted
        right = self.width() - text_width(high, self.small) - 4
        length = min(80 * self.zoom, self.width() / 6)
        bar = QRectF(right - length, top + self.line * 0.27, length, self.line * 0.46)
        painter.fillRect(
            bar, colour_map(self.chart.diverging).getGradient(bar.topLeft(), bar.topRight())
        )
        write(painter, QRectF(0, top, self.width(), self.line), high, muted, self.small, RIGHT)
        write(painter, QRectF(0, top, bar.left() - 4, self.line), low, muted, self.small, RIGHT)
        room = bar.left() - text_width(low, self.small) - 12
        write(painter, QRectF(0, top, room, self.line), self.chart.value_label, muted, self.small)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        place = self.box.mapSceneToView(point)
        row, column = int(np.floor(place.y())), int(np.floor(place.x()))
        inside = 0 <= row < len(self.chart.rows) and 0 <= column < len(self.chart.columns)
        return (row, column) if inside else None

    def tip(self, point: QPointF) -> str:
        chart, cell = self.chart, self._cell_at(point)
        if cell is None or np.isnan(chart.values[cell]):
            return ""
        names = (
            f"{chart.y_label} {chart.rows[cell[0]]}",
            f"{chart.x_label} {chart.columns[cell[1]]}",
        )
        value = f"{chart.value_label} {self.chart.text(chart.values[cell])}"
        return "\n".join(line.strip() for line in (*names, value))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        cell = self._cell_at(event.position())
        if cell and event.button() == Qt.MouseButton.LeftButton:
            self._cursor = cell
            self.cell_clicked.emit(*cell)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key: Any = event.key()
        if key in _MOVES:
            moved = np.clip(
                np.add(self._cursor, _MOVES[key]), 0, np.subtract(self.chart.values.shape, 1)
            )
            self._cursor = (int(moved[0]), int(moved[1]))
            self.viewport().update()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self._shades.size:
            self.cell_clicked.emit(*self._cursor)
        else:
            event.ignore()
