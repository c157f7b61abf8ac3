import threading

import numpy as np
import pytest

from tests.support import PUPPET, design_of
from tiapp import limits, models
from tiapp.engine import Cancelled, ModelError, Session, session
from tiapp.engine.cancellation import CancelWhen
from tiapp.errors import UserError


def weights(frame):
    return frame.moment.after.weight.tobytes()


def test_a_jump_gives_the_state_that_stepping_does_even_after_checkpoints_are_thinned(monkeypatch):
    monkeypatch.setattr(session, "_MOST_CHECKPOINTS", 3)
    design = design_of({"trials": 500}, model={"tau": 0.3})
    stepped, jumped = Session(design), Session(design)
    expected = [weights(stepped.frame(trial)) for trial in range(501)]
    assert len({tuple(each) for each in expected}) > 300
    for trial in (500, 0, 256, 257, 255, 1, 499, 128, 64):
        frame = jumped.frame(trial)
        assert weights(frame) == expected[trial]
        assert frame.moment.before.weight.tobytes() == expected[max(trial - 1, 0)]
    assert len(jumped._checkpoints) <= 3


def test_frames_are_right_while_another_thread_runs_ahead():
    design = design_of({"trials": 1500}, model={"tau": 0.3})
    shared, alone = Session(design), Session(design)
    ahead = threading.Thread(target=shared.extend_to, args=(1500,))
    ahead.start()
    seen = {trial: weights(shared.frame(trial)) for trial in range(1, 1500, 97)}
    ahead.join()
    assert seen == {trial: weights(alone.frame(trial)) for trial in seen}
    assert np.array_equal(shared.history.trials["trial"], np.arange(1, 1501))


def test_a_stopped_run_can_be_taken_up_again():
    stopped = Session(design_of({"trials": 10_000}))
    with pytest.raises(Cancelled):
        stopped.extend_to(10_000, CancelWhen(None, lambda: stopped.length > 0))
    assert 0 < stopped.length < 200
    assert weights(stopped.frame(200)) == weights(Session(stopped.design).frame(200))


def test_an_inspection_refuses_to_go_past_its_limit(monkeypatch):
    monkeypatch.setattr(limits, "INSPECTED_TRIALS", 20)
    short = Session(design_of({"trials": 30}))
    with pytest.raises(UserError, match="stops at 20 trials"):
        short.extend_to(21)
    assert short.frame(20).trial == 20


def test_the_trials_before_a_models_exception_can_still_be_seen(monkeypatch):
    monkeypatch.setitem(models._added, PUPPET.name, PUPPET)
    broken = Session(design_of({"trials": 9}, model={"name": "puppet", "answers": "111x"}))
    with pytest.raises(ModelError, match="trial 4"):
        broken.extend_to(9)
    assert broken.finished
    assert broken.frame(9).trial == 3


@pytest.mark.parametrize("step", [{"set": {"delta": 0.5}}, {"edit": "rule", "item": "E"}])
def test_the_trial_before_an_intervention_is_explained_as_it_happened(step):
    def explanations(**keys):
        own = Session(design_of({"trials": 30}, **keys))
        return [own.model.explain(own.frame(trial).moment) for trial in range(1, 31)]

    for trial in (5, 9, 12):
        changed, untouched = (
            explanations(interventions=[step | {"after_trial": trial}]),
            explanations(),
        )
        assert changed[:trial] == untouched[:trial] and changed != untouched
