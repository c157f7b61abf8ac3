"""Charts as SVG, by matplotlib, with no display."""

import io
import textwrap
from itertools import cycle

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from tiapp.charts import Chart, Plot, Raster, Trace

_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#4aa8dd")
_INK, _MUTED, _FAINT = "#1b2230", "#5d6778", "#eef1f5"
_STYLE = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "tiapp",  # the same chart gives the same bytes
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color", "axes.labelcolor"), _MUTED),
}


def svg(chart: Chart) -> str:
    """An <svg> element, without the chart's title or note."""
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure((5.6, 3.5), dpi=240, layout="constrained")
        axes = figure.subplots()
        if isinstance(chart, Raster):
            _raster(axes, chart)
        else:
            assert isinstance(chart, Plot)  # no reproduction has a heat map
            _plot(axes, chart)
            wide = max(len(trace.name) for trace in chart.traces) > 24
            figure.legend(loc="outside lower center", ncols=2 if wide else 3 + 2 * _by_item(chart))
        buffer = io.StringIO()
        figure.savefig(
            buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return "<svg" + buffer.getvalue().partition("<svg")[2]


def _by_item(plot: Plot) -> bool:
    return all(trace.item is not None for trace in plot.traces)


def _plot(axes: Axes, plot: Plot) -> None:
    bars = [trace for trace in plot.traces if trace.style == "bars"]
    colours, markers = cycle(_COLOURS), cycle("Do^s")
    for trace in plot.traces:
        x, spread = np.asarray(trace.x, float), _spread(trace)
        if trace.published:
            marker = next(markers)
            face = _INK if marker == "D" else "white"
            style = {
                "fmt": marker,
                "color": _INK,
                "mfc": face,
                "ms": 5,
                "lw": 0.8,
                "zorder": 4,
                "clip_on": False,
            }
            x = x + 0.25 * (spread is not None)  # clear of our own whiskers
            axes.errorbar(x, trace.y, spread, label=trace.name, **style)  # type: ignore[arg-type]
        elif trace.style == "bars":
            width = 0.8 / len(bars)
            x = x - 0.4 + width * (bars.index(trace) + 0.5)
            whiskers = {"ecolor": _INK, "lw": 1}
            axes.bar(
                x,
                trace.y,
                width,
                yerr=spread,
                color=next(colours),
                label=trace.name,
                error_kw=whiskers,
            )
        else:
            marked = trace.alone().tolist() if trace.style == "line" else [True] * len(x)
            shape = ("o" if any(marked) else "") + ("" if trace.style == "points" else "-")
            axes.errorbar(
                x,
                trace.y,
                spread,
                fmt=shape,
                markevery=marked,
                color=next(colours),
                ms=4,
                label=trace.name,
            )
    for label, level in plot.levels.items():
        axes.axhline(level, color=_MUTED, lw=0.8, ls="--")
        axes.text(
            1.005,
            level,
            label,
            transform=axes.get_yaxis_transform(),
            color=_MUTED,
            va="center",
            size=8,
        )
    for index, band in enumerate(plot.bands):
        axes.axvspan(band.start, band.stop, color=_FAINT, alpha=index % 2, lw=0)
        middle = (band.start + band.stop) / 2
        axes.text(
            middle,
            1.01,
            band.label,
            transform=axes.get_xaxis_transform(),
            color=_MUTED,
            ha="center",
            size=7,
        )
    if plot.categories:
        room = 66 // len(plot.categories)
        if max(len(word) for name in plot.categories for word in name.split()) > room:
            axes.set_xticks(range(len(plot.categories)), plot.categories, rotation=30, ha="right")
        else:
            axes.set_xticks(
                range(len(plot.categories)), [textwrap.fill(name, room) for name in plot.categories]
            )
    if plot.y_range:
        low, high = plot.y_range
        axes.set_ylim(low, high + 0.03 * (high - low))
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
    axes.grid(axis="y", color=_FAINT)


def _spread(trace: Trace) -> np.ndarray | None:
    if trace.low is None or trace.high is None:
        return None
    return np.abs(np.array([trace.low, trace.high], float) - np.asarray(trace.y, float))


def _raster(axes: Axes, raster: Raster) -> None:
    steps, neurons = raster.firing.shape
    shades = ListedColormap(["white", _INK, _COLOURS[1]])
    extent = (0.5, neurons + 0.5, steps + 0.5, 0.5)
    axes.imshow(
        raster.firing, shades, vmin=0, vmax=2, aspect="auto", extent=extent, interpolation="nearest"
    )
    middles = [(period.start + period.stop + 1) / 2 for period in raster.periods]
    axes.set_yticks(middles, [period.label for period in raster.periods])
    for period in raster.periods[1:]:
        axes.axhline(period.start + 0.5, color=_MUTED, lw=0.5)
    axes.set(xlabel="Neuron (orange: driven by input)", ylabel="Step")
