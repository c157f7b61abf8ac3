"""Lays a `Diagram` out as plain shapes, which the window and matplotlib both draw.

Lengths are in lines of text, from the top left.
"""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from tiapp.charts import Band, Diagram
from tiapp.charts.style import SPIKES

Ink = int | str  # a place in the palette, or the name of one of the window's colours
SILENT, STRENGTHENED, WEAKENED = "strong", 2, 3
CELLS: dict[str, Ink] = {  # in the order of a raster's values
    "Silent": SILENT,
    "Fired by the network": SPIKES["Recurrent"],
    "Driven by input": SPIKES["Driven by input"],
}
SYNAPSES: dict[str, Ink] = {"Strengthened": STRENGTHENED, "Weakened": WEAKENED}

_GAP = 0.5
_STEPS_HEIGHT, _INTERNEURONS_HEIGHT = 2.1, 3.3


class Area(NamedTuple):
    left: float
    top: float
    width: float
    height: float = 1.0

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


class Box(NamedTuple):
    area: Area
    fill: Ink | None
    outline: Ink | None = None


class Text(NamedTuple):
    area: Area
    text: str
    ink: Ink = "muted"
    align: Literal["left", "center"] = "left"
    bold: bool = False


class Dots(NamedTuple):
    centres: np.ndarray  # [dot, x or y]
    diameter: float
    ink: Ink


class Line(NamedTuple):
    points: np.ndarray  # [point, x or y]
    ink: Ink
    dashed: bool = False


Shape = Box | Text | Dots | Line


class Layout:
    """`shapes` are in the order of drawing, and `centres` says where each cell is."""

    def __init__(self, diagram: Diagram, width: float, height: float) -> None:
        self._diagram = diagram
        self.centres = np.zeros((len(diagram.neurons), 2))
        self._cells: list[tuple[slice, float]] = []  # each group, and the room for one of its cells
        top = _STEPS_HEIGHT
        network = Area(0.05, top, width - 0.1, max(height - top - _INTERNEURONS_HEIGHT, 4))
        self.shapes: list[Shape] = [
            *self._steps(width),
            *self._network(network),
            *self._dots(firing=0),
            *self._synapses(),
            *self._dots(firing=1),
            *self._dots(firing=2),
            *self._interneurons(network),
        ]

    def _steps(self, width: float) -> Iterator[Shape]:
        """A mark for each step, under the name of its period."""
        diagram = self._diagram
        pitch = (width - _GAP * (len(diagram.periods) - 1)) / len(diagram.firing)
        for index, period in enumerate(diagram.periods):
            left, now = index * _GAP, period.start <= diagram.step < period.stop
            area = Area(left + period.start * pitch, 0, (period.stop - period.start) * pitch)
            yield Text(area, period.label, "accent_text" if now else "muted", "center", now)
            for step in range(int(period.start), int(period.stop)):
                ink = "faint" if step < diagram.step else "border"
                mark = Area(left + (step + 0.04) * pitch, 1.15, 0.92 * pitch, 0.35)
                yield Box(mark, "accent" if step == diagram.step else ink)

    def _network(self, area: Area) -> Iterator[Shape]:
        """Codes lie left of, right of and under the recurrent cells, named clear of the arrows."""
        diagram = self._diagram
        yield Box(area, "raised", "strong")
        top, height = area.top + 1.4, area.height - 1.4 - _GAP
        left = Area(area.left + _GAP, top, 0.18 * area.width, height)
        right = Area(area.right - _GAP - 0.21 * area.width, top, 0.21 * area.width, height)
        middle = Area(left.right + 1, top, right.left - left.right - 2, height)
        first, second, third = diagram.codes
        for heading, column in ((first, left), ("Recurrent cells", middle), (second, right)):
            yield Text(Area(column.left, top - 1.2, column.width), heading, align="center")
        gap = min(0.3, 0.02 * height)
        for codes, column in ((diagram.codes[first], left), (diagram.codes[second], right)):
            pitch = (height + gap) / len(codes)
            for index, code in enumerate(codes):
                box = column._replace(top=top + index * pitch, height=pitch - gap)
                yield from self._code(code, box, named_on_left=column is left)
        foot = Area(middle.left, middle.bottom - 1.6, max(middle.width - 5.2, 1) / 2, 1.6)
        yield Text(Area(foot.right, foot.top + 0.3, 5.2), third, align="center")
        near, far = diagram.codes[third]
        yield from self._code(near, foot, named_on_left=True)
        yield from self._code(far, foot._replace(left=foot.right + 5.2), named_on_left=False)
        pool = middle._replace(height=max(height - 2, 1))
        self._place(slice(diagram.inputs, len(diagram.neurons)), pool)

    def _code(self, code: Band, box: Area, named_on_left: bool) -> Iterator[Shape]:
        diagram, cells = self._diagram, slice(int(code.start), int(code.stop))
        driven = bool((diagram.firing[diagram.step, cells] == 2).any())
        yield Box(box, "surface", CELLS["Driven by input"] if driven else "border")
        column = next(codes for codes in diagram.codes.values() if code in codes)
        named = min(1 + 0.55 * max(len(each.label) for each in column), 0.62 * box.width)
        left = box.left if named_on_left else box.right - named
        name = Area(left + 0.1, box.top + box.height / 2 - 0.5, named - 0.2)
        yield Text(name, code.label, "text", "center", driven)
        height = min(box.height - 0.2, 2.4)
        left = box.left + (named if named_on_left else 0.3)
        top = box.top + (box.height - height) / 2
        self._place(cells, Area(left, top, max(box.width - named - 0.3, 0.1), height))

    def _place(self, cells: slice, area: Area) -> None:
        """Put cells in the grid that gives each the most room."""
        if not (count := cells.stop - cells.start):
            return
        across = np.arange(1, count + 1)
        room = np.minimum(area.width / across, area.height / np.ceil(count / across))
        full = np.where(count % across, 1, 1.3)  # a grid with no gap is worth smaller cells
        columns = int(across[np.argmax(room * full)])
        rows = math.ceil(count / columns)
        row, column = np.divmod(np.arange(count), columns)
        self.centres[cells, 0] = area.left + (column + 0.5) * area.width / columns
        self.centres[cells, 1] = area.top + (row + 0.5) * area.height / rows
        self._cells.append((cells, min(float(room[columns - 1]), 0.9)))

    def _dots(self, firing: int) -> Iterator[Shape]:
        chosen = self._diagram.firing[self._diagram.step] == firing
        for cells, room in self._cells:
            if len(centres := self.centres[cells][chosen[cells]]):
                yield Dots(centres, room * (0.85 if firing else 0.45), [*CELLS.values()][firing])

    def _synapses(self) -> Iterator[Shape]:
        """Bowed arrows, so that those along a row of cells do not hide each other."""
        along = np.linspace(0, 1, 13)[:, None]
        for synapse in self._diagram.synapses:
            if synapse.step <= self._diagram.step:
                start, stop = self.centres[synapse.source], self.centres[synapse.target]
                span = stop - start
                bow = np.array([span[1], -span[0]]) * min(0.4, 3 / math.hypot(*span))
                points = start + along * span + along * (1 - along) * bow
                points[-1] -= _unit(points[-1] - points[-2]) * min(0.3, math.hypot(*span) / 13)
                weakened = synapse.change < 0
                yield from _arrow(points, WEAKENED if weakened else STRENGTHENED, weakened)

    def _interneurons(self, network: Area) -> Iterator[Shape]:
        """Each has an arrow from what excites it, a barred line to the network, and a meter."""
        diagram, half, edge = self._diagram, network.width / 2, network.bottom
        y, most = edge + 2.1, max(float(diagram.inhibition.max()), 1e-9)
        for index, name in enumerate(("Feedforward", "Feedback")):
            x, right = (4.4, half + 1.2) if index == 0 else (half + 3.6, network.right)
            if index == 0:
                yield Text(Area(0, y - 0.5, 2.3), "Input")
                yield from _arrow(np.array([(2.3, y), (x - 0.9, y)]), "muted")
            else:
                yield from _arrow(np.array([(x - 1.7, edge), (x - 1.7, y), (x - 0.9, y)]), "muted")
            yield Line(np.array([(x, y), (x, edge + 0.25)]), "text")
            yield Line(np.array([(x - 0.45, edge + 0.25), (x + 0.45, edge + 0.25)]), "text")
            strength = float(diagram.inhibition[diagram.step, index])
            yield Dots(np.array([(x, y)]), 1.6, SILENT)
            if strength:
                yield Dots(np.array([(x, y)]), 1.6 * math.sqrt(strength / most), "text")
            label = Area(x + 1.2, y - 1.05, right - x - 1.2)
            yield Text(label, f"{name} interneuron", "text")
            yield Text(Area(label.left, y, 7), f"inhibition {strength:.{1 + (most < 10)}f}")
            meter = Area(label.left + 7, y + 0.35, max(half - 12, 1), 0.35)
            yield Box(meter, "border")
            if strength:
                yield Box(meter._replace(width=meter.width * strength / most), "text")


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(math.hypot(*vector), 1e-9)


def _arrow(points: np.ndarray, ink: Ink, dashed: bool = False) -> Iterator[Line]:
    tip, back = points[-1], 0.36 * _unit(points[-2] - points[-1])
    side = 0.5 * np.array([back[1], -back[0]])
    yield Line(points, ink, dashed)
    yield Line(np.array([tip + back + side, tip, tip + back - side]), ink)
