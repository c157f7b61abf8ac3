"""Where phases and sessions begin along a learning curve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tiapp.analysis.effects.timelines import Timelines
from tiapp.charts import Band, Trace, extent

_MOST_MARKS = 40  # more would hide the curve
_NEAR = 0.05  # the share of the axis within which the lines' marks count as one


@dataclass(frozen=True, eq=False)
class Boundaries:
    phases: Sequence[Band] = ()
    sessions: Sequence[float] = ()  # where each begins
    exact: bool = True  # they are the same for every agent

    @property
    def remark(self) -> str:
        marked = self.phases or self.sessions
        return "Boundaries are medians." if marked and not self.exact else ""


def boundaries_of(timelines: Timelines, names: Sequence[str]) -> Boundaries:
    """The median start of each phase and session that at least half of the runs reach."""
    if timelines.numbers_start_again:
        return Boundaries()
    phases, exact = _median_starts(timelines, "phase")
    stops = [*(start for start, _ in phases[1:]), np.inf]
    bands = [Band(names[k], start, stop) for (start, k), stop in zip(phases, stops, strict=False)]
    sessions, fixed = (
        _median_starts(timelines, "session") if timelines.has("session") else ([], True)
    )
    return Boundaries(bands, [start for start, _ in sessions], exact and fixed)


def _median_starts(timelines: Timelines, field: str) -> tuple[list[tuple[float, int]], bool]:
    """The start and the value of each span in turn, and whether every run agrees on them."""
    spans = timelines.spans(field)
    run, runs = spans["starts_run"].cumsum(), spans["starts_run"].sum()
    spans = spans[order := np.lexsort((run, spans[field]))]
    value, again = spans[field], np.arange(len(spans))
    first = np.r_[True, (np.diff(value) != 0) | (np.diff(run[order]) != 0)][: len(spans)]
    again -= np.maximum.accumulate(np.where(first, again, 0))  # earlier visits in the same run
    _, kind, sizes = np.unique(again * 2**32 + value, return_inverse=True, return_counts=True)
    common = np.flatnonzero(2 * sizes >= runs)
    if len(common) > 4 * _MOST_MARKS:
        return [], True
    trials = [(spans["trial"][kind == k], value[(kind == k).argmax()]) for k in common]
    starts = sorted((float(np.median(each)) - 0.5, int(k)) for each, k in trials)
    return starts, not any(np.ptp(each) for each, _ in trials)


def shared_boundaries(lines: Sequence[Boundaries], traces: Sequence[Trace]) -> Boundaries:
    """The boundaries within the traces' range, up to the first on which the lines disagree."""
    if not lines:
        return Boundaries()
    low, high = extent((trace.x for trace in traces), 0)
    near, exact = _NEAR * (high - low), all(line.exact for line in lines)
    bands: list[Band] = []
    for alike in zip(*(line.phases for line in lines), strict=False):
        start, stops = bands[-1].stop if bands else low, [min(b.stop, high) for b in alike]
        if len({band.label for band in alike}) > 1:
            break
        agreed = np.ptp(stops) <= near
        bands.append(Band(alike[0].label, start, float(np.median(stops)) if agreed else min(stops)))
        if not agreed:
            break
        exact &= not np.ptp(stops)
    if bands and bands[-1].stop < high:
        bands.append(Band("phases differ", bands[-1].stop, high))
    bands = [replace(band, start=max(band.start, low)) for band in bands if band.stop > low]
    bands = [band for band in bands if band.stop > band.start]
    sessions = []
    for starts in zip(*(line.sessions for line in lines), strict=False):
        if np.ptp(starts) > near:
            break
        exact &= not np.ptp(starts)
        sessions.append(float(np.median(starts)))
    sessions = [start for start in sessions if low < start < high]
    return Boundaries(
        bands if 1 < len(bands) <= _MOST_MARKS else (),
        sessions if len(sessions) <= _MOST_MARKS else (),
        bool(exact),
    )
