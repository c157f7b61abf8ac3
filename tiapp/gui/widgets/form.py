"""The one form: labelled fields, each with room beneath it for a problem."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from tiapp.gui.theme import GAP, icon
from tiapp.gui.widgets.basics import Label, button, panel, plain_tip, row, set_style
from tiapp.gui.widgets.editors import Choice, NumberBox


class Field(QObject):
    """Reads, writes and listens to any kind of editor.

    A `live` field reports every keystroke. Any other reports when the value is entered.
    """

    edited = Signal(str, object)  # its key and its value, changed by the user
    finished = Signal()  # the focus has left a live field

    def __init__(self, key: str, name: str, editor: Any, tip: str = "", live: bool = False) -> None:
        super().__init__(editor)
        self.key, self.name, self.editor = key, name, editor
        self._live, self._busy = live, False
        editor.setAccessibleName(name)
        editor.setAccessibleDescription(tip)
        editor.setToolTip(plain_tip(tip))
        editor.setAcceptDrops(False)  # a dropped file is for the window
        if live:
            editor.installEventFilter(self)
        self.value: Callable[[], Any]
        self._set: Callable[[Any], None]
        if isinstance(editor, NumberBox):
            editor.setKeyboardTracking(live)
            self.value, self._set, changed = editor.number, editor.setValue, editor.valueChanged
        elif isinstance(editor, QCheckBox):
            self.value, self._set, changed = editor.isChecked, editor.setChecked, editor.toggled
        elif isinstance(editor, Choice):
            self.value, self._set = editor.currentData, editor.choose
            changed = editor.currentIndexChanged
        elif isinstance(editor, QLineEdit):
            self.value, self._set = editor.text, editor.setText
            changed = editor.textChanged if live else editor.editingFinished
        else:
            self.value, self._set = editor.toPlainText, editor.setPlainText
            changed = editor.textChanged
        changed.connect(self._report)

    def show(self, value: Any) -> None:
        """Show `value` without reporting it. What is being typed in a live field is left alone."""
        if not self._busy and value != self.value():
            self._busy = True
            self._set(value)
            self._show_start()
            self._busy = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.finished.emit()
            QTimer.singleShot(0, self, self._show_start)  # once the focus has settled
        elif event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            # Each keystroke is in the design's history, so undo and redo go to the window.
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
            self._busy = self._live
            try:
                self.edited.emit(self.key, self.value())
            finally:
                self._busy = False


class Form(QWidget):
    """Rows of fields. Those with a usual value are folded under a button until they differ."""

    edited = Signal(str, object)  # a key and its new value; never sent for `set_values`
    finished = Signal()  # the focus has left a live field

    def __init__(self, live: bool = False, more: str = "More options") -> None:
        super().__init__()
        self._live = live
        self.fields: dict[str, Field] = {}
        self.labels: dict[str, Label] = {}
        self.notes: dict[str, Label] = {}
        self._contents: dict[str, QWidget] = {}
        self._usual: dict[str, Any] = {}  # of each folded row
        self.rows = QFormLayout(self, horizontalSpacing=GAP, verticalSpacing=GAP - 3)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.more = button(more, self._fold, "quiet", "right")
        self.more.setCheckable(True)
        self._more_row = panel(row(self.more, None))
        self.rows.addRow(self._more_row)
        self.clear()

    def clear(self) -> None:
        for known in (self.fields, self.labels, self.notes, self._contents, self._usual):
            known.clear()
        self._last: QWidget = self.more  # in the order of the Tab key
        for index in reversed(range(self.rows.rowCount())):
            if index != self._more_index():
                self.rows.removeRow(index)
        self.rows.setRowVisible(self._more_row, False)

    def field(self, key: str, name: str, editor: QWidget, tip: str = "") -> QWidget:
        """Make `editor` one of the fields, without giving it a row."""
        field = self.fields[key] = Field(key, name, editor, tip, self._live)
        field.edited.connect(self._report)
        field.finished.connect(self.finished)
        return editor

    def add(
        self,
        key: str,
        label: str,
        editor: QWidget,
        tip: str = "",
        beside: Sequence[QWidget] = (),
        usual: Any = None,
    ) -> None:
        """Add a field in a row, with other widgets `beside` it. Give `usual` to fold the row."""
        content = self.field(key, label, editor, tip)
        if beside:
            editors = [editor, *(part for part in beside if isinstance(part, NumberBox))]
            content = panel(row(editor, *beside, gap=4, grow=editors))
        self._contents[key], self.notes[key] = content, Label(role="error", wrap=True)
        index = self._more_index() if usual is None else self.rows.rowCount()
        if isinstance(editor, QCheckBox):
            editor.setText(label)
            self.rows.insertRow(index, content)
        else:
            self.labels[key] = Label(label)
            self.labels[key].setToolTip(editor.toolTip())
            self.rows.insertRow(index, self.labels[key], content)
        self.rows.insertRow(index + 1, self.notes[key])
        self.rows.setRowVisible(index + 1, False)
        if usual is not None:
            self._usual[key] = usual
            self.rows.setRowVisible(self._more_row, True)
        for part in (editor, *beside):
            self._order_tabs(part, folded=usual is not None)

    def add_wide(self, widget: QWidget) -> None:
        """Add a row that is as wide as the form, above any that are folded."""
        self.rows.insertRow(self._more_index(), widget)
        self._order_tabs(widget, folded=False)

    def values(self) -> dict[str, Any]:
        return {key: field.value() for key, field in self.fields.items()}

    def set_values(self, values: Mapping[str, Any]) -> None:
        for key in self.fields.keys() & values.keys():
            self.fields[key].show(values[key])
        self._fold()

    def show_row(self, key: str, visible: bool) -> None:
        self.rows.setRowVisible(self._contents[key], visible)

    def complain(self, key: str, message: str) -> None:
        """Show a problem beneath a row and mark its editors; with no message, clear it."""
        content = self._contents[key]
        if message != self.notes[key].text():
            self.notes[key].setText(message)
            self.rows.setRowVisible(self.notes[key], bool(message))
            for field in content.findChildren(Field):
                set_style(field.editor, "invalid", bool(message))

    def _more_index(self) -> int:
        return self.rows.getWidgetPosition(self._more_row)[0]  # type: ignore[index]

    def _order_tabs(self, widget: QWidget, folded: bool) -> None:
        """Qt would put a new widget last in the whole window."""
        if folded:
            self.setTabOrder(self._last, widget)
            self._last = widget
        else:
            # To Qt the order is a ring, so the form must mark its start for a moment.
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setTabOrder(self.more, widget)
            self.setTabOrder(widget, self.more)
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _fold(self) -> None:
        unfolded = self.more.isChecked()
        self.more.setIcon(icon("up" if unfolded else "right", spaced=True))
        for key, usual in self._usual.items():
            field = self.fields[key]
            self.show_row(key, unfolded or field.value() != usual or field.editor.hasFocus())

    def _report(self, key: str, value: Any) -> None:
        if key in self.fields:  # an editor also reports as it is deleted
            self.edited.emit(key, value)
