"""A group's distribution of parameters, from weighted draws of each subject's.

Along each parameter's line the subjects are normal, with a mean and a log spread. Those have weak
priors, and their posterior is sampled.
"""

from dataclasses import dataclass, replace

import numpy as np

from tiapp.analysis.fitting.langevin import CENTRES, WIDTHS, walk
from tiapp.analysis.fitting.marginal import Marginal

_LONE_SAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Population:
    samples: np.ndarray  # [step, walker]: the means, and then the log spreads
    information: np.ndarray  # what the subjects add to the prior's precision
    subjects: int
    evidence: np.ndarray  # each subject's log likelihood, and its share of the group's complexity
    effective: float  # how many of a subject's draws count towards any one sample
    # For each subject, where the others alone would expect it to be:
    means: np.ndarray
    covariances: np.ndarray

    @property
    def centre(self) -> np.ndarray:
        return self.samples.mean(axis=(0, 1))

    def draws(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """[draw, parameter]: plausible means, and plausible spreads."""
        shuffled = random.permutation(np.concatenate(list(self.samples)))
        means, log_spreads = np.split(shuffled[np.arange(count) % len(shuffled)], 2, axis=1)
        return means, np.exp(log_spreads)


def freedom_of(subjects: int) -> int:
    """The degrees of freedom of a t distribution that allows for a spread known from so many."""
    return subjects + 3


def prior_precision(size: int) -> np.ndarray:
    return np.diag(np.repeat(WIDTHS, size) ** -2.0)


def prior(subjects: int, size: int) -> Population:
    """The population before any trial is seen. Its one sample is its centre."""
    centre, precision = np.repeat(CENTRES, size), prior_precision(size)
    expected = _expected(np.tile(centre, (subjects, 1)), precision)
    return Population(
        centre[None, None], 0 * precision, subjects, np.zeros(subjects), np.inf, *expected
    )


def population_of_one(draws: np.ndarray, random: np.random.Generator) -> Population:
    """From `draws[draw, parameter]` of a lone subject's posterior. The spread keeps its prior."""
    own = random.choice(draws, _LONE_SAMPLES)
    logs = random.normal(CENTRES[1], WIDTHS[1], own.shape)
    trust = WIDTHS[0] ** 2 / (WIDTHS[0] ** 2 + np.exp(2 * logs))
    means = random.normal(CENTRES[0] + trust * (own - CENTRES[0]), trust**0.5 * np.exp(logs))
    return replace(prior(1, draws.shape[1]), samples=np.c_[means, logs][None])


def fit_population(
    marginal: Marginal, start: np.ndarray, warm_up: int, steps: int, random: np.random.Generator
) -> Population:
    """`start` has a population for each walker."""
    samples, (heights, slopes, noise) = walk(marginal, start, warm_up, steps, random)
    subjects, size, flat = len(heights), start.shape[1] // 2, np.concatenate(list(samples))
    before, centre = prior_precision(size), flat.mean(axis=0)
    away, doubt = centre - np.repeat(CENTRES, size), np.cov(flat.T) + 1e-9 * np.eye(2 * size)
    # The complexity is how far the posterior, taken as normal, has diverged from the prior.
    left = before @ doubt
    complexity = 0.5 * (np.trace(left) - np.linalg.slogdet(left)[1] + away @ before @ away) - size
    information = _positive(np.linalg.inv(doubt) - before)
    # A Newton step takes each subject out. Rough draws can make it far too long.
    others = before + information * (subjects - 1) / subjects
    shifts = -np.linalg.solve(others, slopes.T).T
    lengths = -(shifts * slopes).sum(axis=1, keepdims=True) / (1 + 8 * size / (subjects - 1))
    expected = _expected(centre + shifts / np.sqrt(lengths.clip(1)), others)
    evidence = heights - complexity / subjects
    return Population(samples, information, subjects, evidence, 1 / noise.mean(), *expected)


def _positive(matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * values.clip(0)) @ vectors.T


def _expected(centres: np.ndarray, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of a new subject, for each of these posteriors of the population."""
    size, doubt = centres.shape[1] // 2, np.linalg.inv(precision)
    variances = np.exp(2 * centres[:, size:] + doubt.diagonal()[size:])
    return centres[:, :size], doubt[:size, :size] + variances[:, None] * np.eye(size)
