"""Choosing two columns for one field."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from tiapp.data.importing import FIELDS
from tiapp.gui.theme import PAD
from tiapp.gui.widgets import column
from tiapp.gui.widgets.editors import Choice
from tiapp.gui.widgets.form import Form

_Button = QDialogButtonBox.StandardButton


class TwoColumns(QDialog):
    def __init__(self, parent: QWidget, field: str, columns: Sequence[str]) -> None:
        super().__init__(parent)
        self.field = field
        self.setWindowTitle(f"Two columns for “{FIELDS[field].label}”")
        offered = {name: name for name in columns}
        ways = {"+": "Whichever is filled, or both together"}
        ways |= {"-": "The first minus the second"} if field == "latency" else {}
        self.first, self.second = Choice(offered), Choice(offered)
        self.way = Choice(ways, letters=30)
        form = Form()
        form.add("first", "First column", self.first)
        form.add("second", "Second column", self.second)
        form.add("way", "Take", self.way)
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, buttons, margin=PAD))

    def joined(self) -> str:
        """The two columns as a recipe names them."""
        return "".join(each.currentData() for each in (self.first, self.way, self.second))
