"""The import page: the form, the file as it is, the trials it makes, and the report."""

import re
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from tiapp.data.importing import FIELDS, Imported
from tiapp.gui.theme import colours, icon
from tiapp.gui.widgets import (
    Card,
    Label,
    column,
    panel,
    plain_tip,
    scrolling,
    splitter,
    text_list,
    with_sidebar,
)
from tiapp.gui.widgets.table import CellStyle, Table, TableColumn, column_of
from tiapp.gui.workspaces.data.loading import Reading
from tiapp.gui.workspaces.data.mapping import MappingForm
from tiapp.words import counted

if TYPE_CHECKING:
    import polars as pl

_SHOWN = {  # each column of trials.csv in the preview: its title, and the format of a number
    "agent": ("Subject", ""),
    "trial": ("Trial", "d"),
    "phase": ("Phase", ""),
    "board": ("Board", ""),
    "choice": ("Choice", ""),
    "correct": ("Correct", "d"),
    "rewarded": ("Rewarded", "d"),
    "distance": ("Distance", "d"),
    "latency": ("Latency", "g"),
}


def for_window(message: str) -> str:
    """An importer's message in the form's own words, without what only a terminal needs."""
    said, verb, fields = re.sub(r" \(--\w+ [A-Z=]+\)| The columns are: .*", "", message).partition(
        " Map “"
    )
    for name, field in FIELDS.items():
        fields = re.sub(f"(^|“){name}”", rf"\g<1>{field.label}”", fields)
    return said + verb.replace("Map", "Choose a column for") + fields


class ImportPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._reading: Reading | None = None
        self._turn = (-1, 0)  # the reason last asked about, and how often
        self.form = MappingForm()
        self.source = Table("The file’s rows")
        self.preview = Table("The trials")
        self.problem = Label(role="error", wrap=True)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.problem.setMargin(24)
        self.verdict = Label(role="strong")
        self.warnings = Label(role="warning", wrap=True)
        self.left_out = text_list("Rows left out, by reason, and notes", wrap=True)
        self.left_out.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.left_out.itemClicked.connect(self._show_left_out)
        self.left_out.itemActivated.connect(self._show_left_out)

        self._report = Card("Report", self.left_out)
        self._report.header.addWidget(self.verdict)
        self._report.setMinimumWidth(260)
        trials = Card("As trials", self.preview, self.problem, grow=[self.problem])
        lower = splitter("data.report", trials, self._report, sizes=(624, 272))
        upper = Card("Your file", self.source)
        right = splitter("data.preview", upper, lower, vertical=True, sizes=(290, 330))
        tables = panel(column(self.warnings, right, grow=[right]))
        form = Card("", scrolling(self.form))
        form.setMinimumWidth(310)
        self.setLayout(column(with_sidebar("data.import", form, tables, 356)))

    def show_reading(self, reading: Reading) -> None:
        if self._reading and self._reading.sheet is not reading.sheet:
            for table in (self.source, self.preview):
                table.scrollTo(table.cells.index(0, 0))
        self._reading, sheet, imported = reading, reading.sheet, reading.imported
        self.form.show_reading(reading)
        columns = []
        for name in sorted(sheet.columns, key=lambda name: name not in reading.columns.values()):
            fields = [FIELDS[f].label for f, column in reading.columns.items() if column == name]
            title = f"{name}\n→ {', '.join(fields)}" if fields else f"{name}\n"
            text, style = partial(_text, sheet.cells[name]), partial(_style, reading, bool(fields))
            columns.append(TableColumn(title, text, style=style))
        self.source.set_row_titles(lambda row: str(row + sheet.first_row))
        self.source.fill(columns, len(sheet))
        self.problem.say(for_window(reading.problem))
        self.warnings.say("\n".join(map(for_window, imported.warnings if imported else ())))
        self.preview.setVisible(imported is not None)
        self._report.setVisible(imported is not None)
        if imported:
            self._show_trials(imported)
            self._show_report(imported)

    def _show_trials(self, imported: Imported) -> None:
        table, series, rows = imported.trials.table, imported.trials.series, imported.trials.rows

        def board(row: int) -> str:
            return series.label(sorted(rows["board"][row]))

        columns = [
            TableColumn(title, board) if name == "board" else column_of(table[name], title, form)
            for name, (title, form) in _SHOWN.items()
            if name in ("board", *table)
        ]
        self.preview.fill(columns, len(table))

    def _show_report(self, imported: Imported) -> None:
        lost = len(imported.sheet) - len(imported.trials.rows)
        self.verdict.setText(f"{counted(lost, 'row')} left out" if lost else "No rows left out")
        self.left_out.clear()
        for group in imported.left_out:
            entry = QListWidgetItem(
                f"{counted(len(group.rows), 'row')}: {group.reason}", self.left_out
            )
            entry.setIcon(icon("right"))
            entry.setToolTip(plain_tip(f"Click to go through them: {group.where}"))
        for note in (imported.trials.feedback, *imported.notes):
            QListWidgetItem(note, self.left_out).setFlags(Qt.ItemFlag.ItemIsEnabled)

    def _show_left_out(self) -> None:
        """Go to the first row left out for this reason, and to the next when asked again."""
        imported, index = self._reading and self._reading.imported, self.left_out.currentRow()
        if imported and 0 <= index < len(imported.left_out):
            self._turn = (index, self._turn[1] + 1 if self._turn[0] == index else 0)
            rows = imported.left_out[index].rows
            self.source.go_to(int(rows[self._turn[1] % len(rows)]))


def _text(cells: "pl.Series", row: int) -> str:
    return (cells[row] or "")[:200]


def _style(reading: Reading, mapped: bool, row: int) -> CellStyle:
    if reading.imported and reading.reasons is not None and (index := reading.reasons[row]) >= 0:
        tip = f"Left out: {reading.imported.left_out[index].reason}"
        return CellStyle(colours().warning, colours().warning_wash, tip)
    return CellStyle(paper=colours().raised if mapped else "")
