from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
)

import tiapp
from tiapp.data.folder import Folder
from tiapp.data.importing import read_trials
from tiapp.errors import UserError
from tiapp.gui import dialogs
from tiapp.gui.steps import StepRunner
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.views import tested as testing
from tiapp.gui.views.curves import accuracy_curves

LEFT, KEY = Qt.MouseButton.LeftButton, Qt.Key
LOG = [
    "rat,phase,event,pair,choice,correct",
    "007,train,start,,,",
    *["007,train,touch,A|B,A,1", "007,train,touch,B|C,B,1"] * 10,
    "007,test,touch,A|C,timeout,0",
    *["<b>x</b>,train,touch,A|B,B,0", "<b>x</b>,test,echo,A|C,A,1"] * 10,
]


@pytest.fixture
def data(window):
    return window.show_workspace("data")


@pytest.fixture
def settle(data, qtbot):
    def settle():
        def idle():
            workers = (*data.findChildren(TaskRunner), *data.findChildren(StepRunner))
            return not any(each.busy for each in workers)

        qtbot.waitUntil(idle, timeout=120_000)

    return settle


@pytest.fixture
def opened(data, settle, tmp_path, monkeypatch, qtbot):
    def opened(lines=LOG):
        (tmp_path / "lab.csv").write_text("\n".join(lines), encoding="utf-8")
        monkeypatch.setattr(dialogs, "ask_open_path", lambda *_: tmp_path / "lab.csv")
        qtbot.mouseClick(data.open_button, LEFT)
        settle()
        return data.page("Import")

    return opened


@pytest.fixture
def tick(qtbot, settle):
    def tick(checklist, key):
        checklist.scrollToItem(checklist.entry(key))
        area = checklist.visualItemRect(checklist.entry(key))
        qtbot.mouseClick(checklist.viewport(), LEFT, pos=QPoint(15, area.center().y()))
        settle()

    return tick


@pytest.fixture
def turn_to(data, qtbot, settle):
    def turn_to(index):
        qtbot.mouseClick(data.tabs, LEFT, pos=data.tabs.tabRect(index).center())
        settle()
        return data.page(data.tabs.tabText(index).split()[-1])

    return turn_to


def test_the_example_is_labelled_as_simulated(data, qtbot, settle, opened):
    assert not data.save_button.isEnabled()
    qtbot.mouseClick(data.welcome.example_button, LEFT)
    settle()
    assert data.badge.isVisible() and "Simulated" in data.badge.text()
    assert data.study.trials.phases == ("training", "pair test", "triad test")
    opened()
    assert not data.badge.isVisible()


def test_the_import_page_fits_a_small_screen(window, opened, qtbot):
    window.resize(1024, 700)
    page = opened()
    qtbot.wait(1)
    assert window.width() == 1024 and page.phases.horizontalScrollBar().maximum() == 0


def test_guesses_and_rows_left_out_are_shown(opened, qtbot):
    page = opened()
    assert (page.form.choosers["set"].currentText(), page.form.tags["set"].text()) == (
        "pair",
        "guessed",
    )
    assert (page.preview.text(0, "Subject"), page.verdict.text()) == ("007", "2 rows left out")
    entry = page.left_out.item(1)
    assert entry.text() == "1 row: no choice was made"
    place = page.left_out.visualItemRect(entry).center()
    qtbot.mouseClick(page.left_out.viewport(), LEFT, pos=place)
    assert page.source.text(page.source.currentIndex().row(), "choice") == "timeout"


def test_mapping_by_keyboard_a_file_that_gives_no_clue(data, opened, qtbot, settle):
    page = opened(["x,y,z", "red,blue,1", "green,grey,0"])
    form = page.form
    assert "Choose a column for “Board”" in page.problem.text() and "--" not in page.problem.text()
    assert not data.tabs.isTabEnabled(1)
    qtbot.keyClick(form.layout_chooser, KEY.Key_Down)
    for name, letter in (("item_1", "x"), ("item_2", "y"), ("correct", "z")):
        settle()
        qtbot.keyClicks(form.choosers[name], letter)
    settle()
    assert "Give the series" in page.problem.text()
    qtbot.keyClicks(form.series, "red > blue > green > grey")
    qtbot.waitUntil(lambda: data.study.trials is not None)
    assert [page.preview.text(row, "Choice") for row in (0, 1)] == ["red", "grey"]
    assert form.tags["correct"].text() == "" and data.tabs.isTabEnabled(1)


def test_series_feedback_and_kept_rows_reach_the_saved_file(
    data, opened, qtbot, settle, tick, tmp_path, monkeypatch
):
    page = opened()
    tick(page.form.silent, "test")
    qtbot.mouseClick(page.form.reverse_button, LEFT)
    settle()
    assert "upside down" in page.question.doubt.text() and not data.save_button.isEnabled()
    qtbot.mouseClick(page.question.buttons[1], LEFT)
    settle()
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: tmp_path / "trials.csv")
    qtbot.keyClick(data, KEY.Key_E, Qt.KeyboardModifier.ControlModifier)
    settle()
    saved = read_trials(tmp_path / "trials.csv")
    assert (saved.series.names, saved.agents) == (("C", "B", "A"), ("007", "<b>x</b>"))
    assert "no feedback in “test”" in saved.feedback
    qtbot.keyClicks(page.form.only, "e")
    tick(page.form.kept, "echo")
    assert (len(data.study.trials.rows), data.study.trials.phases) == (30, ("train",))


def test_saving_trials_over_a_run_names_its_files_and_leaves_none(
    data, opened, qtbot, settle, tmp_path, monkeypatch
):
    opened()
    out, asked = tiapp.export("bryson2007-exp1", tmp_path / "out", agents=1), []
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: out / "trials.csv")
    for agreed in (False, True):
        monkeypatch.setattr(dialogs, "confirm", lambda *said, yes=agreed: asked.append(said) or yes)
        qtbot.mouseClick(data.save_button, LEFT)
        settle()
        assert "agents.csv" in asked.pop()[1] and (out / "agents.csv").exists() != agreed
    assert sorted(path.name for path in out.glob("[!.]*")) == ["trials.csv", "trials.import.toml"]


def test_a_question_is_answered_saved_and_used_again(
    data, opened, settle, qtbot, tmp_path, monkeypatch
):
    page = opened(["pair,choice,reward", *["AB,A,2", "BC,C,4", "BC,B,4"] * 2])
    assert page.question.isVisible() and not data.tabs.isTabEnabled(1)
    assert "amount on offer" in page.question.buttons[0].accessibleName()
    qtbot.mouseClick(page.question.buttons[0], LEFT)
    settle()
    assert not page.question.isVisible() and page.form.choosers["amount"].isVisible()
    assert (page.preview.text(1, "Rewarded"), page.phases.text(0, "Right")) == ("0", "66.7%")

    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: tmp_path / "week1.csv")
    qtbot.mouseClick(data.save_button, LEFT)
    settle()
    qtbot.mouseClick(page.form.clear_button, LEFT)
    settle()
    assert page.question.isVisible()
    monkeypatch.setattr(dialogs, "ask_open_path", lambda *_: tmp_path / "week1.import.toml")
    qtbot.mouseClick(page.form.answers_button, LEFT)
    settle()
    assert data.study.trials.table["rewarded"].sum() == 4


def test_a_folder_is_read_afresh_and_a_stray_file_is_unticked(data, settle, tick, tmp_path):
    (tmp_path / "ann.csv").write_text("pair,correct\nAB,1\nBC,0\n")
    tiapp.import_trials(tmp_path, tmp_path, quiet=True)
    (tmp_path / "bo.csv").write_text("pair,correct\nAB,1\nBC,1\n")
    (tmp_path / "notes.csv").write_text("a note")
    data.open_file(tmp_path)
    settle()
    page = data.page("Import")
    assert page.form.files.ticked() == ["ann.csv", "bo.csv", "notes.csv"]
    assert "notes.csv" in page.question.doubt.text()
    tick(page.form.files, "notes.csv")
    assert data.study.trials.agents == ("ann", "bo")
    tick(page.form.files, "ann.csv"), tick(page.form.files, "bo.csv")
    assert "Keep at least one" in page.problem.text()


def test_a_latency_from_two_columns(opened, settle, qtbot):
    page = opened(["pair,acc,on,off", "AB,1,10,13", "BC,0,20,25"])
    qtbot.keyClick(page.form.choosers["latency"], Qt.Key.Key_End)
    dialog = page.form.two_columns
    for chooser, letters in ((dialog.first, "of"), (dialog.second, "on"), (dialog.way, "t")):
        qtbot.keyClicks(chooser, letters)
    buttons = dialog.findChild(QDialogButtonBox)
    qtbot.mouseClick(buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)
    settle()
    assert [page.preview.text(row, "Latency") for row in (0, 1)] == ["3", "5"]


def test_a_file_that_cannot_be_read_leaves_the_last_one_open(data, opened, qtbot, settle, tmp_path):
    opened()
    with qtbot.captureExceptions() as raised:
        data.open_file(tmp_path / "absent.csv")
        settle()
    assert [kind for kind, *_ in raised] == [UserError]
    assert data.study.trials.agents == ("007", "<b>x</b>")


def test_our_own_trials_open_on_the_plots(data, settle, tmp_path):
    tiapp.export("seven-items", tmp_path, agents=2, model="rl-elo", jobs=1)
    data.open_file(tmp_path / "trials.csv")
    settle()
    assert data.page("Compare").isVisible()
    assert "distance" in data.page("Compare").gallery.page.charts


def test_subjects_beside_a_model_and_one_stepped_through(
    data, opened, qtbot, settle, tick, turn_to
):
    opened()
    page = turn_to(1)
    tick(page.models, "rl-elo")
    assert list(page.gallery.groups) == ["Subjects", "RL-Elo"]
    qtbot.keyClick(data.subject, KEY.Key_End)
    settle()
    assert [len(tally.agents) for tally in page.gallery.groups.values()] == [1, 1]
    with qtbot.waitSignal(data.stepper.finished) as made:
        qtbot.mouseClick(page.step_button, LEFT)
    session = made.args[0][0]
    assert data.shell.current == "inspect"
    session.extend_to(20)
    taken = session.history.trials["board"][range(20), session.history.trials["position"]]
    assert taken.tolist() == [1, 0] * 10
    tabs = data.shell.workspace("inspect").wide.pages.tabs
    qtbot.waitUntil(lambda: tabs.current == "Accuracy")
    data.shell.inspection.end_visit()
    assert tabs.currentIndex() == 0 and data.shell.inspection.page == ""


def turned(results, title, qtbot, settle):
    """The parts of this section of a fit."""
    tabs = results.tabs
    qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(tabs.titles.index(title)).center())
    settle()
    return results.section.parts


def test_fitting_exporting_and_going_stale(
    data, opened, qtbot, settle, tick, turn_to, tmp_path, monkeypatch
):
    importing, page = opened(), turn_to(2)
    assert "configural" in page.models.ticked() and "ca3" not in page.models.ticked()
    assert page.question.isVisible() and not page.fit_button.isEnabled()
    qtbot.mouseClick(page.all_button, LEFT)
    tick(page.models, "rl-elo")
    qtbot.mouseClick(page.question.buttons[1], LEFT)
    settle()
    assert importing.form.feedback.currentData() == "all" and page.models.ticked() == ["rl-elo"]
    qtbot.mouseClick(page.fit_button, LEFT)
    settle()
    results = page.results
    assert results.headline.text() == data.study.fits.headline
    assert "Assumed that right choices were rewarded" in results.warnings.text()
    assert "RL-Elo" in [results.section.parts[0].table.text(row, "Model") for row in range(3)]
    assert "Learning rate α fitted" in turned(results, "Method", qtbot, settle)[0].prose.text()

    turned(results, "Recovery", qtbot, settle)
    qtbot.mouseClick(results.recover_button, LEFT)
    settle()
    assert results.section.parts[0].charts.views[0].chart.title == "Models recovered"

    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: tmp_path)
    Folder(tmp_path, "fit", []).write({"fits.csv": b"earlier"}, overwrite=False)
    for agreed in (False, True):
        monkeypatch.setattr(dialogs, "confirm", lambda *_, agreed=agreed: agreed)
        qtbot.mouseClick(page.export_button, LEFT)
        settle()
        assert ((tmp_path / "fits.csv").read_text() != "earlier") == agreed
    fits = pd.read_csv(tmp_path / "fits.csv", dtype={"agent": str})
    assert fits["agent"].tolist() == ["007", "<b>x</b>"]
    assert "To check recovery" in (tmp_path / "report.html").read_text(encoding="utf-8")

    qtbot.keyClick(data.subject, KEY.Key_Down)
    table = turned(results, "Subjects", qtbot, settle)[0].table
    assert "this subject" in results.headline.text()
    table.go_to(next(row for row in range(3) if table.text(row, "Model") == "RL-Elo"))
    with qtbot.waitSignal(data.stepper.finished) as made:
        qtbot.keyClick(table, KEY.Key_Return)
    assert made.args[0][0].design.model.values["alpha"] == pytest.approx(fits["alpha"][0])

    data.shell.show_workspace("data")
    assert turn_to(1).models.entry("rl-elo").text() == "RL-Elo (fitted)"
    fitted = data.study.fits.results
    fitted["rl-elo"] = replace(fitted["rl-elo"], matched=fitted["rl-elo"].points)
    turn_to(2)
    compare = turn_to(1)
    assert compare.models.entry("rl-elo").text() == "RL-Elo (matched)"
    assert compare.stepper.currentText() == "RL-Elo (fitted)"
    kinds = (QAbstractButton, QComboBox, QAbstractItemView, QPlainTextEdit)
    for index in (2, 1, 0):
        shown = (each for kind in kinds for each in turn_to(index).findChildren(kind))
        unnamed = [w for w in shown if w.isVisible() and not w.accessibleName()]
        assert not [w for w in unnamed if w.focusPolicy() and not getattr(w, "text", str)()]
    tick(importing.form.silent, "train")
    assert data.study.fits is None and turn_to(2).invitation.isVisible()


def test_parameters_are_tied_and_bounded_and_mistakes_explained(
    data, opened, qtbot, settle, tick, turn_to
):
    opened(["id,pair,choice", *(f"x,{p},{p[k % 5 == 0]}" for k, p in enumerate(["AB", "BC"] * 20))])
    page = turn_to(2)
    qtbot.mouseClick(page.all_button, LEFT)
    tick(page.models, "asymmetric-q")
    qtbot.mouseClick(page.parameters_button, LEFT)
    dialog = page.findChild(QDialog)
    fields, notes = dialog.form.fields, dialog.form.notes
    for text, problem in (("x", "not a number"), ("-1", "Must be from"), ("0.001", "lower first")):
        fields["asymmetric-q.tau high"].editor.selectAll()
        qtbot.keyClicks(fields["asymmetric-q.tau high"].editor, text)
        assert problem in notes["asymmetric-q.tau"].text() and not dialog.done_button.isEnabled()
    qtbot.keyClicks(fields["asymmetric-q.tau high"].editor, "5")
    qtbot.keyClicks(fields["asymmetric-q.alpha_minus"].editor, "T")
    dialog.models.setCurrentRow(0)
    qtbot.keyClicks(dialog.form.fields["lapse"].editor, "H")
    qtbot.mouseClick(dialog.done_button, LEFT)
    assert page.changes.text() == "3 parameters changed"
    qtbot.mouseClick(page.fit_button, LEFT)
    settle()
    fitted = data.study.fits.results["asymmetric-q"].candidate
    assert fitted.tied == {"alpha_minus": "alpha_plus"} and fitted.held["lapse"] == 0
    assert {free.name: free.bounds for free in fitted.free}["tau"] == (0.001, 0.0015)
    assert not page.stale.isVisible()
    qtbot.mouseClick(page.parameters_button, LEFT)
    [dialog] = [each for each in page.findChildren(QDialog) if each.isVisible()]
    dialog.models.setCurrentRow(0)
    qtbot.keyClicks(dialog.form.fields["perseveration"].editor, "H")
    qtbot.mouseClick(dialog.done_button, LEFT)
    assert page.stale.isVisible() and page.stale.text().startswith("Out of date")


def test_a_fitted_model_is_drawn_with_its_lapse(data, opened, qtbot, settle, tick, turn_to):
    pairs = [("AB", "CD")[k % 2] for k in range(200)]  # no item follows itself
    opened(["id,pair,choice", *(f"x,{p},{p[k % 5 == 0]}" for k, p in enumerate(pairs))])
    page = turn_to(2)
    qtbot.mouseClick(page.all_button, LEFT)
    tick(page.models, "rule-stack")
    qtbot.mouseClick(page.fit_button, LEFT)
    settle()
    assert data.study.fits.predictions["p_correct"].mean() == pytest.approx(0.8, abs=0.001)

    page = turn_to(1)
    tick(page.models, "rule-stack")
    subjects, model = page.gallery.page.charts["pairs"].traces
    assert model.y == pytest.approx(subjects.y, abs=3)

    page.stepper.setCurrentIndex(page.stepper.findData("rule-stack"))
    with qtbot.waitSignal(data.stepper.finished):
        qtbot.mouseClick(page.step_button, LEFT)
    inspect = data.shell.workspace("inspect")
    inspect.player.go_to(30)
    qtbot.waitUntil(lambda: not inspect.busy and inspect.player.scene.trial == 30)
    scene = inspect.player.scene
    assert accuracy_curves(scene.run)[0].values[:, 1] == pytest.approx(80, abs=0.1)
    assert testing.tested(scene, 2).values[0, 0] == pytest.approx(80, abs=0.1)


def test_results_come_model_by_model_and_stay_when_cancelled(data, opened, qtbot, settle, turn_to):
    opened(["id,pair,choice", *(f"{k // 40},AB,{'AB'[k % 3 == 0]}" for k in range(400))])
    page = turn_to(2)
    qtbot.mouseClick(page.fit_button, LEFT)
    qtbot.waitUntil(lambda: page.results.headline.text().startswith("So far"), timeout=120_000)
    assert not page.export_button.isEnabled()
    qtbot.mouseClick(page.progress.cancel_button, LEFT)
    settle()
    assert page.fit_button.isEnabled() and page.export_button.isEnabled()
    assert "cancelled" in page.results.warnings.text() and not data.study.fits.complete


def test_a_folder_is_pooled(data, qtbot, settle, tmp_path, monkeypatch):
    (folder := tmp_path / "class").mkdir()
    for name in ("ann", "bo"):
        (folder / f"{name}.csv").write_text("pair,correct\nAB,1\nBC,0\n", encoding="utf-8")
    monkeypatch.setattr(dialogs, "ask_existing_folder", lambda *_: folder)
    qtbot.mouseClick(data.welcome.folder_button, LEFT)
    settle()
    assert data.study.trials.agents == ("ann", "bo")
