"""Scores worked out in each group alone, since groups may differ in phases, boards and items."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tiapp.analysis.effects.counts import Tally
from tiapp.analysis.effects.findings import NotApplicable, Options, Overlay, Scores, attempt
from tiapp.words import unique_labels

Scorer = Callable[[Tally, Options], Scores]


def in_each_group(score: Scorer) -> Scorer:
    """`score` on each group's own boards, with a remark on which orders count."""

    def remarked(tally: Tally, options: Options) -> Scores:
        scores = score(tally, options)
        return replace(scores, remark=f"{_orders_note(tally, options)} {scores.remark}".strip())

    def scorer(tally: Tally, options: Options) -> Scores:
        if not tally.groups:
            return remarked(tally, options)
        found = [(rows, attempt(remarked, own, options)) for rows, own in tally.groups]
        if scored := [(rows, each) for rows, each in found if isinstance(each, Scores)]:
            return _side_by_side(scored, len(tally.agents))
        raise next(each for _, each in found if isinstance(each, NotApplicable))

    return scorer


def of_each_group(
    published: Callable[[Tally], Sequence[Overlay]],
) -> Callable[[Tally], Sequence[Overlay]]:
    """The published figures that match any of the groups."""

    def overlays(tally: Tally) -> list[Overlay]:
        groups = [own for _, own in tally.groups] or [tally]
        return [overlay for own in groups for overlay in published(own)]

    return overlays


def _orders_note(tally: Tally, options: Options) -> str:
    if not tally.reordered:
        return ""
    if options.phases is None:
        return "The items were reordered, and this shows the last order tested."
    outcomes = tally.outcomes
    orders = outcomes.orders_of(outcomes.counted(outcomes.choice >= 0, options.phases))
    return "Orders are pooled by rank." if len({order.stage for order in orders}) > 1 else ""


def _side_by_side(scored: Sequence[tuple[np.ndarray, Scores]], agents: int) -> Scores:
    """The groups' scores as one. Items keep their names only if each has one rank throughout."""
    every = [scores for _, scores in scored]
    ranks = [unique_labels(scores.ranks or scores.levels) for scores in every]
    places: dict[str, Any] = {}
    pairs: set[tuple[str, str]] = set()
    for own, scores in zip(ranks, every, strict=True):
        places = dict(zip(own, scores.order or range(len(own)), strict=True)) | places
        pairs.update(zip(own, unique_labels(scores.levels), strict=True))
    levels, names = sorted(places, key=places.__getitem__), dict(pairs)
    alike = len(pairs) == len(set(names.values())) == len(names)
    named = alike and not any(scores.by_rank for scores in every)
    columns = {level: column for column, level in enumerate(levels)}
    values = np.full((agents, len(levels)), np.nan)
    for own, (rows, scores) in zip(ranks, scored, strict=True):
        values[rows[:, None], [columns[level] for level in own]] = scores.values
    sentences = (text.rstrip(".") for s in every for text in s.remark.split(". ") if text)
    return Scores(
        [names[level] for level in levels] if named else levels,
        values,
        tuple(dict.fromkeys(phase for scores in every for phase in scores.phases)),
        [places[level] for level in levels],
        " ".join(f"{text}." for text in dict.fromkeys(sentences)),
        levels if every[0].ranks else None,
    )
