"""`tiapp plan` in the window: how many subjects and trials it takes to tell models apart."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from tiapp.design import run_key, with_cohort
from tiapp.errors import UserError
from tiapp.gui.charts import ChartGrid
from tiapp.gui.state.document import Document
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.widgets import (
    Card,
    Label,
    ProgressStrip,
    button,
    column,
    panel,
    row,
    scrolling,
    with_sidebar,
)
from tiapp.gui.widgets.editors import Choice
from tiapp.gui.widgets.exporter import Exporter, export_of
from tiapp.gui.widgets.table import Table, column_of
from tiapp.gui.widgets.tabs import PageTabs
from tiapp.gui.workspaces.cohort.plan_form import PlanForm
from tiapp.models import get_model

if TYPE_CHECKING:
    from tiapp.analysis.planning import Power

_INVITATION = (
    "How many subjects and trials does this design need?\n\n"
    "Tick two or more models and press Run. Subjects of each model are simulated and fitted, "
    "to find how often the true model comes first, and the boards on which the models disagree."
)
_STALE = "Out of date: this plan is for the earlier design or settings."


class PlanPage(QWidget):
    def __init__(self, document: Document, exporter: Exporter) -> None:
        super().__init__()
        self._document, self._exporter = document, exporter
        self.plan: Power | None = None
        self._planned: object = None  # the `_key` of that plan
        self._problem = ""
        self.runner = TaskRunner(self, self._fail)
        self.runner.finished.connect(self._show)
        self.runner.cancelled.connect(lambda: self._fail(UserError("The plan was cancelled.")))
        self.form = PlanForm()
        self.form.setMinimumWidth(276)
        self.form.asked.connect(self.start)
        self.form.edited.connect(self._follow)
        self.status = Label(role="warning", wrap=True)
        self.invitation = Label(_INVITATION, wrap=True)
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.invitation.setMargin(120)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.invitation)
        self._stack.addWidget(self._build_results())
        self.progress = ProgressStrip(self.runner)
        main = Card("", self.status, self._stack, self.progress, grow=[self._stack])
        main.setAccessibleName("Plan")
        self.setLayout(column(with_sidebar("plan", self.form, main, 280)))
        document.changed.connect(self._follow)

    def _build_results(self) -> QWidget:
        self.headline, self.notes = Label(role="strong", wrap=True), Label(wrap=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        for label in (self.headline, self.notes):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.charts = ChartGrid(least_height=170)
        self.power, self.boards = Table("Power"), Table("Boards")
        self.tabs = PageTabs("Part of the plan", ["Charts", "Power", "Boards", "Method"], False)
        pages = QStackedWidget()
        for page in (scrolling(self.charts), self.power, self.boards, scrolling(self.notes)):
            pages.addWidget(page)
        self.subjects = Choice(name="Subjects charted", letters=14)
        self.scale = Choice(name="Trials charted", letters=14)
        for choice in (self.scale, self.subjects):
            choice.currentIndexChanged.connect(self._draw)
        choices = panel(row(self.scale, self.subjects))
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.tabs.currentChanged.connect(lambda index: choices.setVisible(index == 0))
        self.save_button = button("Save plan…", self._save, icon_name="export")
        self.save_button.setToolTip("The two tables, the method and a figure")
        head = row(self.tabs, None, choices, self.save_button)
        return panel(column(self.headline, head, pages, grow=[pages]))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _key(self) -> object:
        """A value that changes whenever the plan would."""
        design = with_cohort(self._document.design, agents=1, first_agent=1, sweep={})
        return run_key(design), self.form.state()

    def _follow(self) -> None:
        if self.isVisible():
            self.form.set_design(self._document.design)
            self._problem = ""
            self._show_status()

    def _show_status(self) -> None:
        stale = self.plan is not None and self._planned != self._key()
        note = _STALE if self.runner.busy or self._problem else f"{_STALE} Press Run."
        self.status.say(f"{self._problem} {note if stale else ''}".strip())

    def start(self) -> None:
        if (arguments := self.form.arguments()) is None:
            return
        design, key = self._document.design, self._key()

        def work(job: Job) -> "tuple[Power, object]":
            from tiapp.analysis.planning import plan

            def progress(done: int, total: int) -> None:
                job.progress(done, total, f"Simulating and fitting: {done}%")

            found = plan(design, **arguments, progress=progress, cancel=job)
            _ = found.headline, found.notes  # made off the GUI thread
            return found, key

        self._problem = ""
        self.runner.start(work, "Getting the models ready…")
        self._show_status()

    def _fail(self, error: Exception) -> None:
        self._problem = str(error)
        self._show_status()
        if not isinstance(error, UserError):
            raise error

    def _show(self, result: "tuple[Power, object]") -> None:
        from tiapp.analysis.planning.wording import subjects_text, trials_text

        self.plan, self._planned = result
        asked, power, chosen = self.plan.asked, self.plan.power, self.plan.chosen
        self.headline.setText(self.plan.headline)
        self.notes.setText("\n\n".join(self.plan.notes))
        sizes = {count: subjects_text(asked, count) for count in asked.subjects}
        lengths = {scale: trials_text(asked, power, scale).capitalize() for scale in asked.scales}
        self.subjects.offer(sizes, chosen["subjects"])
        self.scale.offer(lengths, chosen["scale"])
        self._draw()
        _fill_power(self.power, self.plan)
        _fill_boards(self.boards, self.plan)
        self._stack.setCurrentIndex(1)
        self._show_status()

    def _draw(self) -> None:
        if self.plan:
            charts = self.plan.charts(self.subjects.currentData(), self.scale.currentData())
            self.charts.set_charts(charts)

    def _save(self) -> None:
        from tiapp.analysis.planning import plan_folder

        if plan := self.plan:
            self._exporter.save_folder(
                "Save the plan in this folder",
                lambda path: export_of(plan_folder(path), plan.files),
            )


def _fill_power(table: Table, plan: "Power") -> None:
    from tiapp.analysis.fitting.labels import model_label
    from tiapp.analysis.planning.wording import floored

    power = plan.power
    shares = power[["power", "clearly_right"]].map(floored)
    intervals = power.apply(lambda row: f"{100 * row.low:.0f} to {row.high:.0%}", axis=1)
    rivals = power["mistaken_for"].map(lambda name: name and model_label(name))
    columns = [
        column_of(power["true_model"].map(model_label), "True model"),
        column_of(power["trials"], "Trials", ","),
        column_of(power["subjects"], "Subjects", ","),
        column_of(shares["power"], "Comes first", ".0%"),
        column_of(intervals, "95% interval", "s"),
        column_of(shares["clearly_right"], "Clear winner", ".0%", "By protected exceedance"),
        column_of(power["clearly_wrong"], "Clearly wrong", ".0%", "Another is the clear winner"),
        column_of(rivals, "Mistaken for"),
    ]
    table.fill(columns, len(power))


def _fill_boards(table: Table, plan: "Power") -> None:
    boards, tip = plan.boards, "The percent of choices that one model would have to change"
    columns = [
        *(column_of(boards[k], k.capitalize()) for k in ("group", "phase", "board") if k in boards),
        column_of(boards["trials"], "Trials", ",.1f", "For each subject"),
        column_of(boards["disagreement"], "Disagreement (%)", ".0f", tip),
        *(
            column_of(boards[f"correct_{name}"], f"{get_model(name).title}, % right", ".0f")
            for name in plan.asked.models
        ),
    ]
    table.fill(columns, len(boards))
