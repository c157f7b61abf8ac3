"""The life of the Qt application: its event loop, its uncaught errors and its garbage."""

import ctypes
import gc
import sys
from functools import partial
from importlib import import_module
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

_DESIGN_WORKSPACE = "tiapp.gui.workspaces.design.workspace"
_M_ARENA_MAX = -8
_TRIM_MS = 3000
_IMPORT_MODULES = 20  # so many new modules at once are a library being imported


def start_application() -> QApplication:
    sys.setswitchinterval(0.0005)  # so that Python in the background never starves a frame
    app = QApplication(["tiapp"])
    app.setDesktopFileName("tiapp")
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "tiapp.svg")))
    Collector(app)
    if sys.platform == "linux":
        _return_freed_memory(app)
    return app


def _return_freed_memory(app: QApplication) -> None:
    """glibc gives each thread a heap that stays at its largest size. Keep one, and trim it."""
    glibc = ctypes.CDLL(None)
    glibc.mallopt(_M_ARENA_MAX, 1)
    timer = QTimer(app, interval=_TRIM_MS)
    timer.timeout.connect(lambda: glibc.malloc_trim(0))
    timer.start()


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
            window.inspection.player.go_to(step)
        if screenshot:
            _save_screenshot(window, screenshot)
            return 0
        if opening:
            window.ready.connect(partial(_open, window, opening))
        window.show_on_screen()
        sys.excepthook = ErrorReporter(window).report
        # In quiet moments, and a piece at a time, so that first visits are quick.
        QTimer.singleShot(500, window, partial(import_module, _DESIGN_WORKSPACE))
        for turn, name in enumerate(("design", "cohort"), 3):
            QTimer.singleShot(500 * turn, window, partial(window.prepare_workspace, name))
        return app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        window.close_guards.clear()
        window.close()
        window.deleteLater()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _open(window: MainWindow, path: Path) -> None:
    from tiapp.gui.files.menu import FileMenu  # not before the first paint

    if menu := window.findChild(FileMenu):
        menu.open(path)


def _save_screenshot(window: MainWindow, path: Path) -> None:
    window.extensions.remove("tiapp.gui.files.menu:FileMenu")  # it may offer unsaved work back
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
        self._modules = len(sys.modules)
        self.startTimer(200)

    def timerEvent(self, event: QEvent) -> None:
        young, middling, _ = gc.get_count()
        imported, self._modules = len(sys.modules) - self._modules, len(sys.modules)
        if young > 50_000 and imported >= _IMPORT_MODULES:
            gc.freeze()  # for good: scanning a library would cost frames, and free little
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
        if self._window.isVisible():  # after the close, a dialog would keep the process alive
            dialogs.show_error(self._window, self._error).finished.connect(self._dismissed)

    def _dismissed(self) -> None:
        self._error = None
