"""The Inspect workspace: the inspection's agent, or two side by side, and the controls."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QWidget

from tiapp.design import save_design, with_cohort
from tiapp.design.edits import compared, inspected_alone, with_comparison
from tiapp.errors import UserError
from tiapp.gui import dialogs
from tiapp.gui.commands import Command
from tiapp.gui.state.scene import Run
from tiapp.gui.theme import GAP, PAD
from tiapp.gui.views.latest_task import LatestTaskRunner
from tiapp.gui.views.pane import NarrowPane, Pane, WidePane
from tiapp.gui.views.transport import Transport
from tiapp.gui.widgets import (
    Card,
    ElidedLabel,
    Label,
    button,
    column,
    menu_button,
    panel,
    row,
    scrolling,
    tool_button,
)
from tiapp.gui.widgets.exporter import Exporter
from tiapp.gui.window import MainWindow
from tiapp.gui.wording import differences
from tiapp.gui.workspace import Workspace
from tiapp.gui.workspaces.inspect.group_chooser import GroupChooser
from tiapp.gui.workspaces.inspect.playback_actions import PlaybackActions
from tiapp.gui.workspaces.inspect.setup import SetupPanel
from tiapp.gui.workspaces.inspect.whatif import WhatIfPanel

_DRAWER_WIDTH = 21  # times the size of the type


class InspectWorkspace(Workspace):
    def __init__(self, shell: MainWindow) -> None:
        super().__init__(shell)
        self.inspection, self.player = shell.inspection, shell.inspection.player
        self._playback = PlaybackActions(self)
        self.exporter = Exporter(self)
        self.exporter.exported.connect(shell.notify)
        self._areas: dict[QWidget, QWidget] = {}  # what each of the drawer's panels scrolls in
        self._pair_of_panes: list[NarrowPane] = []
        self._build_toolbar()
        self._build()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.inspection.changed.connect(self._show_design)
        self.inspection.scenes_changed.connect(self._show_scenes)
        self.inspection.page_changed.connect(self._show_page)
        self.player.failed.connect(self._show_failure)

    @property
    def busy(self) -> bool:
        views = self.findChildren(LatestTaskRunner)
        return self.player.busy or self.has_steps_left or any(each.busy for each in views)

    @property
    def panes(self) -> Sequence[Pane]:
        """The panes on show: the design's agent first."""
        return self._pair_of_panes if len(self.inspection.scenes) == 2 else [self.wide]

    # Building.

    def _build_toolbar(self) -> None:
        self.setup_button = button("Set-up", self._toggle_setup, icon_name="settings")
        self.setup_button.setToolTip("Choose the preset, model, parameters and seed (Ctrl+P)")
        self.what_if_button = button("What if", self._toggle_what_if, icon_name="branch")
        self.what_if_button.setToolTip("Branch from this trial (Ctrl+I)")
        self.compare_button = button("Compare", self._toggle_comparison, icon_name="compare")
        self.compare_button.setToolTip("Keep this run beside another model or seed (Ctrl+B)")
        self.export_button = menu_button("Export", icon_name="export")
        buttons = (self.setup_button, self.what_if_button, self.compare_button)
        for each in buttons:
            each.setCheckable(True)
        self.toolbar = panel(row(*buttons, self.export_button, gap=GAP - 2))

    def _build(self) -> None:
        self.banner_text = ElidedLabel()
        self.back_button = button("Back to my design", self.inspection.end_visit, "quiet", "left")
        self.banner = QFrame()
        self.banner.setProperty("role", "banner")
        self.banner.setLayout(row(self.back_button, self.banner_text, None, margin=3))
        self.drawer = Card("Set-up")
        self.drawer.setFixedWidth(_DRAWER_WIDTH * self.font().pixelSize())
        self.drawer.header.addWidget(tool_button("close", "Close this panel", self._close_drawer))
        self._panels = QStackedWidget()
        self.drawer.body.addWidget(self._panels)
        self.wide = WidePane(self.player)
        self.wide.board_chosen.connect(self._offer_board)
        self.wide.pages.tabs.turned.connect(self.inspection.show_page)
        self.wide.tested.kinds.currentChanged.connect(self.inspection.show_triads)
        self.message = Label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stage = QStackedWidget()
        self._stage.addWidget(self.wide)
        self._stage.addWidget(self.message)
        self.transport = Transport(self.player)
        self.group = GroupChooser(self.inspection)
        self.transport.timeline_row.insertWidget(0, self.group)
        middle = row(self.drawer, self._stage)
        layout = column(self.banner, middle, self.exporter.progress, self.transport)
        layout.setContentsMargins(PAD, GAP + 2, PAD, GAP + 2)
        layout.setStretchFactor(middle, 1)
        self.setLayout(layout)
        self.banner.hide()
        self.drawer.hide()

    def commands(self) -> Sequence[Command]:
        states = partial(self._export, "states")
        rows: list[tuple[str, str, str, Callable[[], object], tuple[str, ...]]] = [
            ("setup", "Run", "Model, parameters and seed", self.setup_button.click, ("Ctrl+P",)),
            ("what-if", "Run", "What if", self.what_if_button.click, ("Ctrl+I",)),
            ("compare", "Run", "Compare side by side", self.compare_button.click, ("Ctrl+B",)),
            ("export", "File", "Export this agent's results…", self._export, ("Ctrl+E",)),
            ("export.states", "File", "Export with every weight and spike…", states, ()),
            ("export.inspection", "File", "Save this inspection…", self._save_inspection, ()),
        ]
        own = [
            Command(f"inspect.{name}", menu, text, run, keys, section=6)
            for name, menu, text, run, keys in rows
        ]
        return [*self._playback.commands(), *own]

    def entered(self) -> None:
        if self.export_button.menu().isEmpty():
            actions = {
                name.removeprefix("inspect."): action
                for name, action in self.shell.commands.items()
                if name.startswith("inspect.")
            }
            self.transport.attach(actions)
            self.export_button.menu().addActions([a for n, a in actions.items() if "export" in n])
        self.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_scenes()

    # Following the inspection.

    def _show_design(self) -> None:
        design, visit = self.inspection.design, self.inspection.visiting
        model, agent = self.inspection.group_design.model.declaration, design.cohort.first_agent
        summary = f"{model.title} · seed {design.cohort.seed}"
        summary += f" · agent {agent:,}" if agent > 1 else ""
        self.setup_button.setText(summary.replace("&", "&&"))
        self.compare_button.setChecked(compared(design) is not None)
        self.banner.setVisible(bool(visit and visit.label))
        self.banner_text.setText(f"Showing {visit.label}" if visit else "")
        simulated = self.inspection.script is None
        if self.what_if_button.isChecked() and not simulated:
            self._close_drawer()
        self.what_if_button.setEnabled(simulated)
        self.export_button.setEnabled(simulated)
        for names, possible in (
            ("time.on time.back", model.has_raster),
            ("until.stack", model.has_rules),
            ("until.stable", any(variable.plotted for variable in model.variables)),
            ("what-if export export.states export.inspection", simulated),
        ):
            for name in names.split():
                self.shell.commands[f"inspect.{name}"].setEnabled(possible)

    def _show_page(self) -> None:
        self.wide.tested.kinds.setCurrentIndex(self.inspection.triads)
        for pane in (self.wide, *self._pair_of_panes):
            pane.pages.show_page(self.inspection.page)

    def _show_scenes(self) -> None:
        scenes = self.inspection.scenes
        if not scenes:
            self.message.setText(self.inspection.message)
            self._stage.setCurrentWidget(self.message if self.inspection.message else self.wide)
            return
        if len(scenes) == 2:
            self._show_pair(scenes[0].run, scenes[1].run)
        else:
            self._stage.setCurrentWidget(self.wide)
        if self.isVisibleTo(self.shell):
            for pane, scene in zip(self.panes, scenes, strict=True):
                pane.show_scene(scene)
                pane.pages.show_page(self.inspection.page)  # the model may only now have it

    def _show_pair(self, run: Run, other: Run) -> None:
        if not self._pair_of_panes:
            ours, theirs = self._pair_of_panes = [NarrowPane(self.player), NarrowPane(self.player)]
            ours.board_chosen.connect(self._offer_board)
            both = panel(halves := row())
            for pane in self._pair_of_panes:
                pane.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
                pane.pages.tabs.turned.connect(self.inspection.show_page)
                halves.addWidget(pane, 1)
            self._stage.addWidget(both)
        ours, theirs = self._pair_of_panes
        ours.title.setText(f"This run: {_name(run, other)}")
        theirs.title.setText(f"Original: {_name(other, run)}")
        self._stage.setCurrentIndex(2)

    def _show_failure(self, error: Exception) -> None:
        if self.player.scenes or not isinstance(error, UserError):
            dialogs.show_error(self, error)

    # The drawer.

    @cached_property
    def setup(self) -> SetupPanel:
        panel = SetupPanel(self.inspection)
        panel.presets.clicked.connect(self.shell.commands["file.gallery"].trigger)
        panel.open.clicked.connect(self.shell.commands["file.open"].trigger)
        return panel

    @cached_property
    def what_if(self) -> WhatIfPanel:
        return WhatIfPanel(self.inspection)

    def _toggle_setup(self) -> None:
        self._show_drawer(self.setup if self.setup_button.isChecked() else None)

    def _toggle_what_if(self) -> None:
        self.player.pause()
        self._show_drawer(self.what_if if self.what_if_button.isChecked() else None)

    def _show_drawer(self, panel: QWidget | None) -> None:
        self.setup_button.setChecked(is_setup := isinstance(panel, SetupPanel))
        self.what_if_button.setChecked(isinstance(panel, WhatIfPanel))
        if panel:
            if panel not in self._areas:
                self._areas[panel] = scrolling(panel)
                self._panels.addWidget(self._areas[panel])
            self._panels.setCurrentWidget(self._areas[panel])
            self.drawer.heading.setText("Set-up" if is_setup else "What if")
        self.drawer.setVisible(panel is not None)
        (panel or self).setFocus()

    def _close_drawer(self) -> None:
        self._show_drawer(None)

    def _offer_board(self, items: tuple[int, ...]) -> None:
        if self.what_if_button.isEnabled():
            self.player.pause()
            self._show_drawer(self.what_if)
            self.what_if.choose_board(items)

    def _toggle_comparison(self) -> None:
        self.inspection.toggle_comparison()
        if compared(self.inspection.design):
            self._show_drawer(self.setup)
            self.shell.notify("Now change the model, a parameter or the seed.")

    # Files.

    def _export(self, record: str | None = None) -> None:
        self.player.pause()
        design = with_cohort(inspected_alone(self.inspection.design), record=record)
        self.exporter.save_results(design, self.document.path)

    def _save_inspection(self) -> None:
        self.player.pause()
        name = f"inspection-trial-{self.player.trial}.toml"
        if path := dialogs.ask_save_path(self, "Save this inspection", name, "Designs (*.toml)"):
            design = self.inspection.design
            save_design(with_comparison(design, compared(design), self.player.trial), path)
            self.shell.notify(f"Saved {path.name}. Opening it returns to this trial.")


def _name(run: Run, other: Run) -> str:
    """What tells a run from the one beside it."""
    group = run.group if run.group != other.group else ""
    return " · ".join(filter(None, [group, differences(run.design, other.design)]))
