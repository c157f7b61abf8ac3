"""Cancellable background work.

    runner = TaskRunner(parent)
    runner.finished.connect(parent.show_result)
    runner.start(lambda job: compute(design, progress=job.progress, cancel=job))

The work runs on a thread of its own and must touch no widget. Signals arrive on the GUI thread.
Starting again cancels the task before, and nothing more is heard from it.
"""

import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from shiboken6 import isValid

from tiapp.engine import Cancelled

_PROGRESS_SECONDS = 0.05


class Job(threading.Event):
    """What the work is handed: it reports through this, and passes it on as `cancel`."""

    def __init__(self, post: Callable[["Job", str, Any], None]) -> None:
        super().__init__()
        self._post = post
        self._reported = 0.0

    def progress(self, done: float, total: float, text: str = "") -> None:
        """Report as often as is convenient; a total of 0 means that it is not known."""
        now = time.monotonic()
        if now - self._reported >= _PROGRESS_SECONDS or 0 < total <= done:
            self._reported = now
            self._post(self, "progress", (done / total if total else -1.0, text))

    def partial(self, result: object) -> None:
        """Hand over a result so far, which the work must not change afterwards."""
        self._post(self, "partial", result)


class TaskRunner(QObject):
    """Runs one task at a time. The window waits for every runner beneath it when it closes.

    Work that is cancelled but returns what it has still reaches `finished`; work that
    raises `Cancelled` ends in `cancelled`. An error goes to `on_error` if there is one, and
    otherwise to the window's dialog.
    """

    busy_changed = Signal(bool)
    progressed = Signal(float, str)  # the share done, or -1
    partial = Signal(object)
    finished = Signal(object)
    cancelled = Signal()

    def __init__(
        self, parent: QObject, on_error: Callable[[Exception], None] | None = None
    ) -> None:
        super().__init__(parent)
        self._on_error = on_error
        self._job: Job | None = None
        self._closed = False
        self._relay = _relay()

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, work: Callable[[Job], object], text: str = "") -> None:
        """Run `work(job)`, with `text` describing it until it reports progress."""
        if self._closed:
            return
        self.cancel()
        self._job = job = Job(self._post)
        thread = threading.Thread(target=self._run, args=(work, job), name="tiapp task")
        self._relay.run(self, job, thread)
        self.busy_changed.emit(True)
        self.progressed.emit(-1.0, text)

    def cancel(self) -> None:
        """Ask the task to stop. Whatever it then returns is still delivered."""
        if self._job:
            self._job.set()

    def discard(self) -> None:
        """Ask the task to stop, and hear no more from it."""
        if self._job:
            self.cancel()
            self._job = None
            self.busy_changed.emit(False)

    def shutdown(self) -> None:
        """Discard the task, start no more, and wait for its threads and any deleted runner's."""
        self._closed = True
        self.discard()
        self._relay.wait_for(self)

    def _run(self, work: Callable[[Job], object], job: Job) -> None:
        try:
            self._post(job, "finished", work(job))
        except Cancelled:
            self._post(job, "cancelled", None)
        except Exception as error:
            self._post(job, "failed", error)

    def _post(self, job: Job, kind: str, value: Any) -> None:
        self._relay.posted.emit((self, job, kind, value))

    def _deliver(self, job: Job, kind: str, value: Any) -> None:
        if job is not self._job:
            return
        if kind == "progress":
            self.progressed.emit(*value)
        elif kind == "partial":
            self.partial.emit(value)
        else:
            self._job = None
            self.busy_changed.emit(False)
            if kind == "finished":
                self.finished.emit(value)
            elif kind == "cancelled":
                self.cancelled.emit()
            elif self._on_error:
                self._on_error(value)
            else:
                raise value


class _SignalRelay(QObject):
    """Carries messages to the GUI thread. A runner cannot: it may be deleted while work runs."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self._running: list[tuple[TaskRunner, Job, threading.Thread]] = []
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(self, runner: TaskRunner, job: Job, thread: threading.Thread) -> None:
        self._running = [each for each in self._running if each[2].is_alive()]
        self._running.append((runner, job, thread))
        thread.start()

    def wait_for(self, runner: TaskRunner) -> None:
        for owner, job, thread in self._running:
            if owner is runner or not isValid(owner):
                job.set()
                thread.join()

    def _deliver(self, message: tuple[TaskRunner, Job, str, Any]) -> None:
        runner, job, kind, value = message
        if isValid(runner):
            runner._deliver(job, kind, value)
        else:
            job.set()


@cache
def _relay() -> _SignalRelay:
    return _SignalRelay()
