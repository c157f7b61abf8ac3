"""A population's posterior, sampled by many walkers at once (Metropolis-adjusted Langevin)."""

from typing import NamedTuple

import numpy as np

from tiapp.analysis.fitting.marginal import Judged, Marginal

# Priors, as shares of a parameter's line: of the group's mean, and of the log of its spread.
CENTRES, WIDTHS = (0.5, np.log(0.1)), (0.35, 1.0)
_LEAST = np.log(1e-3)  # with identical subjects, a spread would shrink until the sums overflowed
_LONGEST = (0.2, 0.7)  # step in each, while warming up
_LOG_STRIDES = (np.log(0.45), np.log(1.45))  # each step's size is drawn from this range
_BEHIND = 2.5  # by so many roots of the dimension, in log density, a walker has been left behind


class _Walkers(NamedTuple):
    places: np.ndarray
    height: np.ndarray  # the log of the posterior density
    slope: np.ndarray
    heights: np.ndarray  # the rest are as in `Judged`
    slopes: np.ndarray
    noise: np.ndarray


def walk(
    marginal: Marginal, start: np.ndarray, warm_up: int, steps: int, random: np.random.Generator
) -> tuple[np.ndarray, Judged]:
    """[step, walker]: the populations visited after the warm-up; and their mean judgement."""
    count, size = start.shape
    centres, widths, longest = (np.repeat(each, size // 2) for each in (CENTRES, WIDTHS, _LONGEST))

    def at(places: np.ndarray) -> _Walkers:
        judged, away = marginal(places), (places - centres) / widths
        height = judged.heights.sum(axis=1) - 0.5 * (away**2).sum(axis=1)
        return _Walkers(places, height, judged.slopes.sum(axis=1) - away / widths, *judged)

    now, visited, judgements = at(start.copy()), [], []
    for step in range(-warm_up, steps):
        if step <= 0:
            _gather(now, random)
            root = _root(now.slopes, widths)
        strides = size ** (-1 / 6) * np.exp(random.uniform(*_LOG_STRIDES, (count, 1)))
        kicks, drift = random.normal(size=start.shape), _drift(now.slope, root, strides, step < 0)
        moves = strides * (kicks + drift) @ root.T
        if step < 0:
            moves /= np.abs(moves / longest).max(axis=1, keepdims=True).clip(1)
        allowed = ((now.places + moves)[:, size // 2 :] > _LEAST).all(axis=1)
        tried = at(now.places + moves * allowed[:, None])
        back = kicks + drift + _drift(tried.slope, root, strides, step < 0)
        gain = tried.height - now.height
        taken = gain + 0.5 * (kicks**2 - back**2).sum(axis=1) > -random.exponential(size=count)
        taken = allowed & (taken | (step < 0) & (gain > size / 4))
        for old, new in zip(now, tried, strict=True):
            old[taken] = new[taken]
        if step >= 0:
            visited.append(now.places.copy())
            judgements.append([each.sum(axis=0) for each in now[3:]])
    means = (sum(each) / (steps * count) for each in zip(*judgements, strict=True))
    return np.array(visited), Judged(*means)


def _gather(walkers: _Walkers, random: np.random.Generator) -> None:
    """Move those that have been left behind to the places of others."""
    (count, size), order = walkers.places.shape, np.argsort(-walkers.height)
    behind = walkers.height < walkers.height[order[count // 2]] - _BEHIND * size**0.5
    leaders = order[random.integers(count // 2, size=behind.sum())]
    for each in walkers:
        each[behind] = each[leaders]


def _root(slopes: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """A root of the posterior's covariance, as the spread of the subjects' gradients has it."""
    each = slopes.reshape(-1, len(widths))
    sizes = (each**2 / (each**2).mean(axis=0).clip(1e-9)).mean(axis=1, keepdims=True)
    each = each / np.sqrt((sizes / 5).clip(1))  # a few wild ones would shorten every step
    return np.linalg.cholesky(np.linalg.inv(each.T @ each / len(slopes) + np.diag(widths**-2.0)))


def _drift(slope: np.ndarray, root: np.ndarray, strides: np.ndarray, far: bool) -> np.ndarray:
    """The pull uphill. Unless the walkers may be `far` from the peak, a steep one is cut short."""
    drift = 0.5 * strides * (slope @ root)
    lengths = np.sqrt((drift**2).mean(axis=1, keepdims=True))
    return drift if far else drift / (lengths / 1.5).clip(1)
