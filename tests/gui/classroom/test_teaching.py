import threading
from itertools import combinations

import pytest
from PySide6.QtCore import QRectF, Qt

from tiapp.gui import dialogs
from tiapp.gui.classroom.menu import Classroom
from tiapp.gui.state.scene import Beat
from tiapp.gui.state.scene_source import SceneSource
from tiapp.lessons import lesson_names

Key, CLICK = Qt.Key, Qt.MouseButton.LeftButton
LESSON = """
title = "<b>Mine</b>"
runs.a = { from = "bryson2007-exp3-de" }
[[steps]]
title = "Begin"
text = "Trial {n}"
trial = 3
page = "Accuracy"
tested = "triads"
facts.n = { measure = "trial", equals = 4 }
[[steps]]
title = "Tell"
text = "In beats"
trial = 11
beats = true
[[steps]]
title = "Play"
text = "On"
trial = "P1"
play_from = 41
"""


@pytest.fixture
def teach(window, qtbot, tmp_path, monkeypatch):
    def teach(text=LESSON):
        (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        monkeypatch.setattr(dialogs, "ask_open_path", lambda *_: path)
        window.commands["classroom.open"].trigger()
        classroom = window.findChild(Classroom)
        qtbot.waitUntil(lambda: not classroom.guide.runner.busy)
        qtbot.waitUntil(lambda: not window.inspection.player.seek_task.busy)
        return classroom

    return teach


def test_a_lesson_drives_inspect_and_leaves_the_design_alone(window, teach, qtbot, press):
    inspect, design = window.workspace("inspect"), window.document.design
    inspect.player.go_to(20)
    strip, player = teach().strip, inspect.player
    assert strip.picture.view == "If tested now: triads" and not inspect.isVisible()
    qtbot.mouseClick(strip.explore, CLICK)
    assert (player.trial, inspect.wide.pages.tabs.current) == (3, "Accuracy")
    assert inspect.wide.tested.kinds.currentIndex() == 1
    assert strip.caption.words.text == "Trial 3"
    assert strip.caption.words.warning.endswith("“n” is 3, but should be 4.")
    for beat in Beat:
        qtbot.mouseClick(strip.next, CLICK)
        assert (player.trial, strip.picture.panels[0].board.scene.beat) == (11, beat)
    press(Key.Key_PageDown)
    assert player.trial == 41
    qtbot.waitUntil(lambda: player.trial == 43)
    press(Key.Key_PageUp)
    assert (player.trial, player.scene.beat) == (11, Beat.LEARN)
    press(Key.Key_PageDown, 5)  # the second cuts the playing short, and the last step holds
    assert (player.trial, strip.next.text()) == (43, "Finish")
    qtbot.mouseClick(strip.next, CLICK)
    assert not strip.isVisible() and not window.document.dirty
    qtbot.waitUntil(lambda: player.trial == 20)
    assert window.inspection.design is design


def test_a_lesson_goes_on_in_full_screen(window, teach, qtbot, press):
    classroom = teach()
    qtbot.mouseClick(classroom.strip.present, CLICK)
    stage = classroom.stage
    assert (stage.title.text(), stage.picture.panels[0].view) == (
        "<b>Mine</b>",
        "If tested now: triads",
    )
    press(Key.Key_PageDown)
    assert stage.caption.words.text == "In beats"
    press(Key.Key_PageDown)
    assert "It attended to C" in stage.caption.words.text
    press(Key.Key_Escape)
    assert classroom.strip.isVisible() and classroom.strip.caption.beat == Beat.ATTEND


def test_a_step_that_cannot_be_run_says_why(window, teach, monkeypatch):
    errors = []
    monkeypatch.setattr(dialogs, "show_error", lambda parent, error: errors.append(str(error)))
    classroom = teach(LESSON.replace("trial = 11", "trial = 900"))
    assert errors == ["<b>Mine</b>, step 2: there is no trial 900: the run ends at 417."]
    assert not (classroom.teaching or window.inspection.visiting)


@pytest.mark.parametrize("name", [name for name in lesson_names() if "context" not in name])
def test_each_step_fits_a_projector_and_shows_what_it_highlights(window, qtbot, project, name):
    window.commands[f"classroom.lesson.{name}"].trigger()
    classroom = window.findChild(Classroom)
    guide, stage = classroom.guide, classroom.stage
    window.commands["classroom.present"].trigger()
    project(window)
    qtbot.waitUntil(lambda: not guide.runner.busy, timeout=120_000)
    for index, slide in enumerate(guide.slides):
        guide.go_to(index, whole=True)
        qtbot.waitUntil(lambda: not stage.picture.busy, timeout=120_000)
        missing = [n for n in slide.step.highlight if not stage.picture.spotlight.places(n)]
        assert not missing, slide.title
        stage.caption.say(guide.words)
        assert stage.caption.fitted_size() >= 0.9 * stage.caption.scale, slide.title
    assert window.size().toTuple() == (1024, 768)


def test_a_lesson_closes_the_strip_of_notes_and_never_enlarges_the_window(window, teach, qtbot):
    window.log.add("An old note.")
    strip = teach().strip
    assert window.log.isHidden() and strip.picture.isVisible()
    for each in (strip.edit, strip.explore, strip.explore):
        qtbot.mouseClick(each, CLICK)
    window.show_workspace("design")
    window.show_workspace("inspect")
    assert window.size().toTuple() == (1280, 720)


def test_the_speaker_sees_the_notes_and_the_clicker_works_from_them(window, teach, qtbot, press):
    classroom = teach(LESSON.replace('text = "In beats"', 'text = "In beats"\nnotes = "Pause."'))
    press(Key.Key_F5)
    press(Key.Key_S)
    notes = classroom.stage.notes
    assert (notes.isVisible(), notes.coming.text()) == (True, "Next: Tell")
    notes.activateWindow()
    qtbot.waitUntil(notes.isActiveWindow)
    press(Key.Key_PageDown)
    assert notes.notes.text() == "Pause."
    assert "Pause" not in classroom.stage.caption.accessibleDescription()
    press(Key.Key_Escape)
    assert not (notes.isVisible() or classroom.presenting)


@pytest.mark.parametrize("turn", ["watch", "new", "edit"])
def test_turning_to_ones_own_design_ends_the_lesson(window, teach, qtbot, turn):
    classroom, page = teach(), window.show_workspace("design")
    assert classroom.teaching and not classroom.strip.isVisible()
    assert not window.commands["classroom.next"].isEnabled()  # Page Down is the table's
    actions = {"new": window.commands["file.new"].trigger, "edit": page.items.add}
    actions.get(turn, page.try_button.click)()
    assert window.show_workspace("inspect").inspection.design is window.document.design
    assert not (classroom.teaching or classroom.strip.isVisible())


def test_a_step_on_its_way_shows_no_other_run_and_leaves_the_user_where_they_are(window, qtbot):
    classroom = window.findChild(Classroom)
    window.commands["classroom.present"].trigger()
    classroom.teach("2-triads")
    assert not classroom.stage.picture.panels[0].isVisible()
    window.show_workspace("design")
    qtbot.waitUntil(lambda: classroom.guide.slide is not None, timeout=120_000)
    assert window.current == "design"
    assert window.show_workspace("inspect").inspection.design is classroom.guide.slide.design
    classroom.leave()
    assert classroom.strip.isVisible()


def test_finish_goes_back_to_the_start_page_that_began_the_lesson(window, teach, qtbot):
    window.show_workspace("start")
    classroom = teach()
    classroom.guide.go_to(2, whole=True)
    qtbot.mouseClick(classroom.strip.next, CLICK)
    assert window.current == "start" and not classroom.teaching


def test_notes_stay_above_the_presentation(window, teach, press):
    classroom = teach()
    press(Key.Key_F5)
    press(Key.Key_S)
    notes = classroom.stage.notes
    assert notes.isVisible() and notes.windowType() == Qt.WindowType.Dialog


def test_a_highlight_stays_within_the_view_that_redraws_it(teach, qtbot):
    picture = teach(
        LESSON.replace('tested = "triads"', 'highlight = ["D"]').replace("Accuracy", "Board")
    ).strip.picture
    qtbot.waitUntil(lambda: bool(picture.spotlight.places("D")))
    stack, row = picture.panels[0].stack, max(picture.spotlight.places("D"), key=QRectF.left)
    left = stack.mapTo(picture, stack.rect().topLeft()).x()
    assert left + 2 <= row.left() and row.right() <= left + stack.width() - 2


def test_an_item_is_highlighted_where_it_stands_on_the_board(teach, qtbot):
    names = 'highlight = ["A", "B", "C", "D", "E"]'
    picture = teach(LESSON.replace('tested = "triads"', names).replace("Accuracy", "Board"))
    picture = picture.strip.picture
    picture.repaint()
    board = picture.panels[0].board
    area = QRectF(board.rect()).translated(board.mapTo(picture, board.rect().topLeft()))
    marks = {p.x(): n for n in "ABCDE" for p in picture.spotlight.places(n) if area.contains(p)}
    moment = board.scene.moment
    assert [marks[x] for x in sorted(marks)] == [moment.names[item] for item in moment.board]


def test_the_words_and_the_playing_wait_for_the_picture(teach, qtbot, monkeypatch):
    later = '[[steps]]\ntitle = "Later"\ntext = ""\nrun = "b"\ntrial = 9\nplay_from = 2'
    classroom = teach(LESSON.replace("[[", 'runs.b = { from = "bryson2007-exp1" }\n[[', 1) + later)
    guide, strip = classroom.guide, classroom.strip
    released, scene = threading.Event(), SceneSource.scene
    monkeypatch.setattr(SceneSource, "scene", lambda *given: released.wait(20) and scene(*given))
    guide.go_to(3)
    assert strip.caption.words.title == "Begin" and strip.picture.shows_agents
    qtbot.waitUntil(lambda: strip.caption.words.title == "One moment…")
    assert not strip.picture.shows_agents
    released.set()
    qtbot.waitUntil(lambda: strip.caption.words.title == "Later")
    board = strip.picture.panels[0].board
    assert board.scene.run.source is guide.slide.design and board.scene.trial < 9
    qtbot.waitUntil(lambda: board.scene.trial == 9)


@pytest.mark.parametrize(("count", "least"), [(26, 60), (64, 40)])
def test_a_long_series_is_drawn_in_rows(teach, qtbot, count, least):
    names = [f"i{number}" for number in range(count)]
    run = f'{{ series = ["{" > ".join(names)}"], phases = [{{ name = "T", trials = 1 }}] }}'
    text = f'title = "Long"\nruns.a = {run}\n[[steps]]\ntitle = "All"\ntext = ""\npage = "Series"'
    series = teach(text).strip.picture.panels[0].series
    qtbot.waitUntil(lambda: series.isVisible() and bool(series.places("i0")))
    tokens = [series.places(name)[0] for name in names]
    assert tokens == sorted(tokens, key=lambda token: (token.y(), token.x()))
    assert all(t.width() > least and series.rect().contains(t.toRect()) for t in tokens)
    assert not any(a.intersects(b) for a, b in combinations(tokens, 2))
