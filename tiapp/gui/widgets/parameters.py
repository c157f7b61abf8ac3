"""Forms generated from parameter declarations."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from tiapp.gui.theme import GAP, icon
from tiapp.gui.widgets.basics import Label, button, column, plain_tip, row
from tiapp.models import get_model, model_names
from tiapp.models.base import Model, Parameter, Value, Values


class NumberBox(QDoubleSpinBox):
    """A number with only the digits it needs. A decimal comma is read as a point."""

    def __init__(self, low: float, high: float, whole: bool = False, step: float = 1) -> None:
        super().__init__()
        self.setLocale(QLocale.c())
        self.setDecimals(0 if whole else 10)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setKeyboardTracking(False)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(84)

    def textFromValue(self, value: float) -> str:
        return f"{value:.10f}".rstrip("0").rstrip(".")

    def valueFromText(self, text: str) -> float:
        return super().valueFromText(self._tidied(text))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(self._tidied(text), position)[0], text, position

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a form must not change the numbers that pass under the pointer."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def _tidied(self, text: str) -> str:
        return text.replace(",", "." if self.decimals() else "")


class ParameterForm(QWidget):
    """A field for each parameter, with the advanced ones folded away while at their defaults."""

    edited = Signal(str, object)  # a name and its new value; never sent for `set_values`

    def __init__(self, parameters: Sequence[Parameter] = ()) -> None:
        super().__init__()
        self.fields: dict[str, QWidget] = {}
        self._parameters: dict[str, Parameter] = {}
        self._form = QFormLayout()
        self._form.setSpacing(GAP - 2)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        self.more = button("More parameters", role="quiet", icon_name="right")
        self.more.setCheckable(True)
        self.more.toggled.connect(self._fold)
        self.setLayout(column(self._form, row(self.more, None), gap=4))
        self.set_parameters(parameters)

    def set_parameters(self, parameters: Sequence[Parameter]) -> None:
        self._parameters = {}
        while self._form.rowCount():
            self._form.removeRow(0)
        self._parameters = {parameter.name: parameter for parameter in parameters}
        self.fields = {}
        for parameter in sorted(parameters, key=lambda each: each.advanced):
            field = self.fields[parameter.name] = self._field(parameter)
            field.setObjectName(parameter.name)
            field.setAccessibleName(parameter.title)
            field.setAccessibleDescription(parameter.meaning)
            field.setToolTip(plain_tip(_tip(parameter)))
            if isinstance(field, QCheckBox):
                self._form.addRow(field)
            else:
                label = Label(parameter.title)
                label.setToolTip(field.toolTip())
                self._form.addRow(label, field)
        for before, after in pairwise([self.more, *self.fields.values(), self.more]):
            self.setTabOrder(before, after)  # or new fields would come last in the whole window
        self.more.setVisible(any(parameter.advanced for parameter in parameters))
        self.set_values({})

    def values(self) -> dict[str, Value]:
        return {name: self._value(name) for name in self._parameters}

    def set_values(self, values: Values) -> None:
        """Show `values`, and the default of each parameter left out."""
        for name, field in self.fields.items():
            value = values.get(name, self._parameters[name].default)
            with QSignalBlocker(field):
                if isinstance(field, QCheckBox):
                    field.setChecked(bool(value))
                elif isinstance(field, QComboBox):
                    field.setCurrentIndex(field.findData(value))
                elif isinstance(field, QLineEdit):
                    field.setText(str(value))
                elif isinstance(field, NumberBox):
                    field.setValue(float(value))
        self._fold()

    def _field(self, parameter: Parameter) -> QWidget:
        default = parameter.default
        if isinstance(default, bool):
            box = QCheckBox(parameter.title)
            box.toggled.connect(self._report)
            return box
        if parameter.options:
            combo = QComboBox()
            for option in parameter.options:
                combo.addItem(option.replace("-", " ").replace("_", " "), option)
            combo.currentIndexChanged.connect(self._report)
            return combo
        if isinstance(default, str):
            line = QLineEdit()
            line.editingFinished.connect(self._report)
            return line
        whole = isinstance(default, int)
        size = abs(default) or min(parameter.high - parameter.low, 1.0) or 1.0
        step = 1 if whole else 10 ** math.floor(math.log10(size / 1.5))
        number = NumberBox(parameter.low, parameter.high, whole, step)
        number.valueChanged.connect(self._report)
        return number

    def _value(self, name: str) -> Any:
        field: Any = self.fields[name]
        if isinstance(field, QCheckBox):
            return field.isChecked()
        if isinstance(field, QComboBox):
            return field.currentData()
        if isinstance(field, QLineEdit):
            return field.text()
        return type(self._parameters[name].default)(field.value())

    def _report(self) -> None:
        name = self.sender().objectName()
        if name in self._parameters:
            self.edited.emit(name, self._value(name))

    def _fold(self) -> None:
        unfolded = self.more.isChecked()
        self.more.setIcon(icon("up" if unfolded else "right", spaced=True))
        for name, field in self.fields.items():
            parameter = self._parameters[name]
            usual = parameter.advanced and self._value(name) == parameter.default
            self._form.setRowVisible(field, unfolded or not usual)


def _tip(parameter: Parameter) -> str:
    default = parameter.default
    if isinstance(default, bool | str):
        return parameter.meaning
    bounds = f"From {parameter.low:,g} to {parameter.high:,g}; usually {default:,g}."
    return f"{parameter.meaning}\n{bounds}"


class ModelChooser(QComboBox):
    """Every model, by title. Only the current one is imported until the list is used."""

    chosen = Signal(str)  # by the user

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Model")
        self.setMaxVisibleItems(24)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(self._report)

    def set_model(self, name: str) -> None:
        if self.findData(name) < 0:
            self._add(name)
        self.setCurrentIndex(self.findData(name))

    def fill(self) -> None:
        """List every model, those given their knowledge last."""
        if self.count() < len(model_names()):
            current = self.currentData()
            self.clear()
            for name in sorted(model_names(), key=lambda each: get_model(each).pretrained):
                self._add(name)
            self.setCurrentIndex(self.findData(current))
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)

    def showPopup(self) -> None:
        self.fill()
        super().showPopup()

    def keyPressEvent(self, event: Any) -> None:
        self.fill()
        super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _add(self, name: str) -> None:
        model = get_model(name)
        self.addItem(model.title + (" (does not learn)" if model.pretrained else ""), name)
        self.setItemData(self.count() - 1, plain_tip(model.summary), Qt.ItemDataRole.ToolTipRole)

    def _report(self) -> None:
        self.chosen.emit(self.currentData())


class ModelForm(QWidget):
    """A model, its parameters and its departures from its paper.

    Answer `edited` with `set_model`, or with `problem.say` if the design cannot take the change.
    """

    edited = Signal(object)  # for `with_settings`: {"tau": 0.1}, or {"model": "ca3"}

    def __init__(self) -> None:
        super().__init__()
        self.name = ""
        self._model: Model | None = None
        self.chooser = ModelChooser()
        self.summary = Label(role="small", wrap=True)
        self.form = ParameterForm()
        self.problem = Label(role="error", wrap=True)
        self.departures = Label(role="warning", wrap=True)
        self.setLayout(column(self.chooser, self.summary, self.form, self.problem, self.departures))
        self.chooser.chosen.connect(self._choose)
        self.form.edited.connect(self._report)

    def set_model(self, name: str, values: Values) -> None:
        """Show a model without sending `edited`."""
        model = get_model(name)
        if model is not self._model:
            self.name, self._model = name, model
            self.summary.setText(model.summary)
            self.form.set_parameters(model.parameters)
        self.chooser.set_model(name)
        self.form.set_values(values)
        self.problem.say("")
        found = [f"• {each}" for each in model.departures(self.form.values())]
        self.departures.say("\n".join(["Departs from the paper:", *found]) if found else "")

    def _choose(self, name: str) -> None:
        self.chooser.set_model(self.name)
        if name != self.name:
            self.edited.emit({"model": name})

    def _report(self, name: str, value: Value) -> None:
        self.edited.emit({name: value})
