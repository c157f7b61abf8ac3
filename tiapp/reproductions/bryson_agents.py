"""The cohorts of Bryson and Leong's experiments, and the stacks that they end with."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tiapp.analysis.published import published
from tiapp.data.results import Results
from tiapp.design import Design, changed
from tiapp.engine.stacks import premises_solved
from tiapp.models import get_model
from tiapp.models.families.tiers import DELTA, TAU
from tiapp.models.rule_stack import parse_stack
from tiapp.reproductions.cohorts import CohortCache, preset

PAPER = published("bryson2007")
NAMES = "ABCDE"
GRID = {"tau": TAU.grid, "delta": DELTA.grid}  # the paper's 24 pairs
EACH = 100  # agents for each pair; the paper has 6 or 12
ORDERS = {"de": "DE first", "ab": "AB first"}

PRINTED, CLOSEST = "As printed", "Closest reading"
# The closest reading is whatever the presets set.
READINGS: dict[str, dict[str, Any]] = {
    PRINTED: {
        key: get_model("two-tier").defaults()[key] for key in ("on_reward", "action_threshold")
    },
    CLOSEST: {},
}


def random_order(cohorts: CohortCache, reading: str, order: str = "shuffled") -> Results:
    """Experiment 2."""
    design = preset("bryson2007-exp2", READINGS[reading] | {"Training.order": order})
    return cohorts.cohort(design, EACH, sweep=GRID)


def phased(cohorts: CohortCache, reading: str, order: str) -> Results:
    """Experiment 3."""
    return cohorts.cohort(preset(f"bryson2007-exp3-{order}", READINGS[reading]), EACH, sweep=GRID)


def probed(design: Design, last: str, probe: Mapping[str, Any], **keys: Any) -> Design:
    """`design` as far as the phase `last`, and then a phase called Probe that teaches nothing."""
    kept = design.phases[: [phase.name for phase in design.phases].index(last) + 1]
    return changed(design, phases=[*kept, {"name": "Probe", "feedback": "none", **probe}], **keys)


def at_end_of(results: Results, phase: str) -> pd.DataFrame:
    """Each agent's row of the phases table, the first time through; empty if it never got there."""
    ends = results.phases[results.phases["phase"] == phase].drop_duplicates("agent")
    return ends.set_index("agent").reindex(results.agents["agent"])


def correct_heads(results: Results, phase: str) -> pd.Series:
    """The first three rules of each agent that got through `phase` with a correct stack, or “”."""
    ends = at_end_of(results, phase)
    correct = (ends["solved"].fillna(0) == 1) & (ends["passed"].fillna(1) == 1)
    return heads(ends["stack"]).where(correct, "")


def heads(stacks: pd.Series) -> pd.Series:
    return stacks.str[: 3 * len("s(A)")]


def rules_of(stacks: pd.Series) -> np.ndarray:
    """[agent, item, priority or lean]. Priority is 0 at the top, and falls by 1 for each place."""
    codes, texts = pd.factorize(stacks)
    rules = np.zeros((len(texts), len(NAMES), 2))
    rules[..., 0] = -len(NAMES)
    for row, text in zip(rules, texts, strict=True):
        for place, (item, lean) in enumerate(parse_stack(text, NAMES)):
            row[item] = -place, lean
    return rules[codes]


def wrong_premises(stacks: pd.Series) -> np.ndarray:
    """[agent, premise], from AB to DE."""
    return ~premises_solved(rules_of(stacks), [(k, k + 1) for k in range(len(NAMES) - 1)])
