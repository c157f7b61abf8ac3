"""One score over the cells of a sweep: a heat map, and the same numbers with their intervals."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tiapp.analysis.effects.comparing import compare
from tiapp.analysis.effects.counts import GROUP, Tally
from tiapp.analysis.effects.findings import (
    LIMITS,
    PERCENT,
    Finding,
    NotApplicable,
    Options,
    PlotLayout,
    Scores,
    Tallies,
    distinct,
    estimate,
    no_scores,
    phases_note,
    sample_note,
)
from tiapp.analysis.effects.scores import SCORES, Score
from tiapp.charts import Heat, Style
from tiapp.errors import UserError, suggest

_MOST_LINES = 8


def heat_map(tallies: Tallies, options: Options) -> Finding:
    (tally, *others), keys = _swept(tallies, options, 2)
    if others:
        raise NotApplicable("A heat map shows one cohort. Plot these sweeps one at a time.")
    score, scores = _score(tally, options)
    (row, rows), (column, columns) = (distinct(tally, key) for key in keys)
    everyone = options.rejected or score.everyone
    counts = ~np.isnan(scores.values[:, 0]) & (tally.passed | everyone)
    if not counts.any():
        raise no_scores(tally, scores.values)
    cell = (row * len(columns) + column)[counts]
    order, sizes = cell.argsort(), np.bincount(cell, minlength=len(rows) * len(columns))
    table = np.full((sizes.max(), len(sizes)), np.nan)  # a column of scores for each cell
    within = np.arange(len(cell)) - (sizes.cumsum() - sizes)[cell[order]]
    table[within, cell[order]] = scores.values[counts, 0][order]
    found = estimate(table, score.kind)
    margin = np.fmax.reduce(np.fmax(found.high - found.mean, found.mean - found.low))
    each = f"{sizes.min():,}" + (f" to {sizes.max():,}" if np.ptp(sizes) else "")
    note = [
        sample_note([tally], len(cell), everyone),
        f"{each} a cell" + ("." if np.isnan(margin) else f"; 95% intervals reach ±{margin:.3g}."),
        phases_note(scores.phases),
        scores.remark,
        _pooled(tally, keys),
    ]
    percent = LIMITS[score.kind] == PERCENT
    heat = Heat(
        "Across the sweep",
        tally.swept.get(keys[1], keys[1]),
        tally.swept.get(keys[0], keys[0]),
        score.label,
        columns=columns,
        rows=rows,
        values=found.mean.reshape(len(rows), len(columns)),
        value_range=PERCENT if percent else None,
        value_format="{:.0f}" if percent or np.nanmax(found.mean) > 99 else "{:.1f}",
        note=" ".join(filter(None, note)),
    )
    return Finding(heat, found.rows(np.repeat(rows, len(columns)).tolist(), columns * len(rows)))


def profile(tallies: Tallies, options: Options) -> Finding:
    (tally, *_), keys = _swept(tallies, options, 1)
    score, first_scores = _score(tally, options)
    lines = [key for key in keys[:-1] if len(distinct(tally, key)[1]) <= _MOST_LINES]
    lines = [key for key in lines if key != GROUP]  # groups are apart unless pooled

    def spread(own: Tally, _: Options) -> Scores:
        if keys[-1] not in own.agents:
            raise NotApplicable(f"This needs a sweep over {title}.")
        scores = first_scores if own is tally else score.of(own, options)
        codes, levels = distinct(own, keys[-1])
        if len(levels) * len(codes) > 20_000_000:
            raise NotApplicable(f"{len(levels):,} values are too many to draw one by one.")
        values = np.where(codes[:, None] == np.arange(len(levels)), scores.values, np.nan)
        order = (
            np.unique(own.agents[keys[-1]].to_numpy(float, na_value=np.inf)).tolist()
            if ordered
            else None
        )
        remark = f"{scores.remark} {_pooled(own, [GROUP, *lines, keys[-1]])}".strip()
        return Scores(levels, values, scores.phases, order, remark)

    title = tally.swept.get(keys[-1], keys[-1])
    ordered = tally.agents[keys[-1]].dtype.kind in "iuf" and keys[-1] not in tally.switches
    style: Style = "line-points" if ordered else "bars"
    heading = "Score by group" if keys[-1] == GROUP else "Along the sweep"
    layout = PlotLayout(
        heading, title, score.label, style, score.kind, everyone=score.everyone, across=keys[-1]
    )
    labelled = tallies if len(tallies) > 1 else {"": tally}
    return compare(
        labelled, replace(options, by=lines, pool=options.pool or keys[-1] == GROUP), spread, layout
    )


def _swept(tallies: Tallies, options: Options, needed: int) -> tuple[list[Tally], Sequence[str]]:
    """The cohorts that have a sweep over so many keys, and the keys of the first."""
    found = []
    for tally in tallies.values():
        keys = list(dict.fromkeys(options.across or tally.swept))[:2]
        if len(keys) >= needed and (tally.swept or set(keys) <= set(tally.agents)):
            found.append((tally, keys))
    if found:
        return [tally for tally, _ in found], found[0][1]
    what = "two parameters, or a parameter and the model" if needed == 2 else "a parameter"
    raise NotApplicable(f"This needs a sweep over {what}.")


def _score(tally: Tally, options: Options) -> tuple[Score, Scores]:
    """The score asked for, or else the first that this cohort has."""
    if options.score is None:
        for score in SCORES.values():
            with suppress(NotApplicable):
                scores = score.of(tally, options)
                if not np.isnan(scores.values).any() or score.kind != "share":
                    return score, scores
        raise NotApplicable("These trials give no score to show.")
    if options.score not in SCORES:
        raise UserError(f"There is no score “{options.score}”. {suggest(options.score, SCORES)}")
    return SCORES[options.score], SCORES[options.score].of(tally, options)


def _pooled(tally: Tally, shown: Sequence[str]) -> str:
    others = [title for key, title in tally.swept.items() if key not in shown]
    return f"Pooled over {', '.join(others)}." if others else ""
