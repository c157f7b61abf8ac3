"""Keeps the record of the last work up to date, for the next launch."""

from PySide6.QtCore import QObject

from tiapp.gui.last_work import START, START_PRESET, remember
from tiapp.gui.window import MainWindow


class Bookmark(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        window.document.status_changed.connect(self.note)
        window.workspace_changed.connect(self.note)
        window.ready.connect(self.note)
        window.closing.connect(self.note)

    def note(self) -> None:
        window, inspection = self._window, self._window.inspection
        source, workspace = window.document.path or window.preset, window.current
        if inspection.visiting and source == START_PRESET:  # only a lesson, and no work yet
            workspace = START
        on_show = workspace == "inspect" and not (inspection.visiting or window.document.dirty)
        trial = inspection.player.target if on_show else 0
        remember(source, workspace, trial, window.workspace(window.current).files)
