import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

import tiapp
from tiapp.api import prepare
from tiapp.design import changed, with_cohort, with_settings
from tiapp.gui import dialogs
from tiapp.gui.views.gallery_pages import PAGES
from tiapp.gui.workspaces.cohort.axes import with_sweep

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def grid(cohort, qtbot, settle):
    qtbot.mouseClick(cohort.sweep.grid_button, LEFT)
    settle(cohort)
    return cohort


@pytest.fixture
def enter(qtbot, settle, cohort):
    def enter(field, text):
        field.setFocus()
        field.selectAll()
        qtbot.keyClicks(field, text)
        qtbot.keyClick(field, Qt.Key.Key_Return)
        settle(cohort)

    return enter


def turn_to(cohort, title, qtbot, settle):
    tabs = cohort.gallery.tabs
    index = [tabs.tabText(k) for k in range(tabs.count())].index(title)
    qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(index).center())
    settle(cohort)


def listed(cohort, name):
    return cohort.table.agents.table[name].iloc[cohort.table.rows].tolist()


def test_it_opens_on_plots_and_leaves_the_design_alone(cohort):
    assert [view.chart.title for view in cohort.gallery.grid.views][:2] == [
        "Learning curve",
        "Accuracy by pair",
    ]
    assert len(cohort.run.tally.agents) == 100
    assert not cohort.document.dirty


def test_the_papers_grid_is_one_click_and_every_page_fits(grid, qtbot, settle):
    assert grid.document.design.cohort.sweep["tau"] == (0.08, 0.1, 0.12, 0.14)
    assert len(grid.run.tally.agents) == 288
    for title in PAGES:
        turn_to(grid, title, qtbot, settle)
        assert grid.gallery.page.charts and grid.shell.width() == 1280
    grid.document.undo_stack.undo()
    settle(grid)
    assert "needs a sweep" in grid.gallery.message.text()


def test_plots_follow_a_slider_and_end_on_its_last_value(cohort, qtbot, settle):
    before = cohort.gallery.page.charts["learning"].traces[0].y.tolist()
    for _ in range(6):
        qtbot.keyClick(cohort.model.form.sliders["delta"], Qt.Key.Key_PageUp)
    qtbot.waitUntil(lambda: cohort.run.design.model.values["delta"] == 0.08)
    settle(cohort)
    assert cohort.gallery.page.charts["learning"].traces[0].y.tolist() != before
    assert cohort.document.undo_stack.count() == 1
    assert not cohort.status.isVisible()


def test_a_large_cohort_waits_marked_stale_and_cancelling_keeps_its_start(
    cohort, enter, qtbot, settle
):
    enter(cohort.size_card.agents, "200000")
    assert cohort.status.text().startswith("Out of date") and len(cohort.run.tally.agents) == 100
    qtbot.mouseClick(cohort.size_card.run_button, LEFT)
    qtbot.waitUntil(lambda: cohort.progress.isVisible() and " of " in cohort.progress.label.text())
    qtbot.mouseClick(cohort.progress.cancel_button, LEFT)
    settle(cohort)
    done = len(cohort.run.tally.agents)
    assert cohort.status.text() == f"Stopped early: the first {done:,} of 200,000 agents."
    assert f"n = {done:,} agents" in cohort.gallery.page.charts["learning"].note


def test_sweeping_models_and_a_phase(cohort, enter, qtbot, settle):
    enter(cohort.size_card.agents, "5")
    for text in ("Model", "P3: trials"):
        cohort.sweep.menu.popup(QPoint(50, 50))
        menus = [cohort.sweep.menu, *cohort.sweep.menu.findChildren(type(cohort.sweep.menu))]
        next(a for menu in menus for a in menu.actions() if a.text() == text).trigger()
        cohort.sweep.menu.hide()
    qtbot.keyClick(cohort.sweep.rows["model"].boxes["one-tier"], Qt.Key.Key_Space)
    enter(cohort.sweep.rows["P3.trials"].line, "100 to 200 by 100")
    agents = cohort.run.tally.agents
    assert agents.groupby(["model", "P3.trials"], observed=True).size().tolist() == [5] * 4
    enter(cohort.sweep.rows["P3.trials"].line, "many")
    assert "not a number" in cohort.sweep.rows["P3.trials"].problem.text()
    qtbot.mouseClick(cohort.sweep.rows["P3.trials"].remove, LEFT)
    assert list(cohort.document.design.cohort.sweep) == ["model"]


def test_a_cohort_that_cannot_run_says_why_beside_the_old_results(cohort, settle):
    cohort.document.edit(with_sweep(cohort.design, {"model": ["labelling"]}), "Sweep")
    settle(cohort)
    assert (
        "labelling" in cohort.status.text().lower() and "earlier settings" in cohort.status.text()
    )


def test_when_every_agent_is_rejected_the_overview_says_how_to_see_them(cohort, qtbot, settle):
    cohort.document.edit(with_settings(cohort.design, {"P1.trials": 40, "delta": 0.001}), "Harder")
    settle(cohort)
    assert list(cohort.gallery.page.charts) == ["failures"]
    assert "Count rejected" in cohort.gallery.absent.text()
    qtbot.keyClick(cohort.gallery.rejected, Qt.Key.Key_Space)
    settle(cohort)
    assert "learning" in cohort.gallery.page.charts


def test_gallery_options(grid, qtbot, settle):
    gallery = grid.gallery
    qtbot.keyClick(gallery.choosers["by"], Qt.Key.Key_Down)
    qtbot.keyClick(gallery.rejected, Qt.Key.Key_Space)
    settle(grid)
    names = [trace.name for trace in gallery.page.charts["learning"].traces]
    assert names == [f"Threshold τ {tau} (n = 72)" for tau in (0.08, 0.1, 0.12, 0.14)]
    qtbot.keyClick(gallery.single, Qt.Key.Key_Down)
    assert [view.chart.title for view in gallery.grid.views if view.isVisible()] == [
        "Learning curve"
    ]


def test_filter_sort_and_open_the_very_agent(grid, enter, qtbot, settle):
    turn_to(grid, "Agents", qtbot, settle)
    enter(grid.table.filter, "rejected and tau >= 0.12")
    view, header = grid.table.view, grid.table.view.horizontalHeader()
    section = list(grid.table.agents.values).index("errors")
    for _ in range(2):
        place = QPoint(header.sectionViewportPosition(section) + 20, 8)
        qtbot.mouseClick(header.viewport(), LEFT, pos=place)
        settle(grid)
    results = tiapp.run(grid.design)
    wanted = results.agents.query("passed == 0 and tau >= 0.12")
    wanted = wanted.sort_values("errors", ascending=False, kind="stable")["agent"].tolist()
    assert listed(grid, "agent") == wanted
    place = view.visualRect(view.model().index(1, 0)).center()
    qtbot.mouseClick(view.viewport(), LEFT, pos=place)
    qtbot.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == str(wanted[1])
    qtbot.mouseDClick(view.viewport(), LEFT, pos=place)
    assert grid.shell.current == "inspect"
    alone = tiapp.run(grid.shell.inspection.design).trials
    among = results.trials[results.trials["agent"] == wanted[1]].reset_index(drop=True)
    pd.testing.assert_frame_equal(alone, among)


def test_filters(grid, enter, qtbot, settle):
    turn_to(grid, "Agents", qtbot, settle)
    agents = grid.table.agents.table
    for text, wanted in {
        "17": agents["agent"] == 17,
        "S(b)A(e)": agents["stack"].str.contains("s(B)a(E)", regex=False),
        "Failed in = p2a; solved = no": (agents["failed_phase"] == "P2a") & (agents["solved"] == 0),
        "delta = 0,04, triads < 100": (agents["delta"] == 0.04) & (agents["triads"] < 100),
    }.items():
        enter(grid.table.filter, text)
        assert listed(grid, "agent") == agents["agent"][wanted].tolist() != []
    enter(grid.table.filter, "erors > 5")
    assert "Did you mean “errors”" in grid.table.problem.text()


def test_a_heat_map_cell_lists_its_agents(grid, qtbot, settle):
    turn_to(grid, "Sweep", qtbot, settle)
    canvas = grid.gallery.grid.views[0].canvas
    qtbot.mouseClick(canvas.viewport(), LEFT, pos=canvas.cell_area(1, 2).center().toPoint())
    settle(grid)
    assert listed(grid, "agent") == list(range(97, 109))


@pytest.fixture
def export(cohort, qtbot, settle, monkeypatch, tmp_path):
    """Goes through the dialog, and returns the questions that were asked."""
    cohort.document.edit(with_cohort(cohort.design, agents=3), "Fewer")
    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: tmp_path)
    monkeypatch.setattr(dialogs, "ask_save_path", lambda _, title, name, kinds: tmp_path / name)

    def export(form, agree=False):
        asked = []
        monkeypatch.setattr(dialogs, "confirm", lambda _, text, verb: asked.append(text) or agree)
        qtbot.keyClick(cohort.shell, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
        dialog = QApplication.activeModalWidget()
        dialog.format.choose(form)
        qtbot.mouseClick(dialog.go, LEFT)
        settle(cohort)
        cohort.shell.activateWindow()
        qtbot.waitUntil(cohort.shell.isActiveWindow)
        return asked

    return export


def test_export_gives_the_commands_files_and_asks_before_replacing(export, tmp_path):
    assert export("csv") == []
    other = tiapp.export(prepare("bryson2007-exp3-de", agents=3), tmp_path / "command")
    plain = (other / "trials.csv").read_bytes()
    assert (tmp_path / "trials.csv").read_bytes() == plain
    assert "already holds" in export("semicolons")[0]
    assert (tmp_path / "trials.csv").read_bytes() == plain
    export("semicolons", agree=True)
    assert (tmp_path / "trials.csv").read_bytes().startswith("\ufeffagent;trial".encode())


def test_export_leaves_the_open_design_as_it_is(export, cohort, tmp_path):
    tiapp.save_design(cohort.design, path := tmp_path / "design.toml")
    path.write_text(mine := f"# Mine\n{path.read_text(encoding='utf-8')}", encoding="utf-8")
    cohort.document.open(cohort.design, path)
    assert export("csv") == []
    assert (tmp_path / "trials.csv").exists() and path.read_text(encoding="utf-8") == mine


def test_a_cancelled_export_is_finished_by_repeating_it(export, cohort, tmp_path):
    cohort.document.edit(with_cohort(cohort.design, agents=30_000, record="agents"), "More")
    runner = cohort.exporter.runner

    def cancel(share, text):
        if share > 0:
            runner.cancel()

    runner.progressed.connect(cancel)
    export("csv")
    assert (tmp_path / "agents.incomplete.csv").exists()
    runner.progressed.disconnect(cancel)
    assert export("csv") == []
    assert pd.read_csv(tmp_path / "agents.csv")["agent"].tolist() == list(range(1, 30_001))


def test_a_huge_export_gives_its_size_first(export, cohort, tmp_path):
    cohort.document.edit(with_cohort(cohort.design, agents=1_000_000), "More")
    assert " GB" in export("csv")[0]
    assert not list(tmp_path.iterdir())


def test_a_workbook_and_the_derived_tables(export, cohort, settle, tmp_path):
    export("xlsx")
    sheets = pd.read_excel(tmp_path / "cohort.xlsx", sheet_name=None)
    assert list(sheets) == ["agents", "phases", "choices", "trials", "design"]
    assert sheets["agents"]["trials"].sum() == len(sheets["trials"])
    cohort.table.filter.setText("agent > 1")
    for name in ("cohort.effects", "cohort.agents"):
        cohort.shell.commands[name].trigger()
        settle(cohort)
    assert pd.read_csv(tmp_path / "agent-scores.csv")["agent"].tolist() == [2, 3]
    effects = pd.read_csv(tmp_path / "effects.csv").query("effect == 'triads' and published == 0")
    assert effects["mean"].sum() == pytest.approx(100)


def test_reloading_a_model_runs_the_cohort_again(qtbot, window, settle, tmp_path, monkeypatch):
    monkeypatch.setattr("tiapp.models._added", {})
    monkeypatch.setattr(dialogs, "ask_open_path", lambda *_: tmp_path / "mine.py")
    (tmp_path / "mine.py").write_text("from tests import support\nclass Mine(support.Puppet): ...")
    window.document.open(changed(window.document.design, phases=[{"name": "a", "trials": 4}]))
    cohort, runs = window.show_workspace("cohort"), []
    for _ in range(2):
        with qtbot.waitSignal(window.document.changed):
            window.commands["file.model"].trigger()
        settle(cohort)
        runs.append(cohort.run)
    assert runs[0] is not runs[1] and runs[0].design == runs[1].design


def test_a_what_if_that_every_agent_gets_is_named(window):
    label = window.show_workspace("cohort").size_card.what_ifs
    assert not label.isVisible()
    steps = [{"after_trial": 12, "set": {"tau": 0.1}}]
    window.document.edit(changed(window.document.design, interventions=steps), "Branch")
    assert label.isVisible() and "After trial 12: τ = 0.1" in label.text()
