"""Each effect on small tables whose right answer can be counted by hand."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tiapp.analysis import NotApplicable, agent_scores, effect, tally
from tiapp.analysis.effects import estimate
from tiapp.errors import UserError

FIVE, SEVEN = "A > B > C > D > E", "A > B > C > D > E > F > G"


def table(*agents):
    """Each agent is "phase board:choices ...", with a letter for each trial's choice."""
    rows = []
    for agent, text in enumerate(agents, 1):
        phase, trial = None, 0
        for word in text.split():
            if ":" not in word:
                phase = word
                continue
            board, choices = word.split(":")
            for choice in choices:
                trial += 1
                rows.append((agent, trial, phase, *[*board, None][:3], choice.strip("-") or None))
    columns = ["agent", "trial", "phase", "item_1", "item_2", "item_3", "choice"]
    return pd.DataFrame(rows, columns=columns)


def means(name, data, **options):
    found = effect(name, data, **options).table
    return dict(found.loc[found["published"] == 0, ["level", "mean"]].to_numpy())


def published(name, data, **options):
    found = effect(name, data, **options).table
    return dict(found.loc[found["published"] == 1, ["level", "mean"]].to_numpy())


def test_intervals_are_over_agents_and_not_trials():
    data = tally(table("BD:" + "B" * 100, "BD:BD", "BD:BDDD", "BD:BBBD", "BD:BD"), FIVE)
    row = effect("pairs", data).table.iloc[0]
    scores = [100, 50, 25, 75, 50]
    assert (row["n"], row["mean"]) == (5, 60)
    assert (row["low"], row["high"]) == pytest.approx(
        stats.t.interval(0.95, 4, 60, stats.sem(scores))
    )


def test_a_share_of_agents_has_wilsons_interval():
    found = estimate(np.array([[100.0]] * 11 + [[0.0]]), "share")
    wilson = stats.binomtest(11, 12).proportion_ci(method="wilson")
    assert (found.low[0], found.high[0]) == pytest.approx((100 * wilson.low, 100 * wilson.high))


def test_distance_leaves_out_end_items_and_training():
    data = tally(table("train BC:CCCC test BC:BC BD:BBBD BE:B AC:C AG:G CG:G"), SEVEN)
    assert means("distance", data) == {"1": 50, "2": 75, "3": 100}
    assert means("distance-with-ends", data) == {"1": 50, "2": 60, "3": 100, "4": 0, "6": 0}
    assert agent_scores(data)["distance"].tolist() == [25]
    assert "Phase: test." in effect("distance", data).chart.note


def test_premises_count_in_their_last_phase_if_no_test_shows_them():
    data = tally(table("early AB:BB BC:CC CD:D late AB:AA BC:BC test BD:B"), FIVE)
    assert means("serial-position", data) == {"AB": 100, "BC": 50, "CD": 0}
    assert means("serial-position", data, phases="early") == {"AB": 0, "BC": 0, "CD": 0}
    assert means("pairs", data) == {"AB": 100, "BC": 50, "CD": 0, "BD": 100}


def test_a_pure_distance_effect_is_no_end_anchor():
    data = tally(table("AB:AB DE:DE BC:BC AC:AAAC BD:BBBD AD:AAAA BE:BBBB AE:AAAA"), FIVE)
    assert means("end-anchor", data) == {"With an end item": 62.5, "Without": 62.5}
    anchored = tally(table("AB:AA BC:BC AC:AA BD:BD"), FIVE)
    assert agent_scores(anchored)["end_anchor"].tolist() == [50]


def test_a_pure_end_anchor_is_no_serial_position_effect():
    anchored = "AB:AA BC:BC CD:CD DE:DE EF:EF FG:FF"
    bowed = "AB:AA BC:BB CD:CD DE:DE EF:EE FG:FF"
    assert agent_scores(tally(table(anchored, bowed), SEVEN))["serial_position"].tolist() == [0, 50]
    assert "serial_position" not in agent_scores(tally(table("AB:A BC:C CD:D DE:D"), FIVE))


def test_ranks_come_from_the_series_and_not_from_the_order_of_its_names():
    data = tally(table("BCD:BBBC ACE:AACE BBD:DDDD"), ["C > D > E", "A > B > C"])
    assert means("triads", data) == {"Best": 62.5, "Middle": 25, "Worst": 12.5}
    assert means("each-triad", data) == {"BCD": 75, "ACE": 50}


def test_pseudo_triads_stand_beside_the_same_pairs():
    data = tally(table("BD:BB AC:CC BBD:BBBD DBD:BD BCD:BCCD"), FIVE)
    wanted = {"Pairs": 100, "Better twice": 75, "Worse twice": 50, "Triads": 25}
    assert means("pseudo-triads", data) == wanted


def test_only_free_first_choices_count():
    trials = table("BD:B-DDD").assign(forced=[0, 0, 1, 0, 0], correction=[0, 0, 0, 1, 0])
    assert means("pairs", tally(trials, FIVE)) == {"BD": 50}


def test_latency_is_of_right_choices_that_have_one():
    trials = table("BC:BC BD:BBB AE:A").assign(latency=[4, 90, 1, 3, np.nan, 7])
    assert means("latency-distance", tally(trials, FIVE)) == {"1": 4, "2": 2}


def test_decoding_strength_includes_wrong_choices_and_meets_the_papers_raw_figures():
    trials = table("BD:BD BF:B").assign(decoding_strength=[0.5, -0.25, 1], cosine_difference=0.1)
    data = tally(trials, SEVEN)
    assert means("strength", data) == {"2": 0.125, "4": 1}
    assert published("strength", data) == {}
    assert published("strength-raw", data) == {"2": 0.035, "4": 0.073}
    assert published("pairs", data) == {"BD": 95.33, "BF": 99.67}
    assert published("pairs", tally(table("BD:B"), SEVEN)) == {}


def test_the_learning_curve_ends_when_most_have_left():
    data = tally(table("AB:BBBBAAAB", "AB:BBAAAAAA", "AB:" + "B" * 20), FIVE)
    assert means("learning", data) == pytest.approx({"1-4": 50 / 3, "5-8": 175 / 3})


def test_probes_are_no_part_of_the_learning_curve():
    trials = table("AB:AAAABBBB").assign(rewarded=[1] * 4 + [np.nan] * 4)
    assert means("learning", tally(trials, FIVE)) == {"1-4": 100}


def test_published_figures_need_the_same_series_boards_and_feedback():
    assert published("pairs", tally(table("YW:Y"), "Z > Y > X > W > V")) == {"YW": 85}
    assert published("pairs", tally(table("BD:B"), FIVE), published=False) == {}
    assert published("pairs", tally(table("BD:B"), FIVE + " > A")) == {}
    assert published("pairs", tally(table("BD:B"), FIVE + " > F")) == {}
    assert published("pairs", tally(table("BD:DB").assign(rewarded=[0, 1]), FIVE)) == {}
    assert published("pairs", tally(table("BC:C AD:A"), ["A > B", "C > D"])) == {"AD": 85, "BC": 27}
    assert published("triads", tally(table("BCD:B"), FIVE)) == {}
    every = "ABC:A ABD:A ABE:A ACD:A ACE:A ADE:A BCD:B BCE:B BDE:B CDE:C"
    assert published("triads", tally(table(every), FIVE)) == {"Best": 78, "Middle": 22, "Worst": 1}


def test_groups_share_a_plot_even_if_their_levels_differ():
    groups = {
        "people": tally(table("BD:B", "BD:D"), FIVE),
        "rats": tally(table("BC:B BD:B"), FIVE),
        "wasps": tally(table("AE:A"), FIVE),
    }
    chart = effect("distance", groups).chart
    assert chart.categories == ["1", "2"]
    assert [(s.name, list(s.y)) for s in chart.traces] == [
        ("people (n = 2)", [50]),
        ("rats (n = 1)", [100, 100]),
        ("wasps (n = 0)", []),
    ]
    assert chart.table()["x"] == ["2", "1", "2"]
    assert "n = 3 subjects" in chart.note and "Nothing to show for wasps" in chart.note


def test_a_table_that_pandas_read_as_numbers_gives_the_same_result():
    text = "agent,item_1,item_2,item_3,choice\ns1,4,2,,2\ns1,2,4,,\ns1,2,3,4,3\ns2,2,4,,4\n"
    data = tally(pd.read_csv(io.StringIO(text)), "1 > 2 > 3 > 4 > 5")
    assert means("pairs", data) == {"2, 4": 50}
    assert means("triads", data)["Middle"] == 100


@pytest.mark.parametrize(
    ("name", "series", "reason"),
    [
        ("end-anchor", "A > B > C > D > A", "circle has no end"),
        ("distance", "A > B > C > D", "no end item"),
        ("triads", FIVE, "No triad"),
        ("census", FIVE, "rule stack"),
        ("criterion", FIVE, "criteria"),
        ("latency-position", FIVE, "no latency"),
        ("heat-map", FIVE, "sweep"),
    ],
)
def test_an_effect_that_does_not_apply_says_why(name, series, reason):
    with pytest.raises(NotApplicable, match=reason):
        effect(name, tally(table("AB:A BC:B BD:B"), series))


def test_mistakes_are_named():
    with pytest.raises(UserError, match="item_2: “X” is not in the series"):
        tally(table("AX:A"), FIVE)
    with pytest.raises(UserError, match="no “choice” column"):
        tally(table("AB:A").drop(columns="choice"), FIVE)
    with pytest.raises(UserError, match="choice that was not on the board"):
        tally(table("AB:C"), FIVE)
    with pytest.raises(UserError, match="Did you mean “test”"):
        effect("pairs", tally(table("test AB:A"), FIVE), phases="tset")


def test_a_learning_curve_breaks_where_no_premise_was_shown():
    agent = f"AB:{'A' * 20} BD:{'B' * 60} AB:{'B' * 20}"
    [curve] = effect("learning", tally(table(*[agent] * 40), FIVE)).chart.traces
    between = (curve.x > 20) & (curve.x < 80)
    assert between.any()
    for values in (curve.y, curve.low, curve.high):
        assert np.isnan(values).tolist() == between.tolist()


def test_published_figures_are_drawn_once_for_each_naming_of_the_items():
    ours, theirs = tally(table("BD:BB"), FIVE), tally(table("QS:QQ"), "P > Q > R > S > T")
    chart = effect("pairs", {"a": ours, "b": ours, "c": theirs}).chart
    drawn = [chart.categories[int(each.x[0])] for each in chart.traces if each.published]
    assert drawn == ["BD", "QS"]


def test_a_count_weighs_a_row_of_choices_but_not_a_trial():
    trials = table("BD:BD").assign(count=[3, 1])  # as a model's own column might be called
    assert means("pairs", tally(trials, FIVE)) == {"BD": 50}
    assert means("pairs", tally(trials.drop(columns="trial"), FIVE)) == {"BD": 75}
