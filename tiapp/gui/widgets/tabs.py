"""A row of tabs that moves those it has no room for into a menu."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from tiapp.gui.widgets import button, row

_TAB_PADDING = 25  # as in the stylesheet, with its border and margin


class PageTabs(QWidget):
    turned = Signal(str)  # to the page with this title

    def __init__(self) -> None:
        super().__init__()
        self.titles: list[str] = []
        self.current = ""
        self._shown: list[str] = []
        self.bar = QTabBar(expanding=False, usesScrollButtons=False)
        self.bar.setAccessibleName("Page")
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bar.currentChanged.connect(self._choose_tab)
        self.more = button("More", role="quiet")
        self.more.setProperty("menu", True)
        self.more.setAccessibleName("More pages")
        self.more.setMenu(QMenu(self.more))
        self.more.menu().triggered.connect(self._choose_action)
        self.setLayout(row(self.bar, self.more, None, gap=2))

    def set_titles(self, titles: Sequence[str], current: str) -> None:
        self.titles, self._shown = list(titles), []
        self.current = current if current in titles else titles[0]
        self._fit()

    def turn_to(self, title: str) -> None:
        if title in self.titles and title != self.current:
            self.current = title
            self._fit()
            self.turned.emit(title)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.bar.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.titles:
            self._fit()

    def _fitting(self) -> list[str]:
        """The current tab, and as many others as fit from the left."""
        advance = self.bar.fontMetrics().horizontalAdvance
        widths = {title: advance(title) + _TAB_PADDING for title in self.titles}
        if sum(widths.values()) <= self.width():
            return self.titles
        room, fitting = self.width() - self.more.sizeHint().width() - widths[self.current], []
        for title, width in widths.items():
            room -= 0 if title == self.current else width
            if room >= 0 or title == self.current:
                fitting.append(title)
        return fitting

    def _fit(self) -> None:
        bar, menu, fitting = self.bar, self.more.menu(), self._fitting()
        with QSignalBlocker(bar):
            if fitting != self._shown:
                self._shown = fitting
                while bar.count():
                    bar.removeTab(0)
                for action in menu.actions():
                    menu.removeAction(action)
                    action.deleteLater()
                for title in self.titles:
                    if title in fitting:
                        bar.addTab(title.replace("&", "&&"))
                    else:
                        action = QAction(title.replace("&", "&&"), menu)
                        action.setData(title)
                        menu.addAction(action)
                bar.setFixedWidth(bar.sizeHint().width())  # with less it would scroll
                self.more.setVisible(not menu.isEmpty())
            bar.setCurrentIndex(fitting.index(self.current))

    def _choose_tab(self, index: int) -> None:
        self.turn_to(self._shown[index])

    def _choose_action(self, action: QAction) -> None:
        self.turn_to(action.data())
