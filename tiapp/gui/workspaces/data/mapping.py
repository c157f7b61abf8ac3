"""The form that says how to read a file: its columns, its series, its feedback, its rows."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QWidget

from tiapp.data.importing import FIELDS, Recipe
from tiapp.data.importing.fields import ITEMS
from tiapp.data.importing.ordering import chains_of
from tiapp.data.importing.recipe import is_guess
from tiapp.design.series import format_chain
from tiapp.gui.theme import GAP
from tiapp.gui.views.gallery import Chooser
from tiapp.gui.widgets import Label, button, column, plain_tip, row
from tiapp.gui.workspaces.data.checklist import Checklist
from tiapp.gui.workspaces.data.loading import Reading

_TYPING_MS = 350
_NONE = "—"


class _Chooser(Chooser):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the form must not change what passes under the pointer."""
        event.ignore()


class MappingForm(QWidget):
    edited = Signal(object)  # a Recipe
    sheet_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.recipe = Recipe()
        self._reading: Reading | None = None
        self.worksheet = _Chooser("Sheet", 10)
        self.worksheet.activated.connect(self._choose_sheet)
        self._worksheet_label = Label("Sheet")
        self.choosers = {name: _Chooser(field.label, 10) for name, field in FIELDS.items()}
        self.tags = {name: Label("guessed", "small") for name in FIELDS}
        self._labels = {name: Label(field.label) for name, field in FIELDS.items()}
        self.layout_chooser = _Chooser("How the items are laid out", 10)
        self.layout_chooser.offer({False: "in one column", True: "a column each"}, False)
        self.layout_chooser.activated.connect(self._choose_layout)

        self.series = QPlainTextEdit(tabChangesFocus=True)
        self.series.setAccessibleName("Series, best first, a chain on each line")
        self.series.setToolTip("Best first, as in A > B > C, with a chain on each line")
        self.series.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 20)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._type_series)
        self.series.textChanged.connect(self._typing.start)
        self.origin = Label(role="small", wrap=True)
        self.reverse_button = button("Reverse", self._reverse, role="quiet")
        self.reverse_button.setToolTip("Turn the series upside down")

        self.silent = Checklist("Phases that gave no feedback", most_rows=8)
        self.silent.edited.connect(self._tick_phases)
        self._silent_heading = Label("Phases with no feedback", "heading")
        self.only = _Chooser("Keep rows by", 10)
        self.only.setToolTip("For an event log, in which only some rows are trials")
        self.only.activated.connect(self._choose_only)
        self.kept = Checklist("Values to keep", most_rows=6)
        self.kept.edited.connect(self._tick_values)
        self._lay_out()

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(GAP)
        grid.setColumnStretch(1, 1)
        grid.setColumnMinimumWidth(2, self.tags["agent"].sizeHint().width())
        lines: list[tuple[QWidget, ...]] = [(self._worksheet_label, self.worksheet)]
        for name, chooser in self.choosers.items():
            if name == "set":
                lines.append((Label("Items are"), self.layout_chooser))
            chooser.setObjectName(name)
            chooser.activated.connect(self._choose_column)
            for part in (chooser, self._labels[name]):
                part.setToolTip(plain_tip(FIELDS[name].meaning))
            lines.append((self._labels[name], chooser, self.tags[name]))
        lines.append((Label("Keep rows by"), self.only))
        grid.addWidget(self.kept, len(lines), 1, 1, 2)
        for line, parts in enumerate(lines):
            for place, widget in enumerate(parts):
                grid.addWidget(widget, line, place)
        layout = column(gap=4)
        for section in (
            column(Label("Columns", "heading"), grid),
            column(
                row(Label("Series, best first", "heading"), None, self.reverse_button),
                self.series,
                self.origin,
                gap=2,
            ),
            column(self._silent_heading, self.silent, gap=2),
        ):
            layout.addLayout(section)
            layout.addSpacing(GAP - 2)
        layout.addStretch(1)
        layout.setContentsMargins(0, 0, 4, 0)
        self.setLayout(layout)

    def show_reading(self, reading: Reading) -> None:
        sheet, columns = reading.sheet, reading.columns
        fresh = not self._reading or sheet is not self._reading.sheet
        self._reading, self.recipe = reading, reading.recipe
        self.worksheet.offer({name: name for name in sheet.names}, sheet.name)
        for part in (self.worksheet, self._worksheet_label):
            part.setVisible(len(sheet.names) > 1)
        if fresh:
            self._typing.stop()
            self.layout_chooser.setCurrentIndex(bool(columns.keys() & {*ITEMS}))
            self.only.offer({None: _NONE} | {name: name for name in reading.kinds}, None)
            self.silent.offer({}, ())
            self.kept.hide()
            self._write_series(())
        offered = {None: _NONE} | {name: name for name in sheet.columns}
        for name, chooser in self.choosers.items():
            chooser.offer(offered, columns.get(name))
            guessed = name in columns and is_guess(sheet, self.recipe, name)
            self.tags[name].setText("guessed" if guessed else "")
        self._show_layout()
        self.reverse_button.setEnabled(reading.imported is not None)
        self.origin.say("")
        if imported := reading.imported:
            if not (self.recipe.series or self._typing.isActive() or self.series.hasFocus()):
                self._write_series(chains_of(imported.trials.series))
            self.series.setPlaceholderText("; ".join(chains_of(imported.trials.series)))
            origin = imported.series_origin
            self.origin.say(f"{origin[0].upper()}{origin[1:]}.")
            self.silent.offer(
                {name: name for name in imported.trials.phases}, self.recipe.no_feedback
            )
        else:
            self.series.setPlaceholderText("As in: red > green > blue")
        for each in (self.silent, self._silent_heading):
            each.setVisible(self.silent.count() > 0)

    def _hidden_fields(self) -> tuple[str, ...]:
        return ("set",) if self.layout_chooser.currentData() else ITEMS

    def _show_layout(self) -> None:
        for name in ("set", *ITEMS):
            for part in (self._labels[name], self.choosers[name], self.tags[name]):
                part.setVisible(name not in self._hidden_fields())

    def _write_series(self, chains: tuple[str, ...]) -> None:
        with QSignalBlocker(self.series):
            self.series.setPlainText("\n".join(chains))

    def _edit(self, **changes: object) -> None:
        self.recipe = replace(self.recipe, **changes)  # type: ignore[arg-type]
        self.edited.emit(self.recipe)

    def _choose_sheet(self) -> None:
        self.sheet_chosen.emit(self.worksheet.currentData())

    def _choose_column(self) -> None:
        name = self.sender().objectName()
        columns = {**self.recipe.columns, name: self.choosers[name].currentData()}
        if name in ("set", *ITEMS):
            columns |= dict.fromkeys(self._hidden_fields())
        renamed = name in ("phase", "trial")  # the phases may have other names now
        self._edit(columns=columns, no_feedback=() if renamed else self.recipe.no_feedback)

    def _choose_layout(self) -> None:
        self._show_layout()
        others = {k: v for k, v in self.recipe.columns.items() if k not in ("set", *ITEMS)}
        self._edit(columns=others | dict.fromkeys(self._hidden_fields()))

    def _type_series(self) -> None:
        self._edit(series=[line for line in self.series.toPlainText().splitlines() if line.strip()])

    def _reverse(self) -> None:
        if self._reading and self._reading.imported:
            chains = self._reading.imported.trials.series.chains
            self._write_series(tuple(format_chain(chain[::-1]) for chain in chains))
            self._type_series()

    def _tick_phases(self) -> None:
        self._edit(no_feedback=self.silent.ticked())

    def _choose_only(self) -> None:
        name = self.only.currentData()
        values = self._reading.kinds[name] if name and self._reading else []
        self.kept.offer({value: value or "(empty)" for value in values}, values)
        self.kept.setVisible(bool(values))
        if self.recipe.only:
            self._edit(only={})

    def _tick_values(self) -> None:
        kept = self.kept.ticked()
        self._edit(only={self.only.currentData(): kept} if kept else {}, no_feedback=())
