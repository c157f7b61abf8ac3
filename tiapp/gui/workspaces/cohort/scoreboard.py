"""Every model against every phenomenon. A click on a cell opens the run behind it."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
)

from tiapp.gui.state.document import Document
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import colours, font, ink_on, theme
from tiapp.gui.widgets import Card, Label, ProgressStrip, button, plain_tip, row
from tiapp.gui.widgets.exporter import Exporter
from tiapp.models import get_model, model_names

if TYPE_CHECKING:
    from tiapp.analysis.scoreboard import Score, Scoreboard

_KEY = (
    "Effects in percentage points. Blue: shown. Orange: reversed. Plain: absent, or unclear (?). "
    "A dash: does not apply. Every model has the same training, not that of its own paper."
)
_INVITATION = "Point at a cell for its interval and definition. Click it to open the run behind it."


class ScoreboardPage(Card):
    opened = Signal(object)  # the design behind a cell

    def __init__(self, document: Document, exporter: Exporter) -> None:
        super().__init__()
        self.setAccessibleName("Scoreboard")
        self._document, self._exporter = document, exporter
        self.board: Scoreboard | None = None
        self.runner = TaskRunner(self)
        self.runner.partial.connect(self._show)
        self.runner.finished.connect(self._show)
        self.own = QCheckBox("Use this design’s parameters for its model")
        self.own.setToolTip("Every other model runs at its defaults")
        self.own.toggled.connect(self.start)
        self.save_button = button("Save table…", self._save, icon_name="export")
        self.save_button.setEnabled(False)
        self.table = table = QTableWidget()
        table.setMouseTracking(True)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Models against phenomena")
        table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().setMinimumSectionSize(22)
        table.cellClicked.connect(self._open)
        table.cellEntered.connect(self._describe)
        table.currentCellChanged.connect(self._describe)
        self.caption = Label(_INVITATION, wrap=True)
        self.caption.setFixedHeight(2 * self.caption.fontMetrics().lineSpacing() + 2)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.progress = ProgressStrip(self.runner)
        title = Label("Every model against every phenomenon", "title")
        again = button("Run again", self.start)
        self.body.addLayout(row(title, None, self.own, again, self.save_button))
        self.body.addWidget(Label(_KEY, "small", wrap=True))
        self.body.addWidget(table, 1)
        self.body.addWidget(self.caption)
        self.body.addWidget(self.progress)
        theme().changed.connect(self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        if self.board is None and not self.runner.busy:
            self.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.table.currentRow(), self.table.currentColumn())
        else:
            event.ignore()

    def start(self) -> None:
        own = self._document.design.model
        use = self.own.isChecked()
        models = [own if use and name == own.name else name for name in model_names()]

        def work(job: Job) -> "Scoreboard":
            from tiapp.analysis.scoreboard import scoreboard

            def progress(done: int, total: int) -> None:
                job.progress(done, total, f"{done} of {total} cells")

            return scoreboard(models, progress=progress, cancel=job, so_far=job.partial)

        self.table.clear()
        self.table.setRowCount(len(models))
        self.table.setVerticalHeaderLabels([get_model(name).title for name in model_names()])
        self.board = None
        self.save_button.setEnabled(False)
        self.caption.setText(_INVITATION)
        self.runner.start(work, "Getting the models ready…")

    def _show(self, board: "Scoreboard") -> None:
        self.board = board
        self.save_button.setEnabled(bool(board.cells))
        if not (board.complete or self.runner.busy):
            self.caption.setText(f"Stopped early, after {len(board.cells)} of the models.")
        self._fill()

    def _fill(self) -> None:
        if not (self.board and self.board.cells):
            return
        chart = self.board.chart
        self.table.setColumnCount(len(chart.columns))
        self.table.setVerticalHeaderLabels(list(chart.rows))
        for column, cell in enumerate(self.board.cells[0]):
            heading = QTableWidgetItem("\n".join(cell.phenomenon.title.rsplit(" ", 1)))
            heading.setToolTip(plain_tip(cell.phenomenon.definition))
            self.table.setHorizontalHeaderItem(column, heading)
        for index, cells in enumerate(self.board.cells):
            for column, cell in enumerate(cells):
                self.table.setItem(index, column, _item(cell))

    def _cell(self, row: int, column: int) -> "Score | None":
        filled = self.board is not None and 0 <= row < len(self.board.cells) and column >= 0
        return self.board.cells[row][column] if self.board and filled else None

    def _describe(self, row: int, column: int, *_: int) -> None:
        if cell := self._cell(row, column):
            self.caption.setText(cell.text)

    def _open(self, row: int, column: int) -> None:
        if (cell := self._cell(row, column)) and cell.design:
            self.opened.emit(cell.design)

    def _save(self) -> None:
        if board := self.board:
            self._exporter.save_table("Save the scoreboard", "scoreboard.csv", lambda: board.table)


def _item(cell: "Score") -> QTableWidgetItem:
    from tiapp.analysis.scoreboard import REVERSED, SHOWN, UNCLEAR
    from tiapp.gui.charts.heat import colour_map

    text = f"{cell.effect:z.0f}".replace("-", "−") if cell.design else "–"
    item = QTableWidgetItem(text + " ?" * (cell.verdict == UNCLEAR))
    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    item.setToolTip(plain_tip(cell.text))
    item.setData(Qt.ItemDataRole.AccessibleTextRole, cell.text)
    item.setForeground(QColor(colours().muted))
    if cell.verdict in (SHOWN, REVERSED):
        # Even the smallest effect that is shown gets a clear tint.
        depth = np.sign(cell.effect) * (0.12 + min(abs(cell.effect), 50) / 50 * 0.38)
        colour = colour_map(diverging=True).mapToQColor(0.5 + depth)
        item.setBackground(colour)
        item.setForeground(ink_on(colour))
        item.setFont(font(bold=True))
    return item
