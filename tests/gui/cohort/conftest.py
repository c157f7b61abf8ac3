import pytest

from tiapp.gui.steps import StepRunner
from tiapp.gui.tasks import TaskRunner


@pytest.fixture
def settle(qtbot):
    """Waits until nothing beneath a widget is working, or about to."""

    def settle(widget):
        def idle():
            runners = (*widget.findChildren(TaskRunner), *widget.findChildren(StepRunner))
            return not any(runner.busy for runner in runners)

        for _ in range(2):
            qtbot.waitUntil(idle, timeout=90_000)
            qtbot.wait(5)

    return settle


@pytest.fixture
def cohort(window, settle):
    workspace = window.show_workspace("cohort")
    settle(workspace)
    return workspace
