"""The one table. It asks only for the cells in view, so it takes any number of rows."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from tiapp.gui.theme import font
from tiapp.gui.widgets.basics import plain_tip

if TYPE_CHECKING:
    import pandas as pd

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_Role = Qt.ItemDataRole
_DISPLAY, _ALIGNMENT, _TIP = map(
    int, (_Role.DisplayRole, _Role.TextAlignmentRole, _Role.ToolTipRole)
)
_TOP = QModelIndex()
_MEASURED_ROWS = 24
_WIDEST = 320
_SHORTEST_TEXT = 80  # pixels, to which a column of words may be cut
_PADDING, _SPARE_PADDING = 14, 3  # what a cell needs, and what a crowded table does without


class CellStyle(NamedTuple):
    ink: str | QColor = ""
    paper: str | QColor = ""
    tip: str = ""
    bold: bool = False
    icon: Callable[[], QIcon] | None = None


_FROM_STYLE: dict[int, Callable[[CellStyle], Any]] = {
    _Role.ForegroundRole: lambda style: style.ink and QColor(style.ink),
    _Role.BackgroundRole: lambda style: style.paper and QColor(style.paper),
    _Role.ToolTipRole: lambda style: plain_tip(style.tip),
    _Role.AccessibleDescriptionRole: lambda style: style.tip,
    _Role.FontRole: lambda style: style.bold and font(bold=True),
    _Role.DecorationRole: lambda style: style.icon and style.icon(),
}
_ROLES = {_DISPLAY, _ALIGNMENT, *_FROM_STYLE}


@dataclass(frozen=True)
class TableColumn:
    """`text` and `style` are called with a row, when its cell is drawn."""

    title: str
    text: Callable[[int], str]
    alignment: Qt.AlignmentFlag = LEFT
    tip: str = ""
    style: Callable[[int], CellStyle | None] | None = None
    must_fit: Sequence[str] = ()  # texts that a sample of the cells might miss


def column_of(values: "pd.Series", title: str, form: str = "", tip: str = "") -> TableColumn:
    """A column of `values`, with its numbers in the format `form` and its gaps empty."""
    import pandas as pd

    cells = values.array

    def text(row: int) -> str:
        return "" if pd.isna(cell := cells[row]) else format(cell, form)

    return TableColumn(title, text, RIGHT if form else LEFT, tip)


def narrowed(wanted: Sequence[int], least: Sequence[int], room: int) -> list[int]:
    """Widths that fit in `room`, if any can: the widest are cut first, and none below its least."""

    def capped(cap: int) -> list[int]:
        return [max(low, min(high, cap)) for low, high in zip(least, wanted, strict=True)]

    caps = range(max(wanted, default=0) + 1)
    return capped(bisect_right(caps, room, key=lambda cap: sum(capped(cap))) - 1)


class TableModel(QAbstractTableModel):
    columns: Sequence[TableColumn] = ()
    rows = 0
    row_title: Callable[[int], str] = str

    def set_cells(self, columns: Sequence[TableColumn], rows: int) -> None:
        """With as many columns as before, the view keeps its place and any open editor."""
        end: Callable[[], None] | None = None
        if len(columns) != len(self.columns):
            self.beginResetModel()
            end = self.endResetModel
        elif rows > self.rows:
            self.beginInsertRows(_TOP, self.rows, rows - 1)
            end = self.endInsertRows
        elif rows < self.rows:
            self.beginRemoveRows(_TOP, rows, self.rows - 1)
            end = self.endRemoveRows
        self.columns, self.rows = columns, rows
        if end:
            end()

    def rowCount(self, parent: Any = _TOP) -> int:
        return self.rows

    def columnCount(self, parent: Any = _TOP) -> int:
        return len(self.columns)

    def data(self, index: Any, role: int = _DISPLAY) -> Any:
        if role not in _ROLES:
            return None
        column, row = self.columns[index.column()], index.row()
        if role == _DISPLAY:
            return column.text(row)
        if role == _ALIGNMENT:
            return None if column.alignment is LEFT else column.alignment
        if (style := column.style and column.style(row)) and (value := _FROM_STYLE[role](style)):
            return value
        if role == _TIP and isinstance(table := self.parent(), Table) and table.cuts_short(index):
            return plain_tip(column.text(row))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT, _TIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            return {_DISPLAY: self.row_title(section), _ALIGNMENT: RIGHT}.get(role)
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _ALIGNMENT:
            return column.alignment
        return column.title if role == _DISPLAY else plain_tip(column.tip) or None


class Table(QTableView):
    opened = Signal(int)  # a row, by double-click or Enter

    def __init__(self, name: str, model: type[TableModel] = TableModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._full_widths: list[int] = []  # each column's width, given room
        self._least_widths: list[int] = []
        self._widths: list[int] = []
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.cells = model(self)
        self.setModel(self.cells)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        self.setProperty("padded", True)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setMinimumSectionSize(1)
        side = self.verticalHeader()
        side.hide()
        side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        side.setDefaultSectionSize(self.fontMetrics().height() + 9)
        for header in (side, self.horizontalHeader()):
            header.setHighlightSections(False)  # or Qt asks of every row whether it is selected
            header.setSectionsClickable(False)
        self.doubleClicked.connect(self._open)

    def fill(self, columns: Sequence[TableColumn], rows: int, fit: bool = True) -> None:
        """Show so many rows of these columns. With `fit`, the columns are measured afresh."""
        if columns and columns[-1].alignment == RIGHT:  # the last column takes up the slack
            columns = [*columns, TableColumn("", lambda row: "")]
        self.cells.set_cells(columns, rows)
        if fit:
            self.fit_columns()
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def set_row_titles(self, title: Callable[[int], str]) -> None:
        self.cells.row_title = title
        self.verticalHeader().show()

    def fit_columns(self, padding: int = 18) -> None:
        """Give each column the width of its title and of a sample of its cells."""
        width, rows = self.fontMetrics().horizontalAdvance, self.cells.rows
        measured = {*range(rows)[:_MEASURED_ROWS], *range(rows)[:: -max(1, rows // _MEASURED_ROWS)]}
        self._full_widths, self._least_widths, self._widths = [], [], []
        for column in self.cells.columns:
            title = max(map(width, column.title.split("\n")))
            texts = {*column.must_fit, *map(column.text, measured)}
            whole = max([title, *map(width, texts)])
            least = whole if column.alignment == RIGHT else max(title, min(whole, _SHORTEST_TEXT))
            self._full_widths.append(min(whole + padding, _WIDEST) if whole else 1)
            self._least_widths.append(min(least + padding - _SPARE_PADDING, self._full_widths[-1]))
        self._share_width()

    def _share_width(self) -> None:
        """Narrow the columns if that lets them all fit. Otherwise the table scrolls."""
        room, widths = self.viewport().width(), self._full_widths
        if sum(self._least_widths) <= room:
            widths = narrowed(widths, self._least_widths, room)
        if widths != self._widths:  # so that widths that the user has dragged are kept
            self._widths = widths
            for index, width in enumerate(widths):
                self.setColumnWidth(index, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def fit_height(self, most_rows: int) -> None:
        """Be just tall enough for the rows, up to so many."""
        rows = min(self.cells.rows, most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 12)

    def cuts_short(self, index: QModelIndex) -> bool:
        needed = self.fontMetrics().horizontalAdvance(index.data()) + _PADDING
        return needed > self.columnWidth(index.column())

    def text(self, row: int, title: str) -> str:
        """The cell in the column whose title starts with this line."""
        return next(c for c in self.cells.columns if c.title.split("\n")[0] == title).text(row)

    def go_to(self, row: int) -> None:
        index = self.cells.index(row, 0)
        self.setCurrentIndex(index)
        self.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        else:
            super().keyPressEvent(event)

    def _open(self) -> None:
        if self.currentIndex().isValid():
            self.opened.emit(self.currentIndex().row())
