"""The fast network against the equations, written out plainly with dense matrices."""

from functools import cache

import numpy as np
import pytest

import tiapp
from tests.support import design_of
from tiapp.design import load_design
from tiapp.models.ca3.state import DRIVEN

SMALL = {"name": "ca3", "neurons": 600, "connectivity": 0.2, "activity": 0.12}
GOAL_CUE = load_design("wu2001-guided").model.values | SMALL


def dense(net):
    """Which synapses exist, and their weights, as [from, to]."""
    neurons = len(net.scale)
    source = np.repeat(np.arange(neurons), np.diff(net.first))
    wired, weights = np.zeros((neurons, neurons), bool), np.zeros((neurons, neurons))
    wired[source, net.target] = True
    weights[source, net.target] = net.raw * net.scale[net.target].astype(float)
    return wired, weights


def by_the_equations(net, record, learning, gain=1.0):
    """Run from the record's start and inputs, checking its spikes. Returns the final w and v.

    The network adds in 32 bits, so a neuron within rounding of its threshold may go either way.
    """
    (wired, w), v = dense(net), net.to_interneuron.copy()
    z = trace = (record[0] > 0).astype(float)
    for row in record[1:]:
        x = row == DRIVEN
        excitation = z @ w
        inhibition = gain * (net.k_rest + net.k_feedback * (v @ z) + net.k_feedforward * x.sum())
        y = excitation / (excitation + inhibition)
        clear = abs(y - 0.5) > 1e-5
        assert clear.mean() > 0.9
        np.testing.assert_array_equal((row > 0)[clear], (((y > 0.5) | x) & ~net.silenced)[clear])
        before, z = z, (row > 0).astype(float)
        if learning:
            w += net.mu * wired * z * (trace[:, None] - w)
            v = np.maximum(0, v + net.adaptation * before * (z.mean() / net.activity - 1))
        trace = np.where(z > 0, 1, net.alpha * trace)
    return w, v


def session_of(interventions=(), **values):
    design = design_of({"trials": 40}, model=GOAL_CUE | values, interventions=interventions)
    return tiapp.inspect(design)


def check_trial(moment):
    before, after = moment.before, moment.after
    by_the_equations(before, after.tested, False, after.test_gain)
    w, v = by_the_equations(before, after.trained, True)
    np.testing.assert_allclose(dense(after)[1], w, rtol=1e-4, atol=1e-12)
    np.testing.assert_allclose(after.to_interneuron, v)
    assert (after.trained[1:] == 1).sum() > 50
    assert not np.allclose(w, dense(before)[1])


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"alpha": 0.0, "dropout": 0.0, "decoder": "input-codes"},
        {"alpha": 1.0, "steps": 5, "test_inhibition": 0.9, "adaptation": 0.1},
    ],
)
def test_the_network_follows_the_equations(values):
    session = session_of(**values)
    for trial in (1, 2, 40):
        moment = session.frame(trial).moment
        assert session.length >= trial
        check_trial(moment)


def test_the_equations_hold_as_scales_are_folded_into_weights():
    session = session_of(mu=0.5, test_inhibition=0.8)
    moments = (session.frame(trial).moment for trial in range(1, 41))
    folds = [m for m in moments if (m.after.scale > m.before.scale).any()]
    assert folds
    check_trial(folds[0])


def test_silenced_neurons_never_fire():
    step = {"after_trial": 5, "edit": "silence", "values": {"share": 0.2}}
    moment = session_of([step], test_inhibition=0.8).frame(7).moment
    net = moment.after
    assert net.silenced.sum() == 120
    assert not net.tested[:, net.silenced].any()
    assert not net.trained[:, net.silenced].any()
    check_trial(moment)


@cache
def untrained(seed):
    return tiapp.inspect(design_of({"trials": 1}, model=SMALL), seed=seed).frame(0).moment.after


def test_every_neuron_has_the_same_number_of_distinct_inputs_and_none_from_itself():
    wired, weights = dense(untrained(1))
    assert set(wired.sum(axis=0)) == {120}
    assert not wired.diagonal().any()
    np.testing.assert_allclose(weights[wired], untrained(1).start_weight)


def test_wiring_is_random():
    one, other = dense(untrained(1))[0], dense(untrained(2))[0]
    assert (one & other).sum() / one.sum() == pytest.approx(0.2, abs=0.01)
    assert one.sum(axis=1).std() == pytest.approx((120 * 0.8) ** 0.5, rel=0.15)  # binomial
