"""The phases as a table, with a row for each."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal

from tiapp import limits
from tiapp.design import Series, carrying, items, phases
from tiapp.design.items import Data
from tiapp.design.notation import format_boards
from tiapp.gui import wording
from tiapp.gui.state.group_draft import GroupDraft
from tiapp.gui.theme import PAD
from tiapp.gui.widgets import Card, Label, NumberBox, button, row, tool_button
from tiapp.gui.widgets.form import Field
from tiapp.gui.workspaces.design.table import EditableCell, RowTable

_COLUMNS = {
    "name": "Phase",
    "sets": "Shows",
    "order": "Order",
    "trials": "Trials",
    "until": "Criterion",
    "feedback": "Feedback",
    "series": "Starts with",
}
_KEYS = list(_COLUMNS)
_SHOWS = {  # the keys that a column stands for
    "sets": ("sets", "boards"),
    "order": ("order", "run"),
    "trials": ("trials", "sessions"),
    "feedback": ("feedback", "reward_right", "reward_wrong", "amount"),
    "series": ("series", "new_list", "delay"),
}
_SCOPES = {"phase": "", "each-set-in-turn": " in turn", "every-set": " on each"}
_BOARDS_SHOWN = 24
_LEAST_ROWS = 3
_SHORT = 18  # characters
_SESSIONS_TIP = "How many times every agent goes through all its phases, each in a new session."


class PhasesCard(Card):
    wanted = Signal(str)  # the key of the selected phase that the user wants to edit

    def __init__(self, draft: GroupDraft) -> None:
        super().__init__("Phases")
        self._draft = draft
        self._shown: Data = {}
        self._keys: list[str] = []  # of each column
        self.add_button = button("Add", self.add, "quiet", "plus")
        self.add_button.setAccessibleName("Add a phase")
        copy = tool_button("copy", "Duplicate the phase (Ctrl+D)", self.duplicate)
        tips = ("Remove the phase", "Move the phase earlier", "Move the phase later")
        self.table = RowTable("Phases", tips, least=1)
        box = NumberBox(1, limits.SESSIONS, whole=True)
        box.setFixedWidth(68)
        self.sessions = Field("sessions", "Sessions of all the phases", box, _SESSIONS_TIP, True)
        self.sessions.edited.connect(self._repeat)
        self.sessions.finished.connect(draft.end_undo_step)
        self.header.addLayout(row(Label("Sessions", "muted"), box, gap=5))
        self.header.addLayout(row(self.add_button, copy, *self.table.tools, gap=2))
        self.problem = Label(role="error", wrap=True)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.problem)

        self.table.edited.connect(self._edit)
        self.table.moved.connect(self._move)
        self.table.removed.connect(self.remove)
        self.table.opened.connect(self._open)

    def refresh(self) -> None:
        before, data = self._shown, self._draft.data
        self._shown = data
        self._keys = keys = _columns(data["phases"])
        faults: dict[tuple[Any, str], str] = {}
        overall = ""
        for problem in reversed(self._draft.problems):
            match problem.place:
                case ("phases", index, key, *_):
                    faults[index, str(key) if key in keys else "name"] = wording.sentence(problem)
                case ("phases",):
                    overall = wording.sentence(problem)
        orders = carrying.orders_in(data["phases"], items.series_in(data))
        whose = f" of {self._draft.group}" if self._draft.group else ""
        self.heading.setText(f"Phases{whose} ({len(data['phases'])})")
        self.table.set_rows(
            [_COLUMNS[key] for key in keys],
            [
                [
                    cell._replace(
                        problem=faults.get((index, key), ""),
                        bold=self._draft.differs(index, *_SHOWS.get(key, (key,))),
                    )
                    for key, cell in zip(_KEYS, _cells(phase, orders[index]), strict=True)
                    if key in keys
                ]
                for index, phase in enumerate(data["phases"])
            ],
        )
        self.sessions.show(data["sessions"])
        self.problem.say(overall)
        self._fit_height()
        if before.get("series") == data["series"]:  # an undo shows the phase that it changed
            self.table.select(_changed_row(before["phases"], data["phases"], self.table.row))

    def add(self) -> None:
        self._insert(False, "Add a phase")

    def duplicate(self) -> None:
        self._insert(True, "Duplicate a phase")

    def remove(self) -> None:
        index = self.table.row
        self._draft.edit(partial(phases.remove_phase, index=index), "Remove a phase")
        self.table.select(index)

    def _fit_height(self) -> None:
        """Take no more room than the rows need, which leaves the rest to the schedule."""
        pitch = self.table.verticalHeader().defaultSectionSize()
        rows = max(self.table.cells.rows, _LEAST_ROWS) + 1 + 2 * bool(self.problem.text())
        self.setMaximumHeight(rows * pitch + self.header.sizeHint().height() + 3 * PAD + 2)

    def _insert(self, copy: bool, words: str) -> None:
        row = self.table.row
        self._draft.edit(partial(phases.add_phase, after=row, copy=copy), words)
        self.table.select(row + 1)
        self.wanted.emit("name")

    def _edit(self, row: int, column: int, value: Any) -> None:
        key = self._keys[column]
        change = partial(phases.with_phase, index=row, **{key: value})
        self._draft.edit(change, f"Change “{_COLUMNS[key]}”")

    def _repeat(self, key: str, count: int) -> None:
        self._draft.edit(lambda data: data | {key: count}, "Change the sessions", key)

    def _move(self, start: int, stop: int) -> None:
        self._draft.edit(partial(phases.move_phase, start=start, stop=stop), "Move a phase")

    def _open(self) -> None:
        self.wanted.emit(self._keys[self.table.currentIndex().column()])


def _columns(every: list[Data]) -> list[str]:
    """The keys of the columns. If “Starts with” is needed, unused columns make room for it."""
    if not any(map(wording.phase_start, every)):
        return _KEYS[:-1]
    idle = {
        "order": all((phase["order"], phase["run"]) == ("shuffled", 1) for phase in every),
        "until": not any("until" in phase for phase in every),
    }
    return [key for key in _KEYS if not idle.get(key)]


def _changed_row(before: list[Data], after: list[Data], selected: int) -> int:
    """The row of the one phase that was changed or moved, or else the `selected` one."""
    changed = [index for index, (a, b) in enumerate(zip(before, after, strict=False)) if a != b]
    if len(changed) == 1:
        return changed[0]
    was, now = ([phase["name"] for phase in each] for each in (before, after))
    if was == now or sorted(was) != sorted(now):
        return selected
    # Of two neighbours that swapped, the selected one is taken to have moved.
    moved = max(
        was, key=lambda name: (abs(was.index(name) - now.index(name)), name == was[selected])
    )
    return now.index(moved)


def _cells(phase: Data, series: Series) -> list[EditableCell]:
    sets, until, names = phase["sets"], phase.get("until"), series.names
    premises = carrying.boards_of({"sets": "premises"}, series)
    if isinstance(sets, str):
        shows = wording.SETS[sets]
    else:
        shows = format_boards(sets[:_BOARDS_SHOWN], names) or "Nothing"
        shows += ", …" if len(sets) > _BOARDS_SHOWN else ""
        if len(shows) > _SHORT and sets in (premises, premises[::-1]):
            shows = "Premises" if sets == premises else "Premises, reversed"
    shows += ", unequal" if phase.get("boards") else ""
    sessions = f"{phase['sessions']:,} × " if "sessions" in phase else ""
    run = f" ×{phase['run']:,}" if phase["run"] > 1 else ""
    criterion = f"{until['correct']} of {until['of']}{_SCOPES[until['scope']]}" if until else "–"
    return [
        EditableCell(phase["name"], phase["name"]),
        EditableCell(shows),
        EditableCell(wording.ORDERS[phase["order"]] + run, phase["order"], wording.ORDERS),
        EditableCell(f"{'≤ ' if until else ''}{sessions}{phase['trials']:,}", phase["trials"]),
        EditableCell(criterion, muted=not until),
        EditableCell(wording.feedback(phase), phase["feedback"], wording.FEEDBACK),
        EditableCell(wording.phase_start(phase) or "–", muted=not wording.phase_start(phase)),
    ]
