"""One agent under inspection: its history so far, and any moment of it on demand."""

import threading
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tiapp import limits
from tiapp.design import Design, Intervention, subject_design
from tiapp.engine.cancellation import Cancel, Slicer, check_cancelled
from tiapp.engine.cohort import moment_of
from tiapp.engine.compiling import Loop, fast_loop
from tiapp.engine.loop import JUST_OPEN, run_trials
from tiapp.engine.plan import Script, orders, phase_names, plan_design, plan_script
from tiapp.engine.run_state import Log, new_log
from tiapp.engine.runner import Runner
from tiapp.errors import UserError
from tiapp.models.base import Model, ModelError, Moment

_CHECKPOINT_BYTES = 192 * 2**20
_MOST_CHECKPOINTS = 4096
_SLICE_SECONDS = 0.002  # short, since the window steps a session between two of its frames

_compiled: set[Model] = set()  # the models whose later sessions can start compiled


@dataclass(frozen=True, eq=False)
class Frame:
    """How things stood after one trial. Trial 0 is the subject before it has seen anything."""

    trial: int
    in_series: Moment  # with the items numbered as in the series, as the engine's logs are
    rules: np.ndarray | None  # [item, priority or lean], for `tiapp.engine.stacks`

    @property
    def moment(self) -> Moment:
        """The trial, with the items numbered as its subject knows them."""
        return self.in_series.as_seen()

    def __repr__(self) -> str:
        return f"<Frame after trial {self.trial:,}: {self.moment!r}>"


class Session:
    """The cohort's first agent on `design`, or on a real subject's `script`.

    Its `design` is the one that this agent meets: its group's, with its own ranks. A row of its
    history gives the order in force as an index of `orders`.

    One thread may extend the history while others look at what there is of it. A user's model, or
    one that needs compiling, compiles as the session is made, so make sessions in the background.
    """

    def __init__(self, design: Design, script: Script | None = None) -> None:
        group = design.inspection.group if design.inspection else None
        design = subject_design(design, design.cohort.first_agent, group)
        self.design, self.script, self.model = design, script, design.model.declaration
        self.phase_names = script.phase_names if script else phase_names(design)
        self.orders = (script.series or (design.series,)) if script else orders(design)
        self.most_trials = len(script.boards) if script else design.most_trials()
        self._plan = plan_script(design.series, script) if script else plan_design(design)
        # Only a built-in model is known to give the very same bits plain and compiled.
        plain = self.model.built_in and not (self.model.needs_compiling or self.model in _compiled)
        self._loop: Loop = run_trials if plain else fast_loop(self.model)
        self._items = len(design.series.names)
        values = max(1, len(self.model.variables) * self._items)
        self.limit = min(limits.INSPECTED_TRIALS, limits.INSPECTED_VALUES // values)
        self.error: ModelError | None = None  # what ended the run, if a user's model failed
        self._lock = threading.Lock()  # held while the head moves
        self._slicer = Slicer(_SLICE_SECONDS)
        self._silent = new_log(self.model, self._items)
        self._log = self._new_log(1024)
        self._head = self._new_runner()
        self._head.advance(self._loop, self._log, 0)
        self._checkpoints = [self._head.copy()]  # one every `_interval` trials
        self._checkpoint_bytes = 1
        self._interval = 16 if self.model.needs_compiling else 64
        self._latest = self._checkpoints[0]
        self._update_history()

    def __repr__(self) -> str:
        agent = f"agent {self.design.cohort.first_agent} ({self.model.name})"
        return f"<Session of {agent} on “{self.design.title}”, run to trial {self.length:,}>"

    def compile(self) -> None:
        """Switch to compiled code: seconds the first time ever, so call it in the background."""
        loop = fast_loop(self.model)
        self._new_runner().advance(loop, self._silent, 0)
        self._loop = loop
        _compiled.add(self.model)

    @property
    def is_compiled(self) -> bool:
        return self._loop is not run_trials

    @property
    def length(self) -> int:
        """How many trials have been run."""
        return len(self.history.trials)

    @property
    def finished(self) -> bool:
        return len(self.history.agents) > 0 or self.error is not None

    @property
    def interventions(self) -> list[tuple[int, Intervention]]:
        """Each with the trial that it follows. One after a phase is listed once it has happened."""
        steps = self.design.interventions
        timed = [(step.after_trial, step) for step in steps if step.after_trial is not None]
        return timed + [(trial, step) for trial, step in self._head.applied if step.after_phase]

    def extend_to(self, trial: int, cancel: Cancel = None) -> None:
        """Run on until `trial` is in the history, or the run is over."""
        while self.length < trial and not self.finished:
            if self.length >= self.limit:
                raise UserError(
                    f"An inspection of this design stops at {self.limit:,} trials. "
                    "Export still runs the whole of it."
                )
            check_cancelled(cancel)
            if self._lock.acquire(timeout=0.002):  # or another thread may get there first
                try:
                    self._advance_head(trial, cancel)
                finally:
                    self._lock.release()

    def frame(self, trial: int, cancel: Cancel = None) -> Frame:
        """The state after `trial`, or after the last trial if the run ends sooner."""
        self.extend_to(trial, cancel)
        trial = max(0, min(trial, self.length))
        if trial == 0:
            runner = self._checkpoints[0].copy()
            moment = Moment(self.design.series.names, runner.values, runner.subject, runner.subject)
        else:
            before = self._runner_at(trial - 1, cancel).copy()
            before.advance(self._loop, self._silent, JUST_OPEN)
            runner = before.copy()
            runner.advance(self._loop, self._silent, 1)
            self._latest = runner
            moment = moment_of(runner, before.subject, self.history.trials[trial - 1])
            if len(runner.applied) > len(before.applied):
                (alone := before.copy(interventions=False)).advance(self._loop, self._silent, 1)
                moment = replace(moment, learned=alone.subject)
        return Frame(trial, moment, self.model.rules(runner.subject))

    def subjects(self, trials: Iterable[int], cancel: Cancel = None) -> Iterator[tuple[int, Any]]:
        """Yield each of these ascending trials with the subject after it. One object is reused."""
        runner = None
        for trial in trials:
            if runner is None or trial - runner.trial > self._interval:
                runner = self._runner_at(trial, cancel).copy()
            self._replay(runner, trial, cancel)
            yield trial, runner.subject

    def _runner_at(self, trial: int, cancel: Cancel) -> Runner:
        """A runner that has done `trial` trials. It may be a checkpoint, so leave it as it is."""
        checkpoints, latest = self._checkpoints, self._latest
        nearest = checkpoints[bisect_right(checkpoints, trial, key=lambda each: each.trial) - 1]
        runner = latest if nearest.trial < latest.trial <= trial else nearest
        if runner.trial < trial:
            runner = runner.copy()
            self._replay(runner, trial, cancel)
        return runner

    def _replay(self, runner: Runner, trial: int, cancel: Cancel) -> None:
        self._slicer.run(runner, self._loop, self._silent, cancel, trial - runner.trial)

    def _advance_head(self, trial: int, cancel: Cancel) -> None:
        due = len(self._checkpoints) * self._interval
        count = min(trial, due, self.limit) - self.length
        if count <= 0 or self.finished:
            return
        self._make_room(count)
        try:
            self._slicer.run(self._head, self._loop, self._log, cancel, count)
        except ModelError as error:
            self.error = error
            raise
        finally:
            self._update_history()
        if self.length == due:
            self._keep_checkpoint()

    def _update_history(self) -> None:
        """Set `history` to views of the log so far, which never change. Row k is trial k + 1."""
        self.history: Log = self._log.written()

    def _new_runner(self) -> Runner:
        agent = self.design.cohort.first_agent
        return Runner(self.design, self.design.model.values, self._plan, agent, agent)

    def _new_log(self, trials: int) -> Log:
        phases = self.design.most_phases()
        return new_log(
            self.model,
            self._items,
            trials=trials,
            phases=phases,
            agents=1,
            observed=True,
            expected=self.model.states_chances(self.design.model.values),
        )

    def _make_room(self, count: int) -> None:
        if self.length + count > len(self._log.trials):
            larger = self._new_log(min(4 * (self.length + count), self.limit))
            for old, new in zip(self.history, larger, strict=True):
                new[: len(old)] = old
            self._log = larger

    def _keep_checkpoint(self) -> None:
        """Add a checkpoint that shares unchanged arrays. Halve their number if memory is short."""
        runner, earlier = self._head.copy(), self._checkpoints[-1].subject
        arrays = {k: v for k, v in vars(runner.subject).items() if isinstance(v, np.ndarray)}
        same = {
            name: getattr(earlier, name)
            for name, array in arrays.items()
            if array.nbytes > 2**16 and np.array_equal(array, getattr(earlier, name, ()))
        }
        vars(runner.subject).update(same)
        own = [*(array for name, array in arrays.items() if name not in same), *runner.state]
        self._checkpoint_bytes = max(self._checkpoint_bytes, sum(array.nbytes for array in own))
        self._checkpoints.append(runner)
        room = min(_CHECKPOINT_BYTES // self._checkpoint_bytes, _MOST_CHECKPOINTS)
        if len(self._checkpoints) > max(2, room):
            self._checkpoints = self._checkpoints[::2]
            self._interval *= 2
