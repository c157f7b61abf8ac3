"""Groups, a phase's own order and the table of boards, by clicks and keys."""

import pytest
from PySide6.QtWidgets import QApplication

from tests.gui.design.hands import (
    choose,
    click,
    click_row,
    drag_row,
    pick,
    press,
    retype,
    type_text,
)
from tests.support import design_of
from tiapp.design import group_design
from tiapp.design.boards import phase_boards
from tiapp.gui.state.document import Revision

TRAIN, TEST = {"name": "Train", "trials": 40}, {"name": "Test", "sets": "pairs", "trials": 20}


@pytest.fixture
def open_design(open_window):
    def open_design(*phases, **keys):
        page = open_window(design_of(*phases, **keys)).show_workspace("design")
        QApplication.processEvents()
        return page

    return open_design


def field(page, key):
    return page.phase_form.fields[key].editor


def show_boards(page):
    click(page.lower_tabs, page.lower_tabs.tabRect(1).center())
    return page.boards.table


def enter(table, row, column, text):
    click_row(table, row, column)
    for key in text:  # the first opens an editor, which takes the rest
        type_text(key)
    press("Return")


def test_groups_are_reordered_beneath_the_row_for_all_of_them(open_design):
    page = open_design(TRAIN, groups={"a": {}, "b": {"set": {"tau": 0.2}}, "c": {}})
    table = page.groups.table
    assert not any(tool.isEnabled() for tool in table.tools)
    click_row(table, 2)
    press("Alt+Up", "Alt+Up")
    assert list(page.document.design.groups) == ["b", "a", "c"] and page.draft.group == "b"
    drag_row(table, 3, 0)
    assert list(page.document.design.groups) == ["c", "b", "a"]
    press("Ctrl+Z", "Ctrl+Z")
    assert list(page.document.design.groups) == ["a", "b", "c"] and not page.document.dirty


def test_groups_are_made_told_apart_renamed_and_undone(open_design):
    page = open_design(TRAIN, TEST)
    first, table = page.document.design, page.groups.table
    assert not page.groups.isVisible()
    pick(page.groups.add_button.menu(), "With the series reversed")
    assert page.series.chains[0].editor.text() == "E > D > C > B > A"
    retype(field(page, "trials"), "75")
    click(page.tabs, page.tabs.tabRect(1).center())
    retype(page.model.form.form.fields["tau"].editor, "0.2")
    press("Tab")
    assert table.text(2, "Differences") == "E > D > C > B > A · τ = 0.2 · Train: trials 75"
    click(page.groups.tools[0])
    press("F2")
    type_text("Short")
    press("Return")
    click_row(page.phases.table, 1)
    press("Delete")
    assert table.text(3, "Differences").endswith("Own phases: Train")
    click_row(table, 0)
    retype(field(page, "trials"), "50")
    design = page.document.design
    trials = {name: [p.trials for p in group_design(design, name).phases] for name in design.groups}
    assert trials == {"Forward": [50, 20], "Reversed": [75, 20], "Short": [75]}
    assert page.status.text().startswith("Ready to run: 3 groups, 5 items, 4 premises, 1 to 2 ph")
    click_row(table, 3)
    press("Delete")
    click_row(table, 2)
    click(page.groups.tools[1])
    assert table.text(2, "Differences") == "No differences"
    page.document.undo_stack.setIndex(0)
    assert page.document.design == first and not page.groups.isVisible()


def test_a_groups_problem_shows_at_its_field(open_design):
    until = {"correct": 9, "of": 10}
    page = open_design(TRAIN | {"until": until}, groups={"a": {}, "b": {}})
    click_row(page.groups.table, 2)
    retype(field(page, "trials"), "5")
    click_row(page.groups.table, 1)
    note = page.phase_form.notes["correct"]
    assert page.status.text().startswith("Group “b”") and not note.isVisible()
    press("F8")
    assert "at least 10 trials" in note.text() and field(page, "correct").hasFocus()
    retype(field(page, "trials"), "10")
    retype(page.series.chains[0].editor, "A > ")
    assert "needs a name" in page.series.problem.text()
    click_row(page.groups.table, 0)
    assert page.series.chains[0].editor.text() == "A > B > C > D > E"
    press("F8", "End")
    type_text("B")
    assert page.document.design.groups["b"].series == ("A > B",)


def test_a_board_that_a_groups_series_would_silence_is_pointed_at(open_design):
    page = open_design(TRAIN | {"sets": [["A", "B"]]}, groups={"a": {}, "b": {}})
    click_row(page.groups.table, 2)
    retype(page.series.chains[0].editor, "A > X > B > C > D > E")
    assert "AB is not a premise" in page.phase_form.notes["boards"].text()


def test_orders_sessions_and_shuffled_ranks_are_set_and_shown(open_design):
    page = open_design(TRAIN, TEST)
    click_row(page.phases.table, 1)
    click(page.phase_form.more)
    choose(field(page, "series"), "Reversed")
    assert page.phases.table.text(1, "Starts with") == "Reversal"
    menu = page.phase_form.move_button.menu()
    menu.aboutToShow.emit()
    item = menu.actions()[1]  # PySide6 6.8 loses its menu unless it is held
    pick(item.menu(), "D")
    assert page.document.design.phases[1].series == ("E > C > B > A > D",)
    retype(field(page, "chains"), "E > X")
    assert "“X” is not in the series" in page.phase_form.notes["chains"].text()
    choose(field(page, "series"), "As before")
    retype(field(page, "delay"), "30")
    assert "does not forget" in page.ignored.text() and page.ignored.isVisible()
    retype(page.phases.sessions.editor, "3")
    click(page.items.shuffle_items.editor)
    wanted = design_of(TRAIN, TEST | {"delay": 30}, sessions=3, shuffle_items=True)
    assert page.document.design == wanted and "run 3 times" in page.status.text()


def test_a_chance_typed_as_a_percentage_is_not_read_as_0(open_design):
    page = open_design(TRAIN | {"reward_wrong": 0.5}, TEST)
    enter(show_boards(page), 0, 3, "80")
    assert "at most 1, not 80" in page.boards.problem.text()
    assert page.document.design.phases[0].boards is None
    retype(field(page, "reward_wrong"), "20")
    assert "at most 1" in page.phase_form.notes["reward_wrong"].text()
    assert page.document.design.phases[0].reward_wrong == 0.5
    press("Up")
    assert page.document.design.phases[0].reward_wrong == 1 and not page.draft.problems


def test_each_board_is_set_in_its_own_row(open_design):
    page = open_design(TRAIN, TEST)
    table = show_boards(page)
    enter(table, 3, 1, "5")
    enter(table, 0, 3, "0.8")
    enter(table, 0, 5, "3")
    click_row(table, 1, 2)
    press("F2", "Down")
    assert page.draft.data["phases"][0]["boards"] == [
        {"items": ["D", "E"], "weight": 5},
        {"items": ["A", "B"], "reward_right": 0.8, "amount": 3},
        {"items": ["B", "C"], "feedback": "reward-all"},
    ]
    assert [table.text(3, title) for title in ("Board", "How often")] == ["DE", "5 in 8"]
    assert "Right rewarded 80%, wrong 0%, amount 3" in page.schedule.key()
    choose(field(page, "sets"), "Triads")  # by way of novel pairs, which hold none of those boards
    assert not page.draft.problems and page.document.design.phases[0].boards is None
    press("Ctrl+Z")
    click(page.boards.reset_button)
    assert page.document.design == design_of(TRAIN, TEST)


def test_one_of_41_664_triads_is_found_and_set(open_design):
    page = open_design(TRAIN | {"sets": "triads"}, series=" > ".join(f"i{k}" for k in range(64)))
    table = show_boards(page)
    assert table.cells.rows == 41_664
    retype(page.boards.find_box, "i60 i7 i33")
    enter(table, 0, 1, "0")
    design = page.document.design
    assert design.phases[0].boards[0].items == ("i7", "i33", "i60")
    assert len(phase_boards(design.phases[0], design.series).items) == 41_663


@pytest.mark.parametrize(
    ("weights", "cause"),
    [([1, "two"], "whole number"), ([1, 2], "2 numbers for 4"), ([1, 2, 3, 4], "")],
)
def test_a_format_1_draft_keeps_its_weights_and_is_mended(open_design, weights, cause):
    page = open_design(TRAIN)
    phase = page.draft.data["phases"][0] | {"weights": weights}
    old = {key: value for key, value in phase.items() if key not in ("new_list", "delay", "amount")}
    page.document.recover(Revision(page.document.design, {"phases": [old | {"name": ""}]}), None)
    table = show_boards(page)
    retype(field(page, "name"), "Train")
    assert field(page, "weights").isVisible() == bool(cause)
    if cause:
        assert field(page, "weights").text() == ", ".join(map(str, weights))
        assert cause in page.phase_form.notes["weights"].text()
        retype(field(page, "weights"), "1, 2, 3, 4")
    assert page.document.design == design_of(TRAIN | {"weights": [1, 2, 3, 4]})
    assert table.text(3, "How often") == "4 in 10"


@pytest.mark.parametrize(("start", "stop"), [(0, 2), (3, 1), (1, 2)])
def test_undoing_a_drag_selects_the_phase_that_was_dragged(open_design, start, stop):
    page = open_design(*[{"trials": 9}] * 4)
    drag_row(page.phases.table, start, stop)
    press("Ctrl+Z")
    assert page.phases.table.row == start
    press("Ctrl+Y")
    assert page.phases.table.row == stop
