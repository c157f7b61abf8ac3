"""The group fit: each subject's parameters in the light of the others', by importance sampling.

Rounds of draws adapt to each subject's posterior, and every round counts, weighted by the mixture
of all the rounds' densities. The population is fitted again after each.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, ndtri

from tiapp.analysis.fitting.likelihood import Likelihood
from tiapp.analysis.fitting.population import (
    Population,
    fit_population,
    freedom_of,
    normalised,
    prior,
)
from tiapp.analysis.fitting.space import even_points

_ROUNDS = (1, 1, 2, 2, 4)  # the size of each
_MORE_ROUNDS = (4, 6, 10)  # while over a twentieth of the subjects have too few effective draws
_ENOUGH = 50
_FEWEST = 30  # draws that share a subject's weight
_NEAR_NORMAL = 0.4  # if this share of the draws is effective, sampling ends early
_MOST_FOR_MORE = 300  # subjects, since every draw is kept in memory
_WIDER = 1.25  # draws spread further than the posterior, so that its tails are not missed
_KEPT = 400  # draws of each subject's posterior


@dataclass(frozen=True, eq=False)
class GroupFit:
    population: Population
    draws: np.ndarray  # [subject, draw, parameter], from the posterior
    held_out: np.ndarray  # the subject's log likelihood under the others' population
    evidence: np.ndarray
    effective: np.ndarray  # how many independent draws the posterior rests on
    likeliest: np.ndarray  # [subject, parameter]: the draw of the highest likelihood


class _Proposal(NamedTuple):
    """A normal distribution for each subject, and how many runs of the model are drawn from it."""

    means: np.ndarray
    roots: np.ndarray
    runs: int


def fit_group(
    likelihood: Likelihood, who: np.ndarray, best: np.ndarray, information: np.ndarray
) -> GroupFit:
    """`best` are these subjects' most likely points, and `information` the curvature there."""
    size, effort, random = best.shape[1], likelihood.effort, np.random.default_rng(0)
    population, freedom = prior(len(who), size), freedom_of(len(who))
    if not size:
        exact = likelihood.at(who, best, final=True)
        draws = np.zeros((len(who), _KEPT, 0))
        return GroupFit(population, draws, exact, exact, np.full(len(who), np.inf), best)
    inside = (best > 0) & (best < 1)  # beyond an end the likelihood is level
    information = information * inside[:, :, None] * inside[:, None, :]
    information += ~inside[:, None] * np.eye(size) / 0.2**2
    runs = effort.draws * (4 if len(who) < 4 and effort.particles == 1 else 1)
    proposals: list[_Proposal] = []
    points, heights = np.zeros((len(who), size, 0), np.float32), np.zeros((len(who), 0))
    weights = densities = heights
    affordable = effort.closer and effort.particles == 1 and len(who) <= _MOST_FOR_MORE
    more = _MORE_ROUNDS if affordable else ()
    for number, share in enumerate(_ROUNDS + more):
        if number >= 2:
            wanted = _NEAR_NORMAL * weights.shape[1] if number < len(_ROUNDS) else _ENOUGH
            if np.quantile(_effective(weights), 0.05) > wanted:
                break
        expected = np.linalg.inv(population.covariances)
        covariances = np.linalg.inv(information + expected)
        if proposals:
            means, covariances = _moments(points, _evened(weights), covariances)
        else:
            pulled = information @ best[..., None] + expected @ population.means[..., None]
            means = (covariances @ pulled)[..., 0]
        roots = np.linalg.cholesky(covariances)
        new = [
            _Proposal(means, _WIDER * roots, share * runs - max(1, share * runs // 6)),
            _Proposal(means, 2 * _WIDER * roots, max(1, share * runs // 6)),
        ]
        if not proposals and likelihood.candidate.own and likelihood.is_all_or_none:
            for width in (0.003, 0.02, 0.1):  # its peak has no curvature, and may be narrow
                own = np.diag(np.arange(size) < likelihood.candidate.own) / width**2
                near = np.linalg.cholesky(np.linalg.inv(information + expected + own))
                new.append(_Proposal(best, near, 2 * runs))
        drawn, found = _draw(likelihood, who, new, random)
        proposals += new
        densities = np.c_[
            np.logaddexp(densities, _mixture(points, new)), _mixture(drawn, proposals)
        ]
        points, heights = np.concatenate([points, drawn], axis=2), np.c_[heights, found]
        top = heights.max(axis=1)
        logs = (heights - top[:, None] - densities).astype(np.float32)
        logs -= np.log(_habit_sets(likelihood))
        population = fit_population(points, logs, population.peak, 20 if number else 5)
        weights, held_out = normalised(logs + _t_density(points, population, freedom))
    evidence = population.evidence if len(who) > 1 else held_out
    likeliest = np.clip(points[np.arange(len(who)), :, heights.argmax(axis=1)], 0, 1).astype(float)
    draws, effective = _resampled(points, _evened(weights), random), _effective(weights)
    return GroupFit(population, draws, top + held_out, top + evidence, effective, likeliest)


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
    likelihood: Likelihood, who: np.ndarray, proposals: list[_Proposal], random: np.random.Generator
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


def _mixture(points: np.ndarray, proposals: list[_Proposal]) -> np.ndarray:
    """The log of how many runs these proposals put in a unit of volume at each point."""
    logs = []
    for means, roots, runs in proposals:
        squares, volumes = _distances(points, means, roots)
        logs.append(float(np.log(runs)) - volumes - 0.5 * squares)
    return normalised(np.stack(logs, axis=-1))[1] - 0.5 * points.shape[1] * np.log(2 * np.pi)


def _t_density(points: np.ndarray, population: Population, freedom: int) -> np.ndarray:
    """The log density of each point, as the other subjects would have it."""
    size, roots = points.shape[1], np.linalg.cholesky(population.covariances)
    squares, volumes = _distances(points, population.means, roots)
    power = (freedom + size) / 2
    scale = float(gammaln(power) - gammaln(freedom / 2) - size / 2 * np.log(freedom * np.pi))
    return scale - volumes - power * np.log1p(squares / freedom)


def _moments(
    points: np.ndarray, weights: np.ndarray, guess: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior's means and covariances. The fewer draws count, the more `guess` does."""
    means = (points @ weights[..., None])[..., 0]
    away = points - means[..., None]
    found = (away * weights[:, None]) @ away.transpose(0, 2, 1)
    effective = _effective(weights)
    trust = (effective / (effective + points.shape[1]))[:, None, None].clip(max=0.99)
    return means.astype(float), trust * _steadied(found) + (1 - trust) * guess


def _steadied(matrices: np.ndarray) -> np.ndarray:
    """Rounding can leave a covariance not quite positive."""
    exact = matrices.astype(float)
    return exact + 1e-5 * exact * np.eye(exact.shape[-1])


def _resampled(points: np.ndarray, weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Equally weighted draws, in no order."""
    marks = (random.permutation(_KEPT) + 0.5) / _KEPT
    return np.array(
        [
            own[:, np.searchsorted(reach, marks * reach[-1])].T
            for own, reach in zip(points, weights.cumsum(axis=1, dtype=float), strict=True)
        ],
        float,
    )
