"""Choosing a preset: what each shows, its source, and pictures of its series and regime."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QListWidgetItem, QWidget

from tiapp.design import Design, load_design, preset_names
from tiapp.gui.looks import Looks
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.theme import PAD, colours, font
from tiapp.gui.views.diagram import PremiseDiagram
from tiapp.gui.views.schedule import ScheduleView
from tiapp.gui.widgets import (
    Card,
    ElidedLabel,
    Label,
    button,
    column,
    panel,
    plain_tip,
    row,
    scrolling,
    text_list,
)
from tiapp.gui.widgets.parameters import Departures
from tiapp.words import counted

# By how a preset's name starts.
_GROUPS = {"bryson2007": "Bryson and Leong (2007)", "wu2001": "Wu and Levy (2001)"}
_OTHERS = "Other experiments"
_NAME = Qt.ItemDataRole.UserRole


class PresetsDialog(QDialog):
    chosen = Signal(object, str)  # a design, and its name

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Presets")
        self.designs: dict[str, Design] = {}
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the presets")
        self.search.installEventFilter(self)
        self.list = text_list("Presets")
        choices = Card("", self.search, self.list)
        choices.setFixedWidth(400)

        self.title = Label("Loading…", "title", wrap=True)
        self.facts = Label(role="small", wrap=True)
        self.description = Label(wrap=True)
        self.source = Label(role="muted", wrap=True)
        self.departures = Departures()
        self.diagram, self.schedule = PremiseDiagram(), ScheduleView()
        self.schedule.setFixedHeight(170)
        parts = (self.facts, self.description, self.source, self.diagram, self.schedule)
        self._page = panel(column(*parts, self.departures, None))
        details = Card("", self.title, scrolling(self._page))
        self._page.hide()

        self.command = ElidedLabel(role="small")
        self.open_button = button("Open", self.accept, "primary")
        self.open_button.setDefault(True)
        self.open_button.setEnabled(False)
        buttons = row(
            self.command, button("Cancel", self.reject), self.open_button, grow=[self.command]
        )
        self.setLayout(column(row(choices, details), buttons, margin=PAD))
        self.resize(min(1060, parent.width() - 2 * PAD), 640)

        self.search.textChanged.connect(self._fill)
        self.list.currentItemChanged.connect(self._show)
        self.list.itemDoubleClicked.connect(self.open_button.click)
        self.finished.connect(self._finish)
        self._loader = TaskRunner(self)
        self._loader.finished.connect(self._loaded)
        self._loader.start(lambda job: {name: load_design(name) for name in preset_names()})

    @property
    def name(self) -> str | None:
        item = self.list.currentItem()
        return item.data(_NAME) if item else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The arrows move through the list while the search is being typed."""
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            return QApplication.sendEvent(self.list, event)
        return False

    def _loaded(self, designs: dict[str, Design]) -> None:
        self.designs = designs
        self._fill()

    def _fill(self) -> None:
        words, before = self.search.text().casefold().split(), self.name
        groups: dict[str, list[str]] = {title: [] for title in (*_GROUPS.values(), _OTHERS)}
        for name, design in self.designs.items():
            parts = (name, design.title, design.description, design.source, design.model.name)
            text = " ".join(parts).casefold()
            if all(word in text for word in words):
                groups[_GROUPS.get(name.partition("-")[0], _OTHERS)].append(name)
        self.list.clear()
        for title, names in groups.items():
            if names:
                heading = QListWidgetItem(title, self.list)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setFont(font(0.92, bold=True))
                heading.setForeground(QColor(colours().muted))
            for name in names:
                item = QListWidgetItem(f"   {self.designs[name].title}", self.list)
                item.setData(_NAME, name)
                item.setToolTip(plain_tip(self.designs[name].title))
                if name == before or self.name is None:
                    self.list.setCurrentItem(item)
        self._show()

    def _show(self) -> None:
        design = self.designs.get(self.name or "")
        self.open_button.setEnabled(design is not None)
        self._page.setVisible(design is not None)
        self.command.setText(f"From a terminal: tiapp {self.name}" if design else "")
        if design is None:
            self.title.setText("No preset matches" if self.designs else "Loading…")
            return
        series, model = design.series, design.model.declaration
        self.title.setText(design.title)
        sizes = counted(len(series.names), "item"), counted(len(design.phases), "phase")
        self.facts.setText(" · ".join((model.title, *sizes)))
        self.description.setText(design.description)
        self.source.say(f"Source: {design.source}" if design.source else "")
        self.departures.show_all([*model.departures(design.model.values), *design.departures])
        line = series.chains == (series.names,)
        self.diagram.setFixedHeight(70 if line else 130)
        self.diagram.show_series(series, Looks.of(design))
        self.schedule.show_design(design.data())

    def _finish(self, accepted: int) -> None:
        self._loader.shutdown()
        self.deleteLater()
        if accepted and self.name:
            self.chosen.emit(self.designs[self.name], self.name)
