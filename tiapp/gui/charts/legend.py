"""A legend that flows in rows. pyqtgraph's is a fixed grid, and reads names as HTML."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from tiapp.gui.looks import shape_path
from tiapp.gui.painting import metrics, pen, text_width, write
from tiapp.gui.theme import colours


class LegendEntry(NamedTuple):
    name: str
    colour: QColor | None = None  # None for words alone
    shape: str = "square"  # "" for a line alone
    line: bool = False
    hollow: bool = False  # and its line is dashed


class Legend:
    """Lays out `entries` in rows of `width` pixels. Any beyond `most_rows` become an ellipsis."""

    def __init__(
        self, entries: Iterable[LegendEntry], width: float, size: float, most_rows: int = 3
    ) -> None:
        self.entries: list[tuple[QPointF, LegendEntry]] = []
        self._width, self._size, self._line = width, size, metrics(size).height()
        x, row, pitch = 0.0, 0, self._line + 2
        for entry in entries:
            needed, last_row = text_width(entry.name, size) + 2.3 * self._line, row + 1 == most_rows
            if x and x + needed > width - (self._line if last_row else 0):
                if last_row:
                    self.entries.append((QPointF(x, row * pitch), LegendEntry("…")))
                    break
                x, row = 0, row + 1
            self.entries.append((QPointF(x, row * pitch), entry))
            x += needed
        self.height = (row + 1) * pitch + 2 if self.entries else 0

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        line, c = self._line, colours()
        for offset, entry in self.entries:
            place = QRectF(offset.x(), offset.y(), self._width - offset.x(), line).translated(
                corner
            )
            if entry.colour is None:
                write(painter, place, entry.name, c.muted, self._size)
                continue
            centre, reach = place.topLeft() + QPointF(0.6 * line, line / 2), QPointF(0.55 * line, 0)
            if entry.line:
                painter.setPen(pen(entry.colour, 2 * self._size, entry.hollow))
                painter.drawLine(centre - reach, centre + reach)
            if entry.shape:
                path = shape_path(entry.shape, centre, 0.7 * line)
                painter.fillPath(path, QColor(c.surface) if entry.hollow else entry.colour)
                if entry.hollow:
                    painter.strokePath(path, pen(entry.colour, 1.4 * self._size))
            write(painter, place.adjusted(1.45 * line, 0, 0, 0), entry.name, c.text, self._size)
