"""The import page: the form, the file as it is, the trials it makes, and the report."""

import re
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from tiapp.data.importing import FIELDS, Imported, Question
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
from tiapp.gui.widgets.table import RIGHT, CellStyle, Table, TableColumn, column_of
from tiapp.gui.workspaces.data.loading import FileReading
from tiapp.gui.workspaces.data.mapping import MappingForm
from tiapp.gui.workspaces.data.question_card import QuestionCard
from tiapp.words import counted

if TYPE_CHECKING:
    import polars as pl

_SHOWN = {  # each column of trials.csv in the preview: its title, and the format of a number
    "agent": ("Subject", ""),
    "group": ("Group", ""),
    "session": ("Session", "d"),
    "list": ("List", "d"),
    "trial": ("Trial", "d"),
    "phase": ("Phase", ""),
    "board": ("Board", ""),
    "choice": ("Choice", ""),
    "correct": ("Correct", "d"),
    "rewarded": ("Rewarded", "d"),
    "amount": ("Amount", "g"),
    "distance": ("Distance", "d"),
    "latency": ("Latency", "g"),
}


def for_window(message: str) -> str:
    """An importer's message in the form's own words, without what only a terminal needs."""
    message = re.sub(r" \(--\w+ [^)]+\)| The columns are: .*", "", message)
    said, verb, fields = message.partition(" Map “")
    for name, field in FIELDS.items():
        fields = re.sub(f"(^|“){name}”", rf"\g<1>{field.label}”", fields)
    return said + verb.replace("Map", "Choose a column for") + fields


class ImportPage(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._reading: FileReading | None = None
        self._last_shown = (-1, 0)  # a reason for leaving rows out, and which of its rows
        self.source = Table("The file’s rows")
        self.preview = Table("The trials")
        self.phases = Table("Subjects, trials and accuracy in each phase")
        self.question = QuestionCard()
        self.problem = Label(role="error", wrap=True)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.problem.setMargin(24)
        self.verdict = Label(role="strong")
        self.warnings = Label(role="warning", wrap=True)
        self.left_out = text_list("Rows left out, by reason", wrap=True)
        self.left_out.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.left_out.itemClicked.connect(self._show_left_out)
        self.left_out.itemActivated.connect(self._show_left_out)
        self.notes = Label(wrap=True)
        self._lay_out()
        self.question.answered.connect(self.form.follow)

    def _lay_out(self) -> None:
        """From the outside in, since Qt restyles a widget each time an ancestor gets a parent."""
        side = Card("", area := scrolling(QWidget()))
        side.setMinimumWidth(310)
        upper, lower = splitter("data.phases"), splitter("data.report")
        right = splitter("data.preview", upper, lower, vertical=True, sizes=(290, 330))
        tables = panel(column(self.warnings, right, grow=[right]))
        self.setLayout(column(with_sidebar("data.import", side, tables, 356)))

        self.form = MappingForm(area.viewport())
        self.form.setObjectName("content")
        area.setWidget(self.form)

        self._by_phase = Card("By phase", self.phases)
        upper.addWidget(Card("Your file", self.source))
        upper.addWidget(self._by_phase)
        self._trials = Card("As trials", self.preview, self.problem, grow=[self.problem])
        notes = scrolling(panel(column(self.notes, None)))
        self._report = Card("Report", self.left_out, notes, grow=[self.left_out, notes])
        self._report.header.addWidget(self.verdict)
        for card in (self._by_phase, self._report):
            card.setMinimumWidth(290)
        lower.addWidget(panel(column(self._trials, self.question)))
        lower.addWidget(self._report)
        for each in (upper, lower):
            each.setSizes([566, 330])

    def show_reading(self, reading: FileReading) -> None:
        if self._reading and self._reading.source is not reading.source:
            for table in (self.source, self.preview):
                table.scrollTo(table.cells.index(0, 0))
        self._reading, sheet, imported = reading, reading.sheet, reading.imported
        self.form.show_reading(reading)
        columns, read_as = [], {name: list[str]() for name in sheet.columns}
        for field, column_name in reading.columns.items():
            for part in sheet.parts(column_name):
                read_as[part].append(FIELDS[field].label)
        for name, fields in sorted(read_as.items(), key=lambda entry: not entry[1]):
            title = f"{name}\n→ {', '.join(fields)}" if fields else f"{name}\n"
            text, style = partial(_text, sheet.cells[name]), partial(_style, reading, bool(fields))
            columns.append(TableColumn(title, text, style=style))
        self.source.set_row_titles(lambda row: str(row + sheet.first_row))
        self.source.fill(columns, len(sheet))
        problem = reading.problem
        if is_asking := isinstance(problem, Question):
            self.question.ask(problem, for_window(problem.doubt))
        self.question.setVisible(is_asking)
        self._trials.setVisible(not is_asking)
        self.problem.say("" if is_asking else for_window(str(problem or "")))
        self.warnings.say("\n".join(map(for_window, imported.warnings if imported else ())))
        for widget in (self.preview, self._report, self._by_phase):
            widget.setVisible(imported is not None)
        if imported:
            self._show_phases(imported)
            self._show_trials(imported)
            self._show_report(imported)

    def _show_phases(self, imported: Imported) -> None:
        names, tallies = list(imported.by_phase), list(imported.by_phase.values())

        def accuracy(row: int) -> str:
            return "" if tallies[row].accuracy is None else f"{tallies[row].accuracy:.1%}"

        columns = [
            TableColumn("Phase", names.__getitem__),
            TableColumn("Subjects", lambda row: f"{tallies[row].subjects:,}", RIGHT),
            TableColumn("Trials", lambda row: f"{tallies[row].trials:,}", RIGHT),
            TableColumn("Right", accuracy, RIGHT, "Correction trials are not counted"),
        ]
        self.phases.fill(columns, len(names))

    def _show_trials(self, imported: Imported) -> None:
        table, orders, rows = imported.trials.table, imported.trials.orders, imported.trials.rows

        def board(row: int) -> str:
            order = orders[rows["series"][row]]
            return order.label(sorted(rows["board"][row], key=order.ranks.__getitem__))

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
        orders = imported.orders if len(imported.orders) > 1 else ()
        self.notes.setText("\n\n".join((*orders, imported.trials.feedback, *imported.notes)))
        self.left_out.setVisible(bool(imported.left_out))

    def _show_left_out(self) -> None:
        """Go to the first row left out for this reason, and to the next when asked again."""
        imported, index = self._reading and self._reading.imported, self.left_out.currentRow()
        if imported and 0 <= index < len(imported.left_out):
            rows, (reason, place) = imported.left_out[index].rows, self._last_shown
            place = (place + 1) % len(rows) if reason == index else 0
            self._last_shown = (index, place)
            self.source.go_to(int(rows[place]))


def _text(cells: "pl.Series", row: int) -> str:
    return (cells[row] or "")[:200]


def _style(reading: FileReading, mapped: bool, row: int) -> CellStyle:
    if reading.imported and reading.reasons is not None and (index := reading.reasons[row]) >= 0:
        tip = f"Left out: {reading.imported.left_out[index].reason}"
        return CellStyle(colours().warning, colours().warning_wash, tip)
    return CellStyle(paper=colours().raised if mapped else "")
