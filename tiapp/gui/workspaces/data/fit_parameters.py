"""The dialog in which a fit's parameters are held, tied or given other bounds."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from tiapp.analysis.fitting.candidates import candidates, usual_free
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.labels import value_text
from tiapp.errors import UserError
from tiapp.gui.theme import PAD, font
from tiapp.gui.widgets import Label, button, column, panel, row, scrolling, text_list
from tiapp.gui.widgets.editors import Choice, line
from tiapp.gui.widgets.form import Form
from tiapp.models import get_model
from tiapp.models.base import Model, Parameter
from tiapp.models.base.habits import HABITS

_FITTED, _HELD = "(fitted)", "(held)"  # beside the names of parameters and options
_ON_HABITS = "Every model has these habits beside its own rule, so that none wins by them alone."


class ParametersDialog(QDialog):
    chosen = Signal(object)  # `set` for `fit`, with only what is not usual

    def __init__(
        self, parent: QWidget, choices: Choices, models: Sequence[str], settings: Mapping[str, Any]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Parameters to fit")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._choices, self._settings = choices, dict(settings)
        self._names = ["", *models]  # "" stands for every model's habits
        self._keys: dict[str, Parameter] = {}  # of the rows on show
        self._model = get_model(models[0])
        self._beside: dict[str, Label] = {}
        self.models = text_list("Model")
        self.models.addItems(["Every model", *(get_model(name).title for name in models)])
        self.models.setFixedWidth(190)
        self.about, self.problem = Label(role="muted", wrap=True), Label(role="error", wrap=True)
        self.form = Form(live=True)
        self.form.edited.connect(self._read)
        self.done_button = button("Done", self._finish, "primary")
        self.reset_button = button("Restore all defaults", self._reset)
        area = scrolling(panel(column(self.about, self.form, self.problem, None, gap=PAD)))
        buttons = row(self.reset_button, None, button("Cancel", self.reject), self.done_button)
        both = row(self.models, area, gap=PAD, grow=[area])
        self.setLayout(column(both, buttons, margin=PAD, grow=[both]))
        self.done_button.setDefault(True)
        self.resize(780, 540)
        self.models.currentRowChanged.connect(self._show)
        self.models.setCurrentRow(1)

    def _show(self) -> None:
        name = self._names[self.models.currentRow()]
        self._model = model = get_model(name or self._names[1])
        own = {f"{name}.{p.name}": p for p in model.parameters if p not in model.habits}
        self._keys = own if name else {habit.name: habit for habit in HABITS}
        none = "" if self._keys else " It has no parameters of its own."
        self.about.setText(model.summary + none if name else _ON_HABITS)
        self.form.clear()
        for key, parameter in self._keys.items():
            self._add(key, parameter)
        self._read()

    def _add(self, key: str, parameter: Parameter) -> None:
        """A row: how the parameter is treated, and the numbers that this needs."""
        form, title, usual = self.form, parameter.title, self._usual(parameter)
        setting = self._settings.get(key, usual)
        modes = _modes(parameter, self._model, list(self._keys.values()))
        ends = usual if isinstance(usual, tuple) else (parameter.low, parameter.high)
        mode, value = _HELD, parameter.default
        if isinstance(setting, tuple):
            mode, ends = _FITTED, setting
        elif isinstance(setting, str | bool) and setting in modes:
            mode = setting  # type: ignore[assignment]
        else:
            value = setting
        self._beside[key] = Label("to")
        value_box, low, high = (
            form.field(f"{key} {part}", f"{title}, {part}", line(), parameter.allowed)
            for part in ("value", "low", "high")
        )
        choice = Choice(modes, letters=16)
        choice.setFixedWidth(200)
        beside = (value_box, low, self._beside[key], high, Label())
        form.add(key, title, choice, parameter.meaning, beside)
        form.add_wide(meaning := Label(parameter.meaning, "small", wrap=True))
        meaning.setContentsMargins(0, 0, 0, PAD)
        texts = (each if isinstance(each, str) else f"{each:.12g}" for each in (value, *ends))
        keys = (f"{key} {part}" for part in ("value", "low", "high"))
        form.set_values({key: mode, **dict(zip(keys, texts, strict=True))})

    def _usual(self, parameter: Parameter) -> Any:
        """A range, a value, or `_FITTED` for a switch."""
        if parameter in self._choices.unknowable:
            return 0.0
        free = usual_free(parameter, self._model)
        return (free.bounds or _FITTED) if free else parameter.default

    def _read(self) -> None:
        """Take the settings from the form, and explain any bad one at its field."""
        typed, problems = self.form.values(), {}
        for key, parameter in self._keys.items():
            ranged = typed[key] == _FITTED and isinstance(parameter.default, float)
            for part, shown in (("value", typed[key] == _HELD), ("low", ranged), ("high", ranged)):
                self.form.fields[f"{key} {part}"].editor.setVisible(shown)
            self._beside[key].setVisible(ranged)
            self._settings.pop(key, None)
            try:
                setting = typed[key]
                if ranged:
                    setting = (_number(typed[f"{key} low"]), _number(typed[f"{key} high"]))
                elif setting == _HELD:
                    text = typed[f"{key} value"]
                    setting = text if isinstance(parameter.default, str) else _number(text)
            except UserError as error:
                problems[key] = str(error)
                continue
            if setting != self._usual(parameter):
                self._settings[key] = setting
        problems |= self._refusals()
        for key in self._keys:
            self.form.complain(key, problems.get(key, ""))
        self.problem.say(problems.get("", ""))
        for widget in (self.done_button, self.models):  # a mistake is never left out of sight
            widget.setEnabled(not problems)
        changed = {key.rpartition(".")[0] for key in self._settings}
        for index, name in enumerate(self._names):
            self.models.item(index).setFont(font(bold=name in changed))

    def _refusals(self) -> dict[str, str]:
        """What fitting itself would say of these rows, by key; under "" if it is of no one row."""
        keys = {parameter.name: key for key, parameter in self._keys.items()}
        settings = {key: self._settings[key] for key in self._keys if key in self._settings}
        found: dict[str, str] = {}
        while settings and "" not in found:
            try:
                candidates(self._choices, [self._model.name], settings)
                break
            except UserError as error:
                place = re.fullmatch(r"[\w-]+\.(\w+): (.*)", str(error))
                if place and (key := keys.get(place[1], "")) in settings:
                    found[key] = place[2][0].upper() + place[2][1:]
                    del settings[key]
                else:
                    found[""] = str(error)
        return found

    def _reset(self) -> None:
        self._settings.clear()
        self._show()

    def _finish(self) -> None:
        self.chosen.emit(dict(self._settings))
        self.accept()


def _modes(parameter: Parameter, model: Model, beside: Sequence[Parameter]) -> dict[Any, str]:
    """The ways to treat a parameter: fitted, held, held at an option, or tied to another."""
    usual = usual_free(parameter, model)
    if isinstance(parameter.default, bool) or parameter.options:
        options = parameter.options or (False, True)
        held = {option: f"Held at “{value_text(option)}”" for option in options}
        return {_FITTED: "Fitted", **held} if usual else held
    if not isinstance(parameter.default, float) or (parameter.structural and not usual):
        return {_HELD: "Held at"}
    others = [p for p in beside if p != parameter and isinstance(p.default, float)]
    ties = {p.name: f"Tied to {p.title}" for p in others if parameter not in HABITS}
    return {_FITTED: "Fitted from", _HELD: "Held at", **ties}


def _number(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        what = f"“{text[:20]}” is not a number. " if text.strip() else ""
        raise UserError(f"{what}Type a number such as 0.5.") from None
