"""The timeline: a lane of phases and errors for each agent, and a handle to drag."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy

from tiapp.gui.looks import shape_path
from tiapp.gui.painting import CENTRE, error_ticks, metrics, pen, rounded, text_width, write
from tiapp.gui.state.scene import Run, Scene, brief
from tiapp.gui.theme import colours, faded
from tiapp.gui.widgets import plain_tip
from tiapp.gui.wording import describe

_EDGE = 7  # room for the handle at either end
_LEAST_GAP = 24  # between the marks of sessions or lists, on average


class Timeline(QAbstractSlider):
    """`valueChanged` is sent only when the user moves it."""

    def __init__(self) -> None:
        super().__init__()
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._runs: list[Run] = []
        self._scale = 1.0
        self._fit()

    def set_scale(self, scale: float) -> None:
        self._scale = scale
        self._fit()

    def show_scenes(self, scenes: Sequence[Scene]) -> None:
        self._runs = [scene.run for scene in scenes]
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setRange(0, max((run.extent for run in self._runs), default=1))
                self.setPageStep(max(10, self.maximum() // 20))
                self.setValue(max((scene.trial for scene in scenes), default=0))
        self._fit()
        self.update()

    def x_at(self, trial: float) -> float:
        return _EDGE + trial / max(self.maximum(), 1) * (self.width() - 2 * _EDGE)

    def _trial_at(self, x: float) -> int:
        share = (x - _EDGE) / (self.width() - 2 * _EDGE)
        return round(min(max(share, 0), 1) * self.maximum())

    @property
    def _lane(self) -> float:
        return metrics(self._scale).height() + 9 * self._scale

    def _fit(self) -> None:
        self.setFixedHeight(round(max(1, len(self._runs)) * (self._lane + 2) + 6))

    def paintEvent(self, event: QPaintEvent) -> None:
        c, x = colours(), self.x_at(self.value())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, run in enumerate(self._runs):
                top = 6 + index * (self._lane + 2)
                self._paint_lane(painter, run, QRectF(0, top, self.width(), self._lane), x)
            painter.setPen(pen(c.accent, 2 * self._scale))
            painter.drawLine(QLineF(x, 5, x, self.height()))
            painter.setPen(pen(c.text if self.hasFocus() else c.surface, 1.5))
            painter.setBrush(QColor(c.accent))
            painter.drawEllipse(QPointF(x, 6), 5.2, 5.2)

    def _paint_lane(self, painter: QPainter, run: Run, lane: QRectF, now: float) -> None:
        c, small, tick = colours(), 0.85 * self._scale, 5 * self._scale
        stretches = [(band.label, band.start, band.stop) for band in run.bands]
        if not run.finished:
            stretches.append(("not run yet", run.length, run.extent))
        drawn = -1.0
        for label, start, stop in stretches:
            left, right = self.x_at(start), self.x_at(stop)
            if right - drawn < 2:
                continue
            drawn = right
            place = QRectF(left, lane.top(), max(right - left - 1.5, 1), lane.height())
            rounded(painter, place, 4, c.border if start >= run.length else faded(c.strong, 0.35))
            if left < now:
                past = QRectF(left, lane.top(), min(place.width(), now - left), lane.height())
                rounded(painter, past, 4, faded(c.accent, 0.2))
            if place.width() < text_width(label, small):
                label = brief(label)
            if place.width() >= min(text_width(label, small) + 2 * tick, 3 * lane.height()):
                ink = c.text if left < now else c.muted
                write(painter, place.adjusted(0, 0, 0, -tick + 1), label, ink, small, CENTRE)
        for key, ink, width in (("session", c.muted, 1), ("list", c.text, 2)):
            marks = _marks(run, key, self.x_at(1) - _EDGE)
            painter.setPen(pen(ink, width * self._scale))
            painter.drawLines([QLineF(x, lane.top(), x, lane.bottom()) for x in marks])
        ticks = _ticks(run, self.x_at(1) - _EDGE, lane.bottom(), tick)
        shown = bisect_right(ticks, now + 1, key=QLineF.x1)
        for part, opacity in ((ticks[:shown], 1.0), (ticks[shown:], 0.3)):
            painter.setPen(pen(faded(c.bad, opacity), self._scale))
            painter.drawLines(part)
        for trial, _ in run.interventions:
            centre = QPointF(self.x_at(trial), lane.top() + 2)
            painter.fillPath(shape_path("diamond", centre, 11), QColor(c.warning))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if self.isSliderDown():
            self.setValue(self._trial_at(x))
            return
        near = [
            describe(step, run.design)
            for run in self._runs
            for trial, step in run.interventions
            if abs(self.x_at(trial) - x) < 7
        ]
        trial = self._trial_at(x)
        places = (run.place(trial) for run in self._runs if 0 < trial <= run.length)
        self.setToolTip(plain_tip("\n".join(dict.fromkeys(near or places)) or f"Trial {trial:,}"))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)


@lru_cache(maxsize=4)
def _marks(run: Run, key: str, pitch: float) -> list[float]:
    """Where a new session or list begins: nowhere, if so many do that they would run together."""
    starts = run.changes(key)
    crowded = len(starts) * _LEAST_GAP > run.length * pitch
    return [] if crowded else [_EDGE + start * pitch - 0.75 for start in starts.tolist()]


@lru_cache(maxsize=2)
def _ticks(run: Run, pitch: float, foot: float, rise: float) -> list[QLineF]:
    return error_ticks(run.error_trials, pitch, _EDGE, foot, rise)
