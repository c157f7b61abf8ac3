"""The longest pause of the window in the workspaces, lessons and a class.

Run it on a display, or under Xvfb. Each scenario has a new process, since a first use is the
slowest. The CPU figure is the GUI thread's own, which a busy machine changes little.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer

from tests.benchmarks.window import inspecting
from tiapp.design import load_design
from tiapp.gui.running import start_application
from tiapp.gui.settings import settings

USUAL = "bryson2007-exp3-de"
QUIET_SECONDS = 0.3


def longest_pause(window, action, unfinished=lambda: False):
    """From `action` until the workspace has had nothing to do for a moment."""
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    turns, asked = [], [0.0, time.perf_counter()]

    def turn():
        turns.append((now := time.perf_counter(), time.thread_time()))
        if now - asked[0] > 0.05:
            asked[0] = now
            if unfinished() or window.workspace(window.current).busy:
                asked[1] = now
            elif now - asked[1] > QUIET_SECONDS:
                loop.quit()

    timer.timeout.connect(turn)
    timer.start()
    turn()
    action()
    asked[1] = time.perf_counter()
    loop.exec()
    timer.stop()
    wall, cpu = (1000 * max(b - a for a, b in pairwise(each)) for each in zip(*turns, strict=True))
    return f"{wall:.0f} ms; CPU {cpu:.0f} ms"


def design(window):
    yield "First visit to Design", partial(window.show_workspace, "design")


def cohort(window):
    yield "First visit to Cohort", partial(window.show_workspace, "cohort")
    yield "First visit to Plan", partial(window.workspace("cohort").modes.turn_to, "Plan")


def large_design(window):
    from tests.benchmarks.design import largest

    yield None, partial(window.document.open, largest())
    yield "64 items and 40 phases: first visit to Design", partial(window.show_workspace, "design")
    page = window.workspace("design")
    page.phases.table.select(2)
    page.lower_tabs.turn_to("Boards")
    yield None, partial(page.boards.table.edited.emit, 1, 1, 2)  # one of 41,664 triads comes twice
    yield None, partial(page.lower_tabs.turn_to, "Schedule")
    yield "64 items and 40 phases: a reversed group", page.groups.add_reversed


def data(window):
    yield "First visit to Data", partial(window.show_workspace, "data")
    page = window.workspace("data")
    yield "The first file in Data", partial(page.open_file, Path(os.environ["TRIAL_FILE"]))
    yield "Its first plot", partial(page.show_page, "Compare")


def fit(window):
    yield None, window.show_workspace("data").open_example
    yield "The first Fit", window.workspace("data").fit


def lesson(name, window):
    from tiapp.gui.classroom.menu import Classroom

    classroom = window.findChild(Classroom)
    guide = classroom.guide
    yield f"Lesson {name}: starting", partial(classroom.teach, name), lambda: guide.runner.busy
    steps = iter(range(1, len(guide.slides)))
    pace = QTimer(window, interval=600)
    pace.timeout.connect(lambda: guide.go_to(next(steps, guide.index)))
    yield f"Lesson {name}: its worst step", pace.start, lambda: not guide.at_end
    pace.stop()


def lab_class(window):
    from tiapp.participants.network import LOOPBACK

    window.document.open(load_design("short-class"))
    yield "Invite the class", partial(window.show_workspace, "participants")
    page = window.workspace("participants")
    page.setup.network.choose(LOOPBACK)
    yield "Starting the class", page.setup.start.click
    page.projector.tabs.turn_to("Results")
    line = [sys.executable, "-m", "tests.benchmarks.lab_class", page.projector.code.link]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as students:
        yield "A class's results, 300 students", page.update, lambda: students.poll() is None
    assert students.returncode == 0


def scenarios():
    from tiapp.lessons import lesson_names

    found = {each.__name__: each for each in (design, cohort, large_design, data, fit, lab_class)}
    return found | {name: partial(lesson, name) for name in lesson_names()}


def run(name):
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_DATA_HOME"] = home
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        start_application()
        settings().setValue("subjects", home)
        with inspecting(load_design(USUAL)) as inspect:
            longest_pause(inspect.shell, partial(inspect.player.go_to, 1))
            for what, *action in scenarios()[name](inspect.shell):
                figure = longest_pause(inspect.shell, *action)
                if what:
                    print(f"{what}\t{figure}", flush=True)


def benchmarks():
    from tests.benchmarks.importing import laboratory_file

    with tempfile.TemporaryDirectory() as home:
        os.environ["TRIAL_FILE"] = str(laboratory_file(Path(home, "trials.csv"), 10_000))
        for name in scenarios():
            line = [sys.executable, "-m", __name__, name]
            for row in subprocess.check_output(line, encoding="utf-8").splitlines():
                yield row.split("\t")


if __name__ == "__main__":
    run(sys.argv[1])
