"""What the window has finished with is freed. tests/benchmarks/soak.py measures the sum."""

import gc
import subprocess
import sys
import weakref

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction
from shiboken6 import isValid

from tests.gui.monkey import controls
from tiapp.design import with_settings
from tiapp.gui.running import Collector
from tiapp.gui.views.curves import variable_curves
from tiapp.gui.views.log import LogView

FREED_ARRAYS = """
import threading, numpy as np, psutil
from PySide6.QtCore import QTimer
from tiapp.gui.running import start_application
app, together = start_application(), threading.Barrier(4)
np.ones(3_500_000)  # glibc takes the largest block freed so far as the size worth keeping
before = psutil.Process().memory_info().rss
def work():
    array = np.ones(3_000_000)
    together.wait()
threads = [threading.Thread(target=work) for _ in range(4)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
[timer.timeout.emit() for timer in app.findChildren(QTimer) if timer.isActive()]
print(psutil.Process().memory_info().rss - before)
"""


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def inspect(window, qtbot):
    inspect = window.workspace("inspect")
    inspect.player.go_to(5)
    qtbot.waitUntil(lambda: not inspect.busy)
    return inspect


def delete_what_is_due(qapp):
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.mark.skipif(sys.platform != "linux", reason="Only glibc keeps them.")
def test_arrays_that_tasks_have_freed_go_back_to_the_system():
    done = subprocess.run([sys.executable, "-c", FREED_ARRAYS], capture_output=True, check=True)
    assert int(done.stdout) < 20e6  # of 96 MB


def test_a_burst_of_garbage_is_collected_and_not_frozen(qapp):
    collector, first = Collector(None), weakref.ref(Cycle())
    for _ in range(60_000):
        Cycle()
    collector.timerEvent(None)
    assert first() is None


def test_modules_are_set_aside_however_slowly_they_are_imported(qapp, monkeypatch):
    collector, freezes = Collector(None), []
    monkeypatch.setattr(gc, "freeze", lambda: freezes.append(True))
    for number in range(70):
        monkeypatch.setitem(sys.modules, f"library{number}", sys)
        collector.timerEvent(None)
    assert len(freezes) == 1


def test_the_log_of_an_earlier_model_is_freed(window, inspect, qapp, qtbot):
    inspect.inspection.show_page("Log")
    log = weakref.ref(inspect.findChild(LogView))
    inspect.player.scenes_changed.connect(lambda *_: controls(window))
    window.document.edit(with_settings(window.document.design, model="rl-elo"), "Change model")
    qtbot.waitUntil(lambda: not inspect.busy)
    delete_what_is_due(qapp)
    gc.collect(1)
    assert log() is None


def test_curves_are_freed_without_waiting_for_the_collector(inspect):
    run = inspect.player.scene.run
    curves = variable_curves(run)[0]
    curves.plot(run, 5)
    curves = weakref.ref(curves)
    assert curves() is None


def test_rebuilt_menus_leave_no_actions_behind(window, qapp):
    def deleted_actions():
        delete_what_is_due(qapp)
        return sum(type(each) is QAction and not isValid(each) for each in gc.get_objects())

    before = deleted_actions()
    for name in ("data", "inspect"):
        window.show_workspace(name)
    assert deleted_actions() <= before
