"""Interventions that follow a phase, whose length may differ from agent to agent."""

import pandas as pd
import pytest

import tiapp
from tests.support import design_of
from tiapp.design import DesignError, from_toml, parse_design, phases, to_toml, with_cohort
from tiapp.design.notes import cohort_notes
from tiapp.engine import Session
from tiapp.engine.story import tell

ELO = {"name": "rl-elo", "beta": 3.0}
TRAIN = {"name": "Train", "trials": 400, "until": {"correct": 19, "of": 20}}
TEST = {"name": "Test", "trials": 40, "feedback": "none"}
LESION = {"after_phase": "Train", "set": {"beta": 0.0}}


def finished(*stages, steps=(LESION,), **keys):
    session = Session(design_of(*stages, model=ELO, interventions=steps, **keys))
    session.extend_to(session.most_trials)
    return session


def test_each_agent_is_lesioned_as_its_own_training_ends():
    groups = {"lesion": {"interventions": [LESION]}, "control": {}}
    design = design_of(TRAIN, TEST, model=ELO, groups=groups)
    results = tiapp.run(from_toml(to_toml(design)), agents=12)
    right = results.trials.query("phase == 'Test'").groupby("group")["correct"].mean()
    assert right["lesion"] < 0.6 < 0.8 < right["control"]
    ends = results.phases.query("phase == 'Train' and group == 'lesion'")
    assert ends["last_trial"].nunique() > 5
    for agent, end in ends[["agent", "last_trial"]].to_numpy()[:3].tolist():
        timed = {"after_trial": end, "set": LESION["set"]}
        alone = design_of(TRAIN, TEST, model=ELO, interventions=[timed])
        expected = tiapp.run(with_cohort(alone, first_agent=agent)).trials
        own = results.trials[results.trials["agent"] == agent]
        pd.testing.assert_series_equal(own["correct"], expected["correct"], check_index=False)


def test_inspect_shows_it_at_its_trial_and_says_so():
    session = finished(TRAIN, TEST)
    end = int(session.history.phases["last_trial"][0])
    assert [trial for trial, _ in session.interventions] == [end]
    assert [session.frame(at).moment.values["beta"] for at in (end - 1, end, end + 1)] == [3, 0, 0]
    news = [tell(session, session.frame(at)).news for at in (end, end + 1, end + 2)]
    assert news == ["", "There has been an intervention (β = 0.0).", ""]


def test_it_happens_once_after_any_redo_and_never_to_an_agent_that_has_left():
    first, hard = {"name": "First", "trials": 2}, {"trials": 12, "until": {"correct": 12, "of": 12}}
    session = finished(first, TRAIN | hard | {"redo": "First"}, TEST, sessions=2)
    assert [trial for trial, _ in session.interventions] == [2 + 12 + 2]
    assert finished(TRAIN | hard, TEST).interventions == []
    last = finished(first, TRAIN | {"trials": 5, "until": None}, sessions=3)
    assert [trial for trial, _ in last.interventions] == [7]
    assert last.length == last.most_trials == 21


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        (LESION | {"after_phase": "train"}, "“train” is not a phase. Did you mean “Train”?"),
        (LESION | {"after_trial": 3}, "exactly one of “after_trial” and “after_phase”"),
        ({"set": {"beta": 0}}, "exactly one of “after_trial” and “after_phase”"),
        ({"after_phase": "Train", "present": ["B", "D"]}, "only after a trial"),
    ],
)
def test_a_mistake_in_its_timing_is_named(step, complaint):
    with pytest.raises(DesignError, match=complaint):
        design_of(TRAIN, TEST, model=ELO, interventions=[step])


def test_it_follows_a_renamed_phase_and_is_a_problem_once_that_is_removed():
    groups = {"a": {}, "b": {"interventions": [LESION | {"set": {"beta": 1.0}}]}}
    data = design_of(TRAIN, TEST, model=ELO, interventions=[LESION], groups=groups).data()
    design = parse_design(phases.with_phase(data, 0, name="Learn"))
    steps = (*design.interventions, *design.groups["b"].interventions)
    assert [step.after_phase for step in steps] == ["Learn", "Learn"]
    with pytest.raises(DesignError, match="“Train” is not a phase"):
        parse_design(phases.remove_phase(data, 0))


def test_it_is_refused_after_the_phase_that_ends_the_run():
    with pytest.raises(DesignError, match="“Train”, with which the run ends"):
        finished(TRAIN)


@pytest.mark.parametrize(("trial", "noted"), [(59, False), (60, True)])
def test_a_cohort_is_told_of_a_trial_that_a_quick_learner_would_not_outlast(trial, noted):
    step = {"after_trial": trial, "set": LESION["set"]}
    notes = cohort_notes(design_of(TRAIN, TEST, model=ELO, interventions=[step]))
    assert any("can finish in 60 trials" in note for note in notes) == noted
