"""Published figures, offered only where the series, the boards and the feedback match theirs."""

import re
from collections.abc import Sequence

import numpy as np

from tiapp.analysis.effects.counts import DIFFERENCE, STRENGTH, Tally
from tiapp.analysis.effects.findings import Overlay
from tiapp.analysis.effects.triads import RANKS
from tiapp.analysis.published import published

_T_29 = 2.045  # turns a standard error over 30 networks into a 95% interval


def pairs(tally: Tally) -> list[Overlay]:
    bryson, wu = published("bryson2007"), published("wu2001")
    if items := _items(tally, 5):
        monkeys = bryson["boards"]["BD"]["monkeys"][0]
        return [Overlay(bryson["credits"]["monkeys"], {_label(tally, items, "BD"): monkeys})]
    if items := _items(tally, 2, 2):
        table = bryson["table_3"]
        labels = [_label(tally, items, pair) for pair in table["pairs"]]
        return [
            Overlay(
                bryson["credits"]["children"], dict(zip(labels, table["children"], strict=True))
            )
        ]
    if (items := _items(tally, 7)) and STRENGTH in tally.measures:
        table = wu["table_2"]
        return [
            _networks(
                [_label(tally, items, p) for p in table["pairs"]], table["percent"], table["sem"]
            )
        ]
    return []


def decoding(tally: Tally) -> list[Overlay]:
    if not _items(tally, 7) or DIFFERENCE not in tally.measures:
        return []
    figure = published("wu2001")["figure_2"]
    return [_networks(list(map(str, figure["distances"])), figure["difference"], figure["sem"])]


def ranks(tally: Tally) -> list[Overlay]:
    """The monkeys' figures are over all ten triads."""
    outcomes, bryson = tally.outcomes, published("bryson2007")
    if not _items(tally, 5) or len(np.unique(outcomes.board[outcomes.triad], axis=0)) < 10:
        return []
    values = dict(zip(RANKS, bryson["triads"]["monkeys"], strict=True))
    return [Overlay(bryson["credits"]["monkeys"], values)]


def triads(tally: Tally) -> list[Overlay]:
    if not (items := _items(tally, 5)):
        return []
    bryson = published("bryson2007")
    values = {_label(tally, items, "BCD"): bryson["boards"]["BCD"]["monkeys"][0]}
    return [Overlay(bryson["credits"]["monkeys"], values)]


def stacks(tally: Tally) -> list[Overlay]:
    if not (names := published_stacks(tally)):
        return []
    bryson = published("bryson2007")
    monkeys = bryson["table_2"]["monkeys"]
    shares = [100 * count / monkeys["total"] for count in monkeys["counts"]]
    credit = f"{bryson['credits']['monkey_stacks']}, n = {monkeys['total']}"
    return [Overlay(credit, dict(zip(names, shares, strict=True)))]


def published_stacks(tally: Tally) -> list[str]:
    """The eight correct stacks of a five-item series, in the paper's order and these names."""
    if not (items := _items(tally, 5)):
        return []
    names = {letter: tally.series.names[item] for letter, item in items.items()}
    stacks = published("bryson2007")["table_2"]["stacks"]
    return [re.sub("[A-E]", lambda letter: names[letter[0]], stack) for stack in stacks]


def _networks(levels: Sequence[str], means: Sequence[float], sems: Sequence[float]) -> Overlay:
    margins = {level: _T_29 * sem for level, sem in zip(levels, sems, strict=True)}
    return Overlay("Networks (Wu and Levy 2001)", dict(zip(levels, means, strict=True)), margins)


def _items(tally: Tally, *lengths: int) -> dict[str, int]:
    """The item that a paper calls A, B and so on, if the series is lists of these lengths."""
    series = tally.series
    below = dict(series.premises)
    lists = []
    for top in sorted(set(below) - set(below.values())):
        lists.append([top])
        while lists[-1][-1] in below and len(lists[-1]) <= len(series.names):
            lists[-1].append(below[lists[-1][-1]])
    items = [item for each in lists for item in each]
    plain = len(below) == len(series.premises) and sorted(items) == list(range(len(series.names)))
    if not (plain and tally.usual_feedback and tuple(map(len, lists)) == lengths):
        return {}
    return dict(zip("ABCDEFG", items, strict=False))


def _label(tally: Tally, items: dict[str, int], letters: str) -> str:
    return tally.series.label([items[letter] for letter in letters])
