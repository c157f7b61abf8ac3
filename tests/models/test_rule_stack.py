from collections import Counter
from contextlib import suppress
from itertools import combinations, pairwise, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from tests.models.hand import Hand
from tests.support import design_of
from tiapp.errors import UserError
from tiapp.models.base import Task
from tiapp.models.rule_stack import correct_stacks, format_stack, parse_stack

NAMES = tuple("ABCDE")
AWKWARD = (
    "f(x)",
    "f",
    "s",
    "a(b",
    "x)",
    "x",
    "<b>x</b>",
    "=1+1",
    "紅",
    "dark red",
    "a,b",
    "é",
    ".*",
)
QUICK = settings(max_examples=200)


def chain(length):
    return Task(tuple("ABCDEFGH"[:length]), tuple(pairwise(range(length))))


def test_the_papers_worked_example():
    agent = Hand("rule-stack", stack="s(A)a(E)a(D)s(B)")
    assert agent.chances("CD") == [1, 0]
    assert agent.chances("BCE") == agent.chances("BCD") == [0.5, 0.5, 0]
    assert agent.shares("BCE") == approx([0.5, 0.5, 0], abs=0.04)
    told = agent.explained("CD", False)
    assert told.attend == "The first rule that applies is rule 3, for D."
    assert told.act == "That rule says avoid, so it avoided D and took C."
    assert agent.stack == "s(A)a(E)a(D)s(B)"


def test_with_no_rule_it_guesses():
    agent = Hand("rule-stack", stack="s(A)")
    assert agent.chances("BBC") == [0.5, 0.5]
    assert agent.shares("BCD") == approx([1 / 3] * 3, abs=0.04)
    assert agent.explained("BC").attended is None
    assert np.isnan(agent.reported("BC")["attended"])


@pytest.mark.parametrize("length", range(2, 9))
def test_a_series_has_two_to_the_n_minus_one_correct_stacks(length):
    assert len(set(correct_stacks(chain(length)))) == 2 ** (length - 1)


def test_enumeration_agrees_with_trying_every_stack():
    def solves(stack):
        for pair in pairwise(range(5)):
            fired = next(rule for rule in stack if rule[0] in pair)
            if fired not in ((pair[0], 1), (pair[1], -1)):
                return False
        return True

    every = (
        tuple(zip(items, leans, strict=True))
        for items in permutations(range(5), 4)
        for leans in product((1, -1), repeat=4)
    )
    found = set(correct_stacks(chain(5)))
    assert found == set(filter(solves, every))
    assert len({stack[:3] for stack in found}) == 8


def test_correct_stacks_give_75_25_0_on_triads():
    agents = [Hand("rule-stack", stack=format_stack(s, NAMES)) for s in correct_stacks(chain(5))]
    shares = [agent.chances(triad) for agent in agents for triad in combinations(NAMES, 3)]
    assert np.mean(shares, axis=0).tolist() == [0.75, 0.25, 0]


@pytest.mark.parametrize(
    ("series", "count"), [(["A > B > C > D > E"], 16), (["A > B", "C > D"], 8)]
)
def test_a_drawn_stack_is_any_correct_one_equally(series, count):
    agent, drawn = Hand("rule-stack", series), Counter()
    for _ in range(100 * count):
        agent.subject.start()
        drawn[agent.stack] += 1
    task = design_of({"trials": 1}, series=series).task
    assert set(drawn) == {format_stack(stack, task.names) for stack in correct_stacks(task)}
    assert len(drawn) == count and 65 < min(drawn.values()) <= max(drawn.values()) < 135


def test_a_circle_needs_a_written_stack():
    circle = {"series": ["X > A > B > C > A"]}
    with pytest.raises(UserError, match="circle"):
        design_of({"trials": 1}, model={"name": "rule-stack"}, **circle)
    design = design_of({"trials": 1}, model={"name": "rule-stack", "stack": "s(A)"}, **circle)
    assert list(correct_stacks(design.task)) == []


def test_a_rule_can_be_edited():
    agent = Hand("rule-stack", stack="s(A)s(B)")
    agent.edit("E", action="avoid", place=2)
    assert agent.stack == "s(A)a(E)s(B)"


@pytest.mark.parametrize("text", ["s(A)a(E)", " S( A ), A (E)\n", "select(A); Avoid(E)"])
def test_a_stack_is_read_as_people_type_it(text):
    assert parse_stack(text, NAMES) == [(0, 1), (4, -1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s(A)x(B)", r"Rule 2 of the stack, at “x\(B\)”, is not a rule"),
        ("s(A", "Rule 1 of the stack, at .* is not a rule"),
        ("s(b)", "names “b”, not in the series. Did you mean “B”"),
        ("s(A)a(A)", "Rule 2 of the stack is a second rule for “A”"),
    ],
)
def test_a_bad_stack_is_refused_before_running(text, message):
    with pytest.raises(UserError, match=message):
        design_of({"trials": 1}, model={"name": "rule-stack", "stack": text})


@QUICK
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(-1, 1)), unique_by=lambda rule: rule[0]))
def test_any_stack_of_awkward_names_reads_back(stack):
    assert parse_stack(format_stack(stack, AWKWARD), AWKWARD) == stack


@QUICK
@given(st.lists(st.sampled_from([*AWKWARD, "s(", "a(", "ſ(", ")", " "]) | st.text(max_size=2)))
def test_any_text_is_a_stack_or_a_message(parts):
    with suppress(UserError):
        stack = parse_stack("".join(parts), AWKWARD)
        assert parse_stack(format_stack(stack, AWKWARD), AWKWARD) == stack
