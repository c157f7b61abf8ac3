import threading

import numpy as np
import pandas as pd
import pytest

import tiapp
from tiapp.analysis.fitting.candidates import candidates
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.selection import frequencies, select
from tiapp.analysis.planning.disagreement import boards_table, tally
from tiapp.analysis.planning.evidence import Pool, fit_pools, fitted_sizes
from tiapp.analysis.planning.lengths import scaled, varied_phases
from tiapp.analysis.planning.request import request
from tiapp.analysis.planning.studies import power_of
from tiapp.cli import main
from tiapp.engine import Cancelled

MODELS = ["q-learning", "rl-elo"]
SMALL = {"subjects": [3, 8], "scale": [1], "pool": 40}


def design(*phases, **keys):
    phases = phases or (
        {"name": "Training", "trials": 60},
        {"name": "Test", "sets": "pairs", "trials": 30, "feedback": "none"},
    )
    usual = {"series": ["A > B > C > D > E"], "model": {"name": "rl-elo"}, "phases": list(phases)}
    return tiapp.parse_design(usual | keys)


def population(asked, model="rl-elo", group=""):
    return asked.populations[1, model][group]


@pytest.fixture(scope="module")
def plan():
    return tiapp.plan(design(), MODELS, subjects=[3, 8], scale=[0.2, 1], pool=60, jobs=2)


def test_power_grows_with_subjects_and_trials(plan):
    power = plan.power.groupby(["subjects", "trials"])["power"].min()
    assert power[3, 22] < power[3, 90] < power[8, 90]
    assert power[3, 22] < 0.8 and power[8, 90] > 0.9
    assert plan.power.eval("low <= power <= high and clearly_right <= power").all()
    assert plan.chosen["power"] >= 0.9 and "smallest study tried that reaches 90%" in plan.headline
    assert f"{plan.chosen['subjects']} subjects and 90 trials" in plan.headline


def test_a_cell_is_the_same_whatever_the_jobs_and_the_other_lengths_but_not_the_seed(plan):
    cell = {"subjects": [3, 8], "scale": [0.2], "pool": 60, "jobs": 1}
    expected = plan.power.query("scale == 0.2").reset_index(drop=True)
    pd.testing.assert_frame_equal(tiapp.plan(design(), MODELS, **cell).power, expected)
    assert not tiapp.plan(design(), MODELS, seed=2, **cell).power.equals(expected)


def test_models_that_the_design_cannot_tell_apart_come_out_near_chance():
    """On a lone pair, the two models make the same choices. With no feedback, both only guess."""
    lone = design({"name": "One pair", "sets": [["A", "B"]], "trials": 40})
    options = {"set": {"alpha": 0.1, "beta": 4}, "subjects": [4], "scale": [1], "pool": 120}
    found = tiapp.plan(lone, ["q-learning", "rescorla-wagner"], **options)
    assert 0.3 < found.power["power"].mean() < 0.65
    assert found.power["clearly_right"].mean() < 0.15
    assert found.headline.startswith("No study tried reaches 90%")
    blind = design({"name": "Probes", "trials": 40, "feedback": "none"})
    found = tiapp.plan(blind, MODELS, **SMALL)
    assert found.power["power"].max() < 0.5 and "baseline" in found.headline


def test_a_nested_model_is_not_found_when_it_is_the_simpler_one_in_all_but_name():
    found = tiapp.plan(design(), ["rescorla-wagner", "configural"], set={"gamma": 0}, **SMALL)
    rows = found.power.query("subjects == 8").set_index("true_model")
    assert rows.loc["configural", "power"] < 0.3 and rows.loc["rescorla-wagner", "power"] > 0.7
    assert found.headline.endswith("loses most often to Rescorla-Wagner.")


def test_the_shortcuts_agree_with_fits_of_the_same_studies():
    trials = population(request(design(), MODELS)).simulate(24, np.random.default_rng(3))
    choices, agents = Choices(trials), trials.table["agent"].astype(int) - 1
    pool = fit_pools(choices, candidates(choices, MODELS, {})[0], [6, 24], 1)[6]
    assert pool.evidence.shape[:2] == (2, 12)
    planned = pd.DataFrame(pool.evidence.reshape(4, 6, -1).sum(axis=1), columns=pool.names)
    fits = [tiapp.fit(own, MODELS).comparison for _, own in trials.table.groupby(agents // 6)]
    real = pd.DataFrame([each.set_index("model")["log_evidence"] for each in fits], range(4))
    assert [each["model"][0] for each in fits] == planned.idxmax(axis=1).tolist()
    assert (real - planned).mean().abs().max() < 3


def test_studies_are_fitted_at_a_size_near_the_one_planned():
    assert fitted_sizes([5, 10, 30, 100]) == {5: 12, 10: 12, 30: 12, 100: 100}


def test_many_studies_are_selected_as_each_would_be_alone():
    evidence = np.random.default_rng(1).normal(size=(5, 7, 3)) * 2
    assert np.allclose(frequencies(evidence)[0], [select(each)[0] for each in evidence])


def test_two_models_that_fit_alike_are_not_clear_winners_however_badly_a_third_fits():
    random = np.random.default_rng(1)
    pool = Pool(["a", "b", "chance"], random.normal([0.06, 0, -5], [0.3, 0, 0], (10, 40, 3)))
    row = power_of("a", [pool], 40, random)
    assert row["power"] > 0.8 and row["clearly_right"] < 0.2


def test_intervals_allow_for_the_pool():
    random = np.random.default_rng(1)
    pools = [Pool(["a", "b"], random.normal([0.3, 0], [1, 0], (10, 5, 2))) for _ in range(50)]
    rows = pd.DataFrame(power_of("a", [pool], 5, random) for pool in pools)
    truth = rows["power"].mean()
    assert ((rows["low"] < truth) & (truth < rows["high"])).mean() >= 0.9
    assert rows["power"].std() > 2 * np.sqrt(truth * (1 - truth) / 500)  # the studies' own error


def test_subjects_vary_round_the_design_for_its_model_and_the_defaults_for_others():
    own = design(model={"name": "rl-elo", "alpha": 20.0, "beta": 2.0, "lapse": 0.2})
    asked = request(own, MODELS, settings={"q-learning.beta": 3, "Test.trials": 50})
    elo, q = population(asked), population(asked, "q-learning")
    assert (q.centre["alpha"], q.centre["beta"], q.centre["lapse"]) == (0.03, 3, 0)
    assert elo.design.most_trials() == q.design.most_trials() == 110
    low, middle, high = elo.at(dict.fromkeys(elo.fitted, np.array([-1, 0, 1])))["lapse"]
    assert low < middle == pytest.approx(0.2) and high > 0.2
    assert asked.fit_settings("")["rl-elo.beta"] == 2
    assert asked.fit_settings("")["rl-elo.alpha"][1] == 20


def test_scaling_keeps_passes_criteria_sessions_and_the_place_of_an_intervention():
    own = design(
        {"name": "Blocks", "trials": 12, "sessions": 3},
        {"name": "Learn", "trials": 100, "until": {"correct": 18, "of": 20}},
        {"name": "Test", "sets": "pairs", "trials": 25},
        interventions=[{"after_trial": 36, "set": {"alpha": 0.1}}],
    )
    assert varied_phases([own], []) == ["Blocks", "Test"]
    longer = scaled(own, ["Blocks", "Test"], 1.6)
    assert [phase.trials for phase in longer.phases] == [20, 100, 40]
    assert longer.phases[0].sessions == 3 and longer.interventions[0].after_trial == 60
    assert [phase.trials for phase in scaled(own, ["Learn"], 0.1).phases] == [12, 20, 25]


def test_groups_criteria_sessions_and_triads():
    own = design(
        {"name": "Learn", "trials": 80, "until": {"correct": 7, "of": 8}, "otherwise": "continue"},
        {"name": "Triads", "sets": "triads", "trials": 10, "feedback": "none"},
        sessions=2,
        shuffle_items=True,
        groups={"usual": {}, "other": {"series": ["P > Q > R > S"], "set": {"alpha": 1.0}}},
    )
    found = tiapp.plan(own, MODELS, subjects=[4], scale=[1], pool=20)
    assert "4 subjects per group and about" in found.headline
    assert "at least 100%" not in found.headline
    trials = found.charts()[1]
    assert trials.x_label == "Trials per subject" and list(trials.levels.values()) == [90]
    trials = found.power.set_index("true_model")["trials"]
    assert 36 < trials["rl-elo"] < trials["q-learning"] < 180
    assert {"ABC", "PQR"} <= set(found.boards["board"])
    assert any("in group “other” has" in note and "= 1 (" in note for note in found.notes)
    assert len(found.charts()) == 3


def test_the_models_disagree_most_on_what_only_one_of_them_infers():
    asked = request(design(), MODELS, settings={"rl-elo.alpha": 1.0})
    random = np.random.default_rng(1)
    tallies = {m: tally(population(asked, m).simulate(200, random), "") for m in MODELS}
    top = boards_table(tallies).iloc[0]
    assert (top["phase"], top["board"], top["trials"]) == ("Test", "BD", 3)
    gap = top["correct_rl-elo"] - top["correct_q-learning"]
    assert top["disagreement"] == pytest.approx(gap, abs=0.11) and gap > 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["rl-elo", "rl-elo"]}, "two or more different"),
        ({"models": ["rl-elo", "q-lerning"]}, "q-learning"),
        ({"models": ["rl-elo", "ca3"], "set": {"decoder": "input-codes"}}, "ca3: cannot be fitted"),
        ({"subjects": [2.5]}, "not a whole number from 2 to 500"),
        ({"scale": [float("nan")]}, "scale"),
        ({"scale": []}, "give 1 to 12"),
        ({"pool": 60}, "pool: “60” is not a whole number from 100"),
        ({"subjects": [500], "scale": [100]}, "the limit is 5,000,000"),
        ({"phases": ["Tset"]}, "Test"),
        ({"set": {"bta": 1}}, "beta"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(tiapp.UserError, match=message):
        tiapp.plan(design(), **{"models": MODELS} | options)


def test_a_design_of_criteria_alone_has_one_length():
    own = design({"name": "Learn", "trials": 80, "until": {"correct": 7, "of": 8}})
    assert request(own, MODELS).scales == [1]
    with pytest.raises(tiapp.UserError, match="Name a phase"):
        request(own, MODELS, scale=[1, 2])


def test_cancelling():
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        tiapp.plan(design(), MODELS, progress=lambda *_: cancel.set(), cancel=cancel, **SMALL)


def test_the_command(tmp_path, capsys):
    words = "plan first-look --model rl-elo --model q-learning --subjects 2,4 --scale 1 --pool 20"
    words = [*words.split(), "--out", str(tmp_path)]
    for code in (0, 2):  # the second would replace the first
        with pytest.raises(SystemExit) as stop:
            main(words)
        assert stop.value.code == code
    assert pd.read_csv(tmp_path / "power.csv")["subjects"].tolist() == [2, 4, 2, 4]
    printed = capsys.readouterr().out
    assert (tmp_path / "power.txt").read_text("utf-8").splitlines()[0] in printed
    for power in pd.read_csv(tmp_path / "power.csv")["power"]:  # rounded down, as in the headline
        assert f" {round(1000 * power) // 10}% (" in printed
    tables = printed.partition("95% intervals\n")[2].partition("Wrote")[0]
    assert tables.startswith("True model  Scale  Trials  2 subjects") and "_" not in tables
    assert "<svg" in (tmp_path / "power.svg").read_text("utf-8")
