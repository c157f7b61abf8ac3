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
from tiapp.models.ca3.network import mark_sequence, run_learning
from tiapp.models.compiling import compiled

TASK = Task(tuple("ABCDEFG"))
PASSES = 100  # through the paper's 12 sequences


def train(net, marks, firing, passes):
    for _ in range(passes):
        for sequence in range(len(marks)):
            for step in range(marks.shape[1]):
                for neuron in range(marks.shape[2]):
                    firing[sequence, step, neuron] = marks[sequence, step, neuron]
            run_learning(net, firing[sequence])


def start(net):
    net.begin_agent(1, 0)


def new_network(neurons):
    model = get_model("ca3")
    net = model.new_subject(model.defaults() | {"neurons": neurons}, TASK)
    compiled(start, net)(net)
    return net


def twelve_sequences(net):
    """[sequence, step, neuron]: their random starts and their inputs."""
    marks, mark = np.zeros((12, *net.trained.shape), np.uint8), compiled(mark_sequence, net)
    for k in range(12):
        pair, wrong = divmod(k, 2)
        mark(net, marks[k], np.array([pair, pair + 1]), pair + wrong, not wrong)
    return marks


def timed_training(net, marks, passes):
    """The first pass's spikes, and then steps a second."""
    fast, firing = compiled(train, net), np.zeros_like(marks)
    fast(net, marks, firing, 1)
    first, began = firing > 0, time.process_time()
    fast(net, marks, firing, passes)
    return first, passes * marks[:, 1:, 0].size / (time.process_time() - began)


def brian2_python():
    if given := os.environ.get("BRIAN2_PYTHON"):
        return given
    builder, folder = venv.EnvBuilder(with_pip=True), user_cache_path("tiapp") / "brian2"
    python = builder.ensure_directories(folder).env_exec_cmd
    builder.create(folder)
    packages = ["brian2==2.9.*", "numpy<2.3", "setuptools"]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def run_brian2(net, marks):
    """As `timed_training`, without Brian2's time to generate, compile and load its code."""
    numbers = {k: v for k, v in vars(net).items() if isinstance(v, float)}
    source = np.repeat(np.arange(len(net.scale)), np.diff(net.first))
    wiring = {"source": source, "target": net.target.astype(int)}
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "network.npz"), marks=marks, passes=PASSES, **wiring, **numbers)
        script = Path(__file__).with_name("ca3_brian2.py")
        # Isolated, so that this folder's modules do not hide Brian2's own imports.
        subprocess.run([brian2_python(), "-I", script, folder], check=True)
        with np.load(Path(folder, "result.npz")) as result:
            first, seconds = result["firing"].reshape(marks.shape), float(result["seconds"])
    return first, PASSES * marks[:, 1:, 0].size / seconds


def benchmarks():
    net = new_network(2048)
    marks = twelve_sequences(net)
    theirs, their_rate = run_brian2(net, marks)
    ours, our_rate = timed_training(net, marks, PASSES)
    yield "Brian2 cpp_standalone, 2,048 neurons, learning", f"{their_rate:,.0f} steps/s"
    yield (
        "tiapp, the same wiring and input",
        f"{our_rate:,.0f} steps/s, {our_rate / their_rate:.1f} × Brian2 (target 4)",
    )
    yield (
        "Spikes that differ between the two in the first 12 sequences",
        f"{np.count_nonzero(ours != theirs):,} of {np.count_nonzero(ours):,}",
    )

    for neurons in (2048, 5000, 10_000, 20_000):
        tracemalloc.start()
        began = time.process_time()
        net = new_network(neurons)
        ready, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        synapses = len(net.raw)
        _, rate = timed_training(net, twelve_sequences(net), max(2, 10**7 // synapses))
        yield (
            f"{neurons:,} neurons, {synapses:,} synapses",
            f"ready in {ready:.3f} s; {peak / 1e6:,.1f} MB, {peak / synapses:.1f} bytes a synapse; "
            f"{rate:,.0f} steps/s, {1e12 / rate / synapses:.0f} ps a synapse a step",
        )

    tiapp.run("wu2001", agents=1)
    began = time.process_time()
    tiapp.run("wu2001", jobs=1)
    yield "wu2001, 30 networks on one core", f"{time.process_time() - began:.1f} s"
