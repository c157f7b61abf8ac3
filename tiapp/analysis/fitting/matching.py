"""Values for running a model that the likelihood alone makes worse.

A model that learns only from its errors learns little while it follows a subject who makes few.
Its most likely values can then be ones with which, choosing for itself, it does badly.
"""

import numpy as np

from tiapp.analysis.fitting.likelihood import SEED, Likelihood
from tiapp.analysis.fitting.space import even_points
from tiapp.engine.scoring import taken_items
from tiapp.models.base.habits import LAPSE

_POINTS, _RUNS = 96, 8
_WORSE, _NEAR = 0.03, 0.01  # in the share of choices that are right


def accuracy(likelihood: Likelihood, points: np.ndarray, runs: int = _RUNS) -> np.ndarray:
    """[subject, k]: the share right at `points[subject, k]`, with the model choosing freely."""
    choices, cells = likelihood.choices, points.shape[0] * points.shape[1]
    who = np.repeat(np.arange(len(choices)), points.shape[1] * runs)

    def tally(rows: np.ndarray) -> np.ndarray:
        run = rows["agent"] - 1
        judged = choices.judged[choices.starts[who[run]] + rows["trial"] - 1]
        right = judged & (taken_items(rows) == rows["answer"])
        return np.bincount(run[right] // runs, minlength=cells)

    flat = np.repeat(points.reshape(cells, -1), runs, axis=0)
    right = np.reshape(sum(likelihood.simulate(who, flat, SEED + 3, tally)), points.shape[:2])
    return right / runs / choices.judged_sizes[:, None]


def matched(likelihood: Likelihood, best: np.ndarray) -> np.ndarray | None:
    """The most likely points at which the model is about as near each subject's accuracy as it can
    be. None unless `best` leaves it further from the subjects than its defaults do."""
    candidate, observed = likelihood.candidate, likelihood.choices.accuracy[:, None]
    if not candidate.own or not likelihood.effort.close_scan:  # or it is too slow to search
        return None
    usual = np.stack([best, np.broadcast_to(candidate.default_point, best.shape)], axis=1)
    fitted, unfitted = np.abs(accuracy(likelihood, usual, 2) - observed).mean(axis=0)
    if fitted < unfitted + max(_WORSE, likelihood.choices.judged_sizes.sum() ** -0.5):  # or noise
        return None
    points = np.repeat(best[:, None], _POINTS, axis=1)
    points[..., : candidate.own] = even_points(_POINTS, candidate.own) * 1.1 - 0.05
    points[:, ::2, [each.parameter == LAPSE for each in candidate.free]] = 0.0
    points = np.concatenate([usual, points.clip(0, 1)], axis=1)
    away = np.abs(accuracy(likelihood, points) - observed)
    subjects, near = np.nonzero(away <= away.min(axis=1, keepdims=True) + _NEAR)
    heights = np.full(away.shape, -np.inf)
    heights[subjects, near] = likelihood.at(subjects, points[subjects, near])
    return points[np.arange(len(points)), heights.argmax(axis=1)]
