"""File ▸ Load a model: a user's own, from a Python file."""

import logging
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from tiapp.design import parse_design, with_model
from tiapp.gui import dialogs
from tiapp.gui.commands import Command
from tiapp.gui.window import MainWindow
from tiapp.models import load_model


class _Notes(QObject):
    """Shows what tiapp logs, on any thread, such as why a model runs uncompiled."""

    logged = Signal(str)

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.logged.connect(window.notify, Qt.ConnectionType.QueuedConnection)
        logger, handler = logging.getLogger("tiapp"), logging.Handler()
        handler.emit = lambda record: self.logged.emit(record.getMessage())  # type: ignore[method-assign]
        logger.addHandler(handler)
        self.destroyed.connect(lambda: logger.removeHandler(handler))


def install(window: MainWindow) -> None:
    _Notes(window)
    load = partial(_load, window)
    window.add_commands([Command("models.load", "File", "Load a model…", load, section=7)])


def _load(window: MainWindow) -> None:
    title = "Load a model (this runs the file, so choose only one that you trust)"
    if path := dialogs.ask_open_path(window, title, "Python files (*.py)"):
        names, document = load_model(path), window.document
        data, notes = with_model(document.design.data(), names[0])
        design = parse_design(data)
        if design == document.design:  # loaded again, perhaps with other code
            document.changed.emit(design)
        document.edit(design, "Change model")
        window.notify(" ".join([f"Loaded {', '.join(names)} from {path.name}.", *notes]))
