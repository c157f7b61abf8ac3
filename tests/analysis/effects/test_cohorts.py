"""Simulated cohorts: the streamed tally against plain pandas on the same trials."""

import threading
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import tiapp
from tests.support import design_of
from tiapp.analysis import EFFECTS, NotApplicable, effect, tally, tally_cohort
from tiapp.api import prepare
from tiapp.errors import UserError

SWEEP = {"tau": [0.08, 0.14], "delta": [0.01, 0.04, 0.16]}


@pytest.fixture(scope="module")
def results():
    return tiapp.run("bryson2007-exp3-de", agents=10, sweep=SWEEP, jobs=1)


@pytest.fixture(scope="module")
def streamed(results):
    assert 0 < results.agents["passed"].sum() < 60
    return tally_cohort(results.design, jobs=7)


def ours(name, data, **options):
    return effect(name, data, published=False, **options).table.set_index("level")


def test_spans_and_csv_files_give_the_same_numbers(results, streamed, tmp_path):
    tiapp.export(results.design, tmp_path)
    trials, agents, phases = (
        pd.read_csv(tmp_path / f"{n}.csv") for n in ("trials", "agents", "phases")
    )
    read, compared = tally(trials, results.design.chains, agents, phases), 0
    for name in EFFECTS:
        with suppress(NotApplicable):
            whole = ours(name, results, across=list(SWEEP)).drop(columns="group")
            for data in (streamed, read):
                again = ours(name, data, across=list(SWEEP)).drop(columns="group")
                pd.testing.assert_frame_equal(again, whole)
            compared += 1
    assert compared == len(EFFECTS) - 5  # no pseudo-triads, decoding or sessions


def test_rejected_agents_count_only_when_asked(results, streamed):
    passed = results.agents.query("passed == 1")["agent"]
    each = results.trials.query("phase == 'P2a'").groupby("agent")["correct"].mean() * 100
    assert ours("phases", streamed)["mean"]["P2a"] == pytest.approx(each[passed].mean())
    assert ours("phases", streamed, rejected=True)["mean"]["P2a"] == pytest.approx(each.mean())
    note = f"n = {len(passed)} agents; {60 - len(passed)} rejected left out."
    assert effect("phases", streamed).chart.note == note
    assert effect("phases", streamed, rejected=True).chart.note.endswith("rejected agents count.")


def test_failures_and_trials_to_criterion(results, streamed):
    failed = results.agents["failed_phase"].value_counts()
    found = ours("failures", streamed)["mean"]
    assert found["P2a"] == pytest.approx(100 * failed["P2a"] / 60)
    assert found["in all"] == pytest.approx(100 * failed.sum() / 60)
    met = results.phases.query("phase == 'P2a' and passed == 1")["trials"]
    row = ours("criterion", streamed, rejected=True).loc["P2a"]
    assert (row["n"], row["mean"]) == pytest.approx((len(met), met.mean()))


def test_the_census_counts_correct_stacks_at_the_end_of_a_run_or_a_phase(results, streamed):
    trained = results.phases.query("phase == 'P3'").drop_duplicates("agent")
    for agents, phases in ((results.agents, None), (trained, "P3")):
        heads = agents["stack"].str[:12].where(agents["solved"] == 1, "Not solved")
        found = ours("census", streamed, phases=phases)["mean"]
        wanted = 100 * heads.value_counts(normalize=True)
        assert found[found > 0].to_dict() == pytest.approx(wanted.to_dict())


def test_the_heat_map_is_the_mean_of_each_cell(results, streamed):
    heat = effect("heat-map", streamed).chart
    wanted = 100 * results.agents.pivot_table("passed", "tau", "delta").to_numpy(float)
    assert np.allclose(heat.values, wanted)
    assert (heat.rows, heat.y_label) == (["0.08", "0.14"], "Threshold τ")
    assert np.allclose([line.y for line in effect("sweep", streamed).chart.traces], wanted)


def test_models_are_not_pooled():
    design = prepare("bryson2007-exp2", agents=4, sweep={"model": ["one-tier", "two-tier"]})
    data = tally_cohort(design)
    assert [s.name for s in effect("learning", data).chart.traces] == [
        "One-tier (n = 4)",
        "Two-tier (n = 4)",
    ]


@pytest.mark.parametrize(
    "series",
    [
        ["A > B"],
        ["A > B > C > D > A"],
        ["s(x) > NA > 007", "=1+1 > <b>x</b> > 紅"],
        [" > ".join(f"i{k}" for k in range(64))],
    ],
)
def test_any_series_gives_a_chart_or_a_reason(series):
    phases = [
        {"trials": 60},
        {"sets": "pairs", "trials": 60},
        {"sets": "pseudo-triads", "trials": 30},
    ]
    if len(design_of({"trials": 1}, series=series).series.names) > 2:
        phases.append({"sets": "triads", "trials": 60})
    data, drawn = tally_cohort(design_of(*phases, series=series, cohort={"agents": 6})), set()
    for name in EFFECTS:
        with suppress(NotApplicable):
            found = effect(name, data)
            assert "n = " in found.chart.note and found.table["mean"].notna().all()
            drawn.add(name)
    assert drawn >= {"learning", "pairs", "serial-position", "pseudo-triads", "census"}


def test_each_effect_says_what_its_axes_show(results):
    distance = "Distance in rank (1 is a premise)"
    labels = {
        "learning": ("Trial", "Premises right (%)"),
        "non-neighbours": ("Trial", "Right (%)"),
        "phases": ("Phase", "Premises right (%)"),
        "sessions": ("Session", "Premises right (%)"),
        "criterion": ("Phase", "Trials"),
        "criterion-sessions": ("Phase", "Sessions"),
        "failures": ("Phase failed", "Agents (%)"),
        "pairs": ("Pair", "Chose the first item (%)"),
        "serial-position": ("Premise", "Right (%)"),
        "end-anchor": ("Pairs", "Right (%)"),
        "distance": (distance, "Right (%)"),
        "distance-with-ends": (distance, "Right (%)"),
        "triads": ("Item chosen", "Choices (%)"),
        "each-triad": ("Triad", "Right (%)"),
        "pseudo-triads": ("Board", "Right (%)"),
        "census": ("First three rules", "Agents (%)"),
        "latency-distance": (distance, "Latency"),
        "latency-position": ("Premise", "Latency"),
        "strength": (distance, "Normalised difference"),
        "strength-raw": (distance, "Difference in cosine"),
        "heat-map": ("Step δ", "Threshold τ"),
        "sweep": ("Step δ", "Met every criterion (%)"),
    }
    decoded = tally(
        results.trials.assign(decoding_strength=1, cosine_difference=1), "A > B > C > D > E"
    )
    doubled = tally_cohort(design_of({"sets": "pseudo-triads", "trials": 20}))
    special = {"strength": decoded, "strength-raw": decoded, "pseudo-triads": doubled}
    daily = tiapp.run("vanelzakker2003", agents=5)
    special |= {"sessions": daily, "criterion-sessions": daily}
    charts = {name: effect(name, special.get(name, results)).chart for name in EFFECTS}
    assert {name: (chart.x_label, chart.y_label) for name, chart in charts.items()} == labels
    assert charts["heat-map"].value_label == "Met every criterion (%)"


def test_agents_stopped_by_a_fault_are_failures(puppet):
    results = puppet("11f", {"trials": 5, "until": {"correct": 4, "of": 4}}, agents=2)
    assert ours("failures", results)["mean"].to_dict() == {"a fault": 100, "in all": 100}
    with pytest.raises(NotApplicable, match=r"2 of 2 agents stopped early\. It gave up"):
        effect("pairs", results)


def test_cancelling_keeps_the_agents_that_had_finished():
    design, stop = prepare("bryson2007-exp3-de", agents=20_000), threading.Event()
    data = tally_cohort(design, progress=lambda done, total: stop.set(), cancel=stop)
    assert 0 < len(data.agents) < 20_000
    assert data.agents["agent"].tolist() == list(range(1, len(data.agents) + 1))


def test_a_cohort_too_large_for_memory_is_refused_at_once():
    with pytest.raises(UserError, match="too many to analyse in memory"):
        tally_cohort(prepare("bryson2007-exp3-de", agents=10**8))


def test_swept_settings_are_put_in_words():
    sweep = {"action_threshold": [False, True], "P3.until.correct": [20, 22]}
    data = tiapp.run("bryson2007-exp3-de", agents=2, sweep=sweep, jobs=1)
    lines = effect("learning", data, by="action_threshold", rejected=True).chart.traces
    assert [line.name for line in lines] == [
        "Action threshold: no (n = 4)",
        "Action threshold: yes (n = 4)",
    ]
    heat = effect("heat-map", data).chart
    assert (heat.rows, heat.x_label) == (["no", "yes"], "P3: until correct")


def test_one_subjects_learning_curve_has_wider_blocks():
    chosen = ["B"] * 10 + ["A"] * 110
    one = pd.DataFrame(
        {"agent": 1, "trial": range(1, 121), "item_1": "A", "item_2": "B", "choice": chosen}
    )
    curve = ours("learning", tally(one, "A > B"))
    assert curve["mean"].head(2).to_dict() == {"1-20": 50, "21-40": 100}
    many = pd.concat(one.assign(agent=agent) for agent in range(40))
    assert ours("learning", tally(many, "A > B")).index[0] == "1-4"


def test_a_phase_named_like_the_total_keeps_its_own_bar(puppet):
    results = puppet("0", {"name": "in all", "trials": 4, "until": {"correct": 4, "of": 4}})
    assert effect("failures", results).chart.categories == ["in all", "in all (2)"]
