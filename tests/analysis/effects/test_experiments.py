"""Groups, new orders, shuffled items, sessions and lists, against plain pandas on the trials."""

import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import tiapp
from tests.support import design_of
from tiapp import limits
from tiapp.analysis import EFFECTS, NotApplicable, agent_scores, effect, tally, tally_cohort
from tiapp.engine import cohort
from tiapp.errors import UserError

FORWARD, BACKWARD = "A > B > C > D > E", "E > D > C > B > A"
UNTIL = {"correct": 14, "of": 16}
TRAIN = {"name": "Train", "trials": 400, "until": UNTIL, "otherwise": "continue"}
TEST = {"name": "Test", "sets": "pairs", "trials": 42, "feedback": "none"}
TRIADS = {"name": "Triads", "sets": "triads", "trials": 35, "feedback": "none"}
TURN = TRAIN | {"name": "Turn", "series": "reversed"}
RETEST = TEST | {"name": "Retest"}
GROUPS = {
    "up": {},
    "down": {"series": BACKWARD},
    "long": {"series": "t > u > v > w > x > y > z", "set": {"model": "one-tier"}},
    "still": {"phases": [TEST | {"name": "Retest"}, TRAIN, TEST]},
}


def run(*phases, agents=6, model="rl-elo", **keys):
    return tiapp.run(design_of(*phases, model={"name": model}, **keys), agents=agents)


@pytest.fixture(scope="module")
def grouped():
    return run(TRAIN, TEST, TURN, RETEST, TRIADS, groups=GROUPS)


@pytest.fixture(scope="module")
def shuffled():
    moved = TURN | {"series": "E > A > B > C > D"}
    return run(TRAIN, TEST, moved, RETEST, TRIADS, agents=20, model="one-tier", shuffle_items=True)


@pytest.fixture(scope="module")
def daily():
    train = {"name": "Train", "trials": 20, "sessions": 9, "until": {"correct": 17, "of": 20}}
    again = train | {"name": "Again", "new_list": True, "until": None, "sessions": 3}
    what_if = [{"after_trial": 5, "present": ["B", "D"]}]
    return run(train, again, TEST, agents=40, interventions=what_if)


def means(name, data, **options):
    table = effect(name, data, published=False, rejected=True, **options).table
    group = table["group"].str.split(",").str[0] if table["group"].nunique() > 1 else None
    return table.set_index("level" if group is None else [group, "level"])["mean"].to_dict()


def plainly(rows, level, pool=False):
    """The mean over agents of each agent's percentage right at each level."""
    keys = ["level"] if pool or "group" not in rows else ["group", "level"]
    each = rows.assign(level=level).groupby([*keys, "agent"], observed=True)["correct"].mean()
    return pytest.approx((100 * each.groupby(keys, observed=True).mean()).to_dict())


def by_rank(rows, count=2):
    return rows[[f"rank_{k + 1}" for k in range(count)]].astype(str).agg(" v ".join, axis=1)


def test_each_group_is_scored_on_its_own_tests_under_its_last_order(grouped):
    rows = grouped.trials.query("phase == 'Retest' or (group == 'still' and phase == 'Test')")
    assert means("pairs", grouped) == plainly(rows, by_rank(rows))
    inner = rows.query("has_end_item == 0")
    assert means("distance", grouped) == plainly(inner, inner["distance"].astype(str))
    triads = grouped.trials.query("phase == 'Triads'")
    assert means("each-triad", grouped) == plainly(triads, by_rank(triads, 3))
    chart = effect("pairs", grouped).chart
    assert chart.x_label == "Pair, by rank (1 is best)" and "last order tested" in chart.note
    scores = agent_scores(grouped).set_index("agent")
    wanted = 100 * inner.query("distance > 1").groupby("agent")["correct"].mean()
    assert scores["inference"].to_dict() == pytest.approx(wanted.to_dict())
    assert set(scores.dropna(subset="serial_position")["group"]) == {"long"}
    of_groups = wanted.groupby(scores["group"], observed=True).mean().to_dict()
    assert means("sweep", grouped, score="inference") == pytest.approx(of_groups)


def test_groups_are_pooled_only_when_asked_and_the_note_says_so(grouped):
    for by in (None, [], "group", "passed"):
        table = effect("phases", grouped, by=by, rejected=True).table
        assert set(table["group"].str.split(",").str[0]) == set(GROUPS)
    rows = grouped.trials.query("phase == 'Test'")
    options = {"phases": "Test", "pool": True, "by": []}
    assert means("pairs", grouped, **options) == plainly(rows, by_rank(rows), pool=True)
    assert "Groups are pooled." in effect("pairs", grouped, **options).chart.note


def test_items_keep_their_names_only_where_each_has_one_rank():
    data = run(TRAIN, TEST, TURN, RETEST, groups={"a": {}, "b": {"set": {"alpha": 0}}})

    def premises(**options):
        return effect("serial-position", data, **options).chart

    assert premises().categories == ["ED", "DC", "CB", "BA"]
    assert premises(phases="Test").categories == ["AB", "BC", "CD", "DE"]
    both = premises(phases=["Test", "Retest"])
    assert both.categories == ["1 v 2", "2 v 3", "3 v 4", "4 v 5"] and "by rank" in both.note


def test_a_group_counts_its_own_last_phase_and_fails_only_its_own_criteria():
    early, late = {"name": "One", "trials": 8}, {"name": "Two", "trials": 80}
    groups = {"a": {}, "b": {"phases": [late | {"until": {"correct": 80, "of": 80}}]}}
    assert set(means("failures", run(early, late, groups=groups))) == {
        *(("a", "in all"), ("b", "Two"), ("b", "in all"))
    }
    data = run(early, late, groups={"a": {}, "b": {"phases": [late, early]}})
    rows = data.trials.query("(group == 'a') == (phase == 'Two')")
    pairs = rows["item_1"].astype(str) + rows["item_2"].astype(str)
    assert means("pairs", data) == plainly(rows, pairs)


def test_shuffled_items_are_pooled_by_rank(shuffled):
    for phase, phases in (("Test", "Test"), ("Retest", None)):
        rows = shuffled.trials[shuffled.trials["phase"] == phase]
        assert means("pairs", shuffled, phases=phases) == plainly(rows, by_rank(rows))
    rows = shuffled.trials.query("phase == 'Triads'")
    worst = 100 * (rows["choice"] == rows["item_3"]).mean()
    assert means("triads", shuffled)["Worst"] == pytest.approx(worst)


@pytest.mark.parametrize("phase", ["Train", None])
def test_the_census_names_shuffled_items_by_their_rank_at_the_time(shuffled, phase):
    rows = shuffled.trials.query("phase == @phase") if phase else shuffled.trials
    orders = rows.groupby("agent")["series"].last()
    ends = shuffled.phases.query("phase == @phase") if phase else shuffled.agents
    heads = [
        stack[:12].translate({ord(n): f"#{k}" for k, n in enumerate(orders[agent].split(" > "), 1)})
        for agent, stack in ends.query("solved == 1")[["agent", "stack"]].to_numpy()
    ]
    found = means("census", shuffled, phases=phase)
    assert heads and found.pop("Not solved") == pytest.approx(100 - 5 * len(heads))
    assert found == pytest.approx((5 * pd.Series(heads).value_counts()).to_dict())


def test_published_figures_follow_the_labels_and_need_one_order(grouped, shuffled):
    def published(name, data):
        return effect(name, data, rejected=True).table.query("published == 1")["level"].tolist()

    both = run(TRAIN, TEST, model="one-tier", groups={"a": {}, "b": {"series": BACKWARD}})
    assert published("pairs", both) == ["2 v 4"]
    assert "s(#1)s(#2)s(#3)" in published("census", both)
    assert published("pairs", shuffled) == published("census", shuffled) == []
    assert (
        published("pairs", run(TRAIN | {"boards": [{"items": ["A", "B"], "amount": 3}]}, TEST))
        == []
    )


def tables(data, **options):
    found = {}
    for name in EFFECTS:
        with suppress(NotApplicable):
            table = effect(name, data, rejected=True, **options).table
            found[name] = table.sort_values(["group", "level"], ignore_index=True)
    return found


def assert_same(found, wanted):
    assert found.keys() == wanted.keys()
    for name, table in wanted.items():
        pd.testing.assert_frame_equal(found[name], table, obj=name)


@pytest.mark.parametrize(
    ("name", "align"), [("grouped", "Turn"), ("shuffled", "each new order"), ("daily", "each list")]
)
def test_streams_parts_and_files_give_the_same_numbers(name, align, request, monkeypatch):
    results = request.getfixturevalue(name)
    wanted = tables(results, align=align)
    assert_same(tables(tally_cohort(results.design, jobs=5), align=align), wanted)
    trials, agents, phases = (
        pd.read_csv(io.StringIO(results[table].to_csv(index=False)))
        for table in ("trials", "agents", "phases")
    )
    mixed = trials.sort_values(["trial", "agent"])
    assert_same(tables(tally(mixed, FORWARD, agents, phases), align=align), wanted)
    monkeypatch.setattr(cohort, "_ROWS_A_SPAN", 150)
    monkeypatch.setattr(cohort, "_BLOCKS_A_SPAN", 1)
    assert_same(tables(tally_cohort(results.design, jobs=1), align=align), wanted)


def test_choices_or_trials_alone_are_enough(grouped):
    wanted = pytest.approx(means("pairs", grouped))
    assert means("pairs", tally(grouped.choices)) == wanted
    assert means("pairs", tally(grouped.trials)) == wanted


def assert_curve(found, rows, trial):
    """Each block of the curve is the mean over agents of these rows at `trial` within it."""
    assert len(found) > 4
    for level, mean in found.items():
        first, last = map(int, level.split(" to " if " to " in level else "-"))
        block = rows[trial.between(first, last)]
        assert mean == pytest.approx(100 * block.groupby("agent")["correct"].mean().mean())


def test_the_curve_aligned_on_a_phase_has_the_teaching_before_it_at_negative_trials(shuffled):
    rows = shuffled.trials.query("phase in ('Train', 'Turn')")
    start = rows["agent"].map(rows.query("phase == 'Turn'").groupby("agent")["trial"].min())
    trial = rows["trial"] - start + (rows["phase"] == "Turn")
    found = means("learning", shuffled, align="Turn")
    assert start.nunique() > 1 and any(" to " in level for level in found)
    assert_curve(found, rows, trial)
    assert means("learning", shuffled, align="each new order") == found
    # A table from which rows were taken out keeps its trials' numbers.
    assert means("learning", tally(rows), align="Turn") == found


def test_non_neighbours_have_a_curve_of_their_own_under_the_order_in_force():
    mixed = {"name": "Before", "sets": "pairs", "trials": 50}
    data = run(mixed, mixed | {"name": "After", "series": "E > A > B > C > D"}, agents=30)
    rows = data.trials.query("distance > 1")
    assert_curve(means("non-neighbours", data), rows, rows["trial"])
    trial = rows["trial"] - 50 - (rows["phase"] == "Before")
    assert_curve(means("non-neighbours", data, align="After"), rows, trial)


def test_lists_are_averaged_and_sessions_counted(daily):
    rows = daily.trials.query("phase in ('Train', 'Again')")
    trial = rows["trial"] - rows.groupby(["agent", "list"])["trial"].transform("min") + 1
    assert_curve(means("learning", daily, align="each list"), rows, trial)
    premises = daily.trials.query("distance == 1")
    reached = premises.groupby("session")["agent"].transform("nunique") >= 20
    assert means("sessions", daily) == plainly(premises[reached], premises["session"].astype(str))
    again = premises.query("phase == 'Again'")
    session = again["session"] - again.groupby("agent")["session"].transform("min") + 1
    assert means("sessions", daily, align="Again") == plainly(again, session.astype(str))
    met = daily.phases.query("passed == 1")["sessions"]
    assert means("criterion-sessions", daily) == {"Train": pytest.approx(met.mean())}


def test_the_curve_marks_phases_and_sessions_and_no_block_spans_a_reversal():
    train = {"name": "Train", "trials": 101, "sessions": 2}
    found = effect("learning", run(train, train | {"name": "Turn", "series": "reversed"}))
    first, second = found.chart.bands
    assert (first.label, first.stop, second.label, second.start) == ("Train", 202.5, "Turn", 202.5)
    assert found.chart.boundaries == [101.5, 202.5, 303.5] and "median" not in found.chart.note
    assert found.table["level"].str.startswith("203-").any()


def test_boundaries_are_medians_and_stop_where_groups_part(shuffled):
    chart = effect("learning", shuffled, rejected=True, align="first trial").chart
    ends = shuffled.phases.query("phase == 'Train'")["last_trial"]
    assert chart.bands[0].stop == ends.median() + 0.5 and "medians" in chart.note
    groups = {"a": {}, "b": {"set": {"p1.trials": 200}}}
    bands = effect("learning", run({"trials": 80}, {"trials": 80}, groups=groups)).chart.bands
    assert bands[0].stop == 80.5
    assert [band.label for band in bands] == ["p1", "phases differ"]


def test_a_table_with_its_own_items_dates_and_trial_numbers_for_each_list():
    rows = [
        (agent, day, day, trial, f"{best} > {worst}", best, worst, best if trial > 4 else worst)
        for agent in ("ann", "bob")
        for day, best, worst in (("4 May", "x", agent), ("1 June", "p", "q"))
        for trial in range(1, 9)
    ]
    columns = ["agent", "session", "list", "trial", "series", "item_1", "item_2", "choice"]
    data = tally(pd.DataFrame(rows, columns=columns))
    assert means("pairs", data) == {"1 v 2": 50}
    assert "last order" not in effect("pairs", data).chart.note
    assert means("sessions", data) == {"1": 50, "2": 50}
    assert means("learning", data, align="each list") == {"1-4": 0, "5-8": 100}


def test_what_cannot_be_counted_or_aligned_is_named(grouped, monkeypatch):
    trials = grouped.trials
    with pytest.raises(UserError, match="“1” is in more than one group"):
        tally(trials.assign(agent=1, trial=np.arange(len(trials))))
    with pytest.raises(UserError, match="Give the series"):
        tally(trials.drop(columns="series"))
    with pytest.raises(UserError, match=r"item_1: “.” is not in the series"):
        tally(trials.assign(series=FORWARD))
    with pytest.raises(UserError, match=r"align: there is no “Trun”.*Turn"):
        effect("learning", grouped, align="Trun")
    with pytest.raises(NotApplicable, match="each list"):
        effect("learning", grouped, align="each list")
    with pytest.raises(NotApplicable, match="feedback in Triads"):
        effect("learning", grouped, align="Triads")
    monkeypatch.setattr(limits, "ALIGNED_TRIALS", 2_000)
    with pytest.raises(NotApplicable, match="at most 2,000"):
        effect("learning", tally_cohort(grouped.design), align="Turn")
    with pytest.raises(UserError, match="too many to analyse"):
        tally_cohort(design_of({"trials": 4, "sessions": 5000}, cohort={"agents": 5000}))


def test_a_curve_ends_with_the_run_and_an_interval_of_trials_stays_above_0():
    results = tiapp.run(design_of({"trials": 450}), agents=3)
    assert effect("learning", results).table["level"].iloc[-1].endswith("-450")
    results = tiapp.run(design_of(TRAIN, model={"name": "rl-elo"}), agents=2)
    (row,) = effect("criterion", results).rows
    assert row.n == 2 and row.low == 0 and row.high > 2 * row.mean


def test_fresh_lists_are_aligned_unless_the_first_trial_is_asked_for(daily, shuffled):
    assert means("learning", daily) == means("learning", daily, align="each list")
    assert means("learning", shuffled) == means("learning", shuffled, align="each new order")
    whole = means("learning", daily, align="first trial")
    assert_curve(whole, rows := daily.trials.query("phase in ('Train', 'Again')"), rows["trial"])
    assert means("sessions", daily, align="first trial") == means("sessions", daily)
    unlike = effect("learning", {"lists": daily, "none": run(TRAIN)})
    assert unlike.chart.x_label == "Trial" and unlike.table["group"].nunique() == 2


def test_only_a_phase_that_is_run_as_sessions_has_sessions_to_criterion():
    daily = TRAIN | {"name": "Daily", "trials": 16, "sessions": 30, "series": "reversed"}
    easy = {"name": "Easy", "trials": 16, "sessions": 2, "until": {"correct": 1, "of": 16}}
    groups = {"a": {}, "b": {"phases": [TRAIN | {"name": "Daily"}, easy]}}
    found = means("criterion-sessions", run(TRAIN, daily, easy, groups=groups, sessions=2))
    assert found.pop(("a", "Daily")) > 1 and found == {("a", "Easy"): 1, ("b", "Easy"): 1}


def test_a_first_phase_that_all_pass_in_one_session_took_one_session():
    easy = {"name": "Easy", "trials": 16, "sessions": 2, "until": {"correct": 1, "of": 16}}
    daily = TRAIN | {"name": "Daily", "trials": 16, "sessions": 30, "series": "reversed"}
    results = run(easy, daily)
    for source in (results, tally_cohort(results.design)):
        scores = effect("criterion-sessions", source).table.set_index("level")["mean"]
        assert scores["Easy"] == 1 and scores["Daily"] > 1
    groups = {"a": {}, "b": {"phases": [TRAIN | {"name": "Easy"}, daily]}}
    found = means("criterion-sessions", run(easy, daily, groups=groups))
    assert found["a", "Easy"] == 1 and ("b", "Easy") not in found
