from PySide6.QtCore import QObject, QTimer

from tiapp.gui.steps import StepRunner


def noting(done, *steps):
    for step in steps:
        done.append(step)
        QTimer.singleShot(0, lambda: done.append("turn"))
        yield


def test_runners_take_turns_and_the_event_loop_runs_between_steps(qtbot):
    done, owner = [], QObject()
    first, second = StepRunner(owner), StepRunner(owner)
    first.start(noting(done, 1, 2))
    second.start(noting(done, "a"))
    assert not done
    qtbot.waitUntil(lambda: not (first.busy or second.busy))
    assert done == [1, "turn", "a", "turn", 2, "turn"]


def test_steps_that_are_replaced_or_fail_leave_the_others_running(qtbot):
    done, owner = [], QObject()
    failing, replaced = StepRunner(owner), StepRunner(owner)
    with qtbot.captureExceptions() as raised:
        failing.start(1 / n for n in (0, 1))
        replaced.start(noting(done, "stale"))
        replaced.start(noting(done, "fresh"))
        qtbot.waitUntil(lambda: not (failing.busy or replaced.busy))
    assert done == ["fresh", "turn"] and [each[0] for each in raised] == [ZeroDivisionError]
