"""A read-only table that asks only for the cells in view, so it takes any number of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from tiapp.gui.theme import colours
from tiapp.gui.widgets import plain_tip

if TYPE_CHECKING:
    import pandas as pd

_Role = Qt.ItemDataRole
_DISPLAY, _ALIGNMENT, _INK, _PAPER, _TIP = (
    role.value
    for role in (
        _Role.DisplayRole,
        _Role.TextAlignmentRole,
        _Role.ForegroundRole,
        _Role.BackgroundRole,
        _Role.ToolTipRole,
    )
)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_TOP = QModelIndex()
_MEASURED_ROWS = 24
_WIDEST = 320
_LONG_TEXT = 30  # characters that may not fit


@dataclass(frozen=True)
class Column:
    title: str
    text: Callable[[int], str]  # of a row
    numeric: bool = False
    lit: bool = False
    tip: str = ""


def column_of(values: "pd.Series", title: str, form: str = "", tip: str = "") -> Column:
    """A table's column, with its numbers in the format `form` and its gaps empty."""
    import pandas as pd

    cells = values.array

    def text(row: int) -> str:
        return "" if pd.isna(cell := cells[row]) else format(cell, form)

    return Column(title, text, bool(form), tip=tip)


class _Cells(QAbstractTableModel):
    columns: Sequence[Column] = ()
    rows = 0
    first_number = 1
    remark: Callable[[int], str] | None = None  # why a row is greyed

    def rowCount(self, parent: Any = _TOP) -> int:
        return self.rows

    def columnCount(self, parent: Any = _TOP) -> int:
        return len(self.columns)

    def data(self, index: Any, role: int = _DISPLAY) -> Any:
        column = self.columns[index.column()]
        if role == _DISPLAY:
            return column.text(index.row())
        if role == _ALIGNMENT:
            return _RIGHT if column.numeric else _LEFT
        if role in (_INK, _PAPER, _TIP) and self.remark and (remark := self.remark(index.row())):
            if role == _TIP:
                return plain_tip(remark)
            return QColor(colours().warning if role == _INK else colours().warning_wash)
        if role == _TIP and len(text := column.text(index.row())) > _LONG_TEXT:
            return plain_tip(text)
        return QColor(colours().raised) if role == _PAPER and column.lit else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return {_DISPLAY: str(section + self.first_number), _ALIGNMENT: _RIGHT}.get(role)
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _ALIGNMENT:
            return _RIGHT if column.numeric else _LEFT
        return {_DISPLAY: column.title, _TIP: plain_tip(column.tip) or None}.get(role)


class Table(QTableView):
    opened = Signal(int)  # a row, by double-click or Enter

    def __init__(self, name: str, numbered: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.cells = _Cells(self)
        self.setModel(self.cells)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        self.setStyleSheet("QTableView::item { padding: 0 4px; } QTableView::corner { border: 0; }")
        self.horizontalHeader().setStretchLastSection(True)
        side = self.verticalHeader()
        side.setVisible(numbered)
        side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        side.setDefaultSectionSize(self.fontMetrics().height() + 9)
        for header in (side, self.horizontalHeader()):
            header.setHighlightSections(False)  # or Qt asks of every row whether it is selected
            header.setSectionsClickable(False)
        self.doubleClicked.connect(self._open)

    def fill(
        self,
        columns: Sequence[Column],
        rows: int,
        first_number: int = 1,
        remark: Callable[[int], str] | None = None,
    ) -> None:
        cells, metrics = self.cells, self.fontMetrics()
        if columns and columns[-1].numeric:  # the last column takes up the slack
            columns = [*columns, Column("", lambda row: "")]
        same_shape = (len(columns), rows) == (len(cells.columns), cells.rows)
        if not same_shape:
            cells.beginResetModel()
        cells.columns, cells.rows = columns, rows
        cells.first_number, cells.remark = first_number, remark
        if not same_shape:
            cells.endResetModel()
        measured = range(0, rows, max(1, rows // _MEASURED_ROWS))
        for index, column in enumerate(columns):
            texts = {*column.title.split("\n"), *map(column.text, measured)}
            widest = max(map(metrics.horizontalAdvance, texts))
            self.setColumnWidth(index, min(widest + 18, _WIDEST))
        if columns:
            cells.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(columns) - 1)
        self.viewport().update()

    def fit_height(self, most_rows: int) -> None:
        """Be just tall enough for the rows, up to so many."""
        rows = min(self.cells.rows, most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 12)

    def text(self, row: int, title: str) -> str:
        """The cell in the column whose title starts with this line."""
        return next(c for c in self.cells.columns if c.title.split("\n")[0] == title).text(row)

    def go_to(self, row: int) -> None:
        index = self.cells.index(row, 0)
        self.setCurrentIndex(index)
        self.scrollTo(index, QAbstractItemView.ScrollHint.PositionAtCenter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        else:
            super().keyPressEvent(event)

    def _open(self) -> None:
        if self.currentIndex().isValid():
            self.opened.emit(self.currentIndex().row())
