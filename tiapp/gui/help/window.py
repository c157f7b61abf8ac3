"""The help window: a page for each model, the keys, and About."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QDialog, QListWidgetItem, QTextBrowser

from tiapp.design.schema import ModelChoice
from tiapp.gui.help.pages import about_page, keys_page, model_page
from tiapp.gui.theme import PAD, colours, font, theme
from tiapp.gui.widgets import Card, row, text_list
from tiapp.gui.window import WORKSPACES, MainWindow
from tiapp.models import get_model, model_names
from tiapp.templates import render

KEYS, ABOUT = "Keys", "About tiapp"
_MODEL = Qt.ItemDataRole.UserRole


class HelpWindow(QDialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("tiapp help")
        self._window = window
        self._choice = window.document.design.model
        self._unbuilt = list(WORKSPACES)
        self.contents = text_list("Help pages")
        self.contents.currentRowChanged.connect(self._turn)
        self.page = QTextBrowser(openExternalLinks=True)
        self.page.setAccessibleName("Help page")
        self.page.setFont(font(1.08))
        self.page.document().setIndentWidth(22)
        self.page.document().setDocumentMargin(PAD)
        self.page.setStyleSheet("QTextBrowser { border: 0; }")
        side = Card("", self.contents)
        side.setFixedWidth(17 * font().pixelSize())
        self.setLayout(row(side, Card("", self.page), margin=PAD))
        self.resize(min(960, window.width()), min(760, window.height() - 40))
        theme().changed.connect(self._turn)
        window.closing.connect(self.close)

    def show_model(self, choice: ModelChoice) -> None:
        self._choice = choice
        self.show_page(choice.declaration.title)

    def show_page(self, title: str) -> None:
        with QSignalBlocker(self.contents):
            self._list_pages()
            found = self.contents.findItems(title, Qt.MatchFlag.MatchExactly)
            self.contents.setCurrentItem(found[0])
        self._turn()
        self.show()
        self.raise_()
        self.activateWindow()
        self.page.setFocus()

    def _list_pages(self) -> None:
        """List the pages afresh, since the user may have loaded a model."""
        self.contents.clear()
        self.contents.addItems([KEYS, ABOUT])
        heading = QListWidgetItem("Models", self.contents)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setFont(font(0.92, bold=True))
        heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
        heading.setSizeHint(self.fontMetrics().size(0, "Models") * 2.6)
        for model in sorted(map(get_model, model_names()), key=lambda each: each.title.casefold()):
            QListWidgetItem(model.title, self.contents).setData(_MODEL, model.name)

    def _turn(self) -> None:
        item = self.contents.currentItem()
        if name := item.data(_MODEL):
            values = self._choice.values if name == self._choice.name else None
            html = model_page(get_model(name), values)
        elif item.text() == KEYS:
            html = keys_page(self._window.key_list())
            if self._unbuilt:
                QTimer.singleShot(30, self, self._learn_keys)
        else:
            html = about_page()
        self.page.document().setDefaultStyleSheet(render("help/style.css", colours=colours()))
        self.page.setHtml(html)

    def _learn_keys(self) -> None:
        """A workspace declares its keys when it is built, so build them, one at a time."""
        if self._unbuilt and self.isVisible():
            self._window.workspace(self._unbuilt.pop())
            self._turn()
