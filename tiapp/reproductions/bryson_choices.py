"""What trained subjects choose: triads, binary sampling, and Tables 3 and 4."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from tiapp.analysis.effects.triads import RANKS
from tiapp.design import Design, with_settings
from tiapp.engine.probing import starting_chances
from tiapp.models import get_model
from tiapp.models.rule_stack import correct_stacks, format_stack
from tiapp.reproductions.bryson_agents import (
    CLOSEST,
    GRID,
    NAMES,
    ORDERS,
    PAPER,
    PRINTED,
    READINGS,
    probed,
)
from tiapp.reproductions.cohorts import (
    CohortCache,
    Reproduction,
    RowsAndCharts,
    plot_rows,
    preset,
    took_first,
)
from tiapp.reproductions.verdicts import Figure, Row, by_print, mean

_ENUMERATED = "Correct stacks, enumerated"


def exact(design: Design, boards: Sequence[str], model: str, **values: str) -> np.ndarray:
    """[board, position]: the percentage chance of each choice, for a model that does not learn."""
    numbered = np.array([[design.series.number(name) for name in board] for board in boards])
    return 100 * starting_chances(get_model(model), values, design.task, numbered)


def _stacks(design: Design) -> list[str]:
    return [format_stack(stack, design.series.names) for stack in correct_stacks(design.task)]


def triads(cohorts: CohortCache) -> RowsAndCharts:
    design, paper = preset("bryson2007-exp2"), PAPER["triads"]
    boards = ["".join(board) for board in combinations(NAMES, 3)]
    each = [exact(design, boards, "rule-stack", stack=stack) for stack in _stacks(design)]
    ours = {_ENUMERATED: [Figure(value) for value in np.mean(each, axis=(0, 1))]}
    shares = []
    for order in ORDERS:
        regime = probed(preset(f"bryson2007-exp3-{order}"), "P3", {"sets": "triads", "trials": 50})
        trials = cohorts.cohort(regime, 20, "trials", GRID).trials.query("phase == 'Probe'")
        took = {rank: trials["choice"] == trials[f"item_{k}"] for k, rank in enumerate(RANKS, 1)}
        shares.append(100 * pd.DataFrame(took).groupby(trials["agent"]).mean())
    ours["Two-tier agents after training"] = [mean(pd.concat(shares)[rank]) for rank in RANKS]
    rows = [
        by_print(f"{rank} item taken", variant, figure, printed)
        for variant, figures in ours.items()
        for rank, figure, printed in zip(RANKS, figures, paper["rule_stack"], strict=True)
    ]
    others = {"Paper": paper["rule_stack"], PAPER["credits"]["monkeys"]: paper["monkeys"]}
    return rows, [plot_rows("Choices on triads", "Item", "Choices (%)", rows, RANKS, others)]


def binary_sampling(cohorts: CohortCache) -> RowsAndCharts:
    rows, labels, printed, monkeys = [], [], [], []
    for board, paper in PAPER["boards"].items():
        chances = exact(preset("bryson2007-exp2"), [board], "binary-sampling")[0]
        for name, chance, figure in zip(board, chances, paper["binary_sampling"], strict=False):
            labels.append(f"{name} from {board}")
            rows.append(by_print(labels[-1], "Binary sampling, exact", Figure(chance), figure))
        printed += paper["binary_sampling"]
        monkeys += paper["monkeys"]
    others = {"Paper": printed, PAPER["credits"]["monkeys"]: monkeys}
    return rows, [plot_rows("Binary sampling", "Choice", "Choices (%)", rows, labels, others)]


def experiment_4(cohorts: CohortCache) -> RowsAndCharts:
    design, table = preset("bryson2007-exp4"), PAPER["table_3"]
    pairs = table["pairs"]

    def compared(variant: str, figures: Sequence[Figure], printed: Sequence[float]) -> list[Row]:
        return [
            by_print(f"{pair[0]} over {pair[1]}", variant, figure, value)
            for pair, figure, value in zip(pairs, figures, printed, strict=True)
        ]

    each = {s: exact(design, pairs, "rule-stack", stack=s)[:, 0] for s in _stacks(design)}
    labelled = [Figure(value) for value in exact(design, pairs, "labelling")[:, 0]]
    enumerated = [Figure(value) for value in np.mean(list(each.values()), axis=0)]
    rows = compared("Labelling, exact", labelled, table["labelling"])
    rows += compared("Two-tier, enumerated", enumerated, table["two_tier"])
    closest = preset("bryson2007-exp2").model.values
    for reading, values in {
        PRINTED: {},
        CLOSEST: {k: closest[k] for k in READINGS[PRINTED]},
    }.items():
        results = cohorts.cohort(with_settings(design, values), 20, "trials", GRID)
        chose = took_first(results.trials.query("phase == 'Test'"))
        variant = f"Simulated, {reading.lower()}"
        rows += compared(variant, [mean(chose[pair]) for pair in pairs], table["two_tier"])
    chart = plot_rows(
        "Table 3: after A > B and C > D",
        "Pair",
        "Chose the first item (%)",
        rows,
        pairs,
        {"Paper, two-tier": table["two_tier"], PAPER["credits"]["children"]: table["children"]},
    )
    for rules, printed in PAPER["table_4"].items():
        first, second = rules.split()
        either = (each[first + second] + each[second + first]) / 2
        cells = compared(f"Table 4, holding {first} and {second}", [*map(Figure, either)], printed)
        rows += [row.as_detail() for row in cells]
    return rows, [chart]


REPRODUCTIONS = (
    Reproduction(
        "bryson2007-triads",
        "Triads: 75, 25 and 0%",
        "Choices over all ten triads: exactly, for the 16 correct stacks, and by probing agents "
        "that passed Table 1’s training in either order, in the closest reading.",
        triads,
    ),
    Reproduction(
        "bryson2007-sampling",
        "Appendix A: binary sampling",
        "The model’s exact chances on the two boards that the paper works out.",
        binary_sampling,
    ),
    Reproduction(
        "bryson2007-exp4",
        "Tables 3 and 4: two separate pairs",
        "The paper’s two-tier figures are worked out, not simulated: one rule for each pair, in "
        "either order, and none for the other item. We enumerate those stacks, and also train "
        "agents for 100 trials over the 24 pairs of τ and δ. A simulated agent may have a rule for "
        "every item, so it need not agree.",
        experiment_4,
    ),
)
