"""The Plan page's settings: the models to tell apart, and the studies to try."""

from typing import Any

from PySide6.QtCore import Signal

from tiapp import limits
from tiapp.design import Design
from tiapp.errors import UserError
from tiapp.gui.widgets import Card, Label, NumberBox, button, column, row
from tiapp.gui.widgets.checklist import Checklist
from tiapp.gui.widgets.editors import Choice, line
from tiapp.gui.widgets.form import Form
from tiapp.gui.workspaces.cohort.model_settings import ModelSettingsDialog
from tiapp.gui.workspaces.cohort.number_lists import parse_numbers
from tiapp.models import get_model, model_names

_USUAL = {"subjects": "5, 10, 15, 20", "scale": "0.5, 1, 2", "spread": 0.1, "target": 90}
_TIPS = {
    "subjects": "The numbers of subjects to try, in each group",
    "scale": "What to multiply the trials by: 2 is twice as many",
    "phase": "The phase to lengthen and shorten. One with a criterion has its limit scaled.",
    "spread": "How much subjects differ: a standard deviation, as a share of each fitted range",
    "target": "The chance that the headline looks for",
    "pool": "How many subjects of each model to simulate. More give narrower intervals.",
}


class PlanForm(Card):
    edited = Signal()
    asked = Signal()  # to run

    def __init__(self) -> None:
        super().__init__("Models to tell apart")
        self._design: Design | None = None
        self._settings: dict[str, Any] = {}  # as `tiapp plan --set` takes them
        self.models = Checklist("Models to tell apart")
        self.models.edited.connect(self.edited)
        self.subjects, self.scale, self.phase = line(), line(), Choice()
        self.pool = NumberBox(0, limits.PLANNED_POOL, whole=True, step=100)
        self.pool.setSpecialValueText("Automatic")
        self.form = form = Form(live=True)
        form.add("subjects", "Subjects", self.subjects, _TIPS["subjects"])
        form.add("scale", "Trials ×", self.scale, _TIPS["scale"])
        form.add("phase", "In", self.phase, _TIPS["phase"])
        for key, label, box in (
            ("spread", "Spread", NumberBox(0, 0.5, step=0.05)),
            ("target", "Target (%)", NumberBox(50, 99, whole=True)),
            ("pool", "Pool", self.pool),
        ):
            form.add(key, label, box, _TIPS[key], usual=_USUAL.get(key, 0))
        form.set_values(_USUAL)
        form.edited.connect(self.edited)
        self.settings_button = button("Parameters…", self._ask_settings, icon_name="settings")
        self.settings_button.setToolTip("The typical subject of each model")
        self.run_button = button("Run", self.asked.emit, "primary", "play")
        buttons = row(self.settings_button, None, self.run_button)
        heading = Label("Studies to try", "heading")
        self.body.addLayout(column(self.models, heading, form, buttons, grow=[self.models]), 1)

    def set_design(self, design: Design) -> None:
        own = design.model.name
        models = sorted(map(get_model, model_names()), key=lambda model: model.name != own)
        self.models.offer(
            {model.name: model.title + " (slow)" * model.needs_compiling for model in models},
            self.models.ticked() if self._design else [own],
            {model.name: model.summary for model in models},
            [model.name for model in models if not model.states_chances(model.defaults())],
        )
        self._design = design
        phases = [*design.phases, *(p for g in design.groups.values() for p in g.phases or ())]
        usual = "Fixed-length phases" if any(phase.until for phase in phases) else "Every phase"
        self.phase.offer({"": usual} | {p.name: p.name for p in phases}, self.phase.currentData())

    def state(self) -> object:
        """A value that changes whenever a setting does."""
        return sorted(self.models.ticked()), self.form.values(), self._in_force()

    def arguments(self) -> dict[str, Any] | None:
        """Those of `tiapp.plan`; or None, with the fault shown beneath its field."""
        values, lists = self.form.values(), {}
        for key, kind in (("subjects", int), ("scale", float)):
            try:
                numbers = parse_numbers(values[key].strip(), kind is int)
            except UserError as error:
                self.form.complain(key, str(error))
            else:
                self.form.complain(key, "")
                lists[key] = [kind(n) if n == kind(n) else float(n) for n in numbers]
        if len(lists) < 2:
            return None
        return {key: None if values[key] == _USUAL[key] else own for key, own in lists.items()} | {
            "models": self.models.ticked(),
            "phases": [values["phase"]] if values["phase"] else [],
            "set": self._in_force(),
            "spread": values["spread"],
            "target": values["target"] / 100,
            "pool": values["pool"] or None,
        }

    def _in_force(self) -> dict[str, Any]:
        ticked = self.models.ticked()
        return {k: v for k, v in self._settings.items() if k.rpartition(".")[0] in ticked}

    def _of_design(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The defaults of the design's model, and its values in the design, by MODEL.PARAMETER."""
        assert self._design
        choice = self._design.model
        defaults = {f"{choice.name}.{k}": v for k, v in choice.declaration.defaults().items()}
        return defaults, defaults | {f"{choice.name}.{k}": v for k, v in choice.values.items()}

    def _ask_settings(self) -> None:
        assert self._design
        defaults, values = self._of_design()
        changed = {k: v for k, v in (values | self._settings).items() if v != defaults.get(k)}
        title = "The typical subject’s parameters"
        dialog = ModelSettingsDialog(self, title, changed, self._design.model.name)
        dialog.chosen.connect(self._use_settings)
        dialog.open()

    def _use_settings(self, changed: dict[str, Any]) -> None:
        defaults, values = self._of_design()
        self._settings = {k: v for k, v in (defaults | changed).items() if v != values.get(k)}
        self.asked.emit()
