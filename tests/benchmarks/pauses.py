"""The longest time for which the window cannot answer. Run it on a display, or under Xvfb.

Each script uses the real application, newly launched, while a timer asks for a turn every
millisecond. A pause is the gap between two turns. The clock's figure includes any wait for the GIL
or for a busy machine; the GUI thread's processor time includes neither.
"""

import gc
import json
import os
import sys
import tempfile
import time
from statistics import median

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

LAUNCHES = 5
IDLE_SECONDS = 4  # by when everything that is made ahead of need has been made
COMMANDS = {
    "data.example": "",  # only so that there is more to recolour
    "inspect.what-if": "Opening What if",
    "inspect.compare": "Opening Compare and Set-up",
    "file.gallery": "Opening the presets",
    "classroom.help": "Opening a model's help",
    "classroom.keys": "Opening the keys",
    "classroom.manual": "Opening the manual",
}


def after(seconds):
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end


def settled(window):
    waited = after(0.5)
    return lambda: waited() and not window.workspace(window.current).busy


# A script acts, and then yields what it did and how to tell that the window has finished.


def on_a_design(window):
    yield "From the first paint until the charts are drawn", settled(window)
    yield "Making the other workspaces while idle", after(IDLE_SECONDS)
    for mode in ("dark", "light"):
        window.commands[f"theme.{mode}"].trigger()
        yield "Changing the theme", settled(window)
    for name in ("design", "cohort", "data", "start", "inspect"):
        window.show_workspace(name)
        yield f"The first visit to {name.title()} after that", settled(window)
    for command, what in COMMANDS.items():
        window.show_workspace("data" if command.startswith("data") else "inspect")
        yield "", settled(window)
        window.commands[command].trigger()
        yield what, settled(window)
        if dialog := QApplication.activeModalWidget():
            dialog.reject()
    for mode in ("dark", "light"):
        window.commands[f"theme.{mode}"].trigger()
        yield "Changing the theme, after all of those", settled(window)
    from tests.benchmarks.design import largest
    from tiapp.design import load_design

    design = largest()
    yield "", after(0)
    window.document.open(design)
    yield "Loading 64 items and 40 phases into Inspect", settled(window)
    window.inspection.player.go_to(15_000)
    yield "Going to its trial 15,000", settled(window)
    design = load_design("wu2001")
    yield "", after(0)
    window.document.open(design)
    yield "Loading CA3 into Inspect", settled(window)
    gc.collect()  # which the window does every ten seconds or more
    yield "A full collection of garbage, after all of that", after(0)


def on_the_start_page(window):
    yield "From the first paint of the start page", after(0.3)
    window.workspace("start").tiles[2].click()
    yield "Watch a model, pressed at once", after(2)
    window.show_workspace("start").links[1].click()
    yield "The manual, pressed after that", after(2)


SCRIPTS = {"bryson2007-exp3-de": on_a_design, "": on_the_start_page}


def use(source, home):
    """Launch on `source`, follow its script, and print each action's longest pause."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
    from tiapp.gui.app import launch
    from tiapp.gui.window import MainWindow

    longest, last, script, action = {}, None, None, ("", lambda: True)

    def turn():
        nonlocal last, action
        now, (what, finished) = (time.perf_counter(), time.thread_time()), action
        if what:
            gaps = (later - earlier for earlier, later in zip(last, now, strict=True))
            longest[what] = list(map(max, gaps, longest.get(what, (0, 0))))
        last = now
        if finished() and not (action := next(script, None)):
            print(json.dumps(longest), flush=True)
            os._exit(0)

    def first_paint(window, event, usual=MainWindow.paintEvent):
        nonlocal script
        if script is None:
            script = SCRIPTS[source](window)
            QTimer.singleShot(0, turn)
            timer = QTimer(window, interval=1)
            timer.timeout.connect(turn)
            timer.start()
        usual(window, event)

    MainWindow.paintEvent = first_paint
    launch(source)


def benchmarks():
    from tests.benchmarks.window import python

    with tempfile.TemporaryDirectory() as home:
        for source in SCRIPTS:
            runs = [
                json.loads(python(["-m", __name__, source, f"{home}/{source}{number}"], home))
                for number in range(1 + LAUNCHES)
            ][1:]  # the first has cached the bytecode
            for what in runs[0]:
                clock, used = zip(*([1000 * gap for gap in run[what]] for run in runs), strict=True)
                yield (
                    what,
                    f"{median(clock):.0f} ms, at worst {max(clock):.0f}; "
                    f"GUI thread's CPU {median(used):.0f} ms",
                )


if __name__ == "__main__":
    use(*sys.argv[1:])
