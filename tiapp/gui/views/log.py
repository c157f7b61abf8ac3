"""The trial log. A row is made only when it is looked at."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from tiapp.gui.state.scene import Run, Scene
from tiapp.gui.theme import colours, font
from tiapp.models.base import Column
from tiapp.words import unique_labels

_DISPLAY, _INK = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ForegroundRole
_FEEDBACK = {1: "reward", 0: "no reward", -1: "none"}


def log_columns(run: Run) -> dict[str, Callable[[int], str]]:
    """Each heading, and how to word its cell for a row of the history."""
    trials, names, history = run.history.trials, run.names, run.history

    def taken(row: int) -> str:
        trial = trials[row]
        forced = " (forced)" if trial["forced"] and not run.replayed else ""
        return names[trial["board"][trial["position"]]] + forced

    def result(row: int) -> str:
        word = "" if trials[row]["answer"] < 0 else "✕ error" if run.wrong[row] else "✓ right"
        return word + (" (correction)" if trials[row]["correction"] else "")

    columns: dict[str, Callable[[int], str]] = {
        "Trial": lambda row: f"{row + 1:,}",
        "Phase": lambda row: run.phase_names[trials[row]["phase"]],
        "Board": lambda row: run.design.series.label(trials[row]["board"]),
        "Took": taken,
        "Result": result,
        "Feedback": lambda row: _FEEDBACK[trials[row]["rewarded"]],
    }
    if len(run.expected):
        heading = "Expected" if run.replayed else "Chance"
        columns[heading] = lambda row: f"{run.expected[row, trials[row]['position']]:.0%}"
    labels = unique_labels([*columns, *(each.label for each in run.model.columns)])[len(columns) :]
    for index, column in enumerate(run.model.columns):
        columns[labels[index]] = _reported(column, history.reports[:, index], names)
    return columns


def _reported(column: Column, values: np.ndarray, names: tuple[str, ...]) -> Callable[[int], str]:
    def word(row: int) -> str:
        if np.isnan(values[row]):
            return ""
        if column.kind == "number":
            return f"{values[row]:.3g}"
        return (names if column.kind == "item" else column.words)[int(values[row])]

    return word


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.run: Run | None = None
        self.trial = 0
        self.headings: list[str] = []
        self._cells: list[Callable[[int], str]] = []

    def set_run(self, run: Run) -> None:
        self.beginResetModel()
        columns = log_columns(run)
        self.run, self.headings, self._cells = run, list(columns), list(columns.values())
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return self.run.length if self.run else 0

    def columnCount(self, parent: Any = None) -> int:
        return len(self._cells)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY and orientation == Qt.Orientation.Horizontal:
            return self.headings[section]
        return None

    def data(self, index: Any, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self._cells[index.column()](index.row())
        if role == _INK and self.run:
            if index.row() >= self.trial:
                return QColor(colours().faint)
            if self.run.wrong[index.row()]:
                return QColor(colours().bad)
        return None


class LogView(QTableView):
    """Every trial run so far. Those still to come are faint, and choosing one goes to it."""

    trial_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Trial log")
        self._rows = _Rows(self)
        self._following = False
        self.setModel(self._rows)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(24)
        self.set_scale(1.0)

    def set_scale(self, scale: float) -> None:
        self.setFont(font(0.92 * scale))
        self.horizontalHeader().setFont(self.font())
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)

    def show_scene(self, scene: Scene) -> None:
        rows, last = self._rows, self._rows.run
        self._following = True
        rows.trial = scene.trial
        if scene.run is not last:
            rows.set_run(scene.run)
            if last is None or last.design is not scene.run.design or last.length < 24:
                self.resizeColumnsToContents()
                widest = self.fontMetrics().horizontalAdvance(f"{scene.run.most_trials:,}0")
                self.setColumnWidth(0, max(self.columnWidth(0), widest + 8))
        if scene.trial:
            self.selectRow(scene.trial - 1)
        else:
            self.selectionModel().clear()
            self.scrollToTop()
        self._following = False
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scrollTo(self.currentIndex())

    def selectionChanged(self, selected: Any, deselected: Any) -> None:
        super().selectionChanged(selected, deselected)
        chosen: list[QModelIndex] = selected.indexes()
        if chosen and not self._following:
            self.trial_chosen.emit(chosen[0].row() + 1)
