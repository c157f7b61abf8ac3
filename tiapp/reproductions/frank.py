"""Frank et al.'s probes, with and without a hippocampus, and controls."""

import pandas as pd

from tiapp.analysis.published import published
from tiapp.design import Design, group_design, with_settings
from tiapp.reproductions.cohorts import (
    AGAINST_CHANCE,
    CohortCache,
    Reproduction,
    RowsAndCharts,
    plot_rows,
    preset,
    took_first,
    trials_of,
)
from tiapp.reproductions.verdicts import Row, by_claim, by_print, difference, mean

PAPER = published("frank2003")
_NETWORKS, _FEW = 200, 50
_PREMISES = ["AB", "BC", "CD", "DE", "EF"]


def _premises(cohorts: CohortCache, design: Design) -> pd.Series:
    return took_first(trials_of(cohorts, design, _FEW, "Test"))[_PREMISES].mean(axis=1)


def lesion(cohorts: CohortCache) -> RowsAndCharts:
    groups = {group: group_design(preset("frank2003"), group) for group in PAPER["percent"]}
    right = {
        group: took_first(trials_of(cohorts, design, _NETWORKS, "Test"))
        for group, design in groups.items()
    }
    rows, charts = [], []
    for group, printed in PAPER["percent"].items():
        label, own = group.capitalize(), right[group]
        probes = [
            by_print(pair, label, mean(own[pair]), value)
            for pair, value in zip(PAPER["pairs"], printed, strict=True)
        ]
        rows += [*probes, Row("The premises", label, mean(own[_PREMISES].mean(axis=1)))]
        charts.append(
            plot_rows(label, "Pair", "Right (%)", probes, PAPER["pairs"], **AGAINST_CHANCE)
        )
    gain = difference(right["intact"]["BE"], right["lesioned"]["BE"], "points")
    rows.append(by_claim("BE", "Intact less lesioned", gain, "the hippocampus helps", above=0))
    idle = with_settings(groups["intact"], {"cortical_rate": 0.0, "hippocampal_rate": 0.0})
    alone = with_settings(groups["intact"], {"cortical_rate": 0.0, "recall": 3.0})
    off, recalled = (mean(_premises(cohorts, design)) for design in (idle, alone))
    return [
        *rows,
        by_claim("The premises", "Learning off", off, "our control: chance", 40, 60),
        by_claim("The premises", "Hippocampus alone", recalled, "our control: learns", above=60),
    ], charts


REPRODUCTIONS = (
    Reproduction(
        "frank2003-lesion",
        "BD, BE and AF, with and without a hippocampus",
        f"{_NETWORKS} networks in each group of the preset frank2003, and {_FEW} in each control. "
        "The paper’s percentages are read from its figure. The layers’ sizes and the rates are "
        "ours, chosen on other seeds so that the premises are learned. The hippocampus alone is a "
        "network whose cortex does not learn, and whose recall is strong.",
        lesion,
        2 * _NETWORKS + 2 * _FEW,
    ),
)
