"""The widget that shows a help page."""

from collections.abc import Sequence
from functools import cache, lru_cache

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QResizeEvent, QTextCursor, QTextImageFormat
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from tiapp.gui.help.manual import ROOT
from tiapp.gui.theme import PAD, colours, font
from tiapp.templates import render

_MOST_MARKS = 300  # of each word


@cache
def _picture(address: str) -> QImage:
    return QImage(str(ROOT / address))


@lru_cache(maxsize=8)
def _scaled(address: str, width: int) -> QImage:
    return _picture(address).scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


class Browser(QTextBrowser):
    """Fits pictures to its width. It follows no link itself: connect `anchorClicked`."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Help page")
        self.setFont(font(1.08))
        self.document().setIndentWidth(22)
        self.document().setDocumentMargin(PAD)
        self.document().setUndoRedoEnabled(False)
        self.setStyleSheet("QTextBrowser { border: 0; }")

    def show_html(self, html: str, anchor: str = "", marked: Sequence[str] = ()) -> None:
        """Show a page from `anchor`, with the words `marked` highlighted."""
        self.document().setDefaultStyleSheet(render("help/style.css", colours=colours()))
        self.setHtml(html)
        self._fit_pictures()
        self.setExtraSelections([mark for word in marked for mark in self._marks(word)])
        self.document().size()  # lays out the whole page, so that it can scroll to any part
        self.scrollToAnchor(anchor)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        return _picture(QUrl(name).path())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_pictures()

    def _fit_pictures(self) -> None:
        """Qt would scale them coarsely, and would let a table of them overflow."""
        document, ratio = self.document(), self.devicePixelRatioF()
        cursor = QTextCursor(document)
        while not (cursor := document.find("\ufffc", cursor)).isNull():
            picture: QTextImageFormat = cursor.charFormat().toImageFormat()
            table = cursor.currentTable()
            room = (self.width() - 4 * PAD) // (table.columns() if table else 1) - PAD
            picture.setWidth(width := max(1, min(room, _picture(picture.name()).width())))
            fitted = _scaled(picture.name(), round(width * ratio))
            document.addResource(document.ResourceType.ImageResource, QUrl(picture.name()), fitted)
            cursor.setCharFormat(picture)
            (block := cursor.blockFormat()).setLineHeight(0, 0)  # text's would leave a gap below
            cursor.setBlockFormat(block)

    def _marks(self, word: str) -> list[QTextEdit.ExtraSelection]:
        marks: list[QTextEdit.ExtraSelection] = []
        cursor = self.document().find(word)
        while not cursor.isNull() and len(marks) < _MOST_MARKS:
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor = cursor
            mark.format.setBackground(QColor(colours().warning_wash))
            mark.format.setForeground(QColor(colours().warning))
            cursor = self.document().find(word, cursor)
        return marks
