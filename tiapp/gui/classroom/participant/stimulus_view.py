"""What the person sees: a cross, then the board, then what came of their choice."""

import math
import time
from enum import Enum, auto

from PySide6.QtCore import QLineF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tiapp.gui.looks import Looks
from tiapp.gui.painting import CENTRE, pen, rounded, write
from tiapp.gui.theme import colours

CROSS_MS, FEEDBACK_MS = 400, 700

_Key = Qt.Key
_KEYS = {
    2: {_Key.Key_Left: 0, _Key.Key_Right: 1, _Key.Key_1: 0, _Key.Key_2: 1},
    3: {_Key.Key_Left: 0, _Key.Key_Down: 1, _Key.Key_Up: 1, _Key.Key_Right: 2}
    | {_Key.Key_1: 0, _Key.Key_2: 1, _Key.Key_3: 2},
}
_ARROWS = {2: "←→", 3: "←↓→"}


class Showing(Enum):
    NOTHING = auto()
    CROSS = auto()
    BOARD = auto()
    FEEDBACK = auto()


class StimulusView(QWidget):
    chosen = Signal(int, float)  # the position, and the seconds since the board was first painted
    ready = Signal()  # the feedback has been seen

    def __init__(self) -> None:
        super().__init__()
        self.looks = Looks()
        self.showing = Showing.NOTHING
        self.board: tuple[int, ...] = ()
        self._onset: float | None = None  # NaN if the board was seen before a pause
        self._outcome = (0, 0, False)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._move_on)
        self.setAccessibleName("The board: choose with the arrow keys, or click a picture")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def offer(self, board: tuple[int, ...]) -> None:
        self.board = board
        self._show(Showing.CROSS, CROSS_MS)

    def give_feedback(self, position: int, rewarded: int, overruled: bool) -> None:
        """`rewarded` is 1, 0, or -1 on a probe. If `overruled`, another item was forced."""
        self._outcome, self._onset = (position, rewarded, overruled), None
        self._show(Showing.FEEDBACK, FEEDBACK_MS * (3 if overruled else 1))

    def pause(self) -> None:
        if self._onset is not None:
            self._onset = math.nan
        self._timer.stop()
        self.showing = Showing.NOTHING

    def reset(self, looks: Looks) -> None:
        self.looks, self._onset = looks, None

    def places(self) -> list[QRectF]:
        count = len(self.board)
        size = min(self.width() / 4.6, self.height() / 2.2)
        pitch, top = 1.4 * size, 0.44 * self.height() - size / 2
        left = (self.width() - size - pitch * (count - 1)) / 2
        return [QRectF(left + position * pitch, top, size, size) for position in range(count)]

    def _show(self, showing: Showing, milliseconds: int | None = None) -> None:
        self.showing = showing
        if milliseconds is not None:
            self._timer.start(milliseconds)
        self.setAccessibleDescription(self._verdict()[0] if showing is Showing.FEEDBACK else "")
        self.repaint()

    def _move_on(self) -> None:
        if self.showing is Showing.CROSS:
            self._show(Showing.BOARD)
            if self._onset is None:
                self._onset = time.perf_counter()
        else:
            self.ready.emit()

    def _choose(self, position: int | None) -> None:
        if self.showing is Showing.BOARD and position is not None and self._onset is not None:
            self.chosen.emit(position, time.perf_counter() - self._onset)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = _KEYS.get(len(self.board), {})
        if event.key() not in _KEYS[3]:
            event.ignore()
        elif not event.isAutoRepeat():
            self._choose(keys.get(_Key(event.key())))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        hits = (k for k, place in enumerate(self.places()) if place.contains(event.position()))
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose(next(hits, None))

    def _verdict(self) -> tuple[str, str]:
        c, (_, rewarded, overruled) = colours(), self._outcome
        verdicts = {1: ("✓ Reward", c.good), 0: ("✕ No reward", c.bad), -1: ("Noted", c.muted)}
        text, ink = verdicts[rewarded]
        return f"This time you are given this one.  {text}" if overruled else text, ink

    def paintEvent(self, event: QPaintEvent) -> None:
        c = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.showing is Showing.CROSS:
                x, y, arm = self.width() / 2, 0.44 * self.height(), 14
                painter.setPen(pen(c.muted, 3))
                painter.drawLines([QLineF(x - arm, y, x + arm, y), QLineF(x, y - arm, x, y + arm)])
            elif self.showing is not Showing.NOTHING:
                self._paint_board(painter)

    def _paint_board(self, painter: QPainter) -> None:
        answered, places = self.showing is Showing.FEEDBACK, self.places()
        size = places[0].width()
        for position, (item, place) in enumerate(zip(self.board, places, strict=True)):
            taken = answered and position == self._outcome[0]
            painter.setOpacity(0.3 if answered and not taken else 1)
            self.looks.paint_token(painter, place, item, named=False)
            painter.setOpacity(1)
            if taken:
                rim = 0.06 * size
                frame = place.adjusted(-rim, -rim, rim, rim)
                rounded(painter, frame, 0.2 * size, None, pen(self._verdict()[1], 5))
            elif not answered:
                below = QRectF(place.left(), place.bottom() + 0.1 * size, size, 0.16 * size)
                write(painter, below, _ARROWS[len(places)][position], colours().faint, 2, CENTRE)
        if answered:
            line = QRectF(0, places[0].bottom() + 0.16 * size, self.width(), 0.25 * size)
            write(painter, line, *self._verdict(), 2.6, CENTRE, bold=True)
