"""The group fit: each subject's parameters in the light of the others'.

Rounds of draws adapt to each subject's posterior, and the population is sampled again after each.
"""

from dataclasses import dataclass

import numpy as np

from tiapp.analysis.fitting.importance import Draws, Proposal
from tiapp.analysis.fitting.likelihood import Likelihood
from tiapp.analysis.fitting.population import Population, fit_population, population_of_one, prior

_ROUNDS = (1, 1, 2, 2, 4)  # the size of each
_ENOUGH = 50  # effective draws, for all but a twentieth of the subjects, end the rounds
_ENOUGH_FOR_EACH = 30  # and under each sample of the population
_MANY = (
    300  # subjects get no spare rounds, since every draw is kept in memory, and half the walkers
)
_WALKERS = 32
_STEPS = 6  # of the walkers in a round, after as many to warm up
_FINAL_STEPS = 10  # for each parameter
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


def fit_group(
    likelihood: Likelihood, who: np.ndarray, best: np.ndarray, information: np.ndarray
) -> GroupFit:
    """`best` are these subjects' most likely points, and `information` the curvature there."""
    (subjects, size), effort, random = best.shape, likelihood.effort, np.random.default_rng(0)
    population = prior(subjects, size)
    if not size:
        exact, nothing = likelihood.at(who, best, final=True), np.zeros((subjects, _KEPT, 0))
        return GroupFit(population, nothing, exact, exact, np.full(subjects, np.inf), best)
    inside = (best > 0) & (best < 1)  # beyond an end the likelihood is level
    information = information * inside[:, :, None] * inside[:, None, :]
    information += ~inside[:, None] * np.eye(size) / 0.2**2
    runs = effort.draws * (4 if subjects < 4 and effort.particles == 1 else 1)
    draws, rounds = (
        Draws(likelihood, who, random),
        _ROUNDS + effort.spare_rounds * (subjects < _MANY),
    )

    def resample_population(start: np.ndarray, steps: int, detail: int) -> Population:
        marginal = draws.marginal(detail * max(256, len(draws) // 8))
        return fit_population(marginal, start, _STEPS, steps, random)

    for number, share in enumerate(rounds):
        expected = np.linalg.inv(population.covariances)
        covariances = np.linalg.inv(information + expected)
        if number:
            draws.add(_proposals(*draws.moments(covariances), share * runs))
        else:
            pulled = information @ best[..., None] + expected @ population.means[..., None]
            means = (covariances @ pulled)[..., 0]
            narrow = _narrow_proposals(likelihood, best, information + expected, 2 * runs)
            draws.add(_proposals(means, covariances, share * runs) + narrow)
            walkers = _first_walkers(means, covariances, random)
        held_out = draws.weigh(population)
        if subjects > 1:
            population = resample_population(walkers, _STEPS, detail=1)
            walkers, held_out = population.samples[-1], draws.weigh(population)
        settled = np.quantile(draws.effective, 0.05) > _ENOUGH
        if number and settled and population.effective > _ENOUGH_FOR_EACH:
            break
    if subjects > 1:
        population = resample_population(walkers, _FINAL_STEPS * size, detail=2)
        held_out, evidence = draws.weigh(population), draws.top + population.evidence
    else:
        population, evidence = population_of_one(draws.resampled(_KEPT)[0], random), held_out
    posterior = draws.resampled(_KEPT)
    return GroupFit(population, posterior, held_out, evidence, draws.effective, draws.likeliest)


def _proposals(means: np.ndarray, covariances: np.ndarray, runs: int) -> list[Proposal]:
    """A third of the runs spread twice as far as the rest."""
    roots, broad = _WIDER * np.linalg.cholesky(covariances), max(1, runs // 3)
    return [Proposal(means, roots, runs - broad), Proposal(means, 2 * roots, broad)]


def _narrow_proposals(
    likelihood: Likelihood, best: np.ndarray, precisions: np.ndarray, runs: int
) -> list[Proposal]:
    """With all-or-none choices the peak has no curvature, and may be narrow."""
    if not (likelihood.candidate.own and likelihood.is_all_or_none):
        return []
    own = np.diag(np.arange(best.shape[1]) < likelihood.candidate.own)
    return [
        Proposal(best, np.linalg.cholesky(np.linalg.inv(precisions + own / width**2)), runs)
        for width in (0.003, 0.02, 0.1)
    ]


def _first_walkers(
    means: np.ndarray, covariances: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """They start at a population that is wide enough to hold every subject's posterior.

    Their steps are sized from the subjects' gradients. At one place, a few subjects' gradients
    leave some directions out, and every step would be refused, so the walkers then start apart.
    """
    subjects, size = means.shape
    variances = means.var(axis=0) + np.diagonal(covariances, 0, 1, 2).mean(axis=0) + 1e-4
    count = _WALKERS if subjects < _MANY else _WALKERS // 2
    walkers = np.tile(np.r_[means.mean(axis=0), 0.5 * np.log(variances)], (count, 1))
    if subjects >= 2 * size:
        return walkers
    errors = np.sqrt(np.r_[variances, np.full(size, 0.5)] / subjects)
    return random.normal(walkers, errors)
