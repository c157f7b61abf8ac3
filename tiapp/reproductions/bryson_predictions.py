"""What Bryson and Leong predict and leave untested: their four predictions, and latency."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tiapp.analysis.effects import effect
from tiapp.data.results import Results
from tiapp.design import changed
from tiapp.reproductions.bryson_agents import (
    GRID,
    NAMES,
    ORDERS,
    READINGS,
    at_end_of,
    correct_heads,
    heads,
    phased,
    probed,
    random_order,
    rules_of,
)
from tiapp.reproductions.cohorts import (
    AGAINST_CHANCE,
    CohortCache,
    Reproduction,
    RowsAndCharts,
    by_board,
    plot_rows,
    preset,
    took_first,
)
from tiapp.reproductions.verdicts import Row, by_claim, mean, share

_EACH = 20  # agents for each pair of τ and δ


def _tested(cohorts: CohortCache, order: str, **settings: str) -> Results:
    return cohorts.cohort(preset(f"bryson2007-exp3-{order}", settings), _EACH, "trials", GRID)


def _attention(cohorts: CohortCache) -> list[Row]:
    """Predictions 1 and 2."""
    rows = []
    for order, variant in ORDERS.items():
        trials = _tested(cohorts, order).trials.query("phase == 'T1'")
        elsewhere = (trials["attended"] != trials["choice"]).groupby(trials["agent"]).mean()
        times = trials.pivot_table("latency", "agent", "action", observed=True)
        slower = mean(times["avoid"] - times["select"], "latency")
        rows += [
            Row("1. Attends to an item it does not take", variant, mean(100 * elsewhere)),
            Row("2. Latency of avoid less select", variant, slower),
        ]
    return rows


def _misordered(cohorts: CohortCache) -> list[Row]:
    """Prediction 3."""
    rows = []
    for reading in READINGS:
        rejected = [
            results.agents["stack"][(correct_heads(results, "P3") == "").to_numpy()]
            for results in (phased(cohorts, reading, order) for order in ORDERS)
        ]
        stuck = random_order(cohorts, reading).agents.query("solved == 0")["stack"]
        for regime, stacks in {"phased": pd.concat(rejected), "random order": stuck}.items():
            on_top = rules_of(stacks)[..., 0] >= -1
            inner = share(on_top[:, 2] & (on_top[:, 1] | on_top[:, 3]))
            measure = "3. Failures led by two neighbouring inner items"
            rows.append(by_claim(measure, f"{reading}, {regime}", inner, "most", above=50))
    return rows


def predictions(cohorts: CohortCache) -> RowsAndCharts:
    rows, bars = [*_attention(cohorts), *_misordered(cohorts)], []
    # The new item stands in a list of its own, so that no board with it has a right answer.
    series = [" > ".join(NAMES), "N > O"]
    probe = {"sets": [[name, "N"] for name in NAMES], "trials": 50}
    for order, kind, head in (("de", "selects", "s(A)s(B)s(C)"), ("ab", "avoids", "a(E)a(D)a(C)")):
        design = preset(f"bryson2007-exp3-{order}")
        old = design.phases[0].sets  # “premises” would now take in the new list
        design = changed(design, phases=[p.model_dump() | {"sets": old} for p in design.phases])
        results = cohorts.cohort(probed(design, "P3", probe, series=series), _EACH, "trials", GRID)
        beaten = took_first(results.trials.query("phase == 'Probe'"))
        beaten = beaten[(heads(at_end_of(results, "P3")["stack"]) == head).reindex(beaten.index)]
        place = mean(1 + beaten.sum(axis=1) / 100, "of 6")
        measure, variant = "4. Place of a new item", f"Stack of {kind}"
        if kind == "selects":
            rows.append(by_claim(measure, variant, place, "last or second to last", above=4.5))
        else:
            rows.append(by_claim(measure, variant, place, "first, or tied for it", below=2))
        bars += [Row("", variant, mean(100 - beaten[f"{name}N"])) for name in NAMES]
    chart = plot_rows(
        "Prediction 4: a new item beside each old one",
        "Old item",
        "Took the new item (%)",
        bars,
        list(NAMES),
        **AGAINST_CHANCE,
    )
    return rows, [chart]


def latency(cohorts: CohortCache) -> RowsAndCharts:
    rows = []
    plotted = {f"Two-tier, {label}": _tested(cohorts, order) for order, label in ORDERS.items()}
    plotted["One-tier, DE first"] = _tested(cohorts, "de", model="one-tier", on_reward="add")
    competing = {
        f"Two-tier, {label}, competing attention": _tested(cohorts, order, attention="competing")
        for order, label in ORDERS.items()
    }
    for variant, results in (plotted | competing).items():
        trials = results.trials.query("phase == 'T1' and correct == 1")
        times = by_board(trials, trials["latency"])
        further = times["BD"] - times[["BC", "CD"]].mean(axis=1)
        better = times[["AB", "AC", "AD"]].mean(axis=1) - times[["DE", "CE", "BE"]].mean(axis=1)
        for measure, gap, words in (
            ("Distance: BD less BC and CD", further, "further is faster"),
            ("Contiguity: pairs with A less pairs with E", better, "the rewarded end is faster"),
        ):
            rows.append(
                by_claim(measure, variant, mean(np.round(gap, 9), "latency"), words, below=0)
            )
    charts = [
        effect(name, plotted, phases="T1", rejected=True).chart
        for name in ("latency-distance", "latency-position")
    ]
    return rows, [replace(chart, note="Right choices in phase T1.") for chart in charts]


REPRODUCTIONS = (
    Reproduction(
        "bryson2007-predictions",
        "The four predictions",
        "These are about living subjects; a simulation can say only whether they follow from the "
        "model. The first is built into it. The second needs a cost for avoiding, which it lacks, "
        "so any difference here comes from which rules have close priorities. Neither gets a "
        "verdict. For the fourth, a trained agent is probed with a sixth item, whose place is 1 "
        "plus the number of old items that it loses to. All use the closest reading unless "
        "stated.",
        predictions,
    ),
    Reproduction(
        "bryson2007-latency",
        "The latency tier: distance and contiguity",
        "The paper expects a distance effect to emerge across agents if choices are slower when "
        "priorities are within τ, and suggests that faster choices at the rewarded end might too. "
        "Latency runs from 1, with no rival rule, to 2 for a tie. These are right choices in the "
        "pair test T1, among agents that reached it.",
        latency,
    ),
)
