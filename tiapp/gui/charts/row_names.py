"""The names of a raster's blocks, each level with its own rows and joined to them by a line."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from tiapp.gui.painting import RIGHT, metrics, pen, text_width, write
from tiapp.gui.theme import colours

_MOST_COLUMNS = 3


class Row(NamedTuple):
    name: str
    top: float  # in pixels
    foot: float
    driven: bool
    urgency: int  # where not all can be named, the lowest go first

    @property
    def middle(self) -> float:
        return (self.top + self.foot) / 2


class RowNames:
    """Names that are too close for one column alternate between two or three."""

    def __init__(self, rows: Sequence[Row], size: float, widest: float) -> None:
        self._size, self._line = size, metrics(size).height()
        self._gap = 0.45 * self._line
        self._name_width = max((text_width(row.name, size, True) for row in rows), default=0)
        self._name_width = min(self._name_width, widest)
        most = max(1, min(_MOST_COLUMNS, int(widest / (self._name_width + self._gap))))
        self.columns = self._arranged(rows, most)
        if sum(map(len, self.columns)) < len(rows):
            self.columns = self._arranged(sorted(rows, key=lambda row: row.urgency), most)
        self.width = len(self.columns) * (self._name_width + self._gap)

    def _arranged(self, rows: Sequence[Row], most: int) -> list[list[Row]]:
        columns: list[list[Row]] = [[] for _ in range(most)]
        for row in rows:
            for column in columns:
                if all(abs(row.middle - other.middle) >= 0.78 * self._line for other in column):
                    column.append(row)
                    break
        return [column for column in columns if column]

    def paint(self, painter: QPainter, edge: float) -> None:
        """Paint them to the left of x = `edge`."""
        c = colours()
        for index, column in enumerate(self.columns):
            right = edge - self._gap - index * (self._name_width + self._gap)
            for row in column:
                y, ink = row.middle, c.text if row.driven else c.muted
                leader = pen(ink)
                leader.setStyle(Qt.PenStyle.DotLine)  # a solid one would lengthen a minus sign
                painter.setPen(leader)
                painter.drawLine(QLineF(right + 0.2 * self._line, y, edge, y))
                place = QRectF(0, y - self._line / 2, self._name_width, self._line)
                place.moveRight(right)
                write(painter, place, row.name, ink, self._size, RIGHT, bold=row.driven)
