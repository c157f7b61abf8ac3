"""The cohort's card: how many agents, and from which seed."""

import secrets
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal

from tiapp import limits
from tiapp.design import Design, with_cohort
from tiapp.design.edits import with_usual_agents
from tiapp.gui.widgets import Card, Label, NumberBox, button, column, row, tool_button
from tiapp.gui.widgets.form import Form
from tiapp.gui.wording import describe
from tiapp.gui.workspaces.cohort.size import cell_count, is_live

_LISTED = 4


class SizeCard(Card):
    edited = Signal(object, str, str)  # the arguments of `Document.edit`

    def __init__(self) -> None:
        super().__init__("Cohort")
        self._design: Design
        self.agents = NumberBox(1, limits.AGENTS, whole=True)
        self.seed = NumberBox(0, 2**53, whole=True)
        self.reseed = tool_button("shuffle", "New seed", self.new_seed)
        self._form = form = Form()
        form.add("agents", "Agents", self.agents)
        form.add("seed", "Seed", self.seed, "The same seed gives the same agents", [self.reseed])
        form.edited.connect(self._edit)
        self._summary = Label(role="small", wrap=True)
        self.run_button = button("Run", role="primary", icon_name="play")
        self.run_button.setToolTip("Run the cohort (Ctrl+R)")
        self.what_ifs = Label(role="warning", wrap=True)
        footer = row(self._summary, self.run_button, grow=[self._summary])
        self.body.addLayout(column(form, self.what_ifs, footer))

    def set_design(self, design: Design) -> None:
        self._design, design = design, with_usual_agents(design)
        cohort, cells = design.cohort, cell_count(design)
        with QSignalBlocker(self._form):
            self.agents.setMinimum(1 if cohort.sweep else 2)
        self._form.set_values({"agents": cohort.agents, "seed": cohort.seed})
        unit = "cell" if cohort.sweep else "group" if design.groups else ""
        self._form.labels["agents"].setText(f"Agents per {unit}" if unit else "Agents")
        steps = [describe(step, design) for step in design.interventions[:_LISTED]]
        steps += [f"and {more} more"] if (more := len(design.interventions[_LISTED:])) else []
        self.what_ifs.say("\n• ".join(["Every agent has these what-ifs:", *steps]) if steps else "")
        size = f"{cells * cohort.agents:,} agents in {cells:,} {unit}s" if cells > 1 else ""
        if cohort.sweep and len(design.groups) > 1:
            size += f", over {len(design.groups)} groups"
        size += ". " if size else ""
        pace = "Follows each edit." if is_live(design) else "Runs when asked."
        self._summary.setText(size + pace.replace(" ", "\N{NO-BREAK SPACE}"))

    def commit(self) -> None:
        """Take what has been typed and not yet entered."""
        self.agents.interpretText()
        self.seed.interpretText()

    def new_seed(self) -> None:
        self._edit("seed", secrets.randbelow(1_000_000))

    def _edit(self, key: str, value: Any) -> None:
        design = with_cohort(self._design, **{key: value})
        if key == "agents":
            self.edited.emit(design, "Change the number of agents", key)
        else:
            self.edited.emit(design, "Change the seed", "")
