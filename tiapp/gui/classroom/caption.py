"""The words under the picture, as large as will fit, and the row of beats above them."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QWidget

from tiapp.gui.classroom.spotlight import marker
from tiapp.gui.painting import CENTRE, metrics, rounded, text_width, write
from tiapp.gui.state.scene import Beat
from tiapp.gui.theme import colours, font
from tiapp.gui.widgets import plain_tip
from tiapp.lessons.slides import marked

_SHARES = (1.0, 0.92, 0.85, 0.78, 0.7, 0.62, 0.54, 0.46)  # of the full size of type


@dataclass(frozen=True)
class Words:
    title: str = ""
    text: str = ""
    question: str = ""
    warning: str = ""
    highlight: tuple[str, ...] = ()


class Caption(QWidget):
    double_clicked = Signal()

    def __init__(self, name: str, scale: float = 1.0) -> None:
        super().__init__()
        self.words = Words()
        self.beat: Beat | None = None
        self.scale = scale
        self.setAccessibleName(name)

    def say(self, words: Words, beat: Beat | None = None) -> None:
        if (words, beat) != (self.words, self.beat):
            self.words, self.beat = words, beat
            parts = words.title, words.text, words.question, words.warning
            self.setAccessibleDescription("\n".join(filter(None, parts)))
            self.update()

    def set_scale(self, scale: float) -> None:
        self.scale = scale
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self.fitted_size() < 1:
            self.setToolTip(plain_tip(self.accessibleDescription()))
        return super().event(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def fitted_size(self) -> float:
        """The size of the paragraphs' type."""
        room = self.height() - self._heading_height()
        for share in _SHARES:
            size = self.scale * share
            heights = [self._height(text, size) for text, _ in self._paragraphs()]
            if sum(heights) - self._gap(size) <= room:
                break
        return size

    def _paragraphs(self) -> list[tuple[str, str]]:
        words, c = self.words, colours()
        parts = (words.text, c.text), (words.question, c.accent_text), (words.warning, c.bad)
        return [part for part in parts if part[0]]

    def _heading_height(self) -> float:
        return 1.35 * metrics(self.scale).height()

    def _gap(self, size: float) -> float:
        return 0.2 * metrics(size).height()

    def _height(self, text: str, size: float) -> float:
        return self._laid_out(text, size).boundingRect().height() + self._gap(size)

    def _laid_out(self, text: str, size: float) -> QTextLayout:
        layout, ranges, start = QTextLayout(text, font(size)), [], 0
        look = QTextCharFormat()
        look.setBackground(marker())
        for piece, is_marked in marked(text, self.words.highlight):
            span = QTextLayout.FormatRange()
            span.start, span.length, span.format = start, len(piece.encode("utf-16-le")) // 2, look
            ranges += [span] if is_marked else []
            start += span.length
        layout.setFormats(ranges)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self.width())
            line.setPosition(QPointF(0, line.lineNumber() * metrics(size).height()))
        layout.endLayout()
        return layout

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            heading = QRectF(0, 0, self.width(), 1.15 * metrics(self.scale).height())
            if self.beat is not None:
                heading.setRight(self._paint_beats(painter, heading))
            write(painter, heading, self.words.title, colours().text, 1.08 * self.scale, bold=True)
            size, top = self.fitted_size(), self._heading_height()
            for text, ink in self._paragraphs():
                painter.setPen(ink)
                self._laid_out(text, size).draw(painter, QPointF(0, top))
                top += self._height(text, size)

    def _paint_beats(self, painter: QPainter, heading: QRectF) -> float:
        """Paint them at the right, and return where they begin."""
        c, size, height, right = colours(), 0.8 * self.scale, heading.height(), heading.right()
        for beat in reversed(Beat):
            name = beat.name.capitalize()
            width = text_width(name, size, True) + 0.9 * height
            pill = QRectF(right - width, heading.top(), width, height)
            fill, ink = c.raised, c.muted
            if beat == self.beat:
                fill, ink = c.accent, c.on_accent
            elif beat < (self.beat or 0):
                fill, ink = c.wash, c.accent_text
            rounded(painter, pill, height / 2, fill)
            write(painter, pill, name, ink, size, CENTRE, bold=True)
            right = pill.left() - 0.15 * height
        return right
