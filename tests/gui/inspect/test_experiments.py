"""Inspect follows the subject's own design and the order in force."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication

from tests.gui.design.hands import choose, pick
from tests.support import design_of
from tiapp.design import group_design
from tiapp.design.series import series_of
from tiapp.engine import Script, Session
from tiapp.gui import dialogs
from tiapp.gui.views import tested
from tiapp.gui.views.stack import verdict

GROUPS = {"up": {}, "down": {"series": "E > D > C > B > A", "set": {"model": "one-tier"}}}


def story(user):
    return user.inspect.wide.story.text.describe(user.scene)


def looks_by_name(run):
    return {
        name: (run.looks.colour(k).name(), run.looks.shape(k)) for k, name in enumerate(run.names)
    }


def test_a_groups_agent_is_shown_branched_and_exported(user_of, tmp_path, monkeypatch):
    user = user_of(design_of({"trials": 30}, groups=GROUPS, shuffle_items=True))
    first = user.scene.run
    choose(user.inspect.group.choice, "down")
    user.go_to(10)
    run = user.scene.run
    assert (first.model.name, run.model.name) == ("two-tier", "one-tier")
    assert run.names not in (first.names, tuple("EDCBA"))
    assert looks_by_name(run) == looks_by_name(first)
    user.inspect.wide.tested.chart.cell_clicked.emit(0, 1)
    user.click(user.inspect.what_if.apply)
    user.settle()
    assert sorted(user.scene.moment.board) == [0, 2] and user.scene.run.names == run.names
    assert [scene.run.group for scene in user.player.scenes] == ["down", "down"]
    assert not group_design(user.window.document.design, "up").interventions
    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: tmp_path)
    user.press("Ctrl+E")
    user.qtbot.waitUntil(lambda: "Wrote" in user.window.caption.text(), timeout=120_000)
    trials, written = user.scene.run.history.trials, pd.read_csv(tmp_path / "trials.csv")
    taken = trials["board"][np.arange(len(trials)), trials["position"]]
    assert written.choice.tolist() == [run.names[k] for k in taken]
    assert set(written.group) == {"down"}
    user.click(user.inspect.what_if.remove)
    user.settle()
    assert len(user.player.scenes) == 1 and user.scene.run.length == 30


def test_set_up_changes_a_value_for_every_group_unless_this_one_has_its_own(user_of):
    user = user_of(design_of({"trials": 9}, groups={"a": {"set": {"tau": 0.3}}, "b": {}}))
    user.press("Ctrl+P")
    for key in ("tau", "delta"):
        user.type(user.inspect.setup.model.form.fields[key].editor, "0.05")
    a, b = (group_design(user.window.document.design, name).model.values for name in "ab")
    assert (a["tau"], a["delta"], b["tau"], b["delta"]) == (0.05, 0.05, 0.08, 0.05)


def test_the_views_follow_a_reversal_and_tell_what_is_new(user_of):
    turn = {"series": "reversed", "trials": 1, "feedback": "none", "delay": 40}
    fresh = {"trials": 5, "sessions": 2, "new_list": True, "feedback": "reward-all", "amount": 3}
    user = user_of(design_of({"trials": 300}, turn, fresh, series="A > B > C"))
    user.go_to(300)
    before = tested.tested(user.scene, 2)
    assert verdict(user.scene)[1] and np.nanmin(before.values) == 100
    user.press("Right")
    after = tested.tested(user.scene, 2)
    assert verdict(user.scene) == ("✕ Can err on CB, BA", False) and np.nanmax(after.values) == 0
    assert (before.rows, after.rows) == (("A", "B"), ("C", "B"))
    assert "as long as 40 trials" in story(user) and "now C > B > A" in story(user)
    user.go_to(307)
    assert story(user).startswith("Session 3 begins. List 3 begins")
    assert "reward of 3" in user.inspect.wide.board.describe(user.scene)
    user.press("Right")
    assert "begins" not in story(user)
    status = user.inspect.transport.status.describe(user.scene)
    assert status == "Trial 308 · p3 · session 3 · list 3. 2 of 5 in this session"
    bands = [(band.label, band.stop) for band in user.scene.run.bands]
    assert bands == [("p1", 300), ("p2", 301), ("p3, list 2", 306), ("List 3", 311)]


def test_a_real_subjects_sessions_and_orders_are_followed(user):
    design = design_of({"trials": 1}, series="A > B > C")
    orders = design.series, series_of(("C > A > B",), design.series.names)
    zeros, halves = np.zeros(6, int), np.repeat([0, 1], 3)
    keys = {"sessions": halves + 1, "amounts": 2.0, "series": orders, "series_index": halves}
    script = Script(("Task",), zeros, np.tile([0, 2, -1], (6, 1)), zeros, 1 - halves, **keys)
    user.window.open_in_inspect(design, 3, "a subject", Session(design, script))
    user.settle()
    board = user.inspect.wide.board
    assert "Right, reward of 2" in board.describe(user.scene)
    user.press("Right")
    assert "Wrong" in board.describe(user.scene) and "now C > A > B" in story(user)
    assert tested.tested(user.scene, 2).rows == ("C", "A")
    assert [band.label for band in user.scene.run.bands] == ["Task", "Session 2"]


def test_nothing_is_clipped_beside_a_panel_in_a_comparison(user_of):
    user = user_of(design_of({"trials": 30}, model={"name": "betasort"}))
    user.go_to(10)
    user.press("Ctrl+I")
    user.click(user.inspect.what_if.apply)
    user.settle()
    for pane in user.inspect.panes:
        assert pane.title.sizeHint().width() <= pane.title.width()
    tabs = user.inspect.panes[0].pages.tabs
    tabs.setFixedWidth(300)
    QApplication.processEvents()
    pick(tabs.more.menu(), "Accuracy")
    assert tabs.current == "Accuracy" and tabs.isTabVisible(tabs.currentIndex())
    assert all(tabs.tabRect(k).right() <= tabs.more.x() for k in range(tabs.count()))
    assert tabs.more.geometry().right() <= tabs.width()


def test_many_lists_are_plotted_a_few_at_a_time_with_a_break_after_each(user_of):
    phase = {"trials": 20, "sessions": 9, "new_list": True}
    user = user_of(design_of(phase, model={"name": "q-learning"}))
    shown = {}
    for trial in (0, 80, 180, 81):
        user.go_to(trial)
        chart = user.inspect.wide.pages.page.views[0].chart
        shown[trial] = chart.title.partition(", ")[2], chart.x_range
    assert shown[0] == shown[80] == ("lists 1 to 4", (0, 80))
    assert (shown[81], shown[180]) == (("lists 5 to 8", (80, 160)), ("list 9", (160, 180)))
    x, y, values = chart.traces[0].x, chart.traces[0].y, user.scene.run.history.observed[:, 0, 0]
    assert np.isnan(y[20::21]).all() and x[20::21].tolist() == [100, 120, 140]
    assert np.array_equal(np.delete(y, np.s_[20::21]), values[80:160], equal_nan=True)
    assert len(chart.table()["y"]) == 81 * 5
