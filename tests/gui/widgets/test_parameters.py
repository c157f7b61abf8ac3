import pytest
from PySide6.QtCore import QPoint, Qt

from tiapp.gui.widgets import ModelForm, ParameterForm
from tiapp.models import get_model, model_names
from tiapp.models.base import Parameter


@pytest.mark.parametrize("typed, value", [("0.25", 0.25), ("0,25", 0.25), (".5", 0.5)])
def test_numbers_are_read_as_people_type_them(qtbot, typed, value):
    qtbot.addWidget(form := ParameterForm([Parameter("rate", 0.1, "")]))
    field = form.fields["rate"].editor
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
    assert form.fields["rate"].editor.isHidden()
    form.set_values({"rate": 0.2})
    assert not form.fields["rate"].editor.isHidden()


def test_departures_are_shown(qtbot):
    qtbot.addWidget(form := ModelForm())
    form.set_model("two-tier", {})
    assert form.departures.isHidden()
    form.set_model("two-tier", {"on_reward": "transfer"})
    assert not form.departures.isHidden()
    assert "Equation 1" in form.departures.text()


def test_a_slider_and_its_box_follow_each_other(qtbot):
    qtbot.addWidget(form := ParameterForm([Parameter("rate", 0.1, "")], sliders=True))
    slider, edits = form.sliders["rate"], []
    form.edited.connect(lambda *edit: edits.append(edit))
    qtbot.keyClick(slider, Qt.Key.Key_Right)
    assert edits == [("rate", 0.101)] and form.values() == {"rate": 0.101}
    form.set_values({"rate": 0.9})
    assert slider.value() == slider.maximum()
    assert len(edits) == 1 and form.values() == {"rate": 0.9}


def test_tab_goes_down_the_form_after_its_model_has_changed(qtbot):
    qtbot.addWidget(form := ModelForm(sliders=True))
    form.show()
    form.activateWindow()
    qtbot.waitUntil(form.isActiveWindow)
    for name in ("rl-elo", "two-tier"):
        form.set_model(name, {})
    qtbot.mouseClick(form.form.more, Qt.MouseButton.LeftButton)
    qtbot.wait(1)
    form.chooser.setFocus()
    heights = []
    for _ in range(len(form.form.fields) + len(form.form.sliders) + 1):
        qtbot.keyClick(form.focusWidget(), Qt.Key.Key_Tab)
        heights.append(form.focusWidget().mapTo(form, QPoint()).y())
    assert heights == sorted(set(heights))
