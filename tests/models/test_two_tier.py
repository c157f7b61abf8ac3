import random
from itertools import combinations, permutations

import numpy as np
import pytest
from pytest import approx

from tests.models.hand import Hand

READINGS = [{}, {"on_reward": "transfer", "action_threshold": False}]
BOARDS = ["".join(board) for size in (2, 3) for board in combinations("ABCDE", size)]


def subject(select, **values):
    """A > B > C by weight, with A's lead over B under τ. `select` is A's weight for selecting."""
    agent = Hand("two-tier", **{"tau": 0.1, "delta": 0.25} | values)
    agent.subject.weight[:3] = 0.45, 0.4, 0.15
    agent.subject.actions[0] = select, 1 - select
    return agent


def wander(agent, trials, seed=0):
    chance = random.Random(seed)
    for _ in range(trials):
        board = chance.choice([*BOARDS, "AAB", "DBD"])
        yield agent.trial(board, chance.choice([None, min(board), min(board), True]))


@pytest.mark.parametrize(
    ("select", "board", "rewarded", "taken", "weights", "select_after"),
    [
        (0.52, "AB", True, "A", [0.56, 0.32, 0.12], 0.616),  # both leads under τ
        (0.7, "AB", True, "A", [0.56, 0.32, 0.12], 0.7),  # only the item's
        (0.52, "AC", True, "A", [0.45, 0.4, 0.15], 0.616),  # only the action's
        (0.7, "AC", False, "A", [0.36, 0.32, 0.32], 0.56),  # an error ignores τ
        (0.48, "AB", True, "B", [0.56, 0.32, 0.12], 0.384),  # avoiding well credits A, not B
        (0.3, "AB", False, "B", [0.36, 0.52, 0.12], 0.44),
    ],
)
def test_steps_worked_on_paper(select, board, rewarded, taken, weights, select_after):
    agent = subject(select)
    assert board[agent.trial(board, rewarded).position] == taken
    assert agent.subject.weight[:3] == approx(weights)
    assert agent.subject.actions[0] == approx([select_after, 1 - select_after])
    assert (agent.subject.actions[1:] == 0.5).all()


def test_a_step_in_the_closest_reading():
    agent = subject(0.7, **READINGS[1])
    told = agent.explained("AB", True)
    assert agent.subject.weight[:3] == approx([0.7, 0.15, 0.15])
    assert agent.subject.actions[0] == approx([0.76, 0.24])
    assert "B paid for it (0.400 → 0.150)" in told.learn
    assert "no threshold applies, so select gained δ = 0.25 (0.700 → 0.760" in told.learn


def test_only_a_changed_reading_is_a_departure():
    model = subject(0.5).model
    assert [len(model.departures(model.defaults() | values)) for values in READINGS] == [0, 2]


@pytest.mark.parametrize("seed", range(6))
def test_after_an_avoid_the_alternative_is_the_item_taken(seed):
    agent = subject(0.3, seed=seed)
    moment = agent.trial("ABC", False)
    gained = np.flatnonzero(moment.after.weight > moment.before.weight)
    assert gained.tolist() == [moment.position]


def test_identical_items_count_as_one():
    agent = subject(0.3)
    assert agent.shares("AAB", 50) == agent.shares("ABB", 50) == [0, 1]
    assert Hand("two-tier").chances("DDE") == approx([0.5, 0.5])


def test_a_forced_choice_keeps_the_attended_item_and_infers_the_action():
    agent = subject(0.7)
    told = agent.explained("AB", False, forced="B")
    assert told.act == "It was made to take B, which counts as “avoid A”."
    assert agent.subject.actions[0] == approx([0.76, 0.24])
    assert agent.reported("AB") == approx({"attended": 0, "action": 1, "latency": 1.5})


def test_a_probe_teaches_nothing_even_of_new_items():
    moment = subject(0.7).trial("CDE")
    assert np.array_equal(moment.before.weight, moment.after.weight, equal_nan=True)
    assert np.array_equal(moment.before.actions, moment.after.actions)


def test_the_explanation_gives_the_numbers_and_says_why_nothing_changed():
    told = subject(0.3).explained("CA", True)
    assert told.attend == "It attended to A (0.450), which outweighs C (0.150)."
    assert told.act == "For A, avoid (0.700) outweighs select (0.300), so it avoided A and took C."
    assert told.learn == (
        "Rewarded. Items: A led C by 0.300, at least τ = 0.1, so nothing changed. "
        "Actions for A: avoid led select by 0.400, at least τ = 0.1, so nothing changed."
    )
    assert (told.attended, told.action) == (1, "avoid")


def test_the_explanation_tells_close_numbers_apart():
    assert "select (0.50002) outweighs avoid (0.49998)" in subject(0.50002).explained("AB").act


@pytest.mark.parametrize("reading", [*READINGS, {"attention": "competing"}])
@pytest.mark.parametrize("delta", [0, 0.02, 0.16, 1])
def test_every_tier_sums_to_one_and_every_trial_is_explained(reading, delta):
    agent = Hand("two-tier", delta=delta, **reading)
    for moment in wander(agent, 200):
        seen = moment.after.weight[~np.isnan(moment.after.weight)]
        assert not len(seen) or (seen.sum() == approx(1) and seen.min() >= 0)
        assert moment.after.actions.sum(axis=1) == approx(1)
        told = agent.model.explain(moment)
        moved = not np.array_equal(moment.before.actions, moment.after.actions)
        assert not moved or "gained" in told.learn.partition("Actions")[2]


@pytest.mark.parametrize("seed", range(8))
def test_a_frozen_agent_is_a_rule_stack(seed):
    agent = Hand("two-tier", seed=seed)
    list(wander(agent, 150, seed))
    frozen = Hand("rule-stack", stack=agent.stack)
    assert [agent.chances(board) for board in BOARDS] == [frozen.chances(b) for b in BOARDS]


@pytest.mark.parametrize("model", ["one-tier", "two-tier"])
@pytest.mark.parametrize("on_reward", ["add", "transfer"])
def test_renumbering_the_items_changes_no_choice(model, on_reward):
    runs = [
        [moment.position for moment in wander(Hand(model, [chain], on_reward=on_reward), 500)]
        for chain in ("A > B > C > D > E", "D > A > E > C > B")
    ]
    assert runs[0] == runs[1]


@pytest.mark.parametrize("board", ["AB", "ABC", "DEE", "CDE"])
def test_chances_are_those_of_choosing(board):
    agent = subject(0.3, attention="competing")
    assert agent.shares(board) == approx(agent.chances(board), abs=0.04)


@pytest.mark.parametrize("trials", [0, 60])
def test_editing_a_rule_sets_its_action_and_place(trials):
    for item, place in permutations(range(4), 2):
        agent = Hand("two-tier", delta=0.02 if trials else 0)
        agent.trial("ABC", True), agent.trial("DE", True)
        list(wander(agent, trials))
        agent.edit("ABCD"[item], action="avoid", place=place + 1)
        weights = agent.subject.weight
        assert agent.stack[4 * place : 4 * place + 4] == f"a({'ABCD'[item]})"
        assert (weights > weights[item] - 1e-6).sum() == place + 1
        assert weights.sum() == approx(1)


def test_an_unseen_item_can_be_given_a_rule():
    agent = subject(0.7)
    agent.edit("E", action="avoid", place=64)
    assert agent.stack == "s(A)?(B)?(C)a(E)"
