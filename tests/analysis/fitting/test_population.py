"""The sampled population against exact sums, for subjects whose likelihoods are normal."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import logsumexp
from scipy.stats import norm

import tiapp
from tests.benchmarks.fitting_checks import covered
from tests.benchmarks.populations import SHORT, population
from tiapp.analysis.fitting.langevin import CENTRES, WIDTHS
from tiapp.analysis.fitting.marginal import Marginal
from tiapp.analysis.fitting.population import fit_population, prior


def fitted(points, logs, steps=150):
    start = np.tile(prior(1, points.shape[1]).centre, (32, 1))
    return fit_population(Marginal(points, logs), start, 40, steps, np.random.default_rng(1))


@pytest.mark.parametrize(("subjects", "error"), [(3, 0.1), (20, 0.02), (20, 0.3), (200, 0.1)])
def test_the_population_and_its_evidence_are_those_of_a_sum_over_a_grid(subjects, error):
    random, count = np.random.default_rng(0), 200
    seen = random.normal(0.3, np.hypot(0.1, error), subjects)
    points = seen[:, None, None] + error * norm.ppf((np.arange(count) + 0.5) / count)
    found = fitted(points, np.full((subjects, count), -np.log(count)))

    grid = np.array(np.meshgrid(np.linspace(-0.5, 1.2, 341), np.linspace(-6.5, 1, 76)))
    means, logs = grid = grid.reshape(2, -1)
    heights = norm.logpdf(seen[:, None], means, np.hypot(np.exp(logs), error)).sum(axis=0)
    heights += norm.logpdf(grid.T, CENTRES, WIDTHS).sum(axis=1) + np.log(0.005 * 0.1)
    weights = np.exp(heights - logsumexp(heights))
    spreads = np.sqrt(np.cov(grid, aweights=weights, ddof=0).diagonal())
    assert (found.centre - grid @ weights) / spreads == approx(0, abs=0.3)
    assert found.samples.std(axis=(0, 1)) == approx(spreads, rel=0.2)
    assert found.evidence.sum() == approx(logsumexp(heights), abs=0.5 + 0.01 * subjects)


@pytest.mark.filterwarnings("error")
def test_subjects_that_are_all_alike_do_not_shrink_the_population_to_nothing():
    points = np.full((40, 3, 8), 0.5, np.float32)
    points[..., 1:] += np.random.default_rng(0).normal(0, 0.2, (40, 3, 7))
    found = fitted(points, np.zeros((40, 8)))
    means, spreads = found.draws(100, np.random.default_rng(0))
    assert means == approx(0.5, abs=0.03) and spreads.min() >= 1e-3 and np.median(spreads) < 0.03
    assert np.isfinite(found.evidence).all() and np.isfinite(found.covariances).all()


def test_intervals_cover_the_truth_where_parameters_stand_in_for_each_other():
    trials, truth = population("value-transfer", SHORT, 20, 12)
    own, _ = covered(tiapp.fit(trials, ["value-transfer"]), "value-transfer", truth)
    assert own.covered.mean() > 0.9
    assert own.query("parameter == 'alpha'").eval("high - low").median() < 0.5  # of a range of 1
