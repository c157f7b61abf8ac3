"""What is inspected: the document's design, or another that is visited without changing it."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QSignalBlocker, QTimer, Signal

from tiapp.design import Design
from tiapp.design.edits import (
    compared,
    inspected_design,
    inspected_group,
    with_comparison,
    with_inspected_group,
)
from tiapp.design.feasibility import obstacles
from tiapp.engine import Script, Session
from tiapp.gui.state.document import Document
from tiapp.gui.state.player import Player
from tiapp.gui.state.scene import Scene

_PREPARING_MS = 200  # after which a model that is not ready is said to be "Preparing"


@dataclass(frozen=True)
class Visit:
    label: str  # whose run it is; empty in a lesson, which says so itself
    script: Script | None = None  # a real subject's trials, which the model follows


class Inspection(QObject):
    """Inspect, the presentation and lessons all show this. Move in time through `player`."""

    changed = Signal()  # `design` or `visiting`
    scenes_changed = Signal()  # `scenes` or `message`
    page_changed = Signal()  # `page` or `triads`

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.visiting: Visit | None = None
        self.page = ""  # a model that has no such page shows its first
        self._home_page: str | None = None  # to return to, if only a visit turned from it
        self.triads = False  # whether "If tested now" shows triads, or pairs
        self.message = ""  # why there are no scenes
        self.player = Player(self)
        self.player.scenes_changed.connect(self._follow_player)
        self.player.failed.connect(self._fail)
        self._own, self._visited = document, Document(document.design, None, self)
        self._active = self._loaded = False
        self._trial: int | None = _saved_trial(document.design)  # to show at the next load
        self._group_design = document.design, inspected_design(document.design)
        self._home_trial = 0  # to return to after a visit
        self._preparing_timer = QTimer(self, singleShot=True, interval=_PREPARING_MS)
        self._preparing_timer.timeout.connect(self._say_preparing)
        document.changed.connect(self._follow_document)
        document.opened.connect(self._restart)
        self._visited.changed.connect(self._load)

    @property
    def document(self) -> Document:
        """What edits go to. A visit has a document of its own, and so its own undo."""
        return self._visited if self.visiting else self._own

    @property
    def design(self) -> Design:
        return self.document.design

    @property
    def group(self) -> str:
        """The inspected agent's, or "" if the design has no groups."""
        return inspected_group(self.design)

    @property
    def group_design(self) -> Design:
        """The design as the inspected group meets it."""
        if self._group_design[0] is not self.design:
            self._group_design = self.design, inspected_design(self.design)
        return self._group_design[1]

    @property
    def script(self) -> Script | None:
        return self.visiting.script if self.visiting else None

    @property
    def scenes(self) -> tuple[Scene, ...]:
        """The design's agent, then any that it is compared with."""
        return () if self.message else self.player.scenes

    def set_active(self, active: bool) -> None:
        """While it is not on show, changes to the document are not run."""
        self._active = active
        if not active:
            self.player.pause()
        elif not self._loaded:
            self._load()

    def show_page(self, title: str) -> None:
        """Such as "Over trials", "Log", "Raster" or the title of one of the model's views."""
        self.page, self._home_page = title, None
        self.page_changed.emit()

    def show_triads(self, triads: bool) -> None:
        self.triads = bool(triads)
        self.page_changed.emit()

    def edit(self, design: Design, text: str, trial: int | None = None) -> None:
        """Make an undoable edit, and show `trial` or else the same one."""
        if design != self.design:
            self._trial = trial
            self.document.edit(design, text, merge=text if text.startswith("Change") else "")

    def show_group(self, name: str) -> None:
        if name != self.group and name in self.design.groups:
            self.edit(with_inspected_group(self.design, name), "Change the inspected group")

    def toggle_comparison(self) -> None:
        """Keep this run beside whatever the design is changed to, or stop comparing."""
        other = None if compared(self.design) else self.design
        self.edit(with_comparison(self.design, other), "Change the comparison")

    def visit(
        self, design: Design, trial: int = 0, label: str = "", session: Session | None = None
    ) -> None:
        """Step `design`'s first agent, or a ready-made `session` of it."""
        self.player.pause()
        if not self.visiting:
            self._home_trial = self.player.target if self._trial is None else self._trial
        self.visiting = Visit(label, session.script if session else None)
        with QSignalBlocker(self._visited):
            self._visited.open(design)
        self._trial = trial or _saved_trial(design)
        self._load(session)
        if self.script and self.page != "Accuracy":
            page = self.page
            self.show_page("Accuracy")
            self._home_page = page

    def end_visit(self) -> None:
        if self.visiting:
            self._follow_document()

    def _follow_document(self) -> None:
        if self.visiting:
            self.visiting, self._trial = None, self._home_trial
            if self._home_page is not None:
                self.show_page(self._home_page)
        self._load()

    def _restart(self) -> None:
        self.player.pause()
        self._trial = _saved_trial(self.design)
        self._load()

    def _load(self, session: Session | None = None) -> None:
        self._loaded = self._active or self.visiting is not None
        if self._loaded:
            trial, self._trial = self._trial, None
            self.changed.emit()
            self._preparing_timer.start()
            self.player.load(self.design, trial, self.script, session)

    def _has_model(self) -> bool:
        """Whether the player's scenes are of the design's model."""
        scene = self.player.scene
        return scene is not None and scene.run.model is self.group_design.model.declaration

    def _follow_player(self) -> None:
        self._say("" if self._has_model() else self.message)

    def _say_preparing(self) -> None:
        if self.player.seek_task.busy and not self._has_model():
            self._say(f"Preparing {self.group_design.model.declaration.title}…")

    def _fail(self, error: Exception) -> None:
        lead, other = "This design cannot be run.", compared(self.design)
        if other and obstacles(other) and not obstacles(self.design):
            lead = "The design that this one is compared with cannot be run. Turn Compare off."
        if not self.player.scenes:
            self._say(f"{lead}\n{error}")

    def _say(self, message: str) -> None:
        self.message = message
        self.scenes_changed.emit()


def _saved_trial(design: Design) -> int:
    return design.inspection.trial if design.inspection else 0
