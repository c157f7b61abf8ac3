"""Takes timing and chance out of the window, so that the same actions have the same effects.

Time stands still within a turn. Timers fire, and background tasks run, only between turns.
"""

import random
import secrets
import sys
import threading
import time
from collections import deque
from types import SimpleNamespace

from PySide6 import QtCore
from PySide6.QtCore import QAbstractAnimation, QTimer, QTimerEvent
from shiboken6 import isValid

from tiapp.gui import tasks

TURN_MS = 50
QUIET_ROUNDS = 4  # of the event loop, which is enough for any chain of posted calls


class ManualTimer(QTimer):
    """A timer that fires only when told to."""

    @staticmethod
    def singleShot(milliseconds, *receiver):
        QTimer.singleShot(0, *receiver)

    def timerEvent(self, event):
        pass

    def fire(self):
        super().timerEvent(QTimerEvent(self.timerId()))


class HeldThread(threading.Thread):
    """A thread that does its work only once it is joined."""

    waiting = deque()  # noqa: RUF012

    def start(self):
        self._released = threading.Event()
        self.waiting.append(self)
        super().start()

    def run(self):
        self._released.wait()
        super().run()

    def join(self):
        self._released.set()
        super().join()


class Lockstep:
    """Make it before the window, in a process of its own: it patches modules for good."""

    def __init__(self, seed):
        self.turn, chance = 0, random.Random(seed)
        secrets.randbelow, secrets.randbits = chance.randrange, chance.getrandbits
        time.monotonic = lambda: self.turn * TURN_MS / 1000
        tasks.threading = SimpleNamespace(Thread=HeldThread)
        ours = [module for name, module in sys.modules.items() if name.startswith("tiapp.gui")]
        for module in (QtCore, *ours):
            if getattr(module, "QTimer", None) is QTimer:
                module.QTimer = ManualTimer

    def next_turn(self, window):
        """Yield each thing to do until the window is at rest, and None to let its events run."""
        self.turn += 1
        for timer in window.findChildren(ManualTimer):
            yield lambda timer=timer: self._fire_if_due(timer)
        quiet = 0
        while quiet < QUIET_ROUNDS:
            quiet += 1
            for animation in window.findChildren(QAbstractAnimation):
                if animation.state() == QAbstractAnimation.State.Running:
                    animation.setCurrentTime(animation.totalDuration())
            # On every third turn tasks stay unfinished, so that a busy window is used too.
            while HeldThread.waiting and self.turn % 3:
                HeldThread.waiting.popleft().join()
                quiet = 0
            yield None

    def _fire_if_due(self, timer):
        if (
            isValid(timer)
            and timer.isActive()
            and self.turn % (1 + timer.interval() // TURN_MS) == 0
        ):
            timer.fire()
