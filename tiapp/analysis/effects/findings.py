"""What every effect is made of: options, each agent's scores, intervals, and a chart's note."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tiapp.analysis.effects.boundaries import Boundaries
from tiapp.analysis.effects.counts import GROUP, Tally, ratio
from tiapp.charts import Chart, Style
from tiapp.errors import UserError, suggest
from tiapp.models import get_model, model_names
from tiapp.words import counted, unique_labels

Tallies = Mapping[str, Tally]  # those on one plot, by label
Kind = Literal["percent", "share", "count", "number"]  # a share's scores are 0 or 100
PERCENT = 0, 100
LIMITS = {"percent": PERCENT, "share": PERCENT, "count": (0, np.inf), "number": (-np.inf, np.inf)}
ONLY_REJECTED = "Only rejected agents have a score. Count rejected agents to see it."
HALF_REMAIN = "A curve ends once over half have finished."
_Z = 1.959964


class NotApplicable(UserError):
    """These data cannot show the effect. The message says why."""


@dataclass(frozen=True)
class Options:
    rejected: bool = False  # count the agents that missed a criterion
    phases: Sequence[str] | None = None  # None for the tests
    by: Sequence[str] | None = None  # columns of `agents` to split by; None for the model
    published: bool = True
    across: Sequence[str] | None = None  # the swept keys that a sweep's charts show
    score: str | None = None  # the one of `SCORES` that they show
    pool: bool = False  # draw the groups as one
    align: str | None = None  # the phase, or one of `ALIGNMENTS`, from which trials are counted


@dataclass(frozen=True, eq=False)
class Scores:
    """Each agent's score at each level, which is a point along x. NaN stands for no score."""

    levels: Sequence[str]
    values: np.ndarray
    phases: Sequence[str] = ()
    order: Sequence[Any] | None = None  # each level's place, where groups may differ in levels
    remark: str = ""
    ranks: Sequence[str] | None = None  # the levels by rank, where they stand for items
    boundaries: Callable[[np.ndarray], Boundaries] | None = None  # for a mask of the agents

    @property
    def by_rank(self) -> bool:
        return self.ranks is not None and list(self.levels) == list(self.ranks)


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
class PlotLayout:
    title: str
    x_label: str
    y_label: str
    style: Style = "line-points"
    kind: Kind = "percent"
    chance: float | None = None
    everyone: bool = False  # rejected agents always count
    numeric: bool = False  # `order` places the levels on a number line
    quorum: float = 0  # the share of a group that must have a score for a level to be shown
    across: str = ""  # the column of the agents' table that runs along x, if one does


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
    least, most = LIMITS[kind]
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


def split(label: str, tally: Tally, options: Options) -> Iterator[tuple[str, np.ndarray]]:
    """The name and the agents of each part of a tally. A key that it lacks leaves it whole."""
    if (by := options.by) is None:
        by = ["model"] if "model" in tally.agents and tally.agents["model"].nunique() > 1 else []
    if GROUP in tally.swept and not (options.pool or GROUP in by):
        by = [GROUP, *by]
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
    if key in ("model", GROUP, "series"):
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
    text += "; rejected agents count." if everyone else f"; {rejected:,} rejected left out."
    return " ".join([text, *filter(None, (tally.fault_note for tally in tallies))])


def phases_note(phases: Sequence[str]) -> str:
    shown = [*phases[:2], "…", phases[-1]] if len(phases) > 4 else phases
    return f"Phase{'s' if len(phases) > 1 else ''}: {', '.join(shown)}." if phases else ""


def no_scores(tally: Tally, values: np.ndarray) -> NotApplicable:
    """Why no agent that counts has one of these scores."""
    if "fault" in tally.agents and tally.agents["fault"].notna().all():
        return NotApplicable(tally.fault_note)
    if np.isnan(values).all():
        return NotApplicable(f"No {tally.noun} has a score for this.")
    return NotApplicable(ONLY_REJECTED)


def attempt(
    score: Callable[[Tally, Options], Scores], tally: Tally, options: Options
) -> Scores | NotApplicable:
    """The scores, or why there are none."""
    try:
        return score(tally, options)
    except NotApplicable as reason:
        return reason
