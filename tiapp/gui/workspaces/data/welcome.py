"""What the workspace shows before it has a file."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from tiapp.gui.theme import GAP, PAD
from tiapp.gui.widgets import Card, Label, button, column, panel, row

_WIDTH = 880
_STEPS = {
    "1  Import": "Check which column is which, beside a live preview. If the file can be read in "
    "two ways, you are asked. Every row left out is explained.",
    "2  Compare": "See your subjects in the Cohort plots, beside any model put through the same "
    "trials. Step a model through one subject’s own history.",
    "3  Fit": "Find the model that best accounts for your subjects’ choices, estimate its "
    "parameters, and check that it behaves as they did.",
}


class Welcome(QWidget):
    def __init__(
        self, choose: Callable[[], None], pool: Callable[[], None], try_example: Callable[[], None]
    ) -> None:
        super().__init__()
        self.open_button = button("Open a file…", choose, role="primary")
        self.folder_button = button("Pool a folder…", pool)
        self.example_button = button("Try a simulated example", try_example)
        title = Label("Which model is your subject?", "title")
        title.set_scale(1.3)
        lines = (
            title,
            Label(
                "Drop a laboratory’s trial file here: CSV, TSV or Excel, with a row for each trial."
            ),
            Label(
                "It needs the items shown, and either the choice or whether it was right. "
                "A trials.csv from tiapp opens as it is.",
                "muted",
            ),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        inside = column(*lines, margin=4 * PAD)
        inside.addSpacing(PAD)
        inside.addLayout(row(None, self.open_button, self.folder_button, self.example_button, None))
        zone = panel(inside)
        zone.setObjectName("drop_zone")
        grid = QGridLayout()
        grid.setSpacing(GAP + 4)
        grid.addWidget(zone, 0, 0, 1, len(_STEPS))
        for place, (step, text) in enumerate(_STEPS.items()):
            card = Card("", Label(step, "strong"), Label(text, "muted", wrap=True), None)
            grid.addWidget(card, 1, place)
            grid.setColumnStretch(place, 1)
        middle = panel(column(None, grid, None))
        middle.setMaximumWidth(_WIDTH)
        centred = row(None, middle, None)
        centred.setStretch(1, 100)
        self.setLayout(centred)
