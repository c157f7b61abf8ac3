"""File ▸ Load a model: a user's own, from a Python file."""

from functools import partial

from tiapp.design import parse_design, with_model
from tiapp.gui import dialogs
from tiapp.gui.commands import Command
from tiapp.gui.window import MainWindow
from tiapp.models import load_model


def install(window: MainWindow) -> None:
    load = partial(_load, window)
    window.add_commands([Command("models.load", "File", "Load a model…", load, section=7)])


def _load(window: MainWindow) -> None:
    title = "Load a model (this runs the file, so choose only one that you trust)"
    if path := dialogs.ask_open_path(window, title, "Python files (*.py)"):
        window.log.clear()  # of what the file may since have mended
        names, document = load_model(path), window.document
        data, notes = with_model(document.design.data(), names[0])
        design = parse_design(data)
        if design == document.design:  # loaded again, perhaps with other code
            document.changed.emit()
        document.edit(design, "Change model")
        window.notify(f"Loaded {', '.join(names)} from {path.name}.")
        for note in notes:
            window.log.add(note)
