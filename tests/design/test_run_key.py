import pytest

from tests.support import design_of
from tiapp import models
from tiapp.design import changed, run_key, with_cohort, with_settings

DESIGN = design_of({"trials": 5})


def test_titles_looks_and_what_is_recorded_do_not_change_the_trials():
    other = changed(DESIGN, title="Mine", shuffle_looks=True, inspection={"trial": 3})
    assert run_key(with_cohort(other, record="agents")) == run_key(DESIGN)


def test_everything_else_does():
    designs = [
        DESIGN,
        changed(DESIGN, series="A > B > C"),
        changed(DESIGN, interventions=[{"after_trial": 1, "present": ["B", "D"]}]),
        *(with_settings(DESIGN, each) for each in ({"tau": 0.3}, {"p1.trials": 6})),
        *(with_cohort(DESIGN, **{key: 7}) for key in ("agents", "first_agent", "seed")),
        with_cohort(DESIGN, sweep={"tau": [0.1, 0.2], "delta": [0.01, 0.02]}),
        with_cohort(DESIGN, sweep={"delta": [0.01, 0.02], "tau": [0.1, 0.2]}),
    ]
    keys = [run_key(design) for design in designs]
    assert [keys.count(key) for key in keys] == [1] * len(keys)


@pytest.mark.parametrize("swept", [False, True])
def test_a_reloaded_model_may_give_other_trials(tmp_path, monkeypatch, swept):
    monkeypatch.setattr(models, "_added", {})
    path = tmp_path / "mine.py"
    path.write_text("from tests import support\nclass Mine(support.Puppet): ...\n")
    models.load_model(path)
    design = with_settings(DESIGN, model="mine")
    design = with_cohort(DESIGN, sweep={"model": ["two-tier", "mine"]}) if swept else design
    before = run_key(design)
    assert run_key(design) == before
    models.load_model(path)
    assert run_key(design) != before
