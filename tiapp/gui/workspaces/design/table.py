"""A table whose rows are edited in place and reordered by dragging."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from tiapp import limits
from tiapp.gui.painting import text_width
from tiapp.gui.theme import colours, faded
from tiapp.gui.widgets import NumberBox, plain_tip
from tiapp.gui.widgets.editors import Choice, line
from tiapp.gui.widgets.form import Field

_Role = Qt.ItemDataRole
_TOP = QModelIndex()


class EditableCell(NamedTuple):
    text: str
    value: str | int | None = None  # what is edited in place, if anything
    options: Mapping[str, str] | None = None
    problem: str = ""
    icon: Callable[[], QIcon] | None = None
    muted: bool = False


class RowTable(QTableView):
    """It changes nothing itself: it reports what was asked for, and is then given new rows."""

    selected = Signal(int)
    edited = Signal(int, int, object)  # a row, a column and the new value
    moved = Signal(int, int)
    removed = Signal()
    pasted = Signal()
    opened = Signal(int)  # a column that cannot be edited in place

    def __init__(self, name: str, headings: Sequence[str]) -> None:
        super().__init__()
        self.rows = _Rows(headings, self)
        self.setModel(self.rows)
        self.setItemDelegate(_Editors(self))
        self.setAccessibleName(name)
        self.setAccessibleDescription("Drag a row, or press Alt with Up or Down, to move it.")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        self.doubleClicked.connect(self._open)
        self._pressed_y = self._pointer_y = 0
        self._target: int | None = None
        self._scroller = QTimer(self, interval=60)
        self._scroller.timeout.connect(self._scroll_with_drag)

    @property
    def row(self) -> int:
        return max(0, self.currentIndex().row())

    def select(self, row: int) -> None:
        row = max(0, min(row, len(self.rows.cells) - 1))
        self.setCurrentIndex(self.rows.index(row, max(0, self.currentIndex().column())))

    def set_rows(self, cells: Sequence[Sequence[EditableCell]]) -> None:
        row, blocked = self.row, self.blockSignals(True)
        self.rows.set_cells(cells)
        self.select(row)
        self.blockSignals(blocked)
        self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Give each column what it needs, cutting the widest first, and share out the rest."""
        needs = [
            max(text_width(text, 1.0) for text in {heading, *(c.text for c in cells)})
            + (40 if cells and cells[0].icon else 14)
            for heading, *cells in zip(self.rows.headings, *self.rows.cells, strict=True)
        ]
        room = float(self.viewport().width())
        spare = max(0.0, room - sum(needs)) / len(needs)
        for done, column in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
            width = (
                needs[column] + spare if spare else min(needs[column], room / (len(needs) - done))
            )
            self.setColumnWidth(column, int(width))
            room -= width

    def currentChanged(self, current: Any, previous: Any) -> None:
        super().currentChanged(current, previous)
        if current.row() != previous.row():
            self.selected.emit(self.row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(key)
        if step and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self._move(step)
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.pasted.emit()
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.removed.emit()
        elif key in (Qt.Key.Key_F2, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.state() != QTableView.State.EditingState:
                self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def move_up(self) -> None:
        self._move(-1)

    def move_down(self) -> None:
        self._move(1)

    def _move(self, step: int) -> None:
        if 0 <= self.row + step < len(self.rows.cells):
            self.moved.emit(self.row, self.row + step)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        on_row = self.indexAt(event.position().toPoint()).isValid()
        self._pressed_y = round(event.position().y()) if on_row else -1
        if on_row:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer_y = round(event.position().y())
        far = abs(self._pointer_y - self._pressed_y) >= QApplication.startDragDistance()
        held = event.buttons() & Qt.MouseButton.LeftButton and self._pressed_y >= 0
        if held and (far or self._target is not None):
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            if not self._scroller.isActive():
                self._scroller.start()
            self._aim()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        target, self._target = self._target, None
        self._scroller.stop()
        self.viewport().unsetCursor()
        self.viewport().update()
        if target is None:
            super().mouseReleaseEvent(event)
        elif target != self.row:
            self.moved.emit(self.row, target)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._target is not None and self._target != self.row:
            below = self.rowHeight(self._target) - 2 if self._target > self.row else 0
            mark = QRectF(0, self.rowViewportPosition(self._target) + below, self.width(), 2)
            with QPainter(self.viewport()) as painter:
                painter.fillRect(mark, QColor(colours().accent))

    def _aim(self) -> None:
        row = self.rowAt(max(0, min(self._pointer_y, self.viewport().height() - 1)))
        self._target = row if row >= 0 else len(self.rows.cells) - 1
        self.viewport().update()

    def _scroll_with_drag(self) -> None:
        step = (self._pointer_y > self.viewport().height()) - (self._pointer_y < 0)
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + step)
        self._aim()

    def _open(self, index: QModelIndex) -> None:
        if self.rows.cell(index).value is None:
            self.opened.emit(index.column())
        else:
            self.edit(index)


class _Rows(QAbstractTableModel):
    def __init__(self, headings: Sequence[str], table: RowTable) -> None:
        super().__init__(table)
        self.headings = headings
        self.cells: Sequence[Sequence[EditableCell]] = ()

    def cell(self, index: Any) -> EditableCell:
        return self.cells[index.row()][index.column()]

    def set_cells(self, cells: Sequence[Sequence[EditableCell]]) -> None:
        had, has = len(self.cells), len(cells)
        if has > had:
            self.beginInsertRows(_TOP, had, has - 1)
            self.cells = cells
            self.endInsertRows()
        elif has < had:
            self.beginRemoveRows(_TOP, has, had - 1)
            self.cells = cells
            self.endRemoveRows()
        self.cells = cells
        self.dataChanged.emit(self.index(0, 0), self.index(has - 1, len(self.headings) - 1))

    def rowCount(self, parent: Any = _TOP) -> int:
        return 0 if parent.isValid() else len(self.cells)

    def columnCount(self, parent: Any = _TOP) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return self.headings[section] if across and role == _Role.DisplayRole else None

    def flags(self, index: Any) -> Qt.ItemFlag:
        flags = super().flags(index)
        editable = index.isValid() and self.cell(index).value is not None
        return flags | Qt.ItemFlag.ItemIsEditable if editable else flags

    def data(self, index: Any, role: int = 0) -> Any:
        cell = self.cell(index)
        if role == _Role.DisplayRole:
            return cell.text
        if role == _Role.DecorationRole and cell.icon:
            return cell.icon()
        if role == _Role.ToolTipRole:
            return plain_tip(cell.problem or cell.text)
        if role == _Role.ForegroundRole and (cell.problem or cell.muted):
            return QColor(colours().bad if cell.problem else colours().muted)
        return None


class _Editors(QStyledItemDelegate):
    def __init__(self, table: RowTable) -> None:
        super().__init__(table)
        self._table = table

    def initStyleOption(self, option: QStyleOptionViewItem, index: Any) -> None:
        super().initStyleOption(option, index)
        if self._table.rows.cell(index).problem:  # so that it shows on the selected row too
            option.state &= ~QStyle.StateFlag.State_Selected
            option.backgroundBrush = QBrush(faded(colours().bad, 0.14))

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Any) -> QWidget:
        cell = self._table.rows.cell(index)
        editor: QWidget
        if cell.options:
            editor = Choice(cell.options)
            editor.view().setMinimumWidth(editor.view().sizeHintForColumn(0) + 24)
            editor.activated.connect(self._chosen)
        elif isinstance(cell.value, int):
            editor = NumberBox(1, limits.TRIALS, whole=True)
            editor.setButtonSymbols(NumberBox.ButtonSymbols.NoButtons)
            editor.setMinimumWidth(0)
        else:
            editor = line()
        editor.setParent(parent)
        name = self._table.rows.headings[index.column()]
        field = Field("", name, editor)
        field.show(cell.value)
        editor.removeEventFilter(field)  # until the cell is committed, undo is the editor's own
        return editor

    def setEditorData(self, editor: QWidget, index: Any) -> None:
        """It was given its value when it was made."""

    def setModelData(self, editor: QWidget, model: Any, index: Any) -> None:
        if field := editor.findChild(Field):
            self._table.edited.emit(index.row(), index.column(), field.value())

    def _chosen(self) -> None:
        editor = self.sender()
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.NoHint)
