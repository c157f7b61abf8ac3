"""Weighted draws of each subject's parameters.

Draws come in rounds, and every round counts, weighted by the mixture of all the rounds' densities.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, ndtri

from tiapp.analysis.fitting.likelihood import Likelihood
from tiapp.analysis.fitting.marginal import Marginal
from tiapp.analysis.fitting.population import Population, freedom_of
from tiapp.analysis.fitting.space import even_points

_FEWEST = 30  # draws that share a subject's weight


class Proposal(NamedTuple):
    """A normal distribution for each subject, and how many runs of the model are drawn from it."""

    means: np.ndarray
    roots: np.ndarray
    runs: int


class Draws:
    """Arrays are by subject, and last by draw."""

    def __init__(
        self, likelihood: Likelihood, who: np.ndarray, random: np.random.Generator
    ) -> None:
        self._likelihood, self._who, self._random = likelihood, who, random
        self._proposals: list[Proposal] = []
        self._points = np.zeros((len(who), len(likelihood.candidate.free), 0), np.float32)
        self._heights = self._densities = self._logs = self._weights = np.zeros((len(who), 0))
        self.top = np.zeros(len(who))  # the highest log likelihood, which the weights leave out

    def __len__(self) -> int:
        return self._heights.shape[1]

    @property
    def effective(self) -> np.ndarray:
        """How many independent draws each subject's are worth."""
        return _effective(self._weights)

    @property
    def likeliest(self) -> np.ndarray:
        best = self._points[np.arange(len(self._who)), :, self._heights.argmax(axis=1)]
        return best.clip(0, 1).astype(float)

    def add(self, proposals: list[Proposal]) -> None:
        points, heights = _draw(self._likelihood, self._who, proposals, self._random)
        self._proposals += proposals
        earlier = np.logaddexp(self._densities, _mixture(self._points, proposals))
        self._densities = np.c_[earlier, _mixture(points, self._proposals)]
        self._points = np.concatenate([self._points, points], axis=2)
        self._heights = np.c_[self._heights, heights]
        self.top = self._heights.max(axis=1)
        logs = self._heights - self.top[:, None] - self._densities
        self._logs = (logs - np.log(_habit_sets(self._likelihood))).astype(np.float32)

    def weigh(self, population: Population) -> np.ndarray:
        """Weight the draws as the other subjects would. Returns the log likelihood under them."""
        self._weights, totals = _normalised(self._logs + _t_density(self._points, population))
        return self.top + totals

    def marginal(self, count: int) -> Marginal:
        """From so many draws of each subject's, chosen without bias by priority sampling."""
        if len(self) <= count:
            return Marginal(self._points, self._logs)
        priorities = self._weights / (1 - self._random.random(self._weights.shape))
        order = np.argpartition(-priorities, count, axis=1)
        kept, bar = order[:, :count], np.take_along_axis(priorities, order[:, count, None], axis=1)
        raised = self._logs + np.log((bar / self._weights).clip(1))
        points = np.take_along_axis(self._points, kept[:, None], axis=2)
        return Marginal(points, np.take_along_axis(raised, kept, axis=1))

    def moments(self, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior's means and covariances. The fewer draws count, the more `guess` does."""
        weights = _evened(self._weights)
        means = (self._points @ weights[..., None])[..., 0]
        away = self._points - means[..., None]
        found = ((away * weights[:, None]) @ away.transpose(0, 2, 1)).astype(float)
        found += 1e-5 * found * np.eye(away.shape[1])  # rounding can leave it not quite positive
        effective = _effective(weights)
        trust = (effective / (effective + away.shape[1]))[:, None, None].clip(max=0.99)
        return means.astype(float), trust * found + (1 - trust) * guess

    def resampled(self, count: int) -> np.ndarray:
        """[subject, draw, parameter]: equally weighted, and in no order."""
        marks = (self._random.permutation(count) + 0.5) / count
        reaches = _evened(self._weights).cumsum(axis=1, dtype=float)
        return np.array(
            [
                own[:, np.searchsorted(reach, marks * reach[-1])].T
                for own, reach in zip(self._points, reaches, strict=True)
            ],
            float,
        )


def _normalised(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights that sum to 1 along the last axis, and the log of what they summed to."""
    top = logs.max(axis=-1, keepdims=True)
    weights = np.exp(np.maximum(logs - top, -50))
    total = weights.sum(axis=-1, keepdims=True)
    return weights / total, (top + np.log(total))[..., 0].astype(float)


def _evened(weights: np.ndarray) -> np.ndarray:
    """Where a few draws have nearly all the weight, the heaviest are made equal.

    Otherwise the intervals would be narrowest where the sampling is worst.
    """
    count = min(_FEWEST, weights.shape[1])
    capped = np.minimum(weights, np.partition(weights, -count, axis=1)[:, -count, None])
    capped /= capped.sum(axis=1, keepdims=True)
    return np.where(_effective(weights)[:, None] < count, capped, weights)


def _effective(weights: np.ndarray) -> np.ndarray:
    return 1 / (weights**2).sum(axis=1)


def _habit_sets(likelihood: Likelihood) -> int:
    candidate = likelihood.candidate
    return likelihood.effort.habit_sets if len(candidate.free) > candidate.own else 1


def _draw(
    likelihood: Likelihood, who: np.ndarray, proposals: list[Proposal], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spread draws, as [subject, parameter, draw], and their log likelihoods."""
    own, size = likelihood.candidate.own, len(likelihood.candidate.free)
    habit_sets, parts = _habit_sets(likelihood), []
    for means, roots, runs in proposals:
        units = np.empty((runs, habit_sets, size))
        units[..., :own] = even_points(runs, own)[:, None]
        units[..., own:] = even_points(runs * habit_sets, size)[:, own:].reshape(
            runs, habit_sets, -1
        )
        shifted = (units.reshape(-1, size) + random.random((len(who), 1, size))) % 1
        parts.append(means[:, None] + ndtri(shifted.clip(1e-9)) @ roots.transpose(0, 2, 1))
    points = np.concatenate(parts, axis=1)
    flat = points.reshape(-1, habit_sets, size)
    runs = len(flat) // len(who)
    if own or likelihood.hidden:
        seeds = random.integers(2**62, 2**63, len(flat))
        heights = likelihood.at_habits(np.repeat(who, runs), flat, seeds=seeds)
    else:
        heights = likelihood.at_habits(who, points)
    return points.transpose(0, 2, 1).astype(np.float32, order="C"), heights.reshape(len(who), -1)


def _distances(
    points: np.ndarray, means: np.ndarray, roots: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's squared Mahalanobis distance, and the log of each subject's volume."""
    away = np.linalg.inv(roots).astype(np.float32) @ (points - means[..., None].astype(np.float32))
    volumes = np.log(np.diagonal(roots, 0, 1, 2)).sum(axis=1, keepdims=True)
    return np.einsum("spd,spd->sd", away, away), volumes.astype(np.float32)


def _mixture(points: np.ndarray, proposals: list[Proposal]) -> np.ndarray:
    """The log of how many runs these proposals put in a unit of volume at each point."""
    logs = []
    for means, roots, runs in proposals:
        squares, volumes = _distances(points, means, roots)
        logs.append(float(np.log(runs)) - volumes - 0.5 * squares)
    return _normalised(np.stack(logs, axis=-1))[1] - 0.5 * points.shape[1] * np.log(2 * np.pi)


def _t_density(points: np.ndarray, population: Population) -> np.ndarray:
    """The log density of each point, as the other subjects would have it."""
    size, roots = points.shape[1], np.linalg.cholesky(population.covariances)
    squares, volumes = _distances(points, population.means, roots)
    freedom = freedom_of(population.subjects)
    power = (freedom + size) / 2
    scale = float(gammaln(power) - gammaln(freedom / 2) - size / 2 * np.log(freedom * np.pi))
    return scale - volumes - power * np.log1p(squares / freedom)
