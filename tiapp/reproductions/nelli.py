"""Nelli et al.'s two lists: certainty lets 20 trials link them, and gradient descent does not."""

from itertools import combinations, product

from tiapp.analysis.published import published
from tiapp.design import group_design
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
from tiapp.reproductions.verdicts import Row, by_claim, mean

PAPER = published("nelli2023")
_AGENTS = 100
_UPPER, _LOWER = "ABCDEF", "GHIJKL"
_WITHIN = ["".join(pair) for items in (_UPPER, _LOWER) for pair in combinations(items, 2)]
_BETWEEN = ["".join(pair) for pair in product(_UPPER, _LOWER)]
# Neither item is in the link, and the better stands lower in its own list than the worse does.
_MISLEADING = [a + b for a, b in product("CDE", "HIJ") if _UPPER.index(a) > _LOWER.index(b)]


def linking(cohorts: CohortCache) -> RowsAndCharts:
    design, rows, plotted = preset("nelli2023"), [], []
    for group in design.groups:
        own, label = group_design(design, group), group.capitalize()
        before, after = (
            took_first(trials_of(cohorts, own, _AGENTS, phase))
            for phase in ("Test before", "Test after")
        )
        links = own.model.values["gamma"] > 0
        misled, measure = mean(after[_MISLEADING].mean(axis=1)), "Misleading pairs, after"
        figures = [
            by_claim(
                "Within the lists, before",
                label,
                mean(before[_WITHIN].mean(axis=1)),
                "learns each list",
                above=50,
            ),
            Row("Between the lists, before", label, mean(before[_BETWEEN].mean(axis=1))),
            Row(
                "Between the lists, after",
                label,
                mean(after[_BETWEEN].mean(axis=1)),
                PAPER["between_lists"] if links else None,
            ),
            by_claim(measure, label, misled, "links the lists", above=50)
            if links
            else by_claim(measure, label, misled, "does not link them", below=50),
        ]
        rows += figures
        plotted += figures[1:]
    chart = plot_rows(
        "Pairs between the lists",
        "Test",
        "Right (%)",
        plotted,
        ["Before the link", "After it", "After it: misleading pairs"],
        others={},
        **AGAINST_CHANCE,
    )
    return rows, [chart]


REPRODUCTIONS = (
    Reproduction(
        "nelli2023-linking",
        "Linking two lists in 20 trials",
        f"{_AGENTS} networks in each group of the preset nelli2023. The misleading pairs, such as "
        "EH, are those that the items’ places in their own lists get wrong, leaving out the two "
        "items of the link. That measure is ours. The published percentage is that of the people "
        "to whom the authors fitted γ, so it is shown and not judged.",
        linking,
    ),
)
