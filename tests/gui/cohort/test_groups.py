"""Groups, reversals and sessions in the Cohort workspace and in Data > Compare."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

import tiapp
from tests.support import design_of
from tiapp.data.importing import Trials
from tiapp.design import cells, with_cohort
from tiapp.engine import Simulation
from tiapp.engine.plan import orders
from tiapp.gui.workspaces.cohort.size import cell_count, is_live
from tiapp.gui.workspaces.data.compare_page import ComparePage
from tiapp.gui.workspaces.data.study import Study

LEFT = Qt.MouseButton.LeftButton
TRAIN = {"name": "Train", "trials": 300, "until": {"correct": 9, "of": 10}, "amount": 2}
TURN = TRAIN | {"name": "Turn", "series": "reversed"}
TEST = {"name": "Test", "sets": "pairs", "trials": 20, "feedback": "none"}
SLOW = "slow and old"
GROUPS = {
    "quick": {"set": {"alpha": 0.5}},
    SLOW: {"series": "E > D > C > B > A", "set": {"alpha": 0.3}},
}


def design(**cohort):
    keys = {"groups": GROUPS, "shuffle_items": True, "cohort": {"agents": 5} | cohort}
    return design_of(TRAIN, TURN, TEST, model={"name": "rl-elo"}, **keys)


@pytest.fixture
def opened(window, settle):
    def opened(design):
        window.open_in_cohort(design)
        settle(workspace := window.workspace("cohort"))
        return workspace

    return opened


def lines(gallery, name):
    return [trace.name.partition(" (n")[0] for trace in gallery.page.charts[name].traces]


def test_groups_are_apart_until_pooled_and_the_curve_can_be_aligned(opened, qtbot, settle):
    cohort = opened(design())
    gallery = cohort.gallery
    assert lines(gallery, "pairs") == ["quick", SLOW]
    assert gallery.page.charts["learning"].x_label == "Trial from the start of each new order"
    assert "not the amount" in cohort.ignored.text() and cohort.ignored.isVisible()
    assert "alpha" not in cohort.model.form.sliders and "Learning rate" in cohort.of_groups.text()
    assert not cohort.sweep.grid_button.isVisible()
    qtbot.mouseClick(gallery.pool, LEFT, pos=QPoint(8, gallery.pool.height() // 2))
    qtbot.keyClick(gallery.choosers["align"], Qt.Key.Key_Down)
    settle(cohort)
    curve = gallery.page.charts["learning"]
    assert len(curve.traces) == 1 and "Groups are pooled." in curve.note
    assert curve.x_label == "Trial" and [b.label for b in curve.bands[:2]] == ["Train", "Turn"]


def test_a_groups_cell_lists_its_agents_and_opens_the_very_one(opened, qtbot, settle):
    cohort = opened(swept := design(sweep={"beta": [1.0, 2.0]}))
    cohort.gallery.choosers["by"].choose("beta")
    settle(cohort)
    assert lines(cohort.gallery, "pairs")[1:3] == ["quick, Sharpness β 2", f"{SLOW}, Sharpness β 1"]
    cohort.gallery.grid.views[2].cell_clicked.emit(1, 1)
    settle(cohort)
    table = cohort.table
    assert table.agents.table["agent"].iloc[table.rows].tolist() == [16, 17, 18, 19, 20]
    place = table.view.visualRect(table.view.cells.index(2, 1)).center()
    qtbot.mouseClick(table.view.viewport(), LEFT, pos=place)
    qtbot.mouseDClick(table.view.viewport(), LEFT, pos=place)
    alone = tiapp.run(cohort.shell.inspection.design).trials
    among = tiapp.run(swept).trials.query("agent == 18")[alone.columns]
    assert alone.astype(str).to_numpy().tolist() == among.astype(str).to_numpy().tolist()


def test_cells_are_counted_with_each_groups_model():
    groups = {"a": {}, "b": {"set": {"model": "one-tier"}}, "c": {"set": {"Train.trials": 10**6}}}
    given = design_of(TRAIN, model={"name": "rl-elo"}, groups=groups)
    swept = with_cohort(given, agents=2, sweep={"beta": [1.0, 2.0]})
    assert cell_count(swept) == len(cells(swept)) == 5
    assert not is_live(swept)


def test_compare_keeps_the_groups_of_subjects_and_of_a_model_apart(window, settle):
    given = design_of(TRAIN, TURN, TEST, model={"name": "rl-elo"}, cohort={"agents": 4})
    (block,) = Simulation(given).run(range(1, 5))
    rows, groups = block.log.trials, ("old", "young", "old", "young")
    trials = Trials(
        rows,
        given.series,
        tuple("abcd"),
        ("Train", "Turn", "Test"),
        np.zeros(len(rows), bool),
        orders=orders(given),
        groups=groups,
    )
    page = ComparePage(study := Study(window))
    study.set_trials(trials, {"one-tier": ""})
    page.setParent(window)
    page.show()
    page.models.tick(["one-tier"])
    page.models.edited.emit()
    settle(page)
    whose = [f"{who}, {group}" for who in ("Subjects", "One-tier") for group in groups[:2]]
    assert lines(page.gallery, "learning") == lines(page.gallery, "pairs") == whose
    top = trials.table.query("phase == 'Test' and group == 'old' and item_1 == 'E' and rank_2 == 2")
    chart = page.gallery.page.charts["pairs"]
    assert (chart.categories[0], chart.traces[0].y[0]) == ("ED", 100 * top["correct"].mean())
