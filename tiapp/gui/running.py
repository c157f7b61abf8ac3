"""The life of the Qt application: its event loop, its uncaught errors and its garbage."""

import gc
import sys
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QEventLoop, QObject, QSize, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from tiapp.design import Design
from tiapp.errors import UserError
from tiapp.gui import dialogs
from tiapp.gui.painting import save_png
from tiapp.gui.theme import RESOURCES
from tiapp.gui.window import MainWindow


def start_application() -> QApplication:
    sys.setswitchinterval(0.0005)  # so that Python in the background never starves a frame
    app = QApplication(["tiapp"])
    app.setDesktopFileName("tiapp")
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "tiapp.svg")))
    Collector(app)
    return app


def run_window(
    design: Design,
    path: Path | None,
    step: int,
    screenshot: Path | None,
    opening: Path | None = None,
) -> int:
    app = start_application()
    window = MainWindow(design, path)
    try:
        if step:
            window.workspace("inspect").go_to(step)
        if screenshot:
            _photograph(window, screenshot)
            return 0
        if opening:
            window.ready.connect(partial(window.open_path, opening))
        window.show_on_screen()
        sys.excepthook = ErrorReporter(window).report
        for turn, name in enumerate(("design", "cohort"), 3):  # so that first visits are quick
            QTimer.singleShot(500 * turn, window, partial(window.prepare_workspace, name))
        return app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        window.close_guards.clear()
        window.close()
        window.deleteLater()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _photograph(window: MainWindow, path: Path) -> None:
    window.extensions.remove("tiapp.gui.files")  # it may stop to offer unsaved work back
    window.remembers_layout = False
    window.resize(window.size().expandedTo(QSize(1280, 720)))  # with no display, it is tiny
    window.show()
    pause = QEventLoop()
    busy = True
    while busy:
        busy = not window.is_ready or window.workspace("inspect").busy
        QTimer.singleShot(30, pause.quit)
        pause.exec()
    save_png(window.grab().toImage(), path)


class Collector(QObject):
    """Collects Python's garbage on the GUI thread: Qt crashes if its objects die elsewhere."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._rounds = 0
        self.startTimer(200)

    def timerEvent(self, event: QEvent) -> None:
        young, middling, _ = gc.get_count()
        if young > 50_000:  # an import: scanning what it made would cost frames, and free little
            gc.freeze()
        elif young > 1000:
            self._rounds += 1
            gc.collect(2 if self._rounds % 50 == 0 else 1 if middling > 5 else 0)


class ErrorReporter(QObject):
    """Shows errors that nothing caught, one at a time, and lets the application carry on."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._error: BaseException | None = None

    def report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, KeyboardInterrupt):
            QTimer.singleShot(0, self._window, self._window.close)
            return
        if not isinstance(error, UserError):
            sys.__excepthook__(kind, error, trace)
        if self._error is None:
            self._error = error
            QTimer.singleShot(0, self, self._show)  # never from inside a paint

    def _show(self) -> None:
        assert self._error
        dialogs.show_error(self._window, self._error).finished.connect(self._dismissed)

    def _dismissed(self) -> None:
        self._error = None
