"""The draft as one group meets it, or as all groups share it."""

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from tiapp.design import DesignError, Problem, check_runnable, groups, parse_design
from tiapp.design.feasibility import lost_premises
from tiapp.design.groups import Change
from tiapp.design.items import Data
from tiapp.design.problems import Place
from tiapp.gui.state.draft import Draft


class GroupDraft(QObject):
    """Works as the `whole` draft does. While a `group` is selected, edits are for it alone."""

    changed = Signal()

    def __init__(self, whole: Draft, parent: QObject) -> None:
        super().__init__(parent)
        self.whole = whole
        self._group = ""
        self._viewed: tuple[Data, str, Data, list[Problem]] | None = None
        whole.changed.connect(self.changed)

    @property
    def group(self) -> str:
        """Empty if none is selected, or while the selected one is undone."""
        return self._group if self._group in self.whole.data["groups"] else ""

    @property
    def data(self) -> Data:
        return self._view()[2] if self.group else self.whole.data

    @property
    def problems(self) -> list[Problem]:
        """Each at its place in `data`."""
        return self._view()[3] if self.group else self.whole.problems

    def select(self, group: str) -> None:
        before, self._group = self.group, group
        if self.group != before:
            self.end_undo_step()
            self.changed.emit()

    def select_problem(self) -> None:
        """Select the group that has the first problem, or none if it is the design's."""
        if self.whole.problems:
            place = self.whole.problems[0].place
            self.select(str(place[1]) if place[0] == "groups" and len(place) > 1 else "")

    def differs(self, phase: int, *keys: str) -> bool:
        """Whether the group has its own value of any of these keys of a phase."""
        if not self.group:
            return False
        own = self.data["phases"][phase]
        usual: Data = next((p for p in self.whole.data["phases"] if p["name"] == own["name"]), {})
        return any(own.get(key) != usual.get(key) for key in keys)

    def problem_at(self, *place: str | int) -> Problem | None:
        return next((each for each in self.problems if each.place[: len(place)] == place), None)

    def typed_at(self, *place: str | int) -> Any:
        return self.whole.typed_at(*self._place, *place)

    def edit(
        self, change: Change, text: str, merge: str = "", typed: tuple[Place, Any] | None = None
    ) -> None:
        if self.group:
            change = partial(groups.in_group, name=self.group, change=change)
        else:
            change = partial(groups.in_every_group, change=change)
        self.whole.edit(change, text, merge, typed and ((*self._place, *typed[0]), typed[1]))

    def end_undo_step(self) -> None:
        self.whole.end_undo_step()

    @property
    def _place(self) -> Place:
        return ("groups", self.group) if self.group else ()

    def _view(self) -> tuple[Data, str, Data, list[Problem]]:
        data, name = self.whole.data, self.group
        if self._viewed is None or self._viewed[0] is not data or self._viewed[1] != name:
            view = groups.group_view(data, name)
            problems = [
                Problem(each.place[2:], each.message)
                for each in self.whole.problems
                if each.place[:2] == self._place and each.place[2:3] in (("series",), ("item",))
            ]
            if self.whole.problems:
                try:
                    check_runnable(own := parse_design(view | {"looks": {}, "inspection": None}))
                    with suppress(DesignError):  # another group's problem
                        problems += lost_premises(parse_design(data), name, own)
                except DesignError as error:
                    problems += error.problems
            self._viewed = data, name, view, problems
        return self._viewed
