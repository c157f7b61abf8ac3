"""Opening and saving designs, the gallery of presets, and recovery after a crash."""

from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from tiapp.gui.files.menu import FileMenu

if TYPE_CHECKING:
    from tiapp.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    files_of(window)
    # Imported in a quiet moment, so that the first visit to Design has only to build it.
    QTimer.singleShot(200, window, lambda: import_module("tiapp.gui.workspaces.design.workspace"))


def files_of(window: "MainWindow") -> FileMenu:
    return window.findChild(FileMenu) or FileMenu(window)
