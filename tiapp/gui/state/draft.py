"""The design as it stands on the screen, which may have problems.

The document holds the design as it was opened, or else the last that could run. Edits that leave
problems are kept here, on top of it, and share its history, so they can be undone and count as
unsaved work.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand

from tiapp.design import Design, DesignError, Problem, check_runnable, parse_design
from tiapp.design.items import Data
from tiapp.design.problems import Place
from tiapp.errors import UserError
from tiapp.gui.state.document import Document

Change = Callable[[Data], Data]


class Typed(NamedTuple):
    """Text from which no series can be made, kept as it was typed."""

    place: Place
    text: Any
    message: str


class State(NamedTuple):
    design: Design
    pending: Data  # the top-level keys that differ from the design's
    typed: Typed | None = None


class Draft(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.state = State(document.design, {})
        self._view: tuple[Data, list[Problem]] | None = None
        self._run: tuple[str, Data] | None = None  # a merge key, and the data before its first edit
        self._runs = 0
        self._aside: dict[int, State] = {}  # by the identity of their designs
        document.changed.connect(self._follow)
        document.opened.connect(self._start_afresh)
        document.undo_stack.indexChanged.connect(self._forget_run)

    @property
    def data(self) -> Data:
        """Shared: make a new one to change it. Its series is always valid."""
        return self._viewed()[0]

    @property
    def problems(self) -> list[Problem]:
        return self._viewed()[1]

    @property
    def is_edited(self) -> bool:
        """Whether it holds edits that the document does not."""
        return bool(self.state.pending or self.state.typed)

    def problem_at(self, *place: str | int) -> Problem | None:
        """The first problem at or within `place`."""
        return next((each for each in self.problems if each.place[: len(place)] == place), None)

    def typed_at(self, *place: str | int) -> Any:
        typed = self.state.typed
        return typed.text if typed and typed.place == place else None

    def edit(
        self, change: Change, text: str, merge: str = "", typed: tuple[Place, Any] | None = None
    ) -> None:
        """Make an undoable edit. If `change` refuses what was `typed` at a place, that is kept.

        Edits in a row that share a `merge` key undo as one, and each starts from the data before
        the first, so that whatever passes through a field on the way leaves no trace.
        """
        if not merge or not self._run or self._run[0] != merge:
            self._runs += 1
            self._run = merge, self.data
        run, refused = self._run, self.state.typed
        try:
            data = change(run[1])
            if typed or data["series"] != self.data["series"]:
                refused = None
        except UserError as error:
            if not typed:
                raise
            data, refused = self.data, Typed(*typed, str(error))
        try:
            check_runnable(design := parse_design(data))
            after = State(self.state.design if design == self.state.design else design, {}, refused)
        except DesignError:
            valid = self.state.design.data()
            pending = {key: value for key, value in data.items() if value != valid.get(key)}
            after = State(self.state.design, pending, refused)
        if after != self.state:
            self._document.undo_stack.push(_Edit(self, after, text, self._runs))
        self._run = run

    def end_run(self) -> None:
        """The next edit is a step of its own."""
        self._run = None

    def apply(self) -> None:
        """Take in edits whose problems were mended from another workspace."""
        if self.state.pending and not self.problems:
            self.edit(dict, "Apply the mended edits")

    def discard(self) -> None:
        """Go back to the last valid design, as a step that can be undone."""
        self._runs += 1
        after = State(self.state.design, {})
        self._document.undo_stack.push(_Edit(self, after, "Revert", self._runs))

    def become(self, state: State) -> None:
        self.state, self._view = state, None
        if state.design is not self._document.design:
            self._document.design = state.design
            self._document.changed.emit(state.design)
        self.changed.emit()

    def _viewed(self) -> tuple[Data, list[Problem]]:
        if self._view is None:
            design, pending, typed = self.state
            data = design.data() | pending
            problems = [Problem(typed.place, typed.message)] if typed else []
            try:
                check_runnable(parse_design(data) if pending else design)
            except DesignError as error:
                problems += error.problems
            self._view = data, problems
        return self._view

    def _follow(self, design: Design) -> None:
        """Keep the edits through a change made in another workspace. If another design takes
        this one's place, set them aside until that is undone."""
        before = self.state.design
        if design is before:
            return
        if (design.chains, design.phases) == (before.chains, before.phases):
            self.become(self.state._replace(design=design))
            return
        self._aside[id(before)] = self.state
        self.become(self._aside.pop(id(design), State(design, {})))

    def _start_afresh(self) -> None:
        self.end_run()
        self._aside.clear()
        self.become(State(self._document.design, {}))

    def _forget_run(self, _index: int) -> None:
        self.end_run()


def draft_of(document: Document) -> Draft:
    return document.findChild(Draft) or Draft(document)


class _Edit(QUndoCommand):
    def __init__(self, draft: Draft, after: State, text: str, run: int) -> None:
        super().__init__(text)
        self._draft, self._run = draft, run
        self._before, self._after = draft.state, after

    def id(self) -> int:
        return 2

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._run != self._run:
            return False
        self._after = other._after
        self.setObsolete(self._after == self._before)
        return True

    def redo(self) -> None:
        self._draft.become(self._after)

    def undo(self) -> None:
        self._draft.become(self._before)
