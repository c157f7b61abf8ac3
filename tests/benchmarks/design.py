"""The Design workspace: how long each action blocks the window, with its repaint."""

import random
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from tests.benchmarks.window import inspecting, settle
from tests.gui.design.hands import click_row, drag_row, press, type_text
from tests.support import design_of
from tiapp.design import changed, load_design
from tiapp.gui.files.menu import FileMenu
from tiapp.gui.pictures import encoded_picture
from tiapp.gui.running import start_application


def largest():
    kinds = ("premises", "pairs", "triads", "pseudo-triads")
    phases = [{"sets": kinds[number % 4], "trials": 500} for number in range(40)]
    return design_of(*phases, series=" > ".join(f"item {number}" for number in range(64)))


def blocked(action, times=7):
    spans = []
    for _ in range(times):
        began = time.perf_counter()
        action()
        QApplication.processEvents()
        spans.append(1000 * (time.perf_counter() - began))
    return f"{median(spans):.0f} ms; at most {max(spans):.0f} ms (target 100)"


def actions(size, design, folder):
    with inspecting(design) as inspect:
        settle(inspect)
        window = inspect.shell
        window.activateWindow()
        yield f"First visit: {size}", blocked(partial(window.show_workspace, "design"), 1)
        page = window.workspace("design")
        for what, editor in (
            ("the series", page.series.chains[0].editor),
            ("an item's name", page.items.name.editor),
            ("a phase's name", page.phase_form.fields["name"].editor),
        ):
            editor.setFocus()
            yield f"A keystroke in {what}: {size}", blocked(partial(type_text, "x"))
        yield f"Dragging an item: {size}", blocked(partial(drag_row, page.items.table, 0, 3))
        yield f"Removing an item: {size}", blocked(page.items.remove, 2)
        yield f"Adding an item: {size}", blocked(page.items.add, 2)
        yield f"Undo: {size}", blocked(partial(press, "Ctrl+Z"))
        page.phases.table.select(2)  # in the largest design, 41,664 triads
        yield f"Showing the boards: {size}", blocked(partial(page.lower_tabs.turn_to, "Boards"), 1)
        weights = iter("2345678")
        click_row(page.boards.table, 1, 1)
        yield f"Setting a board: {size}", blocked(lambda: press(next(weights), "Return"))
        page.lower_tabs.turn_to("Schedule")
        page.groups.add_reversed()  # workspace_pauses times this
        QApplication.processEvents()
        editor.setFocus()
        yield f"A keystroke for one group: {size}", blocked(partial(type_text, "x"))
        noise = random.Random(1).randbytes(160 * 160 * 4)  # as large, encoded, as a photograph
        QImage(noise, 160, 160, QImage.Format.Format_RGB32).save(str(folder / "photo.jpg"))
        photo = encoded_picture(folder / "photo.jpg")
        looks = {name: {"picture": photo} for name in design.series.names}
        window.document.open(changed(design, looks=looks), folder / f"{len(looks)}.toml")
        yield (
            f"Saving, with a photograph an item: {size}",
            blocked(window.findChild(FileMenu).save, 3),
        )


def benchmarks():
    with tempfile.TemporaryDirectory() as home:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        start_application()
        yield from actions("5 items, 9 phases", load_design("bryson2007-exp3-de"), Path(home))
        yield from actions("64 items, 40 phases", largest(), Path(home))
