"""The CA3 network beside Brian2, and how its time and memory grow with the number of synapses.

Brian2 needs a C++ compiler and an older numpy, so it is installed, once, in an environment of its
own in tiapp's cache. To use another, set BRIAN2_PYTHON to its interpreter.
"""

import os
import subprocess
import tempfile
import time
import tracemalloc
import venv
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

import tiapp
from tiapp.models import get_model
from tiapp.models.base import Task
from tiapp.models.ca3.network import outcome_start
from tiapp.models.ca3.state import DRIVEN
from tiapp.models.compiling import compiled

TASK = Task(tuple("ABCDEFG"))
CHECKED = 12  # the trials whose spikes are compared: one for each of the paper's sequences
TRIALS = 480


def start(net):
    net.begin_agent(1, 0)


def run_trials(net, board, first, count):
    """Whole trials, as the engine runs them, through the paper's 12 sequences in turn."""
    for trial in range(first, first + count):
        pair, wrong = divmod(trial % 12, 2)
        board[0], board[1] = pair, pair + 1
        net.choose(board)
        net.learn(board, pair + wrong, wrong == 0)


def new_network(neurons):
    model = get_model("ca3")
    net = model.new_subject(model.defaults() | {"neurons": neurons}, TASK)
    compiled(start, net)(net)
    return net


def trials_a_second(net, count):
    """The rate of `count` trials that follow the checked ones."""
    fast, board = compiled(run_trials, net), np.zeros(2, np.int64)
    fast(net, board, 0, CHECKED)
    began = time.process_time()
    fast(net, board, CHECKED, count)
    return count / (time.process_time() - began)


def recorded_trials(net):
    """Each trial's firing, as [trial, step, neuron] in Brian2's order, and its expectations."""
    fast, board = compiled(run_trials, net), np.zeros(2, np.int64)
    firing, expectations = [], []
    for trial in range(CHECKED + TRIALS):
        fast(net, board, trial, 1)
        firing.append(np.vstack([net.imagined[0], net.imagined[1, 1 + net.steps :], net.trained]))
        expectations.append(net.expectations[:2].copy())
    return np.array(firing), np.array(expectations)


def brian2_python():
    if given := os.environ.get("BRIAN2_PYTHON"):
        return given
    builder, folder = venv.EnvBuilder(with_pip=True), user_cache_path("tiapp") / "brian2"
    python = builder.ensure_directories(folder).env_exec_cmd
    builder.create(folder)
    packages = ["brian2==2.9.*", "numpy<2.3", "setuptools"]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def run_brian2(net, firing):
    """The checked trials' spikes and expectations, and the rate of the rest, from the same input.

    Brian2's time to generate, compile and load its code is left out. So is drawing the input.
    """
    marks = np.where(firing == DRIVEN, firing, 0)
    starts = [0, -len(net.trained)]
    marks[:, starts] = firing[:, starts]
    given = {k: v for k, v in vars(net).items() if isinstance(v, float)} | {
        "marks": marks,
        "checked": CHECKED,
        "steps": net.steps,
        "source": np.repeat(np.arange(len(net.scale)), np.diff(net.first)),
        "target": net.target.astype(int),
        "outcomes": outcome_start(net, True) + np.arange(2 * net.outcome_code).reshape(2, -1),
    }
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "network.npz"), **given)
        script = Path(__file__).with_name("ca3_brian2.py")
        # Isolated, so that this folder's modules do not hide Brian2's own imports.
        subprocess.run([brian2_python(), "-I", script, folder], check=True)
        with np.load(Path(folder, "result.npz")) as result:
            return result["firing"], result["expectations"], TRIALS / float(result["seconds"])


def beside_brian2():
    firing, expected = recorded_trials(net := new_network(2048))
    their_spikes, their_expected, their_rate = run_brian2(net, firing)
    rate = trials_a_second(new_network(2048), TRIALS)
    yield "Brian2 cpp_standalone, 2,048 neurons, whole trials", f"{their_rate:,.0f} trials/s"
    yield (
        "tiapp, the same wiring and input",
        f"{rate:,.0f} trials/s, {rate / their_rate:.1f} × Brian2 (target 6)",
    )
    spikes = firing[:CHECKED] > 0
    yield (
        f"Spikes that differ between the two in the first {CHECKED} trials",
        f"{np.count_nonzero(spikes != their_spikes):,} of {np.count_nonzero(spikes):,}",
    )
    yield (
        "The largest relative difference in what those trials expect of + and −",
        f"{np.abs(their_expected / expected[:CHECKED] - 1).max():.0e}",
    )


def larger_networks():
    for neurons in (2048, 5000, 10_000, 20_000):
        tracemalloc.start()
        began = time.process_time()
        net = new_network(neurons)
        ready, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        synapses = len(net.raw)
        rate = trials_a_second(net, max(24, TRIALS * 2048**2 // neurons**2))
        yield (
            f"{neurons:,} neurons, {synapses:,} synapses",
            f"ready in {ready:.3f} s; {peak / 1e6:,.1f} MB, {peak / synapses:.1f} bytes a synapse; "
            f"{rate:,.0f} trials/s, {1e9 / rate / synapses:.1f} ns a synapse a trial",
        )


def benchmarks():
    yield from beside_brian2()
    yield from larger_networks()

    tiapp.run("wu2001", agents=1)
    began = time.perf_counter()
    tiapp.run("wu2001", agents=200, jobs=2)
    yield "wu2001, 200 networks on two cores", f"{time.perf_counter() - began:.1f} s (target 20)"
