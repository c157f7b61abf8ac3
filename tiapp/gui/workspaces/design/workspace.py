"""The Design workspace: the series on the left, the phases in the middle, details on the right."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QWidget

from tiapp.design import group_designs
from tiapp.design.notes import ignored
from tiapp.gui import wording
from tiapp.gui.commands import Command
from tiapp.gui.state.group_draft import GroupDraft
from tiapp.gui.theme import GAP, PAD
from tiapp.gui.views.schedule import ScheduleView
from tiapp.gui.widgets import (
    Card,
    ElidedLabel,
    Label,
    button,
    column,
    panel,
    row,
    scrolling,
    set_style,
    splitter,
    tool_button,
)
from tiapp.gui.widgets.tabs import PageTabs
from tiapp.gui.workspace import Workspace
from tiapp.gui.workspaces.design.boards_page import BoardsPage
from tiapp.gui.workspaces.design.groups_card import GroupsCard
from tiapp.gui.workspaces.design.items_card import ItemsCard
from tiapp.gui.workspaces.design.pages import AboutPage, ModelPage
from tiapp.gui.workspaces.design.phase_form import PhaseForm
from tiapp.gui.workspaces.design.phases_card import PhasesCard
from tiapp.gui.workspaces.design.series_card import SeriesCard
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.gui.window import MainWindow

_PAGES = {"phases": "Phase", "model": "Model", "interventions": "About"}  # by what each shows
Page = TypeVar("Page", bound=QWidget)


class DesignWorkspace(Workspace):
    def __init__(self, shell: "MainWindow") -> None:
        super().__init__(shell)
        self.draft = GroupDraft(shell.draft, self)
        self._showing = False
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._show_overview)
        self.groups = GroupsCard(self.draft)
        self.series = SeriesCard(self.draft)
        self.items = ItemsCard(self.draft)
        self.phases = PhasesCard(self.draft)
        self.schedule = ScheduleView()
        self._lay_out()
        self._build_toolbar()

        self.draft.changed.connect(self._refresh)
        self.tabs.currentChanged.connect(self._refresh_page)
        self.lower_tabs.currentChanged.connect(self._turn_lower_page)
        self.document.opened.connect(self._start_at_top)
        self.items.shown.connect(self.series.diagram.show_series)
        self.items.table.pasted.connect(self.series.paste)
        self.series.diagram.clicked.connect(self.items.table.select)
        self.phases.table.selected.connect(self._show_phase)
        self.phases.table.pressed.connect(self._turn_to_phase)
        self.phases.wanted.connect(self._focus_phase)
        self.schedule.clicked.connect(self.phases.table.select)
        self.schedule.clicked.connect(self._turn_to_phase)

    def _lay_out(self) -> None:
        """From the outside in, since Qt restyles a widget each time an ancestor gets a parent."""
        layout = column(gap=GAP - 2)
        layout.setContentsMargins(PAD, PAD, PAD, GAP - 2)
        self.setLayout(layout)
        layout.addWidget(columns := splitter("design.columns"), 1)

        columns.addWidget(stimuli := splitter("design.stimuli", vertical=True))
        stimuli.addWidget(self.series)
        stimuli.addWidget(self.items)
        stimuli.setSizes([230, 360])

        columns.addWidget(middle := panel(stack := column(self.groups)))
        stack.addWidget(regime := splitter("design.regime", vertical=True), 1)
        regime.addWidget(self.phases)
        regime.addWidget(lower := Card())
        self.lower_tabs = PageTabs("Schedule or boards", ["Schedule", "Boards"], scrolls=False)
        self._lower_pages = QStackedWidget()
        self._lower_header = lower.header
        lower.header.addWidget(self.lower_tabs)
        lower.body.addWidget(self._lower_pages, 1)
        lower.body.setContentsMargins(PAD, GAP, PAD, GAP)
        self._lower_pages.addWidget(self.schedule)
        self._caption = ElidedLabel("How each phase might begin", "small")
        lower.header.addWidget(self._caption, 1)
        regime.setSizes([338, 252])
        middle.setMinimumWidth(426)

        self.tabs = PageTabs("Details", list(_PAGES.values()), scrolls=False)
        self._pages = QStackedWidget()
        self.ignored = Label(role="warning", wrap=True)
        self.ignored.hide()
        columns.addWidget(details := Card("", self.tabs, self._pages, self.ignored))
        details.setMinimumWidth(276)
        self._areas = [scrolling(QWidget()) for _ in _PAGES]
        for area in self._areas:
            self._pages.addWidget(area)
        self.phase_form = _fill(self._areas[0], PhaseForm(self.draft, self._areas[0].viewport()))
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)

        columns.setSizes([300, 630, 310])
        for index, stretch in enumerate((1, 3, 1)):
            columns.setStretchFactor(index, stretch)

        self.status = ElidedLabel()
        self.show_button = button("Show me", self.show_problem)
        self.revert_button = button("Revert", self.draft.whole.discard)
        self.revert_button.setToolTip("Go back to the last design that had no problems")
        self.extras_button = button("", self._turn_to_about, "quiet")
        self.extras_button.setAccessibleName("Show what else the design holds")
        buttons = (self.extras_button, self.show_button, self.revert_button)
        strip = row(self.status, *buttons, grow=[self.status])
        strip.addStrut(self.show_button.sizeHint().height())  # so that nothing moves as you type
        layout.addLayout(strip)

    # The pages that are not on show at first are built at their first use.

    @cached_property
    def boards(self) -> BoardsPage:
        self._lower_pages.addWidget(page := BoardsPage(self.draft))
        self._lower_header.addWidget(page.tools, 1)
        page.tools.hide()
        return page

    @cached_property
    def model(self) -> ModelPage:
        return _fill(self._areas[1], ModelPage(self.draft))

    @cached_property
    def about(self) -> AboutPage:
        return _fill(self._areas[2], AboutPage(self.draft))

    def _build_toolbar(self) -> None:
        self.undo_button = tool_button("undo", "Undo", self.shell.commands["undo"])
        self.redo_button = tool_button("redo", "Redo", self.shell.commands["redo"])
        self.try_button = button("Watch an agent", self._watch, "primary", "play")
        files = (
            self.groups.add_button,
            button("Presets…", self._open_gallery),
            button("Save", self._save),
        )
        history = (self.undo_button, self.redo_button)
        self.toolbar = panel(row(*history, *files, self.try_button, gap=GAP - 2))

    def commands(self) -> Sequence[Command]:
        def edit(
            name: str, text: str, run: Callable[[], None], *keys: str, section: int = 5
        ) -> Command:
            return Command(f"design.{name}", "Edit", text, run, keys, section=section)

        return [
            edit("paste", "Paste a series", self.series.paste, "Ctrl+Shift+V"),
            edit("add_item", "Add an item", self.items.add, "Ctrl+I"),
            edit("add_list", "Add a list", self.series.add_list),
            edit("link", "Link two lists", self.series.link_lists),
            edit("circle", "Close a circle", self.series.close_circle),
            edit("add_phase", "Add a phase", self.phases.add, "Ctrl+T", section=6),
            edit("copy_phase", "Duplicate the phase", self.phases.duplicate, "Ctrl+D", section=6),
            edit("add_group", "Add a group", self.groups.add, section=6),
            edit("reversed_group", "Add a reversed group", self.groups.add_reversed, section=6),
            edit("problem", "Go to the problem", self.show_problem, "F8", section=7),
        ]

    def open_files(self, paths: list[Path]) -> None:
        self.items.load_picture(paths[0])

    def entered(self) -> None:
        self._showing = True
        self.draft.whole.apply()
        self._refresh()
        self.setFocus()  # not the first button, where Space would paste over the series

    def left(self) -> None:
        self._showing = False
        if self.draft.whole.problems and self.draft.whole.is_edited:
            self.shell.notify("Your last edit has a problem, and is left out.")

    def show_problem(self) -> None:
        """Put the cursor at the first problem."""
        self.draft.select_problem()
        match self.draft.problems[0].place if self.draft.problems else ():
            case ("series", *_):
                wrong = (f.editor for f in self.series.chains if f.editor.property("invalid"))
                next(wrong, self.series.chains[0].editor).setFocus()
            case ("item", int(item)):
                self.items.table.select(item)
                self.items.focus_name()
            case ("phases", int(index), "boards", *_):
                self.phases.table.select(index)
                self.lower_tabs.setCurrentIndex(1)
                self.boards.table.setFocus()
            case ("phases", int(index), str(key), *_):
                self.phases.table.select(index)
                self._focus_phase(key)
            case ("phases",):
                self._focus_phase("trials")
            case (str(key), *_) if key in _PAGES:
                self.tabs.setCurrentIndex(list(_PAGES).index(key))
                self.tabs.setFocus()

    def _refresh(self) -> None:
        if not self._showing:
            return
        for part in (self.groups, self.series, self.items, self.phases):
            part.refresh()
        self._refresh_page()
        self._show_phase(self.phases.table.row)
        for index, (key, words) in enumerate(_PAGES.items()):
            self.tabs.setTabText(index, words + (" (!)" if self.draft.problem_at(key) else ""))
        # These would drop a half-typed chain.
        for name in ("add_item", "add_list", "link", "circle"):
            self.shell.commands[f"design.{name}"].setEnabled(self.items.isEnabled())
        self._show_status()
        self._later.start()

    def _show_overview(self) -> None:
        """The schedule and the summary. They are slow for a large design, so take a later turn."""
        self.schedule.show_design(self.draft.data)
        if not self.draft.whole.problems:
            design = self.document.design
            designs = list(group_designs(design).values())
            self.status.setText(wording.summary(designs, len(design.groups)))
            set_style(self.status, "role", "muted")
            self.ignored.say(" ".join(dict.fromkeys(n for each in designs for n in ignored(each))))

    def _refresh_page(self) -> None:
        """Model and About are brought up to date only while they are on show."""
        if index := self.tabs.currentIndex():
            (self.model if index == 1 else self.about).refresh()

    def _show_status(self) -> None:
        data, problems = self.draft.whole.data, self.draft.whole.problems
        if problems:
            more = f" ({len(problems) - 1} more)" if len(problems) > 1 else ""
            self.status.setText(wording.located(problems[0], data) + more)
            set_style(self.status, "role", "error")
        self.show_button.setVisible(bool(problems))
        self.revert_button.setVisible(bool(problems) and self.draft.whole.is_edited)
        self.try_button.setEnabled(not problems)
        steps = self.draft.data["interventions"]
        extras = [counted(len(steps), "intervention")] if steps else []
        extras += ["a sweep"] if data["cohort"]["sweep"] else []
        self.extras_button.setText(f"Also holds {' and '.join(extras)}…")
        self.extras_button.setVisible(bool(extras))

    def _show_phase(self, index: int) -> None:
        self.phase_form.show_phase(index)
        self.schedule.select(index)
        if self.lower_tabs.currentIndex():
            self.boards.show_phase(index)

    def _turn_lower_page(self, index: int) -> None:
        self._lower_pages.setCurrentWidget(self.boards if index else self.schedule)
        self._caption.setVisible(not index)
        self.boards.tools.setVisible(bool(index))
        self._show_phase(self.phases.table.row)

    def _start_at_top(self) -> None:
        self.draft.select("")
        if self._showing:
            self.items.table.select(0)
            self.phases.table.select(0)

    def _turn_to_phase(self) -> None:
        self.tabs.setCurrentIndex(0)

    def _turn_to_about(self) -> None:
        self.tabs.setCurrentIndex(2)

    def _focus_phase(self, key: str) -> None:
        self._turn_to_phase()
        self.phase_form.focus(key)
        if editor := self.focusWidget():
            self._areas[0].ensureWidgetVisible(editor)

    def _watch(self) -> None:
        """Show this design, though Inspect was on a lesson or some other agent."""
        self.shell.commands["classroom.end"].trigger()
        self.shell.inspection.end_visit()
        if self.draft.group:
            self.shell.inspection.show_group(self.draft.group)
        self.shell.show_workspace("inspect")

    def _open_gallery(self) -> None:
        self.shell.commands["file.gallery"].trigger()

    def _save(self) -> None:
        self.shell.commands["file.save"].trigger()


def _fill(area: QScrollArea, page: Page) -> Page:
    page.setObjectName("content")
    area.setWidget(page)
    return page
