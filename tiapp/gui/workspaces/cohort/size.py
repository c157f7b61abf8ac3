"""The cohort's card: how many agents, and from which seed."""

import secrets

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout

from tiapp import limits
from tiapp.design import Design, with_cohort
from tiapp.gui.theme import GAP
from tiapp.gui.widgets import Card, Label, NumberBox, button, row, tool_button
from tiapp.gui.workspaces.cohort import plans


class SizeCard(Card):
    edited = Signal(object, str, str)  # the arguments of `Document.edit`

    def __init__(self) -> None:
        super().__init__("Cohort")
        self._design: Design
        self.agents = NumberBox(1, limits.AGENTS, whole=True)
        self.agents.setAccessibleName("Agents")
        self.agents.valueChanged.connect(self._set_agents)
        self.seed = NumberBox(0, 2**53, whole=True)
        self.seed.setAccessibleName("Seed")
        self.seed.setToolTip("The same seed gives the same agents")
        self.seed.valueChanged.connect(self._set_seed)
        self.reseed = tool_button("shuffle", "New seed")
        self.reseed.clicked.connect(self.new_seed)
        self._agents_label = Label()
        form = QFormLayout()
        form.setSpacing(GAP - 2)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow(self._agents_label, self.agents)
        seeds = row(self.seed, self.reseed, gap=2)
        seeds.setStretch(0, 1)
        form.addRow(Label("Seed"), seeds)
        self._summary = Label(role="small", wrap=True)
        self.run_button = button("Run", role="primary", icon_name="play")
        self.run_button.setToolTip("Run the cohort (Ctrl+R)")
        foot = row(self._summary, self.run_button)
        foot.setStretch(0, 1)
        self.body.addLayout(form)
        self.body.addLayout(foot)

    def set_design(self, design: Design) -> None:
        self._design, design = design, plans.cohort_of(design)
        cohort, cells = design.cohort, plans.cell_count(design)
        with QSignalBlocker(self.agents), QSignalBlocker(self.seed):
            self.agents.setMinimum(1 if cohort.sweep else 2)
            self.agents.setValue(cohort.agents)
            self.seed.setValue(cohort.seed)
        self._agents_label.setText("Agents a cell" if cohort.sweep else "Agents")
        size = f"{cells * cohort.agents:,} agents in {cells:,} cells. " if cells > 1 else ""
        pace = "Follows each edit." if plans.is_live(design) else "Runs when asked."
        self._summary.setText(size + pace.replace(" ", "\N{NO-BREAK SPACE}"))

    def commit(self) -> None:
        """Take what has been typed and not yet entered."""
        self.agents.interpretText()
        self.seed.interpretText()

    def new_seed(self) -> None:
        self._set_seed(secrets.randbelow(1_000_000))

    def _set_agents(self, count: float) -> None:
        design = with_cohort(self._design, agents=int(count))
        self.edited.emit(design, "Change the number of agents", "agents")

    def _set_seed(self, seed: float) -> None:
        self.edited.emit(with_cohort(self._design, seed=int(seed)), "Change the seed", "")
