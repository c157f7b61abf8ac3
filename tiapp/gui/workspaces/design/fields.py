"""Form fields that report each keystroke, and show a problem beneath themselves."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QWidget,
)

from tiapp.gui.theme import GAP
from tiapp.gui.widgets import Label, NumberBox, plain_tip, set_style


class Field(QObject):
    """One way to read, write and listen to any kind of editor."""

    edited = Signal(str, object)  # its key and its value, changed by the user
    finished = Signal()  # the focus has left

    def __init__(self, key: str, name: str, editor: Any, tip: str = "") -> None:
        super().__init__(editor)
        self.key, self.name, self.editor = key, name, editor
        self._busy = False
        editor.setAccessibleName(name)
        editor.setAccessibleDescription(tip)
        editor.setToolTip(plain_tip(tip))
        editor.setAcceptDrops(False)  # a dropped file is for the window
        editor.installEventFilter(self)
        if isinstance(editor, NumberBox):
            editor.setKeyboardTracking(True)
            editor.valueChanged.connect(self._report)
        elif isinstance(editor, QCheckBox):
            editor.toggled.connect(self._report)
        elif isinstance(editor, QComboBox):
            editor.currentIndexChanged.connect(self._report)
        else:
            editor.textChanged.connect(self._report)

    def value(self) -> Any:
        editor = self.editor
        if isinstance(editor, NumberBox):
            return editor.value() if editor.decimals() else int(editor.value())
        if isinstance(editor, QCheckBox):
            return editor.isChecked()
        if isinstance(editor, QComboBox):
            return editor.currentData()
        return editor.text() if isinstance(editor, QLineEdit) else editor.toPlainText()

    def show(self, value: Any) -> None:
        """Show `value`, unless this field is what has just changed it: the typing goes on."""
        if self._busy or value == self.value():
            return
        editor, self._busy = self.editor, True
        if isinstance(editor, NumberBox):
            editor.setValue(value)
        elif isinstance(editor, QCheckBox):
            editor.setChecked(value)
        elif isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findData(value))
        elif isinstance(editor, QLineEdit):
            editor.setText(value)
            self._show_start()
        else:
            editor.setPlainText(value)
        self._busy = False

    def offer(self, options: Mapping[str, str]) -> None:
        """Change the options of a `Choice`."""
        if not self._busy and list(options.items()) != list(self.editor.options.items()):
            self._busy = True
            self.editor.set_options(options)
            self._busy = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.finished.emit()
            QTimer.singleShot(0, self, self._show_start)  # once the focus has settled
        elif event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            # The design has one history, so an editor must not keep these keys for its own.
            keys = QKeySequence.StandardKey
            return event.matches(keys.Undo) or event.matches(keys.Redo)
        return False

    def _show_start(self) -> None:
        """A long line that is not being typed in shows its beginning."""
        editor = self.editor
        if isinstance(editor, QLineEdit) and editor.window().focusWidget() is not editor:
            editor.setCursorPosition(0)

    def _report(self) -> None:
        if not self._busy:
            self._busy = True
            try:
                self.edited.emit(self.key, self.value())
            finally:
                self._busy = False


class Choice(QComboBox):
    """Options as {value: words}."""

    def __init__(self, options: Mapping[str, str]) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.set_options(options)

    def set_options(self, options: Mapping[str, str]) -> None:
        self.options = options
        self.clear()
        for value, words in options.items():
            self.addItem(words, value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def line(placeholder: str = "") -> QLineEdit:
    editor = QLineEdit(placeholderText=placeholder)
    editor.setMaxLength(2**31 - 1)  # Qt would otherwise cut a long list of boards short
    return editor


def paragraph(lines: int, placeholder: str = "") -> QPlainTextEdit:
    editor = QPlainTextEdit(tabChangesFocus=True, placeholderText=placeholder)
    editor.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    editor.setMinimumHeight(lines * editor.fontMetrics().lineSpacing() + 20)
    return editor


class Form(QWidget):
    """Labelled rows, each with room beneath it for a problem."""

    def __init__(self) -> None:
        super().__init__()
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setHorizontalSpacing(GAP)
        self.grid.setVerticalSpacing(GAP - 3)
        self.grid.setColumnStretch(1, 1)
        self.notes: dict[str, Label] = {}
        self._rows: dict[str, tuple[Label, QWidget]] = {}

    def add(self, key: str, label: str, content: QWidget | QLayout) -> None:
        """A row. Without a label, the content takes its whole width."""
        if isinstance(content, QLayout):
            layout, content = content, QWidget()
            content.setLayout(layout)
        at = self.grid.rowCount()
        words, note = Label(label), Label(role="error", wrap=True)
        self._rows[key], self.notes[key] = (words, content), note
        self.grid.addWidget(words, at, 0)
        self.grid.addWidget(content, at, 1 if label else 0, 1, 1 if label else 2)
        self.grid.addWidget(note, at + 1, 0, 1, 2)
        words.setVisible(bool(label))
        note.hide()

    def show_row(self, key: str, visible: bool) -> None:
        words, content = self._rows[key]
        words.setVisible(visible and bool(words.text()))
        content.setVisible(visible)

    def complain(self, key: str, message: str, *editors: QWidget) -> None:
        self.notes[key].say(message)
        for editor in editors:
            set_style(editor, "invalid", bool(message))
