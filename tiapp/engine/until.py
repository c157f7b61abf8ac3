"""Run until: the next trial on which something happens."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tiapp.engine.cancellation import Cancel
from tiapp.engine.plan import PROBE
from tiapp.engine.scoring import errors
from tiapp.engine.session import Session
from tiapp.engine.stacks import stack_texts

STABLE_TRIALS = 40  # with feedback, in a row, on which no value moves
STABLE_SHARE = 0.001  # a smaller step than this share of its variable's largest is no move

# The first trial after `start` and up to `stop` that meets the condition, if any does.
Condition = Callable[[Session, int, int, Cancel], int | None]


def find(session: Session, start: int, condition: Condition, cancel: Cancel = None) -> int | None:
    """The first trial after `start` that meets `condition`, or None if the run ends without."""
    span = 32
    while True:
        session.extend_to(max(start + 1, min(start + span, session.limit)), cancel)
        stop = min(start + span, session.length)
        if stop <= start:
            return None
        if (found := condition(session, start, stop, cancel)) is not None:
            return found
        start, span = stop, min(2 * span, 8192)


@dataclass(frozen=True)
class Error:
    """An error on any board, or on this pair of items."""

    pair: tuple[int, int] | None = None

    def __call__(self, session: Session, start: int, stop: int, cancel: Cancel) -> int | None:
        trials = session.history.trials[start:stop]
        wrong = errors(trials, session.script is not None)
        if self.pair:
            wrong &= (np.sort(trials["board"]) == sorted((-1, *self.pair))).all(axis=1)
        return _first(wrong, start)


def phase_end(session: Session, start: int, stop: int, cancel: Cancel) -> int | None:
    if session.script:
        return _first(
            np.diff(session.script.phases[start : stop + 1], append=-1)[: stop - start] != 0, start
        )
    ends = session.history.phases["last_trial"]
    return next((int(end) for end in ends if start < end <= stop), None)


def stack_change(session: Session, start: int, stop: int, cancel: Cancel) -> int | None:
    """A change in the rules' order or actions. Only trials that moved a variable are checked."""
    observed = np.nan_to_num(session.history.observed[max(start - 1, 0) : stop], nan=np.inf)
    moved = (observed[1:] != observed[:-1]).any(axis=(1, 2))
    edits = (trial for trial, _ in session.interventions)
    trials = {start, start + 1, *(stop - np.flatnonzero(moved[::-1])).tolist()}
    trials |= {trial for trial in edits if start < trial <= stop}
    rules = [session.model.rules(each) for _, each in session.subjects(sorted(trials), cancel)]
    stacks, _ = stack_texts(np.array(rules), session.design.series.names)
    changes = np.flatnonzero(stacks != stacks[0])
    return sorted(trials)[changes[0]] if len(changes) else None


def stable(session: Session, start: int, stop: int, cancel: Cancel) -> int | None:
    """The end of STABLE_TRIALS trials with feedback on which no plotted value moved."""
    history = session.history
    taught = np.flatnonzero(history.trials["rewarded"][:stop] != PROBE)
    taught = taught[max(0, np.searchsorted(taught, start) - STABLE_TRIALS) :]
    if len(taught) <= STABLE_TRIALS:
        return None
    plotted = [variable.plotted for variable in session.model.variables]
    values = np.nan_to_num(history.observed[taught][:, plotted])
    least = STABLE_SHARE * np.abs(values[1:]).max(axis=2, keepdims=True)
    moves = np.cumsum(np.r_[0, (np.abs(np.diff(values, axis=0)) > least).any(axis=(1, 2))])
    still = np.flatnonzero(moves[STABLE_TRIALS:] == moves[:-STABLE_TRIALS])
    return int(taught[still[0] + STABLE_TRIALS]) + 1 if len(still) else None


def _first(met: np.ndarray, start: int) -> int | None:
    return start + 1 + int(met.argmax()) if met.any() else None
