import logging
import threading

import pytest
from PySide6.QtCore import Qt

from tiapp import models
from tiapp.design import with_settings
from tiapp.engine import Session
from tiapp.gui import dialogs

MINE = """
from tests import support
class Mine(support.Puppet):
    def learn(self, board, choice, rewarded): ...
    def chanses(self): ...
"""


@pytest.fixture
def load(window, tmp_path, monkeypatch):
    def load(source):
        (tmp_path / "mine.py").write_text(source)
        window.commands["file.model"].trigger()

    monkeypatch.setattr(models, "_added", {})
    monkeypatch.setattr(dialogs, "ask_open_path", lambda *_: tmp_path / "mine.py")
    return load


def test_what_is_logged_of_a_model_stays_until_it_is_mended_or_closed(qtbot, window, load):
    label = window.log.label
    load(MINE)
    qtbot.waitUntil(lambda: window.inspection.player.scene.run.model.name == "mine")
    qtbot.waitUntil(lambda: "makes `letters` a list" in label.text())
    assert "Did you mean `chances`?" in label.text() and "Loaded mine" in window.caption.text()
    load(MINE.replace("def chanses(self): ...", "..."))
    qtbot.waitUntil(lambda: "makes `letters` a list" in label.text())
    assert "chanses" not in label.text()
    qtbot.mouseClick(window.log.close_button, Qt.MouseButton.LeftButton)
    assert not window.log.isVisible()


def test_a_long_line_is_shown_whole_and_once(qtbot, window):
    label, line = window.log.label, "<b>word</b> " * 35 + "end"
    for _ in range(2):
        logging.getLogger("tiapp").warning(line)
    qtbot.waitUntil(lambda: label.visibleRegion().boundingRect() == label.rect())
    assert label.text() == line
    assert label.height() >= label.heightForWidth(label.width()) > label.fontMetrics().height()
    assert window.size().toTuple() == (1280, 720)


@pytest.mark.parametrize("model", ["mine", "q-learning"])
def test_a_session_is_made_in_the_background_and_the_wait_shows(
    qtbot, window, load, monkeypatch, model
):
    threads, compiled = [], threading.Event()

    def slow_session(*arguments):
        threads.append(threading.current_thread())
        compiled.wait(10)
        return Session(*arguments)

    monkeypatch.setattr("tiapp.gui.state.scene_source.Session", slow_session)
    inspect = window.workspace("inspect")
    if model == "mine":
        load(MINE)
    else:
        window.inspection.edit(with_settings(window.document.design, model=model), "Change model")
    qtbot.waitUntil(lambda: inspect.transport.progress.isVisible() and inspect.message.isVisible())
    assert inspect.message.text().startswith("Preparing")
    compiled.set()
    qtbot.waitUntil(inspect.wide.isVisible)
    assert window.inspection.scenes[0].run.model.name == model
    assert threads and threading.main_thread() not in threads


def test_what_if_offers_the_edits_of_a_reloaded_model(qtbot, window, load):
    load(MINE)
    window.commands["inspect.what-if"].trigger()
    panel = window.workspace("inspect").what_if
    qtbot.waitUntil(panel.isEnabled)
    load(f"import tiapp{MINE}    @tiapp.edit('Forget')\n    def forget(self): ...\n")
    qtbot.waitUntil(lambda: panel.kind.findText("Forget") >= 0)


def test_an_empty_strip_draws_no_complaint_from_qt(window, qtlog):
    window.grab()
    assert not [each for each in qtlog.records if "Negative sizes" in each.message]
