"""The sweep's card: a row for each swept setting."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QMenu, QWidget

from tiapp.design import Design
from tiapp.errors import UserError
from tiapp.gui.theme import font
from tiapp.gui.widgets import (
    Card,
    ElidedLabel,
    Label,
    button,
    column,
    menu_button,
    plain_tip,
    row,
    set_style,
    tool_button,
)
from tiapp.gui.workspaces.cohort.axes import (
    GRID_AGENTS,
    PAPERS_GRID,
    axis_of,
    first_values,
    format_values,
    grid_parameters,
    group_settings,
    is_number,
    model_axes,
    parse_values,
    phase_axes,
    phases_of,
    with_sweep,
)
from tiapp.models.base import Parameter


class AxisRow(QWidget):
    """The values of one setting: ticked, if it has options, and otherwise typed."""

    edited = Signal(str, object)  # the key and its values, which are none to remove it

    def __init__(self, axis: Parameter) -> None:
        super().__init__()
        self.axis = axis
        self._values: tuple[Any, ...] = ()
        self.remove = tool_button("close", f"Stop sweeping {axis.title}", self._remove)
        self.remove.setToolTip("Stop sweeping this")
        title = ElidedLabel(axis.title)
        head = row(title, self.remove, grow=[title])
        self.problem = Label(role="error", wrap=True)
        self.problem.hide()
        self.boxes: dict[Any, QCheckBox] = {}
        self.line = QLineEdit()
        self.line.setAccessibleName(f"Values of {axis.title}")
        hint = "A list, or a range such as 0.1 to 0.5 by 0.1." if is_number(axis) else ""
        self.line.setToolTip(plain_tip(f"{axis.meaning} {hint}".strip()))
        self.line.editingFinished.connect(self._read_line)
        grid = QGridLayout()
        grid.setSpacing(4)
        options: dict[Any, str] = {option: option for option in axis.options}
        if isinstance(axis.default, bool):
            options = {True: "yes", False: "no"}
        for index, (value, text) in enumerate(options.items()):
            box = self.boxes[value] = QCheckBox(text)
            box.setFont(font(0.92))
            box.clicked.connect(self._read_boxes)
            grid.addWidget(box, *divmod(index, 2))
        self.setLayout(column(head, self.line, grid, self.problem, gap=1))
        self.line.setHidden(bool(self.boxes))

    def set_values(self, values: Sequence[Any]) -> None:
        if tuple(values) != self._values:
            self._values = tuple(values)
            self.line.setText(format_values(values))
            self.line.setCursorPosition(0)
            self._complain("")
        for value, box in self.boxes.items():
            box.setChecked(value in values)

    def _read_line(self) -> None:
        if not self.line.isModified():
            return
        try:
            values = parse_values(self.line.text(), self.axis)
        except UserError as error:
            self._complain(str(error))
        else:
            self._complain("")
            self.edited.emit(self.axis.name, values)

    def _read_boxes(self) -> None:
        ticked = [value for value, box in self.boxes.items() if box.isChecked()]
        # Those ticked before keep their place, and so their agents and colours.
        kept = [value for value in self._values if value in ticked]
        self.edited.emit(self.axis.name, tuple(dict.fromkeys([*kept, *ticked])))

    def _remove(self) -> None:
        self.edited.emit(self.axis.name, ())

    def _complain(self, text: str) -> None:
        self.problem.say(text)
        set_style(self.line, "invalid", bool(text))


class SweepCard(Card):
    edited = Signal(object, str)  # the new design, and the edit's name

    def __init__(self) -> None:
        super().__init__("Sweep")
        self.rows: dict[str, AxisRow] = {}
        self._design: Design
        self._rows = column(gap=4)
        self.grid_button = button("Paper’s grid", self._use_grid)
        self.add_button = menu_button("Add", "Add a setting to the sweep", "quiet", "plus")
        self.menu = self.add_button.menu()
        self.menu.aboutToShow.connect(self._fill_menu)
        self.menu.triggered.connect(self._add)
        self.header.addWidget(self.add_button)
        self.body.addLayout(self._rows)
        self.body.addWidget(self.grid_button)

    def set_design(self, design: Design) -> None:
        self._design = design
        axes = {key: axis_of(design, key) for key in design.cohort.sweep}
        for key in [key for key, each in self.rows.items() if each.axis != axes.get(key)]:
            gone = self.rows.pop(key)
            gone.blockSignals(True)
            gone.hide()
            self._rows.removeWidget(gone)
            gone.deleteLater()
        for index, (key, values) in enumerate(design.cohort.sweep.items()):
            if key not in self.rows:
                self.rows[key] = AxisRow(axes[key])
                self.rows[key].edited.connect(self._set_axis)
                self._rows.insertWidget(index, self.rows[key])
            self.rows[key].set_values(values)
        parameters = grid_parameters(design.model.declaration)
        names = " × ".join(each.symbol or each.title.lower() for each in parameters)
        whose = "Paper’s" if parameters == PAPERS_GRID else "Usual"
        gap = "\n" if len(names) > 16 else " "  # a button does not wrap its text
        self.grid_button.setText(f"{whose} grid:{gap}{names}")
        self.grid_button.setAccessibleName(self.grid_button.text())
        lists = (f"{each.title}: {format_values(each.grid)}" for each in parameters)
        self.grid_button.setToolTip(plain_tip("\n".join(lists)))
        self.grid_button.setVisible(
            any(design.cohort.sweep.get(each.name) != each.grid for each in parameters)
            and not any(each.name in group_settings(design) for each in parameters)
        )

    def _use_grid(self) -> None:
        design = self._design
        grid = {each.name: each.grid for each in grid_parameters(design.model.declaration)}
        agents = min(design.cohort.agents, 2) if design.model.declaration.needs_compiling else None
        swept = with_sweep(design, design.cohort.sweep | grid, agents=agents or GRID_AGENTS)
        self.edited.emit(swept, "Sweep the grid")

    def _set_axis(self, key: str, values: tuple[Any, ...]) -> None:
        design = with_sweep(self._design, self._design.cohort.sweep | {key: values})
        self.edited.emit(design, "Change the sweep")

    def _fill_menu(self) -> None:
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        self.menu.clear()
        model, *parameters = model_axes(self._design).values()
        self._offer(self.menu, parameters)
        self.menu.addSeparator()
        self._offer(self.menu, [model])
        phases = _add_submenu(self.menu, "A phase’s setting")
        for phase in phases_of(self._design):
            self._offer(_add_submenu(phases, phase.name), phase_axes(phase))

    def _offer(self, menu: QMenu, axes: Sequence[Parameter]) -> None:
        taken = {*self._design.cohort.sweep, *group_settings(self._design)}
        for axis in axes:
            action = menu.addAction(axis.title.replace("&", "&&"))
            action.setData(axis.name)
            action.setEnabled(axis.name not in taken)

    def _add(self, action: QAction) -> None:
        axis = axis_of(self._design, action.data())
        current = self._design.model.values.get(axis.name, axis.default)
        self._set_axis(axis.name, first_values(axis, current))
        if added := self.rows.get(axis.name):
            next(iter(added.boxes.values()), added.line).setFocus()


def _add_submenu(menu: QMenu, title: str) -> QMenu:
    submenu = QMenu(title.replace("&", "&&"), menu)  # PySide never frees one from addMenu(title)
    menu.addMenu(submenu)
    return submenu
