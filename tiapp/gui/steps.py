"""Long work that needs the GUI thread, done in steps so that the window answers in between.

    runner = StepRunner(parent)
    runner.start(parent.build())  # a generator, which yields after each step

All runners share one queue, and each turn of the event loop takes one step from it.
"""

from collections import deque
from collections.abc import Iterator
from functools import cache

from PySide6.QtCore import QCoreApplication, QObject, QTimer
from shiboken6 import isValid

_PAUSE_MS = 1  # with none, Qt could take two steps before it next looked for input


class StepRunner(QObject):
    """Runs one generator at a time. Starting again, or deleting the runner, drops the rest."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: Iterator[None] | None = None

    @property
    def busy(self) -> bool:
        return self._steps is not None

    def start(self, steps: Iterator[None]) -> None:
        self._steps = steps
        _queue().add(self)

    def discard(self) -> None:
        self._steps = None

    def _step(self) -> None:
        steps, more = self._steps, False
        try:
            more = steps is not None and next(steps, self) is not self
        finally:
            if more:
                _queue().add(self)
            elif self._steps is steps:
                self._steps = None


class _Queue(QObject):
    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self._runners: deque[StepRunner] = deque()

    def add(self, runner: StepRunner) -> None:
        if not self._runners:
            QTimer.singleShot(_PAUSE_MS, self, self._take_turn)
        if runner not in self._runners:
            self._runners.append(runner)

    def _take_turn(self) -> None:
        runner = self._runners.popleft()
        if self._runners:
            QTimer.singleShot(_PAUSE_MS, self, self._take_turn)
        if isValid(runner):
            runner._step()


@cache
def _queue() -> _Queue:
    return _Queue()
