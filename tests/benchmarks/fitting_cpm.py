"""Hierarchical Q-learning in cpm-toolbox, run by fitting.py in an environment of its own.

`python fitting_cpm.py FOLDER HESSIAN` fits FOLDER/trials.csv, and writes FOLDER/result.csv with
each subject's estimates and the time taken. HESSIAN is cpm's default, "numdifftools", or its
quickest, "finite_differences". The other settings are the quickest that it offers: one chain, one
start from the prior's mean, a loose tolerance, and at most 20 iterations.
"""

import sys
import time
import warnings
from pathlib import Path

import numba
import numpy as np
import pandas as pd
from cpm.generators import Parameters, SessionWrapper, Value
from cpm.hierarchical import EmpiricalBayes
from cpm.optimisation import FminBound, minimise


@numba.njit
def chances(alpha, beta, better, worse, teaches):
    value, found = np.zeros(7), np.empty(len(better))
    for trial in range(len(better)):
        winner, loser = better[trial], worse[trial]
        found[trial] = 1 / (1 + np.exp(beta * (value[loser] - value[winner])))
        if teaches[trial]:
            value[winner] += alpha * (1 - value[winner])
            value[loser] -= alpha * value[loser]
    return found


def model(parameters, data):
    values = float(parameters.alpha), float(parameters.beta)
    return {"dependent": chances(*values, data["better"], data["worse"], data["teaches"])}


def fit(trials, hessian, iterations):
    def value(mean, sd, lower, upper):
        prior = {"prior": "truncated_normal", "args": {"mean": mean, "sd": sd}}
        return Value(value=mean, lower=lower, upper=upper, **prior)

    parameters = Parameters(alpha=value(0.1, 0.2, 0.001, 1), beta=value(5.0, 10.0, 0.1, 100))
    optimiser = FminBound(
        model=SessionWrapper(model=model, data=trials[trials.ppt == 1], parameters=parameters),
        data=trials.groupby("ppt"),
        minimisation=minimise.LogLikelihood.bernoulli,
        prior=True,
        ppt_identifier="ppt",
        hessian=hessian,
        approx_grad=True,
    )
    bayes = EmpiricalBayes(
        optimiser, iteration=iterations, tolerance=1e-2, chain=1, quiet=True, start="prior_mean"
    )
    bayes.optimise()
    return bayes.fit.groupby("ppt").last()[["alpha", "beta", "iteration"]]


def main(folder, hessian):
    warnings.simplefilter("ignore")
    trials = pd.read_csv(folder / "trials.csv")
    fit(trials[trials.ppt <= 2], hessian, 1)
    began, used = time.perf_counter(), time.process_time()
    found = fit(trials, hessian, 20)
    found.assign(wall=time.perf_counter() - began, cpu=time.process_time() - used).to_csv(
        folder / "result.csv"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
