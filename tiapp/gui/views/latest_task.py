"""Runs a slow view's work in the background, dropping any request that a newer one replaces."""

import logging
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from tiapp.errors import UserError
from tiapp.gui.tasks import Job, TaskRunner

_log = logging.getLogger(__name__)
_REST_MS = 120  # between pieces of work, so that playing keeps most of the processor


class LatestTaskRunner(QObject):
    done = Signal(object)
    failed = Signal(str)  # to show in the view's place, since a dialog would come up at every trial

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._runner = TaskRunner(self, self._fail)
        self._runner.finished.connect(self._finish)
        self._next: Callable[[Job], object] | None = None
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._start)

    @property
    def busy(self) -> bool:
        return self._runner.busy or self._next is not None

    def want(self, work: Callable[[Job], object]) -> None:
        """Do `work` after what is under way, unless something newer is wanted by then."""
        self._next = work
        if not (self._runner.busy or self._rest.isActive()):
            self._start()

    def forget(self) -> None:
        self._next = None
        self._rest.stop()
        self._runner.discard()

    def _start(self) -> None:
        work, self._next = self._next, None
        if work:
            self._runner.start(work)

    def _finish(self, result: object) -> None:
        self._rest.start()
        self.done.emit(result)

    def _fail(self, error: Exception) -> None:
        self._rest.start()
        if not isinstance(error, UserError):
            _log.error("A view could not be drawn.", exc_info=error)
        self.failed.emit(f"The model failed here. {type(error).__name__}: {error}")
