import copy

import numpy as np
import pytest

from tests.support import PUPPET, design_of
from tiapp.engine import Session
from tiapp.engine.probing import probe
from tiapp.models.base import Model, Subject, Task

STACK = {"name": "rule-stack", "stack": "s(A)a(E)a(D)s(B)"}
BOARDS = np.array([[0, 1, 2], [1, 2, 4], [3, 1, 2]])


def test_each_chance_belongs_to_its_item_wherever_that_stands():
    session = Session(design_of({"trials": 1}, model=STACK))
    chances = probe(session.model, session.frame(0).moment.after, BOARDS)
    assert chances == pytest.approx(np.array([[1, 0, 0], [0.5, 0.5, 0], [0, 0.5, 0.5]]))


def test_a_model_that_declares_no_chances_is_tested_repeatedly():
    session = Session(design_of({"trials": 1}, model=STACK))
    state = session.frame(0).moment.after
    (silent := copy.copy(state)).states_chances = lambda: False
    sampled = probe(session.model, silent, BOARDS)
    exact = probe(session.model, state, BOARDS)
    assert sampled == pytest.approx(exact, abs=0.2)
    assert np.array_equal(sampled == 0, exact == 0)


def started(model, **values):
    subject = model.new_subject(values, Task(tuple("ABCDE")))
    subject.begin_agent(0, 0)
    return subject


def test_a_bias_to_one_side_is_no_preference_for_an_item():
    left = Model(type("Left", (Subject,), {"choose": lambda self, board: board[0]}))
    assert probe(left, started(left), BOARDS) == pytest.approx(1 / 3)


def test_probing_leaves_the_subject_as_it_was():
    subject = started(PUPPET, answers="1")
    assert probe(PUPPET, subject, BOARDS[:, :2])[:, 0].tolist() == [1, 1, 0]
    assert subject.letters == []


def test_a_fault_is_no_choice():
    assert np.isnan(probe(PUPPET, started(PUPPET, answers="f"), BOARDS)).all()
