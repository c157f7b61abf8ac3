"""Values over trials: the model's variables, and how often it is right."""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import numpy as np

from tiapp import charts
from tiapp.charts import Band, Plot, Style, Trace
from tiapp.gui.charts import ChartGrid, LivePlot
from tiapp.gui.charts.values import extremes
from tiapp.gui.state.scene import Run, Scene, brief

_RECENT = 20  # trials in a running mean
_FIRST_EXTENT = 40  # trials
_LISTS_SHOWN = 4
_MOST_SCANNED = 1_000_000  # values; of more, the extremes are those of an even sample
_WORDY_BANDS = 5  # a band's label is shortened unless so many such bands would fill the plot
_POINTS = 320  # in a curve, at most


@dataclass(eq=False)
class Curves:
    """One plot's values for the whole run, `values[trial - 1, curve]`."""

    title: str
    label: str
    names: tuple[str, ...]
    values: np.ndarray
    per_item: bool = False
    y_range: tuple[float, float] | None = None
    _plots: dict[tuple[int, int], LivePlot] = field(default_factory=dict)  # by span

    def plot(self, run: Run, trial: int) -> LivePlot:
        """The plot as it stands after `trial`."""
        span = _span(run, trial)
        if span not in self._plots:
            self._plots[span] = self._plot(run, *span)
        plot = self._plots[span]
        latest = self.values[trial - 1] if trial else plot.latest
        return replace(plot, now=trial, latest=latest, unthinned=partial(self._whole, run, trial))

    def _plot(self, run: Run, start: int, stop: int) -> LivePlot:
        lists = run.changes("list")
        breaks = lists[(start < lists) & (lists < stop)].tolist() if self.per_item else []
        x, y = _thinned(self.values, [start, *breaks, stop])
        errors = run.error_trials
        return LivePlot(
            self.title + _lists_shown(run, start, stop),
            "Trial",
            self.label,
            self._traces(run, x, y),
            y_range=self.y_range or charts.extent([y.ravel()], 0.03),
            bands=_bands(run, start, stop),
            x_range=(start, stop),
            errors=errors[(start < errors) & (errors <= stop)],
            items=self.names if self.per_item else (),
            now=0,
            latest=np.full(len(self.names), np.nan),
            unthinned=partial(Plot, self.title, "Trial", self.label, ()),
        )

    def _has_gaps(self, run: Run) -> bool:
        """Whether values come and go, as one for only the items on the board does."""
        known = np.isfinite(self.values[:2000])
        lost = np.flatnonzero((known[:-1] & ~known[1:]).any(axis=1)) + 1
        return self.per_item and not np.isin(lost, run.changes("list")).all()

    def _traces(self, run: Run, x: np.ndarray, y: np.ndarray) -> list[Trace]:
        style: Style = "points" if self._has_gaps(run) else "line"
        return [
            Trace(name, x, y[:, k], style=style, item=k if self.per_item else None)
            for k, name in enumerate(self.names)
        ]

    def _whole(self, run: Run, trial: int) -> Plot:
        traces = self._traces(run, np.arange(1, trial + 1), self.values[:trial])
        return Plot(
            self.title, "Trial", self.label, traces, items=self.names if self.per_item else ()
        )


def _span(run: Run, trial: int) -> tuple[int, int]:
    """The ends of the axis, which is mostly still: it doubles as the run grows.

    Values start afresh with each list, so a run of many lists is shown a few lists at a time.
    """
    starts = np.r_[0, run.changes("list")]
    if len(starts) > _LISTS_SHOWN:
        usual_length = starts[_LISTS_SHOWN] / _LISTS_SHOWN
        edges = np.r_[starts[:: max(_LISTS_SHOWN, int(_FIRST_EXTENT / usual_length))], run.length]
        page = np.searchsorted(edges, max(trial, 1))
        return int(edges[page - 1]), int(edges[page])
    doubled = _FIRST_EXTENT * 2 ** (max(trial - 1, 0) // _FIRST_EXTENT).bit_length()
    return 0, min(doubled, run.extent)


def _lists_shown(run: Run, start: int, stop: int) -> str:
    """An end for the title, if `_span` leaves lists out."""
    if len(run.changes("list")) < _LISTS_SHOWN:
        return ""
    lists = run.history.trials["list"][start:stop]
    first, last = lists.min(), lists.max()
    return f", list {first:,}" if first == last else f", lists {first:,} to {last:,}"


def _bands(run: Run, start: int, stop: int) -> list[Band]:
    narrow = (stop - start) / _WORDY_BANDS
    bands = [
        replace(band, label=brief(band.label)) if band.stop - band.start < narrow else band
        for band in run.bands
        if start < band.stop and band.start < stop
    ]
    return bands or [Band("", start, stop)]


def _thinned(values: np.ndarray, edges: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Every trial or, of too many, both extremes of each short stretch, with a gap at each edge."""
    extent = edges[-1] - edges[0]
    stride = 1 + extent * values.shape[1] // _MOST_SCANNED
    stretch = math.ceil(2 * extent / (stride * _POINTS)) if extent > _POINTS else 1
    gap = np.full((1, values.shape[1]), np.nan)
    xs: list[np.ndarray] = []
    ys: list[np.ndarray] = []
    for start, stop in pairwise(edges):
        part = np.ascontiguousarray(values[start:stop:stride])
        x, y = extremes(start + 1 + stride * np.arange(len(part)), part, stretch)
        xs += [np.array([start]), x]
        ys += [gap, y]
    return np.concatenate(xs[1:]), np.concatenate(ys[1:])


def variable_curves(run: Run) -> list[Curves]:
    return [
        Curves(
            f"{variable.label} by trial",
            variable.label,
            run.names if variable.per_item else (variable.label,),
            run.history.observed[:, index, : None if variable.per_item else 1],
            variable.per_item,
        )
        for index, variable in enumerate(run.model.variables)
        if variable.plotted
    ]


def accuracy_curves(run: Run) -> list[Curves]:
    """How often the choice was right and, for a real subject, what the model expected."""
    trials, expected = run.history.trials, run.expected
    scored = trials["answer"] >= 0
    right = {"The subject" if run.replayed else "Right": _recent_mean(~run.wrong, scored)}
    if run.replayed and len(expected):
        chance = np.nansum(expected * (trials["board"] == trials["answer"][:, None]), axis=1)
        right["The model expected"] = _recent_mean(chance, scored)
    title = f"Right answers in the last {_RECENT} trials"
    values = 100 * np.column_stack(list(right.values()))
    curves = [Curves(title, "Right (%)", tuple(right), values, y_range=(0, 100))]
    if run.replayed and len(expected):
        given = 100 * expected[np.arange(len(trials)), trials["position"], None]
        title = "The chance that the model gave to the subject's choice"
        curves.append(Curves(title, "Chance (%)", ("Chance",), given, y_range=(0, 100)))
    return curves


def _recent_mean(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    sums = np.cumsum([values * counted, counted], axis=1, dtype=float)
    sums[:, _RECENT:] -= sums[:, :-_RECENT].copy()
    return np.divide(sums[0], sums[1], out=np.full(len(values), np.nan), where=sums[1] > 0)


class VariablesView(ChartGrid):
    """Each of the model's plotted variables, with phases as bands and errors as ticks."""

    def __init__(self, side_by_side: bool = False) -> None:
        super().__init__(least_width=200 if side_by_side else 10_000, least_height=130)
        self._run: Run | None = None
        self._curves: list[Curves] = []

    def curves(self, run: Run) -> list[Curves]:
        return variable_curves(run)

    def show_scene(self, scene: Scene) -> None:
        run = scene.run
        if run is not self._run:
            self._run, self._curves = run, self.curves(run)
        plots = [curves.plot(run, scene.learned) for curves in self._curves]
        self.set_charts(plots, run.looks)


class AccuracyView(VariablesView):
    def curves(self, run: Run) -> list[Curves]:
        return accuracy_curves(run)
