"""Choosing what to inspect: a preset, a model, its parameters and a seed."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSizePolicy, QWidget

from tiapp.design import Design, parse_design, with_cohort, with_model
from tiapp.design.groups import in_group
from tiapp.design.items import Data
from tiapp.design.notes import ignored
from tiapp.design.settings import with_values
from tiapp.errors import UserError
from tiapp.gui.state.inspection import Inspection
from tiapp.gui.widgets import Label, ModelForm, NumberBox, button, column, row, tool_button
from tiapp.gui.wording import model_notes


class SetupPanel(QWidget):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self._origin: Design | None = None  # before the latest changes of model
        self.title = Label(wrap=True)
        self.presets = button("Presets…")
        self.open = button("Open…")
        self.left_out = Label(role="warning", wrap=True)
        self.model = ModelForm()
        self.model.edited.connect(self._change_model)
        self.seed = NumberBox(0, 2**53, whole=True)
        self.seed.setAccessibleName("Seed")
        self.seed.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.seed.valueChanged.connect(self._change_seed)
        self.reseed = tool_button("shuffle", "A new seed, at random", self.new_seed)
        seed = row(Label("Seed"), self.seed, self.reseed, grow=[self.seed])
        self.setFocusProxy(self.presets)
        self.notes = Label(role="warning", wrap=True)
        top = (self.title, row(self.presets, self.open), seed, Label("Model", "heading"))
        self.setLayout(column(*top, self.left_out, self.model, self.notes, None))
        inspection.changed.connect(self._show_design)
        self._show_design()

    def _show_design(self) -> None:
        design, self._origin = self._inspection.design, None
        self.left_out.say("")
        self.title.setText(design.title)
        own = self._inspection.group_design
        self.model.set_model(own.model.name, own.model.values, design.departures)
        with QSignalBlocker(self.seed):
            self.seed.setValue(design.cohort.seed)
        swept = "The cohort's sweep does not apply here: this agent has the values above."
        self.notes.say(" ".join([*ignored(own), *([swept] if design.cohort.sweep else [])]))

    def new_seed(self) -> None:
        self._change_seed(secrets.randbelow(100_000))

    def _change_model(self, settings: dict[str, Any]) -> None:
        """Change the group's value if it has one of its own, and otherwise every group's."""
        group, notes = self._inspection.group, list[str]()
        own = (self._inspection.design.groups[group].set if group else None) or {}
        group = group if own.keys() & {"model", *settings} else ""

        def change(data: Data) -> Data:
            if "model" not in settings:
                return with_values(data, settings)
            data, notes[:] = with_model(data, settings["model"])
            return data

        def edited(design: Design) -> Design:
            return parse_design(
                in_group(design.data(), group, change) if group else change(design.data())
            )

        if "model" not in settings:
            self._edit(edited, f"Change {', '.join(settings).replace('_', ' ')}")
            return
        # Changes in a row start from one design, so passing through a model loses no setting.
        origin = self._origin or self._inspection.design
        if self._edit(lambda _: edited(origin), "Change model"):
            self._origin = origin
            self.left_out.say(model_notes(notes))

    def _change_seed(self, seed: float) -> None:
        self._edit(partial(with_cohort, seed=int(seed)), "Change seed")

    def _edit(self, change: Callable[[Design], Design], text: str) -> bool:
        try:
            design = change(self._inspection.design)
        except UserError as error:
            self.model.problem.say(str(error))
            return False
        self.model.problem.say("")
        self._inspection.edit(design, text)
        return True
