"""What the CA3 network learns, and the controls that would expose a false match."""

from functools import cache

import pytest

import tiapp
from tests.benchmarks.ca3_controls import (
    DISTANCES,
    INNER,
    PREMISES,
    by_pair,
    told_but_not_learning,
    uncued_test,
    unguided,
    uninformed,
)
from tiapp.design import load_design, with_settings
from tiapp.reproductions.wu import rewards_reversed


def preset(name="wu2001", **settings):
    return with_settings(load_design(name), {"test.trials": 39, **settings})


def accuracy(design, networks, pairs):
    return by_pair(tiapp.run(design, agents=networks))[pairs].mean(axis=None)


@cache
def trained(reverse):
    return tiapp.run(rewards_reversed(preset()) if reverse else preset(), agents=12)


@pytest.mark.parametrize("reverse", [False, True])
def test_choices_follow_the_rewards_whichever_way_they_run(reverse):
    right = by_pair(trained(reverse))
    assert len(right) == 12
    assert right[PREMISES].mean(axis=None) >= 0.85
    assert right[INNER].mean(axis=None) >= 0.75
    assert trained(reverse).trials["training_activity"].mean() == pytest.approx(0.07, abs=0.01)


def test_strength_rises_with_distance():
    strength = sum(by_pair(trained(reverse), "decoding_strength") for reverse in (False, True))
    d1, d2, d3 = (strength[pairs].mean(axis=None) for pairs in DISTANCES.values())
    assert 0 < d1 < d2 < d3


def test_inference_needs_no_handed_answer_but_does_need_the_goal_cue():
    design = unguided(preset(**{"mixed.trials": 180}))
    cued, uncued = (accuracy(each, 8, INNER) for each in (design, uncued_test(design)))
    assert cued > 0.8
    assert uncued < cued - 0.15


@pytest.mark.parametrize("decoder", ["training-states", "input-codes"])
@pytest.mark.parametrize("control", [uninformed, told_but_not_learning])
def test_a_decoder_cannot_know_the_answer(decoder, control):
    design = control(preset(decoder=decoder, **{"mixed.trials": 12}))
    assert accuracy(design, 16, PREMISES + INNER) == pytest.approx(0.5, abs=0.1)


def test_the_training_order_preset_ignores_the_rewards():
    design = preset("wu2001-training-order")
    assert accuracy(design, 6, INNER) > 0.75
    assert accuracy(rewards_reversed(design), 6, INNER) < 0.25
