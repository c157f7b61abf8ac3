"""Fitting checked by simulation: its intervals, the model that it names, and its search.

The seeds here, and the design with triads, were not used in tuning.
"""

import os

import numpy as np
import pandas as pd

import tiapp
from tests.benchmarks.populations import LONG, SHORT, TRIADS, draw, population
from tiapp.analysis.fitting.climbing import climb
from tiapp.analysis.fitting.likelihood import Likelihood

GROUPS = int(os.environ.get("GROUPS_SIMULATED", "5"))  # of each model on each design
FIRST_SEED = 201
SMOOTH = [
    "q-learning",
    "rescorla-wagner",
    "value-transfer",
    "rl-elo",
    "asymmetric-q",
    "configural",
    "siemann-delius",
]


def covered(fits, model, truth):
    """Whether each subject's true values, and the population's means, lie in their intervals."""
    means = draw(model, 200_000, np.random.default_rng(0)).mean()
    own, whole = (
        table[(table.model == model) & table.parameter.isin(means.index)]
        for table in (fits.estimates, fits.population)
    )
    true = [truth.at[int(row.agent) - 1, row.parameter] for row in own.itertuples()]
    mean = means[whole.parameter].to_numpy()
    return (
        own.assign(covered=(own.low <= true) & (true <= own.high)),
        (whole.low <= mean) & (mean <= whole.high),
    )


def below_truth(fits, model, trials, truth):
    """How far each fit's log likelihood lies below that of the subject's true values."""
    heights = [
        tiapp.log_likelihood(trials[trials.agent == agent], model, **values).item()
        for agent, values in enumerate(truth.to_dict("records"), 1)
    ]
    return np.array(heights) - fits.results[model].log_likelihood


def recovered(model, design, rivals, seeds, subjects=20):
    """The coverage in groups of subjects, and how often the model is named among its rivals."""
    parts, named, below = [], [], []
    for seed in seeds:
        trials, truth = population(model, design, subjects, seed)
        fits = tiapp.fit(trials, rivals)
        parts.append(covered(fits, model, truth))
        named.append(fits.comparison.model[0])
        below += list(below_truth(fits, model, trials, truth))
    own, whole = map(pd.concat, zip(*parts, strict=True))
    each = own.groupby("parameter").covered.mean()
    others = ", ".join(name for name in named if name != model)
    return (
        f"subjects {each.mean():.1%} (lowest {each.idxmin()}, {each.min():.0%}); "
        f"means {whole.sum()} of {len(whole)}; below the truth {missed(np.array(below))}; "
        f"named {named.count(model)} of {len(named)}" + (f", otherwise {others}" if others else "")
    )


def shortfalls(trials, model, points=6000):
    """How far each fit lies below the best of many random points, and of climbs from 30 of them."""
    fits = tiapp.fit(trials, [model])
    result, random = fits.results[model], np.random.default_rng(1)
    likelihood, own = Likelihood(result.candidate, fits.choices, None), result.candidate.own
    points //= likelihood.effort.particles
    found = []
    for subject, (best, height) in enumerate(
        zip(result.points, result.log_likelihood, strict=True)
    ):
        tried = np.tile(best, (points, 1))
        tried[:, :own] = random.uniform(-0.03, 1.03, (points, own)).clip(0, 1)
        tried[::2, own:] = (best[own:] + random.normal(0, 0.1, tried[::2, own:].shape)).clip(0, 1)
        top = np.argsort(-likelihood.at(np.full(points, subject), tried))
        starts = tried[np.r_[top[:15], top[20:320:20]]][:: 4 if likelihood.hidden else 1]
        ends = climb(likelihood, who := np.array([subject]), starts[None])[0]
        found.append(likelihood.at_each(who, ends, final=True).max() - height)
    return np.array(found)


def missed(below):
    return f"{(below > 0.5).sum()} of {len(below)} over 0.5; worst {max(below.max(), 0):.2f}"


def benchmarks():
    seeds = range(FIRST_SEED, FIRST_SEED + GROUPS)
    for model in SMOOTH:
        yield f"{model}, long, among the seven", recovered(model, LONG, SMOOTH, seeds)
    for model in (*SMOOTH, "betasort", "one-tier", "two-tier"):
        for name, design in (("short", SHORT), ("triads", TRIADS)):
            yield f"{model}, {name}, alone", recovered(model, design, [model], seeds)
    for subjects in (2, 4):
        for model in SMOOTH:
            found = recovered(model, TRIADS, [model], seeds, subjects)
            yield f"{model}, triads, {subjects} subjects", found
    trials = population("configural", TRIADS, 10, FIRST_SEED)[0]
    for model in tiapp.fit(trials[trials.agent == 1]).models:
        yield f"Below a dense search: {model}", missed(shortfalls(trials, model))
