"""Opening and saving designs, the gallery of presets, and recovery after a crash."""

from tiapp.gui.files.menu import FileMenu
from tiapp.gui.window import MainWindow


def install(window: MainWindow) -> None:
    files_of(window)


def files_of(window: MainWindow) -> FileMenu:
    return window.findChild(FileMenu) or FileMenu(window)
