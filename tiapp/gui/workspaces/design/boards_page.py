"""One phase's boards as a table, with a row for each: how often it comes, and its reward."""

from functools import partial
from typing import Any

import numpy as np
from pydantic import ValidationError
from PySide6.QtWidgets import QWidget

from tiapp import limits
from tiapp.design import Phase, Series, board_edits, carrying, items, phases
from tiapp.design.boards import Boards, listed_boards
from tiapp.design.items import Data
from tiapp.design.notation import parse_boards
from tiapp.engine.plan import BY_ANSWER, OUTCOMES, PROBE
from tiapp.errors import UserError
from tiapp.gui import wording
from tiapp.gui.state.group_draft import GroupDraft
from tiapp.gui.widgets import ElidedLabel, Label, button, column, panel, row
from tiapp.gui.widgets.editors import line
from tiapp.gui.workspaces.design.table import CellTable, EditableCell
from tiapp.words import counted

_HEADINGS = {
    "Board": "The best item is first.",
    "How often": "How many times the board comes up in each pass. 0 leaves it out.",
    "Feedback": "What follows a choice on this board.",
    "Reward right": "The chance that a right choice is rewarded.",
    "Reward wrong": "The chance that a wrong choice is rewarded.",
    "Amount": "The size of the reward, for models that use it.",
}
_KEYS = ("", "weight", "feedback", "reward_right", "reward_wrong", "amount")
_FEEDBACK = {
    "differential": "By the choice",
    "reward-all": "Always rewarded",
    "none": "None (a probe)",
}
_MOST = {"weight": limits.WEIGHT, "amount": limits.AMOUNT}


class BoardsPage(QWidget):
    """Put `tools` in a header. A value that is a board's own, and not its phase's, is bold."""

    def __init__(self, draft: GroupDraft) -> None:
        super().__init__()
        self._draft = draft
        self._index = 0
        self._rows = np.zeros(0, int)  # of the phase's sets, for each row of the table
        self.caption = ElidedLabel(role="small")
        self.find_box = line("Find items")
        self.find_box.setAccessibleName("Find the boards that hold these items")
        self.find_box.setFixedWidth(110)
        self.reset_button = button("Make equal", self._reset, "quiet")
        self.reset_button.setToolTip("Give every board the phase's own settings")
        self.tools = panel(row(self.caption, self.reset_button, self.find_box, grow=[self.caption]))
        self.table = CellTable("Boards of the phase")
        self.table.setEditTriggers(CellTable.EditTrigger.AnyKeyPressed)
        self.problem = Label(role="error", wrap=True)
        self.setLayout(column(self.problem, self.table, gap=2))
        self.find_box.textChanged.connect(self.refresh)
        self.table.edited.connect(self._edit)

    def show_phase(self, index: int) -> None:
        self._index = index
        self.refresh()

    def refresh(self) -> None:
        phase, series = _phase_and_order(self._draft.data, self._index)
        problem = wording.sentence(self._draft.problem_at("phases", self._index, "boards"))
        self.reset_button.setVisible("boards" in phase)
        try:
            keys = board_edits.without_stale_boards(phase, series) | {"name": "Phase"}
            boards = listed_boards(checked := Phase.model_validate(keys), series)
            if "weights" in phase:
                raise UserError("Its weights are still a list.")
        except (ValidationError, UserError):
            self.problem.say(problem or "Mend this phase's problem to see its boards.")
            self.caption.setText(phase["name"])
            self.table.set_rows(list(_HEADINGS), [])
            return
        self.problem.say(problem)
        self._rows = _holding(self.find_box.text(), boards, series)
        total, found = len(boards.items), len(self._rows)
        some = f"{found:,} of " if found < total else ""
        self.caption.setText(f"{phase['name']}: {some}{counted(total, 'board')}")
        cell = partial(_cell, checked, series, boards, int(boards.weight.sum()), self._rows)
        self.table.set_cells(_HEADINGS, found, cell)

    def _edit(self, row: int, column: int, value: Any) -> None:
        if row >= self.table.cells.rows or value == self.table.cells.cell(row, column).value:
            return
        heading, most = list(_HEADINGS)[column], _MOST.get(_KEYS[column], 1)
        if not isinstance(value, str) and value > most:
            self.problem.say(f"“{heading}” must be at most {most:,}, not {value:,.10g}.")
            return
        change = partial(
            _with_board, index=self._index, row=int(self._rows[row]), key=_KEYS[column], value=value
        )
        self._draft.edit(change, "Change a board")

    def _reset(self) -> None:
        change = partial(phases.with_phase, index=self._index, boards=None)
        self._draft.edit(change, "Make the boards equal")


def _phase_and_order(data: Data, index: int) -> tuple[Data, Series]:
    return data["phases"][index], carrying.orders_in(data["phases"], items.series_in(data))[index]


def _with_board(data: Data, index: int, row: int, key: str, value: Any) -> Data:
    phase, series = _phase_and_order(data, index)
    if key == "feedback":
        premise = listed_boards(
            Phase(name="Phase", trials=1, sets=phase["sets"]), series
        ).is_premise
        value = phase[key] if value == _in_effect(phase[key], premise[row]) else value
    boards = board_edits.with_board(phase, series, row, key, value).get("boards")
    return phases.with_phase(data, index, boards=boards)


def _holding(text: str, boards: Boards, series: Series) -> np.ndarray:
    """The rows of the boards that hold every item named in `text`."""
    held = np.ones(len(boards.items), bool)
    for name in (name for board in parse_boards(text, series.names) for name in board):
        named = [k for k, each in enumerate(series.names) if name.casefold() in each.casefold()]
        wanted = [series.number(name)] if name in series.names else named
        held &= np.isin(boards.items, wanted).any(axis=1)
    return np.flatnonzero(held)


def _in_effect(feedback: str, is_premise: bool) -> str:
    """What a kind of feedback comes to on one board, as a key of `_FEEDBACK`."""
    outcome = OUTCOMES[feedback][not is_premise]
    return {BY_ANSWER: "differential", PROBE: "none"}.get(outcome, "reward-all")


def _cell(
    phase: Phase,
    series: Series,
    boards: Boards,
    pass_length: int,
    rows: np.ndarray,
    row: int,
    column: int,
) -> EditableCell:
    key, row = _KEYS[column], rows[row]
    weight, feedback = boards.weight[row], _in_effect(boards.feedback[row], boards.is_premise[row])
    if not key:
        shown = sorted((k for k in boards.items[row] if k >= 0), key=series.ranks.__getitem__)
        shown.sort(key=lambda item: item != boards.answer[row])
        return EditableCell(series.label(shown), muted=not weight)
    if key == "feedback":
        own = feedback != _in_effect(phase.feedback, boards.is_premise[row])
        return EditableCell(_FEEDBACK[feedback], feedback, _FEEDBACK, muted=not weight, bold=own)
    applies = feedback == "differential" or (feedback == "reward-all" and key == "amount")
    if key != "weight" and not applies:
        return EditableCell("–", muted=True)
    value = getattr(boards, key)[row].item()
    share = f"{value:,} in {pass_length:,}" if value else "Never"
    text = share if key == "weight" else f"{value:,.10g}"
    own = value != getattr(phase, key, 1)
    return EditableCell(text, value, muted=not weight, bold=own, bounds=(0, _MOST.get(key, 1)))
