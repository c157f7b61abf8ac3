"""What the window has finished with is freed. tests/benchmarks/soak.py measures the sum."""

import gc
import subprocess
import sys
import weakref

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget
from shiboken6 import isValid

from tests.gui.monkey import controls
from tiapp.design import load_design, with_settings
from tiapp.gui.classroom.spotlight import Spotlight
from tiapp.gui.running import Collector
from tiapp.gui.state.document import Document
from tiapp.gui.views.curves import variable_curves
from tiapp.gui.views.log import LogView
from tiapp.gui.widgets import scrolling

FREED_ARRAYS = """
import threading, numpy as np, psutil
from PySide6.QtCore import QTimer
from tiapp.gui.classroom.spotlight import Spotlight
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
ARRAYS_BETWEEN_OTHERS = """
import numpy as np, psutil
from tiapp.gui.running import start_application
app = start_application()
np.ones(3_500_000)
before = psutil.Process().memory_info().rss
pairs = [(np.ones(400_000), np.ones(10_000)) for _ in range(30)]
kept = [small for _, small in pairs]
del pairs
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


def deleted_but_kept(qapp, kind):
    delete_what_is_due(qapp)
    gc.collect()
    # isinstance would raise on a dead weak proxy, which any library may leave behind.
    return sum(issubclass(type(each), kind) and not isValid(each) for each in gc.get_objects())


@pytest.mark.skipif(sys.platform != "linux", reason="Only glibc keeps them.")
@pytest.mark.parametrize("script", [FREED_ARRAYS, ARRAYS_BETWEEN_OTHERS], ids=["tasks", "holes"])
def test_freed_arrays_go_back_to_the_system(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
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
    before = deleted_but_kept(qapp, QAction)
    for name in ("data", "inspect"):
        window.show_workspace(name)
    assert deleted_but_kept(qapp, QAction) <= before


def test_the_menu_of_settings_to_sweep_leaves_no_submenus_behind(window, qapp):
    menu = window.show_workspace("cohort").sweep.menu
    before = deleted_but_kept(qapp, QAction | QMenu)
    for _ in range(3):
        menu.aboutToShow.emit()
    assert deleted_but_kept(qapp, QAction | QMenu) <= before


def test_the_spotlight_does_not_keep_the_parts_of_a_deleted_page(qapp, qtbot):
    qtbot.addWidget(picture := QWidget())
    (page := scrolling(QWidget())).setParent(picture)
    before = deleted_but_kept(qapp, QWidget)
    Spotlight(picture).places("A")
    page.deleteLater()
    del page
    assert deleted_but_kept(qapp, QWidget) <= before


def test_merged_edits_are_freed_with_their_history(qapp):
    document = Document(first := load_design("bryson2007-exp3-de"), None, None)
    designs = [with_settings(first, {"tau": tau}) for tau in (0.1, 0.2, 0.3)]
    for design in designs:
        document.edit(design, "Change tau", merge="tau")
    kept = [weakref.ref(design) for design in designs]
    del design, designs
    document.open(first)
    gc.collect()
    assert not any(each() for each in kept)
