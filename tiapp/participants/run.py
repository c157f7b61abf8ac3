"""What one person has done so far, as a value that any thread may read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from tiapp.design import Design, Series
from tiapp.engine.scoring import errors
from tiapp.participants.stimuli import Stimulus

Stage = Literal["trial", "question", "ending"]


class Order(NamedTuple):
    """A series as the person met it: each chain's items, best first, by name and picture."""

    title: str
    chains: list[list[tuple[str, Stimulus]]]


@dataclass(frozen=True, eq=False)
class Run:
    agent: int
    name: str  # in the tables
    group: str
    design: Design  # the plain one that this person meets
    series: tuple[Series, ...]  # the orders that the trials' `series` stand for
    trials: np.ndarray  # rows of `tiapp.engine.run_state.TRIAL`
    latencies: np.ndarray  # seconds; NaN where a trial was interrupted
    stimuli: tuple[tuple[Stimulus, ...], ...] = ()  # of each list so far, by item
    phase_ends: tuple[tuple[int, int, int, int], ...] = ()  # phase, trials, sessions, and if passed
    progress: float = 0.0  # from 0 to 1
    failed_phase: str = ""  # the first whose criterion was missed
    finished: bool = False
    stopped: bool = False  # by the person, before the end
    answer: str | None = None  # to the closing question

    @property
    def stage(self) -> Stage:
        if not (self.finished or self.stopped):
            return "trial"
        asked = self.design.participants.question.strip()
        return "question" if asked and self.answer is None else "ending"

    def orders(self) -> list[Order]:
        """Each order that was in force, in turn. It must not be shown before the ending."""
        met = list(zip(self.trials["list"].tolist(), self.trials["series"].tolist(), strict=True))
        starts: dict[tuple[int, str], tuple[int, Series]] = {}
        for trial, (number, index) in enumerate(met or [(1, 0)], 1):
            series = self.series[index]
            starts.setdefault((number, series.text), (trial, series))
        return [
            Order(
                f"From trial {trial:,}" if len(starts) > 1 else "",
                [
                    [(name, self.stimuli[number - 1][series.number(name)]) for name in chain]
                    for chain in series.chains
                ],
            )
            for (number, _), (trial, series) in starts.items()
        ]

    def score(self, which: np.ndarray | bool = True) -> tuple[int, int]:
        """How many of these trials were right, and how many are scored."""
        scored = which & self._scored
        return int((scored & ~errors(self.trials)).sum()), int(scored.sum())

    def scores(self) -> dict[str, tuple[int, int]]:
        """The `score` on each kind of board that was met."""
        pairs = self.trials["board"][:, 2] < 0
        premises, ends = self._kinds
        kinds = {
            "Neighbours in the order": premises,
            "Other pairs, with the best or the worst": pairs & ~premises & ends,
            "Other pairs from the middle: the test of inference": pairs & ~premises & ~ends,
            "Three at a time": ~pairs,
        }
        scores = {title: self.score(which) for title, which in kinds.items()}
        return {title: score for title, score in scores.items() if score[1]}

    def exclusion(self, ended: bool = False) -> str:
        """Why the design's rule leaves this person out, if it does.

        Someone who is still choosing is not judged, unless the class has `ended`.
        """
        return self._exclusion if ended or self.stage != "trial" else ""

    @cached_property
    def _exclusion(self) -> str:
        rule = self.design.participants
        if rule.exclude_missed and self.failed_phase:
            return f"missed the criterion of {self.failed_phase}"
        if rule.exclude_missed and not self.finished:
            return "did not finish"
        if not rule.exclude_below:
            return ""
        latest = np.flatnonzero(self._kinds[0] & self._scored)[-rule.exclude_over :]
        right = int((~errors(self.trials[latest])).sum())
        if len(latest) < rule.exclude_over and not self.finished:
            return f"left after only {len(latest)} premises"
        if 100 * right < rule.exclude_below * len(latest):
            return f"right on {right} of the last {len(latest)} premises"
        return ""

    @property
    def _scored(self) -> np.ndarray:
        """Free choices that have a right answer, other than repeats of an error."""
        rows = self.trials
        return (rows["answer"] >= 0) & (rows["forced"] == 0) & (rows["correction"] == 0)

    @cached_property
    def _kinds(self) -> np.ndarray:
        """Which trials were premises, and which had an end item, under the order then in force."""
        kinds = np.zeros((2, len(self.trials)), bool)
        for index in np.unique(self.trials["series"]):
            rows, series = self.trials["series"] == index, self.series[index]
            boards = self.trials["board"][rows]
            kinds[:, rows] = series.are_premises(boards), series.have_end_item(boards)
        return kinds
