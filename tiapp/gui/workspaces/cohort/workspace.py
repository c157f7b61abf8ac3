"""The Cohort workspace: settings on the left, and the results that follow them on the right."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QVBoxLayout

from tiapp.design import Design, agent_design, run_key, with_settings
from tiapp.design.edits import with_usual_agents
from tiapp.errors import UserError
from tiapp.gui.commands import Command
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import PAD
from tiapp.gui.views.gallery import Gallery
from tiapp.gui.views.gallery_pages import effects_table
from tiapp.gui.widgets import (
    Card,
    Label,
    ModelForm,
    ProgressStrip,
    column,
    menu_button,
    panel,
    row,
    scrolling,
    with_sidebar,
)
from tiapp.gui.widgets.exporter import Exporter
from tiapp.gui.widgets.tabs import PageTabs
from tiapp.gui.workspace import Workspace
from tiapp.gui.workspaces.cohort.agent_table import AgentTable
from tiapp.gui.workspaces.cohort.axes import group_settings, groups_note
from tiapp.gui.workspaces.cohort.export_dialog import ExportDialog
from tiapp.gui.workspaces.cohort.size import agent_count, is_live
from tiapp.gui.workspaces.cohort.size_card import SizeCard
from tiapp.gui.workspaces.cohort.sweep_card import SweepCard

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally
    from tiapp.gui.window import MainWindow
    from tiapp.gui.workspaces.cohort.papers_page import PapersPage
    from tiapp.gui.workspaces.cohort.plan_page import PlanPage
    from tiapp.gui.workspaces.cohort.scoreboard_page import ScoreboardPage

AGENTS = "Agents"
_MODES = {
    "This design": "Many agents on the current design",
    "Scoreboard": "Every model against every phenomenon",
    "Reproduce": "The papers’ figures beside ours",
    "Plan": "How many subjects and trials it takes to tell models apart",
}
_LAG_MS = 400  # results that trail an edit for longer are marked as out of date


@dataclass(frozen=True, eq=False)
class CohortRun:
    design: Design
    key: object  # the design's `run_key` when it started
    tally: "Tally"


class CohortWorkspace(Workspace):
    def __init__(self, shell: "MainWindow") -> None:
        super().__init__(shell)
        self.design = with_usual_agents(self.document.design)
        self.run: CohortRun | None = None  # what the plots and the table show
        self._asked: Design | None = None  # the design last started
        self._asked_key: object = None
        self._problem = ""
        self.runner = TaskRunner(self, self._fail)
        self.runner.partial.connect(self._show_run)
        self.runner.finished.connect(self._show_run)
        self.runner.cancelled.connect(self._show_cancelled)
        self._lag = QTimer(self, singleShot=True, interval=_LAG_MS)
        self._lag.timeout.connect(self._show_status)
        self._next = QTimer(self, singleShot=True)
        self._next.timeout.connect(self._catch_up)
        self.exporter = Exporter(self)
        self.exporter.exported.connect(shell.notify)
        self._pages = QStackedWidget()
        self.setLayout(column(self._pages, self.exporter.progress, margin=PAD))
        settings, results = scrolling(panel(cards := column())), Card()
        settings.setMinimumWidth(276)
        self._panes = with_sidebar("cohort", settings, results, 280)
        self._pages.addWidget(self._panes)
        self._build_settings(cards)
        self._build_results(results)
        self._build_toolbar()
        self.document.changed.connect(self._follow)
        self.document.opened.connect(self._start_afresh)

    def _build_settings(self, cards: QVBoxLayout) -> None:
        self.size_card = SizeCard()
        self.size_card.edited.connect(self.document.edit)
        self.size_card.run_button.clicked.connect(self.start)
        self.sweep = SweepCard()
        self.sweep.edited.connect(self.document.edit)
        self.model = ModelForm(sliders=True)
        self.model.summary.hide()
        self.model.edited.connect(self._set_setting)
        self.of_groups = Label(role="small", wrap=True)
        model = Card("Model", self.of_groups, self.model)
        cards.addLayout(column(self.size_card, self.sweep, model, None))

    def _build_results(self, card: Card) -> None:
        self.gallery = Gallery()
        self.table = AgentTable()
        self.table.opened.connect(self.inspect_agent)
        self.gallery.add_page(AGENTS, self.table)
        self.gallery.cell_chosen.connect(self._list_cell)
        self.gallery.runner.busy_changed.connect(self._after_drawing)
        self.status = Label(role="warning", wrap=True)
        self.status.hide()
        self.ignored = Label(role="warning", wrap=True)
        self.ignored.hide()
        self.progress = ProgressStrip(self.runner)
        # It lies over the gallery's foot, so that the plots keep still as it comes and goes.
        self.progress.setAutoFillBackground(True)
        self.progress.setBackgroundRole(QPalette.ColorRole.Base)
        layers = QGridLayout()
        layers.addWidget(self.gallery, 0, 0)
        layers.addWidget(self.progress, 0, 0, Qt.AlignmentFlag.AlignBottom)
        card.body.addLayout(column(self.status, self.ignored, layers, grow=[layers]), 1)
        card.setAccessibleName("Results")

    def _build_toolbar(self) -> None:
        self.export_button = menu_button("Export", icon_name="export")
        menu = self.export_button.menu()
        for command in self._export_commands():
            menu.addAction(command.text.removeprefix("Export ").capitalize(), command.run)
        self.modes = PageTabs("What to run", list(_MODES), scrolls=False)
        for index, tip in enumerate(_MODES.values()):
            self.modes.setTabToolTip(index, tip)
        self.modes.currentChanged.connect(self._show_mode)
        self.toolbar = panel(row(self.modes, self.export_button))

    # The other pages, each imported and built at its first use.

    @cached_property
    def scoreboard(self) -> "ScoreboardPage":
        from tiapp.gui.workspaces.cohort.scoreboard_page import ScoreboardPage

        page = ScoreboardPage(self.document, self.exporter)
        page.opened.connect(self._open_cell)
        self._pages.addWidget(page)
        return page

    @cached_property
    def papers(self) -> "PapersPage":
        from tiapp.gui.workspaces.cohort.papers_page import PapersPage

        self._pages.addWidget(page := PapersPage(self.exporter))
        return page

    @cached_property
    def planning(self) -> "PlanPage":
        from tiapp.gui.workspaces.cohort.plan_page import PlanPage

        self._pages.addWidget(page := PlanPage(self.document, self.exporter))
        return page

    def _show_mode(self, mode: int) -> None:
        page = getattr(self, ("_panes", "scoreboard", "papers", "planning")[mode])
        self._pages.setCurrentWidget(page)
        self.export_button.setEnabled(mode == 0)

    def _export_commands(self) -> list[Command]:
        return [
            Command("cohort.export", "File", "Export every table…", self._export, ("Ctrl+E",)),
            Command("cohort.effects", "File", "Export the plots’ numbers…", self._export_effects),
            Command("cohort.agents", "File", "Export the agents listed…", self._export_agents),
        ]

    def commands(self) -> list[Command]:
        turn = self.modes.setCurrentIndex
        return [
            Command("cohort.run", "Run", "Run the cohort", self._run_shown, ("Ctrl+R",), section=1),
            Command("cohort.stop", "Run", "Stop", self._stop, ("Esc",), section=1),
            Command("cohort.seed", "Run", "New seed", self.size_card.new_seed, section=1),
            Command("cohort.scoreboard", "Run", "Scoreboard", partial(turn, 1)),
            Command("cohort.reproduce", "Run", "Reproduce the papers", partial(turn, 2)),
            Command("cohort.plan", "Run", "Plan a study", partial(turn, 3)),
            Command("cohort.find", "Edit", "Find agents", self._find, ("Ctrl+F",)),
            Command(
                "cohort.sort", "", "Sort by this column", self.table.sort_by_current, ("Ctrl+T",)
            ),
            *self._export_commands(),
        ]

    # Following the design.

    def entered(self) -> None:
        self._show_design()
        if not self._is_asked():
            self.start()

    def shutdown(self) -> None:
        self._lag.stop()
        self._next.stop()

    def _follow(self) -> None:
        if self.shell.current == "cohort":
            self._show_design()
            self._catch_up()

    def _start_afresh(self) -> None:
        self.runner.discard()
        self.run = self._asked = None
        self.table.set_tally(None)
        self.table.filter.clear()
        self.ignored.say("")
        self.gallery.set_message("")
        if self.shell.current == "cohort":
            self.start()

    def _show_design(self) -> None:
        self.design = design = with_usual_agents(self.document.design)
        self.size_card.set_design(self.document.design)
        self.sweep.set_design(design)
        setters = group_settings(design)
        unused = [key for key, groups in setters.items() if len(groups) == len(design.groups)]
        self.model.set_model(
            design.model.name,
            design.model.values,
            design.departures,
            [*design.cohort.sweep, *unused],
        )
        self.of_groups.say(groups_note(design))

    def _is_asked(self) -> bool:
        """Whether the run that was last started is of the current design."""
        return self._asked is not None and self._asked_key == run_key(self.design)

    def _catch_up(self) -> None:
        """Run the latest design if it is quick. One run and its drawing finish before the next."""
        nearly_done = self.runner.busy and self._asked and is_live(self._asked)
        if self._is_asked() or not is_live(self.design):
            self._show_status()
        elif not (nearly_done or self.gallery.runner.busy):
            self._start()

    def _after_drawing(self, busy: bool) -> None:
        if not busy:
            self._next.start()

    def _set_setting(self, settings: dict[str, Any]) -> None:
        (key,) = settings
        try:
            design = with_settings(self.document.design, settings)
        except UserError as error:
            self._show_design()
            self.model.problem.say(str(error))
        else:
            self.document.edit(design, f"Change {key.replace('_', ' ')}", key)

    # Running.

    def _run_shown(self) -> None:
        (self.planning if self.modes.current == "Plan" else self).start()

    def _stop(self) -> None:
        getattr(self._pages.currentWidget(), "runner", self.runner).cancel()

    def _open_cell(self, design: Design) -> None:
        self.shell.open_in_cohort(design)
        self._start_afresh()

    def start(self) -> None:
        self.size_card.commit()
        self._start()

    def _start(self) -> None:
        """Run, leaving alone what is being typed: an edit made during an undo would crash Qt."""
        if self.modes.current != "Plan":  # which follows the design too
            self.modes.setCurrentIndex(0)
        design = self._asked = self.design
        key = self._asked_key = run_key(design)
        self._problem = ""
        if self.run is None:
            self.gallery.set_message(f"Running {agent_count(design):,} agents…")
        self._lag.start()
        self.runner.start(lambda job: _run(design, key, job), "Getting the model ready…")

    def _show_run(self, run: CohortRun) -> None:
        self.run = run
        self.gallery.set_groups({"": run.tally})
        self.table.set_tally(run.tally)
        self.ignored.say(" ".join(run.tally.ignored))
        self._lag.stop()
        self._show_status()
        if not self.gallery.runner.busy:
            self._next.start()

    def _show_cancelled(self) -> None:
        self._fail(UserError("Stopped before any agent had finished. Press Run to start again."))

    def _fail(self, error: Exception) -> None:
        self._problem = str(error)
        if self.run is None:
            self.gallery.set_message(self._problem)
        self._lag.stop()
        self._show_status()
        self._next.start()
        if not isinstance(error, UserError):
            raise error

    def _show_status(self) -> None:
        self.status.say(self._status() if self.run else "")

    def _status(self) -> str:
        assert self.run
        done, total = len(self.run.tally.agents), agent_count(self.run.design)
        if self.run.key != run_key(self.design):
            if self._problem and self._is_asked():
                return f"{self._problem} These results are for the earlier settings."
            if not is_live(self.design) and not (self.runner.busy and self._is_asked()):
                return "Out of date: these results are for the earlier settings. Press Run."
            if not self._lag.isActive() and self.runner.busy:
                return "Out of date: these results are for the earlier settings."
        elif done < total:
            state = "So far" if self.runner.busy else "Stopped early"
            return f"{state}: the first {done:,} of {total:,} agents."
        return self.run.tally.fault_note

    # What the results lead to.

    def inspect_agent(self, agent: int) -> None:
        assert self.run
        design = agent_design(self.run.design, agent)
        label, agents = f"Agent {agent:,} of the cohort", self.run.tally.agents
        if self.run.design.groups:
            label += f", in group “{agents['group'][agents['agent'] == agent].iloc[0]}”"
        self.shell.open_in_inspect(design, label=label)

    def _list_cell(self, cell: dict[str, str]) -> None:
        from tiapp.gui.workspaces.cohort.agent_list import filter_for

        self.table.filter.setText(filter_for(cell))
        self.gallery.show_page(AGENTS)

    def _find(self) -> None:
        self.modes.setCurrentIndex(0)
        self.gallery.show_page(AGENTS)
        self.table.filter.setFocus()
        self.table.filter.selectAll()

    def _export(self) -> None:
        self.exporter.require_idle()
        ExportDialog(self, self.exporter, self.design, self.document.path).open()

    def _export_effects(self) -> None:
        self._require_run()
        options = self.gallery.page.options if self.gallery.page else self.gallery.options
        table = partial(effects_table, self.gallery.groups, dict(options))
        self.exporter.save_table("Export the plots’ numbers", "effects.csv", table)

    def _export_agents(self) -> None:
        from tiapp.gui.workspaces.cohort.agent_list import listed_agents

        table = partial(listed_agents, self._require_run().tally, *self.table.query())
        self.exporter.save_table("Export the agents listed", "agent-scores.csv", table)

    def _require_run(self) -> CohortRun:
        if self.run is None:
            raise UserError("There are no results yet. Run the cohort first.")
        return self.run


def _run(design: Design, key: object, job: Job) -> CohortRun:
    from tiapp.analysis.effects import tally_cohort

    def progress(done: int, total: int) -> None:
        job.progress(done, total, f"{done:,} of {total:,} agents")

    tally = tally_cohort(
        design, None, progress, job, lambda so_far: job.partial(CohortRun(design, key, so_far))
    )
    return CohortRun(design, key, tally)
