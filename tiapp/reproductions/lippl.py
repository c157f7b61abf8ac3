"""Lippl et al.'s closed form, beside where trial-by-trial learning ends."""

import math

import numpy as np

from tiapp.design import group_design
from tiapp.reproductions.cohorts import (
    CohortCache,
    Reproduction,
    RowsAndCharts,
    by_board,
    plot_rows,
    preset,
    trials_of,
)
from tiapp.reproductions.verdicts import by_formula, mean

_AGENTS, _TRIALS = 10, 12_000
_PAIRS = ("CD", "BD", "CE", "BF", "AG")


def limit(conjunctivity: float, items: int, better: int, worse: int) -> float:
    """The margin on a pair, whose items' ranks count from 1, after unending training."""
    if worse - better == 1 or conjunctivity == 0:
        return float(worse - better)
    rate, middle = math.acosh(1 / (1 - conjunctivity)), (items + 1) / 2
    gap = math.sinh((middle - better) * rate) - math.sinh((middle - worse) * rate)
    return gap / (math.sinh(middle * rate) - math.sinh((middle - 1) * rate))


def margins(cohorts: CohortCache) -> RowsAndCharts:
    design = preset("lippl2024", {"Training.trials": _TRIALS})
    names, rows, charts = design.series.names, [], []
    for group in design.groups:
        own = group_design(design, group)
        tests = trials_of(cohorts, own, _AGENTS, "Test")
        found, a = by_board(tests, tests["margin"]), own.model.values["conjunctivity"]
        exact = [limit(a, len(names), *np.add([*map(names.index, pair)], 1)) for pair in _PAIRS]
        compared = [
            by_formula(f"Margin on {pair}", group, mean(found[pair], "margin"), value)
            for pair, value in zip(_PAIRS, exact, strict=True)
        ]
        rows += compared
        charts.append(plot_rows(f"Margins at {group}", "Pair", "Margin", compared, _PAIRS))
    return rows, charts


REPRODUCTIONS = (
    Reproduction(
        "lippl2024-margins",
        "The margins at the limit of learning",
        f"The preset lippl2024, with training lengthened to {_TRIALS:,} trials. The paper’s figure "
        "is its closed form, which the model does not use: it learns by the delta rule.",
        margins,
    ),
)
