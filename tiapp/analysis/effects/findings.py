"""From each agent's scores to a chart: groups, intervals over agents, and the note beneath."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tiapp.analysis.effects.counts import Tally, ratio
from tiapp.charts import Chart, Plot, Style, Trace
from tiapp.errors import UserError, suggest
from tiapp.models import get_model, model_names
from tiapp.words import counted, unique_labels

Groups = Mapping[str, Tally]
ONLY_REJECTED = "Only rejected agents have a score. Count rejected agents to see it."
_Z = 1.959964
_MOST_MARKS = 70  # more levels than this are drawn as a line


class NotApplicable(UserError):
    """These data cannot show the effect. The message says why."""


@dataclass(frozen=True)
class Options:
    rejected: bool = False  # count the agents that missed a criterion
    phases: Sequence[str] | None = None  # None for the tests
    by: Sequence[str] | None = None  # columns of `agents` to split by; None for the model
    published: bool = True
    across: Sequence[str] | None = None  # the swept keys that a sweep's charts show
    score: str | None = None  # and the score; see `SCORES`


@dataclass(frozen=True, eq=False)
class Scores:
    """`values[agent, level]`, NaN where an agent has none."""

    levels: Sequence[str]
    values: np.ndarray
    phases: Sequence[str] = ()
    order: Sequence[Any] | None = None  # each level's place, where groups may differ in levels
    remark: str = ""


class TableRow(NamedTuple):
    group: str
    level: str
    n: int | None
    mean: float
    low: float
    high: float
    published: int = 0


@dataclass(frozen=True, eq=False)
class Estimate:
    """For each level: how many agents, their mean, and its 95% interval."""

    n: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def rows(self, groups: Iterable[str], levels: Iterable[str]) -> list[TableRow]:
        numbers = (array.tolist() for array in (self.n, self.mean, self.low, self.high))
        return list(map(TableRow, groups, levels, *numbers))


@dataclass(frozen=True, eq=False)
class Overlay:
    """Published figures by level, with the half-width of their 95% intervals if known."""

    name: str
    values: Mapping[str, float]
    margins: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Finding:
    chart: Chart
    rows: Sequence[TableRow]

    def __repr__(self) -> str:
        return f"<Finding “{self.chart.title}”: see .table, .chart>"

    @property
    def table(self) -> pd.DataFrame:
        """A row for each group and level, with its n, mean and 95% interval."""
        return pd.DataFrame(self.rows, columns=TableRow._fields).astype({"n": "Int64"})


@dataclass(frozen=True)
class Layout:
    title: str
    x_label: str
    y_label: str
    style: Style = "line-points"
    kind: Literal["percent", "share", "number"] = "percent"  # a share's scores are 0 or 100
    chance: float | None = None
    everyone: bool = False  # rejected agents always count
    numeric: bool = False  # `order` places the levels on a number line
    quorum: float = 0  # the share of a group that must have a score for a level to be shown


def estimate(values: np.ndarray, kind: str = "percent") -> Estimate:
    """Student's interval for each column's mean, or Wilson's for a share of the agents."""
    known = ~np.isnan(values)
    n = known.sum(axis=0)
    mean = ratio(np.where(known, values, 0).sum(axis=0), n)
    if kind == "share":
        share, weight = mean / 100, n + _Z**2
        centre = 100 * (n * share + _Z**2 / 2) / weight
        margin = 100 * _Z * np.sqrt(n * share * (1 - share) + _Z**2 / 4) / weight
    else:
        squares = (np.where(known, values - mean, 0) ** 2).sum(axis=0)
        centre = mean
        margin = stdtrit(np.maximum(n - 1, 1), 0.975) * np.sqrt(ratio(squares, n * (n - 1)))
    least, most = (-np.inf, np.inf) if kind == "number" else (0, 100)
    return Estimate(
        n, mean, np.clip(centre - margin, least, mean), np.clip(centre + margin, mean, most)
    )


def distinct(tally: Tally, key: str) -> tuple[np.ndarray, list[str]]:
    """Each agent's value of a column as a code, and the values as text, in order."""
    if key not in tally.agents:
        raise UserError(f"The agents have no “{key}”. {suggest(key, tally.agents.columns)}")
    codes, values = pd.factorize(tally.agents[key], sort=True, use_na_sentinel=False)
    return codes, unique_labels(worded(tally, key, value) for value in values)


def worded(tally: Tally, key: str, value: Any) -> str:
    """A value of one of the agents' columns, as a plot or a table shows it."""
    if pd.isna(value):
        return "none"
    if key in tally.switches:
        return "yes" if value else "no"
    if key == "model" and value in model_names():
        return get_model(value).title
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def split(label: str, tally: Tally, by: Sequence[str] | None) -> Iterator[tuple[str, np.ndarray]]:
    """The name and the agents of each part of a group. A key that it lacks leaves it whole."""
    if by is None:
        by = ["model"] if "model" in tally.agents and tally.agents["model"].nunique() > 1 else []
    keys = [key for key in by if key in tally.agents]
    if not keys:
        yield label or _own_name(tally), np.ones(len(tally.agents), bool)
        return
    columns = {key: distinct(tally, key) for key in keys}
    part = np.zeros(len(tally.agents), np.int64)
    for codes, values in columns.values():
        part = part * len(values) + codes
    firsts = np.unique(part, return_index=True)[1]
    for first in firsts:
        words = [
            _part_name(tally, k, values[codes[first]]) for k, (codes, values) in columns.items()
        ]
        yield ", ".join(filter(None, [label, *words])), part == part[first]


def _part_name(tally: Tally, key: str, value: str) -> str:
    if key == "passed":
        return "passed" if value == "1" else "rejected"
    title = tally.noun if key == "agent" else tally.swept.get(key, key)
    if key == "model":
        return value
    return f"{title}: {value}" if key in tally.switches else f"{title} {value}"


def _own_name(tally: Tally) -> str:
    models = tally.agents["model"].unique() if "model" in tally.agents else []
    return worded(tally, "model", models[0]) if len(models) == 1 else f"{tally.noun}s"


def sample_note(tallies: Sequence[Tally], n: int, everyone: bool) -> str:
    """The sentence that gives n, and says whether rejected agents count."""
    nouns = {tally.noun for tally in tallies}
    text = f"n = {counted(n, nouns.pop()) if len(nouns) == 1 else f'{n:,} in all'}"
    if not any(tally.judged for tally in tallies):
        return f"{text}; no criterion."
    if not (rejected := sum(int((~tally.passed).sum()) for tally in tallies)):
        return f"{text}; none was rejected."
    if everyone:
        return f"{text}; rejected agents count."
    return f"{text}; {rejected:,} rejected left out."


def phases_note(phases: Sequence[str]) -> str:
    shown = [*phases[:2], "…", phases[-1]] if len(phases) > 4 else phases
    return f"Phase{'s' if len(phases) > 1 else ''}: {', '.join(shown)}." if phases else ""


def no_scores(tally: Tally, values: np.ndarray) -> NotApplicable:
    """Why no agent that counts has one of these scores."""
    if np.isnan(values).all():
        return NotApplicable(f"No {tally.noun} has a score for this.")
    return NotApplicable(ONLY_REJECTED)


@dataclass(frozen=True, eq=False)
class _Part:
    """One line, or one set of bars."""

    name: str
    n: int = 0
    rows: Sequence[TableRow] = ()
    reason: NotApplicable | None = None  # why it has no rows
    all_rejected: bool = False
    levels: Sequence[str] = ()  # its own, with or without a row


def compare(
    groups: Groups,
    options: Options,
    score: Callable[[Tally, Options], Scores],
    layout: Layout,
    overlays: Callable[[Tally], Sequence[Overlay]] = lambda tally: (),
) -> Finding:
    """Every group's mean score at each level, on one plot, beside the published figures."""
    parts: list[_Part] = []
    scored: list[tuple[Tally, Scores]] = []
    for label, tally in groups.items():
        try:
            scores = score(tally, options)
        except NotApplicable as reason:
            parts += [_Part(name, reason=reason) for name, _ in split(label, tally, options.by)]
        else:
            scored.append((tally, replace(scores, levels=unique_labels(scores.levels))))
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
    published = list({(o.name, *o.values.items()): o for o in offered}.values())
    for name, overlay in zip(unique_labels(o.name for o in published), published, strict=True):
        if theirs := _published_rows(replace(overlay, name=name), levels, layout):
            rows += theirs
            traces.append(replace(_trace(name, theirs, x, "points"), published=True))

    rejected = [part.name for part in parts if part.all_rejected]
    absent = [part.name for part in parts if not (part.rows or part.all_rejected)]
    note = [
        sample_note(tallies, sum(part.n for part in parts), options.rejected or layout.everyone),
        phases_note(list(dict.fromkeys(p for _, scores in scored for p in scores.phases))),
        *dict.fromkeys(scores.remark for _, scores in scored),
        f"All rejected: {', '.join(rejected)}." if rejected else "",
        f"Nothing to show for {', '.join(absent)}." if absent else "",
    ]
    plot = Plot(
        layout.title,
        layout.x_label,
        layout.y_label,
        traces,
        categories=() if layout.numeric else levels,
        y_range=_y_range(traces, layout),
        levels={} if layout.chance is None else {"chance": layout.chance},
        note=" ".join(filter(None, note)),
    )
    return Finding(plot, rows)


def _parts(
    label: str, tally: Tally, scores: Scores, options: Options, layout: Layout
) -> Iterator[_Part]:
    counts = ~np.isnan(scores.values).all(axis=1)
    if not (options.rejected or layout.everyone):
        counts &= tally.passed
    for name, members in split(label, tally, options.by):
        if len(values := scores.values[members & counts]):
            rows = estimate(values, layout.kind).rows(repeat(name), scores.levels)
            least = max(1, layout.quorum * len(values))
            rows = [row for row in rows if (row.n or 0) >= least]
            yield _Part(name, len(values), rows, levels=scores.levels)
        else:
            reason = no_scores(tally, scores.values[members])
            yield _Part(name, reason=reason, all_rejected=not tally.passed[members].any())


def _published_rows(overlay: Overlay, levels: Sequence[str], layout: Layout) -> list[TableRow]:
    rows, most = [], np.inf if layout.kind == "number" else 100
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


def _y_range(traces: Sequence[Trace], layout: Layout) -> tuple[float, float] | None:
    """One of a few ranges, so that a plot keeps still as a slider moves. Bars start at 0."""
    if layout.kind == "number":
        return None
    drawn = np.concatenate([a for s in traces for a in (s.y, s.low, s.high) if a is not None])
    if layout.style != "bars":
        return (40 if np.nanmin(drawn) >= 40 else 0, 100)
    return (0, 50 if layout.kind == "share" and np.nanmax(drawn) <= 50 else 100)
