"""A row of tabs that are known by their titles."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QTabBar


class PageTabs(QTabBar):
    """Tabs that do not all fit are scrolled to, unless `scrolls` is off."""

    turned = Signal(str)  # to the page with this title

    def __init__(
        self, name: str = "Page", titles: Sequence[str] = (), scrolls: bool = True
    ) -> None:
        super().__init__(expanding=False, usesScrollButtons=scrolls)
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

    def turn_to(self, title: str) -> None:
        if title in self.titles:
            self.setCurrentIndex(self.titles.index(title))

    def _report(self) -> None:
        self.turned.emit(self.current)
