"""Choosing the group whose agent is inspected."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tiapp.gui.state.inspection import Inspection
from tiapp.gui.widgets import Label, row
from tiapp.gui.widgets.editors import Choice

_WIDEST = 18  # times the size of the type


class GroupChooser(QWidget):
    """A list of the design's groups, which is hidden while there are none."""

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self.choice = Choice(name="Group of the agent")
        self.choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.choice.setMaximumWidth(_WIDEST * self.font().pixelSize())
        self.choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that Space still plays
        self.choice.activated.connect(self._choose)
        self.setLayout(row(Label("Group", "strong"), self.choice))
        self.hide()
        inspection.changed.connect(self._follow)

    def _follow(self) -> None:
        groups = self._inspection.design.groups
        self.choice.offer({name: name for name in groups}, self._inspection.group)
        self.setVisible(bool(groups))

    def _choose(self) -> None:
        self._inspection.show_group(self.choice.currentData())
