import os
import shutil
import subprocess
import sys

import PySide6
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from tests.gui.design.hands import LEFT, click, pick, press, retype, type_text
from tests.support import design_of
from tiapp.design import load_design, preset_names, save_design
from tiapp.gui import dialogs
from tiapp.gui.files.menu import FileMenu
from tiapp.gui.files.presets import PresetsDialog
from tiapp.gui.files.recovery import recovery_folder
from tiapp.gui.settings import data_folder


@pytest.fixture
def errors(monkeypatch):
    shown = []
    monkeypatch.setattr(dialogs, "show_error", lambda parent, error: shown.append(str(error)))
    return shown


@pytest.fixture
def saved(tmp_path):
    save_design(design_of({"trials": 7}, title="On disk"), path := tmp_path / "on disk.toml")
    return path


def set_trials(window, text):
    window.activateWindow()
    QApplication.processEvents()
    retype(window.show_workspace("design").phase_form.fields["trials"].editor, text)


def answer(window, button):
    """Click a button of the next message box."""

    def reply():
        click(QApplication.activeModalWidget().button(button))

    QTimer.singleShot(0, window, reply)


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    rest = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    point = QPointF if PySide6.__version_info__ >= (6, 12) else QPoint
    QApplication.sendEvent(window, QDragEnterEvent(point(9, 9), *rest))
    QApplication.sendEvent(window, QDropEvent(QPointF(9, 9), *rest))


def test_save_new_and_open_recent(window, qtbot, tmp_path, monkeypatch):
    path = tmp_path / "R&D 紅.toml"
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: path)
    set_trials(window, "150")
    press("Ctrl+S")
    type_text("0")
    assert window.document.dirty
    press("Ctrl+S", "Ctrl+N")
    assert (window.document.path, window.document.design.title) == (None, "Untitled design")
    pick(window.menu("File/Open recent"), "R&&D")
    qtbot.waitUntil(lambda: window.document.path == path)
    assert window.document.design.phases[0].trials == 1500
    assert not window.document.dirty


def test_closing_asks_and_a_save_that_does_not_happen_keeps_the_window(
    window, tmp_path, monkeypatch, errors
):
    set_trials(window, "150")
    answer(window, QMessageBox.StandardButton.Cancel)
    assert not window.close()
    for path in (None, tmp_path / "no such folder" / "a.toml"):
        monkeypatch.setattr(dialogs, "ask_save_path", lambda *_, path=path: path)
        answer(window, QMessageBox.StandardButton.Save)
        assert not window.close()
    assert "Cannot write" in errors[0]
    answer(window, QMessageBox.StandardButton.Discard)
    assert window.close()
    assert not list(recovery_folder().glob("*"))


def test_a_draft_with_a_problem_is_not_saved_over_a_good_file(window, qtbot, saved, errors):
    drop(window, saved)
    qtbot.waitUntil(lambda: window.document.path == saved)
    before = saved.read_bytes()
    retype(window.show_workspace("design").series.chains[0].editor, "A > B >")
    press("Ctrl+S")
    assert "needs a name" in errors[0]
    assert saved.read_bytes() == before and window.document.dirty


def test_a_broken_or_declined_file_leaves_the_work_alone(window, qtbot, saved, monkeypatch):
    set_trials(window, "150")
    monkeypatch.setattr(dialogs, "ask_unsaved", lambda *_: "cancel")
    monkeypatch.setattr(dialogs, "ask_open_path", lambda *_: saved)
    press("Ctrl+N", "Ctrl+O")
    qtbot.waitUntil(lambda: not window.findChild(FileMenu).loader.busy)
    saved.write_text('series = ["A > B')
    with qtbot.captureExceptions() as raised:
        drop(window, saved)
        qtbot.waitUntil(lambda: bool(raised))
    assert "cut short" in str(raised[0][1])
    assert window.document.design.phases[0].trials == 150


def test_a_file_changed_elsewhere_is_not_replaced_unasked(window, qtbot, saved, monkeypatch):
    drop(window, saved)
    qtbot.waitUntil(lambda: window.document.path == saved)
    set_trials(window, "150")
    save_design(design_of({"trials": 8}), saved)
    os.utime(saved, (0, 0))
    for agreed, trials in ((False, 8), (True, 150)):
        monkeypatch.setattr(dialogs, "confirm", lambda *_, agreed=agreed: agreed)
        press("Ctrl+S")
        assert load_design(saved).phases[0].trials == trials


def test_every_preset_is_shown_and_one_is_opened_from_the_keyboard(window, qtbot):
    window.resize(1024, 700)
    press("Ctrl+G")
    presets = window.findChild(PresetsDialog)
    qtbot.waitUntil(lambda: bool(presets.name) and presets.search.hasFocus(), timeout=20_000)
    assert presets.width() < 1024
    seen = set()
    for _ in preset_names():
        seen.add(presets.name)
        assert presets.description.text() and presets.source.text(), presets.name
        press("Down")
    assert seen == set(preset_names())
    type_text("treichler")
    press("Return")
    assert window.document.design == load_design("list-linking")


_CRASH = """
import os, sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from tests.gui.design.hands import retype
from tiapp.design.phases import new_design
from tiapp.gui.files.menu import FileMenu
from tiapp.gui.window import MainWindow

app = QApplication([])
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
window = MainWindow(new_design())
page = window.show_workspace("design")
window.show()
while not window.is_ready:
    app.processEvents()
retype(page.phase_form.fields["trials"].editor, "123")
retype(page.phase_form.fields["name"].editor, "Test")
retype(page.series.chains[0].editor, "A >")
copy = window.findChild(FileMenu).autosave.path
while not (copy.exists() and '["A >"]' in copy.read_text()):
    app.processEvents()
os._exit(1)
"""


def test_work_survives_a_crash_with_its_problems(open_window, request):
    command = [sys.executable, "-c", _CRASH, str(data_folder().parent)]
    subprocess.run(command, cwd=request.config.rootpath, timeout=60)
    window = open_window()
    offer = window.findChild(FileMenu).offer
    assert "Untitled design" in offer.label.text()
    assert not open_window().findChild(FileMenu).offer.isVisible()  # it is this window's to offer
    click(offer.restore_button)
    page = window.workspace("design")
    assert page.series.chains[0].editor.text() == "A >"
    assert page.phase_form.fields["trials"].value() == 123
    assert len(page.draft.problems) == 2 and window.document.dirty
    assert list(recovery_folder().glob("*.json")) == [window.findChild(FileMenu).autosave.path]


def test_work_kept_by_a_released_version_is_restored(open_window, request):
    recovery_folder().mkdir(parents=True)
    shutil.copy(request.config.rootpath / "tests/saved/format-1/unsaved.json", recovery_folder())
    window = open_window()
    click(window.findChild(FileMenu).offer.restore_button)
    page = window.workspace("design")
    assert page.series.chains[0].editor.text() == "A >"
    assert page.phase_form.fields["trials"].value() == 123


def test_two_windows_keep_their_work_apart(open_window, qtbot, monkeypatch):
    first, second = open_window(), open_window()
    set_trials(first, "111")
    set_trials(second, "222")
    qtbot.waitUntil(lambda: len(list(recovery_folder().glob("*.json"))) == 2)
    assert not open_window().findChild(FileMenu).offer.isVisible()
    monkeypatch.setattr(dialogs, "ask_unsaved", lambda *_: "discard")
    first.close()
    second.close_guards.clear()  # as when the session ends, with no chance to ask
    second.close()
    (recovery_folder() / "damaged.json").write_text('{"design"')
    click(open_window().findChild(FileMenu).offer.later_button)
    last = open_window()
    click(last.findChild(FileMenu).offer.restore_button)
    assert last.document.design.phases[0].trials == 222
    assert not last.findChild(FileMenu).offer.isVisible()


def test_an_untitled_design_is_named_by_the_first_save_that_works(
    window, tmp_path, monkeypatch, errors
):
    press("Ctrl+N")
    for name in ("no folder/lost.toml", "Six colours.toml", "copy.toml"):
        monkeypatch.setattr(dialogs, "ask_save_path", lambda *_, name=name: tmp_path / name)
        window.findChild(FileMenu).save_as()
    assert len(errors) == 1 and "Your work is still here" in errors[0]
    assert window.document.design == load_design(tmp_path / "Six colours.toml")
    assert window.document.design.title == "Six colours" and not window.document.dirty


def test_a_dropped_folder_or_several_tables_go_to_data(window, qtbot, tmp_path, saved, monkeypatch):
    opened, tables = [], [tmp_path / "ann.csv", tmp_path / "bo.ODS"]
    monkeypatch.setattr(window.workspace("data"), "open_file", opened.append)
    for paths in ([tmp_path], tables):
        drop(window, *paths)
        qtbot.waitUntil(lambda: not window.findChild(FileMenu).loader.busy)
    with qtbot.captureExceptions() as raised:
        drop(window, tables[0], saved)
        qtbot.waitUntil(lambda: bool(raised))
    assert "on disk.toml is a design. Only trials" in str(raised[0][1])
    assert opened == [tmp_path, tables]
