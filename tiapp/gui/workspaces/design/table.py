"""Tables whose cells are edited in place, and whose rows may be reordered by dragging."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QBrush, QIcon, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from tiapp import limits
from tiapp.gui.painting import text_width
from tiapp.gui.theme import colours, faded
from tiapp.gui.widgets import tool_button
from tiapp.gui.widgets.editors import Choice, NumberBox, line
from tiapp.gui.widgets.form import Field
from tiapp.gui.widgets.table import CellStyle, Table, TableColumn, TableModel, narrowed
from tiapp.gui.workspaces.design.open_box import OpenBox

_MOVABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled
_EDITABLE = _MOVABLE | Qt.ItemFlag.ItemIsEditable
_MEASURED_ROWS = 100


class EditableCell(NamedTuple):
    text: str
    value: str | float | None = None  # what is edited in place, if anything
    options: Mapping[str, str] | None = None
    problem: str = ""
    icon: Callable[[], QIcon] | None = None
    muted: bool = False
    bold: bool = False
    bounds: tuple[float, float] = (1, limits.TRIALS)  # of a number

    def style(self) -> CellStyle:
        ink = colours().bad if self.problem else colours().muted if self.muted else ""
        return CellStyle(ink, tip=self.problem or self.text, bold=self.bold, icon=self.icon)


class _Cells(TableModel):
    dropped = Signal(int)  # above this row
    cell: Callable[[int, int], EditableCell]  # at a row and a column

    def entry(self, index: Any) -> EditableCell:
        return self.cell(index.row(), index.column())

    def flags(self, index: Any) -> Qt.ItemFlag:
        if not index.isValid():  # between rows
            return Qt.ItemFlag.ItemIsDropEnabled
        return _MOVABLE if self.entry(index).value is None else _EDITABLE

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.MoveAction

    def dropMimeData(self, data: Any, action: Any, row: int, column: int, parent: Any) -> bool:
        self.dropped.emit(row if row >= 0 else self.rows)
        return False  # or Qt would go on to remove the row that was dragged


class CellTable(Table):
    """It changes nothing itself: it reports what was asked for, and is then given new cells."""

    selected = Signal(int)
    edited = Signal(int, int, object)  # a row, a column and the new value
    removed = Signal()
    cells: _Cells

    def __init__(self, name: str) -> None:
        super().__init__(name, _Cells)
        self.setItemDelegate(_Editors(self))
        self.setEditTriggers(Table.EditTrigger.NoEditTriggers)
        self.setProperty("padded", False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.horizontalHeader().setStretchLastSection(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    @property
    def row(self) -> int:
        return max(0, self.currentIndex().row())

    def select(self, row: int) -> None:
        row = max(0, min(row, self.cells.rows - 1))
        self.setCurrentIndex(self.cells.index(row, max(0, self.currentIndex().column())))

    def set_cells(
        self, headings: Mapping[str, str], rows: int, cell: Callable[[int, int], EditableCell]
    ) -> None:
        """Show so many rows under these headings, each with its tip. Cells are made when drawn."""

        def column(k: int, title: str) -> TableColumn:
            return TableColumn(
                title,
                lambda r: cell(r, k).text,
                tip=headings[title],
                style=lambda r: cell(r, k).style(),
            )

        def checked(row: int, k: int) -> EditableCell:  # Qt looks at cells as it removes them
            return cell(row, k) if row < rows and k < len(headings) else EditableCell("")

        row, self.cells.cell = self.row, checked
        with QSignalBlocker(self):
            self.fill([column(*each) for each in enumerate(headings)], rows)
            self.select(row)

    def set_rows(self, headings: Sequence[str], rows: Sequence[Sequence[EditableCell]]) -> None:
        self.set_cells(dict.fromkeys(headings, ""), len(rows), lambda row, k: rows[row][k])

    def fit_columns(self, padding: int = 14) -> None:
        """Give each column what it needs, cutting the widest first, and share out the rest."""
        needs, sample = [], range(self.cells.rows)[:: 1 + self.cells.rows // _MEASURED_ROWS]
        for index, heading in enumerate(each.title for each in self.cells.columns):
            cells = [self.cells.cell(row, index) for row in sample]
            texts = {(heading, False), *((cell.text, cell.bold) for cell in cells)}
            needs.append(
                max(text_width(text, 1.0, bold) for text, bold in texts)
                + (40 if cells and cells[0].icon else padding)
            )
        room = self.viewport().width()
        spare = max(0.0, room - sum(needs)) / max(1, len(needs))
        least = [int(text_width(each.title, 1.0)) + 14 for each in self.cells.columns]
        if sum(least) > room:
            least = [0] * len(needs)
        wanted = [int(each + spare) for each in needs]
        for column, width in enumerate(narrowed(wanted, least, room)):
            self.setColumnWidth(column, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def currentChanged(self, current: Any, previous: Any) -> None:
        super().currentChanged(current, previous)
        if current.row() != previous.row():
            self.selected.emit(self.row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove()
        elif event.key() == Qt.Key.Key_F2:
            self._open()
        else:
            super().keyPressEvent(event)

    def _open(self) -> None:
        """Edit the cell in place, or send `opened` if it cannot be."""
        index = self.currentIndex()
        if not index.isValid() or self.cells.entry(index).value is None:
            super()._open()
        elif self.state() != Table.State.EditingState:
            self.edit(index)

    def _remove(self) -> None:
        self.removed.emit()


class RowTable(CellTable):
    """`tools` are buttons that remove the current row and move it up and down, with these `tips`.

    The first is disabled when only `least` rows are left. The first `fixed` rows stay as they are.
    """

    moved = Signal(int, int)
    pasted = Signal()

    def __init__(self, name: str, tips: Sequence[str], least: int, fixed: int = 0) -> None:
        super().__init__(name)
        self._least, self._fixed = least, fixed
        self.setAccessibleDescription("Drag a row, or press Alt with Up or Down, to move it.")
        self.setDragDropMode(Table.DragDropMode.InternalMove)
        self.setDragDropOverwriteMode(False)
        self.cells.dropped.connect(self._drop)
        self.selected.connect(self._enable_tools)
        self.tools = (
            tool_button("minus", f"{tips[0]} (Delete)", self._remove),
            tool_button("up", f"{tips[1]} (Alt+Up)", self._move_up),
            tool_button("down", f"{tips[2]} (Alt+Down)", self._move_down),
        )

    def set_rows(self, headings: Sequence[str], rows: Sequence[Sequence[EditableCell]]) -> None:
        super().set_rows(headings, rows)
        self._enable_tools()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, alt = event.key(), event.modifiers() & Qt.KeyboardModifier.AltModifier
        if alt and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.tools[1 if key == Qt.Key.Key_Up else 2].click()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.pasted.emit()
        else:
            super().keyPressEvent(event)

    def _enable_tools(self) -> None:
        row, rows = self.row, self.cells.rows
        usable = (rows > self._least, row > self._fixed, row < rows - 1)
        for tool, enabled in zip(self.tools, usable, strict=True):
            tool.setEnabled(enabled and row >= self._fixed)

    def _move_up(self) -> None:
        self._drop(self.row - 1)

    def _move_down(self) -> None:
        self._drop(self.row + 2)

    def _drop(self, above: int) -> None:
        target = max(self._fixed, above - 1 if above > self.row else above)
        if target != self.row and self.row >= self._fixed:
            self.moved.emit(self.row, target)
            self.select(target)


class _Editors(QStyledItemDelegate):
    def __init__(self, table: CellTable) -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: Any) -> None:
        super().initStyleOption(option, index)
        if self._table.cells.entry(index).problem:  # so that it shows on the selected row too
            option.state &= ~QStyle.StateFlag.State_Selected
            option.backgroundBrush = QBrush(faded(colours().bad, 0.14))

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Any) -> QWidget:
        cell = self._table.cells.entry(index)
        editor: QWidget
        if cell.options:
            editor = Choice(cell.options)
            editor.activated.connect(self._chosen)
        elif isinstance(cell.value, int | float):
            whole = isinstance(cell.value, int)
            editor = OpenBox(*cell.bounds, whole, 1 if whole else 0.05)
            editor.setButtonSymbols(NumberBox.ButtonSymbols.NoButtons)
            editor.setMinimumWidth(0)
        else:
            editor = line()
        editor.setParent(parent)
        Field("", self._table.cells.columns[index.column()].title, editor).show(cell.value)
        return editor

    def setEditorData(self, editor: QWidget, index: Any) -> None:
        """It was given its value when it was made."""

    def setModelData(self, editor: QWidget, model: Any, index: Any) -> None:
        if isinstance(editor, NumberBox):
            editor.interpretText()
        if field := editor.findChild(Field):
            self._table.edited.emit(index.row(), index.column(), field.value())

    def _chosen(self) -> None:
        editor = self.sender()
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.NoHint)
