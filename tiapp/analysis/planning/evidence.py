"""Simulated subjects fitted once, so that the evidence in any study drawn from them follows.

A group fit's evidence depends on the group's size, which shares the cost of the model's
complexity. So the pool is fitted as separate studies, of a size near those that are planned.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tiapp.analysis.fitting.candidates import Candidate
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.contest import Advance, each_candidate
from tiapp.analysis.fitting.hierarchy import GroupFit, fit_group
from tiapp.analysis.fitting.likelihood import Likelihood
from tiapp.analysis.fitting.model_fit import information_at, most_likely
from tiapp.analysis.fitting.population import Population, prior, prior_precision
from tiapp.engine.cancellation import Cancel

# A smooth likelihood needs only a rough start, since the group fit then finds its own way.
_LIGHT: dict[str, Any] = {"scan": 8, "starts": 1, "steps": 6, "close_scan": 0, "spare_rounds": ()}
# Only a baseline can do with fewer draws. They would understate a model's evidence.
_LIGHTER = _LIGHT | {"draws": 15, "habit_sets": 2}
_WIDEST = 6  # the largest study over the smallest, of those that share one fit


@dataclass(frozen=True, eq=False)
class Pool:
    """For one size of study, each subject's log evidence for each model and baseline."""

    names: list[str]
    evidence: np.ndarray  # [the study in which it was fitted, subject, model]

    @property
    def size(self) -> int:
        return self.evidence[..., 0].size


def fitted_sizes(sizes: Sequence[int]) -> dict[int, int]:
    """For each of these rising sizes, the size of the studies that are really fitted."""
    found: dict[int, int] = {}
    for least in sizes:
        if least not in found:
            band = [size for size in sizes if least <= size <= _WIDEST * least]
            found |= dict.fromkeys(band, round((least * band[-1]) ** 0.5))
    return found


def fit_pools(
    choices: Choices,
    chosen: Sequence[Candidate],
    sizes: Sequence[int],
    jobs: int | None,
    progress: Callable[[int, int], None] | None = None,
    cancel: Cancel = None,
) -> dict[int, Pool]:
    """The pool for each size of study."""
    fitted = fitted_sizes(sizes)

    def work(likelihood: Likelihood, advance: Advance) -> dict[int, np.ndarray]:
        fits = _fit_studies(likelihood, set(fitted.values()), advance)
        return {size: np.array([_at(size, fit) for fit in fits[fitted[size]]]) for size in sizes}

    found = dict(each_candidate(chosen, choices, work, jobs, progress, cancel))
    names = [each.name for each in chosen]
    return {n: Pool(names, np.stack([found[each][n] for each in chosen], axis=-1)) for n in sizes}


def _fit_studies(
    likelihood: Likelihood, sizes: set[int], advance: Advance
) -> dict[int, list[GroupFit]]:
    """For each size, the group fits of as many such studies as the subjects fill."""
    if not (likelihood.hidden or likelihood.is_all_or_none):
        usual, most = likelihood.effort, _LIGHTER if likelihood.candidate.is_baseline else _LIGHT
        lighter: dict[str, Any] = {key: min(most[key], getattr(usual, key)) for key in most}
        likelihood.effort = replace(usual, **lighter)
    points = most_likely(likelihood, lambda share: advance(0.4 * share))
    information = information_at(likelihood, points)
    fits: dict[int, list[GroupFit]] = {size: [] for size in sizes}
    for size in sizes:
        count = len(points) // size
        for who in np.arange(count * size).reshape(count, size):
            fits[size].append(fit_group(likelihood, who, points[who], information[who]))
            advance(0.6 / count / len(sizes))
    return fits


def _at(size: int, fit: GroupFit) -> np.ndarray:
    """Each subject's evidence, with the share of the complexity that it would pay among so many."""
    population = fit.population
    return fit.evidence + _share(population, population.subjects) - _share(population, size)


def _share(population: Population, size: int) -> float:
    """What each of so many subjects pays for the population's not being known beforehand.

    By Laplace's method, that is the prior's doubt of the peak and the volume that the subjects
    rule out, less what the peak gains by having been fitted to them.
    """
    before = prior(1, len(population.centre) // 2)
    known, away = prior_precision(len(before.centre) // 2), population.centre - before.centre
    information = population.information * size / population.subjects
    precision = known + information
    volume = np.linalg.slogdet(precision)[1] - np.linalg.slogdet(known)[1]
    gain = np.trace(np.linalg.solve(precision, information))
    return 0.5 * (away @ known @ away + volume - gain) / size
