"""Each effect as one number for each agent, for a sweep's charts and for statistical tests."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tiapp.analysis.effects import pairs, triads
from tiapp.analysis.effects.counts import Tally, ratio
from tiapp.analysis.effects.findings import Kind, NotApplicable, Options, Scores
from tiapp.analysis.effects.grouping import in_each_group
from tiapp.design import Series


@dataclass(frozen=True)
class Score:
    label: str
    of: Callable[[Tally, Options], Scores]  # with one level
    kind: Kind = "percent"
    everyone: bool = False  # rejected agents always count


def _one(values: np.ndarray, phases: tuple[str, ...] = ()) -> Scores:
    return Scores([""], values.reshape(-1, 1), phases)


def _column(name: str, scale: float = 1) -> Callable[[Tally, Options], Scores]:
    def of(tally: Tally, options: Options) -> Scores:
        if name not in tally.agents or (name == "passed" and not tally.judged):
            raise NotApplicable(f"This cohort has no “{name}” to show.")
        values = scale * tally.agents[name].to_numpy(float, na_value=np.nan)
        return _one(np.where(tally.undecided, np.nan, values) if name == "passed" else values)

    return of


def _accuracy(tally: Tally, options: Options, wanted: np.ndarray, what: str) -> Scores:
    outcomes = tally.outcomes
    counted = tally.counted(wanted, options.phases)
    if not counted.any():
        raise pairs.not_shown(what, options)
    return _one(tally.percent(counted - 1, 1, outcomes.correct), outcomes.phases_of(counted))


def _premises(tally: Tally, options: Options) -> Scores:
    return _accuracy(tally, options, tally.outcomes.premise, "premise")


def _inference(tally: Tally, options: Options) -> Scores:
    outcomes = tally.outcomes
    wanted = outcomes.pair & (outcomes.distance > 1) & ~outcomes.has_end
    return _accuracy(tally, options, wanted, "untrained pair with a right answer and no end item")


def _triads(tally: Tally, options: Options) -> Scores:
    ranks = triads.by_rank(tally, options)
    return _one(ranks.values[:, 0], tuple(ranks.phases))


def _end_anchor(tally: Tally, options: Options) -> Scores:
    both = pairs.end_anchor(tally, options)
    return _one(both.values[:, 0] - both.values[:, 1], tuple(both.phases))


def _serial_position(tally: Tally, options: Options) -> Scores:
    """The fall in accuracy for each step towards the middle, leaving out the end pairs."""
    outcomes = tally.outcomes
    depth = outcomes.each(_depths)
    counted = tally.counted(outcomes.premise & ~outcomes.has_end, options.phases)
    level, examples = pairs.levels_of(depth, counted)
    if len(examples) < 2:
        raise NotApplicable("Telling serial position from the end anchor needs six items in a row.")
    values = tally.percent(level, len(examples), outcomes.correct)
    return _one(_slopes(-depth[examples], values), outcomes.phases_of(counted))


def _depths(series: Series, boards: np.ndarray) -> np.ndarray:
    """How many steps each premise lies from the nearer end."""
    better = series.answers(boards)
    worse = np.where(boards[:, 0] == better, boards[:, 1], boards[:, 0])
    return np.asarray(np.minimum(series.steps.max(axis=0)[better], series.steps.max(axis=1)[worse]))


def _distance(tally: Tally, options: Options) -> Scores:
    scores = pairs.distance(tally, options)
    if len(scores.levels) < 2:
        raise NotApplicable("The pairs without an end item were all at one distance.")
    return _one(_slopes(np.array(scores.order), scores.values), tuple(scores.phases))


def _slopes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The least-squares slope of each row of `y`, over the values that it has."""
    known = ~np.isnan(y)
    centred = np.where(known, x - ratio(known @ x, known.sum(axis=1))[:, None], 0)
    return ratio((centred * np.nan_to_num(y)).sum(axis=1), (centred**2).sum(axis=1))


SCORES = {
    "passed": Score("Met every criterion (%)", _column("passed", 100), "share", everyone=True),
    "solved": Score("Stack solves the premises (%)", _column("solved", 100), "share", True),
    "inference": Score("Untrained inner pairs (% right)", in_each_group(_inference)),
    "premises": Score("Premises (% right)", in_each_group(_premises)),
    "triads": Score("Triads (% right)", in_each_group(_triads)),
    "end_anchor": Score("End anchor (points)", in_each_group(_end_anchor), "number"),
    "serial_position": Score(
        "Serial position (points a step)", in_each_group(_serial_position), "number"
    ),
    "distance": Score("Distance (points a step)", in_each_group(_distance), "number"),
    "trials": Score("Trials in all", _column("trials"), "count"),
    "errors": Score("Errors in all", _column("errors"), "count"),
    "last_error": Score("Trial of the last error", _column("last_error"), "count"),
}


def available_scores(tally: Tally, options: Options | None = None) -> dict[str, Scores]:
    """Each of `SCORES` that some agent has."""
    found = {}
    for name, score in SCORES.items():
        with suppress(NotApplicable):
            scores = score.of(tally, options or Options())
            if not np.isnan(scores.values).all():
                found[name] = scores
    return found
