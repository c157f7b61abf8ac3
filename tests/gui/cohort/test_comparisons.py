"""The scoreboard and the reproductions, cut down to a few quick ones."""

import pandas as pd
from PySide6.QtCore import Qt

from tiapp import reproductions as reproduce
from tiapp.analysis.phenomena import PHENOMENA
from tiapp.data.folder import Folder
from tiapp.gui import dialogs
from tiapp.gui.widgets import NumberBox
from tiapp.gui.workspaces.cohort import scoreboard_page
from tiapp.gui.workspaces.cohort.model_settings import ModelSettingsDialog
from tiapp.reproductions import catalogue

LEFT = Qt.MouseButton.LeftButton


def test_a_click_on_the_scoreboard_opens_the_run_behind_the_cell(
    cohort, qtbot, settle, monkeypatch
):
    monkeypatch.setattr(scoreboard_page, "model_names", lambda: ["one-tier"])
    qtbot.mouseClick(cohort.modes, LEFT, pos=cohort.modes.tabRect(1).center())
    settle(cohort)
    table, before = cohort.scoreboard.table, cohort.document.design
    assert (table.cells.rowCount(), table.cells.columnCount()) == (1, len(PHENOMENA))
    cell = cohort.scoreboard.board.cells[0][0]
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.cells.index(0, 0)).center())
    settle(cohort)
    assert cohort.gallery.isVisible() and cohort.run.design == cell.design
    pairs = cohort.gallery.page.charts["pairs"]
    assert table.text(0, "BD") == f"{pairs.traces[0].y[pairs.categories.index('BD')] - 50:.0f}"
    cohort.document.undo_stack.undo()
    assert cohort.document.design == before


def test_the_scoreboard_runs_again_with_the_parameters_chosen(cohort, qtbot, settle, monkeypatch):
    monkeypatch.setattr(scoreboard_page, "model_names", lambda: ["two-tier"])
    qtbot.mouseClick(cohort.modes, LEFT, pos=cohort.modes.tabRect(1).center())
    page = cohort.scoreboard
    qtbot.mouseClick(page.settings_button, LEFT)
    dialog = page.findChild(ModelSettingsDialog)
    box = dialog.findChildren(NumberBox)[0]
    box.selectAll()
    qtbot.keyClicks(box, "0.12")
    qtbot.mouseClick(dialog.run_button, LEFT)
    settle(cohort)
    assert page.settings == {"two-tier.tau": 0.12} and page.table.cells.rowCount() == 2
    assert [row[0].design.model.values["tau"] for row in page.board.cells] == [0.12, 0.12]


def test_reproducing_and_saving_the_report(cohort, qtbot, settle, monkeypatch, tmp_path):
    quick = {"bryson2007-sampling": catalogue.REPRODUCTIONS["bryson2007-sampling"]}
    for module in (catalogue, reproduce):
        monkeypatch.setattr(module, "REPRODUCTIONS", quick)
    cohort.shell.commands["cohort.reproduce"].trigger()
    settle(cohort)
    papers = cohort.papers
    assert papers.report.complete and "binary sampling" in papers.title.text()
    assert "agrees" in papers.figures.text()
    monkeypatch.setattr(dialogs, "ask_folder", lambda *_: tmp_path)
    Folder(tmp_path, "reproduce", []).write({"reproduction.csv": b"earlier"}, overwrite=False)
    for agree in (False, True):
        assert (tmp_path / "reproduction.csv").read_text() == "earlier"
        monkeypatch.setattr(dialogs, "confirm", lambda *_, agree=agree: agree)
        qtbot.mouseClick(papers.save_button, LEFT)
        settle(cohort)
    assert len(pd.read_csv(tmp_path / "reproduction.csv")) == len(papers.report.table)
