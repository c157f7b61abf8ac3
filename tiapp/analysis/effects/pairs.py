"""The effects that pairs show: accuracy by pair, serial position, end anchor and distance."""

import numpy as np

from tiapp import limits
from tiapp.analysis.effects.counts import DIFFERENCE, LATENCY, Tally, ratio
from tiapp.analysis.effects.findings import NotApplicable, Options, Scores, phases_note


def not_shown(what: str, options: Options) -> NotApplicable:
    """Says that no `what` was shown in the phases that count."""
    if options.phases is None:
        return NotApplicable(f"No {what} was shown.")
    return NotApplicable(f"No {what} was shown here. {phases_note(options.phases)}")


def levels_of(keys: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each outcome's level, ranked by `keys` (-1 if not counted), and one outcome at each level."""
    level, where = np.full(len(keys), -1), np.flatnonzero(counted)
    _, first, level[where] = np.unique(keys[where], return_index=True, return_inverse=True)
    return level, where[first]


def board_labels(
    tally: Tally, counted: np.ndarray, boards: np.ndarray, examples: np.ndarray
) -> tuple[list[str], list[str]]:
    """The examples' boards by name and by rank; both by rank if a rank was not always one item."""
    outcomes = tally.outcomes
    own = [(outcomes.orders[outcomes.order[k]], boards[k].tolist()) for k in examples]
    ranks = [order.rank_label(board) for order, board in own]
    alike = len({order.names for order in outcomes.orders_of(counted)}) == 1
    return [order.label(board) for order, board in own] if alike else ranks, ranks


def by_pair(tally: Tally, options: Options) -> Scores:
    outcomes = tally.outcomes
    counted = tally.counted(outcomes.premise, options.phases)
    counted |= tally.counted(outcomes.pair & ~outcomes.premise, options.phases)
    if not counted.any():
        raise not_shown("pair", options)
    return _each_pair(tally, counted)


def serial_position(tally: Tally, options: Options, measure: str | None = None) -> Scores:
    _require(tally, measure)
    counted = tally.counted(tally.outcomes.premise, options.phases)
    if not counted.any():
        raise not_shown("premise", options)
    return _each_pair(tally, counted, measure)


def end_anchor(tally: Tally, options: Options) -> Scores:
    outcomes = tally.outcomes
    if not any(
        o.ranks.ends[list(o.ranks.ranked)].any() for o in outcomes.orders_of() or outcomes.orders
    ):
        raise NotApplicable("A circle has no end items.")
    counted = tally.counted(outcomes.pair & (outcomes.distance > 0), options.phases)
    with_end, inner = (outcomes.distance[counted & (outcomes.has_end == k)] for k in (True, False))
    if not len(with_end) or not len(inner):
        raise not_shown(f"pair {'without' if len(with_end) else 'with'} an end item", options)
    # Pairs with an end item lie further apart, so each is compared with others at its distance.
    if len(shared := np.intersect1d(with_end, inner)):
        counted &= np.isin(outcomes.distance, shared)
    step = shared.searchsorted(outcomes.distance)
    level = np.where(counted, 2 * step + ~outcomes.has_end, -1)
    steps = max(len(shared), 1)
    each = tally.percent(level, 2 * steps, outcomes.correct).reshape(-1, steps, 2)
    both = ~np.isnan(each).any(axis=2, keepdims=True)
    return Scores(
        ["With an end item", "Without"],
        ratio(np.where(both, each, 0).sum(axis=1), both.sum(axis=1)),
        outcomes.phases_of(counted),
        remark="Matched for distance." if len(shared) else "The two also differ in distance.",
    )


def distance(
    tally: Tally, options: Options, measure: str | None = None, ends: bool = False
) -> Scores:
    _require(tally, measure)
    outcomes = tally.outcomes
    wanted = outcomes.pair & (outcomes.distance > 0) & (ends | ~outcomes.has_end)
    counted = tally.counted(wanted, options.phases)
    if not (counted & ~outcomes.premise).any():
        what = "untrained pair with a right answer" + ("" if ends else " and no end item")
        raise not_shown(what, options)
    level, examples = levels_of(outcomes.distance, counted)
    steps = outcomes.distance[examples].tolist()
    values = _measured(tally, level, len(steps), measure)
    levels = [str(step) for step in steps]
    return Scores(levels, values, outcomes.phases_of(counted), steps, _unit(tally, measure))


def _each_pair(tally: Tally, counted: np.ndarray, measure: str | None = None) -> Scores:
    outcomes = tally.outcomes
    # Nearest pairs first, and those with no right answer last.
    apart = np.where(outcomes.distance > 0, outcomes.distance, limits.ITEMS)
    keys = (apart * limits.ITEMS + outcomes.leader) * limits.ITEMS + outcomes.other
    level, examples = levels_of(keys, counted)
    unordered = (outcomes.answer[examples] < 0).any()
    boards = np.column_stack([outcomes.leader, outcomes.other])
    names, ranks = board_labels(tally, counted, boards, examples)
    return Scores(
        names,
        _measured(tally, level, len(examples), measure),
        outcomes.phases_of(counted),
        keys[examples].tolist(),
        "Some pairs have no right answer." if unordered else _unit(tally, measure),
        ranks,
    )


def _measured(tally: Tally, level: np.ndarray, levels: int, measure: str | None) -> np.ndarray:
    outcomes = tally.outcomes
    if measure is None:
        return tally.percent(level, levels, outcomes.choice == outcomes.leader)
    if measure == LATENCY:  # by convention, of the right choices alone
        level = np.where(outcomes.correct, level, -1)
    return tally.mean(level, levels, measure)


def _unit(tally: Tally, measure: str | None) -> str:
    return "A model’s unit is arbitrary." if measure == LATENCY and tally.noun == "agent" else ""


def _require(tally: Tally, measure: str | None) -> None:
    if measure and measure not in tally.measures:
        what = "latency" if measure == LATENCY else "decoding strength, which only CA3 reports"
        what = "cosines, which only CA3's goal cue gives" if measure == DIFFERENCE else what
        raise NotApplicable(f"These trials have no {what}.")
