"""Every model against every phenomenon. A click on a cell opens the run behind it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QHeaderView

from tiapp.gui.state.document import Document
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import colours, ink_on, theme
from tiapp.gui.widgets import Card, Label, ProgressStrip, button, column, row
from tiapp.gui.widgets.exporter import Exporter
from tiapp.gui.widgets.table import CellStyle, Table, TableColumn
from tiapp.gui.workspaces.cohort.model_settings import ModelSettingsDialog
from tiapp.models import model_names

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
        self.own.setToolTip("Every other model runs at its defaults, or as Parameters sets it")
        self.own.toggled.connect(self.start)
        self.settings: dict[str, Any] = {}  # as `tiapp scoreboard --set` takes them
        self.settings_button = button("Parameters…", self._ask_settings, icon_name="settings")
        self.save_button = button("Save table…", self._save, icon_name="export")
        self.save_button.setEnabled(False)
        self.table = table = Table("Models against phenomena")
        table.setMouseTracking(True)
        table.setShowGrid(True)
        table.setSelectionMode(Table.SelectionMode.NoSelection)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().setMinimumSectionSize(18)
        table.verticalHeader().setObjectName("compact")
        table.clicked.connect(self._open)
        table.opened.connect(self._open)
        table.entered.connect(self._describe)
        table.selectionModel().currentChanged.connect(self._describe)
        self.caption = Label(_INVITATION, wrap=True)
        self.caption.setFixedHeight(2 * self.caption.fontMetrics().lineSpacing() + 2)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.progress = ProgressStrip(self.runner)
        title = Label("Every model against every phenomenon", "title")
        again = button("Run again", self.start)
        head = row(title, None, self.own, self.settings_button, again, self.save_button)
        key = Label(_KEY, "small", wrap=True)
        self.body.addLayout(column(head, key, table, self.caption, self.progress, grow=[table]))
        theme().changed.connect(self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        if self.board is None and not self.runner.busy:
            self.start()

    def _ask_settings(self) -> None:
        model = self._document.design.model.name
        dialog = ModelSettingsDialog(self, "The scoreboard’s parameters", self.settings, model)
        dialog.chosen.connect(self._use_settings)
        dialog.open()

    def _use_settings(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.start()

    def start(self) -> None:
        from tiapp.analysis.entrants import entrants

        own, settings = self._document.design.model, self.settings
        use = self.own.isChecked()
        models = [own if use and name == own.name else name for name in model_names()]

        def work(job: Job) -> "Scoreboard":
            from tiapp.analysis.scoreboard import scoreboard

            def progress(done: int, total: int) -> None:
                job.progress(done, total, f"{done} of {total} cells")

            return scoreboard(
                models, settings=settings, progress=progress, cancel=job, so_far=job.partial
            )

        titles = [entrant.title for entrant in entrants(models, settings)]
        self.table.set_row_titles(titles.__getitem__)
        self.table.fill([], len(titles))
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
        if self.board:
            columns = [_column(scores) for scores in zip(*self.board.cells, strict=True)]
            self.table.fill(columns, self.table.cells.rows, fit=False)

    def _score(self, index: QModelIndex) -> "Score | None":
        rows = self.board.cells if self.board else ()
        return rows[index.row()][index.column()] if 0 <= index.row() < len(rows) else None

    def _describe(self, index: QModelIndex) -> None:
        if score := self._score(index):
            self.caption.setText(score.text)

    def _open(self) -> None:
        if (score := self._score(self.table.currentIndex())) and score.design:
            self.opened.emit(score.design)

    def _save(self) -> None:
        if board := self.board:
            self._exporter.save_table("Save the scoreboard", "scoreboard.csv", lambda: board.table)


def _column(scores: Sequence["Score"]) -> TableColumn:
    """One phenomenon. The rows of models that have yet to run are empty."""
    cells = defaultdict(lambda: ("", CellStyle()), enumerate(map(_cell, scores)))
    phenomenon, centred = scores[0].phenomenon, Qt.AlignmentFlag.AlignCenter
    title = "\n".join(phenomenon.title.rsplit(" ", 1))
    return TableColumn(
        title, lambda k: cells[k][0], centred, phenomenon.definition, lambda k: cells[k][1]
    )


def _cell(score: "Score") -> tuple[str, CellStyle]:
    from tiapp.analysis.scoreboard import REVERSED, SHOWN, UNCLEAR
    from tiapp.gui.charts.heat import colour_map

    text = f"{score.effect:z.0f}".replace("-", "−") if score.design else "–"
    if score.verdict not in (SHOWN, REVERSED):
        doubt = " ?" if score.verdict == UNCLEAR else ""
        return text + doubt, CellStyle(colours().muted, tip=score.text)
    # Even the smallest effect that is shown gets a clear tint.
    depth = np.sign(score.effect) * (0.12 + min(abs(score.effect), 50) / 50 * 0.38)
    colour = colour_map(diverging=True).mapToQColor(0.5 + depth)
    return text, CellStyle(ink_on(colour), colour, score.text, bold=True)
