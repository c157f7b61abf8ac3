"""A highlighter pen, drawn over the parts of a picture that a lesson's words name."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QMarginsF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from tiapp.gui.charts import ChartView
from tiapp.gui.classroom.series import SeriesView
from tiapp.gui.painting import pen, rounded
from tiapp.gui.theme import DARK, colours
from tiapp.gui.views.board import BoardView
from tiapp.gui.views.stack import StackView

_ON_LIGHT = {"words": "#ffe87a", "curve": "#ffedb0", "area": "#fff8d0"}
_ON_DARK = {"words": "#6b5a08", "curve": "#5c4e10", "area": "#38341e"}


def marker(under: str = "words") -> QColor:
    """The highlighter's colour. It is paler on a picture, or blue data would turn green."""
    return QColor((_ON_DARK if colours() is DARK else _ON_LIGHT)[under])


class Spotlight(QWidget):
    """Lies over its parent, whose views say where each name is drawn."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.names: Sequence[str] = ()
        self.scale = 1.0
        self._picture = parent
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def show_names(self, names: Sequence[str]) -> None:
        self.names = names
        for series in self._picture.findChildren(SeriesView):
            series.show_pairs(names)
        self.setVisible(bool(names))
        self.raise_()
        self.update()

    def places(self, name: str) -> list[QRectF | QPolygonF]:
        found = []
        # Not every QWidget: PySide would keep those that Qt made, even after they were deleted.
        kinds = BoardView, ChartView, SeriesView, StackView
        views: list[Any] = [view for kind in kinds for view in self._picture.findChildren(kind)]
        for view in views:
            if view.isVisible():
                corner = QPointF(view.mapTo(self._picture, QPoint()))
                # A frame that strayed outside would be left behind when the view alone is redrawn.
                inside = QRectF(view.rect()).marginsRemoved(QMarginsF(2, 2, 2, 2) * self.scale)
                for place in view.places(name):
                    kept = place & inside if isinstance(place, QRectF) else place
                    found.append(kept.translated(corner))
        return found

    def paintEvent(self, event: QPaintEvent) -> None:
        """The marker colours only the background, so that the data keep their own colours."""
        modes, dark = QPainter.CompositionMode, colours() is DARK
        places = [place for name in self.names for place in self.places(name)]
        areas = [place for place in places if isinstance(place, QRectF)]
        stroke = pen(marker("curve"), 11 * self.scale)
        stroke.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setCompositionMode(
                modes.CompositionMode_Lighten if dark else modes.CompositionMode_Darken
            )
            for place in places:
                if isinstance(place, QRectF):
                    rounded(painter, place, 4 * self.scale, marker("area"))
                else:
                    painter.setPen(stroke)
                    painter.drawPolyline(place)
            painter.setCompositionMode(modes.CompositionMode_SourceOver)
            for area in areas:
                thickness = min(4 * self.scale, max(1.5, min(area.width(), area.height()) / 14))
                rounded(painter, area, 4 * self.scale, None, pen("#ffc800", thickness))
