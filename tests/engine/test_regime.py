"""The apparatus, checked with a subject that answers as told."""

import pandas as pd
import pytest

import tiapp
from tiapp.engine import ModelError


def boards(trials):
    return (trials.item_1.astype(str) + trials.item_2.astype(str)).tolist()


def course(results):
    return list(zip(results.phases.phase, results.phases.trials, strict=True))


def until(correct, of, **keys):
    return {"until": {"correct": correct, "of": of, **keys}}


def test_fixed_order_with_runs_and_weights(puppet):
    phase = {"sets": [["E", "D"], ["A", "B"]], "order": "fixed", "run": 2, "weights": [1, 2]}
    assert boards(puppet("1", phase | {"trials": 7}).trials) == ["DE"] * 2 + ["AB"] * 4 + ["DE"]


def test_shuffled_order_deals_whole_passes_and_random_does_not(puppet):
    def passes(order):
        shown = boards(puppet("1", {"trials": 200, "order": order}).trials)
        return [tuple(shown[start : start + 4]) for start in range(0, 200, 4)]

    assert all(len(set(dealt)) == 4 for dealt in passes("shuffled"))
    assert len(set(passes("shuffled"))) > 15
    assert any(len(set(dealt)) < 4 for dealt in passes("random"))


def test_items_stand_in_every_position_equally(puppet):
    trials = puppet("1", {"sets": [["A", "B", "C"]], "trials": 1200}).trials
    counts = trials.groupby(["position_1", "position_2", "position_3"]).size()
    assert len(counts) == 6 and counts.between(150, 250).all()


@pytest.mark.parametrize(
    ("answers", "criterion", "length"),
    [
        ("1", (9, 10), 10),  # the window must be full
        ("001", (9, 10), 11),
        ("11101", (4, 4), 8),
        ("1010101011", (3, 4), 10),
        ("0" * 16 + "1", (4, 4), 20),  # met on the last trial allowed
    ],
)
def test_a_criterion_ends_its_phase(puppet, answers, criterion, length):
    results = puppet(answers, {"trials": 20} | until(*criterion))
    assert course(results) == [("p1", length)]
    assert results.agents.passed[0] == 1


def test_each_phase_counts_afresh(puppet):
    phase = {"trials": 20} | until(4, 4)
    assert course(puppet("1", phase, phase)) == [("p1", 4), ("p2", 4)]


def test_each_set_in_turn(puppet):
    phase = {"trials": 50, "order": "fixed"} | until(2, 2, scope="each-set-in-turn")
    shown = boards(puppet("11" + "1011" + "1", phase).trials)
    assert shown == ["AB"] * 2 + ["BC"] * 4 + ["CD"] * 2 + ["DE"] * 2


def test_every_set_at_once(puppet):
    phase = {"trials": 40, "order": "fixed"}
    always_misses_ab = "0111" * 10
    assert puppet(always_misses_ab, phase | until(4, 8)).agents.passed[0] == 1
    every = phase | until(1, 2, scope="every-set")
    assert puppet(always_misses_ab, every).agents.passed[0] == 0
    assert course(puppet("0111" * 3 + "1", every)) == [("p1", 13)]


def test_a_rejected_agent_takes_only_the_phases_meant_for_it(puppet):
    later = {"trials": 3}, {"trials": 2, "even_if_rejected": True}, {"trials": 3}
    results = puppet("0", {"trials": 5} | until(2, 2), *later)
    assert course(results) == [("p1", 5), ("p3", 2)]
    agent = results.agents.iloc[0]
    assert (agent.passed, agent.failed_phase, agent.trials) == (0, "p1", 7)


def test_a_safety_cap_lets_the_agent_go_on_but_is_not_a_pass(puppet):
    results = puppet("0", {"trials": 5, "otherwise": "continue"} | until(2, 2), {"trials": 3})
    assert course(results) == [("p1", 5), ("p2", 3)]
    assert results.agents.passed[0] == 0


@pytest.mark.parametrize(
    ("answers", "expected", "passed"),
    [
        ("1", ["p1", "p2", "p3", "p4"], 1),
        ("11" + "1" + "10" + "1", ["p1", "p2", "p3", "p1", "p4"], 1),
        ("11" + "1" + "10" + "0", ["p1", "p2", "p3", "p1"], 0),
    ],
)
def test_a_missed_check_redoes_an_earlier_phase(puppet, answers, expected, passed):
    check = {"trials": 2, "redo": "p1"} | until(2, 2)
    results = puppet(answers, {"trials": 6} | until(2, 2), {"trials": 1}, check, {"trials": 1})
    assert results.phases.phase.tolist() == expected
    assert results.agents.passed[0] == passed


def test_redoing_a_phase_with_no_criterion_leaves_the_miss_standing(puppet):
    check = {"trials": 2, "redo": "p1"} | until(2, 2)
    results = puppet("1" + "10" + "1", {"trials": 1}, check, {"trials": 1})
    assert results.phases.phase.tolist() == ["p1", "p2", "p1", "p3"]
    assert (results.agents.passed[0], results.agents.failed_phase[0]) == (0, "p2")


@pytest.mark.parametrize(
    ("feedback", "on_premise", "on_novel"),
    [
        ({}, 0, None),
        ({"feedback": "differential"}, 0, 0),
        ({"feedback": "reward-all"}, 1, 1),
        ({"feedback": "reward-novel"}, 0, 1),
        ({"feedback": "none"}, None, None),
    ],
)
def test_what_a_wrong_choice_earns(puppet, feedback, on_premise, on_novel):
    phase = {"sets": [["A", "B"], ["B", "D"]], "order": "fixed", "trials": 2} | feedback
    trials = puppet("0", phase).trials
    assert [None if pd.isna(value) else value for value in trials.rewarded] == [
        on_premise,
        on_novel,
    ]
    assert trials.correct.tolist() == [0, 0]


def test_reward_by_chance(puppet):
    phase = {"trials": 2000, "reward_right": 0.8, "reward_wrong": 0.3}
    rates = puppet("10" * 1000, phase).trials.groupby("correct").rewarded.mean()
    assert rates.tolist() == pytest.approx([0.3, 0.8], abs=0.05)


def test_corrections_repeat_an_error_and_do_not_count(puppet):
    phase = {"trials": 3, "order": "fixed", "corrections": 2}
    trials = puppet("000" + "01" + "1", phase).trials
    assert boards(trials) == ["AB"] * 3 + ["BC"] * 2 + ["CD"]
    assert trials.correction.tolist() == [0, 1, 1, 0, 1, 0]
    assert puppet("01" * 9, phase | until(1, 1)).agents.passed[0] == 0


def test_a_probe_is_never_corrected_or_guided(puppet):
    trials = puppet("0", {"trials": 8, "feedback": "none", "corrections": 2, "guidance": 1}).trials
    assert len(trials) == 8 and not trials.forced.any()


def test_forced_choices_override_the_subject_but_not_its_score(puppet):
    results = puppet("0", {"trials": 8, "forced": "right"} | until(4, 4))
    assert results.trials.correct.all() and results.trials.forced.all()
    assert (results.trials.intended != results.trials.choice).all()
    assert results.agents.passed[0] == 0 and results.choices.empty
    assert not puppet("1", {"trials": 8, "forced": "wrong"}).trials.correct.any()
    assert 60 < puppet("1", {"trials": 200, "forced": "random"}).trials.correct.sum() < 140


def test_forcing_each_item_is_balanced_and_either_may_come_last(puppet):
    trials = puppet("1", {"trials": 8, "forced": "each"}, agents=30).trials
    by_set = trials.groupby(["agent", "item_1"], observed=True).correct
    assert (by_set.sum() == 1).all()
    assert 0.35 < by_set.last().mean() < 0.65


def test_guidance_hands_over_the_answer_after_an_error_on_that_set(puppet):
    phase = {"sets": [["A", "B"], ["B", "C"]], "order": "fixed", "trials": 6, "guidance": 1}
    assert puppet("01", phase).trials.forced.tolist() == [0, 0, 1, 0, 0, 0]


def test_a_presented_board_leaves_the_regime_as_it_was(puppet):
    plain = puppet("1", {"trials": 12}).trials
    extras = [{"after_trial": trial, "present": ["D", "B"]} for trial in (5, 13)]
    trials = puppet("1", {"trials": 12}, interventions=extras).trials
    added = trials.phase == "what-if"
    assert trials.trial[added].tolist() == [6, 14] and boards(trials[added]) == ["BD", "BD"]
    assert boards(trials[~added]) == boards(plain)
    assert trials.position_1[~added].tolist() == plain.position_1.tolist()


def test_a_parameter_changes_after_its_trial_for_every_agent(puppet):
    change = [{"after_trial": 3, "set": {"answers": "0"}}]
    trials = puppet("1", {"trials": 5}, agents=2, interventions=change).trials
    assert trials.correct.tolist() == [1, 1, 1, 0, 0] * 2


def test_a_fault_stops_the_agent_and_is_named(puppet):
    results = puppet("11f", {"trials": 5}, agents=2)
    assert results.trials.trial.tolist() == [1, 2, 1, 2]
    assert results.agents.fault.tolist() == ["It gave up."] * 2
    assert not results.agents.passed.any()


def test_a_models_exception_names_its_trial(puppet):
    with pytest.raises(
        ModelError, match=r"on trial 3 of agent 1: ZeroDivisionError on line .*: as told"
    ):
        puppet("11x", {"trials": 5})


def test_table_1_as_the_children_met_it():
    results = tiapp.run("bryson2007-exp3-de", agents=40)
    phases = results.phases.set_index("phase")
    assert results.agents.passed.any()
    for name, streak in {"P2a": 32, "P2b": 16, "P2c": 30, "P3": 24}.items():
        for end in phases.loc[[name]].itertuples():
            own = results.trials[results.trials.agent == end.agent]
            marks = "".join(map(str, own.correct[end.last_trial - end.trials : end.last_trial]))
            assert marks.find("1" * streak) == (end.trials - streak if end.passed else -1)
