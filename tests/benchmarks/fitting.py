"""The speed of fitting: against cpm-toolbox, with every model, and with many subjects.

Set CPM_PYTHON to a Python that has cpm-toolbox 0.26 and numba, or it installs them for itself.
"""

import os
import subprocess
import tempfile
import time
import venv
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

import tiapp
from tests.benchmarks.populations import LONG, SHORT, population
from tiapp.data.importing import read_trials

NO_HABITS = {"side_bias": 0, "lapse": 0, "perseveration": 0}


def cpm_python():
    if given := os.environ.get("CPM_PYTHON"):
        return given
    builder, folder = venv.EnvBuilder(with_pip=True), user_cache_path("tiapp") / "cpm"
    python = builder.ensure_directories(folder).env_exec_cmd
    builder.create(folder)
    packages = ["cpm-toolbox==0.26.*", "numba"]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def run_cpm(trials, hessian):
    columns = {
        "ppt": trials.agent,
        "better": trials.item_1.map("ABCDEFG".index).astype(int),
        "worse": trials.item_2.map("ABCDEFG".index).astype(int),
        "teaches": 1 * trials.rewarded.notna(),
        "observed": trials.correct,
    }
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(columns).to_csv(Path(folder, "trials.csv"), index=False)
        script = Path(__file__).with_name("fitting_cpm.py")
        command = [cpm_python(), "-P", script, folder, hessian]
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # more only slow its small sums
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=one_thread)
        return pd.read_csv(Path(folder, "result.csv"))


def timed(trials, *arguments, **options):
    """A fit with its estimates and headline, its wall time, and its time on all the cores."""
    began, used = time.perf_counter(), time.process_time()
    fits = tiapp.fit(trials, *arguments, **options)
    _ = fits.estimates, fits.headline
    return fits, time.perf_counter() - began, time.process_time() - used


def recovery(found, truth):
    alpha, beta = (np.corrcoef(found[key], truth[key])[0, 1] for key in ("alpha", "beta"))
    return f"r = {alpha:.3f} for α and {beta:.3f} for β"


def against_cpm(seed):
    trials, truth = population("q-learning", LONG, 20, seed, habits=False)
    job, walls = f"Q-learning, 20 subjects of 1,020 trials, seed {seed}", []
    for hessian in ("numdifftools", "finite_differences"):
        theirs = run_cpm(trials, hessian)
        walls.append(theirs.wall[0])
        yield f"{job}: cpm-toolbox, {hessian}", f"{walls[-1]:.2f} s; {recovery(theirs, truth)}"
    trials = read_trials(trials)
    for label, settings in (("the same two parameters", NO_HABITS), ("with the habits", {})):
        timed(trials.of("1"), ["q-learning"], set=settings)
        fits, ours, used = timed(trials, ["q-learning"], set=settings)
        own = fits.estimates.query("model == 'q-learning'")
        found = own.pivot(index="agent", columns="parameter", values="estimate").loc[fits.subjects]
        ratios = " and ".join(f"{wall / ours:.1f}" for wall in walls)
        yield (
            f"{job}: tiapp, {label}",
            f"{ours:.2f} s ({used:.2f} CPU), {ratios} times as fast; {recovery(found, truth)}",
        )


def benchmarks():
    for seed in (1, 2, 3):
        yield from against_cpm(seed)
    usual = read_trials(population("configural", SHORT, 19, 1)[0])
    for name in tiapp.analysis.fitting.default_models():
        if name != "labelling":
            tiapp.log_likelihood(usual.of("1"), name)
    fits, wall, cpu = timed(usual)
    job = f"{len(fits.models)} models, 19 subjects of 168 trials, once compiled"
    yield job, f"{wall:.0f} s ({cpu:.0f} CPU; target 60)"
    many = population("q-learning", SHORT, 1000, 1)[0]
    for count in (10, 100, 1000):
        _, wall, cpu = timed(read_trials(many[many.agent <= count]), ["q-learning"])
        yield f"Q-learning, {count:,} subjects of 168 trials", f"{wall:.2f} s ({cpu:.2f} CPU)"
