"""Imagining, which carries excitation from step to step, against the dense equations."""

import numpy as np
import pytest

from tests.models.test_ca3_network import by_the_equations, dense, session_of
from tiapp.models.ca3.network import outcome_start, run_on
from tiapp.models.ca3.state import DRIVEN, SILENT

SILENCE = {"after_trial": 5, "edit": "silence", "values": {"share": 0.2}}


def sent_to_outcomes(net, firing):
    excitation = ((firing > 0) @ dense(net)[1]) * ~net.silenced
    start = outcome_start(net, True)
    return excitation[start : start + 2 * net.outcome_code].reshape(2, -1).sum(axis=1)


@pytest.mark.parametrize(
    "settings",
    [{}, {"steps": 1}, {"steps": 5, "mu": 0.05, "dropout": 0.0}, {"interventions": [SILENCE]}],
)
def test_each_future_and_its_forecast_follow_the_equations(settings):
    session = session_of(decoder="forecast", **settings)
    for trial in (1, 7, 40):
        moment = session.frame(trial).moment
        before, after = moment.before, moment.after
        for position, item in enumerate(moment.board):
            future = after.imagined[position]
            by_the_equations(before, future, learning=False)
            good, bad = sent_to_outcomes(before, future[-1])
            assert good + bad > 0
            np.testing.assert_allclose(after.expectations[position], [good, bad], rtol=1e-5)
            assert after.evidence[item] == pytest.approx((good - bad) / (good + bad), abs=1e-5)


def test_run_on_follows_the_equations_whether_most_neurons_stop_or_go_on():
    net = session_of(decoder="forecast", dropout=0.0, steps=5).frame(40).moment.after
    record = net.trained.copy()
    record[1:][record[1:] != DRIVEN] = SILENT
    excitation = np.zeros_like(net.scale)
    run_on(net, record[:4], excitation, fresh=True)
    run_on(net, record[3:], excitation, fresh=False)

    fired = record > 0
    going_on = (fired[:-1] & fired[1:]).sum(axis=1) / fired[:-1].sum(axis=1)
    assert going_on.min() < 0.5 < going_on[-1]
    by_the_equations(net, record, learning=False)
    np.testing.assert_allclose(excitation * net.scale, fired[-1] @ dense(net)[1], atol=1e-4)
