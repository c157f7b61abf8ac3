"""Every plot of the effects, in pages, for any cohorts or subjects."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from tiapp.charts import Heat
from tiapp.gui.charts import ChartGrid
from tiapp.gui.steps import StepRunner
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.theme import GAP, PAD
from tiapp.gui.views.gallery_pages import PAGES, SWEEP, Groups, Page, make_page
from tiapp.gui.widgets import ElidedLabel, Label, button, column, panel, plain_tip, row, scrolling
from tiapp.gui.widgets.editors import Choice
from tiapp.gui.widgets.tabs import PageTabs

_OPTIONS = {  # each one's label, its width in letters, and its tip
    "by": ("Split by", 8, "Draw a line or a bar for each value of this."),
    "score": ("Score", 24, "The number to work out for each agent."),
    "rows": ("Rows", 8, "The swept setting that runs down the heat map."),
    "columns": ("Columns", 8, "The swept setting that runs across the heat map."),
    "phase": (
        "Phase",
        4,
        "The phase whose trials count. The tests are the phases that show anything but "
        "premises; with none, each pair counts in the last phase that shows it. If the order "
        "changes, only the last order that was tested counts.",
    ),
    "align": ("Align on", 7, "Count the learning curve’s trials from the start of this."),
}


def _chooser(name: str, letters: int, tip: str) -> Choice:
    chooser = Choice(name=name, letters=letters)
    chooser.setToolTip(plain_tip(tip))
    chooser.setMinimumWidth(60)
    return chooser


class Gallery(QWidget):
    """Give it tallies with `set_groups`. Only the page in view is worked out, on a thread."""

    cell_chosen = Signal(object)  # a heat map's cell, as {key: value in words}

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._steps = StepRunner(self)
        self.groups: Groups = {}
        self.page: Page | None = None
        self.options: dict[str, Any] = dict.fromkeys(_OPTIONS)
        self.options |= {"rejected": False, "published": True, "pool": False}
        self.runner = TaskRunner(self)
        self.runner.finished.connect(self._show_page)
        self._build()
        self.set_message("")

    def _build(self) -> None:
        self.tabs = PageTabs("Page of results", list(PAGES))
        self.tabs.currentChanged.connect(self._turn)
        self.single = _chooser("Plots shown", 12, "Give one plot the whole page")
        self.single.currentIndexChanged.connect(self._draw)

        self.choosers: dict[str, Choice] = {}
        self._labels: dict[str, Label] = {}
        controls = row(gap=GAP - 2)
        for key, (label, letters, tip) in _OPTIONS.items():
            chooser = _chooser(label, letters, tip)
            chooser.setObjectName(key)
            chooser.currentIndexChanged.connect(self._choose)
            self.choosers[key], self._labels[key] = chooser, Label(label, "muted")
            controls.addWidget(self._labels[key])
            controls.addWidget(chooser)
        self.rejected = QCheckBox("Count rejected")
        self.rejected.setToolTip("Include the agents that missed a criterion")
        self.pool = QCheckBox("Pool groups")
        self.pool.setToolTip("Draw the groups as one, by rank where their items differ")
        self.published = QCheckBox("Published figures")
        self.published.setChecked(True)
        self.published.setToolTip("Shown where the series, boards and feedback match a paper’s")
        self.published.toggled.connect(self._tick)
        for box in (self.pool, self.rejected):
            box.toggled.connect(self._tick)
            controls.addSpacing(GAP)
            controls.addWidget(box)
        controls.addStretch(1)

        self.grid = ChartGrid(least_width=330, least_height=190)
        self.absent = Label(role="small", wrap=True)
        self.definitions = Label(role="small", wrap=True)
        self.define = button("Definitions", role="quiet")
        self.define.setCheckable(True)
        self.define.toggled.connect(self._draw)
        legend = ElidedLabel("Error bars and bands are 95% intervals over individuals.", "small")
        last = row(legend, None, self.published, self.define)
        self._foot = panel(column(self.absent, self.definitions, last, gap=2))
        self.message = Label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(4 * PAD)
        self._scroll = scrolling(self.grid)
        controls.setContentsMargins(0, 0, 0, 4)
        self._controls = panel(controls)
        middle = (self._scroll, self.message)
        self._stack = QStackedWidget()
        self._stack.addWidget(panel(column(self._controls, *middle, self._foot, grow=middle)))
        self.setLayout(column(row(self.tabs, self.single, grow=[self.tabs]), self._stack))

    def add_page(self, title: str, page: QWidget) -> None:
        """A further tab, after those of the plots."""
        self._stack.addWidget(page)
        self.tabs.set_titles([*self.tabs.titles, title], self.tabs.current)

    def show_page(self, title: str) -> None:
        self.tabs.turn_to(title)

    def set_groups(self, groups: Groups) -> None:
        """Plot these tallies side by side. The label of a lone one may be empty."""
        self.groups = dict(groups)
        if self.groups:
            swept = any(tally.swept for tally in groups.values())
            simulated = any(tally.noun == "agent" for tally in groups.values())
            self.tabs.set_offered(SWEEP, swept or self._stack.count() > 1)
            self.tabs.set_offered("Stacks", simulated)
        self._refresh()

    def set_message(self, text: str) -> None:
        """Show `text` in place of any plots."""
        self.groups, self.page = {}, None
        self.runner.discard()
        self.message.setText(text)
        self.message.show()
        for part in (self._controls, self._scroll, self._foot, self.single):
            part.hide()

    def set_scale(self, scale: float) -> None:
        self.grid.set_scale(scale)

    def _turn(self, index: int) -> None:
        self._stack.setCurrentIndex(max(0, index - len(PAGES) + 1))
        self.single.offer({}, None)
        if self.tabs.current not in PAGES:
            self.single.hide()
        self._refresh()

    def _choose(self) -> None:
        key = self.sender().objectName()
        self.options[key] = self.choosers[key].currentData()
        if key == "columns" and self.options[key] == self.choosers["rows"].currentData():
            self.options["rows"] = self.page.options["columns"] if self.page else None
        if key == "by" and str(self.options[key]).endswith("passed"):
            self.rejected.setChecked(True)
        self._refresh()

    def _tick(self) -> None:
        self.options["rejected"] = self.rejected.isChecked()
        self.options["pool"] = self.pool.isChecked()
        self.options["published"] = self.published.isChecked()
        self._refresh()

    def _refresh(self) -> None:
        title, groups, options = self.tabs.current, self.groups, dict(self.options)
        if groups and title in PAGES:
            self.runner.start(lambda job: make_page(title, groups, options, job))
        else:
            self.runner.discard()

    def _show_page(self, page: Page) -> None:
        self.page, sweep = page, self.tabs.current == SWEEP
        for key, chooser in self.choosers.items():
            offered = page.choices.get(key, {})
            chooser.offer(offered, page.options[key])
            belongs = key == "phase" or sweep != (key == "by")
            if key == "align":
                belongs = "learning" in PAGES[self.tabs.current].split()
            for part in (chooser, self._labels[key]):
                part.setVisible(belongs and len(offered) > 1)
        self.pool.setVisible(page.grouped and not (sweep and len(page.choices["rows"]) < 2))
        self.rejected.setVisible(page.judged)
        self.published.setVisible(not sweep)
        titles = {name: chart.title for name, chart in page.charts.items()}
        self.single.offer({None: "All plots", **titles}, self.single.currentData())
        self.single.setVisible(len(titles) > 1)
        self._draw()

    def _draw(self) -> None:
        if not (page := self.page):
            return
        names = [name for name in page.charts if self.single.currentData() in (None, name)]
        charts = [page.charts[name] for name in names]
        self._steps.start(steps := self.grid.set_gradually(charts))
        next(steps, None)  # which makes the views
        for view in self.grid.views:
            view.cell_clicked.connect(self._report_cell, Qt.ConnectionType.UniqueConnection)
        reasons = [f"{_listed(titles)}: {reason}" for reason, titles in page.absent.items()]
        self.message.setText("\n\n".join(reasons))
        self.absent.say("\n".join(reasons))
        defined = names if self.define.isChecked() else []
        self.definitions.say("\n".join(page.definitions[name] for name in defined))
        self.message.setVisible(not names)
        self._controls.show()
        self._scroll.setVisible(bool(names))
        self._foot.setVisible(bool(names))

    def _report_cell(self, row: int, column: int) -> None:
        if self.page and isinstance(heat := self.page.charts.get("heat-map"), Heat):
            options: Mapping[str, Any] = self.page.options
            self.cell_chosen.emit(
                {options["rows"]: heat.rows[row], options["columns"]: heat.columns[column]}
            )


def _listed(titles: list[str]) -> str:
    """Titles as one phrase, each without its qualification."""
    first, *others = (title.partition(",")[0] for title in titles)
    return ", ".join([first, *(title[0].lower() + title[1:] for title in others)])
