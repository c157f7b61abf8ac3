import pytest
from PySide6.QtCore import Qt

from tiapp.gui.widgets import ModelForm, ParameterForm
from tiapp.models import get_model, model_names
from tiapp.models.base import Parameter


@pytest.mark.parametrize("typed, value", [("0.25", 0.25), ("0,25", 0.25), (".5", 0.5)])
def test_numbers_are_read_as_people_type_them(qtbot, typed, value):
    qtbot.addWidget(form := ParameterForm([Parameter("rate", 0.1, "")]))
    field = form.fields["rate"]
    field.selectAll()
    with qtbot.waitSignal(form.edited) as edited:
        qtbot.keyClicks(field, typed)
        qtbot.keyClick(field, Qt.Key.Key_Return)
    assert edited.args == ["rate", value]


def test_every_models_form_holds_its_defaults_exactly(qtbot):
    qtbot.addWidget(form := ModelForm())
    with qtbot.assertNotEmitted(form.edited):
        for name in model_names():
            form.set_model(name, {})
            values, defaults = form.form.values(), get_model(name).defaults()
            assert values == defaults
            assert all(type(values[key]) is type(defaults[key]) for key in defaults)


def test_an_advanced_parameter_is_folded_away_only_at_its_default(qtbot):
    qtbot.addWidget(form := ParameterForm([Parameter("rate", 0.1, "", advanced=True)]))
    assert form.fields["rate"].isHidden()
    form.set_values({"rate": 0.2})
    assert not form.fields["rate"].isHidden()


def test_departures_are_shown(qtbot):
    qtbot.addWidget(form := ModelForm())
    form.set_model("two-tier", {})
    assert form.departures.isHidden()
    form.set_model("two-tier", {"on_reward": "transfer"})
    assert not form.departures.isHidden()
    assert "Equation 1" in form.departures.text()
