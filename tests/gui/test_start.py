"""The start page, and returning to the last work."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFileOpenEvent

from tiapp.design import changed, load_design, save_design
from tiapp.gui import dialogs
from tiapp.gui.classroom.menu import Classroom
from tiapp.gui.files.menu import FileMenu
from tiapp.gui.files.presets import PresetsDialog
from tiapp.gui.last_work import START_PRESET
from tiapp.gui.settings import settings
from tiapp.gui.theme import theme
from tiapp.lessons import lesson_names, lesson_title


@pytest.fixture
def mine(tmp_path):
    save_design(changed(load_design("short-class"), title="Mine"), path := tmp_path / "mine.toml")
    return path


@pytest.fixture
def start(open_window, qtbot):
    window = open_window(START_PRESET)
    qtbot.keySequence(window, "Alt+Home")
    assert window.current == "start"
    return window.workspace("start")


def click(qtbot, start, name):
    (control,) = [each for each in start.tiles + start.links if name in each.accessibleName()]
    qtbot.mouseClick(control, Qt.MouseButton.LeftButton)


def place(window):
    return window.current, window.document.design.title


def test_a_first_launch_shows_the_start_page_and_builds_nothing_else(launched):
    assert launched(None, lambda w: (w.current, w.pages.count())) == ("start", 1)
    tabs = launched(None, lambda w: w.current == "start" and w.switcher.tabRect(4).width())
    assert tabs > 0


def test_enter_starts_the_first_lesson(start, qtbot):
    qtbot.keyClick(start.focusWidget(), Qt.Key.Key_Return)
    assert start.shell.findChild(Classroom).guide.lesson.title == lesson_title(lesson_names()[0])


def test_the_arrows_reach_watch_and_it_plays_at_once(start, qtbot):
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Space):
        qtbot.keyClick(start.focusWidget(), key)
    player = start.shell.inspection.player
    qtbot.waitUntil(lambda: player.trial >= 1)
    assert player.playing and start.shell.current == "inspect"
    story = start.shell.workspace("inspect").wide.story
    story.departures_button.menu().aboutToShow.emit()
    assert story.departures_button.isVisible() and "Kumaran" in story.departures.text()


def test_watching_ends_a_lesson(start, qtbot):
    click(qtbot, start, "Learn")
    assert not start.shell.switcher.hasFocus()
    start.shell.show_workspace("start")
    click(qtbot, start, "Watch")
    assert not start.shell.findChild(Classroom).teaching and start.shell.inspection.player.playing


def test_watching_leaves_unsaved_work_alone(start, qtbot):
    start.document.edit(edited := changed(start.document.design, title="Mine"), "Change the title")
    click(qtbot, start, "Watch")
    assert start.shell.inspection.design == load_design(START_PRESET)
    assert start.document.design == edited and start.document.dirty


def test_try_it_offers_the_short_experiment(start, qtbot):
    click(qtbot, start, "Try it")
    subject = start.shell.findChild(Classroom).subject
    assert subject.isVisible()
    assert subject.experiment.design.title == load_design("short-class").title


def test_design_and_open_leave_the_start_page(start, qtbot, monkeypatch, mine):
    click(qtbot, start, "Design")
    assert start.shell.current == "design"
    start.shell.show_workspace("start")
    monkeypatch.setattr(dialogs, "ask_open_path", lambda *_: mine)
    click(qtbot, start, "Open")
    qtbot.waitUntil(lambda: place(start.shell) == ("inspect", "Mine"))


def test_the_page_fits_at_every_size_and_after_a_change_of_theme(start, qtbot):
    for size in ((2560, 1400), (1024, 700)):
        start.shell.resize(*size)
        qtbot.waitUntil(lambda size=size: start.width() == size[0])
        qtbot.wait(20)
        for part in (start.title, start.picture, *start.tiles, *start.links):
            assert part.visibleRegion().boundingRect() == QRect(0, 0, *part.size().toTuple())
        title = start.title.font().pixelSize()
        theme().set_mode("dark" if size[0] > 2000 else "light")
        assert start.title.font().pixelSize() == title


def test_a_hidden_workspace_does_not_widen_the_start_page(start, qtbot):
    start.shell.workspace("design")
    qtbot.wait(20)
    assert start.shell.minimumSizeHint().width() < 600


@pytest.mark.parametrize("name", ["design", "cohort"])
def test_a_launch_returns_to_the_file_and_the_workspace(launched, mine, name):
    launched(mine, lambda window: window.is_ready and window.show_workspace(name))
    assert launched(None, lambda w: (*place(w), w.document.path)) == (name, "Mine", mine)
    assert launched("seven-items", place) == ("inspect", load_design("seven-items").title)


def test_a_launch_returns_to_the_trials_in_data(launched, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "saved/format-1/results", folder := tmp_path / "a")

    def files(window):
        return window.current == "data" and window.workspace("data").files

    assert (
        launched(folder / "trials.csv", files) == launched(None, files) == [folder / "trials.csv"]
    )


def test_a_launch_returns_to_a_preset_and_its_trial(start, qtbot, launched):
    click(qtbot, start, "Ready-made")
    presets = start.shell.findChild(PresetsDialog)
    qtbot.waitUntil(presets.open_button.isEnabled, timeout=30_000)
    chosen = presets.designs[presets.name]
    qtbot.mouseClick(presets.open_button, Qt.MouseButton.LeftButton)
    start.shell.inspection.player.go_to(7)
    start.shell.close()
    assert launched(None, lambda w: w.inspection.player.trial == 7 and place(w)) == (
        "inspect",
        chosen.title,
    )


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: path.unlink(), "no longer there"),
        (lambda path: path.write_text("series = ["), "not valid TOML"),
    ],
)
def test_lost_work_gives_a_word_once_and_the_start_page(launched, mine, spoil, words):
    launched(mine, place)
    spoil(mine)
    current, note = launched(None, lambda window: (window.current, window.log.label.text()))
    assert current == "start" and "mine.toml" in note and words in note
    assert launched(None, lambda w: (w.current, w.log.label.text())) == ("start", "")


@pytest.mark.parametrize("saved", ["junk", ["a", "b"], ["first-look", "gone", "0"], 3])
def test_damaged_settings_give_the_start_page(launched, saved):
    settings().setValue("last_work", saved)
    assert launched(None, place)[0] == "start"


def test_unsaved_work_is_offered_above_the_last_work(launched, mine):
    def edit(window):
        window.document.edit(changed(window.document.design, title="Unsaved"), "Change the title")
        return window.is_ready

    def restore(window):
        if menu := window.findChild(FileMenu):
            assert menu.offer.isVisible() and place(window) == ("inspect", "Mine")
            menu.offer.restore_button.click()
            return place(window)
        return None

    launched(mine, edit)  # which closes without asking, as a crash would
    assert launched(None, restore) == ("design", "Unsaved")


@pytest.mark.parametrize("running", [False, True])
def test_a_design_opened_from_the_finder_is_shown(launched, qapp, mine, running):
    events = [QFileOpenEvent(str(mine))]

    def look(window):
        if events and window.is_ready == running:
            qapp.sendEvent(qapp, events.pop())
        return place(window) == ("inspect", "Mine")

    assert launched(None, look)
