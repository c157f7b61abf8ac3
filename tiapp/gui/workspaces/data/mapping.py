"""The form that says how to read a file: its files, columns, series and feedback."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tiapp.data.importing import FIELDS, Recipe, with_answers
from tiapp.data.importing.fields import ITEMS, REPEATS
from tiapp.data.importing.report import is_guess
from tiapp.data.importing.series.ordering import chains_of, reversed_chains
from tiapp.gui import dialogs
from tiapp.gui.theme import GAP
from tiapp.gui.widgets import Label, button, column, panel, row
from tiapp.gui.widgets.checklist import Checklist
from tiapp.gui.widgets.editors import Choice, line
from tiapp.gui.widgets.form import Form
from tiapp.gui.workspaces.data.loading import FileReading
from tiapp.gui.workspaces.data.two_columns import TwoColumns

_TYPING_MS = 350
_NONE = {"": "—"}
_TWO = "\n"  # in place of a column, whose name never holds a line break
_FEEDBACK = {
    None: "Whatever the file shows",
    "premises": "Only premises were rewarded",
    "all": "Every right choice was rewarded",
    "recorded": "Exactly as recorded",
}


class MappingForm(QWidget):
    edited = Signal(object)  # a Recipe

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.recipe = Recipe()
        self._reading: FileReading | None = None
        self.answers_button = button("Use earlier answers…", self._use_answers)
        self.answers_button.setToolTip("Read this file as you read one whose trials you saved")
        self.clear_button = button("Start again", self._clear, role="quiet")
        self.clear_button.setToolTip("Forget every answer that you have given about this file")
        self.files = Checklist("Files to pool", most_rows=5)
        self.files.edited.connect(self._tick_files)
        self._pool = panel(column(Label("Files", "heading"), self.files, gap=2))
        self.columns = Form(more="More columns")
        layout = column(
            row(self.answers_button, None, self.clear_button),
            self._pool,
            column(Label("Columns", "heading"), self.columns),
            self._build_series(),
            self._build_feedback(),
            None,
            gap=GAP,
        )
        layout.setContentsMargins(0, 0, 4, 0)
        self.setLayout(layout)
        self._build_columns()

    def _build_columns(self) -> None:
        self.worksheet, self.only = Choice(), Choice()
        self.layout_chooser = Choice({False: "in one column", True: "a column each"})
        self.choosers = {name: Choice(_NONE) for name in FIELDS}
        self.tags = {name: _tag() for name in FIELDS}
        self.kept = Checklist("Values to keep", most_rows=6)
        self.missing = line("Such as 9, 99")
        form = self.columns
        form.rows.setVerticalSpacing(3)
        form.add("worksheet", "Sheet", self.worksheet, beside=[_tag()])
        for name, field in FIELDS.items():
            if name == "set":
                form.add("layout", "Items are", self.layout_chooser, beside=[_tag()])
            chooser, usual = self.choosers[name], "" if field.rare else None
            form.add(name, field.label, chooser, field.meaning, [self.tags[name]], usual)
            chooser.setObjectName(name)
            chooser.activated.connect(self._choose_column)
        tip = "For an event log, in which only some rows are trials"
        form.add("only", "Keep rows by", self.only, tip, [_tag()])
        form.add_wide(self.kept)
        tip = "Cells that stand for a missing choice, score, reward or latency"
        form.add("missing", "Missing values", self.missing, tip, [_tag()], usual="")
        self.worksheet.activated.connect(self._choose_sheet)
        self.layout_chooser.activated.connect(self._choose_layout)
        self.only.activated.connect(self._choose_only)
        self.kept.edited.connect(self._tick_values)
        self.missing.editingFinished.connect(self._type_missing)

    def _build_series(self) -> QWidget:
        self.series = QPlainTextEdit(tabChangesFocus=True)
        self.series.setAccessibleName("Series, best first, a chain on each line")
        self.series.setToolTip(
            "Best first, with a chain on each line. For some trials alone, begin the line as in "
            "“group=reversed: ”."
        )
        self.series.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 20)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._type_series)
        self.series.textChanged.connect(self._typing.start)
        self.origin = Label(role="small", wrap=True)
        self.reverse_button = button("Reverse", self._reverse, role="quiet")
        self.reverse_button.setToolTip("Turn the series upside down")
        heading = row(Label("Series, best first", "heading"), None, self.reverse_button)
        return panel(column(heading, self.series, self.origin, gap=2))

    def _build_feedback(self) -> QWidget:
        self.feedback = Choice(_FEEDBACK, "Feedback")
        self.feedback.activated.connect(self._choose_feedback)
        self.silent = Checklist("Phases that gave no feedback", most_rows=8)
        self.silent.edited.connect(self._tick_phases)
        self._phases = panel(
            column(Label("Phases with no feedback", "heading"), self.silent, gap=2)
        )
        return panel(
            column(column(Label("Feedback", "heading"), self.feedback, gap=2), self._phases)
        )

    def show_reading(self, reading: FileReading) -> None:
        source, recipe = reading.source, reading.recipe
        fresh = not self._reading or source is not self._reading.source
        self._reading, self.recipe = reading, recipe
        self.clear_button.setEnabled(bool(recipe.given()))
        self.files.offer({name: name for name in source.pooled}, reading.sheet.pooled)
        self._pool.setVisible(bool(source.pooled))
        if fresh:
            self._typing.stop()
            self.silent.offer({}, ())
        self._show_columns(reading, fresh)
        self._show_series(reading, fresh)
        self.feedback.offer(_FEEDBACK, recipe.feedback)
        if imported := reading.imported:
            self.silent.offer({name: name for name in imported.trials.phases}, recipe.no_feedback)
        self._phases.setVisible(self.silent.count() > 0)

    def _show_columns(self, reading: FileReading, fresh: bool) -> None:
        sheet, columns, recipe = reading.sheet, reading.columns, reading.recipe
        self.worksheet.offer({name: name for name in sheet.names}, sheet.name)
        self.columns.show_row("worksheet", len(sheet.names) > 1)
        if fresh or columns.keys() & {"set", *ITEMS}:
            self.layout_chooser.setCurrentIndex(bool(columns.keys() & {*ITEMS}))
        for name, chooser in self.choosers.items():
            offered = _NONE | {each: each for each in (*sheet.columns, columns.get(name)) if each}
            offered |= {REPEATS: "Repeats after an error"} if name == "correction" else {}
            chooser.offer(offered | {_TWO: "Two columns…"}, columns.get(name))
            guessed = name in columns and is_guess(sheet, recipe, name)
            self.tags[name].setText("guessed" if guessed else "")
        self._show_layout()
        chosen = next(iter(recipe.only), "" if fresh else self.only.currentData())
        self.only.offer(_NONE | {name: name for name in reading.kinds}, chosen)
        self._show_values()
        self.columns.set_values({"missing": ", ".join(recipe.missing)})

    def _show_values(self) -> None:
        name = self.only.currentData()
        values = self._reading.kinds.get(name, []) if self._reading else []
        self.kept.offer({v: v or "(empty)" for v in values}, self.recipe.only.get(name, values))
        self.kept.setVisible(bool(values))

    def _show_series(self, reading: FileReading, fresh: bool) -> None:
        imported = reading.imported
        is_one = bool(imported and len(imported.trials.orders) == 1)
        found = chains_of(imported.trials.series) if imported and is_one else ()
        if fresh or not (self._typing.isActive() or self.series.hasFocus()):
            self._write_series(tuple(self.recipe.series) or found)
        self.reverse_button.setEnabled(is_one)
        hint = "There is more than one order" if imported else "As in: red > green > blue"
        self.series.setPlaceholderText("; ".join(found) or hint)
        origin = imported.series_origin if imported else ""
        self.origin.say(origin and f"{origin[0].upper()}{origin[1:]}.")

    def _hidden_fields(self) -> tuple[str, ...]:
        """The fields for the layout of items that is not chosen."""
        return ("set",) if self.layout_chooser.currentData() else ITEMS

    def _show_layout(self) -> None:
        for name in ("set", *ITEMS):
            self.columns.show_row(name, name not in self._hidden_fields())

    def _write_series(self, chains: tuple[str, ...]) -> None:
        with QSignalBlocker(self.series):
            self.series.setPlainText("\n".join(chains))

    def follow(self, recipe: Recipe) -> None:
        """Read the file by this recipe."""
        self.recipe = recipe
        self.edited.emit(recipe)

    def _edit(self, **changes: Any) -> None:
        self.follow(replace(self.recipe, **changes))

    def _use_answers(self) -> None:
        kinds = "Records of imports (*.import.toml)"
        if path := dialogs.ask_open_path(self, "Use the answers of an earlier import", kinds):
            self.follow(with_answers(Recipe(), path))

    def _clear(self) -> None:
        self.follow(Recipe(sheet=self.recipe.sheet))

    def _tick_files(self) -> None:
        if self._reading:
            kept = self.files.ticked()
            self._edit(skip=[name for name in self._reading.source.pooled if name not in kept])

    def _choose_sheet(self) -> None:
        self.follow(Recipe(sheet=self.worksheet.currentData()))

    def _choose_column(self) -> None:
        name = self.sender().objectName()
        if (chosen := self.choosers[name].currentData()) != _TWO:
            self._map(name, chosen)
        elif self._reading:
            self.choosers[name].choose(self._reading.columns.get(name))
            self.two_columns = TwoColumns(self, name, self._reading.sheet.columns)
            self.two_columns.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.two_columns.accepted.connect(self._map_two)
            self.two_columns.open()

    def _map_two(self) -> None:
        self._map(self.two_columns.field, self.two_columns.joined())

    def _map(self, name: str, chosen: str) -> None:
        columns = {**self.recipe.columns, name: chosen or None}
        if name in ("set", *ITEMS):
            columns |= dict.fromkeys(self._hidden_fields())
        codes = {field: each for field, each in self.recipe.codes.items() if field != name}
        renamed = name in ("phase", "trial")  # the phases may have other names now
        self._edit(
            columns=columns, codes=codes, no_feedback=() if renamed else self.recipe.no_feedback
        )

    def _choose_layout(self) -> None:
        self._show_layout()
        others = {k: v for k, v in self.recipe.columns.items() if k not in ("set", *ITEMS)}
        self._edit(columns=others | dict.fromkeys(self._hidden_fields()))

    def _type_missing(self) -> None:
        codes = self.missing.text().replace(",", " ").split()
        if codes != list(self.recipe.missing):
            self._edit(missing=codes)

    def _type_series(self) -> None:
        self._edit(series=[line for line in self.series.toPlainText().splitlines() if line.strip()])

    def _reverse(self) -> None:
        if self._reading and self._reading.imported:
            self._write_series(reversed_chains(chains_of(self._reading.imported.trials.series)))
            self._type_series()

    def _choose_feedback(self) -> None:
        self._edit(feedback=self.feedback.currentData())

    def _tick_phases(self) -> None:
        self._edit(no_feedback=self.silent.ticked())

    def _choose_only(self) -> None:
        if self.recipe.only:
            self._edit(only={})
        self._show_values()

    def _tick_values(self) -> None:
        kept = self.kept.ticked()
        self._edit(only={self.only.currentData(): kept} if kept else {}, no_feedback=())


def _tag() -> Label:
    """Room to say that a column was guessed."""
    tag = Label(role="small")
    tag.setFixedWidth(tag.fontMetrics().horizontalAdvance("guessed") + 2)
    return tag
