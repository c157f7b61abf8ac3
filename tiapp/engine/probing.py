"""If tested now: what a subject would choose, asked of a copy so that it is never disturbed."""

from itertools import permutations
from math import factorial

import numpy as np

from tiapp.engine.cancellation import Cancel, Slicer
from tiapp.models.base import Model, Task, Values
from tiapp.models.base.adapter import Adapter
from tiapp.models.base.random import new_stream
from tiapp.models.compiling import compiled

_PLAIN_CALLS = 4000  # beyond so many, compiling pays
_PURPOSE = 15  # of the probes' own random stream


def is_exact(model: Model, subject: Adapter) -> bool:
    """A network's chances hold for one random start only, so it is tested many times instead."""
    return subject.states_chances() and not model.needs_compiling


def tests_a_board(model: Model, subject: Adapter, boards: np.ndarray) -> int:
    """How often each board is shown: once in each arrangement, if the model knows its chances."""
    arrangements = factorial(boards.shape[1])
    if is_exact(model, subject):
        return arrangements
    wanted = (
        min(12, 600 // len(boards)) if model.needs_compiling else min(60, 200_000 // len(boards))
    )
    return max(1, wanted // arrangements) * arrangements


def probe(model: Model, subject: Adapter, boards: np.ndarray, cancel: Cancel = None) -> np.ndarray:
    """For each row of `boards`, the chance of taking each of its items, wherever they stand.

    It is exact if the model declares its `chances`, and otherwise a share of `tests_a_board` tests.
    A board on which the model faulted is NaN.
    """
    size, tests = boards.shape[1], tests_a_board(model, subject, boards)
    orders = np.resize(np.array(list(permutations(range(size)))), (tests, size))
    shown = np.ascontiguousarray(boards[:, orders].reshape(-1, size), np.int64)
    fast = model.built_in and (model.needs_compiling or len(shown) > _PLAIN_CALLS)
    plain = _ask_chances if is_exact(model, subject) else _ask_choices
    ask = compiled(plain, subject) if fast else plain
    subject = model.copy(subject)
    if model.built_in:
        subject.stream = new_stream(purpose=_PURPOSE)
    taken = np.zeros((len(shown), 3))
    for rows in Slicer().slices(len(shown), cancel):
        with model.blamed():
            ask(subject, shown[rows.start : rows.stop], taken[rows.start : rows.stop])
    by_position = taken[:, :size].reshape(len(boards), tests, size)
    return np.take_along_axis(by_position, np.argsort(orders)[None], axis=2).mean(axis=1)


def starting_chances(model: Model, values: Values, task: Task, boards: np.ndarray) -> np.ndarray:
    """[board, position]: the chances of a subject before its first trial."""
    subject, chances = (
        model.new_subject(model.defaults() | dict(values), task),
        np.zeros(boards.shape),
    )
    subject.begin_agent(0, 0)
    _ask_chances(subject, boards, chances)
    return chances


def _ask_chances(subject: Adapter, boards: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(boards)):
        subject.write_chances(boards[row], out[row])


def _ask_choices(subject: Adapter, boards: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(boards)):
        position = subject.choose_position(boards[row])
        for each in range(3):
            out[row, each] = np.nan if position < 0 else 1.0 if each == position else 0.0
