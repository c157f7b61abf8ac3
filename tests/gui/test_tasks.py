import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tiapp.engine.cancellation import check_cancelled
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.widgets import ProgressStrip, row


@pytest.fixture
def runner(qtbot):
    qtbot.addWidget(parent := QWidget())
    runner = TaskRunner(parent)
    yield runner
    runner.shutdown()


def wait_for_cancel(job):
    job.wait(10)
    check_cancelled(job)


def test_work_runs_off_the_gui_thread_and_its_progress_is_throttled(qtbot, runner):
    shares = []
    runner.progressed.connect(lambda share, text: shares.append(share))

    def work(job):
        for done in range(1, 2001):
            job.progress(done, 2000)
        return threading.current_thread()

    with qtbot.waitSignal(runner.finished) as result:
        runner.start(work)
    assert result.args[0] is not threading.current_thread()
    assert shares[-1] == 1
    assert len(shares) < 100


def test_a_superseded_task_is_never_heard_from(qtbot, runner):
    heard = []
    runner.finished.connect(heard.append)
    runner.partial.connect(heard.append)
    runner.start(lambda job: (job.partial("stale"), job.wait(10)))
    runner.start(lambda job: "fresh")
    qtbot.waitUntil(lambda: not runner.busy)
    runner.shutdown()
    qtbot.wait(5)
    assert heard == ["fresh"]


def test_cancelled_work_may_still_hand_over_what_it_has(qtbot, runner):
    with qtbot.waitSignal(runner.finished) as result:
        runner.start(lambda job: job.wait(10) and "half")
        runner.cancel()
    assert result.args == ["half"]


def test_the_strip_appears_for_slow_work_and_cancels_it(qtbot, runner):
    strip = ProgressStrip(runner)
    runner.parent().setLayout(row(strip))
    runner.parent().show()
    runner.start(wait_for_cancel, "Working")
    assert not strip.isVisible()
    qtbot.waitUntil(strip.isVisible)
    with qtbot.waitSignal(runner.cancelled):
        qtbot.mouseClick(strip.cancel_button, Qt.MouseButton.LeftButton)
    assert not strip.isVisible()


def test_an_error_reaches_the_gui_thread(qtbot, runner):
    with qtbot.captureExceptions() as raised:
        runner.start(lambda job: 1 / 0)
        qtbot.waitUntil(lambda: not runner.busy)
    assert raised[0][0] is ZeroDivisionError


def test_closing_the_window_ends_its_tasks(window):
    running = []
    TaskRunner(window).start(lambda job: running.append(threading.current_thread()) or job.wait(10))
    window.close()
    assert not running[0].is_alive()


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_work_may_outlive_the_widget_that_started_it(qtbot, window):
    running, page = [], QWidget(window)

    def work(job):
        running.append(threading.current_thread())
        while not job.wait(0.001):
            job.progress(1, 2)

    TaskRunner(page).start(work)
    with qtbot.waitSignal(page.destroyed):
        page.deleteLater()
    qtbot.waitUntil(lambda: bool(running) and not running[0].is_alive())
