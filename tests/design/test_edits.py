"""Changing a design's model."""

import pytest

import tiapp
from tests.support import design_of
from tiapp.design import parse_design, with_model, with_settings
from tiapp.errors import UserError

BOARD = {"after_trial": 2, "present": ["B", "D"]}
TAU = {"after_trial": 5, "set": {"tau": 0.2}}
SWEEP = {"sweep": {"tau": [0.1, 0.2], "p1.trials": [10, 20]}}


@pytest.mark.parametrize(
    ("model", "kept", "told"),
    [
        ("two-tier", 2, []),
        ("one-tier", 2, []),
        ("q-learning", 1, ["sweep of tau is left out", "sets tau after trial 5 is left out"]),
        ("betasort", 2, ["sweep of tau is left out", "now sets betasort's own tau"]),
    ],
)
def test_another_model_keeps_what_it_can_take_and_the_rest_is_named(model, kept, told):
    design = design_of({"trials": 10}, interventions=[BOARD, TAU], cohort=SWEEP)
    data, notes = with_model(design.data(), model)
    assert parse_design(data).interventions == design.interventions[:kept]
    assert all(words in note for words, note in zip(told, notes, strict=True))


def test_a_script_is_refused_an_intervention_that_would_be_lost():
    design = design_of({"trials": 10}, interventions=[BOARD, TAU])
    assert with_settings(design, model="one-tier").interventions == design.interventions
    for options in ({"model": "q-learning"}, {"sweep": {"model": ["two-tier", "q-learning"]}}):
        with pytest.raises(UserError, match=r"q-learning cannot take intervention 2 \(tau, after"):
            tiapp.run(design, **options)


def test_a_script_is_told_of_a_sweep_that_is_left_out(caplog):
    tiapp.api.prepare(design_of({"trials": 10}, cohort=SWEEP), model="q-learning")
    assert caplog.messages == ["The sweep of tau is left out."]
