"""Commands as data. One declaration feeds the menus, the keys and the list of keys."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence

from tiapp.gui.theme import icon

MENUS = ("File", "Edit", "View", "Run", "Classroom", "Help")


@dataclass(frozen=True)
class Command:
    name: str  # unique, such as "inspect.play"; the key in `window.commands`
    menu: str  # one of MENUS, or a submenu such as "View/Theme"; "" for a key alone
    text: str
    run: Callable[[], object]
    keys: tuple[str, ...] = ()
    icon: str = ""
    section: int = 5  # sections of a menu stand in order, with a line between them
    action: QAction | None = None  # one that Qt provides, and that runs the command itself

    def make_action(self, parent: QObject) -> QAction:
        action = self.action
        if action is None:
            action = QAction(self.text, parent)
            action.triggered.connect(lambda: self.run())  # without Qt's `checked`
        action.setShortcuts([QKeySequence(key) for key in self.keys])
        action.setIconVisibleInMenu(False)
        if self.icon:
            action.setIcon(icon(self.icon))
        if self.keys:
            action.setToolTip(f"{self.text} ({self.key_names})")
        return action

    @property
    def key_names(self) -> str:
        native = QKeySequence.SequenceFormat.NativeText
        return " or ".join(QKeySequence(key).toString(native) for key in self.keys)


class KeyGuard(QObject):
    """On X11, text fields claim Ctrl+E and Ctrl+D for editing. Here they are commands."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.focusObjectChanged.connect(self._watch)

    def _watch(self, focused: QObject | None) -> None:
        if focused:
            focused.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        held = event.modifiers() == Qt.KeyboardModifier.ControlModifier
        return held and event.key() in (Qt.Key.Key_E, Qt.Key.Key_D)
