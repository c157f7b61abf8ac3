"""Compiling the built-in models in a process of its own, which cannot hold up the window."""

import os
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QTimer

import tiapp
from tiapp.design import Design
from tiapp.engine import Session
from tiapp.engine.compiling import compiled_loop, compiling_elsewhere
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.window import MainWindow
from tiapp.models.compiling import folders

_COMMAND = ["-m", "tiapp", "compile"]
_LOAD_MS = 2000  # by when the workspaces have been made


class BackgroundCompiler(QObject):
    """Runs `tiapp compile`, and restarts it so that a newly opened model is compiled next.

    It also loads what a cohort needs, so that the first one is as quick as the next.
    """

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._document = window.document
        self._put_first: set[str] = set()
        self._restarting = False
        self.process = QProcess(self)
        self.process.setWorkingDirectory(str(Path(tiapp.__file__).parents[1]))
        self.process.setStandardOutputFile(QProcess.nullDevice())
        self.process.started.connect(compiling_elsewhere.set)
        self.process.finished.connect(self._ended)
        window.closing.connect(self._stop)
        if os.environ.get("TIAPP_NO_BACKGROUND_COMPILING"):
            return
        self.loader = TaskRunner(self)
        QTimer.singleShot(_LOAD_MS, self, self._load)
        if not folders.is_complete():
            self._start()
            self._document.changed.connect(self._follow)

    def _load(self) -> None:
        self.loader.start(partial(_load_for, self._document.design))

    def _start(self) -> None:
        self._put_first.add(name := self._document.design.model.name)
        self.process.start(
            sys.executable, [*_COMMAND, f"--first={name}", f"--window={os.getpid()}"]
        )

    def _follow(self) -> None:
        model = self._document.design.model.declaration
        running = self.process.state() != QProcess.ProcessState.NotRunning
        if running and model.built_in and model.name not in self._put_first:
            self._restarting = True
            self.process.kill()

    def _ended(self) -> None:
        if self._restarting:
            self._restarting = False
            self._start()
        else:
            compiling_elsewhere.clear()

    def _stop(self) -> None:
        self._restarting = False
        self.process.kill()
        self.process.waitForFinished()


def _load_for(design: Design, job: Job) -> None:
    import_module("tiapp.analysis.effects")
    model = design.model.declaration
    if model.built_in and not model.needs_compiling and not job.is_set():
        loop = compiled_loop(model)
        if loop and loop.is_cached:
            Session(design).compile()
