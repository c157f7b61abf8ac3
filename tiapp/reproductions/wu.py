"""Wu and Levy's Table 2 and Figures 1 and 2, and the controls that could expose a false match."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tiapp.analysis.effects import effect
from tiapp.analysis.published import published
from tiapp.charts import Raster
from tiapp.design import Design, changed, with_cohort
from tiapp.design.boards import sets_in
from tiapp.engine import Session
from tiapp.models.ca3.views import before_and_after, context_length
from tiapp.reproductions.cohorts import (
    AGAINST_CHANCE,
    CohortCache,
    Reproduction,
    RowsAndCharts,
    by_board,
    plot_rows,
    preset,
    took_first,
    trials_of,
)
from tiapp.reproductions.verdicts import Figure, Row, by_claim, by_means, by_print, mean

PAPER = published("wu2001")
NETWORKS = PAPER["networks"]
_FEW = 10  # networks for a lesser control
_WATCHED_NETWORKS = 4
_GROUPS = {"D1": ["BD", "CE", "DF"], "D2": ["BE", "CF"], "D3": ["BF"]}
_INNER = [pair for pairs in _GROUPS.values() for pair in pairs]
_OURS = "By forecast"
_LITERAL = "By the goal cue"
_IN_TABLE = ("wu2001", "wu2001-literal")
_PROTOCOLS = {
    "wu2001": _OURS,
    "wu2001-literal": _LITERAL,
    "wu2001-training-order": "Training-order preset",
}


def tests_of(cohorts: CohortCache, design: Design, networks: int = NETWORKS) -> pd.DataFrame:
    """The trials of the last phase."""
    return trials_of(cohorts, design, networks, design.phases[-1].name)


def table_2(cohorts: CohortCache) -> RowsAndCharts:
    rows, plotted, table, about = [], {}, PAPER["table_2"], PAPER["activity"]
    for name in _IN_TABLE:
        design, label = preset(name), _PROTOCOLS[name]
        plotted[label] = results = cohorts.cohort(design, NETWORKS, "trials")
        right = took_first(tests_of(cohorts, design))
        printed = zip(table["pairs"], table["percent"], table["sem"], strict=True)
        rows += [
            by_means(pair, label, right[pair], value, sem, NETWORKS) for pair, value, sem in printed
        ]
        rows.append(
            Row("Mean of the 13", label, mean(right.mean(axis=1)), np.mean(table["percent"]))
        )
        active = (
            100 * results.trials.groupby("agent")[["training_activity", "test_activity"]].mean()
        )
        training, test = (mean(active[column]) for column in active)
        rows += [
            by_claim(
                "Activity in training", label, training, f"about {about}%", about - 1, about + 1
            ),
            Row("Activity in tests", label, test),
        ]
    return rows, [effect("pairs", plotted, phases="test", rejected=True).chart]


def figure_1(cohorts: CohortCache) -> RowsAndCharts:
    pairs: list[list[Raster]] = []
    for agent in range(1, _WATCHED_NETWORKS + 1):
        design = with_cohort(preset("wu2001"), seed=cohorts.seed, first_agent=agent, agents=1)
        trained = Session(design).frame(design.most_trials()).moment
        took_a = replace(trained, board=(0, 1), position=0, answer=0, rewarded=True)
        pairs.append([chart for chart in before_and_after(took_a) if isinstance(chart, Raster)])
        cohorts.count_network(design)
    before, after = np.transpose([[context_length(r.firing) for r in pair] for pair in pairs])
    measure = "Steps in a row that a neuron fires"
    rows = [
        Row(measure, "Before training", mean(before, "steps")),
        Row(measure, "After training", mean(after, "steps")),
        by_claim(measure, "After less before", mean(after - before, "steps"), "longer", above=0),
    ]
    # As in the paper: the driven neurons, and 200 of the rest.
    shown = int(pairs[0][0].blocks[-1].stop) + 200
    return rows, [
        replace(raster, title=title, firing=raster.firing[:, :shown])
        for title, raster in zip(("Before training", "After training"), pairs[0], strict=True)
    ]


def figure_2(cohorts: CohortCache) -> RowsAndCharts:
    tests = tests_of(cohorts, preset("wu2001"))
    raw, normalised = (
        {group: boards[pairs].mean(axis=1) for group, pairs in _GROUPS.items()}
        for boards in (
            by_board(tests, tests[c]) for c in ("forecast_difference", "decoding_strength")
        )
    )
    sizes = [
        Row(f"{group}: difference in forecast", _OURS, mean(values, "forecast"))
        for group, values in raw.items()
    ]
    strengths = [
        Row(f"{group}: normalised", _OURS, mean(values, "strength"))
        for group, values in normalised.items()
    ]
    rises = [
        by_claim(f"{far} less {near}", kind, mean(each[far] - each[near], unit), "rises", above=0)
        for near, far in (("D1", "D2"), ("D2", "D3"))
        for kind, each, unit in (("Normalised", normalised, "strength"), ("Raw", raw, "forecast"))
    ]
    groups = [*_GROUPS]
    return [*rises, *sizes, *strengths], [
        plot_rows("Figure 2", "Symbolic distance", "Normalised difference", strengths, groups),
        plot_rows(
            "Before normalising", "Symbolic distance", "Difference in forecast", sizes, groups
        ),
    ]


def rewards_reversed(design: Design) -> Design:
    """The same boards in the same order, with the other item of each one right."""
    order = design.series
    phases = [
        phase.model_dump()
        | {"sets": [[order.names[k] for k in b] for b in sets_in(phase.sets, order)]}
        for phase in design.phases
    ]
    return changed(design, series=" > ".join(order.names[::-1]), phases=phases)


def unrewarding(design: Design) -> Design:
    """The same training, but with outcomes by the toss of a coin and no answer handed over."""
    blind = {"reward_right": 0.5, "reward_wrong": 0.5, "guidance": 0, "corrections": 0}
    training = [
        phase.model_dump()
        | blind
        | {"until": None, "redo": None, "forced": "each" if phase.forced == "each" else "none"}
        for phase in design.phases[:-1]
    ]
    return changed(design, phases=[*training, design.phases[-1]])


def took_earlier(
    cohorts: CohortCache, design: Design, networks: int, pairs: Sequence[str]
) -> Figure:
    """How often the item earlier in the alphabet is taken from these pairs, whichever is right."""
    tests = tests_of(cohorts, design, networks)
    items = np.sort(tests[["item_1", "item_2"]].to_numpy(str), axis=1)
    earlier = pd.Series(100 * (tests["choice"].to_numpy(str) == items[:, 0]), tests.index)
    return mean(earlier[np.isin(np.char.add(*items.T), pairs)].groupby(tests["agent"]).mean())


def controls(cohorts: CohortCache) -> RowsAndCharts:
    rows = []
    for name, label in _PROTOCOLS.items():
        networks = NETWORKS if name == "wu2001" else _FEW
        usual = took_earlier(cohorts, preset(name), NETWORKS if name in _IN_TABLE else _FEW, _INNER)
        reverse = took_earlier(cohorts, rewards_reversed(preset(name)), networks, _INNER)
        rows += [
            by_claim("Usual rewards", label, usual, "follows them", above=50),
            by_claim("Rewards reversed", label, reverse, "follows them", below=50),
        ]
    chart = plot_rows(
        "Does the choice follow the rewards?",
        "Training",
        "Took the earlier letter (%)",
        rows,
        ["Usual rewards", "Rewards reversed"],
        **AGAINST_CHANCE,
        note="The six untrained pairs without an end item.",
    )
    for measure, design in {
        "Learning off": preset("wu2001", {"mu": 0}),
        "Outcomes by chance": unrewarding(preset("wu2001")),
    }.items():
        row = by_print(measure, _OURS, took_earlier(cohorts, design, _FEW, _INNER), 50)
        rows.append(replace(row, published=None, claim="chance (50%)"))
    return rows, [chart]


REPRODUCTIONS = (
    Reproduction(
        "wu2001-table2",
        "Table 2: accuracy on each pair",
        f"{NETWORKS} fresh networks, as in the paper, trained on its 12 sequences, and "
        "read out by forecast (the preset wu2001) or by the paper’s goal cue (wu2001-literal). "
        "The paper omits its equations and most values, so ours were "
        "tuned, on other seeds: agreement here is a fit and not a prediction.",
        table_2,
        2 * NETWORKS,
    ),
    Reproduction(
        "wu2001-fig1",
        "Figure 1: context neurons",
        f"The sequence AB, take A, reward, replayed with learning off in the first "
        f"{_WATCHED_NETWORKS} networks. The plots show the first, which was not picked.",
        figure_1,
        _WATCHED_NETWORKS,
    ),
    Reproduction(
        "wu2001-fig2",
        "Figure 2: decoding strength by distance",
        "The networks of wu2001, on untrained pairs with one, two and three items between them. "
        "The paper’s differences are in cosine and ours in forecast, so only the rise is compared.",
        figure_2,
    ),
    Reproduction(
        "wu2001-controls",
        "Controls",
        "These checks, and what is expected of each, are ours and not the paper’s. A network can "
        "match Table 2 by preferring whichever item it met first, as the training-order preset "
        "shows. Reversing the rewards, with the pairs in the same order, exposes that. Each figure "
        "is how often the earlier letter is taken from the six untrained inner pairs, unless "
        "stated.",
        controls,
        NETWORKS + 5 * _FEW,
    ),
)
