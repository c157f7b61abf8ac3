"""The help window: the manual, a page for each model, the keys and About, with a search."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidgetItem

from tiapp.design.schema import ModelChoice
from tiapp.gui.help.browser import Browser
from tiapp.gui.help.manual import manual, page_titles, read_page, text_file
from tiapp.gui.help.pages import about_page, keys_page, model_page, results_page
from tiapp.gui.help.search import Passage, search
from tiapp.gui.steps import StepRunner
from tiapp.gui.theme import PAD, font, theme
from tiapp.gui.widgets import Card, row, text_list, tool_button
from tiapp.gui.window import WORKSPACES, MainWindow
from tiapp.models import get_model, model_names
from tiapp.models.base import Model

KEYS, ABOUT = "Keys", "About tiapp"  # each is its own address
_MODEL, _RESULTS = "model/", "results"  # the start of a model's address, and a search's address
_ADDRESS = Qt.ItemDataRole.UserRole


@dataclass(frozen=True)
class _Visit:
    address: str
    query: str = ""  # the search that led here
    scrolled: int | None = None  # how far, if the reader has been here


class HelpWindow(QDialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("tiapp help")
        self._window = window
        self._choice = window.document.design.model
        self._knows_keys = False
        self._visits: list[_Visit] = []  # the last is on show
        self.back_button = tool_button("left", "Back (Alt+Left)", self.back)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True, maxLength=100)
        self.search.setAccessibleName("Search the help")
        self.search.returnPressed.connect(self._open_best)
        self.search.textEdited.connect(self._search)
        self.contents = text_list("Help pages", wrap=True)
        self.contents.currentItemChanged.connect(self._turn_to)
        self.page = Browser()
        self.page.anchorClicked.connect(self._follow)
        side = Card("", row(self.back_button, self.search, gap=4), self.contents)
        side.setFixedWidth(19 * font().pixelSize())
        self.setLayout(row(side, Card("", self.page), margin=PAD))
        self.resize(min(1080, window.width() - 40), min(800, window.height() - 40))
        QShortcut(QKeySequence.StandardKey.Find, self, self._begin_search)
        QShortcut(QKeySequence("Alt+Left"), self, self.back)
        theme().changed.connect(self._redraw)
        window.closing.connect(self.close)
        StepRunner(self).start(_read_pages())

    def show_model(self, choice: ModelChoice) -> None:
        self._choice = choice
        self.go_to(_MODEL + choice.name)

    def show_page(self, title: str) -> None:
        self._list_pages()
        self.go_to(self.contents.findItems(title, Qt.MatchFlag.MatchExactly)[-1].data(_ADDRESS))

    def go_to(self, address: str) -> None:
        """Bring the window up on a page, such as "docs/designs.md#phases"."""
        self._list_pages()
        self.show()
        self._visit(_Visit(address))
        self.raise_()
        self.activateWindow()
        self.page.setFocus()

    def back(self) -> None:
        if self._visits[1:]:
            self._visits.pop()
            self._draw()

    def _list_pages(self) -> None:
        """List the pages afresh, since the user may have loaded a model."""
        groups = {
            "Manual": page_titles(),
            "The program": {KEYS: KEYS, ABOUT: ABOUT},
            "Each model": {_MODEL + model.name: model.title for model in _models()},
        }
        with QSignalBlocker(self.contents):
            self.contents.clear()
            for group, titles in groups.items():
                heading = QListWidgetItem(group, self.contents)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(font(0.92, bold=True))
                heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
                heading.setSizeHint(self.fontMetrics().size(0, "M") * 2.2)
                for address, title in titles.items():
                    QListWidgetItem(title, self.contents).setData(_ADDRESS, address)

    def _turn_to(self, item: QListWidgetItem | None) -> None:
        if item:
            self._visit(_Visit(item.data(_ADDRESS)))

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif link.path() in _linked_pages():  # a user's model may link anywhere
            here = self._visits[-1]
            self._visit(_Visit(link.toString(), here.query if here.address == _RESULTS else ""))

    def _begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _search(self, query: str) -> None:
        if self._visits[-1].address == _RESULTS:  # each letter typed is not a step to go back by
            self._visits.pop()
        else:
            self._note_scroll()
        found = _Visit(_RESULTS, query)
        self._visits.append(found if query.strip() else replace(self._visits.pop(), query=""))
        self._draw()

    def _open_best(self) -> None:
        query = self.search.text()
        if query.strip() and (found := search(query, _passages())):
            self._visit(_Visit(found[0].address, query))
            self.page.setFocus()

    def _visit(self, visit: _Visit) -> None:
        self._note_scroll()
        self._visits.append(visit)
        self._draw()

    def _note_scroll(self) -> None:
        if self._visits:
            scrolled = self.page.verticalScrollBar().value()
            self._visits[-1] = replace(self._visits[-1], scrolled=scrolled)

    def _redraw(self) -> None:
        self._note_scroll()
        self._draw()

    def _draw(self) -> None:
        visit = self._visits[-1]
        page, _, anchor = visit.address.partition("#")
        self.page.show_html(self._html(page, visit.query), anchor, visit.query.split())
        if visit.scrolled is not None:
            self.page.verticalScrollBar().setValue(visit.scrolled)
        if visit.query.strip() != self.search.text().strip():
            self.search.setText(visit.query)
        self.back_button.setEnabled(len(self._visits) > 1)
        listed = [self.contents.item(at).data(_ADDRESS) for at in range(self.contents.count())]
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(listed.index(page) if page in listed else -1)

    def _html(self, page: str, query: str) -> str:
        if page in page_titles():
            return read_page(page).html
        if page.startswith(_MODEL):
            name = page.removeprefix(_MODEL)
            values = self._choice.values if name == self._choice.name else None
            return model_page(get_model(name), values)
        if page == _RESULTS:
            return results_page(query, search(query, _passages()))
        if page == KEYS:
            if not self._knows_keys:
                self._knows_keys = True
                StepRunner(self).start(self._learn_keys())
            return keys_page(self._window.key_list())
        return about_page() if page == ABOUT else text_file(page)

    def _learn_keys(self) -> Iterator[None]:
        """A workspace declares its keys when it is built."""
        for name in WORKSPACES:
            yield from self._window.build_in_steps(name)
        self._redraw()


def _read_pages() -> Iterator[None]:
    """Ahead of the first search."""
    for address in page_titles():
        read_page(address)
        yield


def _models() -> list[Model]:
    return sorted(map(get_model, model_names()), key=lambda each: each.title.casefold())


def _linked_pages() -> set[str]:
    links = (link for page in manual().values() for link in page.links)
    return {*manual(), *links, *(_MODEL + name for name in model_names())}


def _passages() -> Iterator[Passage]:
    for page in manual().values():
        yield from page.passages
    for model in _models():
        parameters = (f"{each.name}: {each.meaning}" for each in model.parameters)
        text = " ".join((model.summary, model.help.replace("#", ""), *parameters))
        yield Passage(_MODEL + model.name, "Model", model.title, " ".join(text.split()))
