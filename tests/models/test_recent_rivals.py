"""Adaptive Q, the conjunctive model, knowledge assembly and cascade, against worked examples."""

import math
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from pytest import approx

import tiapp
from tests.models.hand import Hand
from tiapp.analysis.effects import effect
from tiapp.analysis.fitting.candidates import usual_free
from tiapp.reproductions.lippl import limit

A, B, C, D, E = range(5)
SEVEN = ("A > B > C > D > E > F > G",)


def train(hand, passes):
    """Each premise from both sides."""
    for _ in range(passes):
        for better, worse in pairwise(range(len(hand.names))):
            for board in ([better, worse], [worse, better]):
                hand.subject.learn(board, better, True)


@pytest.mark.parametrize(("alpha", "rates"), [(0.2, (0.175, 0.025)), (-0.2, (0.025, 0.175))])
def test_adaptive_q_shares_its_rate_by_how_sure_it_was(alpha, rates):
    """p = 0.25, so L = 1 − 1 + 4 × 0.25 × 0.75 = 0.75; and d = −0.2."""
    hand = Hand("adaptive-q", alpha=alpha, omega=1.0, eta=2.0, tau=0.1 / math.log(3))
    hand.subject.value[C] = 0.1
    words = hand.take(C, (B, C), False)
    assert hand.subject.value[[B, C]] == approx([rates[0] * 1.2, 0.1 - rates[1] * 1.3])
    assert "asymmetry of 0.750, as the winner's chance was 25%" in words.learn


@pytest.mark.parametrize(("alpha", "plus", "minus"), [(0.1, 0.1, 0.0), (-0.1, 0.0, 0.1)])
def test_adaptive_q_that_never_adapts_is_asymmetric_q(alpha, plus, minus):
    fixed = Hand("asymmetric-q", alpha_plus=plus, alpha_minus=minus, eta=2.3)
    never, adapting = (Hand("adaptive-q", alpha=alpha, omega=omega) for omega in (0.0, 0.5))
    for hand in (fixed, never, adapting):
        train(hand, 10)
    assert never.subject.value == approx(fixed.subject.value)
    assert adapting.subject.value != approx(fixed.subject.value, abs=0.001)


def test_one_conjunctive_trial_spreads_by_the_similarity_of_boards():
    hand = Hand("conjunctive", conjunctivity=0.4, alpha=1.0)
    hand.take(B, (B, C), True)
    boards = [(B, C), (B, D), (A, C), (C, B), (D, B)]
    assert [hand.subject.read_out(*board) for board in boards] == approx([1, 0.3, 0.3, 0, 0])


def test_conjunctive_learning_ends_at_the_closed_form():
    hand = Hand("conjunctive", SEVEN, alpha=1.0)
    train(hand, 150)
    margins = [hand.subject.read_out(*hand.board(pair)) for pair in ("BD", "CE", "BF", "AG")]
    assert margins == approx([0.6217, 0.5285, 1.2435, 2.3974], abs=1e-4)
    for better, worse in combinations(range(7), 2):
        exact = limit(0.15, 7, better + 1, worse + 1)
        assert hand.subject.margin([worse, better], better) == approx(exact, abs=1e-4)


def test_a_step_of_knowledge_assembly_is_the_papers_in_matrices():
    hand, g, rate = Hand("knowledge-assembly", gamma=0.3), 0.3, 0.05
    train(hand, 45)
    net = hand.subject
    w1, w2, a = net.place.T.copy(), net.read_out.copy(), net.certainty.copy()
    hidden = np.maximum(w1[:, B] - w1[:, C], 0)
    error = 1 - w2 @ hidden
    phi = 1 / (1 + math.exp(1000 * (error**2 - 0.01)))
    d, e = 2 * rate * error * w2 * (hidden > 0), 2 * rate * error * hidden
    a[B], a[C], pair = (1 - g) * a[B] + g * phi * a[C], (1 - g) * a[C] + g * phi * a[B], a[B, C]
    absent, start = [A, D, E], w1.copy()
    for item, step in ((B, d), (C, -d)):
        shift = (w2 + e) @ step
        pulls = a[item, absent] * (shift + e @ w1[:, item] - e @ w1[:, absent]) / shift
        w1[:, absent] += np.outer(step, pulls)
    w1[:, [B, C]] += np.outer(d, [1, -1])
    hand.take(C, (B, C), False)
    assert phi > 0.5 and np.abs(w1 - start)[:, absent].max() > 1e-6
    assert net.place.T - start == approx(w1 - start, abs=1e-12)
    assert net.read_out == approx(w2 + e)
    assert net.certainty[absent, B] == approx(a[B, absent])
    assert net.certainty[C, B] == approx((1 - g) * pair + g * phi)


def test_without_certainty_only_the_items_shown_move():
    hand = Hand("knowledge-assembly", gamma=0.0)
    train(hand, 45)
    before = hand.subject.place.copy()
    hand.take(C, (B, C), True)
    assert (hand.subject.place != before).any(axis=1).tolist() == [0, 1, 1, 0, 0]


def test_quickprop_steps_down_the_slope_and_then_along_the_parabola():
    hand = Hand("cascade", decay=0.0, mu=10.0, epsilon=4.0, threshold=0.0)
    hand.take(A, (A, B), True)
    first_slope = -0.5 * (0.25 + 0.1)
    assert hand.subject.weights[[0, 1], [A, B]] == approx([0.7, 0.7])
    y = 1 / (1 + math.exp(-1.4)) - 0.5
    slope = (y - 0.5) * (0.25 - y * y + 0.1)
    hand.take(A, (A, B), True)
    step = -4 * slope + 0.7 * slope / (first_slope - slope)
    assert hand.subject.weights[0, A] == approx(0.7 + step)


def test_cascade_answers_either_question_from_one_training():
    hand = Hand("cascade")
    assert math.isnan(hand.reported("AB")["latency"])  # a tie, so neither unit saturates
    train(hand, 30)
    latency = {}
    for question, chance in (("longer", 1), ("shorter", 0)):
        hand.subject.set_parameters(hand.values | {"question": question})
        assert hand.chances("BD")[0] == approx(chance, abs=0.01)
        latency[question] = {pair: hand.reported(pair)["latency"] for pair in ("AB", "DE", "AE")}
    assert latency["longer"]["AE"] < latency["longer"]["AB"] < latency["longer"]["DE"]
    assert latency["shorter"]["AE"] < latency["shorter"]["DE"] < latency["shorter"]["AB"]


def test_cascades_latency_feeds_the_distance_effect():
    results = tiapp.run("shultz2004", agents=10, jobs=1)
    [trace] = effect("latency-distance", results, phases="Longer?").chart.traces
    assert len(trace.y) == 3 and (np.diff(trace.y) < -2).all()


def test_cascades_question_is_not_counted_as_a_fitted_parameter():
    model = Hand("cascade").model
    [question] = [each for each in model.parameters if each.name == "question"]
    assert usual_free(question, model) is None
    assert usual_free(replace(question, instruction=False), model)


def test_cascade_asked_for_the_shorter_learns_which_is_longer():
    hand = Hand("cascade", question="shorter")
    train(hand, 30)
    hand.subject.set_parameters(hand.values | {"question": "longer"})
    assert hand.chances("BD")[1] > 0.99


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("knowledge-assembly", {"alpha": 1.0, "gamma": 1.0}),
        ("cascade", {"epsilon": 100.0, "mu": 10.0}),
    ],
)
def test_wild_values_and_conflicting_outcomes_leave_the_chances_finite(name, values):
    hand, draws = Hand(name, **values), np.random.default_rng(1)
    for _ in range(300):
        board = draws.permutation(5)[:2].tolist()
        hand.subject.learn(board, board[0], draws.random() < 0.5)
    assert sum(hand.chances("BD")) == approx(1)


def test_a_network_whose_learning_diverges_is_stopped_and_every_result_says_so(caplog):
    results = tiapp.run("seven-items", model="knowledge-assembly", sweep={"alpha": [0.05, 0.5]})
    stopped = results.agents.groupby("alpha")["fault"].count()
    assert stopped.tolist() == [0, len(results.agents) / 2]
    assert "stopped early. The network's learning diverged" in caplog.messages[-1]
    assert caplog.messages[-1] in effect("distance", results).chart.note
