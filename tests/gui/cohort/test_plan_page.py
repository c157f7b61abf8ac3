import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

import tiapp
from tiapp.design import load_design, with_cohort, with_settings
from tiapp.gui import dialogs
from tiapp.gui.workspaces.cohort.model_settings import ModelSettingsDialog

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(window, settle, qtbot):
    window.document.open(with_settings(load_design("first-look"), {"alpha": 0.5}))
    cohort = window.show_workspace("cohort")
    qtbot.mouseClick(cohort.modes, LEFT, pos=cohort.modes.tabRect(3).center())
    settle(cohort)
    return cohort.planning


def type_into(qtbot, editor, text):
    editor.selectAll()
    qtbot.keyClicks(editor, text)


def tick(qtbot, page, name):
    page.form.models.setCurrentItem(page.form.models.entry(name))
    qtbot.keyClick(page.form.models, Qt.Key.Key_Space)


def test_a_plan_is_made_saved_and_marked_out_of_date(
    page, window, qtbot, settle, monkeypatch, tmp_path
):
    tick(qtbot, page, "q-learning")
    type_into(qtbot, page.form.subjects, "2, 4")
    type_into(qtbot, page.form.scale, "1")
    page.form.pool.setValue(20)
    qtbot.mouseClick(page.form.run_button, LEFT)
    settle(page)
    design = window.document.design
    expected = tiapp.plan(design, ["rl-elo", "q-learning"], subjects=[2, 4], scale=[1], pool=20)
    assert page.headline.text() == expected.headline and not page.status.isVisible()
    assert len(page.charts.views) == 3 and page.power.text(0, "True model") == "RL-Elo"

    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: tmp_path)
    qtbot.mouseClick(page.save_button, LEFT)
    settle(window)
    assert pd.read_csv(tmp_path / "power.csv")["power"].tolist() == expected.power["power"].tolist()

    window.document.edit(with_cohort(design, agents=7), "Agents")
    assert not page.status.isVisible()
    window.document.edit(with_settings(design, {"alpha": 0.2}), "Alpha")
    assert page.status.text().startswith("Out of date")
    window.document.edit(design, "Back")
    assert not page.status.isVisible()
    type_into(qtbot, page.form.subjects, "3")
    assert page.status.text().startswith("Out of date")


def test_faults_are_named_and_a_plan_can_be_cancelled(page, qtbot, settle):
    qtbot.mouseClick(page.form.run_button, LEFT)
    settle(page)
    assert "two or more" in page.status.text()
    tick(qtbot, page, "q-learning")
    type_into(qtbot, page.form.subjects, "many")
    qtbot.mouseClick(page.form.run_button, LEFT)
    assert "not a number" in page.form.form.notes["subjects"].text() and not page.runner.busy
    type_into(qtbot, page.form.subjects, "200")
    qtbot.mouseClick(page.form.run_button, LEFT)
    qtbot.waitUntil(page.progress.isVisible)
    qtbot.mouseClick(page.progress.findChild(QPushButton), LEFT)
    settle(page)
    assert page.plan is None and page.status.text() == "The plan was cancelled."


def test_parameters_start_from_the_design(page, qtbot, settle):
    qtbot.mouseClick(page.form.settings_button, LEFT)
    dialog = page.findChild(ModelSettingsDialog)
    assert dialog.changes.text() == "Changed: RL-Elo."
    qtbot.mouseClick(dialog.reset_button, LEFT)
    qtbot.mouseClick(dialog.run_button, LEFT)
    settle(page)
    assert page.form.arguments()["set"]["rl-elo.alpha"] == 0.3
