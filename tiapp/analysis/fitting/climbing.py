"""Going uphill on the likelihood from many points at once, and its shape at the top."""

import numpy as np

from tiapp.analysis.fitting.likelihood import Likelihood

SETTLED = 1e-3  # a climb ends when it gains less than this
_NUDGE = 1e-6
_TRIES = np.array([(0.03, 2.5), (0.1, 1.0), (3.0, 1.0)])  # factors on the damping and the step
_FLAT = 0.01  # a parameter that changes the log likelihood by less is not determined


def climb(
    likelihood: Likelihood, who: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Go uphill from each point, by damped scoring steps. Returns the ends and their heights."""
    points, heights, damping = points.copy(), np.zeros(len(who)), np.full(len(who), 30.0)
    going, misses = np.arange(len(who)), np.zeros(len(who), int)
    identity = np.eye(points.shape[1])
    for _ in range(likelihood.effort.steps):
        here = points[going]
        height, slope, curve = slopes(likelihood, who[going], here)
        movable = ~((here <= 0) & (slope < 0) | (here >= 1) & (slope > 0))
        curve = curve * movable[:, :, None] * movable[:, None, :]
        damped = curve[:, None] + np.multiply.outer(
            np.outer(damping[going], _TRIES[:, 0]), identity
        )
        steps = np.linalg.solve(damped, (slope * movable)[:, None, :, None])[..., 0]
        tried = np.clip(here[:, None] + np.clip(steps * _TRIES[:, 1:], -0.3, 0.3), 0, 1)
        found = likelihood.at_each(who[going], tried)
        best, gain = found.argmax(axis=1), found.max(axis=1) - height
        points[going] = np.where(gain[:, None] > 0, tried[np.arange(len(going)), best], here)
        heights[going] = height + np.maximum(gain, 0)
        factor = np.where(gain > 0, np.maximum(_TRIES[best, 0], 0.3), 100.0)
        damping[going] = np.clip(damping[going] * factor, 1e-2, 1e9)
        misses[going] = np.where(gain > SETTLED, 0, misses[going] + np.where(gain > 0, 2, 1))
        if not len(going := going[misses[going] < 3]):
            break
    return points, heights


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
