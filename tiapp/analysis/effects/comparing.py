"""Scores on one plot: a line or a set of bars for each part, beside the published figures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np

from tiapp.analysis.effects.boundaries import Boundaries, shared_boundaries
from tiapp.analysis.effects.counts import GROUP, Tally
from tiapp.analysis.effects.findings import (
    LIMITS,
    PERCENT,
    Finding,
    NotApplicable,
    Options,
    Overlay,
    PlotLayout,
    Scores,
    TableRow,
    Tallies,
    attempt,
    estimate,
    no_scores,
    phases_note,
    sample_note,
    split,
)
from tiapp.charts import Plot, Style, Trace
from tiapp.words import unique_labels

_MOST_MARKS = 70  # more levels than this are drawn as a line


@dataclass(frozen=True, eq=False)
class _Part:
    """One line, or one set of bars."""

    name: str
    n: int = 0
    rows: Sequence[TableRow] = ()
    reason: NotApplicable | None = None  # why it has no rows
    all_rejected: bool = False
    levels: Sequence[str] = ()  # its own, with or without a row
    boundaries: Boundaries | None = None


def compare(
    labelled: Tallies,
    options: Options,
    score: Callable[[Tally, Options], Scores],
    layout: PlotLayout,
    overlays: Callable[[Tally], Sequence[Overlay]] = lambda tally: (),
) -> Finding:
    """Each part's mean score at each level, on one plot, beside the published figures."""
    parts: list[_Part] = []
    scored: list[tuple[Tally, Scores]] = []
    found = {label: attempt(score, tally, options) for label, tally in labelled.items()}
    by_rank = any(isinstance(scores, Scores) and scores.by_rank for scores in found.values())
    for label, tally in labelled.items():
        if isinstance(scores := found[label], NotApplicable):
            parts += [_Part(name, reason=scores) for name, _ in split(label, tally, options)]
        else:
            named = scores.ranks if by_rank and scores.ranks else scores.levels
            scored.append((tally, replace(scores, levels=unique_labels(named))))
            parts += _parts(label, *scored[-1], options, layout)
    if not (rows := [row for part in parts for row in part.rows]):
        reasons = (part.reason for part in parts if part.reason)
        raise next(reasons, NotApplicable("Too few have a score at any one point."))

    places: dict[str, Any] = {}
    for _, scores in reversed(scored):
        places |= zip(scores.levels, scores.order or range(len(scores.levels)), strict=True)
    levels = sorted(dict.fromkeys(row.level for row in rows), key=places.__getitem__)
    x = places if layout.numeric else {level: place for place, level in enumerate(levels)}
    style = "line" if len(levels) > _MOST_MARKS else layout.style
    traces = []
    for part in parts:  # even an empty one, so that each keeps its colour
        name = f"{part.name} (n = {part.n:,})" if len(parts) > 1 else part.name
        marks = part.rows
        if style.startswith("line"):
            marks = _with_gaps(marks, part.levels if layout.numeric else levels, x)
        traces.append(_trace(name, marks, x, style))
    tallies = [tally for tally, _ in scored]
    offered = [o for tally in tallies for o in overlays(tally) if options.published]
    offered = [
        replace(o, values={k: o.values[k] for k in levels if k in o.values}) for o in offered
    ]
    published = list({(o.name, *o.values.items()): o for o in offered if o.values}.values())
    for name, overlay in zip(unique_labels(o.name for o in published), published, strict=True):
        if theirs := _published_rows(replace(overlay, name=name), levels, layout):
            rows += theirs
            traces.append(replace(_trace(name, theirs, x, "points"), published=True))

    rejected = [part.name for part in parts if part.all_rejected]
    absent = [part.name for part in parts if not (part.rows or part.all_rejected)]
    marked = shared_boundaries([p.boundaries for p in parts if p.boundaries and p.rows], traces)
    pooled = options.pool and GROUP not in (layout.across, *(options.by or ()))
    note = [
        sample_note(tallies, sum(part.n for part in parts), options.rejected or layout.everyone),
        phases_note(list(dict.fromkeys(p for _, scores in scored for p in scores.phases))),
        *dict.fromkeys(scores.remark for _, scores in scored),
        marked.remark,
        "Groups are pooled." if pooled and any(GROUP in t.swept for t in tallies) else "",
        f"All rejected: {', '.join(rejected)}." if rejected else "",
        f"Nothing to show for {', '.join(absent)}." if absent else "",
    ]
    plot = Plot(
        layout.title,
        layout.x_label + (", by rank (1 is best)" if by_rank else ""),
        layout.y_label,
        traces,
        categories=() if layout.numeric else levels,
        y_range=_y_range(traces, layout),
        levels={} if layout.chance is None else {"chance": layout.chance},
        bands=marked.phases,
        boundaries=marked.sessions,
        note=" ".join(filter(None, note)),
    )
    return Finding(plot, rows)


def _parts(
    label: str, tally: Tally, scores: Scores, options: Options, layout: PlotLayout
) -> Iterator[_Part]:
    counts = ~np.isnan(scores.values).all(axis=1)
    if not (options.rejected or layout.everyone):
        counts &= tally.passed
    for name, members in split(label, tally, options):
        if len(values := scores.values[members & counts]):
            rows = estimate(values, layout.kind).rows(repeat(name), scores.levels)
            least = max(1, layout.quorum * len(values))
            rows = [row for row in rows if (row.n or 0) >= least]
            marks = scores.boundaries(members & counts) if scores.boundaries else None
            yield _Part(name, len(values), rows, levels=scores.levels, boundaries=marks)
        else:
            reason = no_scores(tally, scores.values[members])
            yield _Part(name, reason=reason, all_rejected=not tally.passed[members].any())


def _published_rows(overlay: Overlay, levels: Sequence[str], layout: PlotLayout) -> list[TableRow]:
    rows, most = [], LIMITS[layout.kind][1]
    for level in (level for level in levels if level in overlay.values):
        value, margin = overlay.values[level], overlay.margins.get(level, np.nan)
        high = np.minimum(value + margin, most)
        rows.append(TableRow(overlay.name, level, None, value, value - margin, high, published=1))
    return rows


def _with_gaps(
    rows: Sequence[TableRow], levels: Sequence[str], x: Mapping[str, Any]
) -> list[TableRow]:
    """The rows, and an empty one for each level that they skip, so that a line breaks there."""
    known = {x[row.level] for row in rows}
    first, last = min(known, default=0), max(known, default=0)
    skipped = (level for level in levels if first < x[level] < last and x[level] not in known)
    return [*rows, *(TableRow("", level, 0, np.nan, np.nan, np.nan) for level in skipped)]


def _trace(name: str, rows: Sequence[TableRow], x: Mapping[str, Any], style: Style) -> Trace:
    marks = sorted((x[row.level], row.mean, row.low, row.high) for row in rows)
    at, mean, low, high = np.array(marks, float).reshape(-1, 4).T
    if np.isnan(low).all():
        return Trace(name, at, mean, style=style)
    return Trace(name, at, mean, low, high, style)


def _y_range(traces: Sequence[Trace], layout: PlotLayout) -> tuple[float, float] | None:
    """One of a few ranges, so that a plot keeps still as a slider moves. Bars start at 0."""
    if LIMITS[layout.kind] != PERCENT:
        return None
    drawn = np.concatenate([a for s in traces for a in (s.y, s.low, s.high) if a is not None])
    if layout.style != "bars":
        return (40 if np.nanmin(drawn) >= 40 else 0, 100)
    return (0, 50 if layout.kind == "share" and np.nanmax(drawn) <= 50 else 100)
