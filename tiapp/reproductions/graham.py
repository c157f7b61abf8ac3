"""Graham and Spitzer's change of rank: a rise is easier to follow than a fall."""

import pandas as pd

from tiapp.design import Design, changed, group_design, with_settings
from tiapp.reproductions.cohorts import (
    CohortCache,
    Reproduction,
    RowsAndCharts,
    plot_rows,
    preset,
    trials_of,
)
from tiapp.reproductions.verdicts import Figure, Row, by_claim, by_formula, difference, mean

_AGENTS = 400
_MOVED = {"up": "G", "down": "A"}
_FITTED, _EVEN, _GAP = "Each group’s fitted values", "Equal rates", "Up less down"


def _inference(cohorts: CohortCache, design: Design, group: str) -> pd.DataFrame:
    """[agent, phase]: percentage right on the pairs without feedback, of the items that stay."""
    trials = trials_of(cohorts, design, _AGENTS)
    stayed = (trials[["item_1", "item_2"]] != _MOVED[group]).all(axis=1)
    probes = trials[stayed & trials["rewarded"].isna()]
    return 100 * probes.pivot_table("correct", "agent", "phase", observed=True).astype(float)


def change_of_rank(cohorts: CohortCache) -> RowsAndCharts:
    groups = {group: group_design(preset("graham2025"), group) for group in _MOVED}
    usual = groups["up"].model.declaration.defaults()
    half = usual["alpha"] / 2
    even = {"name": "asymmetric-q", "alpha_plus": half, "alpha_minus": half}
    models = {
        "The same values in both": {"name": "adaptive-q"},
        "Never adapting (ω = 0)": {"name": "adaptive-q", "omega": 0.0},
        _EVEN: even | {"eta": usual["eta"], "tau": usual["tau"]},
    }
    variants = {_FITTED: groups} | {
        variant: {group: changed(design, model=model) for group, design in groups.items()}
        for variant, model in models.items()
    }
    gains, gaps = [], []
    for variant, designs in variants.items():
        right = {group: _inference(cohorts, design, group) for group, design in designs.items()}
        gain = {group: each["After"] - each["Before"] for group, each in right.items()}
        gains += [Row(f"Gain, {group}", variant, mean(gain[group], "points")) for group in gain]
        gap = difference(gain["up"], gain["down"], "points")
        if variant == _FITTED:
            gaps.append(by_claim(_GAP, variant, gap, "a fall is harder", above=0))
        elif variant == _EVEN:
            gaps.append(by_claim(_GAP, variant, gap, "our control: none", -2, 2))
        else:
            gaps.append(Row(_GAP, variant, gap))
    chart = plot_rows(
        "Inference after the change, less before",
        "The item moved",
        "Gain (points)",
        gains,
        ["Up", "Down"],
        note="Pairs without feedback, and without the item that moved.",
    )
    return [*gaps, *gains, _unadapting(cohorts, groups["down"])], [chart]


def _unadapting(cohorts: CohortCache, design: Design) -> Row:
    """With ω = 0 it is `asymmetric-q` with one rate at 0, so the two make the same choices."""
    values = design.model.values
    rates = {"alpha_plus": values["alpha"], "alpha_minus": 0.0}
    same = {"name": "asymmetric-q", "eta": values["eta"], "tau": values["tau"]} | rates
    ours, theirs = (
        trials_of(cohorts, each, 20)["choice"]
        for each in (with_settings(design, {"omega": 0.0}), changed(design, model=same))
    )
    alike = Figure(100 * float((ours == theirs).mean()))
    return by_formula("Choices the same as asymmetric-q’s", "Never adapting (ω = 0)", alike, 100)


REPRODUCTIONS = (
    Reproduction(
        "graham2025-change",
        "A rise in rank against a fall",
        f"{_AGENTS} agents in each group of the preset graham2025. The gain is accuracy "
        "after the change less that before, on pairs that get no feedback and do not hold the item "
        "that moved. That measure is ours, for the abstract’s claim. The groups’ fitted values "
        "differ, so the other conditions give both the same ones. With equal rates for winner and "
        "loser, a rise and a fall mirror each other and should not differ.",
        change_of_rank,
    ),
)
