"""The model's card: a slider for each number that is not swept."""

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider, QWidget

from tiapp.design import Design
from tiapp.gui.widgets import (
    Card,
    ElidedLabel,
    Label,
    ModelChooser,
    NumberBox,
    ParameterForm,
    column,
    plain_tip,
    row,
)
from tiapp.gui.workspaces.cohort.plans import is_number
from tiapp.models.base import Parameter, Value


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the panel."""
        event.ignore()


class SliderRow(QWidget):
    """The slider covers the useful range, and the box beside it takes any allowed value."""

    edited = Signal(str, object)

    def __init__(self, parameter: Parameter) -> None:
        super().__init__()
        self.parameter = parameter
        whole, default = isinstance(parameter.default, int), float(parameter.default)
        reach = max([4 * abs(default), *(2 * abs(float(v)) for v in parameter.grid)]) or 1
        low, high = max(parameter.low, -reach), min(parameter.high, reach)
        self._digits = 0 if whole else max(0, 2 - math.floor(math.log10(high - low or 1)))
        self._step = 10.0**-self._digits
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setRange(math.ceil(low / self._step), math.floor(high / self._step))
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box = NumberBox(
            parameter.low, parameter.high, whole, self._step * (1 if whole else 10)
        )
        self.box.setFixedWidth(92)
        for part in (self.slider, self.box):
            part.setAccessibleName(parameter.title)
            part.setAccessibleDescription(parameter.meaning)
        self.setToolTip(plain_tip(f"{parameter.meaning} {parameter.allowed}"))
        head = row(ElidedLabel(parameter.title), self.box)
        head.setStretch(0, 1)
        self.setLayout(column(head, self.slider, gap=2))
        self.slider.valueChanged.connect(self._slide)
        self.box.valueChanged.connect(self._report)

    def set_value(self, value: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.box.setValue(value)
            self.slider.setValue(min(round(value / self._step), self.slider.maximum()))

    def _slide(self, steps: int) -> None:
        self._report(round(steps * self._step, self._digits))

    def _report(self, value: float) -> None:
        self.edited.emit(self.parameter.name, type(self.parameter.default)(value))


class ModelCard(Card):
    edited = Signal(str, object)  # a parameter, or "model", and its new value

    def __init__(self) -> None:
        super().__init__("Model")
        self.sliders: dict[str, SliderRow] = {}
        self._shown: list[Parameter] | None = None
        self.chooser = ModelChooser()
        self.chooser.chosen.connect(self._choose)
        self.form = ParameterForm()
        self.form.edited.connect(self.edited)
        self._rows = column()
        self.problem = Label(role="error", wrap=True)
        self.departures = Label(role="small", wrap=True)
        self.body.addLayout(
            column(self.chooser, self.problem, self._rows, self.form, self.departures)
        )

    def set_design(self, design: Design) -> None:
        model, values, sweep = design.model.declaration, design.model.values, design.cohort.sweep
        self.chooser.set_model(model.name)
        self.problem.say("")
        free = [each for each in model.parameters if each.name not in sweep]
        if free != self._shown:
            self._show(free)
        for name, slider in self.sliders.items():
            slider.set_value(values[name])
        self.form.set_values(values)
        found = [f"• {each}" for each in (*model.departures(values), *design.departures)]
        self.departures.say("\n".join(["Departures from the paper", *found]) if found else "")

    def _show(self, parameters: list[Parameter]) -> None:
        self._shown = parameters
        for slider in self.sliders.values():
            slider.blockSignals(True)
            slider.hide()
            self._rows.removeWidget(slider)
            slider.deleteLater()
        sliding = [each for each in parameters if is_number(each) and not each.advanced]
        self.sliders = {each.name: SliderRow(each) for each in sliding}
        for slider in self.sliders.values():
            slider.edited.connect(self.edited)
            self._rows.addWidget(slider)
        self.form.set_parameters([each for each in parameters if each not in sliding])

    def _choose(self, name: Value) -> None:
        self.edited.emit("model", name)
