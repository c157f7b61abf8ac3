"""What tiapp logs, such as why a user's model runs uncompiled, kept on show until it is closed."""

import logging

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from tiapp.gui.theme import GAP, PAD
from tiapp.gui.widgets import Label, row, scrolling, tool_button

_MOST_LINES = 4  # any more scroll


class LogStrip(QFrame):
    _logged = Signal(str)  # on any thread

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("strip")
        self.setAccessibleName("Notes")
        self.label = Label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._area = scrolling(self.label)
        self.close_button = tool_button("close", "Close these notes", self.clear)
        self.setLayout(layout := row(self._area, self.close_button))
        layout.setContentsMargins(PAD, GAP - 2, PAD, GAP - 2)
        self.hide()
        self._logged.connect(self.add, Qt.ConnectionType.QueuedConnection)
        logger, handler = logging.getLogger("tiapp"), logging.Handler()
        handler.emit = lambda record: self._logged.emit(record.getMessage())  # type: ignore[method-assign]
        logger.addHandler(handler)
        self.destroyed.connect(lambda: logger.removeHandler(handler))

    def add(self, line: str) -> None:
        if line not in self.label.text():
            self.label.setText(f"{self.label.text()}\n{line}".strip())
            self.show()
            self._fit()

    def clear(self) -> None:
        self.label.clear()
        self.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        most = _MOST_LINES * self.label.fontMetrics().lineSpacing()
        needed = max(0, self.label.heightForWidth(self._area.width()))  # -1 if it is empty
        self._area.setFixedHeight(min(most, needed))
