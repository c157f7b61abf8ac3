"""The life of the Qt application: its event loop, its uncaught errors and its garbage."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QEventLoop, QObject, QSize, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from tiapp.errors import UserError
from tiapp.gui import dialogs
from tiapp.gui.background_compiler import BackgroundCompiler
from tiapp.gui.last_work import START, StartingPoint
from tiapp.gui.painting import save_png
from tiapp.gui.steps import StepRunner
from tiapp.gui.theme import RESOURCES
from tiapp.gui.window import MainWindow

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from malloc.h
_LARGE_BLOCK = 2**20
_TRIM_MS = 3000
_IMPORT_MODULES = 50  # once so many have been imported, their objects are set aside


class Application(QApplication):
    file_opened = Signal(str)  # from macOS's Finder or Dock

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(event.file())
            return True
        return super().event(event)


def start_application() -> Application:
    sys.setswitchinterval(0.0005)  # so that Python in the background never starves a frame
    app = Application(["tiapp"])
    app.setDesktopFileName("tiapp")
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "tiapp.svg")))
    Collector(app)
    if sys.platform == "linux":
        _return_freed_memory(app)
    return app


def _return_freed_memory(app: QApplication) -> None:
    """glibc gives each thread a heap that stays at its largest size. Keep one, and trim it.

    Keep large blocks out of it too. Pictures and arrays would leave holes there that small,
    lasting blocks then scatter over, and a page with one of those cannot be given back.
    """
    glibc = ctypes.CDLL(None)
    glibc.mallopt(_M_ARENA_MAX, 1)
    glibc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
    timer = QTimer(app, interval=_TRIM_MS)
    timer.timeout.connect(lambda: glibc.malloc_trim(0))
    timer.start()


def run_window(place: StartingPoint, screenshot: Path | None = None) -> int:
    app = start_application()
    window = MainWindow(
        place.design, place.path, "inspect" if place.workspace == "inspect" else START
    )
    window.preset = place.preset
    try:
        if place.trial:
            window.inspection.player.go_to(place.trial)
        if screenshot:
            _save_screenshot(window, screenshot)
            return 0
        sys.excepthook = ErrorReporter(window).report
        opener = FileOpener(window, list(place.files))
        app.file_opened.connect(opener.add)
        if place.note:
            window.log.add(place.note)
        if place.workspace != window.current:
            window.install_extensions()
            window.show_workspace(place.workspace)
        window.show_on_screen()
        QTimer.singleShot(200, window, partial(BackgroundCompiler, window))
        QTimer.singleShot(400, window, partial(StepRunner(window).start, _prepare(window)))
        return app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        window.close_guards.clear()
        window.close()
        window.deleteLater()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _prepare(window: MainWindow) -> Iterator[None]:
    """Make ready what is likely to be used, so that it opens quickly. Playing comes first."""
    yield from import_module("tiapp.gui.charts.loading").load_charts()
    for name in ("inspect", "design", "cohort"):
        if not window.inspection.player.playing:
            yield from window.build_in_steps(name)
    import_module("tiapp.gui.help.window")


class FileOpener(QObject):
    """Opens files once the window is ready. Those that arrive together are opened together."""

    def __init__(self, window: MainWindow, paths: list[Path]) -> None:
        super().__init__(window)
        self._window, self._paths = window, paths
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._open)
        window.ready.connect(self._open)

    def add(self, name: str) -> None:
        if self._window.is_ready or name not in sys.orig_argv:  # macOS repeats the command line
            self._paths.append(Path(name))
            self._timer.start()

    def _open(self) -> None:
        if self._paths and self._window.is_ready:
            from tiapp.gui.files.menu import FileMenu  # not before the first paint

            paths, self._paths = self._paths, []
            if menu := self._window.findChild(FileMenu):
                menu.open(*paths)


def _save_screenshot(window: MainWindow, path: Path) -> None:
    window.extensions.remove("tiapp.gui.files.menu:FileMenu")  # it may offer unsaved work back
    window.remembers_layout = False
    window.resize(window.size().expandedTo(QSize(1280, 720)))  # with no display, it is tiny
    window.show()
    pause = QEventLoop()
    busy = True
    while busy:
        busy = not window.is_ready or window.workspace(window.current).busy
        QTimer.singleShot(30, pause.quit)
        pause.exec()
    save_png(window.grab().toImage(), path)


class Collector(QObject):
    """Collects Python's garbage on the GUI thread: Qt crashes if its objects die elsewhere."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._rounds = 0
        self._modules = len(sys.modules)  # at the last freeze
        self.startTimer(200)

    def timerEvent(self, event: QEvent) -> None:
        young, middling, _ = gc.get_count()
        if len(sys.modules) >= self._modules + _IMPORT_MODULES:
            self._modules = len(sys.modules)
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
