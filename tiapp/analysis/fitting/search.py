"""Each subject's most likely parameters.

A quick search scans the ranges and climbs from the best points. Unless its climbs agree, a close
search follows: a finer scan, more climbs, and random hops. Every step is taken for many subjects
at once, so that the model runs in long compiled calls.
"""

from itertools import islice, product
from typing import NamedTuple

import numpy as np

from tiapp.analysis.fitting.climbing import climb
from tiapp.analysis.fitting.likelihood import Likelihood
from tiapp.analysis.fitting.space import even_points
from tiapp.models.base.habits import LAPSE, SIDE_BIAS

_SAME = 0.02  # climbs whose log likelihoods end so near have reached one peak
_LAPSES = (0.15, 0.02, 0.5)  # tried at every point of the quick scan
_CLOSE_LAPSES = (0.0, 0.06, 0.16, 0.27, 0.4, 0.6)
_HOP_ROUNDS = 4
_CLOSE_TOGETHER = 24  # subjects, since their scans are held in memory
_ALIKE = 0.07  # how far one subject's peak may be expected to lie from some other's
_KEPT = 400  # of the points tried, to hop from


class _Tried(NamedTuple):
    points: np.ndarray  # [subject, point, parameter]
    heights: np.ndarray  # [subject, point]: the log likelihood

    def of(self, subjects: np.ndarray) -> "_Tried":
        return _Tried(self.points[subjects], self.heights[subjects])

    def best(self) -> tuple[np.ndarray, np.ndarray]:
        rows, top = np.arange(len(self.points)), self.heights.argmax(axis=1)
        return self.points[rows, top], self.heights[rows, top]

    def joined(self, other: "_Tried") -> "_Tried":
        """The best points of both."""
        points, heights = (np.concatenate(pair, axis=1) for pair in zip(self, other, strict=True))
        rows = np.arange(len(points))[:, None]
        kept = np.argsort(-heights, axis=1, kind="stable")[:, :_KEPT]
        return _Tried(points[rows, kept], heights[rows, kept])

    def apart(self, count: int, distance: float) -> np.ndarray:
        """Each subject's best points, passing over any that is near a better one."""
        found, heights = [], self.heights
        for _ in range(min(count, heights.shape[1])):
            found.append(_Tried(self.points, heights).best()[0])
            near = np.abs(self.points - found[-1][:, None]).max(axis=2, initial=0) < distance
            heights = heights - 1e9 * near
        return np.stack(found, axis=1)


def search(likelihood: Likelihood, who: np.ndarray) -> np.ndarray:
    """[subject, parameter]: the best point found."""
    effort, own = likelihood.effort, likelihood.candidate.own
    if not likelihood.candidate.free:
        return np.zeros((len(who), 0))
    count = effort.scan * 2 ** min(own - 1, 5) if own else 1
    starts = effort.starts * max(1, own - 1) if effort.starts > 1 else 1
    scanned = _scan(likelihood, who, even_points(count, own), _usual_habits(likelihood, who))
    ends = _Tried(*climb(likelihood, who, scanned.apart(starts, 0.2)))
    best, top = ends.best()
    if not (own and effort.close_scan):
        return best
    unsure = top - ends.heights.min(axis=1) > _SAME
    if starts == 1 or likelihood.is_all_or_none or likelihood.has_jumps:
        unsure[:] = True  # agreement would show nothing
    subjects, tried = np.flatnonzero(unsure), scanned.joined(ends)
    parts = -(-len(subjects) // _CLOSE_TOGETHER)
    for some in np.array_split(subjects, parts) if parts else ():
        best[some] = _search_closely(likelihood, who[some], tried.of(some), count, starts)
    return best


def _search_closely(
    likelihood: Likelihood, who: np.ndarray, tried: _Tried, count: int, starts: int
) -> np.ndarray:
    effort, own = likelihood.effort, likelihood.candidate.own
    count = count * effort.close_scan // (1 + _HOP_ROUNDS * likelihood.is_all_or_none)
    # Peaks often lie at the end of a range, or just short of it.
    spread = even_points(count, own)
    spread[::2] = (1 - np.cos(np.pi * (1.2 * spread[::2] - 0.1).clip(0, 1))) / 2
    if likelihood.is_all_or_none:  # round values make exact ties, and so peaks of their own
        usual = product(*(each.usual_units() for each in likelihood.candidate.free[:own]))
        spread = np.vstack([spread, *islice(usual, 2 * count)])
    scanned = _scan(likelihood, who, spread, _habits_near(likelihood, tried.best()[0]))
    ends = _Tried(*climb(likelihood, who, scanned.apart(2 * starts, 0.1)))
    tried, random = tried.joined(scanned).joined(ends), np.random.default_rng(0)
    for _ in range(_HOP_ROUNDS):
        if likelihood.is_all_or_none:
            near = _near_peaks(tried.best()[0][:, :own], count, random)
            tried = tried.joined(_scan(likelihood, who, near, _usual_habits(likelihood, who)))
        tried = _hop(likelihood, who, tried, random)
    if effort.final_particles > effort.particles:  # few particles flatter some points
        points = tried.apart(3, 0.02)
        tried = _Tried(points, likelihood.at_each(who, points, final=True))
    return tried.best()[0]


def _near_peaks(peaks: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Points round the subjects' peaks; and, the fewer the subjects, the more anywhere.

    With all-or-none choices a peak may fill a 50,000th of the ranges. Subjects are often alike,
    so where the others' peaks lie is the best place to look for it.
    """
    near = random.normal(random.choice(peaks, count), _ALIKE).clip(0, 1)
    anywhere = random.random((count, 1)) < 2 / (2 + len(peaks))
    return np.where(anywhere, random.random(near.shape), near)


def _hop(
    likelihood: Likelihood, who: np.ndarray, tried: _Tried, random: np.random.Generator
) -> _Tried:
    """Try moves of all sizes from the best points, and climb from the best of them."""
    own, count = likelihood.candidate.own, 12 * likelihood.effort.close_scan
    leader, climbs = tried.best()[0], likelihood.effort.starts + (likelihood.effort.particles == 1)
    parents = tried.apart(16, 0.03)[..., :own]
    moves = random.normal(size=(count, own)) * 0.3 * 0.01 ** random.random((count, 1))
    moves[::2] *= random.random(moves[::2].shape) < 0.6  # these leave some parameters alone
    moved = (parents[:, np.arange(count) % parents.shape[1]] + moves).clip(0, 1)
    hopped = _scan(likelihood, who, moved, _habits_near(likelihood, leader))
    return tried.joined(hopped).joined(_Tried(*climb(likelihood, who, hopped.apart(climbs, 0.05))))


def _scan(likelihood: Likelihood, who: np.ndarray, own: np.ndarray, habits: np.ndarray) -> _Tried:
    """Each of these values of the model's own parameters, with the best of a subject's `habits`."""
    count, size = own.shape[-2:]
    points = np.empty((len(who), count, habits.shape[1], size + habits.shape[2]))
    points[..., :size], points[..., size:] = own[..., None, :], habits[:, None]
    for index, each in enumerate(likelihood.candidate.free):
        points[..., index] = each.snapped(points[..., index])
    flat = points.reshape(-1, *points.shape[2:])
    best, heights = _Tried(flat, likelihood.at_habits(np.repeat(who, count), flat)).best()
    return _Tried(best.reshape(len(who), count, -1), heights.reshape(len(who), count))


def _usual_habits(likelihood: Likelihood, who: np.ndarray) -> np.ndarray:
    """[subject, guess, habit]: a few lapse rates, with the subject's own preference for a side."""
    candidate, odds = likelihood.candidate, likelihood.choices.side_odds[who]
    points = np.tile(candidate.default_point, (len(who), 1))
    for index, each in enumerate(candidate.free):
        if each.parameter == SIDE_BIAS:
            points[:, index] = [each.unit(own) for own in odds]
    habits = _habits_near(likelihood, points, _LAPSES)
    return habits[:, 1:] if habits.shape[1] > 1 else habits


def _habits_near(
    likelihood: Likelihood, points: np.ndarray, lapses: tuple[float, ...] = _CLOSE_LAPSES
) -> np.ndarray:
    """[subject, guess, habit]: the habits of each subject's point, and those with other lapses."""
    own, found = likelihood.candidate.own, points[:, None]
    for index, each in enumerate(likelihood.candidate.free):
        if each.parameter == LAPSE:
            found = np.repeat(found, 1 + len(lapses), axis=1)
            found[:, 1:, index] = [each.unit(lapse) for lapse in lapses]
    return found[..., own:]
