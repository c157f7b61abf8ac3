import numpy as np
import pytest
from pytest import approx

from tests.models.hand import Hand


def subject(weights, **values):
    agent = Hand("one-tier", **{"tau": 0.1, "delta": 0.25} | values)
    agent.subject.weight[: len(weights)] = weights
    return agent


@pytest.mark.parametrize(
    ("board", "rewarded", "values", "expected"),
    [
        ("BC", True, {}, [0.45 / 1.25, 0.55 / 1.25, 0.25 / 1.25]),
        ("BC", False, {}, [0.45 / 1.25, 0.3 / 1.25, 0.5 / 1.25]),
        ("AB", True, {}, [0.45, 0.3, 0.25]),
        ("AB", False, {}, [0.45 / 1.25, 0.55 / 1.25, 0.25 / 1.25]),
        ("BC", True, {"on_reward": "transfer", "delta": 0.1}, [0.45, 0.4, 0.15]),
        ("BC", True, {"on_reward": "transfer", "delta": 0.5}, [0.45 / 1.25, 0.8 / 1.25, 0]),
        ("BC", False, {"on_reward": "transfer"}, [0.45 / 1.25, 0.3 / 1.25, 0.5 / 1.25]),
    ],
)
def test_steps_worked_on_paper(board, rewarded, values, expected):
    agent = subject([0.45, 0.3, 0.25], **values)
    assert agent.trial(board, rewarded).position == 0
    assert agent.subject.weight[:3] == approx(expected)


def test_a_lead_of_exactly_tau_is_enough_despite_rounding():
    assert 0.3 - 0.2 < 0.1
    agent = subject([0.5, 0.3, 0.2])
    agent.trial("BC", True)
    assert agent.subject.weight[:3].tolist() == [0.5, 0.3, 0.2]


def test_weights_that_differ_by_rounding_tie():
    assert subject([0.1 + 0.2, 0.3, 0.4]).chances("AB") == [0.5, 0.5]


def test_a_new_item_gets_one_nth_and_the_others_shrink():
    agent = subject([0.9, 0.1])
    agent.trial("ACC", True)
    assert agent.subject.weight[:3] == approx([0.6, 0.2 / 3, 1 / 3])


def test_a_forced_choice_credits_the_item_taken():
    agent = subject([0.75, 0.25])
    told = agent.explained("AB", True, forced="B")
    assert agent.subject.weight[:2] == approx([0.6, 0.4])
    assert told.act == "It was made to take B."
    assert "B trailed A by 0.500, so B gained δ = 0.25 (0.250 → 0.400" in told.learn


@pytest.mark.parametrize(("tau", "settles"), [(0.08, True), (0.12, False)])
def test_five_weights_settle_only_if_there_is_room(tau, settles):
    agent = Hand("one-tier", tau=tau)
    moments = [agent.trial(pair, pair[0]) for pair in ["AB", "BC", "CD", "DE"] * 150]
    still = np.array_equal(moments[-8].before.weight, moments[-1].after.weight)
    assert still == settles
    assert not settles or agent.stack == "s(A)s(B)s(C)s(D)"


@pytest.mark.parametrize(
    ("board", "latency", "competing"),
    [
        ("AB", 1.6, [1 / 1.6, 0.6 / 1.6]),
        ("AAB", 1.6, [1 / 1.6, 0.6 / 1.6]),
        ("AD", 1, [1, 0]),
        ("BC", 2, [0.5, 0.5]),
        ("ABC", 2.2, [1 / 2.2, 0.6 / 2.2, 0.6 / 2.2]),
    ],
)
def test_close_priorities_are_slow_and_may_be_arbitrary(board, latency, competing):
    agent = subject([0.32, 0.28, 0.28, 0.12], attention="competing")
    assert agent.chances(board) == approx(competing)
    assert agent.shares(board) == approx(competing, abs=0.04)
    assert agent.reported(board)["latency"] == approx(latency)
