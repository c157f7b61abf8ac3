"""The trial log. A row is made only when it is looked at."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QResizeEvent

from tiapp.gui.state.scene import Run, Scene
from tiapp.gui.theme import colours, font
from tiapp.gui.widgets.table import CellStyle, Table, TableColumn
from tiapp.models.base import Column
from tiapp.words import unique_labels

_FEEDBACK = {1: "reward", 0: "no reward", -1: "none"}


def log_columns(run: Run) -> dict[str, Callable[[int], str]]:
    """Each heading, and how to word its cell for a row of the history."""
    trials, names, history = run.history.trials, run.names, run.history

    def taken(row: int) -> str:
        trial = trials[row]
        item, own = (names[trial["board"][trial[key]]] for key in ("position", "intended"))
        if run.replayed or not trial["forced"]:
            return item
        return f"{item} (forced)" if item == own else f"{item} (forced; chose {own})"

    def result(row: int) -> str:
        word = "" if trials[row]["answer"] < 0 else "✕ error" if run.wrong[row] else "✓ right"
        return word + (" (correction)" if trials[row]["correction"] else "")

    def feedback(row: int) -> str:
        rewarded, amount = trials[row]["rewarded"], trials[row]["amount"]
        return _FEEDBACK[rewarded] + (f" of {amount:g}" if rewarded == 1 and amount != 1 else "")

    columns: dict[str, Callable[[int], str]] = {
        "Trial": lambda row: f"{row + 1:,}",
        "Phase": lambda row: run.phase_names[trials[row]["phase"]],
        "Board": lambda row: run.design.series.label(trials[row]["board"]),
        "Took": taken,
        "Result": result,
        "Feedback": feedback,
    }
    for key in ("session", "list"):
        if len(run.changes(key)):
            columns[key.capitalize()] = partial(_numbered, trials[key])
    if len(run.expected):
        heading = "Expected" if run.replayed else "Chance"
        columns[heading] = lambda row: f"{run.expected[row, trials[row]['position']]:.0%}"
    labels = unique_labels([*columns, *(each.label for each in run.model.columns)])[len(columns) :]
    for index, column in enumerate(run.model.columns):
        columns[labels[index]] = _reported(column, history.reports[:, index], names)
    return columns


def _numbered(numbers: np.ndarray, row: int) -> str:
    return f"{numbers[row]:,}"


def _reported(column: Column, values: np.ndarray, names: tuple[str, ...]) -> Callable[[int], str]:
    def word(row: int) -> str:
        if np.isnan(values[row]):
            return ""
        if column.kind == "number":
            return f"{values[row]:.3g}"
        return (names if column.kind == "item" else column.words)[int(values[row])]

    return word


class LogView(Table):
    """Every trial run so far. Those still to come are faint, and choosing one goes to it."""

    trial_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("Trial log")
        self.setProperty("padded", False)  # which is quicker to draw at every frame
        self._run: Run | None = None
        self._trial = 0
        self._following = False  # the selection is being moved to match a scene
        self.set_scale(1.0)

    def set_scale(self, scale: float) -> None:
        self.setFont(font(0.92 * scale))
        self.horizontalHeader().setFont(self.font())
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)

    def show_scene(self, scene: Scene) -> None:
        run, last = scene.run, self._run
        self._run, self._trial, self._following = run, scene.trial, True
        if run is not last:
            longest = {"Trial": [f"{run.most_trials:,}"], "Feedback": list(_FEEDBACK.values())}
            columns = [
                TableColumn(title, text, style=self._style, must_fit=longest.get(title, ()))
                for title, text in log_columns(run).items()
            ]
            fresh = last is None or last.design is not run.design or last.length < 24
            self.fill(columns, run.length, fit=fresh)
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

    def _style(self, row: int) -> CellStyle | None:
        if row >= self._trial:
            return CellStyle(colours().faint)
        return CellStyle(colours().bad) if self._run and self._run.wrong[row] else None
