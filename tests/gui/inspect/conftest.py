import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication


class User:
    """Drives Inspect by keys and clicks, waiting for it after each."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.inspect = window.workspace("inspect")
        self.player = self.inspect.player
        self.settle()

    @property
    def scene(self):
        return self.player.scene

    def settle(self):
        while True:
            self.qtbot.waitUntil(lambda: not self.inspect.busy, timeout=120_000)
            QApplication.processEvents()
            if not self.inspect.busy:
                return

    def arrive(self):
        self.qtbot.waitUntil(lambda: not self.player.seek_task.busy, timeout=120_000)

    def press(self, *keys):
        for key in keys:
            self.qtbot.keySequence(self.window.focusWidget() or self.window, key)
            self.arrive()

    def click(self, widget, point=None):
        point = point.toPoint() if point else widget.rect().center()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)
        self.arrive()

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.arrive()

    def go_to(self, trial):
        self.inspect.player.go_to(trial)
        self.settle()


@pytest.fixture
def user_of(qtbot, open_window):
    return lambda *design: User(qtbot, open_window(*design))


@pytest.fixture
def user(user_of):
    return user_of()
