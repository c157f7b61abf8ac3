"""The table of agents. It is sorted and filtered on a thread."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from tiapp.errors import UserError
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import icon
from tiapp.gui.widgets import Label, button, column, plain_tip, row, set_style
from tiapp.gui.widgets.table import Table

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally
    from tiapp.gui.workspaces.cohort.agent_list import AgentList

_FILTER_HELP = (
    "Compare a column (errors > 20, tau = 0.1, group = control), or give text to find, an "
    "agent’s number, or the word passed or rejected. Join terms with “and”, and put a value "
    "that holds that word in double quotes."
)


class AgentTable(QWidget):
    opened = Signal(int)  # an agent's number

    def __init__(self) -> None:
        super().__init__()
        self.agents: AgentList | None = None
        self.rows = np.zeros(0, int)  # those of `agents` that are listed, in order
        self._tally: Tally | None = None
        self._names: list[str] = []  # of the columns shown
        self._order = ("agent", False)  # a column, and whether in descending order
        self.runner = TaskRunner(self)
        self.runner.finished.connect(self._show)
        self.view = Table("Agents")
        self.view.setAlternatingRowColors(True)
        self.view.opened.connect(self._open)
        self.view.horizontalHeader().setStretchLastSection(False)
        self.view.horizontalHeader().setSectionsClickable(True)
        self.view.horizontalHeader().sectionClicked.connect(self._sort_by)
        self.filter = QLineEdit(placeholderText="Filter, as in: rejected and errors > 50")
        self.filter.setAccessibleName("Filter the agents")
        self.filter.setToolTip(plain_tip(_FILTER_HELP))
        # Qt's own button for this would first search the system's icon themes, for 25 ms.
        self._clear = self.filter.addAction(
            icon("close"), QLineEdit.ActionPosition.TrailingPosition
        )
        self._clear.setVisible(False)
        self._clear.setToolTip("Clear the filter")
        self._clear.triggered.connect(self.filter.clear)
        self.filter.textChanged.connect(self._refresh)
        self.filter.returnPressed.connect(self.view.setFocus)
        self.count = Label(role="muted")
        self.problem = Label(role="error", wrap=True)
        self.problem.hide()
        self.open_button = button("Open in Inspect", self._open)
        self.open_button.setToolTip("Step through this very agent (double-click, or Enter)")
        head = row(self.filter, self.count, self.open_button, grow=[self.filter])
        self.setLayout(column(head, self.problem, self.view))

    def set_tally(self, tally: "Tally | None") -> None:
        self._tally, self.agents = tally, None
        if tally is None or not self.isVisible():
            self.runner.discard()
            self._names = []
            self.view.fill([], 0)
            self.count.clear()
        self.open_button.setEnabled(False)
        self._refresh()

    def query(self) -> tuple[str, str, bool]:
        """The filter, the column to sort by, and whether in descending order."""
        return (self.filter.text(), *self._order)

    def showEvent(self, event: QShowEvent) -> None:
        if self.agents is None:
            self._refresh()

    def sort_by_current(self) -> None:
        """Sort by the column that the cursor is in, or reverse that order."""
        self._sort_by(self.view.currentIndex().column())

    def _sort_by(self, section: int) -> None:
        if 0 <= section < len(self._names):
            self._order = (self._names[section], self._order == (self._names[section], False))
            self._refresh()

    def _refresh(self) -> None:
        tally, known, text, order = self._tally, self.agents, self.filter.text(), self._order
        self._clear.setVisible(bool(text))
        if tally is None or not self.isVisible():
            return

        def work(job: Job) -> tuple["AgentList", np.ndarray, str]:
            from tiapp.gui.workspaces.cohort.agent_list import AgentList

            agents = known or AgentList(tally)
            try:
                return agents, agents.select(text, *order), ""
            except UserError as error:
                return agents, agents.select("", *order), str(error)

        self.runner.start(work)

    def _show(self, found: tuple["AgentList", np.ndarray, str]) -> None:
        self.agents, self.rows, problem = found
        names, listed, total = list(self.agents.values), len(self.rows), len(self.agents.table)
        section = min(max(self.view.currentIndex().column(), 0), len(names) - 1)
        self.view.fill(self.agents.columns(self.rows, *self._order), listed, fit=False)
        if names != self._names and listed:
            self.view.fit_columns(padding=30)  # with room for the arrow
            self._names = names
        self.view.setCurrentIndex(self.view.cells.index(0, section))
        self.view.scrollToTop()
        self.count.setText(f"{listed:,} of {total:,}" if listed < total else f"{total:,} agents")
        self.open_button.setEnabled(listed > 0)
        self.problem.say(problem)
        set_style(self.filter, "invalid", bool(problem))

    def _open(self) -> None:
        if self.agents and (index := self.view.currentIndex()).isValid():
            self.opened.emit(int(self.agents.values["agent"][self.rows[index.row()]]))
