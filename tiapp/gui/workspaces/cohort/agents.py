"""The table of agents. It is sorted and filtered on a thread, and only visible cells are read."""

from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QTableView, QWidget

from tiapp.errors import UserError
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import colours
from tiapp.gui.widgets import Label, button, column, plain_tip, row, set_style

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally
    from tiapp.gui.workspaces.cohort.filtering import Column, Listing

_Role = Qt.ItemDataRole
_DISPLAY, _ALIGNMENT, _FOREGROUND = (
    role.value for role in (_Role.DisplayRole, _Role.TextAlignmentRole, _Role.ForegroundRole)
)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_TOP = QModelIndex()
_FILTER_HELP = (
    "Compare a column (errors > 20, tau = 0.1, failed_phase = P2a), or give text to find, an "
    "agent’s number, or the word passed or rejected. Join terms with “and”."
)


class AgentModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.columns: list[Column] = []
        self.rows = np.zeros(0, int)
        self.sort_by = ("agent", False)  # a column, and whether in descending order

    def show(self, columns: list["Column"], rows: np.ndarray) -> None:
        self.beginResetModel()
        self.columns, self.rows = columns, rows
        self.endResetModel()

    def rowCount(self, parent: Any = _TOP) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = _TOP) -> int:
        return len(self.columns)

    def data(self, index: Any, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.columns[index.column()].text(self.rows[index.row()])
        if role == _ALIGNMENT:
            return _RIGHT if self.columns[index.column()].labels is None else _LEFT
        if role == _FOREGROUND and self.columns[index.column()].name in ("passed", "solved"):
            return QColor(colours().bad) if self.data(index) == "no" else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT, _Role.ToolTipRole) or section >= len(self.columns):
            return None
        each = self.columns[section]
        if role == _ALIGNMENT:
            return _RIGHT if each.labels is None else _LEFT
        arrow = (" ↑", " ↓")[self.sort_by[1]] if each.name == self.sort_by[0] else ""
        return each.title + arrow if role == _DISPLAY else plain_tip(each.tip)


class AgentTable(QWidget):
    opened = Signal(int)  # an agent's number

    def __init__(self) -> None:
        super().__init__()
        self.listing: Listing | None = None
        self._tally: Tally | None = None
        self.runner = TaskRunner(self)
        self.runner.finished.connect(self._show)
        self.filter = QLineEdit(placeholderText="Filter, as in: rejected and errors > 50")
        self.filter.setAccessibleName("Filter the agents")
        self.filter.setToolTip(plain_tip(_FILTER_HELP))
        self.filter.setClearButtonEnabled(True)
        self.filter.textChanged.connect(self._refresh)
        self.count = Label(role="muted")
        self.problem = Label(role="error", wrap=True)
        self.problem.hide()
        self.open_button = button("Open in Inspect", self._open)
        self.open_button.setToolTip("Step through this very agent (double-click, or Enter)")
        self.model = AgentModel(self)
        self.view = view = QTableView(showGrid=False, wordWrap=False)
        view.setAlternatingRowColors(True)
        view.setAccessibleName("Agents")
        view.setModel(self.model)
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        view.verticalHeader().hide()
        view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 9)
        header = view.horizontalHeader()
        # Highlighting makes Qt ask of every row whether its column is selected.
        header.setHighlightSections(False)
        header.sectionClicked.connect(self._sort_by)
        view.setStyleSheet("QTableView::item, QHeaderView::section { padding: 3px 7px; }")
        view.doubleClicked.connect(self._open)
        head = row(self.filter, self.count, self.open_button)
        head.setStretch(0, 1)
        self.setLayout(column(head, self.problem, view))

    def set_tally(self, tally: "Tally | None") -> None:
        self._tally, self.listing = tally, None
        if tally is None or not self.isVisible():
            self.runner.discard()
            self.model.show([], np.zeros(0, int))
            self.count.clear()
        self.open_button.setEnabled(False)
        self._refresh()

    def query(self) -> tuple[str, str, bool]:
        """The filter, the column to sort by, and whether in descending order."""
        return (self.filter.text(), *self.model.sort_by)

    def showEvent(self, event: QShowEvent) -> None:
        if self.listing is None:
            self._refresh()

    def keyPressEvent(self, event: Any) -> None:
        """Enter moves from the filter to the table, and there opens the agent."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (self.view.setFocus if self.filter.hasFocus() else self._open)()
        else:
            event.ignore()

    def sort_by_current(self) -> None:
        """Sort by the column that the cursor is in, or reverse that order."""
        self._sort_by(self.view.currentIndex().column())

    def _sort_by(self, section: int) -> None:
        if 0 <= section < len(self.model.columns):
            name = self.model.columns[section].name
            self.model.sort_by = (name, self.model.sort_by == (name, False))
            self._refresh()

    def _refresh(self) -> None:
        tally, listing, (text, name, descending) = self._tally, self.listing, self.query()
        if tally is None or not self.isVisible():
            return

        def work(job: Job) -> tuple[Any, ...]:
            from tiapp.gui.workspaces.cohort.filtering import make_listing, select

            made = listing or make_listing(tally)
            try:
                return made, select(made, text, name, descending), ""
            except UserError as error:
                return made, select(made, "", name, descending), str(error)

        self.runner.start(work)

    def _show(self, found: tuple["Listing", np.ndarray, str]) -> None:
        self.listing, rows, problem = found
        names = [each.name for each in self.listing.columns]
        fresh = names != [each.name for each in self.model.columns]
        section = max(self.view.currentIndex().column(), 0)
        self.model.show(self.listing.columns, rows)
        if fresh:
            self._fit_columns()
        self.view.setCurrentIndex(self.model.index(0, min(section, len(names) - 1)))
        total = len(self.listing.table)
        self.count.setText(
            f"{len(rows):,} of {total:,}" if len(rows) < total else f"{total:,} agents"
        )
        self.open_button.setEnabled(len(rows) > 0)
        self.problem.say(problem)
        set_style(self.filter, "invalid", bool(problem))

    def _fit_columns(self) -> None:
        width = self.view.fontMetrics().horizontalAdvance
        for section, each in enumerate(self.model.columns):
            last = len(each.values) - 1
            texts = each.labels[:50] if each.labels else [each.text(0), each.text(last)]
            widest = max(width(f"{each.title} ↑") + 17, *(width(text) + 24 for text in texts))
            self.view.setColumnWidth(section, min(widest, 260))

    def _open(self) -> None:
        if self.listing and (index := self.view.currentIndex()).isValid():
            self.opened.emit(int(self.model.columns[0].values[self.model.rows[index.row()]]))
