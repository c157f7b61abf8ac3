"""One section of a fit on screen: its words, tables and charts, filled in a little at a time."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from tiapp.charts import Heat
from tiapp.gui.charts import ChartGrid
from tiapp.gui.steps import StepRunner
from tiapp.gui.theme import PAD
from tiapp.gui.widgets import Label, column
from tiapp.gui.widgets.table import LEFT, RIGHT, Table, TableColumn

if TYPE_CHECKING:
    from tiapp.analysis.fitting.sections import Part

_MOST_ROWS = 26  # a longer table scrolls
_HINT = "Double-click a row, or press Enter, to watch that fit follow the subject in Inspect."


class PartView(QWidget):
    opened = Signal(str, str)  # a row's subject and model

    def __init__(self) -> None:
        super().__init__()
        self.title, self.about = Label(role="strong"), Label(role="muted", wrap=True)
        self.caution, self.key = Label(role="warning", wrap=True), Label(role="small", wrap=True)
        self.prose = Label(wrap=True)
        self.prose.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table, self.charts = Table("Results"), ChartGrid(300, 250)
        self.table.opened.connect(self._open)
        self._fits: Sequence[tuple[str, str]] = ()
        words = (self.title, self.about, self.caution, self.prose)
        self.setLayout(column(*words, self.table, self.key, self.charts))

    def fill(self, part: "Part") -> Iterator[None]:
        """Show the part, pausing after each slow step."""
        listing = part.table
        self._fits = listing.fits if listing else ()
        meanings = listing.meanings if listing else {}
        key = [f"{' '.join(title.split())}: {meaning}" for title, meaning in meanings.items()]
        self.title.say(part.title)
        self.about.say(f"{part.about} {_HINT}".strip() if self._fits else part.about)
        self.caution.say(part.caution)
        self.prose.say("\n\n".join(part.prose))
        self.key.say("\n".join(key))
        self.table.setVisible(bool(listing))
        if listing:
            columns = [
                TableColumn(each.title, each.text, RIGHT if each.is_number else LEFT, each.meaning)
                for each in listing.columns
            ]
            self.table.setAccessibleName(part.title or "Results")
            self.table.fill(columns, listing.rows)
            self.table.fit_height(_MOST_ROWS if listing.rows <= _MOST_ROWS else _MOST_ROWS // 2)
        self.charts.setVisible(bool(part.charts))
        rows = max((len(chart.rows) for chart in part.charts if isinstance(chart, Heat)), default=0)
        self.charts.setMinimumHeight(rows and max(250, 150 + 18 * rows))
        self.show()
        yield
        yield from self.charts.set_gradually(part.charts)

    def _open(self, row: int) -> None:
        if self._fits:
            self.opened.emit(*self._fits[row])


class SectionView(QWidget):
    opened = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[PartView] = []
        self._layout = column(None, gap=PAD + 6)
        self.setLayout(self._layout)
        self._steps = StepRunner(self)

    @property
    def busy(self) -> bool:
        return self._steps.busy

    def set_parts(self, parts: Sequence["Part"]) -> None:
        self._steps.start(self._fill(parts))

    def _fill(self, parts: Sequence["Part"]) -> Iterator[None]:
        for view in self.parts[len(parts) :]:
            view.hide()
        for index, part in enumerate(parts):
            if index == len(self.parts):
                self.parts.append(view := PartView())
                view.opened.connect(self.opened)
                self._layout.insertWidget(index, view)
                view.hide()
                yield
            yield from self.parts[index].fill(part)
