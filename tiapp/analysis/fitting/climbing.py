"""Going uphill on the likelihood from many points at once, and its shape at the top."""

import numpy as np

from tiapp.analysis.fitting.likelihood import Likelihood

SETTLED = 1e-3  # a climb ends when it gains less than this
_NUDGE = 1e-6
_TRIES = np.array([(0.03, 2.5), (0.1, 1.0), (3.0, 1.0)])  # factors on the damping and the step
_TRUST = (
    0.6  # the others are tried unless the middle one's gain is within this share of its promise
)
_MET = 0.04  # climbs that come so near each other are on one peak
_FLAT = 0.01  # a parameter that changes the log likelihood by less is not determined


def climb(
    likelihood: Likelihood, subjects: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Go uphill from `starts[subject, k]` by damped scoring steps. Returns the ends and heights."""
    count, size = starts.shape[1:]
    who, points = np.repeat(subjects, count), starts.reshape(-1, size).copy()
    heights, damping, misses = np.zeros(len(who)), np.full(len(who), 30.0), np.zeros(len(who), int)
    going, leaders = np.arange(len(who)), np.arange(len(who))
    for _ in range(likelihood.effort.steps):
        height, tried, found = _steps(likelihood, who[going], points[going], damping[going])
        best, gain = found.argmax(axis=1), found.max(axis=1) - height
        points[going[gain > 0]] = tried[gain > 0, best[gain > 0]]
        heights[going] = height + np.maximum(gain, 0)
        factor = np.where(gain > 0, np.maximum(_TRIES[best, 0], 0.3), 100.0)
        damping[going] = np.clip(damping[going] * factor, 1e-2, 1e9)
        misses[going] = np.where(gain > SETTLED, 0, misses[going] + np.where(gain > 0, 2, 1))
        going = going[misses[going] < 3]
        # A climb that meets a higher one of the same subject's ends where that one does.
        others = going[:, None] // count * count + np.arange(count)
        met = np.abs(points[others] - points[going, None]).max(axis=2) < _MET
        met &= heights[others] > heights[going, None]
        leaders[going] = np.where(met.any(axis=1), others[:, 0] + met.argmax(axis=1), going)
        if not len(going := going[leaders[going] == going]):
            break
    for _ in range(count):
        leaders = leaders[leaders]
    return points[leaders].reshape(starts.shape), heights[leaders].reshape(-1, count)


def _steps(
    likelihood: Likelihood, who: np.ndarray, points: np.ndarray, damping: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The height at each point, the ends of three steps from it, and the heights at those."""
    height, slope, curve = slopes(likelihood, who, points)
    movable = ~((points <= 0) & (slope < 0) | (points >= 1) & (slope > 0))
    curve = curve * movable[:, :, None] * movable[:, None, :]
    dampers = np.multiply.outer(np.outer(damping, _TRIES[:, 0]), np.eye(points.shape[1]))
    steps = np.linalg.solve(curve[:, None] + dampers, (slope * movable)[:, None, :, None])[..., 0]
    tried = np.clip(points[:, None] + np.clip(steps * _TRIES[:, 1:], -0.3, 0.3), 0, 1)
    found = np.full(tried.shape[:2], -np.inf)
    found[:, 1] = likelihood.at(who, tried[:, 1])
    promised = 0.5 * ((tried[:, 1] - points) * slope).sum(axis=1)
    if (poor := np.abs(found[:, 1] - height - promised) > _TRUST * promised + SETTLED).any():
        found[poor, ::2] = likelihood.at_each(who[poor], tried[poor, ::2])
    return height, tried, found


def slopes(
    likelihood: Likelihood, who: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The height at each point, its gradient, and the information, from each trial's gradient."""
    free, own = likelihood.candidate.free, likelihood.candidate.own
    nudges = np.where(points > 0.5, -_NUDGE, _NUDGE)
    beside = points[:, None] + nudges[:, None] * np.eye(len(free))
    habit_sets = np.concatenate([points[:, None], beside[:, own:]], axis=1)
    logs = likelihood.at_habits(who, habit_sets, by_trial=True)
    changes = np.zeros((len(who), len(free), logs.shape[2]))
    changes[:, own:] = logs[:, 1:] - logs[:, :1]
    if smooth := [k for k in range(own) if free[k].bounds and not likelihood.is_all_or_none]:
        moved = beside[:, smooth].reshape(-1, 1, len(free))
        found = likelihood.at_habits(np.repeat(who, len(smooth)), moved, by_trial=True)
        changes[:, smooth] = found.reshape(len(who), len(smooth), -1) - logs[:, :1]
    changes[np.abs(changes).max(axis=2) > 1.0] = 0.0  # a jump, which says nothing of the slope
    changes /= nudges[:, :, None]
    return logs[:, 0].sum(axis=1), changes.sum(axis=2), changes @ changes.transpose(0, 2, 1)


def undetermined(likelihood: Likelihood, who: np.ndarray, points: np.ndarray) -> np.ndarray:
    """[subject, parameter]: whether every value of it does as well, the others being as fitted."""
    flat = np.ones(points.shape, bool)
    heights = likelihood.at(who, points)
    for unit in (0.0, 1.0, 0.5, 0.25, 0.75):
        subjects, parameters = np.nonzero(flat)
        if len(subjects):
            moved = points[subjects]
            moved[np.arange(len(subjects)), parameters] = unit
            change = likelihood.at(who[subjects], moved) - heights[subjects]
            flat[subjects, parameters] = np.abs(change) < _FLAT
    return flat
