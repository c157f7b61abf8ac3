"""One model's best parameters for one subject: a scan of their ranges, then local searches."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import numpy as np
from scipy.optimize import brentq, minimize, minimize_scalar

from tiapp.analysis.fitting.candidates import Candidate
from tiapp.analysis.fitting.likelihood import Replay, history_weights, log_likelihood
from tiapp.data.importing import Trials
from tiapp.engine.cancellation import Cancel
from tiapp.models.base import Parameter

_SCAN = 48  # points for one parameter, doubling with each further one
_STARTS = 3
_APART = 0.25  # how far local searches start from each other, as a share of a range
_NUDGE = 1e-7


@dataclass(frozen=True, eq=False)
class Fitted:
    agent: str
    candidate: Candidate
    values: dict[str, Any]  # every parameter of the model
    lapse: float
    log_likelihood: float
    at_bound: list[str]  # the parameters that ended at an end of their range
    of_choice: np.ndarray  # [scored trial]: its chance of making the subject's choice
    of_answer: np.ndarray  # and of making the right one; NaN where there is none


def spread(low: float, high: float, unit: float) -> float:
    """A point of a range, from 0 to 1 along it. Small values get more room, as rates need."""
    if unit <= 0 or unit >= 1:
        return low if unit <= 0 else high
    if low < 0:
        return low + (high - low) * unit
    return low * (high / low) ** unit if low else high * math.expm1(3 * unit) / math.expm1(3)


def fit_subject(candidate: Candidate, trials: Trials, agent: str, cancel: Cancel) -> Fitted:
    replay = Replay(candidate.design, trials, agent, candidate.histories, cancel)
    held, ranges = candidate.design.model.values, {p.name: p.fit for p in candidate.free if p.fit}

    def values_at(point: np.ndarray) -> dict[str, Any]:
        placed = zip(ranges.items(), point.tolist(), strict=True)
        return held | {name: float(spread(*ends, unit)) for (name, ends), unit in placed}

    def lapse_for(chances: np.ndarray) -> float:
        return _best_lapse(replay, chances) if candidate.lapses else 0.0

    def cost(point: np.ndarray) -> float:
        chances = replay.run(values_at(point))
        return -log_likelihood(replay.lapsing(chances, lapse_for(chances)))

    point = _lowest(cost, candidate).round(12)  # so that a bound of 0 is not given as 4e-20
    values = values_at(point)
    chances = replay.run(values)
    lapse = lapse_for(chances)
    chances = replay.lapsing(chances, lapse)
    weights, answers = history_weights(chances), replay.rows["answer"]
    right = replay.lapsing(replay.chances_of(replay.places_of(answers)), lapse)
    return Fitted(
        agent,
        candidate,
        values,
        lapse,
        log_likelihood(chances),
        [name for name, unit in zip(ranges, point, strict=True) if not 1e-4 < unit < 1 - 1e-4],
        (weights * chances).sum(axis=0),
        np.where(answers < 0, np.nan, (weights * right).sum(axis=0)),
    )


def _best_lapse(replay: Replay, chances: np.ndarray) -> float:
    """The lapse rate of the history that accounts best for the choices, and so counts most."""
    best = chances[np.log(replay.lapsing(chances, 0.1)).sum(axis=1).argmax()]
    found = minimize_scalar(
        lambda lapse: -np.log(replay.lapsing(best, lapse)).sum(),
        bounds=(0.0, 1.0),
        options={"xatol": 1e-4},
    )
    return float(found.x)


def _scan(candidate: Candidate) -> np.ndarray:
    """The points of the unit cube that are tried first."""
    size = len(candidate.free)
    count = _SCAN * 2 ** min(size - 1, 5)
    if not candidate.lapses:
        return _even_points(count // 2 if candidate.hidden else count, size)
    # All-or-none choices make narrow pits, so look closer, and at the values usually swept.
    usual = islice(product(*map(_usual_units, candidate.free)), count)
    return np.vstack([_even_points(2 * count, size), *usual])


def _usual_units(parameter: Parameter) -> list[float]:
    """How far along its range the default and each value of the grid lie."""
    low, high = parameter.fit or (parameter.low, parameter.high)
    usual = {min(max(float(v), low), high) for v in (parameter.default, *parameter.grid)}
    return [brentq(lambda u, v: spread(low, high, u) - v, 0, 1, (v,)) for v in sorted(usual)]


def _lowest(cost: Callable[[np.ndarray], float], candidate: Candidate) -> np.ndarray:
    """The point of the unit cube where `cost` is lowest, as far as a repeatable search finds."""
    if not (size := len(candidate.free)):
        return np.zeros(0)
    points = _scan(candidate)
    starts: list[np.ndarray] = []
    for point in points[np.argsort([cost(point) for point in points], kind="stable")]:
        if len(starts) < _STARTS and all(np.abs(point - s).max() > _APART for s in starts):
            starts.append(point)
    descend = _by_simplex if candidate.hidden or candidate.lapses else _by_gradient
    ends = [descend(cost, start, [(0.0, 1.0)] * size) for start in starts]
    return min(ends, key=lambda end: end.fun).x


def _even_points(count: int, size: int) -> np.ndarray:
    """Points that fill the unit cube evenly: multiples of powers of a generalised golden ratio."""
    ratio = 2.0
    for _ in range(40):
        ratio = (1 + ratio) ** (1 / (size + 1))
    return (0.5 + np.outer(np.arange(count), ratio ** -np.arange(1.0, size + 1))) % 1


def _by_gradient(
    cost: Callable[[np.ndarray], float], start: np.ndarray, bounds: Sequence[Any]
) -> Any:
    def with_slopes(point: np.ndarray) -> tuple[float, np.ndarray]:
        # On a log scale, so that the first step does not leap to a corner of the cube.
        here, nudges = math.log1p(cost(point)), np.where(point > 0.5, -_NUDGE, _NUDGE)
        beside = np.log1p([cost(point + step) for step in np.diag(nudges)])
        return here, (beside - here) / nudges

    # Not L-BFGS-B, whose threaded linear algebra costs more here than the likelihood does.
    options = {"ftol": 1e-9, "maxiter": 60}
    return minimize(with_slopes, start, jac=True, method="SLSQP", bounds=bounds, options=options)


def _by_simplex(
    cost: Callable[[np.ndarray], float], start: np.ndarray, bounds: Sequence[Any]
) -> Any:
    simplex = [start, *(start + np.diag(np.where(start > 0.5, -0.1, 0.1)))]
    options = {"initial_simplex": simplex, "xatol": 5e-3, "fatol": 0.02, "maxfev": 30 * len(start)}
    return minimize(cost, start, method="Nelder-Mead", bounds=bounds, options=options)
