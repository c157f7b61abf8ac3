"""The groups, each with how it differs. The rest of the workspace edits the selected one."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker

from tiapp.design import carrying, groups, items
from tiapp.design.groups import Change
from tiapp.design.items import Data
from tiapp.design.notation import format_boards
from tiapp.design.schema import REVERSED
from tiapp.errors import UserError
from tiapp.gui import wording
from tiapp.gui.painting import text_width
from tiapp.gui.state.group_draft import GroupDraft
from tiapp.gui.theme import GAP, PAD
from tiapp.gui.widgets import Card, menu_button, row, tool_button
from tiapp.gui.workspaces.design.table import EditableCell, RowTable
from tiapp.models import get_model
from tiapp.models.base.narration import listed_values
from tiapp.words import counted

_ROWS_SHOWN, _BOARDS_SHOWN = 4, 12
_SHARED = "What they share. Select a group to change it alone."
_WORDS = {
    "sets": wording.SETS,
    "order": wording.ORDERS,
    "feedback": wording.FEEDBACK,
    "forced": wording.FORCED,
    "otherwise": wording.OTHERWISE,
    "until.scope": wording.SCOPES,
}


class _GroupTable(RowTable):
    """Just tall enough for its first rows. A long list of differences takes a second line."""

    def __init__(self) -> None:
        tips = ("Remove the group", "Move the group up", "Move the group down")
        super().__init__("Groups", tips, least=1, fixed=1)
        self.horizontalHeader().hide()
        self.setWordWrap(True)

    def fit_columns(self, padding: int = 14) -> None:
        super().fit_columns(padding)
        pitch, rows = self.verticalHeader().defaultSectionSize(), range(self.cells.rows)
        for index in rows:
            long = text_width(self.cells.cell(index, 1).text, 1.0) > self.columnWidth(1) - 8
            self.setRowHeight(index, pitch + (self.fontMetrics().height() if long else 0))
        self.setFixedHeight(sum(map(self.rowHeight, rows[:_ROWS_SHOWN])) + 2)


class GroupsCard(Card):
    """It is hidden while there are no groups, so `add_button` goes elsewhere."""

    def __init__(self, draft: GroupDraft) -> None:
        super().__init__("Groups")
        self._draft = draft
        self._names = [""]  # of each row
        self.add_button = menu_button("Add a group")
        self.add_button.menu().addAction("With the series reversed", self.add_reversed)
        self.add_button.menu().addAction("To differ in some other way", self.add)
        self.tools = (
            tool_button("copy", "Duplicate the group", self.duplicate),
            tool_button("reset", "Remove the group's differences", self.reset),
        )
        self.table = _GroupTable()
        self.header.addLayout(row(*self.tools, *self.table.tools, gap=2))
        self.body.addWidget(self.table)
        self.body.setSpacing(2)
        self.body.setContentsMargins(PAD, GAP, PAD, GAP)
        self.hide()
        self.table.selected.connect(self._select)
        self.table.edited.connect(self._rename)
        self.table.moved.connect(self._move)
        self.table.removed.connect(self.remove)

    def refresh(self) -> None:
        whole = self._draft.whole
        self._names = ["", *whole.data["groups"]]
        self.setVisible(len(self._names) > 1)
        self.heading.setText(f"Groups ({len(self._names) - 1})")
        rows = [(EditableCell("All groups"), EditableCell(_SHARED, muted=True))]
        for name in self._names[1:]:
            problem = whole.problem_at("groups", name)
            fault, words = problem.message if problem else "", differences(whole.data, name)
            rows.append(
                (
                    EditableCell(name, name, problem=fault),
                    EditableCell(words or "No differences", muted=not words),
                )
            )
        self.table.set_rows(("Group", "Differences"), rows)
        self.table.select(self._names.index(self._draft.group))
        for tool in self.tools:
            tool.setEnabled(bool(self._draft.group))

    def add(self) -> None:
        self._add(groups.add_group, "Add a group")

    def add_reversed(self) -> None:
        self._add(partial(groups.add_group, like=self._draft.group, reverse=True), "Add a group")

    def duplicate(self) -> None:
        self._add(partial(groups.add_group, like=self._draft.group), "Duplicate a group")

    def reset(self) -> None:
        change = partial(groups.reset_group, name=self._draft.group)
        self._draft.whole.edit(change, "Remove a group's differences")

    def remove(self) -> None:
        if name := self._draft.group:
            self._draft.whole.edit(partial(groups.remove_group, name=name), f"Remove {name}")

    def _add(self, change: Change, words: str) -> None:
        data = change(self._draft.whole.data)
        with QSignalBlocker(self._draft):  # the edit redraws everything
            self._draft.select(list(data["groups"])[-1])
        self._draft.whole.edit(lambda _: data, words)
        self.table.setFocus()

    def _move(self, start: int, stop: int) -> None:
        if self._draft.whole.problems:
            raise UserError("The design has a problem. Mend it, and then move the group.")
        change = partial(groups.move_group, start=start - 1, stop=stop - 1)
        self._draft.whole.edit(change, "Move a group")

    def _select(self, row: int) -> None:
        self._draft.select(self._names[row])

    def _rename(self, row: int, _column: int, text: str) -> None:
        change = partial(groups.rename_group, name=self._names[row], new_name=text)
        self._draft.whole.edit(change, "Rename a group")
        self._draft.select(self._names[row])


def differences(data: Data, name: str) -> str:
    """How a group differs from the design. Boards that only keep to its ranks are not mentioned."""
    group, view = data["groups"][name], groups.group_view(data, name)
    parts = ["; ".join(view["series"])] if view["series"] != data["series"] else []
    model = get_model(view["model"]["name"])
    parts += [model.title] if model.name != data["model"]["name"] else []
    values = {key: view["model"][key] for key in group.get("set", ()) if key in view["model"]}
    parts.append(listed_values(values, model.parameters))
    names = [phase["name"] for phase in view["phases"]]
    if names != [phase["name"] for phase in data["phases"]]:
        parts.append(f"Own phases: {', '.join(names)}")
    else:
        parts += ["Own phases"] if "phases" in group else []
        ranked = groups.by_rank(data, view["series"]) if "series" in group else data["phases"]
        for phases in zip(view["phases"], data["phases"], ranked, strict=True):
            own, usual, by_rank = (
                carrying.phase_settings([each | {"name": ""}]) for each in phases
            )
            keys = [k for k in usual | own if own.get(k) not in (usual.get(k), by_rank.get(k))]
            if words := dict.fromkeys(_setting(key[1:], own.get(key), view) for key in keys):
                parts.append(f"{phases[0]['name']}: {', '.join(words)}")
    if "interventions" in group:
        parts.append(counted(len(group["interventions"]), "intervention"))
    return " · ".join(filter(None, parts))


def _setting(key: str, value: Any, view: Data) -> str:
    """One key of a phase and its value, in a few words."""
    label = key.replace("_", " ").replace("until.", "criterion ")
    if value is None or value is False or value in ([], ""):
        return "equal boards" if key == "boards" else f"no {'criterion' if '.' in key else label}"
    if key == "boards":
        return "own settings for boards"
    if key == "series":
        return "reversal" if value == REVERSED else "; ".join(value)
    if isinstance(value, list):
        boards = format_boards(value[:_BOARDS_SHOWN], items.series_in(view).names)
        return f"{boards}, …" if len(value) > _BOARDS_SHOWN else boards
    if key in _WORDS:
        words = _WORDS[key][value].lower()
        return {"feedback": f"feedback {words}", "order": f"{words} order"}.get(key, words)
    if value is True:
        return label
    return f"{label} {value}" if isinstance(value, str) else f"{label} {value:,.10g}"
