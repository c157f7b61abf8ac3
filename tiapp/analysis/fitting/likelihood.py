"""One candidate's likelihood at many points at once, and how hard fitting it can afford to look."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from tiapp.analysis.fitting.candidates import Candidate
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.evaluator import Evaluator
from tiapp.analysis.fitting.replayer import FREELY, MATCHING, ONCE, SKIPPING
from tiapp.analysis.fitting.replaying import RUN
from tiapp.analysis.fitting.scoring import Scorer
from tiapp.analysis.fitting.space import even_points
from tiapp.engine.cancellation import Cancel, check_cancelled

T = TypeVar("T")
SEED = 2**62 + 1  # of the particles; with a simulated subject's own, one would know its draws
_WORTH_SHARING = 20_000  # trials, which two threads finish sooner than one
_LINES, _HALVINGS, _JUMP = 8, 16, 0.01  # in looking for jumps


@dataclass(frozen=True)
class Effort:
    """How much is done for each subject. It never depends on the clock, so that fits repeat."""

    scan: int = 16  # points for one parameter, doubling with each further one
    starts: int = 3  # of the climbs
    steps: int = 40  # in a climb, at most
    close_scan: int = 16  # times as many points in the close search; 0 for none
    draws: int = 48  # runs of the model in the first round of sampling the posterior
    spare_rounds: tuple[int, ...] = (4, 6, 10, 10)  # their sizes, if too few draws are effective
    habit_sets: int = 4  # sets of habits scored on each of those runs
    replicates: int = 50  # free runs, for the checks
    particles: int = 1
    final_particles: int = 1  # for the likelihood that is reported
    chunk: int = 100_000  # trials between two looks at `cancel`


_SLOW = Effort(scan=8, starts=1, close_scan=0, spare_rounds=(), habit_sets=16)
_HIDDEN = replace(_SLOW, steps=8, close_scan=1, draws=16, particles=16, final_particles=256)
_PLAIN = replace(_SLOW, steps=12, draws=6, replicates=10, chunk=2_000)  # not compiled
_NETWORK = replace(
    _SLOW,
    scan=6,
    steps=3,
    draws=3,
    habit_sets=32,
    replicates=4,
    particles=2,
    final_particles=2,
    chunk=1,
)


class Likelihood:
    """`who` numbers subjects as `choices` does. A point has a unit for each free parameter."""

    def __init__(
        self, candidate: Candidate, choices: Choices, cancel: Cancel, pool: Executor | None = None
    ) -> None:
        self.candidate, self.choices = candidate, choices
        self._cancel, self._pool = cancel, pool
        self._evaluator, self._scorer = (
            Evaluator(candidate, choices),
            Scorer(choices, choices.taken),
        )
        self.effort = Effort() if self._evaluator.is_compiled else _PLAIN
        self.hidden = True  # the subject's choices leave the model's state undetermined
        self._mode = ONCE
        if candidate.model.needs_compiling:
            self.effort = _NETWORK
        elif candidate.is_baseline:
            self._mode, self.hidden, self.effort = SKIPPING, False, Effort(starts=1, replicates=20)
        else:
            self._mode, self.hidden = self._probe()
            if self.hidden:
                plain = replace(_PLAIN, particles=4, final_particles=32)
                self.effort = _HIDDEN if self._evaluator.is_compiled else plain
            if self._evaluator.is_compiled and self.is_all_or_none:  # its peaks are narrow
                self.effort = replace(self.effort, close_scan=10 if self.hidden else 48, draws=48)

    @property
    def method(self) -> str:
        if not self.hidden:
            return "exact"
        return "simulated" if self.candidate.model.needs_compiling else "particle filter"

    def describe(self) -> str:
        particles = self.effort.final_particles
        how = {
            "exact": "exact likelihood",
            "simulated": f"likelihood averaged over {particles} networks",
            "particle filter": f"its hidden draws are filtered with {particles} particles",
        }[self.method]
        how = "a baseline that learns nothing" if self.candidate.is_baseline else how
        return f"{self.candidate.name}: {how}. {self.candidate.describe()}"

    @cached_property
    def is_all_or_none(self) -> bool:
        """Whether the model makes all-or-none choices, which give its likelihood narrow peaks."""
        if self.candidate.model.needs_compiling:
            return False
        who, points = np.zeros(1, int), self.candidate.default_point[None]
        [chances] = self._evaluator.run(who, points, self._runs(who, points), self._mode, 1)
        guesses = self.choices.cues[1][self.choices.starts[0] :][: len(chances)]
        return bool(((chances == 0) & (guesses > 0)).any())

    @cached_property
    def has_jumps(self) -> bool:
        """Whether a tiny change in the model's own numbers can change a trial's chance by much.

        Each of some lines is halved again and again, keeping the half over which it changes most.
        """
        own, who = self.candidate.own, np.arange(_LINES) % len(self.choices)
        ends = np.tile(self.candidate.default_point, (2 * _LINES, 1))
        ranged = [k for k in range(own) if self.candidate.free[k].bounds]
        ends[:, ranged] = even_points(2 * _LINES, len(ranged))

        def chances(points: np.ndarray) -> np.ndarray:
            return np.exp(self.at_habits(who, points[:, None], by_trial=True)[:, 0])

        (low, high), (at_low, at_high) = np.split(ends, 2), map(chances, np.split(ends, 2))
        for _ in range(_HALVINGS):
            at_middle = chances(middle := (low + high) / 2)
            lower = np.abs(at_middle - at_low).max(axis=1) > np.abs(at_high - at_middle).max(axis=1)
            high[lower], at_high[lower] = middle[lower], at_middle[lower]
            low[~lower], at_low[~lower] = middle[~lower], at_middle[~lower]
            if np.abs(at_high - at_low).max() < _JUMP:
                return False
        return True

    def at(self, who: np.ndarray, points: np.ndarray, final: bool = False) -> np.ndarray:
        """The log likelihood at `points[run]`."""
        return self.at_habits(who, points[:, None], final)[:, 0]

    def at_each(self, who: np.ndarray, points: np.ndarray, final: bool = False) -> np.ndarray:
        """The log likelihood at `points[subject, k]`."""
        flat = points.reshape(len(who) * points.shape[1], points.shape[2])
        return self.at(np.repeat(who, points.shape[1]), flat, final).reshape(points.shape[:2])

    def at_habits(
        self,
        who: np.ndarray,
        points: np.ndarray,
        final: bool = False,
        seeds: np.ndarray | int = SEED,
        by_trial: bool = False,
    ) -> np.ndarray:
        """The log likelihood at `points[run, k]`, or each trial's part of it.

        A run's points differ only in their habits, so the model runs once for them all. Its
        particles are weighted by the first point's habits.
        """
        runs, habits = self._runs(who, points[:, 0], seeds), self.candidate.habits(points)
        particles = self.effort.final_particles if final else self.effort.particles
        room = int(runs["count"].max()) * by_trial

        def work(part: slice) -> np.ndarray:
            own = self._evaluator.run(who[part], points[part, 0], runs[part], self._mode, particles)
            return self._scorer(own, runs[part], habits[part], room)

        return np.concatenate(list(self._in_chunks(work, runs, particles)))

    def predictions(self, points: np.ndarray) -> np.ndarray:
        """[scored trial]: the chances of the choice made and of the right one, at `points[who]`."""
        choices, who = self.choices, np.arange(len(self.choices))
        runs, habits = self._runs(who, points), self.candidate.habits(points[:, None])
        scorers = self._scorer, Scorer(choices, choices.places_of(choices.rows["answer"]))
        found, particles = np.zeros((2, len(choices.rows))), self.effort.final_particles

        def work(part: slice) -> None:
            own = self._evaluator.run(who[part], points[part], runs[part], self._mode, particles)
            for row, scorer in zip(found, scorers, strict=True):
                logs = scorer(own, runs[part], habits[part], own.shape[1])[:, 0]
                for run, each in zip(runs[part], logs, strict=True):
                    row[run["start"] : run["start"] + run["count"]] = each[: run["count"]]

        list(self._in_chunks(work, runs, particles))
        found[1, choices.rows["answer"] < 0] = np.nan
        return np.exp(found[:, choices.scored])

    def simulate(
        self, who: np.ndarray, points: np.ndarray, seed: int, use: Callable[[np.ndarray], T]
    ) -> Iterator[T]:
        """Run the model freely on these subjects' boards, and `use` the rows a part at a time.

        The rows' `agent` counts the runs from 1.
        """
        runs = self._runs(who, points, seed)
        runs["agent"] = np.arange(1, len(runs) + 1)

        def work(part: slice) -> T:
            return use(self._evaluator.run(who[part], points[part], runs[part], FREELY, 1))

        return self._in_chunks(work, runs, 1)

    def _runs(
        self, who: np.ndarray, points: np.ndarray, seeds: np.ndarray | int = SEED
    ) -> np.ndarray:
        runs = np.ones(len(who), RUN)
        runs["start"], runs["count"] = self.choices.starts[who], self.choices.counts[who]
        runs["seed"] = seeds
        runs["side"], runs["lapse"], runs["again"] = self.candidate.habits(points).T
        return runs

    def _in_chunks(
        self, work: Callable[[slice], T], runs: np.ndarray, particles: int
    ) -> Iterator[T]:
        trials = len(runs) * int(runs["count"].max()) * particles
        threaded = self._pool and trials > _WORTH_SHARING and self._evaluator.is_compiled
        count = -(-trials // self.effort.chunk)
        count = min(len(runs), count + count % 2 if threaded else count)
        edges = [len(runs) * part // count for part in range(count + 1)]

        def checked(start: int, stop: int) -> T:
            check_cancelled(self._cancel)
            return work(slice(start, stop))

        return (self._pool.map if self._pool and threaded else map)(checked, edges, edges[1:])

    def _probe(self) -> tuple[int, bool]:
        """The cheapest way to follow the choices, and whether the model's own draws matter."""
        count = max(len(self.choices), 24) if self._evaluator.is_compiled else 6
        who = np.arange(count) % len(self.choices)
        points = even_points(count, len(self.candidate.free))

        def found(mode: int, seed: int) -> np.ndarray:
            """Each run has its own seed, since all may hang on one toss of a coin."""
            self._mode = mode
            return self.at_habits(who, points[:, None], seeds=seed + np.arange(count))

        first = found(MATCHING, SEED)
        if not np.allclose(first, found(MATCHING, SEED + count), 1e-10):
            return MATCHING, True
        cheaper = (SKIPPING, ONCE) if self.candidate.model.built_in else (ONCE,)
        return next(
            (m for m in cheaper if np.allclose(first, found(m, SEED), 1e-10)), MATCHING
        ), False
