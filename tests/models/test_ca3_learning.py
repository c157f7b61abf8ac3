"""What the CA3 network learns, and the controls that would expose a false match."""

from functools import cache

import numpy as np
import pytest

import tiapp
from tests.benchmarks.ca3_controls import (
    DISTANCES,
    INNER,
    PREMISES,
    REVERSAL,
    balanced,
    by_pair,
    free_choice,
    in_training,
    took_first,
    unguided,
)
from tests.support import design_of
from tiapp.design import changed, load_design, with_settings
from tiapp.reproductions.wu import rewards_reversed, unrewarding


def preset(name="wu2001", **settings):
    return with_settings(load_design(name), {"test.trials": 39, **settings})


def accuracy(design, networks, pairs):
    return by_pair(tiapp.run(design, agents=networks))[pairs].mean(axis=None)


@cache
def trained(reverse):
    return tiapp.run(rewards_reversed(preset()) if reverse else preset(), agents=12)


@pytest.mark.parametrize("reverse", [False, True])
def test_choices_follow_the_rewards_whichever_way_they_run(reverse):
    right, trials = by_pair(trained(reverse)), trained(reverse).trials
    assert len(right) == 12 and trials.query("phase != 'test'").rewarded.mean() == 0.5
    assert min(right[PREMISES].mean(axis=None), right[INNER].mean(axis=None)) >= 0.85
    assert trials["training_activity"].mean() == pytest.approx(0.07, abs=0.01)


def test_strength_rises_with_distance():
    strength = sum(by_pair(trained(reverse), "decoding_strength") for reverse in (False, True))
    d1, d2, d3 = (strength[pairs].mean(axis=None) for pairs in DISTANCES.values())
    assert 0 < d1 < d2 < d3


@pytest.mark.parametrize("design", [unrewarding(preset()), preset(mu=0.0)], ids=["coin", "frozen"])
def test_without_meaningful_rewards_or_without_learning_it_is_at_chance(design):
    assert accuracy(design, 16, PREMISES + INNER) == pytest.approx(0.5, abs=0.1)


def test_a_circle_teaches_the_premises_but_no_order():
    premises, skips = [*PREMISES, "GA"], DISTANCES["D1"]
    line, circle = (
        took_first(tiapp.run(balanced(chain, premises[: len(chain) - 1] + skips), agents=12))
        for chain in ("ABCDEFG", "ABCDEFGA")
    )
    assert circle[premises].mean(axis=None) > 0.8
    assert circle[skips].mean(axis=None) < 0.7 < 0.8 < line[skips].mean(axis=None)


def test_at_its_defaults_it_learns_from_its_own_errors_and_follows_a_reversal():
    def taken(*later, **values):
        return took_first(tiapp.run(free_choice("ABCDE", *later, **values), agents=10)).mean()

    assert taken().mean() > 0.8 and taken(REVERSAL).mean() < 0.3
    assert taken(mu=0.0).mean() == pytest.approx(0.5, abs=0.12)


def test_its_chances_are_those_of_its_choices_and_looking_changes_nothing():
    design = design_of({"trials": 600}, model={"name": "ca3", "noise": 0.1})
    (session := tiapp.inspect(design)).extend_to(600)
    left, chance = session.history.trials["position"] == 0, session.history.expected[:, 0]
    for side in (chance < 0.4, chance > 0.6):
        assert left[side].mean() == pytest.approx(chance[side].mean(), abs=0.07)
    trials = tiapp.run(design).trials
    assert np.array_equal((trials.choice == trials.item_1) == (trials.position_1 == 1), left)


def test_the_goal_cue_infers_without_a_handed_answer_but_not_without_the_cue():
    design = unguided(preset("wu2001-guided", **{"mixed.trials": 180}))
    uncued = changed(design, interventions=[{"after_trial": 228, "set": {"goal_fraction": 0.0}}])
    with_cue, without = (accuracy(each, 8, INNER) for each in (design, uncued))
    assert with_cue > 0.8 and without < with_cue - 0.15


@pytest.mark.parametrize("decoder", ["forecast", "training-states", "input-codes"])
def test_a_decoder_cannot_know_the_answer(decoder):
    """Only right answers are ever trained, on fixed synapses. Only a decoder could gain by it."""
    design = preset("wu2001-guided", decoder=decoder, mu=0.0, **{"mixed.trials": 12})
    told = in_training(unguided(design), forced="right")
    assert accuracy(told, 16, PREMISES + INNER) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("decoder", ["training-states", "input-codes"])
def test_the_goal_cue_is_at_chance_when_training_says_nothing_of_the_order(decoder):
    design = preset("wu2001-guided", decoder=decoder, **{"mixed.trials": 12})
    blind = in_training(unrewarding(unguided(design)), forced="random", order="shuffled")
    assert accuracy(blind, 16, PREMISES + INNER) == pytest.approx(0.5, abs=0.1)


def test_the_training_order_preset_ignores_the_rewards():
    design = preset("wu2001-training-order")
    assert accuracy(design, 6, INNER) > 0.75
    assert accuracy(rewards_reversed(design), 6, INNER) < 0.25
