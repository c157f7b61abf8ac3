"""Draws charts with matplotlib, which needs no display."""

import io
import math
import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Patch
from matplotlib.ticker import MaxNLocator

from tiapp.charts import Band, Chart, Diagram, Heat, Marks, Plot, Raster
from tiapp.charts import diagram_layout as shapes
from tiapp.charts.style import PALETTE, SPIKES, is_pale, ramp
from tiapp.errors import UserError
from tiapp.files import replacing

Legend = list[tuple[Any, str]]  # each entry's artist and name

_SIZE = (5.6, 3.3)  # inches, without the legend and the note
_LETTERS = 70  # of a tick's size, that fit along the x axis
_MOST_TICKS, _MOST_ENTRIES = 30, 64
_MARKERS = "os^D*hpP"  # the window's shapes, in the same order
_SLANTED: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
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
# Each format without its date, so that the same chart gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "png": {},
    "pdf": {"CreationDate": None},
}
_STYLE: Any = {
    "svg.fonttype": "none",  # text stays text
    "pdf.fonttype": 42,
    "svg.hashsalt": "tiapp",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color", "axes.labelcolor"), _MUTED),
}


def save(chart: Chart, path: Path) -> None:
    if (kind := path.suffix.lower()[1:]) not in _METADATA:
        raise UserError(f"Cannot save a chart as {path}. End the name in .svg, .png or .pdf.")
    with replacing(path) as scratch:
        scratch.write_bytes(_render(chart, kind))


def svg(chart: Chart) -> str:
    """The chart as an <svg> element."""
    return "<svg" + _render(chart, "svg").decode().partition("<svg")[2]


def plot(chart: Chart, axes: Axes | None) -> Axes:
    with rc_context(_STYLE):
        if axes is None:
            from matplotlib import pyplot  # which chooses a display

            return _fill(pyplot.figure(figsize=_SIZE, layout="constrained"), chart)
        if legend := _draw(axes, chart):
            axes.legend(*zip(*legend, strict=True))
        return axes


def _render(chart: Chart, kind: str) -> bytes:
    with rc_context(_STYLE):
        figure, buffer = Figure(_SIZE, dpi=240, layout="constrained"), io.BytesIO()
        _fill(figure, chart)
        figure.savefig(buffer, format=kind, metadata=_METADATA[kind], bbox_inches="tight")
    return buffer.getvalue()


def _fill(figure: Figure, chart: Chart) -> Axes:
    """Draw the chart, with its legend and note beneath. The figure grows to make room for them."""
    axes = figure.subplots()
    note = textwrap.wrap(chart.note, 95)
    legend = _draw(axes, chart)
    columns = max(1, 76 // max((len(name) + 5 for _, name in legend), default=1))
    note_height = 0.15 * len(note)  # inches
    foot = note_height + (0.1 + 0.2 * math.ceil(len(legend) / columns) if legend else 0)
    figure.set_figheight(height := _SIZE[1] + foot)
    figure.set_layout_engine("constrained", rect=(0, foot / height, 1, _SIZE[1] / height))
    figure.text(0.01, 0.005, "\n".join(note), **_small("left", "bottom"))
    if legend:
        place: Any = {"loc": "lower center", "bbox_to_anchor": (0.5, note_height / height)}
        figure.legend(*zip(*legend, strict=True), ncols=columns, **place)
    return axes


def _draw(axes: Axes, chart: Chart) -> Legend:
    banded = isinstance(chart, Plot) and chart.bands
    axes.set_title(textwrap.fill(chart.title, 60), loc="left", size=10, pad=16 if banded else 8)
    if isinstance(chart, Raster):
        return _raster(axes, chart)
    if isinstance(chart, Diagram):
        return _diagram(axes, chart)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    return _heat(axes, chart) if isinstance(chart, Heat) else _plot(axes, chart)


def _plot(axes: Axes, plot: Plot) -> Legend:
    artists = {marks: _marks(axes, marks, plot.bar_width) for marks in plot.marks}
    for label, level in plot.levels.items():
        axes.axhline(level, color=_MUTED, lw=0.8, ls="--")
        place = axes.get_yaxis_transform()
        axes.text(1.005, level, label, transform=place, **_small("left", "center"))
    for x, y, label in plot.labels:
        axes.annotate(
            label, (x, y), (0, 5), textcoords="offset points", **_small("center", "bottom")
        )
    for index, band in enumerate(plot.bands):
        axes.axvspan(band.start, band.stop, color=_FAINT, alpha=index % 2, lw=0, zorder=0)
        place = axes.get_xaxis_transform()
        axes.text(band.middle, 1.01, band.label, transform=place, **_small("center", "bottom"))
    if plot.categories:
        _name_columns(axes, plot.categories)
    else:
        axes.locator_params(axis="x", integer=plot.whole_x, steps=[1, 2, 5, 10])
    axes.set(xlim=plot.x_limits(), ylim=plot.y_limits())
    axes.grid(axis="y", color=_FAINT)
    legend = [(artists[marks], marks.trace.name) for marks in plot.legend()]
    if len(legend) > _MOST_ENTRIES:
        legend[_MOST_ENTRIES:] = [(Patch(visible=False), "…")]
    return legend


def _marks(axes: Axes, marks: Marks, bar_width: float) -> Any:
    """Draw one trace, and return what stands for it in a legend."""
    trace, x, y = marks.trace, marks.x, marks.y
    colour = _INK if marks.colour is None else PALETTE[marks.colour % len(PALETTE)]
    if trace.low is not None and trace.high is not None:
        low, high, shown = np.array(trace.low, float), np.array(trace.high, float), trace.marked()
        ink = _INK if trace.style == "bars" else colour
        axes.vlines(x[shown], low[shown], high[shown], ink, lw=1)
        if trace.style == "line":
            axes.fill_between(x, low, high, np.isfinite(y).tolist(), fc=colour, alpha=0.16)
    if trace.style == "bars":
        opacity = 0.3 if trace.published else 1
        axes.bar(x[trace.marked()], y[trace.marked()], bar_width, color=colour, alpha=opacity)
        return Patch(color=colour, alpha=opacity)
    return axes.plot(
        x,
        y,
        color=colour,
        linestyle="none" if trace.style == "points" else "--" if trace.published else "-",
        marker=_MARKERS[marks.shape] if trace.marked().any() else "none",
        markevery=trace.marked().tolist(),
        markersize=8 if _MARKERS[marks.shape] == "*" else 5,
        markerfacecolor="white" if trace.published else colour,
        clip_on=trace.style == "line",  # a marker at the edge of the range shows whole
        in_layout=False,
        zorder=4 if trace.published else 3,
    )[0]


def _heat(axes: Axes, heat: Heat) -> Legend:
    if not heat.values.size:
        return []
    (low, high), (rows, columns) = heat.limits(), heat.values.shape
    shades = LinearSegmentedColormap.from_list("", ramp(heat.diverging))
    image = axes.imshow(heat.values, shades, vmin=low, vmax=high, aspect="auto")
    image.set_interpolation("nearest")
    axes.figure.colorbar(image, ax=axes, label=heat.value_label).ax.spines[:].set_visible(False)
    axes.spines[:].set_visible(False)
    _name_columns(axes, heat.columns)
    every = math.ceil(rows / 20)
    axes.set_yticks(range(0, rows, every), heat.rows[::every])
    widest = max(len(heat.text(value)) for value in (low, high))
    if every == 1 and (widest + 1) * columns <= 0.8 * _LETTERS:
        for row, column in np.argwhere(np.isfinite(heat.values)):
            value = heat.values[row, column]
            ink = _INK if is_pale(*shades(image.norm(value))[:3]) else "white"
            axes.text(column, row, heat.text(value), **_small("center", "center", ink))
    return []


def _raster(axes: Axes, raster: Raster) -> Legend:
    """Neurons run across and time down. Each spike is outlined, so that none is too thin to see."""
    steps, neurons = raster.firing.shape
    inks = [PALETTE[index] for index in SPIKES.values()]
    across, down = np.arange(neurons + 1) + 0.5, np.arange(steps + 1) + 0.5
    if raster.firing.any():
        spikes, shades = np.ma.masked_equal(raster.firing, 0), ListedColormap(inks[::-1])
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
    axes.set_xticks(*_named(blocks), minor=True, size=7, **_SLANTED)
    if raster.periods:
        axes.secondary_yaxis("right").set_ticks(*_named(raster.periods))
    for period in raster.periods[1:]:
        axes.axhline(period.start + 0.5, color=_MUTED, lw=0.5)
    axes.set(xlabel="Neuron", ylabel="Time step")
    return [(Patch(color=ink), name) for ink, name in zip(inks, SPIKES, strict=True)]


def _diagram(axes: Axes, diagram: Diagram) -> Legend:
    width, height = _DIAGRAM_SIZE
    axes.set(xlim=(0, width), ylim=(height, -2.4), aspect="equal", anchor="W")
    axes.set_axis_off()
    axes.text(0, -2.4, textwrap.fill(diagram.caption, 95), va="top", color=_INK, size=7)
    for order, shape in enumerate(shapes.Layout(diagram, width, height).shapes):
        match shape:
            case shapes.Box(area, fill, outline):
                corners = f"round,pad=0,rounding_size={min(0.3, area.height / 2, area.width / 2)}"
                box = FancyBboxPatch(area[:2], area.width, area.height, corners, zorder=order)
                box.set(facecolor=_ink(fill), edgecolor=_ink(outline), linewidth=0.7)
                axes.add_patch(box)
            case shapes.Text(area, text, ink, align, bold):
                x = area.left + (area.width / 2 if align == "center" else 0)
                letters = max(2, int(2.4 * area.width))
                text = text if len(text) <= letters else text[: letters - 1] + "…"
                style: Any = _small(align, "center", _ink(ink)) | {"size": 6.5, "zorder": order}
                axes.text(x, area.top + 0.5, text, weight="bold" if bold else "normal", **style)
            case shapes.Dots(centres, diameter, ink):
                dots = EllipseCollection(diameter, diameter, 0, units="xy", offsets=centres)
                dots.set(offset_transform=axes.transData, facecolor=_ink(ink), zorder=order)
                axes.add_collection(dots, autolim=False)
            case shapes.Line(points, ink, dashed):
                axes.plot(*points.T, "--" if dashed else "-", c=_ink(ink), lw=0.7, zorder=order)
    cells = [(Line2D([], [], c=_ink(ink), ls="", marker="o"), k) for k, ink in shapes.CELLS.items()]
    return cells + [
        (Line2D([], [], c=_ink(ink), ls="--" if ink == shapes.WEAKENED else "-"), name)
        for name, ink in shapes.SYNAPSES.items()
    ]


def _ink(ink: shapes.Ink | None) -> str:
    if ink is None:
        return "none"
    return PALETTE[ink] if isinstance(ink, int) else _DIAGRAM_INKS[ink]


def _named(bands: Sequence[Band]) -> tuple[list[float], list[str]]:
    """Ticks for bands that count from 0, on an axis that counts from 1."""
    return [band.middle + 0.5 for band in bands], [band.label for band in bands]


def _name_columns(axes: Axes, names: Sequence[str]) -> None:
    """Names along x: wrapped if their words fit, slanted if not, and thinned if very many."""
    places = range(0, len(names), math.ceil(len(names) / _MOST_TICKS))
    shown, room = names[:: places.step], _LETTERS // len(places) - 1
    if any(len(word) > room for name in shown for word in name.split()):
        axes.set_xticks(places, shown, **_SLANTED)
    else:
        axes.set_xticks(places, [textwrap.fill(name, room) for name in shown])


def _small(across: str, down: str, colour: str = _MUTED) -> dict[str, Any]:
    return {"ha": across, "va": down, "color": colour, "size": 8}
