"""The premises as a picture: an arrow runs from each better item to the worse."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from tiapp.design import Series
from tiapp.gui.looks import Looks
from tiapp.gui.painting import CENTRE, pen, rounded, write
from tiapp.gui.theme import colours

_LARGEST = 40.0  # of a token
_CAPTION = 15.0
_RING_ITEMS = 12


class PremiseDiagram(QWidget):
    clicked = Signal(int)  # an item

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Diagram of the premises")
        self.setMinimumHeight(90)
        self._series: Series | None = None
        self._looks = Looks()
        self._selected = -1

    def sizeHint(self) -> QSize:
        return QSize(280, 130)

    def show_series(self, series: Series, looks: Looks, selected: int = -1) -> None:
        self._series, self._looks, self._selected = series, looks, selected
        self.setAccessibleDescription("; ".join(" over ".join(chain) for chain in series.chains))
        self.update()

    def places(self) -> tuple[list[QPointF], float, float]:
        """The centre of each item, the size of a token, and the width of a caption (0 for none)."""
        assert self._series
        series, area = self._series, QRectF(self.rect()).adjusted(2, 6, -2, -6)
        count = len(series.names)
        caption = 0 if all(map(self._looks.shows_name, range(count))) else _CAPTION
        if self._is_ring():
            size = min(_LARGEST, (area.height() - caption) / max(2.6, count / 2.2))
            down = (area.height() - caption - size) / 2
            across = min(area.width() / 2 - size, down * max(1.3, count / 3))
            turns = [2 * math.pi * item / count for item in range(count)]
            lowest = max(-math.cos(turn) for turn in turns)
            top = area.top() + size / 2
            points = [
                QPointF(
                    area.center().x() + across * math.sin(turn),
                    top + 2 * down * (1 - math.cos(turn)) / (1 + lowest),
                )
                for turn in turns
            ]
            return points, size, 70 if caption else 0
        lengths = _row_lengths(series)
        size, columns = _best_grid(lengths, area, caption)
        if caption and size < 14:
            caption, (size, columns) = 0, _best_grid(lengths, area, 0)
        lines = sum(math.ceil(length / columns) for length in lengths)
        across = min(area.width() / columns, 110)
        down = min(area.height() / lines, 2.4 * size + caption)
        left = area.center().x() - across * (columns - 1) / 2
        top = area.center().y() - down * (lines - 1) / 2 - caption / 2
        points = []
        for length in lengths:
            for place in range(length):
                line, column = divmod(place, columns)
                column = columns - 1 - column if line % 2 else column  # a long list snakes
                points.append(QPointF(left + column * across, top + line * down))
            top += math.ceil(length / columns) * down
        return points, size, across - 4 if caption else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._series:
            return
        points, size, caption = self.places()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            boxes = [QRectF(p.x() - size / 2, p.y() - size / 2, size, size) for p in points]
            if 0 <= self._selected < len(boxes):
                rounded(painter, boxes[self._selected].adjusted(-4, -4, 4, 4), 7, colours().wash)
            for better, worse in self._series.premises:
                start, stop = points[better], points[worse]
                stacked = start.x() == stop.x() or start.y() == stop.y()
                direct = self._is_ring() or (worse == better + 1 and stacked)
                path = _arrow_path(start, stop, size, _CAPTION if caption else 0, direct)
                _paint_arrow(painter, path, size, colours().faint if direct else colours().accent)
            for item, box in enumerate(boxes):
                self._looks.paint_token(painter, box, item, named=size >= 18)
                if caption and not self._looks.shows_name(item):
                    under = QRectF(box.center().x() - caption / 2, box.bottom(), caption, _CAPTION)
                    write(painter, under, self._series.names[item], colours().text, 0.85, CENTRE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._series:
            points, size, _ = self.places()
            for item, point in enumerate(points):
                if (point - event.position()).manhattanLength() <= size * 0.7:
                    self.clicked.emit(item)

    def _is_ring(self) -> bool:
        assert self._series
        chains, names = self._series.chains, self._series.names
        return chains == ((*names, names[0]),) and len(names) <= _RING_ITEMS


def _row_lengths(series: Series) -> list[int]:
    """How many items each chain is the first to name."""
    seen: set[str] = set()
    lengths = []
    for chain in series.chains:
        lengths.append(len(set(chain) - seen))
        seen.update(chain)
    return [length for length in lengths if length]


def _best_grid(lengths: Sequence[int], area: QRectF, caption: float) -> tuple[float, int]:
    """The token size and the number of columns that suit the area best."""

    def size(columns: int) -> float:
        lines = sum(math.ceil(length / columns) for length in lengths)
        gap = 1.45 if len(lengths) == 1 else 1.9  # links run between the rows
        return min(_LARGEST, area.width() / columns / 1.6, (area.height() / lines - caption) / gap)

    widest = max(lengths)
    best = widest if size(widest) >= 18 else max(range(widest, 0, -1), key=size)
    return max(size(best), 3.0), best


def _arrow_path(
    start: QPointF, stop: QPointF, size: float, caption: float, direct: bool
) -> QPainterPath:
    clear, way = size * 0.56, stop - start
    if direct:
        unit = way / math.hypot(way.x(), way.y())
        down, up = unit.y() > 0.7, unit.y() < -0.7
        path = QPainterPath(start + unit * (clear + (caption if down else 0)))
        path.lineTo(stop - unit * (clear + (caption if up else 0)))
        return path
    # Out of the top or bottom of each token, so that the arrow runs between the rows.
    leave, arrive = (1 if way.y() > 0 else -1), (1 if way.y() < 0 else -1)
    start = start + QPointF(0, clear + caption if leave > 0 else -clear)
    stop = stop + QPointF(0, clear + caption if arrive > 0 else -clear)
    reach = size * 0.7 if leave == arrive else max(abs(stop.y() - start.y()), size * 0.4)
    path = QPainterPath(start)
    path.cubicTo(start + QPointF(0, leave * reach), stop + QPointF(0, arrive * reach), stop)
    return path


def _paint_arrow(painter: QPainter, path: QPainterPath, size: float, colour: str) -> None:
    painter.strokePath(path, pen(colour, 1.5))
    head = max(3.0, size * 0.17)
    painter.save()
    painter.translate(path.pointAtPercent(1))
    painter.rotate(-path.angleAtPercent(path.percentAtLength(max(0.0, path.length() - head))))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon([QPointF(1, 0), QPointF(-head, head * 0.6), QPointF(-head, -head * 0.6)])
    painter.restore()
