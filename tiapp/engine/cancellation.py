"""Cancelling long work.

A function that can be cancelled takes `cancel`, a `threading.Event`, and raises `Cancelled` soon
after it is set. Compiled code cannot look at an event, so `Slicer` runs it a little at a time.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterator

from tiapp.engine.compiling import Loop
from tiapp.engine.run_state import Log
from tiapp.engine.runner import Runner

Cancel = threading.Event | None

_MOST_GROWTH = 8  # of one slice over the one before


class Cancelled(Exception):
    """The work was stopped on request."""


def check_cancelled(cancel: Cancel) -> None:
    """Raise `Cancelled` if `cancel` is set."""
    if cancel and cancel.is_set():
        raise Cancelled


class CancelWhen(threading.Event):
    """An event that also counts as set once `parent` is set, or `condition()` is true."""

    def __init__(self, parent: Cancel, condition: Callable[[], object] = bool) -> None:
        super().__init__()
        self._parent, self._condition = parent, condition

    def is_set(self) -> bool:
        inherited = self._parent is not None and self._parent.is_set()
        return inherited or super().is_set() or bool(self._condition())


def cancel_after(seconds: float, parent: Cancel = None) -> CancelWhen:
    """An event that is set so many seconds from now, or when `parent` is."""
    deadline = time.monotonic() + seconds
    return CancelWhen(parent, lambda: time.monotonic() > deadline)


class Slicer:
    """Cuts work into slices of about `seconds`, and looks at `cancel` before each.

    It learns how many steps fit into a slice, so keep one for each kind of work.
    """

    def __init__(self, seconds: float = 0.03) -> None:
        self._seconds, self._size = seconds, 1

    def slices(self, steps: int, cancel: Cancel) -> Iterator[range]:
        """`range(steps)` in pieces, each sized by how long the caller spent on the one before."""
        done = 0
        while done < steps:
            check_cancelled(cancel)
            size, began = min(self._size, steps - done), time.perf_counter()
            yield range(done, done + size)
            fitting = size * self._seconds / max(time.perf_counter() - began, 1e-9)
            if size == self._size or fitting < size:  # a short last piece says little of the speed
                self._size = max(1, min(int(fitting), _MOST_GROWTH * size))
            done += size

    def run(
        self, runner: Runner, loop: Loop, log: Log, cancel: Cancel, trials: int = sys.maxsize
    ) -> None:
        """Advance `runner` by so many trials, or to its end."""
        for piece in self.slices(trials, cancel):
            runner.advance(loop, log, len(piece))
            if runner.finished:
                return
