"""The CA3 network in Brian2, run by ca3.py in an environment of its own.

`python ca3_brian2.py FOLDER` runs the network in FOLDER/network.npz through its trials. It writes
to FOLDER/result.npz the spikes and forecasts of the first few, and the time that the rest took.

A trial is a random start, the board, one decision, the other decision, a new random start and the
training sequence. Synapses learn by an event of their own, which happens only in training.
"""

import sys
from pathlib import Path

import brian2 as b2
import numpy as np


def main(folder):
    given = np.load(folder / "network.npz")
    marks, checked = given["marks"], int(given["checked"])
    trials, length, neurons = marks.shape
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.prefs.core.default_float_dtype = np.float32
    tick = b2.defaultclock.dt
    constants = {name: given[name].item() for name in given if given[name].ndim == 0}
    steps = constants["steps"]
    constants |= {
        "length": length,
        "branch": steps + 1,  # the first step of the first decision
        "other_branch": 2 * steps + 1,
        "training": 3 * steps + 1,  # its random start
        "driven": b2.TimedArray((marks == 2).sum(axis=2).ravel() * 1.0, dt=tick),
    }

    interneuron = b2.NeuronGroup(1, "feedback : 1\nspikes : 1\nfeedback_seen : 1")
    cells = b2.NeuronGroup(
        neurons,
        """E : 1
        E_seen : 1
        x : 1
        z : 1
        z_before : 1
        trace : 1
        v : 1
        row : integer (shared)
        feedback : 1 (linked)
        spikes : 1 (linked)""",
        events={"send": "z > 0 and row < length - 1", "learn": "z > 0 and row > training"},
    )
    cells.feedback = b2.linked_var(interneuron, "feedback")
    cells.spikes = b2.linked_var(interneuron, "spikes")
    cells.v = 1
    for event in cells.events:
        cells.set_event_schedule(event, when="thresholds")

    times, indices = np.nonzero(marks.reshape(-1, neurons))
    source = b2.SpikeGeneratorGroup(neurons, indices, times * tick, sorted=True, when="start")
    inputs = b2.Synapses(source, cells, on_pre="x_post = 1")
    inputs.connect(j="i")
    inputs.pre.when = "before_groups"
    interneuron.run_regularly(
        """row = t_in_timesteps % length
        feedback_seen += int(row == branch) * (feedback - feedback_seen)
        feedback += int(row == other_branch) * (feedback_seen - feedback)"""
    )
    cells.run_regularly(
        """row = t_in_timesteps % length
        saving = int(row == branch)
        restoring = int(row == other_branch)
        running = int(row != 0 and row != training)
        threshold = k_rest + k_feedback * feedback + k_feedforward * driven(t)
        E_seen = saving * E + (1 - saving) * E_seen
        E = restoring * E_seen + (1 - restoring) * E
        z_before = z
        z = int(running * E + x * 1e9 > threshold)
        E = 0
        x = 0""",
        when="groups",
    )
    interneuron.run_regularly("feedback = 0\nspikes = 0", when="after_groups")

    synapses = b2.Synapses(
        cells,
        cells,
        "w : 1",
        on_pre="E_post += w",
        on_post="w += mu * (trace_pre - w)",
        on_event={"pre": "send", "post": "learn"},
    )
    synapses.connect(i=given["source"], j=given["target"])
    synapses.w = constants["start_weight"]
    synapses.post.order = synapses.pre.order - 1  # a spike is sent with the weight just learned
    to_interneuron = b2.Synapses(
        cells,
        interneuron,
        on_pre={"count": "spikes_post += 1", "inhibit": "feedback_post += v_pre"},
        on_event={"count": "learn", "inhibit": "send"},
    )
    to_interneuron.connect()
    to_interneuron.inhibit.when = "end"
    cells.run_regularly(
        """learning = int(row > training)
        trace = z + (1 - z) * learning * alpha * trace
        v = clip(v + z_before * (learning * adaptation * (spikes / (N * activity) - 1)), 0, inf)""",
        when="after_synapses",
    )

    monitor = b2.StateMonitor(cells, ["z", "E"], record=True, when="end")
    network = b2.Network(cells, interneuron, source, inputs, synapses, to_interneuron, monitor)
    network.run(checked * length * tick, namespace=constants)
    monitor.active = False
    network.run((trials - checked) * length * tick, namespace=constants)
    b2.device.build(directory=str(folder / "build"), with_output=False)

    firing, sent = (values.T.reshape(checked, length, neurons) for values in (monitor.z, monitor.E))
    outcomes = sent[:, [2 * steps, 3 * steps]][..., given["outcomes"]].sum(axis=-1)
    seconds = b2.device._last_run_time
    np.savez(folder / "result.npz", seconds=seconds, firing=firing > 0, expectations=outcomes)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
