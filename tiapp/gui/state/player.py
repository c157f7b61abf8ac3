"""The trial on show, and every way of moving to another."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from tiapp.design import Design
from tiapp.design.edits import compared
from tiapp.engine import Cancelled, ModelError, Script, Session
from tiapp.engine.cancellation import Cancel, CancelWhen, cancel_after
from tiapp.engine.until import Condition, find
from tiapp.gui.state.scene import Beat, Scene
from tiapp.gui.state.scene_source import SceneSource
from tiapp.gui.tasks import Job, TaskRunner

SPEEDS = (1, 2, 5, 10, 20, 60, 200, 1000, 10_000, 1_000_000)  # trials a second

_FRAME_MS = 16
_AT_ONCE_SECONDS = 0.03  # work that takes longer moves to the background
_TIME_STEP_SPEED = 10  # up to this speed a network plays time step by time step


@dataclass(frozen=True)
class _Goal:
    trial: int
    until: Condition | None = None  # the first trial after `trial` that meets this
    time_step: int | None = None


class Player(QObject):
    """Steps one agent, or two on one timeline.

    Sessions are made in the background, since that may compile a model. After that, a quick move
    arrives before its call returns and a slow one does not, so follow `scenes_changed`.
    """

    scenes_changed = Signal()
    state_changed = Signal()  # `playing` or `speed`
    not_found = Signal()  # the run ended without what `run_until` was looking for
    failed = Signal(object)  # the exception that left nothing to show

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.scenes: tuple[Scene, ...] = ()  # the design's agent, then the one compared with it
        self.speed = 5
        self.beat = Beat.LEARN
        self._rasters_wanted: WeakKeyDictionary[QObject, int] = WeakKeyDictionary()  # by view
        self.seek_task = TaskRunner(self, self._fail)
        self.seek_task.finished.connect(self._arrive)
        self.seek_task.cancelled.connect(self._cancel)
        self._prefetch_task = TaskRunner(self)
        self._prefetch_task.partial.connect(self._show_prefetched)
        self._prefetch_task.finished.connect(self._show_prefetched)
        self._sources: list[SceneSource] = []
        self._prefetched = False
        self._goal = _Goal(0)
        self._waiting = False  # whether there is a newer goal than the one being sought
        self._place = 0.0  # in trials, while playing
        self._ticked = 0.0
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def scene(self) -> Scene | None:
        return self.scenes[0] if self.scenes else None

    @property
    def trial(self) -> int:
        return max((scene.trial for scene in self.scenes), default=0)

    @property
    def target(self) -> int:
        """The trial on show or, during a move, the one that it is going to."""
        return self._goal.trial

    @property
    def at_end(self) -> bool:
        return bool(self.scenes) and all(
            scene.is_last or scene.trial >= scene.run.most_trials for scene in self.scenes
        )

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def busy(self) -> bool:
        """Whether a scene, or more of the timeline, is still to come."""
        return self.seek_task.busy or self._prefetch_task.busy

    def load(
        self,
        design: Design,
        trial: int | None = None,
        script: Script | None = None,
        session: Session | None = None,
    ) -> None:
        """Show `design`, beside the one its inspection compares, at `trial` or the same one."""
        other = compared(design)
        known = [SceneSource(design, script, session)] if session else self._sources
        sources = []
        for each in (design, other) if other else (design,):
            source = next((t for t in known if t.runs(each, script) and t not in sources), None)
            sources.append(source or SceneSource(each, script))
            sources[-1].design = each
        if sources != self._sources:
            self._sources, self._prefetched = sources, False
            self._prefetch_task.discard()
        self.seek_task.discard()
        self._place = goal = self.target if trial is None else trial
        self._seek(_Goal(goal), self.beat if trial is None else Beat.LEARN)

    def go_to(self, trial: int, beat: Beat = Beat.LEARN) -> None:
        self.pause()
        self._seek(_Goal(max(0, trial)), beat)

    def step(self, trials: int = 1) -> None:
        """Forwards, or backwards if negative."""
        self.go_to(self.target + trials)

    def next_beat(self) -> None:
        self.pause()
        if self.beat < Beat.LEARN:
            self.set_beat(Beat(self.beat + 1))
        elif not self.at_end:
            self.go_to(self.target + 1, Beat.SEE)

    def previous_beat(self) -> None:
        self.pause()
        if self.beat > Beat.SEE and self.target:
            self.set_beat(Beat(self.beat - 1))
        else:
            self.step(-1)

    def step_time(self, steps: int = 1) -> None:
        """Move a network by one of its own time steps, on into the next trial or the last."""
        self.pause()
        scene = self.scene
        if scene is None or self.seek_task.busy:
            return
        count = len(scene.rasters[-1].firing) if scene.rasters else 0
        wanted = (count if scene.time_step is None else scene.time_step) + steps
        if 1 <= wanted <= count:
            self._show(self.scenes, wanted)
        elif steps < 0:
            self.step(-1)
        elif not self.at_end:
            self._seek(_Goal(self.trial + 1, time_step=1))

    def run_until(self, condition: Condition) -> None:
        self.pause()
        self._seek(_Goal(self.target, condition))

    def play(self) -> None:
        if self._sources and not self.playing:
            self._place = 0 if self.at_end else self.target
            self._place += 0 if self._plays_time_steps() else 1
            self._ticked, self.beat = time.monotonic(), Beat.LEARN
            self._timer.start()
            self.state_changed.emit()
            self._tick()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.state_changed.emit()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def set_speed(self, speed: int) -> None:
        self.speed = speed
        self.state_changed.emit()

    def set_beat(self, beat: Beat) -> None:
        """Show this trial only up to `beat`. Any move shows trials whole again."""
        self.beat = beat
        if self.scenes and not self.seek_task.busy:
            self._show(self.scenes, self.scenes[0].time_step)

    def set_raster_trials(self, count: int) -> None:
        """A slot: the view that signals wants each scene to bring so many trials' rasters."""
        self._rasters_wanted[self.sender()] = count
        self._seek(_Goal(self.target), self.beat)

    def _plays_time_steps(self) -> bool:
        return self.speed <= _TIME_STEP_SPEED and self._sources[0].model.has_raster

    def _tick(self) -> None:
        if self.seek_task.busy:
            return
        now = time.monotonic()
        self._place += self.speed * min(now - self._ticked, 0.1)
        self._ticked = now
        scene = self.scene
        if scene and not scene.run.finished:  # go no faster than the engine
            quick = self._sources[0].session and self._sources[0].session.is_compiled
            reach = 8192 if quick and not self._sources[0].model.needs_compiling else 48
            self._place = min(self._place, max(scene.run.length, self.trial) + reach)
        trial, share = int(self._place), self._place % 1
        if not self._plays_time_steps():
            if trial != self.trial:
                self._seek(_Goal(trial))
        elif scene and scene.rasters and (trial + 1 == self.trial):
            time_step = 1 + int(share * len(scene.rasters[-1].firing))
            if time_step != scene.time_step:
                self._show(self.scenes, time_step)
        else:
            self._seek(_Goal(trial + 1, time_step=1 if trial <= self.trial else None))

    def _seek(self, goal: _Goal, beat: Beat = Beat.LEARN) -> None:
        """A goal set during another move waits its turn, so that dragging shows what it passes."""
        if not self._sources:
            return
        far = self._goal.until is not None or abs(goal.trial - self._goal.trial) > 10_000
        self._goal, self.beat = goal, beat
        self._waiting = self.seek_task.busy and not far
        if self._waiting:
            return
        self.seek_task.discard()
        work = partial(_reach, self._sources, goal, max(self._rasters_wanted.values(), default=1))
        ready = all(source.session for source in self._sources)
        if ready and not any(source.model.needs_compiling for source in self._sources):
            try:
                result = work(cancel_after(_AT_ONCE_SECONDS))
            except Cancelled:
                self._start_prefetch()
            except Exception as error:
                self._fail(error)
                return
            else:
                self._arrive(result)
                return
        self.seek_task.start(
            partial(_in_background, work, self._sources[0], goal),
            "Running…" if ready else "Preparing the model. The first time, it must be compiled…",
        )

    def _arrive(self, result: tuple[tuple[Scene, ...], _Goal, bool]) -> None:
        scenes, goal, found = result
        reached = max(scene.trial for scene in scenes)
        waiting, self._waiting = self._waiting, False
        if not waiting:
            self._goal = _Goal(reached)
        self._show(scenes, goal.time_step if reached == goal.trial else None)
        if self.at_end and self.scenes[0].time_step is None:
            self.pause()
        if not found:
            self.not_found.emit()
        self._start_prefetch()
        if waiting:
            self._seek(self._goal, self.beat)

    def _show(self, scenes: tuple[Scene, ...], time_step: int | None) -> None:
        self.scenes = tuple(replace(s, beat=self.beat, time_step=time_step) for s in scenes)
        self.scenes_changed.emit()

    def _cancel(self) -> None:
        """The user cancelled: stay where we were, if that was in this design."""
        self.pause()
        self._waiting, self._goal = False, _Goal(self.trial)
        if not self._showing_sources():
            self.go_to(0)

    def _fail(self, error: Exception) -> None:
        self.pause()
        self._waiting, self._goal = False, _Goal(self.trial)
        if not self._showing_sources():
            self.scenes = ()
            self.scenes_changed.emit()
        self.failed.emit(error)

    def _showing_sources(self) -> bool:
        return [id(s.run.source) for s in self.scenes] == [id(s.design) for s in self._sources]

    def _start_prefetch(self) -> None:
        """Run ahead once for each design, and again on nearing the last trial run so far."""
        runs = [scene.run for scene in self.scenes if not scene.run.finished]
        near = any(0.75 * run.length < self.trial and run.length < run.most_trials for run in runs)
        wanted = not self._prefetched or (near and not self._prefetch_task.busy)
        if wanted and all(source.session for source in self._sources):
            self._prefetched = True
            self._prefetch_task.start(partial(_prefetch, self._sources))

    def _show_prefetched(self) -> None:
        if self._showing_sources():
            pairs = zip(self.scenes, self._sources, strict=True)
            scenes = tuple(replace(scene, run=source.run()) for scene, source in pairs)
            self._show(scenes, self.scenes[0].time_step)


def _reach(
    sources: list[SceneSource], goal: _Goal, raster_trials: int, cancel: Cancel
) -> tuple[tuple[Scene, ...], _Goal, bool]:
    trial: int | None = goal.trial
    if goal.until:
        trial = None
        with suppress(ModelError):
            trial = find(sources[0].open(), goal.trial, goal.until, cancel)
    target = max(goal.trial, sources[0].open().length) if trial is None else trial
    scenes = tuple(source.scene(target, cancel, raster_trials) for source in sources)
    return scenes, goal, trial is not None


def _in_background(work: partial, source: SceneSource, goal: _Goal, job: Job) -> object:
    def report() -> None:
        if session := source.session:
            total = session.most_trials if goal.until else min(goal.trial, session.most_trials)
            done = min(session.length, total - 1)
            job.progress(done, total, f"Running: trial {session.length:,}")

    return work(CancelWhen(job, report))


def _prefetch(sources: list[SceneSource], job: Job) -> None:
    for source in sources:
        source.prefetch(job)
