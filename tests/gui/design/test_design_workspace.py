import base64
import random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
)

from tests.gui.design.hands import (
    LEFT,
    cell,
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
from tiapp import limits
from tiapp.design import Criterion, Phase, changed, from_toml, save_design, to_toml, with_settings
from tiapp.design.schema import Feedback
from tiapp.errors import UserError
from tiapp.gui import dialogs, wording
from tiapp.gui.files.menu import FileMenu
from tiapp.gui.views.schedule import opening

TABLE_1 = "bryson2007-exp3-de"


@pytest.fixture
def open_design(open_window):
    def open_design(design=TABLE_1):
        workspace = open_window(design).show_workspace("design")
        QApplication.processEvents()
        return workspace

    return open_design


@pytest.fixture
def page(open_design):
    return open_design()


def field(page, key):
    return page.phase_form.fields[key].editor


def phase(page, index):
    return page.document.design.phases[index]


def test_retyping_the_series_carries_the_regime_and_undoes_in_one_step(page):
    before = page.document.design
    retype(page.series.chains[0].editor, "red > green > blue > grey > pink > tan > black")
    assert phase(page, 1).sets[0] == ("tan", "black")
    assert phase(page, 3).until == Criterion(correct=45, of=45)
    assert page.items.table.model().rowCount() == 7
    press("Ctrl+Z")
    assert page.document.design == before
    assert page.series.chains[0].editor.text() == "A > B > C > D > E"
    assert not page.document.dirty


def test_a_half_typed_chain_survives_other_edits_and_other_workspaces(page):
    chain = page.series.chains[0].editor
    click(chain)
    press("End")
    type_text(" > ")
    assert "needs a name" in page.series.problem.text()
    assert chain.property("invalid") and page.document.dirty
    retype(field(page, "trials"), "150")
    page.shell.show_workspace("inspect")
    page.document.edit(with_settings(page.document.design, {"tau": 0.05}), "Change tau")
    page.shell.show_workspace("design")
    assert chain.text() == "A > B > C > D > E > "
    press("F8", "End")
    type_text("F")
    design = page.document.design
    assert (len(design.series.names), design.model.values["tau"]) == (6, 0.05)
    assert not page.series.problem.isVisible()


def test_text_that_ends_in_a_mistake_leaves_the_design_as_it_was_before_the_typing(page):
    before = page.document.design
    retype(field(page, "boards"), "DE, CX")  # “DE” alone would do
    assert page.draft.problems and page.document.design == before
    retype(field(page, "boards"), "DE, CD")
    click_row(page.phases.table, 4)
    before = page.document.design
    retype(field(page, "trials"), "20")  # too few for its criterion, as 2 is
    assert page.draft.problems and page.document.design == before


def test_a_problem_shows_at_its_field_and_can_be_undone_redone_and_reverted(page):
    click_row(page.phases.table, 4)
    retype(field(page, "trials"), "20")
    note = page.phase_form.notes["correct"]
    assert note.isVisible() and "at least 24 trials" in note.text()
    assert page.status.text().startswith("Phase “P3”")
    assert phase(page, 4).trials == 200 and not page.try_button.isEnabled()
    click_row(page.phases.table, 0)
    press("Ctrl+Z")
    assert (page.phases.table.row, field(page, "trials").value()) == (4, 200)
    assert not note.isVisible()
    press("Ctrl+Y")
    assert field(page, "trials").value() == 20
    click(page.revert_button)
    assert not page.draft.problems
    click(page.undo_button)
    retype(field(page, "correct"), "18")
    retype(field(page, "of"), "20")
    assert (phase(page, 4).trials, phase(page, 4).until) == (20, Criterion(correct=18, of=20))


def test_every_key_of_a_phase_can_be_set(open_design):
    page = open_design(design_of({"trials": 10}, {"trials": 10}))
    click_row(page.phases.table, 1)
    retype(field(page, "name"), "Second go")
    choose(field(page, "sets"), "Chosen boards")
    assert field(page, "boards").text() == "AB, BC, CD, DE"
    retype(field(page, "boards"), "bd, ACE")
    click(field(page, "until"))
    click(page.phase_form.more)
    click(field(page, "even_if_rejected"))
    click(field(page, "new_list"))
    choose(field(page, "series"), "Another order")
    assert field(page, "chains").text() == "E > A > B > C > D"
    retype(field(page, "chains"), "B > A > C > D > E")
    typed = {"run": "2", "trials": "80", "correct": "3", "of": "4"}
    typed |= {"sessions": "3", "delay": "50", "amount": "2.5"}
    typed |= {"reward_right": "0,9", "reward_wrong": "0.05", "guidance": ".5", "corrections": "2"}
    for key, text in typed.items():
        retype(field(page, key), text)
    chosen = {"order": "Fixed", "feedback": "On every board", "forced": "Forced right"}
    chosen |= {"scope": "For every board at once", "otherwise": "Redo p1, then go on"}
    choose(field(page, "otherwise"), "Go on all the same")
    assert phase(page, 1).otherwise == "continue"
    for key, words in chosen.items():
        choose(field(page, key), words)
    click(page.phase_form.reverse_button)
    click(page.lower_tabs, page.lower_tabs.tabRect(1).center())
    click_row(page.boards.table, 1, 1)
    type_text("3")
    press("Return")
    expected = {
        "name": "Second go",
        "sets": [["A", "C", "E"], ["B", "D"]],
        "series": ["B > A > C > D > E"],
        "boards": [{"items": ["B", "D"], "weight": 3}],
        "sessions": 3,
        "new_list": True,
        "delay": 50,
        "amount": 2.5,
        "order": "fixed",
        "run": 2,
        "trials": 80,
        "until": {"correct": 3, "of": 4, "scope": "every-set"},
        "otherwise": "continue",
        "redo": "p1",
        "even_if_rejected": True,
        "feedback": "differential",
        "reward_right": 0.9,
        "reward_wrong": 0.05,
        "forced": "right",
        "guidance": 0.5,
        "corrections": 2,
    }
    assert expected.keys() == Phase.model_fields.keys() - {"weights"}  # which format 1 had
    assert phase(page, 1) == Phase(**expected)
    assert set(wording.FEEDBACK) == set(Feedback.__args__)


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("name", "P2a", "is taken"),
        ("name", "", "is missing"),
        ("boards", "DE, CX", "“X” is not in the series"),
        ("boards", "DE, C", "not a board"),
    ],
)
def test_mistakes_are_named_and_stay_as_typed(page, key, text, cause):
    click(page.phase_form.more)
    retype(field(page, key), text)
    assert cause in page.phase_form.notes[key].text()
    click_row(page.phases.table, 2)
    assert not page.phase_form.notes[key].isVisible()
    click(page.show_button)
    assert cause in page.phase_form.notes[key].text()
    assert field(page, key).hasFocus()
    assert field(page, key).text().replace(" / ", "") == text


def test_phases_are_added_dragged_edited_in_place_and_removed(page):
    table = page.phases.table
    drag_row(table, 0, 2)
    assert [p.name for p in page.document.design.phases[:3]] == ["P2a", "P2b", "P1"]
    table.setFocus()
    press("Alt+Up", "Ctrl+D")
    type_text("Again")
    assert (phase(page, 1).name, phase(page, 2).name) == ("P1", "Again")
    click_row(table, 5)
    press("F2")
    type_text("Mixed")
    press("Return")
    assert phase(page, 7).redo == "Mixed"
    click_row(table, 5, 3)
    QTest.mouseDClick(table.viewport(), LEFT, pos=cell(table, 5, 3))
    press("Ctrl+A")
    type_text("77")
    press("Return")
    assert phase(page, 5).trials == 77
    click_row(table, 5, 2)
    press("Return", "Down")
    assert phase(page, 5).order == "fixed"
    click_row(table, 5)
    press("Delete")
    assert (len(page.document.design.phases), phase(page, 6).redo) == (9, None)


def test_items_are_added_named_dragged_and_removed(page):
    click(page.items.add_button)
    type_text("<b>x</b>")
    drag_row(page.items.table, 5, 0)
    click_row(page.items.table, 3)
    press("Delete")
    assert page.document.design.chains == ("<b>x</b> > A > B > D > E",)
    assert phase(page, 0).sets == (("D", "E"), ("B", "D"), ("A", "B"), ("<b>x</b>", "A"))
    retype(page.items.name.editor, "E")
    assert "is taken" in page.items.form.notes["name"].text()
    type_text("lm")
    assert page.document.design.series.names == ("<b>x</b>", "A", "B", "Elm", "E")


def test_a_click_beneath_the_rows_keeps_the_selection(page):
    table = page.items.table
    click_row(table, 2)
    click(table.viewport(), table.viewport().rect().adjusted(0, 0, -9, -2).bottomRight())
    assert page.items.item == "C" and table.selectionModel().isRowSelected(2)


def test_lists_links_and_circles(page):
    for words in ("Another list", "A link between"):
        pick(page.series.add_button.menu(), words)
    assert page.document.design.chains == ("A > B > C > D > E", "F > G > H", "E > F")
    click(page.series.removers[2])
    click(page.series.removers[1])
    pick(page.series.add_button.menu(), "A link that closes")
    assert page.document.design.chains == ("A > B > C > D > E > A",)
    assert phase(page, 0).sets[0] == ("E", "A")
    points, _, _ = page.series.diagram.places()
    click(page.series.diagram, points[3].toPoint())
    assert page.items.item == "D"


@pytest.mark.parametrize("where", ["table", "chain"])
def test_a_column_pasted_from_a_spreadsheet(page, where):
    QApplication.clipboard().setText("Item\r\nelm\r\n007\r\n紅\r\noak\r\n")
    (page.items.table if where == "table" else page.series.chains[0].editor).setFocus()
    press("Ctrl+V")
    assert page.document.design.chains == ("elm > 007 > 紅 > oak",)
    assert field(page, "boards").text() == "紅 / oak, 007 / 紅, elm / 007"


def test_looks_and_pictures_travel_with_the_design(page, qtbot, tmp_path, monkeypatch):
    photo = QImage(3000, 2000, QImage.Format.Format_RGB32)
    photo.fill(QColor("teal"))
    photo.save(str(path := tmp_path / "photo.jpg"))
    monkeypatch.setattr(dialogs, "ask_open_path", lambda *_: path)
    click_row(page.items.table, 1)
    pick(page.items.colour_button.menu(), "Green")
    pick(page.items.shape_button.menu(), "Star")
    pick(page.items.picture_button.menu(), "Choose")
    qtbot.waitUntil(lambda: bool(page.document.design.looks["B"].picture))
    click(page.items.shuffle.editor)
    path.unlink()
    saved = from_toml(to_toml(page.document.design))
    look = saved.looks["B"]
    assert (look.colour, look.shape, saved.shuffle_looks) == ("#009e73", "star", True)
    picture = base64.b64decode(look.picture)
    assert len(picture) < limits.PICTURE_BYTES
    assert QImage.fromData(picture).size().toTuple() == (320, 213)


def test_a_model_that_objects_is_kept_until_the_design_suits_it(open_design):
    sweep = {"tau": [0.1], "p1.trials": [5]}
    page = open_design(design_of({"trials": 9}, cohort={"sweep": sweep}))
    click(page.tabs, page.tabs.tabRect(1).center())
    retype(page.model.form.form.fields["delta"].editor, "0.05")
    press("Tab")
    assert page.document.design.model.values["delta"] == 0.05
    chooser = page.model.form.chooser
    chooser.fill()
    choose(chooser, chooser.itemText(chooser.findData("labelling")))
    assert "cannot label" in page.model.form.problem.text()
    retype(page.series.chains[0].editor, "A > B")
    design = page.document.design
    assert (design.model.name, list(design.cohort.sweep)) == ("labelling", ["p1.trials"])


def test_the_words_are_edited_and_the_extras_cleared(open_design):
    page = open_design(
        design_of(
            {"trials": 10},
            cohort={"sweep": {"tau": [0.1, 0.2]}},
            interventions=[{"after_trial": 1, "set": {"tau": 0.1}}],
            inspection={"trial": 4},
        )
    )
    assert "1 intervention and a sweep" in page.extras_button.text()
    click(page.extras_button)
    retype(page.about.form.fields["title"].editor, "=1+1")
    press("Tab")
    type_text("What it shows")
    press("Tab", "Tab")
    type_text("One")
    press("Return")
    type_text("Two")
    for extra in (page.about.sweep, page.about.interventions, page.about.inspection):
        click(extra.clear_button)
    words = {"title": "=1+1", "description": "What it shows", "departures": ["One", "Two"]}
    assert page.document.design == design_of({"trials": 10}, **words)


def test_the_schedule_sketch_follows_runs_weights_and_turns():
    design = design_of(
        {"sets": [["C", "D"], ["A", "B"]], "order": "fixed", "run": 2, "trials": 5},
        {"weights": [1, 1, 1, 13], "trials": 99},
        {"until": {"correct": 2, "of": 3, "scope": "each-set-in-turn"}, "trials": 99},
    )
    runs, weighted, turns = (opening(design.series, each) for each in design.phases)
    assert runs == ((2, 3), (2, 3), (0, 1), (0, 1), (2, 3))
    assert weighted.count((3, 4)) == 13
    assert turns[::3] == turns[2::3] and len(set(turns)) == 4


def test_the_largest_design_fits_and_every_control_is_named(open_design):
    series = " > ".join(f"a long name for item {number}" for number in range(limits.ITEMS))
    page = open_design(design_of(*[{"sets": "pairs", "trials": 9}] * 40, series=series))
    page.schedule.repaint()
    click(page.schedule, page.schedule.rect().adjusted(0, 0, -2, -50).bottomRight())
    assert page.phases.table.row == 39
    needed = page.shell.minimumSizeHint()
    assert needed.width() <= 1280 and needed.height() <= 720
    for kind in (QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit):
        for control in page.findChildren(kind):
            inner = (
                control.objectName().startswith(("qt_", "Scroll"))
                or type(control) is kind is QAbstractButton
            )
            assert inner or control.accessibleName(), control


def test_a_draft_waits_while_another_design_takes_its_place(page):
    retype(field(page, "boards"), "DE, C")
    page.document.replace(design_of({"trials": 10}))
    assert not page.draft.problems
    press("Ctrl+Z")
    assert field(page, "boards").text() == "DE, C"


def test_random_edits_all_undo_and_redo(page, qtbot):
    dice, first, stack = random.Random(4), page.document.design, page.document.undo_stack
    page.phase_form.more.click()
    keys = ["Delete", "Backspace", "Down", "Up", "Alt+Down", "End", "Ctrl+A", "Ctrl+Z", "Ctrl+Y"]
    keys += ["Ctrl+I", "Ctrl+T", "Ctrl+D", "F8", *"AFZ20,> "]
    controls = [each.editor for each in page.phase_form.fields.values()]
    controls += [page.items.table, page.phases.table, page.items.name.editor] * 2
    controls += [page.series.chains[0].editor] * 3
    with qtbot.captureExceptions() as raised:
        for _ in range(60):
            dice.choice([c for c in controls if c.isVisible() and c.isEnabled()]).setFocus()
            for key in dice.choices(keys, k=4):
                type_text(key) if len(key) == 1 else press(key)
    assert all(isinstance(error, UserError) for _, error, _ in raised), raised
    last, index = page.document.revision, stack.index()
    assert index > 20
    stack.setIndex(0)
    assert page.document.revision == (first, {}, None)
    stack.setIndex(index)
    assert page.document.revision == last


def test_a_long_chain_shows_its_best_item_once_it_is_left(open_design):
    page = open_design()
    chain = page.series.chains[0].editor
    retype(chain, "vermilion > turquoise > chartreuse > ultramarine > magenta")
    assert chain.cursorPosition() == len(chain.text())
    press("Tab")
    QApplication.processEvents()
    assert chain.cursorPosition() == 0


def test_space_on_arriving_changes_nothing(open_design):
    QApplication.clipboard().setText("red\ngreen\nblue")
    page = open_design()
    press("Space")
    assert not page.document.dirty


def test_watching_an_agent_shows_this_design_and_not_a_visitor(open_design):
    page = open_design()
    page.shell.open_in_inspect(design_of({"trials": 5}))
    click(page.shell.show_workspace("design").try_button)
    assert page.shell.inspection.design is page.document.design


def test_undoing_a_criterion_while_its_field_is_half_typed_removes_it(open_design):
    page = open_design(design_of({"trials": 20}))
    click(field(page, "until"))
    retype(field(page, "correct"), "0")
    page.document.undo_stack.undo()
    assert phase(page, 0).until is None
    assert page.document.undo_stack.canRedo()


def test_tab_from_a_cell_opens_no_editor_on_one_that_cannot_be_typed_in(page):
    table, before = page.phases.table, page.document.design
    table.edit(table.model().index(0, 0))
    for _ in range(2):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        QApplication.processEvents()
    assert not page.draft.problems and page.document.design == before


def test_typing_in_a_chain_that_has_just_gone_adds_it(open_design):
    page = open_design(design_of({"trials": 5}, series=["A > B", "C > D"]))
    click(page.series.removers[1])
    page.series.chains[1].editor.setText("E > F")
    assert page.document.design.chains == ("A > B", "E > F")


def test_a_saved_design_that_cannot_run_opens_at_its_problem_and_is_mended(window, qtbot, tmp_path):
    steps = [{"after_trial": trial, "present": ["B", "D"]} for trial in (500, 3)]
    until = {"correct": 5, "of": 5, "scope": "every-set"}
    design = design_of({"trials": 100, "run": 50, "until": until}, interventions=steps)
    design = changed(design, inspection={"trial": 4, "compare": design.data()})
    save_design(design, path := tmp_path / "old.toml")
    window.findChild(FileMenu).open(path)
    qtbot.waitUntil(lambda: window.document.path == path)
    page = window.workspace("design")
    assert window.document.design == design and not window.document.dirty
    assert page.isVisible() and not page.revert_button.isVisible()
    assert "at least 155 trials" in page.status.text()
    retype(field(page, "trials"), "155")
    assert "comes after trial 500" in page.status.text()
    press("F8")
    click(page.about.remove_button)
    assert page.status.text().startswith("Ready to run")
    assert window.document.design.interventions == design.interventions[1:]
    inspect = window.show_workspace("inspect")
    qtbot.waitUntil(lambda: "Turn Compare off" in inspect.message.text())
    click(inspect.compare_button)
    qtbot.waitUntil(lambda: len(inspect.player.scenes) == 1)


@pytest.mark.parametrize("where", ["design", "inspect"])
def test_changing_the_model_names_what_is_left_out(open_window, where):
    design = design_of({"trials": 9}, interventions=[{"after_trial": 5, "set": {"tau": 0.2}}])
    window = open_window(design)
    workspace = window.show_workspace(where)
    if where == "design":
        workspace.tabs.setCurrentIndex(1)
        panel, form = workspace.model, workspace.model.form
    else:
        press("Ctrl+P")
        panel, form = workspace.setup, workspace.setup.model
    for model, kept in (("q-learning", 0), ("rl-elo", 0), ("one-tier", 1), ("q-learning", 0)):
        form.chooser.chosen.emit(model)
        QApplication.processEvents()
        assert window.document.design.model.name == model
        assert len(window.document.design.interventions) == kept
        assert ("sets tau after trial 5 is left out" in panel.left_out.text()) == (not kept)
    window.commands["undo"].trigger()
    assert window.document.design == design and not panel.left_out.isVisible()


@pytest.mark.parametrize(
    ("keys", "key", "in_table"),
    [
        ({}, ["Right choice rewarded"], "On premises only"),
        (
            {"reward_right": 0, "reward_wrong": 1},
            ["Wrong choice rewarded"],
            "✓ 0% ✕ 100%",
        ),
        ({"reward_right": 0}, ["No choice rewarded"], "✓ 0% ✕ 0%"),
        ({"reward_wrong": 1}, ["Any choice rewarded"], "✓ 100% ✕ 100%"),
        ({"reward_right": 0.5, "reward_wrong": 0.5}, ["Any choice rewarded 50%"], "✓ 50% ✕ 50%"),
        (
            {"reward_right": 0.8, "sets": "pairs"},
            ["Probe", "Right rewarded 80%, wrong 0%"],
            "✓ 80% ✕ 0%",
        ),
        (
            {"reward_right": 0, "feedback": "reward-all"},
            ["Any choice rewarded"],
            "Reward any choice",
        ),
    ],
)
def test_feedback_is_described_by_its_chances_of_reward(open_design, keys, key, in_table):
    page = open_design(design_of({"trials": 40} | keys))
    assert list(page.schedule.key()) == key
    assert page.phases.table.model().index(0, 5).data().endswith(in_table)


@pytest.mark.parametrize("groups", [{}, {"a": {}, "b": {}}])
def test_design_fits_a_small_projector(open_window, qtbot, groups):
    window = open_window(design_of({"trials": 4}, groups=groups))
    window.resize(1024, 700)
    heading = window.show_workspace("design").phases.heading
    qtbot.wait(1)
    assert window.width() == 1024
    assert heading.width() >= heading.fontMetrics().horizontalAdvance(heading.text())
