"""The series of a file that never says which item was right: the natural order, if it fits."""

import re
from itertools import islice

import numpy as np

from tiapp import limits
from tiapp.data.importing.boards.columns import lists_sides
from tiapp.data.importing.files.sheet import Coded
from tiapp.data.importing.measures import (
    FEWEST_TRIALS,
    LIKELY,
    SURE,
    above_chance,
    board_keys,
    combined,
    rows_by_value,
)
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.series.evidence import Evidence, Orders
from tiapp.data.importing.series.given import scoped
from tiapp.data.importing.series.numbering import for_each_list
from tiapp.data.importing.series.ordering import (
    Chains,
    has_gaps,
    natural_chains,
    numbered_order,
    path_through,
    reversed_chains,
    separate_sets,
)
from tiapp.data.importing.state import ImportState
from tiapp.design.series import format_chain, parse_chain
from tiapp.errors import UserError
from tiapp.words import first_few

_MANY = 30  # trials
_MOST_SUBJECTS = 100  # whose own premises are looked at
Doubt = tuple[str, dict[str, Recipe]]  # a sentence, and the readings that would settle it


def unscored_order(state: ImportState, evidence: Evidence) -> Orders:
    natural = natural_chains(evidence.names, evidence.boards)
    path = _premises(state, evidence, slice(None))
    found = _own_premises(state, evidence, None if path else natural)
    if natural:
        orders = for_each_list(state, evidence, Orders.same(natural, len(state.rows)))
        answers = evidence.answers(orders)
        found = (
            found
            or _misfit(state, evidence, natural, path, answers)
            or _below_chance(state, evidence, natural, answers)
            or _reversal(state, evidence, natural)
            or _at_chance(state, evidence, natural, answers)
        )
        if not found:
            return orders
    unknown = "The items are not numbers or single letters, so their order is unknown."
    doubt, readings = found or (unknown, {})
    for chains in filter(None, (path, natural)):
        readings |= _both_ways(state.recipe, chains)
    if not (readings := readings | _others(state, evidence, path)):
        raise UserError(
            f"{doubt} Give the series, best first (--series CHAIN). The items are: "
            f"{', '.join(evidence.names[: limits.ITEMS])}."
        )
    advice = "If the series is none of these, give it (--series CHAIN)."
    raise state.question(f"{doubt} {advice}", readings | state.other_readings)


def _premises(state: ImportState, evidence: Evidence, rows: np.ndarray | slice) -> Chains | None:
    """The chain that the first phase's pairs make, if they are repeated and link every item."""
    phase = state.phase.codes[state.rows[rows]]
    boards = evidence.boards[rows][phase == phase[0]]
    counts = np.bincount(keys := board_keys(boards))
    usual = boards[(counts >= max(2, counts.max() / 3))[keys]]
    if len(usual) and (path := path_through(usual)) and len(path) == len(evidence.names):
        return (format_chain([evidence.names[item] for item in path]),)
    return None


def _own_premises(state: ImportState, evidence: Evidence, natural: Chains | None) -> Doubt | None:
    """A doubt if subjects were trained on different pairs, and each one's chain as a reading."""
    agent = state.agent.on(state.rows)
    subjects = list(islice(rows_by_value(agent.codes), _MOST_SUBJECTS + 1))
    paths = [_premises(state, evidence, rows) for _, rows in subjects]
    if len({frozenset((path, reversed_chains(path))) for path in (*paths, natural) if path}) < 2:
        return None
    chains = []
    for (code, rows), path in zip(subjects, paths, strict=True):
        if path and state.taken is not None:
            own = Evidence(evidence.names, evidence.boards[rows], _chosen(state, evidence)[rows])
            likelier = min((path, reversed_chains(path)), key=lambda each: own.against(each).sum())
            chains.append(scoped(likelier[0], {"agent": [agent.values[code]]}))
    meaning = "Each subject's series follows its own pairs, the way round that its choices favour"
    is_whole = len(chains) == len(agent.values)
    readings = {meaning: state.recipe.but(series=chains)} if is_whole else {}
    return "The subjects were not all trained on the same pairs.", readings


def _misfit(
    state: ImportState,
    evidence: Evidence,
    natural: Chains,
    path: Chains | None,
    answers: np.ndarray,
) -> Doubt | None:
    """Why the boards themselves tell against the natural order, if they do."""
    order, enough = "; ".join(natural), len(answers) >= FEWEST_TRIALS
    if path and path not in (natural, reversed_chains(natural)):
        return f"The pairs that were trained are not neighbours in the natural order, {order}.", {}
    if enough and not path and any(has_gaps(parse_chain(chain)) for chain in natural):
        return f"The natural order, {order}, has gaps, and nothing in the file bears it out.", {}
    if enough and not lists_sides(state) and (answers != evidence.boards[:, 0]).all():
        return f"Every board is listed against the natural order, {order}.", {}
    return None


def _chosen(state: ImportState, evidence: Evidence) -> np.ndarray:
    assert state.taken is not None
    return evidence.boards[np.arange(len(state.rows)), state.taken[state.rows]]


def _below_chance(
    state: ImportState, evidence: Evidence, natural: Chains, answers: np.ndarray
) -> Doubt | None:
    """A doubt if some groups, phases, subjects or boards are far below chance."""
    if state.taken is None:
        return None
    rows, right = state.rows, _chosen(state, evidence) == answers
    free, told = ~state.correction[rows], f"By the natural order, {'; '.join(natural)},"

    def scores(cell: np.ndarray) -> np.ndarray:
        return above_chance(right[free], evidence.boards[free], cell[free])

    def is_sure(found: np.ndarray) -> bool:
        """Whether the worst is below chance, allowing for how many there are."""
        return bool(found.min() < -max(SURE, 1.5 + np.sqrt(2 * np.log(len(found)))))

    sessions = state.coded("session") if "session" in state.columns else None
    kinds = {"group": state.group, "phase": state.phase, "agent": state.agent, "session": sessions}
    columns: dict[str, Coded] = {name: each.on(rows) for name, each in kinds.items() if each}
    for name, column in columns.items():
        found = scores(column.codes)
        if is_sure(found) and found.max() > 0:
            low = [column.values[code] for code in np.flatnonzero(found < 0)]
            who, reading = _reversed_for(state, natural, name, low)
            return f"{told} {who} did far worse than chance.", reading
    if scores(np.zeros_like(rows))[0] < -SURE:
        return None  # the whole order is in doubt, which `_at_chance` says
    board = combined(state.board_keys)
    if is_sure(scores(combined(state.subjects, state.phases))):
        return f"{told} some subjects did far worse than chance.", {}
    if is_sure(found := scores(board)) and right[board == found.argmin()].mean() < 0.35:
        items = evidence.boards[(board == found.argmin()).argmax()]
        names = " and ".join(evidence.names[item] for item in items if item >= 0)
        return f"{told} choices between {names} are far worse than chance.", {}
    return None


def _at_chance(
    state: ImportState, evidence: Evidence, natural: Chains, answers: np.ndarray
) -> Doubt | None:
    """A doubt unless every group beats chance, since groups often have opposite orders."""
    if state.taken is None or len(state.rows) < FEWEST_TRIALS:
        return None
    free = ~state.correction[state.rows]
    right = (_chosen(state, evidence) == answers)[free]
    groups = (state.group or Coded([""], 0 * state.taken)).on(state.rows[free])
    found = above_chance(right, evidence.boards[free], groups.codes)
    has_rewards = "rewarded" in state.columns or bool(state.candidates("rewarded"))
    # Few trials may well fail to beat chance, and rewards will check the order themselves.
    margins = found - np.where((np.bincount(groups.codes) < _MANY) | has_rewards, -LIKELY, LIKELY)
    if margins[worst := margins.argmin()] >= 0:
        return None
    readings: dict[str, Recipe] = {}
    for name in groups.values[:4] if len(found) > 1 else ():
        readings |= _reversed_for(state, natural, "group", [name])[1]
    whose = f" in group “{groups.values[worst]}”" if readings else ""
    score = f"only {right[groups.codes == worst].mean():.0%} of choices{whose} are right"
    return f"By the natural order, {'; '.join(natural)}, {score}.", readings


def _reversal(state: ImportState, evidence: Evidence, natural: Chains) -> Doubt | None:
    """A doubt if a phase or group is named as a reversal, or a phase begins with errors."""
    rows, phase = state.rows, state.phase.on(state.rows)
    begins = np.append(False, state.same_subject() & (np.diff(phase.codes) != 0))
    early = np.convolve(begins, np.ones(len(evidence.names)))[: len(rows)] > 0
    found = above_chance(state.flags[rows][early], evidence.boards[early], phase.codes[early])
    failed = {phase.values[code] for code in np.flatnonzero(found < -SURE) if state.taken is None}
    for name, column in (("phase", phase), ("group", state.group and state.group.on(rows))):
        cells = column.values if column else []
        if signs := [cell for cell in cells if cell in failed or "revers" in cell.casefold()]:
            later = cells[cells.index(signs[0]) :] if name == "phase" else signs
            who, reading = _reversed_for(state, natural, name, signs)
            doubt = f"The order may be reversed for {who}, but nothing in the file says so."
            return doubt, _reversed_for(state, natural, name, later)[1] | reading
    return None


def _reversed_for(
    state: ImportState, natural: Chains, field: str, cells: list[str]
) -> tuple[str, dict[str, Recipe]]:
    """Words for the trials on which a field has these values, and the reading that turns them."""
    who = f"{'subject' if field == 'agent' else field} {first_few([f'“{cell}”' for cell in cells])}"
    chains = [*natural, *(scoped(chain, {field: cells}) for chain in reversed_chains(natural))]
    return who, {f"The order is reversed for {who}": state.recipe.but(series=chains)}


def _both_ways(recipe: Recipe, chains: Chains) -> dict[str, Recipe]:
    return {
        f"The series is {'; '.join(c)}": recipe.but(series=c)
        for c in (chains, reversed_chains(chains))
    }


def _others(state: ImportState, evidence: Evidence, path: Chains | None) -> dict[str, Recipe]:
    """Series that the numbers in the items' names, or the subjects' choices, suggest."""
    readings: dict[str, Recipe] = {}
    sets = [[evidence.names[item] for item in each] for each in separate_sets(evidence.boards)]
    if all(len({re.sub(r"\d+|\b[A-Z]\b|[A-Z]$", "", name) for name in each}) == 1 for each in sets):
        readings |= _both_ways(state.recipe, tuple(format_chain(numbered_order(s)) for s in sets))
    if state.taken is not None and not path and len(state.rows) >= FEWEST_TRIALS:
        preferred = Evidence(evidence.names, evidence.boards, _chosen(state, evidence)).chains()
        if preferred:
            readings[f"The series is {'; '.join(preferred)}"] = state.recipe.but(series=preferred)
    return readings
