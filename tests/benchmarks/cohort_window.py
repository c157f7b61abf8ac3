"""The Cohort workspace: following a slider, a large cohort, and its table of agents.

Run it on a display, or under Xvfb.
"""

import os
import statistics
import tempfile
import time

import psutil
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from tiapp.design import load_design, with_cohort
from tiapp.gui.running import start_application
from tiapp.gui.steps import StepRunner
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.views.gallery_pages import PAGES
from tiapp.gui.window import MainWindow


class Clock:
    """Times an action until its results are painted, and the longest the GUI thread is held."""

    def __init__(self, window):
        self.window, self.longest = window, 0.0

    def __call__(self, action):
        loop, timer = QEventLoop(), QTimer(interval=2)
        began = last = time.perf_counter()

        def tick():
            nonlocal last
            self.longest = max(self.longest, time.perf_counter() - last)
            last = time.perf_counter()
            if not any(runner.busy for runner in runners):
                loop.quit()

        action()
        runners = [*self.window.findChildren(TaskRunner), *self.window.findChildren(StepRunner)]
        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        QApplication.processEvents()  # the paint
        tick()
        return last - began

    def held(self):
        longest, self.longest = self.longest, 0.0
        return f"window held {1000 * longest:.0f} ms at most"


def benchmarks():
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_DATA_HOME"] = home
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        app = start_application()
        window = MainWindow(with_cohort(load_design("bryson2007-exp3-de"), agents=288))
        try:
            yield from _measure(window)
        finally:
            window.close_guards.clear()
            window.close()
            app.shutdown()


def _measure(window):
    window.resize(1280, 720)
    window.show()
    clock = Clock(window)
    clock(window.update)
    clock.held()
    seconds = clock(lambda: window.show_workspace("cohort"))
    yield "First visit, 288 agents", f"{seconds:.2f} s; {clock.held()}"
    cohort = window.workspace("cohort")

    def typical(action, target=""):
        times = [clock(action) for _ in range(15)]
        return f"{1000 * statistics.median(times):.0f} ms{target}; {clock.held()}"

    slider = cohort.model.form.sliders["delta"]
    goal = " (target 100)"
    yield "Slider to plots, 288 agents", typical(lambda: slider.setValue(slider.value() + 1), goal)
    clock(cohort.sweep.grid_button.click)
    yield (
        "New seed to plots, 288 agents in the paper’s 24 cells",
        typical(cohort.size_card.reseed.click, goal),
    )

    for agents in (10_000, 100_000):
        clock(lambda agents=agents: cohort.size_card.agents.setValue(-(-agents // 24)))
        before = psutil.Process().memory_info().rss
        seconds = clock(cohort.start)
        memory = f"{(psutil.Process().memory_info().rss - before) / 1e6:.0f} MB more"
        yield f"Run and plot {agents:,} agents", f"{seconds:.1f} s; {memory}; {clock.held()}"
        pages = [*list(PAGES)[1:], "Agents"]
        slowest = max(clock(lambda page=page: cohort.gallery.show_page(page)) for page in pages)
        yield f"Slowest page, {agents:,} agents", f"{1000 * slowest:.0f} ms; {clock.held()}"
        table, bar = cohort.table, cohort.table.view.verticalScrollBar()
        yield f"Sort {agents:,} agents", typical(table.sort_by_current)
        yield f"Scroll {agents:,} agents", typical(lambda bar=bar: bar.setValue(bar.value() + 500))
        terms = (f"rejected and errors > {errors}" for errors in range(15))
        yield (
            f"Filter {agents:,} agents",
            typical(lambda t=terms, f=table.filter: f.setText(next(t))),
        )
        clock(table.filter.clear)
        clock(lambda: cohort.gallery.show_page("Overview"))
