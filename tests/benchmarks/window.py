"""The window: starting, playing and travelling in time. Run it on a display, or under Xvfb."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from statistics import median

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from tests.support import design_of
from tiapp.design import load_design
from tiapp.gui.running import start_application
from tiapp.gui.state.player import SPEEDS
from tiapp.gui.window import MainWindow

# Each prints the time at which a paint has finished, and leaves at once.
BARE = """
import os, time, pyqtgraph as pg
class Bare(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        print(time.time(), flush=True)
        os._exit(0)
app = pg.mkQApp()
window = Bare()
window.resize(1440, 860)
window.plot([1, 3, 2])
window.show()
app.exec()
"""
OURS = """
import os, sys, time
from PySide6.QtCore import QEvent, QSettings, QTimer
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
from tiapp.cli import main
from tiapp.gui.window import MainWindow
times = []
def painted(window):
    times.append(time.time())
    QTimer.singleShot(0, window.commands["inspect.step"].trigger)
def event(self, event, usual=MainWindow.event):
    kind = event.type()
    if kind == QEvent.Type.Paint and not self._painted:
        QTimer.singleShot(0, lambda: painted(self))  # once its children have been painted too
    result = usual(self, event)
    if kind == QEvent.Type.UpdateRequest and self.inspection.player.trial == 1:
        if all(view.canvas for view in self.workspace("inspect").wide.pages.page.views):
            print(times[0], time.time(), flush=True)
            os._exit(0)
    return result
MainWindow.event = event
main(["bryson2007-exp3-de"])
"""
START = """
import os, sys, time
from PySide6.QtCore import QSettings, QTimer
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1] + "/first")
from tiapp.cli import main
from tiapp.gui.window import MainWindow
def painted():
    print(time.time(), flush=True)
    os._exit(0)
MainWindow.paintEvent = lambda self, event: QTimer.singleShot(0, painted)
main([])
"""


def python(arguments, home):
    """What Python prints, with its bytecode cached after the first time, as once installed."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": home}
    return subprocess.check_output([sys.executable, *arguments], env=environment)


def launch(code, home):
    began = time.time()
    return [float(moment) - began for moment in python(["-c", code, home], home).split()]


def start_up():
    with tempfile.TemporaryDirectory() as home:
        runs = [launch(BARE, home) + launch(START, home) + launch(OURS, home) for _ in range(9)]
    bare, start, painted, stepped = np.min(runs, axis=0)
    yield "A bare pyqtgraph window", f"{bare:.2f} s"
    yield "The start page", f"{start:.2f} s, {start / bare:.2f} times that"
    yield "First paint, all but the charts", f"{painted:.2f} s, {painted / bare:.2f} times that"
    yield "First trial shown, with the charts", f"{stepped:.2f} s, {stepped / bare:.2f} times that"


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def settle(inspect):
    wait(0.05)
    while inspect.busy:
        wait(0.02)


@contextmanager
def inspecting(design):
    window = MainWindow(design)
    window.resize(1280, 720)
    window.show()
    try:
        yield window.workspace("inspect")
    finally:
        window.close_guards.clear()
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def shown_ms(inspect, trials):
    """The time from asking for each trial until it has been painted."""
    times, used = [], time.process_time()
    for trial in trials:
        began = time.perf_counter()
        inspect.player.go_to(int(trial))
        while inspect.player.seek_task.busy:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()
        times.append(1000 * (time.perf_counter() - began))
    used = 1000 * (time.process_time() - used) / len(times)
    return (
        f"{median(times):.1f} ms, 95% within {np.percentile(times, 95):.1f} ms; CPU {used:.1f} ms"
    )


def long_run(trials, items=5, phases=1, model="two-tier"):
    series = " > ".join(f"i{number}" for number in range(items))
    return design_of(*[{"trials": trials // phases}] * phases, series=series, model={"name": model})


def frames():
    for name, design in (
        ("two-tier", long_run(12_000)),
        ("q-learning, 7 items", long_run(12_000, 7, model="q-learning")),
        ("two-tier, 26 items and 40 phases", long_run(12_000, 26, 40)),
        ("two-tier, 64 items", long_run(12_000, 64)),
    ):
        with inspecting(design) as inspect:
            inspect.player.go_to(10_000)
            settle(inspect)
            yield f"A frame after 10,000 trials: {name}", shown_ms(inspect, range(10_001, 10_201))


def jumps():
    random = np.random.default_rng(0)
    for name, design in (("100,000 two-tier", long_run(100_000)), ("CA3's", load_design("wu2001"))):
        with inspecting(design) as inspect:
            settle(inspect)
            trials = random.integers(1, inspect.player.scene.run.length, 60)
            yield f"A jump among {name} trials", shown_ms(inspect, trials)


def playing(inspect, speed, seconds):
    moments = []

    def count():
        moments.append(time.perf_counter())

    inspect.player.go_to(1)
    settle(inspect)
    inspect.player.scenes_changed.connect(count)
    inspect.player.set_speed(speed)
    inspect.player.play()
    used = time.process_time()
    wait(seconds)
    used = 1000 * (time.process_time() - used) / len(moments)
    inspect.player.pause()
    inspect.player.scenes_changed.disconnect(count)
    rate = (len(moments) - 1) / (moments[-1] - moments[0])
    return f"{rate:.0f} frames/s; CPU {used:.1f} ms a frame"


def raster():
    with inspecting(load_design("wu2001")) as inspect:
        settle(inspect)
        for speed in (1, 5, 60):
            yield f"CA3's network, at {speed} trials/s", playing(inspect, speed, 3)
        inspect.inspection.show_page("Raster")
        for name, scrolling in (("one trial", False), ("scrolling", True)):
            inspect.wide.pages.page.scrolling.setChecked(scrolling)
            for speed in (5, 60):
                rate = playing(inspect, speed, 3)
                yield f"CA3's raster, {name}, at {speed} trials/s", rate


def compiling():
    """Run this first: it needs a model that this process has not compiled."""
    beats = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"], usual = cache, os.environ.get("XDG_CACHE_HOME", "")
        with inspecting(long_run(1_000_000, model="one-tier")) as inspect:
            wait(0.3)
            timer = QTimer(inspect, interval=1)
            timer.timeout.connect(lambda: beats.append(time.perf_counter()))
            timer.start()
            inspect.player.set_speed(SPEEDS[4])
            inspect.player.play()
            settle(inspect)
        os.environ["XDG_CACHE_HOME"] = usual
    longest = 1000 * max(later - earlier for earlier, later in pairwise(beats))
    seconds = beats[-1] - beats[0]
    yield (
        "Longest pause, playing during a first compilation",
        f"{longest:.0f} ms in {seconds:.0f} s",
    )


def benchmarks():
    yield from start_up()
    with tempfile.TemporaryDirectory() as home:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        start_application()
        for group in (compiling, frames, jumps, raster):
            yield from group()
