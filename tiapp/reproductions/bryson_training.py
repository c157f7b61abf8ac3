"""Bryson and Leong's Experiments 1 to 3: who learns, which stacks, and who fails."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tiapp.analysis.effects import effect
from tiapp.data.results import Results
from tiapp.reproductions.bryson_agents import (
    CLOSEST,
    EACH,
    GRID,
    ORDERS,
    PAPER,
    PRINTED,
    READINGS,
    at_end_of,
    correct_heads,
    phased,
    probed,
    random_order,
    rules_of,
    wrong_premises,
)
from tiapp.reproductions.cohorts import CohortCache, Reproduction, RowsAndCharts, plot_rows, preset
from tiapp.reproductions.verdicts import (
    Row,
    by_claim,
    by_counts,
    by_print,
    mean,
    median,
    share,
)

_ONE_TIER_READINGS = {PRINTED: "add", CLOSEST: "transfer"}
_SCHEDULES = {"shuffled": "shuffled passes", "random": "with replacement"}
_COLUMNS = {
    "random": "Random order",
    "de_trained": "DE first, trained",
    "de_tested": "DE first, tested",
    "ab_trained": "AB first, trained",
    "ab_tested": "AB first, tested",
    "monkeys": "Monkeys, against AB first, tested",
}


def last_change(results: Results) -> pd.Series:
    """The last trial on which each agent's weights moved. It needs the states table."""
    weights = results.states[results.states["variable"] == "weight"]
    moved = weights.groupby(["agent", "item"], observed=True)["value"].diff() != 0
    return weights["trial"][moved].groupby(weights["agent"]).max()


def experiment_1(cohorts: CohortCache) -> RowsAndCharts:
    rows, paper = [], PAPER["experiment_1"]
    settling, restless = {}, {}
    for reading, on_reward in _ONE_TIER_READINGS.items():
        design = preset("bryson2007-exp1", {"on_reward": on_reward})
        design = probed(design, "Training", {"sets": "triads", "trials": 10})
        results = settling[reading] = cohorts.cohort(design, 500, "states")
        agents, trials = results.agents.set_index("agent"), results.trials
        errors = agents["last_error"].fillna(0)
        triads = trials[trials["phase"] == "Probe"].groupby("agent")["correct"].mean()
        lag, later = median(last_change(results) - errors, "trials"), paper["stable_after"]
        by = paper["last_error"]
        rows += [
            by_print("Orders the series", reading, share(agents["solved"]), 100),
            by_print("Right on triads", reading, mean(100 * triads), 100),
            by_claim("Median last error", reading, median(errors, "trials"), "normally", below=by),
            by_claim(
                "Median wait from then to stable weights",
                reading,
                lag,
                f"about {later}",
                later / 2,
                later * 2,
            ),
        ]
        for order, schedule in _SCHEDULES.items():
            settings = {"tau": 0.12, "on_reward": on_reward, "Training.order": order}
            variant = f"{reading}, {schedule}"
            results = cohorts.cohort(preset("bryson2007-exp1", settings), 100, "states")
            restless[variant] = results
            late = results.trials[results.trials["trial"] > 300].groupby("agent")["correct"].mean()
            still, wrong = share(last_change(results) <= 300), mean(100 - 100 * late)
            rows += [
                by_print("τ = 0.12: stable after trial 300", variant, still, 0),
                by_claim("τ = 0.12: errors after trial 300", variant, wrong, "very rare", below=2),
            ]
    return rows, [
        replace(effect("learning", runs).chart, title=f"Learning with τ = {tau}")
        for tau, runs in ((0.08, settling), (0.12, restless))
    ]


def table_2(cohorts: CohortCache) -> RowsAndCharts:
    table, totals = PAPER["table_2"], []
    cells: dict[str, list[Row]] = {key: [] for key in _COLUMNS}
    for reading in READINGS:
        found = {"random": correct_heads(random_order(cohorts, reading), "Training")}
        for order in ORDERS:
            found[f"{order}_trained"] = correct_heads(phased(cohorts, reading, order), "P3")
            found[f"{order}_tested"] = correct_heads(phased(cohorts, reading, order), "T3")
        found["monkeys"] = found["ab_tested"]
        for key, label in _COLUMNS.items():
            counts, total, stacks = table[key]["counts"], table[key]["total"], found[key]
            totals.append(by_counts(f"{label}: correct", reading, stacks != "", sum(counts), total))
            cells[key] += [
                by_counts(f"{label}: {stack}", reading, stacks == stack, count, total).as_detail()
                for stack, count in zip(table["stacks"], counts, strict=True)
            ]
    labels = [*list(_COLUMNS.values())[:-1], "Monkeys"]
    charts = [plot_rows("Correct stacks", "Regime", "Agents (%)", totals, labels, y_range=(0, 100))]
    charts += [
        plot_rows(label, "First three rules", "Agents (%)", cells[key], table["stacks"])
        for key, label in _COLUMNS.items()
    ]
    return [*totals, *(row for rows in cells.values() for row in rows)], charts


def failures(cohorts: CohortCache) -> RowsAndCharts:
    rows, each = [], []
    for reading in READINGS:
        runs = [phased(cohorts, reading, order) for order in ORDERS]
        agents = pd.concat([results.agents for results in runs])
        failed = np.concatenate([correct_heads(results, "P3") == "" for results in runs])
        for group in PAPER["failures"]:
            measure = f"Fail with δ = {', '.join(map(str, group['deltas']))}"
            hits = failed[agents["delta"].isin(group["deltas"])]
            rows.append(by_counts(measure, reading, hits, group["failed"], group["total"]))
        early = pd.concat([at_end_of(results, "P2b")["trials"].isna() for results in runs])
        by_p2a = share(early[failed])
        rows.append(by_claim("Failures that come by P2a", reading, by_p2a, "usually", above=50))
        each += [Row("", reading, share(failed[agents["delta"] == d])) for d in GRID["delta"]]
    paper = {d: 100 * g["failed"] / g["total"] for g in PAPER["failures"] for d in g["deltas"]}
    chart = plot_rows(
        "Failure in phased training",
        "Step δ",
        "Agents that fail (%)",
        each,
        [str(delta) for delta in paper],
        {"Paper": list(paper.values())},
        y_range=(0, 100),
        note="The paper gives one figure for the three largest steps together.",
    )
    return rows, [chart]


def experiment_2(cohorts: CohortCache) -> RowsAndCharts:
    rows, census, by_pair = [], [], []
    inner, solved = PAPER["inner_rules"], PAPER["table_2"]["random"]
    for reading in READINGS:
        for order, schedule in _SCHEDULES.items():
            agents, variant = random_order(cohorts, reading, order).agents, f"{reading}, {schedule}"
            a, b, _, d, e = rules_of(agents["stack"])[..., 0].T
            ends = (b > a).astype(int) + (d > e)
            wrong = wrong_premises(agents["stack"][agents["solved"] == 0])
            middle = share((wrong.sum(axis=1) == 1) & wrong[:, 1:3].any(axis=1))
            correct = sum(solved["counts"])
            rows += [
                by_counts("Solve", variant, agents["solved"] == 1, correct, solved["total"]),
                by_counts("Both inner rules", variant, ends == 2, inner["both"], inner["total"]),
                by_claim("Failures wrong on one middle pair only", variant, middle, "typical", 50),
            ]
            if order == "shuffled":
                census += [Row("", reading, share(ends == count)) for count in range(3)]
                by_pair += [Row("", reading, share(pair)) for pair in wrong.T]
    return rows, [
        plot_rows(
            "Which item’s rule settles each end pair",
            "Rules for AB and DE",
            "Agents (%)",
            census,
            ["Both outer", "One of each", "Both inner"],
            {"Paper": [np.nan, np.nan, 100 * inner["both"] / inner["total"]]},
            note="Shuffled passes. Chance would give 25%, 50% and 25%.",
        ),
        plot_rows(
            "Where failing agents go wrong",
            "Premise",
            "Failing agents (%)",
            by_pair,
            ["AB", "BC", "CD", "DE"],
            note="Shuffled passes.",
        ),
    ]


REPRODUCTIONS = (
    Reproduction(
        "bryson2007-exp1",
        "Experiment 1: one tier",
        "One-tier agents with δ = 0.02 see the premises in random order for 400 trials, with "
        "τ = 0.08 unless stated. “As printed” is the paper’s Equation 1. In the “closest reading”, "
        "the one nearest to Table 2, a reward also takes δ from the alternative. The search for "
        "that reading did not use these figures.",
        experiment_1,
    ),
    Reproduction(
        "bryson2007-table2",
        "Table 2: the stacks that agents learn",
        f"{EACH} two-tier agents for each of the paper’s 24 pairs of τ and δ. An agent counts if "
        "it gets through the regime that far with a stack that solves every premise. “As printed” "
        "is the paper’s Equation 1. In the “closest reading” a reward also takes δ from the "
        "alternative item, and always strengthens the action. It was chosen, on other seeds, for "
        "its likeness to this table, so its agreement here is a fit and not a prediction.",
        table_2,
    ),
    Reproduction(
        "bryson2007-exp2",
        "Experiment 2: inner and outer end rules",
        "The same 24 pairs in random order, which the paper does not define, so both meanings are "
        "shown. An end pair has an inner rule if B outranks A, or D outranks E. The paper’s “40% "
        "(166 in 288)” is read as 116.",
        experiment_2,
    ),
    Reproduction(
        "bryson2007-failures",
        "Experiment 3: failure by δ",
        "The agents of Table 2, both orders together, that do not end training with a correct "
        "stack. These figures also guided the choice of the closest reading.",
        failures,
    ),
)
