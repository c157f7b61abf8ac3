"""The design as it is being edited, which may have problems.

The draft is worked out from the document's revision, and turns each edit into the next revision.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from tiapp.design import Design, DesignError, Problem, check_runnable, parse_design
from tiapp.design.board_edits import in_todays_format
from tiapp.design.groups import Change
from tiapp.design.items import Data
from tiapp.design.problems import Place
from tiapp.errors import UserError
from tiapp.gui.state.document import Document, Revision, Typed


@dataclass(eq=False)
class _Step:
    """Edits in a row that undo as one."""

    merge: str
    start: Data  # before the first of them
    design: Design  # the document's, then


class Draft(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._checked: tuple[Revision, Data, list[Problem]] | None = None
        self._step: _Step | None = None
        document.revised.connect(self.end_undo_step)
        document.revised.connect(self.changed)

    @property
    def data(self) -> Data:
        """Shared: make a new one to change it. Its series is always valid."""
        return self._check()[1]

    @property
    def problems(self) -> list[Problem]:
        return self._check()[2]

    @property
    def is_edited(self) -> bool:
        """Whether it holds edits that the document's design does not."""
        return bool(self._document.revision.pending or self._document.revision.typed)

    def problem_at(self, *place: str | int) -> Problem | None:
        """The first problem at or within `place`."""
        return next((each for each in self.problems if each.place[: len(place)] == place), None)

    def typed_at(self, *place: str | int) -> Any:
        typed = self._document.revision.typed
        return typed.text if typed and typed.place == place else None

    def edit(
        self, change: Change, text: str, merge: str = "", typed: tuple[Place, Any] | None = None
    ) -> None:
        """Make an undoable edit. If `change` refuses what was `typed` at a place, that is kept.

        Edits in a row that share a `merge` key undo as one, and each starts from the data before
        the first, so that whatever passes through a field on the way leaves no trace.
        """
        step = self._step
        if not (merge and step and step.merge == merge):
            step = _Step(merge, self.data, self._document.design)
        valid, _, refused = self._document.revision
        try:
            data = change(step.start)
            if typed or data["series"] != self.data["series"]:
                refused = None
        except UserError as error:
            if not typed:
                raise
            data, refused = self.data, Typed(*typed, str(error))
        # With a problem, the document goes back to before this step: never to half-typed text.
        kept = step.design.data()
        revision = Revision(
            step.design, {k: v for k, v in data.items() if v != kept.get(k)}, refused
        )
        if not refused:
            with suppress(DesignError):
                check_runnable(design := parse_design(data))
                revision = Revision(valid if design == valid else design)
                self._checked = revision, design.data(), []
        self._document.commit(revision, text, step)
        self._step = step

    def end_undo_step(self) -> None:
        """Make the next edit a step of its own to undo."""
        self._step = None

    def apply(self) -> None:
        """Take in edits whose problems were mended from another workspace."""
        if self._document.revision.pending and not self.problems:
            self.edit(dict, "Apply the mended edits")

    def discard(self) -> None:
        """Go back to the last valid design, as a step that can be undone."""
        self._document.commit(Revision(self._document.design), "Revert")

    def _check(self) -> tuple[Revision, Data, list[Problem]]:
        design, pending, typed = revision = self._document.revision
        if self._checked is None or self._checked[0] is not revision:
            data = in_todays_format(design.data() | pending) if pending else design.data()
            problems = [Problem(typed.place, typed.message)] if typed else []
            try:
                check_runnable(parse_design(data) if pending else design)
            except DesignError as error:
                problems += error.problems
            self._checked = revision, data, problems
        return self._checked
