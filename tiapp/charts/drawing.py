"""Draws one chart on matplotlib's axes."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Patch
from matplotlib.ticker import MaxNLocator

from tiapp.charts import Band, Chart, Diagram, Heat, Marks, Plot, Raster
from tiapp.charts import diagram_layout as shapes
from tiapp.charts.style import PALETTE, SPIKES, is_pale, ramp

Legend = list[tuple[Any, str]]  # each entry's artist and name

SMALL = 0.89  # secondary text, as a share of the font's size
_MOST_ENTRIES = 64  # of a legend
_SLANTED_PITCH, _LEAST_PITCH = 2.8, 1.1  # the room that a name needs along x, in letters
_MARKERS = "os^D*hpP"  # the window's shapes, in the same order
_SLANTED: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
_UPRIGHT: Any = {"rotation": 90, "ha": "center", "rotation_mode": "default"}
_INK, _MUTED, _FAINT = "#1b2230", "#5d6778", "#eef1f5"
_DIAGRAM_SIZE = (42, 21)  # in lines of its text
_DIAGRAM_INKS = {
    "text": _INK,
    "muted": _MUTED,
    "faint": "#9aa3b2",
    "strong": "#c9cfd9",
    "border": "#e2e6ec",
    "raised": "#f4f6f9",
    "surface": "white",
    "accent": "#3b5bdb",
    "accent_text": "#2f4bc0",
}
_GREYS = ("#000000", "#6e6e6e", "#a3a3a3")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
_HATCHES = ("", "", "", "////", "....", "xxxx", "\\\\\\\\", "----")


@dataclass(frozen=True)
class Inks:
    """The colours to draw in. In greyscale, lines also differ in dashes and bars in hatching."""

    greyscale: bool = False
    items: Mapping[int, str] = field(default_factory=dict)  # colours that a design has chosen

    def tone(self, colour: Any) -> Any:
        if not self.greyscale or colour == "none":
            return colour
        return (float(np.dot(to_rgb(colour), (0.299, 0.587, 0.114))),) * 3

    def numbered(self, number: int) -> str:
        colours = _GREYS if self.greyscale else PALETTE
        return colours[number % len(colours)]

    def of(self, marks: Marks) -> Any:
        if marks.colour is None:
            return self.tone(_INK)
        chosen = (
            None
            if self.greyscale or marks.trace.item is None
            else self.items.get(marks.colour, marks.ink)
        )
        return chosen or self.numbered(marks.colour)

    def dashes(self, marks: Marks) -> Any:
        if marks.trace.published:
            return "--"
        return _DASHES[(marks.colour or 0) % len(_DASHES)] if self.greyscale else "-"

    def hatch(self, marks: Marks) -> str:
        return _HATCHES[(marks.colour or 0) % len(_HATCHES)] if self.greyscale else ""

    def style(self, font_size: float) -> Any:
        """matplotlib's settings, for `rc_context`."""
        muted = ("axes.edgecolor", "xtick.color", "ytick.color", "axes.labelcolor")
        return {
            "svg.fonttype": "none",  # text stays text
            "pdf.fonttype": 42,
            "svg.hashsalt": "tiapp",
            "text.parse_math": False,
            "text.color": self.tone(_INK),
            "font.size": font_size,
            "figure.facecolor": "white",
            "figure.constrained_layout.use": False,
            "figure.autolayout": False,
            "axes.facecolor": "white",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "grid.color": self.tone(_FAINT),
            "hatch.linewidth": 0.6,
            "legend.frameon": False,
            **dict.fromkeys(muted, self.tone(_MUTED)),
        }


def letters(inches: float, scale: float = 1.0) -> int:
    """About how many letters fit across so many inches, at `scale` times the font's size."""
    return max(4, round(inches * 72 / (0.5 * scale * rcParams["font.size"])))


def small(across: str, down: str, colour: Any = None) -> dict[str, Any]:
    """The keywords for secondary text."""
    ink = colour or rcParams["axes.labelcolor"]
    return {"ha": across, "va": down, "color": ink, "size": _points(SMALL)}


def _points(scale: float) -> float:
    return float(scale * rcParams["font.size"])


def _room(axes: Axes, scale: float = 1.0) -> int:
    """About how many letters fit along the x axis."""
    return letters(axes.bbox.width / axes.figure.dpi, scale)


def _upright(axes: Axes, label: str) -> str:
    """The label, wrapped to stand beside the axes."""
    return textwrap.fill(label, letters(1.1 * axes.bbox.height / axes.figure.dpi))


def draw(axes: Axes, chart: Chart, inks: Inks, title: str) -> Legend:
    """Draw the chart without its note, and return the entries for its legend."""
    pad = _points(1.8 if isinstance(chart, Plot) and chart.bands else 0.9)
    title = textwrap.fill(title, _room(axes, 1.16))
    axes.set_title(title, loc="left", size=_points(1.11), pad=pad)
    if isinstance(chart, Raster):
        return _raster(axes, chart, inks)
    if isinstance(chart, Diagram):
        return _diagram(axes, chart, inks)
    axes.set_xlabel(textwrap.fill(chart.x_label, _room(axes)))
    axes.set_ylabel(_upright(axes, chart.y_label))
    return _heat(axes, chart, inks) if isinstance(chart, Heat) else _plot(axes, chart, inks)


def _plot(axes: Axes, plot: Plot, inks: Inks) -> Legend:
    (left, right), (bottom, top) = plot.x_limits(), plot.y_limits()
    axes.set(xlim=(left, right), ylim=(bottom, top))
    artists = {marks: _marks(axes, marks, plot.bar_width, inks) for marks in plot.marks}
    for label, level in plot.levels.items():
        if not bottom <= level <= top:
            continue
        axes.axhline(level, color=inks.tone(_MUTED), lw=0.8, ls="--")
        place = axes.get_yaxis_transform()
        axes.text(1.005, level, label, transform=place, **small("left", "center"))
    for x, y, label in plot.labels:
        axes.annotate(
            label, (x, y), (0, 5), textcoords="offset points", **small("center", "bottom")
        )
    for x in plot.boundaries:
        axes.axvline(x, color=inks.tone(_MUTED), lw=0.5, ls=":", zorder=1)
    for index, band in enumerate(plot.bands):
        shade = inks.tone(_FAINT)
        axes.axvspan(band.start, band.stop, color=shade, alpha=index % 2, lw=0, zorder=0)
        start, stop = max(band.start, left), min(band.stop, right)
        if len(band.label) <= _room(axes, SMALL) * (stop - start) / (right - left):
            place, middle = axes.get_xaxis_transform(), (start + stop) / 2
            axes.text(middle, 1.01, band.label, transform=place, **small("center", "bottom"))
    if plot.categories:
        name_columns(axes, plot.categories)
    else:
        axes.locator_params(axis="x", integer=plot.whole_x, steps=[1, 2, 5, 10])
    axes.grid(axis="y")
    legend = [(artists[marks], marks.trace.name) for marks in plot.legend()]
    if len(legend) > _MOST_ENTRIES:
        legend[_MOST_ENTRIES:] = [(Patch(visible=False), "…")]
    return legend


def _marks(axes: Axes, marks: Marks, bar_width: float, inks: Inks) -> Any:
    """Draw one trace, and return what stands for it in a legend."""
    trace, x, y = marks.trace, marks.x, marks.y
    colour = inks.of(marks)
    if trace.low is not None and trace.high is not None:
        low, high, shown = np.array(trace.low, float), np.array(trace.high, float), trace.marked()
        ink = inks.tone(_INK) if trace.style == "bars" else colour
        axes.vlines(x[shown], low[shown], high[shown], ink, lw=1)
        if trace.style == "line":
            axes.fill_between(x, low, high, np.isfinite(y).tolist(), fc=colour, alpha=0.16)
    if trace.style == "bars":
        look: Any = {"facecolor": colour, "alpha": 0.3 if trace.published else 1}
        if inks.greyscale:  # pale, so that the intervals show
            pale = 0.45 + 0.8 * to_rgb(colour)[0]
            look |= {
                "facecolor": (pale,) * 3,
                "edgecolor": "k",
                "hatch": inks.hatch(marks),
                "lw": 0.5,
            }
        axes.bar(x[trace.marked()], y[trace.marked()], bar_width, **look)
        return Patch(**look)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    outside = (x < left) | (x > right) | (y < bottom) | (y > top)
    marked = trace.marked() & ~outside
    look = {
        "color": colour,
        "linestyle": "none" if trace.style == "points" else inks.dashes(marks),
        "marker": _MARKERS[marks.shape] if trace.marked().any() else "none",
        "markersize": _points(0.89 if _MARKERS[marks.shape] == "*" else 0.56),
        "markerfacecolor": "white" if trace.published else colour,
        "in_layout": False,
        "zorder": 4 if trace.published else 3,
    }
    line = axes.plot(x, y, markevery=marked.tolist(), **look)[0]
    if marked.any() and not outside.any():  # a marker at the edge shows whole
        line.set_clip_on(False)
    elif marked.any():  # but the line must stop there
        line.set_markevery([])
        axes.plot(x[marked], y[marked], clip_on=False, **look | {"linestyle": "none"})
    return line


def _heat(axes: Axes, heat: Heat, inks: Inks) -> Legend:
    if not heat.values.size:
        return []
    (low, high), (rows, columns) = heat.limits(), heat.values.shape
    # Greys cannot diverge: both ends would be dark.
    steps = ("#f5f5f5", "#262626") if inks.greyscale else ramp(heat.diverging)
    shades = LinearSegmentedColormap.from_list("", steps)
    image = axes.imshow(heat.values, shades, vmin=low, vmax=high, aspect="auto")
    image.set_interpolation("nearest")
    bar = axes.figure.colorbar(image, ax=axes, label=_upright(axes, heat.value_label))
    bar.ax.spines[:].set_visible(False)
    axes.spines[:].set_visible(False)
    name_columns(axes, heat.columns)
    every = math.ceil(rows / 20)
    axes.set_yticks(range(0, rows, every), heat.rows[::every])
    widest = max(len(heat.text(value)) for value in (low, high))
    if every == 1 and (widest + 1) * columns <= _room(axes):
        for row, column in np.argwhere(np.isfinite(heat.values)):
            value = heat.values[row, column]
            ink = inks.tone(_INK) if is_pale(*shades(image.norm(value))[:3]) else "white"
            axes.text(column, row, heat.text(value), **small("center", "center", ink))
    return []


def _raster(axes: Axes, raster: Raster, inks: Inks) -> Legend:
    """Neurons run across and time down. Each spike is outlined, so that none is too thin to see."""
    steps, neurons = raster.firing.shape
    colours = [inks.numbered(index) for index in SPIKES.values()]
    across, down = np.arange(neurons + 1) + 0.5, np.arange(steps + 1) + 0.5
    if raster.firing.any():
        spikes, shades = np.ma.masked_equal(raster.firing, 0), ListedColormap(colours[::-1])
        mesh = axes.pcolor(across, down, spikes, cmap=shades, clim=(1, 2), rasterized=True)
        mesh.set(edgecolor="face", linewidth=0.1, antialiased=True)
    edges = raster.edges(neurons)
    scale = partial(np.interp, xp=across, fp=edges), partial(np.interp, xp=edges, fp=across)
    axes.set_xscale("function", functions=scale)
    axes.set(xlim=(0.5, neurons + 0.5), ylim=(max(steps, 1) + 0.5, 0.5))
    axes.locator_params(axis="y", integer=True)
    numbers = MaxNLocator(4, integer=True, steps=[1, 2, 5]).tick_values(raster.inputs, neurons)
    axes.set_xticks(
        [x for x in numbers if raster.inputs + 0.1 * (neurons - raster.inputs) < x <= neurons]
    )
    blocks = raster.blocks[:: 1 + len(raster.blocks) // 25]
    axes.set_xticks(*_named(blocks), minor=True, size=_points(0.78), **_SLANTED)
    if raster.periods:
        axes.secondary_yaxis("right").set_ticks(*_named(raster.periods))
    for period in raster.periods[1:]:
        axes.axhline(period.start + 0.5, color=inks.tone(_MUTED), lw=0.5)
    axes.set(xlabel="Neuron", ylabel="Time step")
    return [(Patch(color=ink), name) for ink, name in zip(colours, SPIKES, strict=True)]


def _diagram(axes: Axes, diagram: Diagram, inks: Inks) -> Legend:
    width, height = _DIAGRAM_SIZE
    axes.set(xlim=(0, width), ylim=(height, -2.4), aspect="equal", anchor="NW")
    axes.set_axis_off()
    size = 72 * min(axes.bbox.width / width, axes.bbox.height / height) / axes.figure.dpi * 0.88
    caption = textwrap.fill(diagram.caption, 95)
    axes.text(0, -2.4, caption, va="top", size=1.08 * size, in_layout=False)
    for order, shape in enumerate(shapes.Layout(diagram, width, height).shapes):
        match shape:
            case shapes.Box(area, fill, outline):
                corners = f"round,pad=0,rounding_size={min(0.3, area.height / 2, area.width / 2)}"
                box = FancyBboxPatch(area[:2], area.width, area.height, corners, zorder=order)
                box.set(facecolor=_ink(inks, fill), edgecolor=_ink(inks, outline), linewidth=0.7)
                axes.add_patch(box)
            case shapes.Text(area, text, ink, align, bold):
                x = area.left + (area.width / 2 if align == "center" else 0)
                most = max(2, int(2.4 * area.width))
                text = text if len(text) <= most else text[: most - 1] + "…"
                style: Any = small(align, "center", _ink(inks, ink)) | {
                    "size": size,
                    "zorder": order,
                }
                axes.text(x, area.top + 0.5, text, weight="bold" if bold else "normal", **style)
            case shapes.Dots(centres, diameter, ink):
                dots = EllipseCollection(diameter, diameter, 0, units="xy", offsets=centres)
                dots.set(offset_transform=axes.transData, facecolor=_ink(inks, ink), zorder=order)
                axes.add_collection(dots, autolim=False)
            case shapes.Line(points, ink, dashed):
                axes.plot(
                    *points.T, "--" if dashed else "-", c=_ink(inks, ink), lw=0.7, zorder=order
                )
    cells = [
        (Line2D([], [], c=_ink(inks, ink), ls="", marker="o"), k) for k, ink in shapes.CELLS.items()
    ]
    return cells + [
        (Line2D([], [], c=_ink(inks, ink), ls="--" if ink == shapes.WEAKENED else "-"), name)
        for name, ink in shapes.SYNAPSES.items()
    ]


def _ink(inks: Inks, ink: shapes.Ink | None) -> Any:
    if ink is None:
        return "none"
    return inks.numbered(ink) if isinstance(ink, int) else inks.tone(_DIAGRAM_INKS[ink])


def _named(bands: Sequence[Band]) -> tuple[list[float], list[str]]:
    """Ticks for bands that count from 0, on an axis that counts from 1."""
    return [band.middle + 0.5 for band in bands], [band.label for band in bands]


def column_names(chart: Chart) -> Sequence[str]:
    if isinstance(chart, Heat) and chart.values.size:
        return chart.columns
    return chart.categories if isinstance(chart, Plot) else ()


def name_columns(axes: Axes, names: Sequence[str]) -> None:
    """Names along x: wrapped if their words fit, or else slanted, upright or, at last, thinned."""
    pitch = _room(axes) / len(names)  # in letters
    if all(len(word) <= pitch - 1 for name in names for word in name.split()):
        axes.set_xticks(
            range(len(names)), [textwrap.fill(n, max(1, int(pitch) - 1)) for n in names]
        )
    elif pitch >= _SLANTED_PITCH:
        axes.set_xticks(range(len(names)), names, **_SLANTED)
    else:
        every = math.ceil(_LEAST_PITCH / pitch)
        size = _points(min(1, 0.5 * pitch * every))
        axes.set_xticks(range(0, len(names), every), names[::every], size=size, **_UPRIGHT)
