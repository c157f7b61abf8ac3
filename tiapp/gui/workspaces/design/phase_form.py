"""Every key of one phase."""

import re
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QMenu, QToolButton, QWidget

from tiapp import limits
from tiapp.design import Phase, Series, carrying, items, phases
from tiapp.design.items import Data
from tiapp.design.notation import format_boards, format_order, parse_boards, parse_order
from tiapp.design.schema import REVERSED
from tiapp.gui import wording
from tiapp.gui.state.group_draft import GroupDraft
from tiapp.gui.widgets import Label, NumberBox, tool_button
from tiapp.gui.widgets.editors import Choice, line
from tiapp.gui.widgets.form import Form
from tiapp.gui.workspaces.design.open_box import OpenBox

_TIPS = {
    "name": "What the phase is called in plots and results.",
    "sets": "Premises are neighbours in the series, and novel pairs are all the others. "
    "A pseudo-triad holds one item twice.",
    "boards": "Two or three items a board, with commas between boards: “DE, CD”, or "
    "“red / green, green / blue”. The order within a board does not matter.",
    "order": "Shuffled: every board once a pass, in a new order. Fixed: as listed. "
    "Random: drawn afresh each time.",
    "run": "How many times in a row each board is shown.",
    "trials": "The length of the phase or, with a criterion, its limit. Corrections do not count.",
    "feedback": "Where reward depends on the choice, by the chances “Reward right” and “Reward "
    "wrong”. On premises only: other boards are probes, from which nothing is learned. Reward "
    "novel boards: any choice on other boards is rewarded. None: every board is a probe.",
    "until": "End the phase as soon as the agent does well enough.",
    "correct": "How many of the last trials must be right, by the agent's own choice.",
    "of": "How many trials are looked at. The criterion cannot be met before there are this many.",
    "scope": "Over all boards: one count. For each board in turn: a board repeats until it meets "
    "the criterion. For every board at once: each has its own count, and all must meet it.",
    "otherwise": "What happens to an agent that reaches the limit without meeting the criterion. "
    "After redoing an earlier phase, it goes on to the phase that follows this one.",
    "weights": "From an earlier tiapp: a whole number for each board, such as “1, 1, 1, 4”. Once "
    "it is mended, the numbers move to the Boards table. Empty is equal.",
    "series": "Which order of the items is right, from this phase on.",
    "chains": "The new order, best first, as in E > A > B > C > D. Put ; between chains.",
    "sessions": "Run the phase as sessions of “Trials” each, up to this many. A criterion is then "
    "checked only as each session ends.",
    "new_list": "Begin the phase, and each of its sessions, with items that the agent has not met.",
    "delay": "A pause before the phase, and each of its sessions, as long as this many trials.",
    "amount": "The size of a reward, for models that use it.",
    "reward_right": "The chance that a right choice is rewarded, where the choice matters.",
    "reward_wrong": "The chance that a wrong choice is rewarded, where the choice matters.",
    "forced": "Make the agent take an item, whatever it would have chosen.",
    "guidance": "After an error on a board, the chance of being handed the right item next time.",
    "corrections": "After an error, show the board again until it is right, at most this often.",
    "even_if_rejected": "Run this phase for agents rejected earlier, too.",
}
_CRITERION = ("correct", "of", "scope")
_REDO = "redo:"
_LISTABLE = 500  # boards
_SERIES = {"": "As before", REVERSED: "Reversed", "own": "Another order"}


class PhaseForm(Form):
    def __init__(self, draft: GroupDraft, parent: QWidget) -> None:
        super().__init__(live=True)
        self.setParent(parent)
        self._draft = draft
        self._index = 0
        self.reverse_button = tool_button(
            "reverse", "Reverse the order of the boards", self._reverse
        )
        self._add("name", "Name", line())
        self._add("sets", "Shows", Choice(wording.SETS))
        self._add("boards", "Boards", line("AB, BC"), beside=[self.reverse_button])
        self._add("order", "Order", Choice(wording.ORDERS))
        self._add("run", "In runs of", _count())
        self._add("trials", "Trials", _count())
        self._add("feedback", "Feedback", Choice(wording.FEEDBACK))
        self._add("until", "End at a criterion", QCheckBox())
        of = self.field("of", "Of the last", _count(), _TIPS["of"])
        self._add("correct", "Correct", _count(), beside=[Label("of"), of])
        self._add("scope", "Counted", Choice(wording.SCOPES))
        self._add("otherwise", "If missed", Choice())
        self._add("weights", "Weights", line("Equal"))
        self.move_button = tool_button("more", "Move one item to the top or the bottom")
        self.move_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.move_button.setMenu(menu := QMenu(self.move_button))
        self._ends = {
            menu.addMenu("Move to the top"): True,
            menu.addMenu("Move to the bottom"): False,
        }
        menu.aboutToShow.connect(self._list_items)
        self._add("series", "Series", Choice(_SERIES), beside=[self.move_button], usual="")
        self._add("chains", "Best first", line("E > A > B > C > D"), usual="")
        sessions = OpenBox(0, limits.SESSIONS, whole=True)
        sessions.setSpecialValueText("Not divided")
        self._add("sessions", "Sessions", sessions, usual=0)
        for key, label, editor in (
            ("new_list", "Start a new list", QCheckBox()),
            ("delay", "Delay", OpenBox(0, limits.TRIALS, whole=True)),
            ("amount", "Amount", OpenBox(0, limits.AMOUNT)),
            ("reward_right", "Reward right", _chance()),
            ("reward_wrong", "Reward wrong", _chance()),
            ("forced", "Choice", Choice(wording.FORCED)),
            ("guidance", "Guidance", _chance()),
            ("corrections", "Corrections", OpenBox(0, limits.CORRECTIONS, whole=True)),
            ("even_if_rejected", "Run even if rejected earlier", QCheckBox()),
        ):
            self._add(key, label, editor, usual=Phase.model_fields[key].default)
        self.more.clicked.connect(self.refresh)
        self.edited.connect(self._edit)
        self.finished.connect(draft.end_undo_step)

    def show_phase(self, index: int) -> None:
        self._index = index
        self.refresh()

    def refresh(self) -> None:
        data = self._draft.data
        phase = data["phases"][self._index]
        sets, until = phase["sets"], phase.get("until")
        listed = not isinstance(sets, str)
        earlier = [other["name"] for other in data["phases"][: self._index]]
        redos = filter(None, [*earlier, phase.get("redo")])
        options = wording.OTHERWISE | {_REDO + name: f"Redo {name}, then go on" for name in redos}
        otherwise = _REDO + phase["redo"] if phase.get("redo") else phase["otherwise"]
        self.fields["otherwise"].editor.offer(options, otherwise)
        names, order = items.series_in(data).names, phase.get("series", "")
        own = not isinstance(order, str)
        values = {"sessions": 0} | phase | (until or {})
        values |= {
            "sets": wording.LISTED if listed else sets,
            "boards": format_boards(sets, names) if listed else "",
            "series": "own" if own else order,
            "chains": format_order(order, names) if own else "",
            "until": bool(until),
            "otherwise": otherwise,
            "weights": ", ".join(map(str, phase.get("weights", ()))),
        }
        self.set_values(values)
        self.show_row("boards", listed)
        self.show_row("chains", own)
        self.show_row("weights", "weights" in phase or self.fields["weights"].editor.hasFocus())
        for key in ("correct", "scope", "otherwise"):
            self.show_row(key, bool(until))
        self._show_problems(listed)

    def focus(self, key: str) -> None:
        """Put the cursor in the field for one of a phase's keys."""
        phase = self._draft.data["phases"][self._index]
        if key == "sets" and not isinstance(phase["sets"], str):
            key = "boards"
        elif key == "until" and "until" in phase:
            key = "correct"
        elif key == "series" and not isinstance(phase.get("series", ""), str):
            key = "chains"
        elif key == "redo":
            key = "otherwise"
        editor = self.fields[key].editor
        editor.setFocus()
        if hasattr(editor, "selectAll"):
            editor.selectAll()

    def _show_problems(self, listed: bool) -> None:
        rows = {"sets": "boards" if listed else "sets", "until": "correct", "redo": "otherwise"}
        rows |= {"series": "chains", "boards": ""}  # the table of boards shows its own problems
        found = {
            rows.get(str(problem.place[2]), problem.place[2]): wording.sentence(problem)
            for problem in reversed(self._draft.problems)
            if problem.place[:2] == ("phases", self._index)
        }
        every = self._draft.data["phases"]
        for index, other in enumerate(every):  # a name that is taken is wrong on both phases
            same = other["name"] == every[self._index]["name"]
            if same and (problem := self._draft.problem_at("phases", index, "name")):
                found["name"] = wording.sentence(problem)
        for key in self.notes:
            self.complain(key, found.get(key, ""))

    def _add(self, key: str, label: str, editor: QWidget, **options: Any) -> None:
        self.add(key, label, editor, _TIPS[key], **options)

    def _edit(self, key: str, value: Any) -> None:
        field = self.fields[key]
        typing = not isinstance(field.editor, QCheckBox)
        change = partial(_changed, index=self._index, key=key, value=value)
        merge = f"phase {self._index} {key}" if typing else ""
        self._draft.edit(change, f"Change “{field.name}”", merge)

    def _reverse(self) -> None:
        phase = self._draft.data["phases"][self._index]
        keys = {key: phase[key][::-1] for key in ("sets", "weights", "boards") if key in phase}
        self._draft.edit(
            partial(phases.with_phase, index=self._index, **keys), "Reverse the boards"
        )

    def _list_items(self) -> None:
        series = _order(self._draft.data, self._index)
        for menu, to_top in self._ends.items():
            menu.clear()
            for name in (series.names[item] for item in series.ranked):
                menu.addAction(name.replace("&", "&&"), self._move_item).setData([name, to_top])

    def _move_item(self) -> None:
        name, to_top = self.sender().data()  # type: ignore[attr-defined]
        order = phases.item_moved(_order(self._draft.data, self._index), name, to_top)
        self._draft.edit(
            partial(phases.with_phase, index=self._index, series=order), f"Move {name}"
        )


def _order(data: Data, index: int) -> Series:
    """The order in force in a phase. Before the first, it is the design's."""
    series = items.series_in(data)
    return [series, *carrying.orders_in(data["phases"], series)][index + 1]


def _changed(data: Data, index: int, key: str, value: Any) -> Data:
    """The design after a field of this form is given a value."""
    phase, series = data["phases"][index], _order(data, index)
    keys = {key: value}
    if key == "sets" and value == wording.LISTED:
        boards = carrying.boards_of(phase, series)
        if not 0 < len(boards) <= _LISTABLE:
            boards = carrying.boards_of({"sets": "premises"}, series)
        keys = {"sets": boards}
    elif key == "boards":
        keys = {"sets": parse_boards(value, series.names)}
    elif key == "series" and value == "own":
        earlier = _order(data, index - 1)
        keys = {"series": phases.item_moved(earlier, earlier.chains[0][-1], to_top=True)}
    elif key in ("series", "sessions"):
        keys = {key: value or None}
    elif key == "chains":
        keys = {"series": parse_order(value, series.names)}
    elif key == "until":
        of = min(10, phase["trials"])
        usual = {"correct": max(1, of - 1), "of": of, "scope": "phase"}
        keys = {"until": usual} if value else {"until": None, "redo": None}
    elif key in _CRITERION:
        if "until" not in phase:  # a field reports as it is hidden, after its criterion has gone
            return data
        keys = {"until": phase["until"] | keys}
    elif key == "otherwise":
        redo = value.startswith(_REDO)
        keys = {"redo": value.removeprefix(_REDO)} if redo else keys | {"redo": None}
    elif key == "weights":
        words = re.findall(r"[^\s,;]+", value)
        keys = {"weights": [int(w) if w.isdecimal() and len(w) < 10 else w for w in words] or None}
    return phases.with_phase(data, index, **keys)


def _count() -> NumberBox:
    box = NumberBox(1, limits.TRIALS, whole=True)
    box.setMinimumWidth(60)
    return box


def _chance() -> NumberBox:
    return OpenBox(0, 1, step=0.05)
