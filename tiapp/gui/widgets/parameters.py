"""Forms generated from a model's declaration."""

import math
from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from tiapp.gui.widgets.basics import Label, column, plain_tip
from tiapp.gui.widgets.editors import Choice, NumberBox, Slider, line
from tiapp.gui.widgets.form import Form
from tiapp.models import get_model, model_names
from tiapp.models.base import Parameter, Value, Values


class ParameterForm(Form):
    """A field for each parameter. With `sliders`, each number that is not advanced has one too."""

    def __init__(self, parameters: Sequence[Parameter] = (), sliders: bool = False) -> None:
        super().__init__(more="More parameters")
        self.rows.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        self.rows.setHorizontalSpacing(4)
        self._with_sliders = sliders
        self.set_parameters(parameters)

    def set_parameters(self, parameters: Sequence[Parameter]) -> None:
        """Show these parameters, at their defaults."""
        self.clear()
        self.parameters = parameters
        self.sliders: dict[str, Slider] = {}
        for each in parameters:
            editor, tip = _editor(each), each.meaning
            if isinstance(editor, NumberBox):
                tip += f"\nFrom {each.low:,g} to {each.high:,g}; usually {each.default:,g}."
            self.add(
                each.name, each.title, editor, tip, usual=each.default if each.advanced else None
            )
            if self._with_sliders and isinstance(editor, NumberBox) and not each.advanced:
                reach = max(2 * abs(float(value)) for value in (2 * each.default, *each.grid))
                self.sliders[each.name] = Slider(editor, reach or 1)
                self.add_wide(self.sliders[each.name])
        self.set_values({each.name: each.default for each in parameters})


def _editor(parameter: Parameter) -> QWidget:
    default = parameter.default
    if isinstance(default, bool):
        return QCheckBox()
    if parameter.options:
        words = {each: each.replace("-", " ").replace("_", " ") for each in parameter.options}
        return Choice(words, letters=min(max(map(len, words)) * 2 // 3, 12))
    if isinstance(default, str):
        return line()
    whole = isinstance(default, int)
    size = abs(default) or min(parameter.high - parameter.low, 1.0) or 1.0
    step = 1 if whole else 10 ** math.floor(math.log10(size / 1.5))
    return NumberBox(parameter.low, parameter.high, whole, step)


class Departures(Label):
    """The ways in which a model or a design departs from its paper."""

    def __init__(self) -> None:
        super().__init__(role="warning", wrap=True)

    def show_all(self, sentences: Sequence[str]) -> None:
        self.say("\n• ".join(["Departs from the paper:", *sentences]) if sentences else "")


class ModelChooser(Choice):
    """Every model, by title. Only the current one is imported until the list is used."""

    chosen = Signal(str)  # by the user

    def __init__(self) -> None:
        super().__init__(name="Model", letters=12)
        self.activated.connect(self._report)

    def set_model(self, name: str) -> None:
        self._list(list(self.options) if name in self.options else [name], name)

    def fill(self) -> None:
        """List every model, with those that do not learn last."""
        self._list(sorted(model_names(), key=lambda m: get_model(m).pretrained), self.currentData())

    def showPopup(self) -> None:
        self.fill()
        super().showPopup()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.fill()
        super().keyPressEvent(event)

    def _list(self, names: Sequence[str], current: str) -> None:
        models = [get_model(name) for name in names]
        self.offer(
            {m.name: m.title + (" (does not learn)" if m.pretrained else "") for m in models},
            current,
        )
        for index, model in enumerate(models):
            self.setItemData(index, plain_tip(model.summary), Qt.ItemDataRole.ToolTipRole)

    def _report(self) -> None:
        self.chosen.emit(self.currentData())


class ModelForm(QWidget):
    """A model, its parameters and its departures from its paper.

    Answer `edited` with `set_model`, or with `problem.say` if the design cannot take the change.
    """

    edited = Signal(object)  # for `with_settings`: {"tau": 0.1}, or {"model": "ca3"}

    def __init__(self, sliders: bool = False) -> None:
        super().__init__()
        self.name = ""
        self.chooser = ModelChooser()
        self.summary = Label(role="small", wrap=True)
        self.form = ParameterForm(sliders=sliders)
        self.problem = Label(role="error", wrap=True)
        self.departures = Departures()
        self.setLayout(column(self.chooser, self.summary, self.form, self.problem, self.departures))
        self.chooser.chosen.connect(self._choose)
        self.form.edited.connect(self._report)

    def set_model(
        self, name: str, values: Values, departures: Sequence[str] = (), swept: Collection[str] = ()
    ) -> None:
        """Show a model, less its `swept` parameters, and list the design's `departures` too."""
        self.name, model = name, get_model(name)
        parameters = tuple(each for each in model.parameters if each.name not in swept)
        if parameters != self.form.parameters:
            self.form.set_parameters(parameters)
        values = {**model.defaults(), **values}
        self.chooser.set_model(name)
        self.summary.setText(model.summary)
        self.form.set_values(values)
        self.problem.say("")
        self.departures.show_all([*model.departures(values), *departures])

    def _choose(self, name: str) -> None:
        self.chooser.set_model(self.name)
        if name != self.name:
            self.edited.emit({"model": name})

    def _report(self, name: str, value: Value) -> None:
        self.edited.emit({name: value})
