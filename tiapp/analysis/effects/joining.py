"""The tallies of a cohort's parts, as one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from tiapp.analysis.effects.counts import MEASURES, Tally, narrowed
from tiapp.analysis.effects.outcomes import joined_outcomes
from tiapp.analysis.effects.timelines import joined_timelines


def joined(parts: Sequence[Tally], one_run: bool = False) -> Tally:
    """The tallies of consecutive spans of one cohort, as one."""
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(part.agents) for part in parts)]).tolist()
    placed = list(zip(parts, starts, strict=False))
    outcomes, places = joined_outcomes([part.outcomes for part in parts])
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
        parts[0].series,
        outcomes,
        np.concatenate([part.agent + start for part, start in placed]),
        np.concatenate([narrowed(new)[p.outcome] for p, new in zip(parts, places, strict=True)]),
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
        joined_timelines([p.timelines for p in parts], [0, 0] if one_run else starts, one_run),
        frozenset().union(*(part.unusual for part in parts)),
    )


def continued(earlier: Tally, later: Tally) -> Tally:
    """The tallies of consecutive trials of one agent, as one."""
    both = joined([replace(earlier, agents=later.agents), later], one_run=True)
    entry, outcome = pd.factorize(both.outcome)
    return replace(
        both,
        agents=later.agents,
        agent=np.zeros(len(outcome), np.int32),
        outcome=outcome,
        count=narrowed(np.bincount(entry, both.count)),
        measures={
            name: (
                np.bincount(entry, sums).astype(np.float32),
                narrowed(np.bincount(entry, counts)),
            )
            for name, (sums, counts) in both.measures.items()
        },
        curve=narrowed(both.curve.sum(axis=0, keepdims=True)),
        ends=None if both.ends is None else both.ends.assign(agent=np.int32(0)),
    )


def _stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Tables end to end. Each has only its own stacks and series as categories."""
    first = tables[0]
    own = [n for n in first if n in ("stack", "series") and first[n].dtype == "category"]
    table = pd.concat([each.drop(columns=own) for each in tables], ignore_index=True)
    for name in own:
        parts = [each[name].array for each in tables]
        parts = [part.set_categories(part.categories.astype(object)) for part in parts]
        table.insert(first.columns.get_loc(name), name, union_categoricals(parts))
    return table
