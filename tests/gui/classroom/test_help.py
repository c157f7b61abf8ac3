from PySide6.QtCore import Qt

from tests.support import Puppet
from tiapp import models
from tiapp.gui.classroom.menu import Classroom
from tiapp.models.base import Model
from tiapp.version import VERSION


def test_f1_opens_the_current_model_and_the_list_reaches_the_rest(window, qtbot, press):
    press(Qt.Key.Key_F1)
    help_ = window.findChild(Classroom).help
    qtbot.waitUntil(help_.isActiveWindow)
    text = help_.page.toPlainText()
    assert text.startswith("Two-tier") and "here: transfer" in text
    for sentence in window.document.design.model.declaration.departures(
        window.document.design.model.values
    ):
        assert sentence in text
    titled = {model.title: model for model in map(models.get_model, models.model_names())}
    qtbot.keyClick(help_.contents, Qt.Key.Key_Home)
    qtbot.keyClick(help_.contents, Qt.Key.Key_Down)
    assert VERSION in help_.page.toPlainText()
    while titled:
        qtbot.keyClick(help_.contents, Qt.Key.Key_Down)
        model, text = titled.pop(help_.contents.currentItem().text()), help_.page.toPlainText()
        assert all(each.name in text and each.meaning in text for each in model.parameters)
        assert "##" not in text and "```" not in text


def test_keys_lists_workspaces_not_yet_visited(window, qtbot):
    window.commands["classroom.keys"].trigger()
    page = window.findChild(Classroom).help.page
    wanted = ("Run the cohort", "Play or pause", "Leave the presentation")
    qtbot.waitUntil(lambda: all(each in page.toPlainText() for each in wanted), timeout=20_000)
    assert window.current == "inspect"


def test_a_users_model_is_shown_as_text(window, monkeypatch):
    mine = Model(
        type("Mine", (Puppet,), {"title": "<b>x</b>", "help": "Uses <i>y</i> and **bold**."})
    )
    monkeypatch.setitem(models._added, mine.name, mine)
    help_ = window.findChild(Classroom).help
    help_.show_page(mine.title)
    assert help_.page.toPlainText().startswith("<b>x</b>")
    assert "Uses <i>y</i> and bold." in help_.page.toPlainText()
