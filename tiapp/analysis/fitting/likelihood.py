"""A model put through one subject's trials: the chances that it gave the subject's choices."""

import math

import numpy as np

from tiapp.data.importing import Trials, script_of
from tiapp.design import Design
from tiapp.engine.cancellation import Cancel, Slicer
from tiapp.engine.compiling import fast_loop
from tiapp.engine.plan import plan_script
from tiapp.engine.run_state import new_log
from tiapp.engine.runner import Runner
from tiapp.engine.scoring import taken_items
from tiapp.errors import UserError
from tiapp.models.base import Values

_TINY = 1e-300  # stands for a chance that has underflowed, to keep the search's numbers finite


def different_items(rows: np.ndarray) -> np.ndarray:
    left, middle, right = rows["board"].T
    return 2 + ((right >= 0) & (left != middle) & (left != right) & (middle != right))


def is_free(rows: np.ndarray) -> np.ndarray:
    """Which trials are scored. A forced one teaches the model, but was nobody's choice."""
    return rows["forced"] == 0


class Replay:
    """The one trial loop, run on a subject's choices and rewards for several `histories`.

    Histories differ only in the model's own draws, which are the same for every set of values.
    """

    def __init__(
        self,
        design: Design,
        trials: Trials,
        agent: str,
        histories: int,
        cancel: Cancel = None,
    ) -> None:
        rows = trials.rows[trials.span(agent)]
        plan = plan_script(trials.series, script_of(trials, agent))
        self._runner = Runner(design, design.model.values, plan, 1, histories)
        self._model, self._cancel = self._runner.model, cancel
        self._loop, self._slicer = fast_loop(self._model), Slicer()
        count = histories * len(rows)
        self._log = new_log(self._model, design.task.items, trials=count, expected=True)
        self._expected = self._log.expected.reshape(histories, len(rows), 3)
        free = np.flatnonzero(is_free(rows))
        self._free = slice(None) if len(free) == len(rows) else free
        self.rows = rows[free]
        self.guess = 1.0 / different_items(self.rows)
        self._taken = self.places_of(taken_items(self.rows))

    def places_of(self, items: np.ndarray) -> np.ndarray:
        """[scored trial, position]: whether the trial's item stands there."""
        return (self.rows["board"] == items[:, None]) & (items[:, None] >= 0)

    def run(self, values: Values) -> np.ndarray:
        """[history, scored trial]: the chance of the item that the subject took."""
        runner, now = self._runner, self._runner.state.now[0]
        with self._model.blamed():
            runner.subject.set_parameters(values)
        now["agent"], now["begun"], self._log.filled[0]["trials"] = 1, 0, 0
        self._slicer.run(runner, self._loop, self._log, self._cancel)
        if self._log.filled[0]["trials"] < len(self._log.trials):
            raise UserError(f"“{self._model.name}” stopped before the end of a subject's trials.")
        return self.chances_of(self._taken)

    def chances_of(self, places: np.ndarray) -> np.ndarray:
        """[history, scored trial]: the chance, in the last run, of taking one of these places."""
        each = np.where(places, self._expected[:, self._free], 0.0)
        return each[..., 0] + each[..., 1] + each[..., 2]

    def rules_out(self) -> bool:
        """Whether the last run gave some item on a board no chance at all."""
        shown = self.rows["board"].T
        return any(((self.chances_of(self.places_of(k)) == 0) & (k >= 0)).any() for k in shown)

    def lapsing(self, chances: np.ndarray, lapse: float) -> np.ndarray:
        return (1.0 - lapse) * chances + lapse * self.guess if lapse else chances


def log_likelihood(chances: np.ndarray) -> float:
    """The log of the mean, over histories, of the product of their chances."""
    each = np.log(np.fmax(chances, _TINY)).sum(axis=1)
    if len(each) == 1:
        return float(each[0])
    return float(each.max()) + math.log(np.exp(each - each.max()).mean())


def history_weights(chances: np.ndarray) -> np.ndarray:
    """[history, trial]: each history's share of belief, from the choices before that trial."""
    logs = np.log(np.fmax(chances, _TINY))
    before = logs.cumsum(axis=1) - logs
    weights = np.exp(before - before.max(axis=0))
    return weights / weights.sum(axis=0)
