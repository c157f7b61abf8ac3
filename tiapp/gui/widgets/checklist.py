"""A list of things to tick."""

from collections.abc import Collection, Mapping
from itertools import compress

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from tiapp.gui.widgets.basics import plain_tip


class Checklist(QListWidget):
    edited = Signal()  # by the user

    def __init__(self, name: str, most_rows: int = 0) -> None:
        """With `most_rows` it is only as tall as its entries, up to so many."""
        super().__init__()
        self.setUniformItemSizes(True)
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._most_rows = most_rows
        self._titles: dict[str, str] = {}
        self.itemChanged.connect(self.edited)

    def offer(
        self,
        titles: Mapping[str, str],
        ticked: Collection[str],
        tips: Mapping[str, str] | None = None,
        barred: Collection[str] = (),
    ) -> None:
        """Show these entries, by key, sending no signal."""
        with QSignalBlocker(self):
            if list(titles.items()) != list(self._titles.items()):
                self._titles = dict(titles)
                self.clear()
                self.addItems(list(titles.values()))
            for index, key in enumerate(titles):
                entry, usable = self.item(index), key not in barred
                flags = Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsSelectable
                entry.setFlags(flags | Qt.ItemFlag.ItemIsEnabled if usable else flags)
                entry.setToolTip(plain_tip((tips or {}).get(key, "")))
        self.tick([key for key in ticked if key not in barred])
        if self._most_rows and titles:
            self.setFixedHeight(self.sizeHintForRow(0) * min(len(titles), self._most_rows) + 2)

    def tick(self, keys: Collection[str]) -> None:
        """Tick these and no others, sending no signal."""
        with QSignalBlocker(self):
            for index, key in enumerate(self._titles):
                state = Qt.CheckState.Checked if key in keys else Qt.CheckState.Unchecked
                self.item(index).setCheckState(state)

    def entry(self, key: str) -> QListWidgetItem:
        return self.item(list(self._titles).index(key))

    def ticked(self) -> list[str]:
        states = (self.item(index).checkState() for index in range(self.count()))
        return list(compress(self._titles, (state == Qt.CheckState.Checked for state in states)))
