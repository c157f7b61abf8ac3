"""Shultz and Vogel's claims, as Bryson and Leong give them: criterion, distance, contiguity."""

import numpy as np

from tiapp.design import changed, with_settings
from tiapp.reproductions.cohorts import (
    CohortCache,
    Reproduction,
    RowsAndCharts,
    by_board,
    plot_rows,
    preset,
    trials_of,
)
from tiapp.reproductions.verdicts import Row, by_claim, by_print, mean, share

_AGENTS = 200
_ITEMS = "ABCDEF"
_CRITERION = {"correct": 9, "of": 10, "scope": "every-set"}


def _criterion(cohorts: CohortCache) -> list[Row]:
    training = {"name": "Training", "trials": 1000, "until": _CRITERION}
    design = changed(preset("shultz2004"), phases=[training], interventions=[])
    learning, idle = (
        share(cohorts.cohort(each, _AGENTS).agents["passed"])
        for each in (design, with_settings(design, {"epsilon": 0.0}))
    )
    return [
        by_print("Reach criterion", "Learning", learning, 100),
        by_claim("Reach criterion", "Learning off", idle, "our control: few", below=5),
    ]


def latencies(cohorts: CohortCache) -> RowsAndCharts:
    claims, by_distance, by_premise = [], [], []
    premises = [_ITEMS[at : at + 2] for at in range(5)]
    for question, items in (("Longer?", _ITEMS), ("Shorter?", _ITEMS[::-1])):
        tests = trials_of(cohorts, preset("shultz2004"), _AGENTS, question)
        times = by_board(tests, tests["latency"])  # a pair's right answer is named first
        apart = [
            times[[a + b for a, b in zip(items, items[distance:], strict=False)]].mean(axis=1)
            for distance in range(1, 6)
        ]
        asked, other = (times[[pair for pair in times if end in pair]] for end in items[::5])
        gaps = {
            "Cycles for each step of distance": np.polyfit(range(1, 6), np.array(apart), 1)[0],
            "With the end asked for, less the other end": asked.mean(axis=1) - other.mean(axis=1),
            "With the end asked for, less all other pairs": asked.mean(axis=1)
            - times.drop(columns=asked.columns).mean(axis=1),
        }
        right = mean(100 * tests.groupby("agent")["correct"].mean())
        claims.append(by_claim("Right", question, right, "infers", above=50))
        claims += [
            by_claim(measure, question, mean(gap, "cycles"), "quicker", below=0)
            for measure, gap in gaps.items()
        ]
        by_distance += [
            Row(f"Latency at distance {distance}", question, mean(values, "cycles")).as_detail()
            for distance, values in enumerate(apart, 1)
        ]
        for pair in premises:
            values = times[pair if pair in times else pair[::-1]]
            by_premise.append(
                Row(f"Latency on {pair}", question, mean(values, "cycles")).as_detail()
            )
    latency = "Latency (cycles)"
    return [*_criterion(cohorts), *claims, *by_distance, *by_premise], [
        plot_rows("The distance effect", "Difference in rank", latency, by_distance, [*"12345"]),
        plot_rows("The contiguity effect", "Premise", latency, by_premise, premises),
    ]


REPRODUCTIONS = (
    Reproduction(
        "shultz2004-latency",
        "Criterion, distance and contiguity",
        f"{_AGENTS} networks of the preset shultz2004. The criterion is ours: 9 of the last 10 on "
        "every premise, within 1,000 trials. The response units are ours too, and were designed "
        "with these effects in view, so agreement shows that such a network suffices and not that "
        "it is the paper’s.",
        latencies,
    ),
)
