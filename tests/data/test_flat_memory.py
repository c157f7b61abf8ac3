"""Long agents come in parts, to the same results, and wide sweeps keep little for each cell."""

import threading
import weakref

import numpy as np
import pandas as pd
import pytest

from tests.support import design_of
from tiapp.analysis.effects.cohorts import tally_cohort
from tiapp.api import prepare
from tiapp.data.export import export
from tiapp.data.results import simulate, stream
from tiapp.design.edits import with_cohort
from tiapp.engine import Cancelled, Simulation, cohort

ROWS = 200


def long_design(record="trials"):
    design = design_of(
        {"name": "train", "trials": 150, "corrections": 2, "guidance": 0.3},
        {"name": "pairs", "sets": "pairs", "trials": 100},
        {"name": "both", "sets": [["B", "C", "D"], ["B", "C"], ["A", "E"]], "trials": 350},
        interventions=[{"after_trial": 50, "present": ["B", "D"]}],
    )
    return with_cohort(design, agents=3, record=record)


def split(monkeypatch):
    monkeypatch.setattr(cohort, "_ROWS_A_SPAN", ROWS)


def tables_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


@pytest.mark.parametrize("record", ["choices", "trials"])
def test_no_part_outgrows_a_span(monkeypatch, record):
    split(monkeypatch)
    simulation = Simulation(long_design(record))
    assert max(len(block.log.trials) for block in simulation.run(range(1, 2))) <= ROWS
    spans = [span for span, _ in stream(simulation, dict, jobs=2)]
    assert [list(span) for span in spans if span] == [[1], [2], [3]]
    assert len(spans) > 3


@pytest.mark.parametrize("record", ["agents", "choices", "trials", "states"])
def test_parts_give_the_same_tables(tmp_path, monkeypatch, record):
    design = with_cohort(long_design(record), agents=1, first_agent=2)
    whole = simulate(design)
    export(design, tmp_path / "whole")
    monkeypatch.setattr(cohort, "_ROWS_A_SPAN", 4_000 if record == "states" else ROWS)
    export(design, tmp_path / "parts")
    assert tables_in(tmp_path / "parts") == tables_in(tmp_path / "whole")
    for name, table in simulate(design).tables.items():
        pd.testing.assert_frame_equal(table, whole[name])


def test_spikes_come_in_parts_too(monkeypatch):
    design = design_of({"trials": 6}, model={"name": "ca3"})
    design = with_cohort(design, record="states")
    whole = simulate(design)
    monkeypatch.setattr(cohort, "_ROWS_A_SPAN", 4_000)
    assert len(list(Simulation(design).run(range(1, 2)))) > 1
    for name, table in simulate(design).tables.items():
        pd.testing.assert_frame_equal(table, whole[name])


def test_parts_give_the_same_tally(monkeypatch):
    whole = tally_cohort(long_design())
    split(monkeypatch)
    parts = tally_cohort(long_design())

    def entries(tally):
        sums, counts = tally.measures["latency"]
        columns = [tally.agent, tally.outcomes.keys[tally.outcome], tally.count, counts, sums]
        return np.column_stack(columns).astype(float)

    assert entries(parts)[:, :-1].tolist() == entries(whole)[:, :-1].tolist()
    assert entries(parts)[:, -1] == pytest.approx(entries(whole)[:, -1])
    assert np.array_equal(parts.curve, whole.curve)
    assert parts.usual_feedback == whole.usual_feedback
    for name in ("agents", "ends"):
        assert getattr(parts, name).to_csv(index=False) == getattr(whole, name).to_csv(index=False)


def test_a_run_stopped_within_an_agent_keeps_only_whole_ones(tmp_path, monkeypatch):
    design, cancel, run = long_design(), threading.Event(), Simulation.run
    export(design, tmp_path / "whole")
    split(monkeypatch)

    def cancelling(self, span, event):
        for index, block in enumerate(run(self, span, event)):
            if span.start == 2 and index == 10:
                cancel.set()
            yield block

    with monkeypatch.context() as patch:
        patch.setattr(Simulation, "run", cancelling)
        assert set(simulate(design, jobs=1, cancel=cancel).trials["agent"]) == {1}
        cancel.clear()
        assert set(tally_cohort(design, jobs=1, cancel=cancel).agent) == {0}
        cancel.clear()
        with pytest.raises(Cancelled):
            export(design, tmp_path / "parts", jobs=1, cancel=cancel)
    export(design, tmp_path / "parts", resume=True)
    assert tables_in(tmp_path / "parts") == tables_in(tmp_path / "whole")


def test_a_sweep_does_not_keep_every_cells_plan(monkeypatch):
    plans, plan_design = [], cohort.plan_design

    def watched(design):
        plan = plan_design(design)
        plans.append(weakref.ref(plan.sets))
        assert sum(each() is not None for each in plans) <= 3
        return plan

    monkeypatch.setattr(cohort, "plan_design", watched)
    simulate(prepare(long_design(), sweep={"train.trials": list(range(10, 20))}), jobs=1)
    assert len(plans) == 10


def test_a_sweeps_cells_share_what_is_not_swept():
    design = prepare(long_design(), sweep={"both.trials": [10, 20]})
    first, second = (cell.design for cell in Simulation(design).cells)
    assert [each.phases[2].trials for each in (first, second)] == [10, 20]
    assert first.phases[0] is second.phases[0]
    assert first.phases[2].sets is second.phases[2].sets
    assert first.interventions is second.interventions
