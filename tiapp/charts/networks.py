"""Charts of a spiking network: a raster of its spikes, and a diagram of some of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tiapp.charts.plots import Band, Drawable, Table


@dataclass(frozen=True, eq=False, repr=False)
class Raster(Drawable):
    """Spikes as `firing[step, neuron]`: 0 silent, 1 fired by the network, 2 driven by input."""

    title: str
    firing: np.ndarray
    blocks: Sequence[Band] = ()  # of neurons, counted from 0
    periods: Sequence[Band] = ()  # of steps, counted from 0
    note: str = ""

    @property
    def inputs(self) -> int:
        """How many neurons, from the first, the blocks cover."""
        return int(min(self.firing.shape[1], max((block.stop for block in self.blocks), default=0)))

    def edges(self, neurons: int) -> np.ndarray:
        """Where each of so many neurons starts, from 0 to 1. Blocks are enlarged to fit a name."""
        sizes, inputs = np.ones(neurons), self.inputs
        if 0 < inputs < neurons:
            sizes[:inputs] = 0.01
            for block in self.blocks:
                sizes[int(block.start) : int(block.stop)] = 1 / max(block.stop - block.start, 1)
            share = min(0.58, 0.06 * len(self.blocks))
            sizes[:inputs] *= share / sizes[:inputs].sum()
            sizes[inputs:] = (1 - share) / (neurons - inputs)
        return np.r_[0, np.cumsum(sizes)] / sizes.sum()

    def table(self) -> Table:
        """The spikes, with steps and neurons counted from 1."""
        step, neuron = np.nonzero(self.firing)
        return {
            "step": (step + 1).tolist(),
            "neuron": (neuron + 1).tolist(),
            "driven": (self.firing[step, neuron] - 1).tolist(),
        }


class Synapse(NamedTuple):
    """A change in the weight from one of a diagram's cells to another, drawn from `step` on."""

    source: int
    target: int
    change: float
    step: int


@dataclass(frozen=True, eq=False, repr=False)
class Diagram(Drawable):
    """Some cells of a recurrent network, drawn on one `step` of a trial. All count from 0."""

    firing: np.ndarray  # [step, cell], with a raster's values
    neurons: np.ndarray  # [cell]: which of the network's neurons it is
    codes: dict[str, list[Band]]  # of the first cells, by heading: two columns, then a pair
    inhibition: np.ndarray  # [step, feedforward or feedback]
    captions: Sequence[str]  # [step]
    periods: Sequence[Band] = ()  # of steps; none before the first trial
    synapses: Sequence[Synapse] = ()
    note: str = ""
    step: int = 0
    title: str = field(init=False)

    def __post_init__(self) -> None:
        period = next((p.label for p in self.periods if p.start <= self.step < p.stop), None)
        title = f"Step {self.step + 1} of {len(self.firing)}: {period}"
        object.__setattr__(self, "title", title if period else "Before the first trial")

    def at(self, step: int) -> "Diagram":
        """The same trial on another step, or on its last if it has no such step."""
        return replace(self, step=min(step, len(self.firing) - 1))

    @property
    def caption(self) -> str:
        return self.captions[self.step]

    @property
    def inputs(self) -> int:
        """How many cells, from the first, the codes cover."""
        return int(max(code.stop for column in self.codes.values() for code in column))

    def code_of(self, cell: int) -> str:
        """The name of its code, or nothing for a recurrent cell."""
        codes = (code for column in self.codes.values() for code in column)
        return next((code.label for code in codes if code.start <= cell < code.stop), "")

    def describe(self, cell: int) -> str:
        """A cell on this step, with the changes that are drawn to its inputs."""
        role = f"input code “{code}”" if (code := self.code_of(cell)) else "no external input"
        state = ("silent", "fired by the network", "driven by input")[self.firing[self.step, cell]]
        changes = [
            f"Weight from neuron {self.neurons[each.source] + 1:,}: "
            f"{'up' if each.change > 0 else 'down'} {abs(each.change):.2g} in this trial"
            for each in self.synapses
            if each.target == cell and each.step <= self.step
        ]
        heading = f"Neuron {self.neurons[cell] + 1:,}: {role}"
        return "\n".join([heading, f"On this step: {state}", *changes])

    def table(self) -> Table:
        """The cells on this step, with steps and neurons counted from 1."""
        firing, cells = self.firing[self.step], range(len(self.neurons))
        return {
            "step": [self.step + 1 for _ in cells],
            "neuron": (self.neurons + 1).tolist(),
            "code": [self.code_of(cell) for cell in cells],
            "fired": (firing > 0).astype(int).tolist(),
            "driven": (firing == 2).astype(int).tolist(),
        }
