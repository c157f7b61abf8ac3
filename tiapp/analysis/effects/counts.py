"""Each agent's counts of outcomes, from which every effect is worked out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from tiapp.analysis.effects.outcomes import Outcomes, outcome_keys
from tiapp.data.writing import unescape
from tiapp.design import Series
from tiapp.design.series import clean_name, series_of
from tiapp.errors import UserError
from tiapp.words import counted

# The columns of trials.csv that are averaged, where a table has them.
LATENCY, STRENGTH, DIFFERENCE = MEASURES = ("latency", "decoding_strength", "cosine_difference")


def _block_edges() -> np.ndarray:
    edges = [0]
    while edges[-1] < 2**31:
        edges.append(edges[-1] + 4 * max(1, edges[-1] // 40))
    return np.array(edges)


# The last trial before each block of a learning curve. Blocks widen as a run goes on, so one set
# serves runs of any length.
BLOCK_EDGES = _block_edges()


@dataclass(frozen=True, eq=False)
class Tally:
    """An entry is how often one agent (a row of `agents`) had one of the `outcomes`."""

    agents: pd.DataFrame  # agents.csv, or just `agent` for real subjects
    outcomes: Outcomes
    agent: np.ndarray
    outcome: np.ndarray
    count: np.ndarray
    measures: dict[str, tuple[np.ndarray, np.ndarray]]  # each entry's sum, and of how many
    curve: np.ndarray  # [agent, block]: how many premises it got wrong, and how many right
    ends: pd.DataFrame | None  # phases.csv, with `agent` as a row of `agents`
    usual_feedback: bool  # premises were rewarded when right, and nothing else went unrewarded
    swept: dict[str, str] = field(default_factory=dict)  # each swept key, and its title
    switches: frozenset[str] = frozenset()  # the swept keys whose 1 and 0 are yes and no

    def __repr__(self) -> str:
        return f"<Tally of {counted(len(self.agents), self.noun)} on {self.series}>"

    @property
    def series(self) -> Series:
        return self.outcomes.series

    @property
    def noun(self) -> str:
        return "agent" if "model" in self.agents else "subject"

    @cached_property
    def passed(self) -> np.ndarray:
        """Whether each agent met every criterion. With none known, they all did."""
        if "passed" not in self.agents:
            return np.ones(len(self.agents), bool)
        return self.agents["passed"].to_numpy(bool)

    @cached_property
    def judged(self) -> bool:
        """Whether any criterion was applied."""
        return not self.passed.all() or (self.ends is not None and self.ends["passed"].count() > 0)

    @cached_property
    def phases(self) -> tuple[str, ...]:
        """The phases in which anybody made a choice."""
        return self.outcomes.phases_of(np.ones(len(self.outcomes.keys), bool))

    def totals(self, level: np.ndarray, levels: int, values: np.ndarray) -> np.ndarray:
        """[agent, level]: the sum of the entries' `values`. An outcome at level -1 is left out."""
        wanted = np.flatnonzero((level >= 0)[self.outcome])
        cell = self.agent[wanted] * np.int64(levels) + level[self.outcome[wanted]]
        sums = np.bincount(cell, values[wanted], len(self.agents) * levels)
        return sums.reshape(len(self.agents), levels)

    def percent(self, level: np.ndarray, levels: int, hit: np.ndarray) -> np.ndarray:
        """[agent, level]: the percentage of trials whose outcome is a `hit`; NaN with no trial."""
        counts = self.totals(np.where(level < 0, -1, 2 * level + hit), 2 * levels, self.count)
        return 100 * ratio(counts[:, 1::2], counts[:, ::2] + counts[:, 1::2])

    def mean(self, level: np.ndarray, levels: int, measure: str) -> np.ndarray:
        sums, counts = self.measures[measure]
        return ratio(self.totals(level, levels, sums), self.totals(level, levels, counts))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and NaN where the whole is 0."""
    return part / np.where(whole == 0, np.nan, whole)


def tally(
    trials: pd.DataFrame,
    series: Series | str | Sequence[str],
    agents: pd.DataFrame | None = None,
    phases: pd.DataFrame | None = None,
) -> Tally:
    """Count each agent's free choices in a table, for `effect` and `agent_scores`.

    Args:
        trials: Shaped as trials.csv or choices.csv, with `agent`, `item_1`, `item_2` and `choice`.
            Forced trials, correction trials and trials with no choice are left out.
        series: One chain or several, best first, such as "A > B > C".
        agents, phases: Those tables, if the cohort was simulated.
    """
    if not isinstance(series, Series):
        series = series_of((series,) if isinstance(series, str) else tuple(series))
    if missing := [name for name in ("agent", "item_1", "item_2", "choice") if name not in trials]:
        raise UserError(f"The table has no “{missing[0]}” column. Give one shaped as trials.csv.")
    if agents is None:
        agents = pd.DataFrame({"agent": np.asarray(trials["agent"].dropna().unique())})
    rows = pd.Index(agents["agent"])
    agent = rows.get_indexer(trials["agent"])
    phase, phase_names = _phases(trials)
    items = [_items(trials, name, series) for name in ("item_1", "item_2", "item_3", "choice")]
    free = (agent >= 0) & (items[0] >= 0) & (items[1] >= 0) & (items[3] >= 0)
    for name in {"forced", "correction"} & set(trials):
        free &= trials[name].to_numpy(na_value=0) == 0
    kept = slice(None) if free.all() else np.flatnonzero(free)

    def numbers(name: str) -> np.ndarray:
        return trials[name].to_numpy(np.float64, na_value=np.nan)[kept]

    agent = agent[kept]
    outcome, keys = pd.factorize(outcome_keys(phase, items)[kept], size_hint=256)
    outcomes, kinds = Outcomes(series, phase_names, keys), max(len(keys), 1)
    if not (outcomes.board == outcomes.choice[:, None]).any(axis=1).all():
        raise UserError("The table has a choice that was not on the board. Check its columns.")
    entry, entries = pd.factorize(agent * kinds + outcome, size_hint=len(agent) // 8)
    weights = numbers("count") if "count" in trials else None
    measures = {}
    for name in (name for name in MEASURES if name in trials):
        known = np.isfinite(values := numbers(name))
        if known.any():
            sums = np.bincount(entry, np.where(known, values, 0)).astype(np.float32)
            measures[name] = sums, _small(np.bincount(entry, known))
    curve = np.zeros((len(agents), 0, 2), np.uint8)
    rewarded = numbers("rewarded") if "rewarded" in trials else np.full(len(agent), np.nan)
    if "trial" in trials:
        # Probes teach nothing. Real subjects' feedback may simply not have been recorded.
        probe = np.isnan(rewarded) & ("model" in agents or not np.isnan(rewarded).all())
        trial = np.where(probe, 0, numbers("trial"))
        curve = _curve(outcomes, outcome, agent, trial, len(agents))
    if phases is not None:
        columns = phases.columns.intersection(["phase", "trials", "passed", "stack", "solved"])
        phases = phases[columns].assign(agent=rows.get_indexer(phases["agent"]).astype(np.int32))
        phases = phases[phases["agent"] >= 0]
    return Tally(
        agents,
        outcomes,
        (entries // kinds).astype(np.int32),
        _small(entries % kinds),
        _small(np.bincount(entry, weights)),
        measures,
        curve,
        phases,
        _usual(outcomes, outcome, rewarded),
    )


def joined(parts: Sequence[Tally]) -> Tally:
    """The tallies of consecutive spans of one cohort, as one."""
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(part.agents) for part in parts)]).tolist()
    placed = list(zip(parts, starts, strict=False))
    keys = np.unique(np.concatenate([part.outcomes.keys for part in parts]))
    blocks = max(part.curve.shape[1] for part in parts)

    def end_to_end(measure: str, side: int) -> np.ndarray:
        return np.concatenate(
            [
                part.measures[measure][side]
                if measure in part.measures
                else np.zeros(len(part.count), np.uint8)
                for part in parts
            ]
        )

    ends = [p.ends.assign(agent=p.ends["agent"] + at) for p, at in placed if p.ends is not None]
    return Tally(
        _stacked([part.agents for part in parts]),
        replace(parts[0].outcomes, keys=keys),
        np.concatenate([part.agent + start for part, start in placed]),
        np.concatenate([_small(keys.searchsorted(p.outcomes.keys))[p.outcome] for p in parts]),
        np.concatenate([part.count for part in parts]),
        {
            name: (end_to_end(name, 0), end_to_end(name, 1))
            for name in MEASURES
            if any(name in part.measures for part in parts)
        },
        np.concatenate(
            [np.pad(p.curve, ((0, 0), (0, blocks - p.curve.shape[1]), (0, 0))) for p in parts]
        ),
        _stacked(ends) if ends else None,
        all(part.usual_feedback for part in parts),
    )


def continued(earlier: Tally, later: Tally) -> Tally:
    """The tallies of consecutive trials of one agent, as one."""
    both = joined([replace(earlier, agents=later.agents), later])
    entry, outcome = pd.factorize(both.outcome)
    return replace(
        both,
        agents=later.agents,
        agent=np.zeros(len(outcome), np.int32),
        outcome=outcome,
        count=_small(np.bincount(entry, both.count)),
        measures={
            name: (np.bincount(entry, sums).astype(np.float32), _small(np.bincount(entry, counts)))
            for name, (sums, counts) in both.measures.items()
        },
        curve=_small(both.curve.sum(axis=0, keepdims=True)),
        ends=None if both.ends is None else both.ends.assign(agent=np.int32(0)),
    )


def _stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Tables end to end. Each has only its own stacks as categories."""
    table = pd.concat([t.drop(columns="stack", errors="ignore") for t in tables], ignore_index=True)
    if "stack" in tables[0]:
        stacks = [part["stack"].array for part in tables]
        stacks = [s.set_categories(s.categories.astype(object)) for s in stacks]
        table.insert(tables[0].columns.get_loc("stack"), "stack", union_categoricals(stacks))
    return table


def _small(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))


def _coded(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """A column as codes and their texts, even if a reader took its names for numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.array.categories
    else:
        codes, values = pd.factorize(column)
    return codes, [_text(value) for value in values]


def _text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _phases(trials: pd.DataFrame) -> tuple[np.ndarray, tuple[str, ...]]:
    codes, names = _coded(trials["phase"]) if "phase" in trials else (np.full(len(trials), -1), [])
    if codes.min(initial=0) < 0:
        codes, names = np.where(codes < 0, len(names), codes), [*names, "unnamed"]
    return codes, tuple(names)


def _items(trials: pd.DataFrame, column: str, series: Series) -> np.ndarray:
    if column not in trials:
        return np.full(len(trials), -1, np.int8)
    codes, names = _coded(trials[column])
    if tuple(names) == series.names:
        return codes
    try:
        names = [name if name in series.names else unescape(name).strip() for name in names]
        numbers = [series.number(clean_name(name)) if name else -1 for name in names]
    except UserError as error:
        raise UserError(f"{column}: {error}") from None
    return np.array([*numbers, -1], np.int8)[codes]


def _curve(
    outcomes: Outcomes, outcome: np.ndarray, agent: np.ndarray, trial: np.ndarray, agents: int
) -> np.ndarray:
    shown = np.flatnonzero(outcomes.premise[outcome] & (trial >= 1))
    block = BLOCK_EDGES[:-1].searchsorted(trial[shown].astype(np.int64)) - 1
    blocks = int(block.max(initial=-1)) + 1
    cell = (agent[shown] * blocks + block) * 2 + outcomes.correct[outcome[shown]]
    return _small(np.bincount(cell, minlength=agents * blocks * 2)).reshape(agents, blocks, 2)


def _usual(outcomes: Outcomes, outcome: np.ndarray, rewarded: np.ndarray) -> bool:
    deserved = outcomes.correct | ~outcomes.premise
    return not (rewarded == ~deserved[outcome]).any()
