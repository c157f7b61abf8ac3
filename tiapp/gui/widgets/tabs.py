"""A row of tabs that are known by their titles."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QTabBar

from tiapp.gui.widgets.basics import menu_button


class PageTabs(QTabBar):
    """Tabs that do not fit are listed under More, unless `scrolls` is off."""

    turned = Signal(str)  # to the page with this title

    def __init__(
        self, name: str = "Page", titles: Sequence[str] = (), scrolls: bool = True
    ) -> None:
        super().__init__(expanding=False, usesScrollButtons=False)
        self._scrolls = scrolls
        self._withheld: set[str] = set()
        self._width = 0  # that all the tabs would need
        self.more = menu_button("More", f"More of {name.lower()}", "quiet")
        self.more.setParent(self)
        self.more.hide()
        self.more.menu().aboutToShow.connect(self._list_hidden)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_titles(titles)
        self.currentChanged.connect(self._report)

    @property
    def current(self) -> str:
        return self.titles[self.currentIndex()] if self.titles else ""

    def set_titles(self, titles: Sequence[str], current: str = "") -> None:
        """Show these tabs, on `current` or else the first, sending no signal."""
        self.titles = list(titles)
        with QSignalBlocker(self):
            while self.count():
                self.removeTab(0)
            for title in titles:
                self.addTab(title.replace("&", "&&"))
            self.turn_to(current)
        self._fit()

    def set_offered(self, title: str, offered: bool) -> None:
        """Take a tab out of the row and out of More, or put it back."""
        if offered == (title in self._withheld):
            self._withheld ^= {title}
            self.setTabVisible(self.titles.index(title), offered)
            self._fit()

    def turn_to(self, title: str) -> None:
        if title in self.titles and title not in self._withheld:
            self.setCurrentIndex(self.titles.index(title))

    def minimumSizeHint(self) -> QSize:
        size = super().minimumSizeHint()
        return QSize(0, size.height()) if self._scrolls else size

    def sizeHint(self) -> QSize:
        size = super().sizeHint()
        return QSize(max(size.width(), self._width), size.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt's own arrow keys would pass over the tabs under More."""
        offered, current = self._offered(), self.currentIndex()
        if event.key() == Qt.Key.Key_Left:
            self.setCurrentIndex(max((k for k in offered if k < current), default=current))
        elif event.key() == Qt.Key.Key_Right:
            self.setCurrentIndex(min((k for k in offered if k > current), default=current))
        else:
            super().keyPressEvent(event)

    def _offered(self) -> list[int]:
        return [index for index, title in enumerate(self.titles) if title not in self._withheld]

    def _fit(self) -> None:
        """Show the current tab, and as many of the others as there is room for."""
        if not (self._scrolls and self.count()):
            return
        current, more = self.currentIndex(), self.more.sizeHint().width()
        with QSignalBlocker(self):
            for index in self._offered():
                self.setTabVisible(index, True)
            widths = {index: self.tabSizeHint(index).width() for index in self._offered()}
            self._width = sum(widths.values())
            shown = widths.pop(current, 0)
            room = self.width() - (more if self._width > self.width() else 0)
            for index, width in widths.items():
                if shown + width <= room:
                    shown += width
                else:
                    self.setTabVisible(index, False)
        self.more.setGeometry(shown, 0, more, self.height())
        self.more.setVisible(shown < self._width)

    def _list_hidden(self) -> None:
        self.more.menu().clear()
        for index in self._offered():
            if not self.isTabVisible(index):
                self.more.menu().addAction(self.tabText(index), self._pick).setData(index)

    def _pick(self) -> None:
        self.setCurrentIndex(self.sender().data())  # type: ignore[attr-defined]

    def _report(self) -> None:
        self._fit()
        self.turned.emit(self.current)
