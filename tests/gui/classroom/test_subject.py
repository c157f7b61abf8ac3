import itertools
import re

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLabel

import tiapp
from tests.support import design_of
from tiapp.data.importing import read_trials
from tiapp.design import load_design
from tiapp.gui import dialogs
from tiapp.gui.classroom.menu import Classroom
from tiapp.gui.classroom.participant import stimulus_view as stimulus_view
from tiapp.gui.classroom.participant.patterns import disguised, patterns
from tiapp.gui.settings import settings
from tiapp.participants.session import ParticipantSession

Key, CLICK = Qt.Key, Qt.MouseButton.LeftButton
LONG = 120_000
DESIGN = design_of(
    {"trials": 20, "until": {"correct": 4, "of": 4}}, {"sets": "triads", "trials": 3}
)


@pytest.fixture
def sit(open_window, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(stimulus_view, "CROSS_MS", 0)
    monkeypatch.setattr(stimulus_view, "FEEDBACK_MS", 0)
    settings().setValue("subjects", str(tmp_path / "class"))

    def sit(design=DESIGN, name=""):
        window = open_window(design)
        window.commands["classroom.subject"].trigger()
        dialog = window.findChild(Classroom).subject
        qtbot.waitUntil(dialog.isActiveWindow)
        qtbot.keyClicks(dialog.name, name)
        qtbot.keyClick(dialog.name, Key.Key_Return)
        qtbot.waitUntil(lambda: not dialog.runner.busy, timeout=LONG)
        return dialog

    return sit


@pytest.fixture
def board_of(qtbot):
    def board_of(dialog):
        qtbot.waitUntil(lambda: dialog.stimulus_view.showing is stimulus_view.Showing.BOARD)
        return dialog.stimulus_view.board

    return board_of


def test_a_person_does_the_design_and_is_shown_beside_a_model(sit, board_of, qtbot, press):
    dialog = sit(name="=1+1")
    for trial in range(1, 8):
        board = board_of(dialog)
        best = board.index(min(board))
        if trial == 2:
            qtbot.wait(60)
        if trial % 2:
            keys = [Key.Key_Left, *[Key.Key_Down] * (len(board) == 3), Key.Key_Right]
            press(keys[best])
        else:
            qtbot.mouseClick(
                dialog.stimulus_view,
                CLICK,
                pos=dialog.stimulus_view.places()[best].center().toPoint(),
            )
        assert len(pd.read_csv(dialog.session.path)) == trial  # saved as they come
    trials = read_trials(dialog.session.path)
    assert (trials.agents, trials.series.names) == (("=1+1",), tuple("ABCDE"))
    assert trials.table["correct"].tolist() == [1] * 7
    assert trials.table["rewarded"].isna().tolist() == [False] * 4 + [True] * 3
    assert trials.latency[1] >= 0.05

    results, window = dialog.results, dialog.parent()
    qtbot.waitUntil(results.isVisible)
    qtbot.waitUntil(lambda: not (results.runner.busy or results.gallery.runner.busy), timeout=LONG)
    names = [trace.name for trace in results.gallery.page.charts["pairs"].traces]
    assert names[:2] == ["You (n = 1)", "Two-tier (n = 100)"]
    assert "7 choices, and 100%" in results.summary.text()
    qtbot.mouseClick(results.in_data, CLICK)
    assert window.current == "data" and not dialog.isVisible()
    qtbot.waitUntil(lambda: window.workspace("data").reading is not None, timeout=LONG)


def test_a_pause_spoils_no_latency_and_a_held_key_answers_nothing(sit, board_of, qtbot, press):
    dialog = sit()
    board = board_of(dialog)
    held = QKeyEvent(QEvent.Type.KeyPress, Key.Key_Left, Qt.KeyboardModifier.NoModifier, "", True)
    QApplication.sendEvent(dialog.stimulus_view, held)
    qtbot.mouseClick(dialog.stimulus_view, CLICK, pos=dialog.stimulus_view.rect().topLeft())
    press(Key.Key_Down)  # a pair has no middle
    press(Key.Key_Escape)
    assert dialog.resume.isVisible() and not len(dialog.session.trials)
    press(Key.Key_Return)
    assert board_of(dialog) == board
    press(Key.Key_Left)
    board_of(dialog)
    press(Key.Key_Left)
    assert pd.read_csv(dialog.session.path)["latency"].isna().tolist() == [True, False]


def test_trials_that_cannot_be_saved_are_not_lost(
    sit, board_of, qtbot, press, tmp_path, monkeypatch
):
    dialog = sit()
    dialog.session.folder.rename(tmp_path / "unplugged")
    board_of(dialog)
    press(Key.Key_Left)
    assert "Cannot write" in dialog.warning.text()
    press(Key.Key_Escape)
    qtbot.mouseClick(dialog.finish, CLICK)
    monkeypatch.setattr(dialogs, "confirm", lambda *_: False)
    qtbot.mouseClick(dialog.results.done, CLICK)
    assert dialog.isVisible()
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: tmp_path / "rescued.csv")
    qtbot.mouseClick(dialog.results.save_copy, CLICK)
    assert len(pd.read_csv(tmp_path / "rescued.csv")) == 1
    qtbot.mouseClick(dialog.results.done, CLICK)
    assert not dialog.isVisible()


def test_a_folder_that_cannot_be_made_is_named(sit, tmp_path):
    (tmp_path / "class").write_text("a file")
    dialog = sit()
    assert "Cannot write to" in dialog.problem.text() and dialog.start.isEnabled()


def test_a_person_gets_the_very_trials_of_an_agent_that_chooses_alike(tmp_path):
    design = design_of(
        {"trials": 30, "until": {"correct": 5, "of": 6}, "corrections": 2, "otherwise": "continue"},
        {"trials": 8, "forced": "random", "reward_right": 0.5},
        {"sets": "triads", "trials": 5},
    )
    agent = tiapp.run(design, jobs=1).trials
    session = ParticipantSession(design, tmp_path)
    for intended in agent["intended"]:
        session.choose(session.next_board().index(design.series.number(intended)))
    assert session.finished
    person = session.table().drop(columns=["agent", "latency"])
    pd.testing.assert_frame_equal(person, agent[person.columns])


def test_nobody_is_overwritten_and_one_trial_is_readable(tmp_path):
    first, second = (
        ParticipantSession(DESIGN, tmp_path, "007"),
        ParticipantSession(DESIGN, tmp_path, "007"),
    )
    for session, position in ((first, 0), (second, 1)):
        session.choose(position, 0.5)
        session.save()
    tables = [read_trials(session.path).table for session in (first, second)]
    assert [table["agent"][0] for table in tables] == ["007", "007"]
    assert tables[0]["choice"][0] != tables[1]["choice"][0]
    assert load_design(first.folder / "design.toml").phases == DESIGN.phases


def test_pictures_differ_and_say_nothing_of_rank():
    grids = patterns(64, np.random.default_rng(1))
    assert {int(grid.sum()) for grid in grids} == {13}
    assert min((a != b).sum() for a, b in itertools.combinations(grids, 2)) >= 4
    firsts = [disguised(DESIGN, seed).looks["A"] for seed in range(12)]
    assert len({look.colour for look in firsts}) >= 4
    assert len({look.picture for look in firsts}) == 12


def test_nothing_before_the_results_says_that_there_is_an_order(sit, board_of, press):
    dialog = sit()
    board_of(dialog)
    press(Key.Key_Escape)
    labels = set(dialog.findChildren(QLabel)) - set(dialog.results.findChildren(QLabel))
    words = " ".join(label.text().lower() for label in labels)
    assert "paused" in words and not re.search(r"\b(order|series|rank)\b", words)
