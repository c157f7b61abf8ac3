"""The order in force on each trial: as given, as the file's scoring shows, or the natural one."""

from collections.abc import Iterator

import numpy as np

from tiapp import limits
from tiapp.data.importing import values
from tiapp.data.importing.fields import headed
from tiapp.data.importing.measures import change_rate, combined, rows_by_value, share
from tiapp.data.importing.own_tables import own_orders
from tiapp.data.importing.report import UNREAD
from tiapp.data.importing.series.evidence import (
    SLIPS,
    Evidence,
    Orders,
    changing_orders,
    order_of_each,
)
from tiapp.data.importing.series.given import given_names, given_orders
from tiapp.data.importing.series.numbering import for_each_list
from tiapp.data.importing.series.ordering import chains_of, implied_series, natural_chains
from tiapp.data.importing.series.unscored import unscored_order
from tiapp.data.importing.state import ImportState
from tiapp.design.series import series_of
from tiapp.errors import UserError

_FEWEST = 12  # trials with one score, for that to be suspicious
_IMPLIED, _NATURAL = "implied by which choices were right", "the items' natural order"
_SLIPS_OF_ONE = 0.05  # as SLIPS, for one subject


def leave_out_stray_items(state: ImportState) -> None:
    """Items that are not in the user's series, or so rare that they are likely mistyped."""
    items, names = state.boards.items, state.boards.spelling.names
    shown = state.shown
    counts = np.bincount(shown[shown >= 0], minlength=len(names))
    if known := len(given_names(state)):
        stray, reason = (counts > 0) & (np.arange(len(names)) >= known), "not in the series"
        warning = "The series lacks {}, whose trials are left out."
    else:
        stray = (counts > 0) & (counts <= 2) & (10 * counts <= np.median(counts[counts > 0]))
        stray, reason = stray & (not state.sheet.is_ours), "a stray item"
        warning = (
            "Items seen only once or twice are taken as mistyped, and left out: {}. "
            "If they belong, give the series (--series CHAIN)."
        )
    if listed := ", ".join(f"“{names[item]}”" for item in np.flatnonzero(stray)[:8]):
        rows = np.append(stray, False)[items].any(axis=1)
        state.leave_out(rows, f"{reason}: {listed}", kind=UNREAD)
        state.warnings.append(warning.format(listed))


def choose_orders(state: ImportState) -> tuple[Orders, str]:
    """The orders, and where they came from."""
    _check_blank_scores(state)
    whole = Evidence(state.boards.spelling.names, state.boards.items, state.best)
    evidence = whole.on(state.rows)
    if state.recipe.series:
        orders = for_each_list(state, evidence, Orders.of(*given_orders(state)))
        against = evidence.against(orders) & (evidence.answers(orders) >= 0)
        if not state.guessed_score and not _are_slips(state, against):
            _ask_about_given(state, against)
        _warn(state, against)
        return orders, "as given"
    if state.sheet.is_ours:
        orders, origin = own_orders(state, evidence)
        _warn(state, evidence.against(orders))
        return orders, origin
    is_scored = (evidence.best >= 0).any()
    if is_scored and (found := _scored_orders(state, evidence)):
        is_natural = found.chains == [natural_chains(evidence.names, evidence.boards)]
        implied = f"implied by “{state.guessed_score}”" if state.guessed_score else _IMPLIED
        return for_each_list(state, evidence, found), _NATURAL if is_natural else implied
    _check_count(state, evidence)
    if is_scored and not state.guessed_score:
        _ask_about_scoring(state, evidence)
    return unscored_order(state, evidence), _NATURAL


def _check_blank_scores(state: ImportState) -> None:
    """A program may write the same score on every trial of a test that has no feedback."""
    phase, flags = state.phase.on(state.rows), state.flags[state.rows]
    if state.sheet.is_ours or len(phase.values) < 2:
        return
    for code, own in rows_by_value(phase.codes):
        rows, name = state.rows[own], phase.values[code]
        if len(own) < _FEWEST or np.ptp(flags[own]) or flags[own[0]] < 0:
            continue
        if state.taken is not None:
            key = combined(state.agent.codes[rows], state.boards.keys[rows])
            if flags[own[0]] == values.NO or change_rate(key, state.best[rows]) > 0:
                state.best[rows] = -1
                state.notes.append(f"Every score in “{name}” is the same, so the series scores it.")
        elif flags[own[0]] == values.NO and not state.recipe.codes.get("correct"):
            readings = {"Those were all errors": state.recipe.but(codes={"correct": ["1", "0"]})}
            if column := state.columns.get("phase"):
                cells = state.coded("phase")
                others = [c for c in cells.on(state.rows).values if c not in cells.on(rows).values]
                meaning = f"The choices in “{name}” were not recorded, and it is to be left out"
                readings = {meaning: state.recipe.but(only={column: others})} | readings
            raise state.question(
                f"{_scorer(state)} scores every trial in “{name}” as wrong.", readings
            )


def _check_count(state: ImportState, evidence: Evidence) -> None:
    if len(evidence.names) > limits.ITEMS and "list" not in state.columns:
        raise UserError(
            f"The boards hold {len(evidence.names):,} different items and the limit is "
            f"{limits.ITEMS} in one list. Map the columns that hold each item's rank, or the one "
            "that tells the lists apart (--map list=COLUMN)."
        )


def _scored_orders(state: ImportState, evidence: Evidence) -> Orders | None:
    """The simplest orders that explain every trial's score, or else all but a few slips."""
    nearly = None
    for orders in filter(None, _explanations(state, evidence)):
        against = evidence.against(orders)
        if not against.any():
            return orders
        if not nearly and _are_slips(state, against):
            nearly = orders, against
    if nearly:
        _warn(state, nearly[1])
    return nearly[0] if nearly else None


def _explanations(state: ImportState, evidence: Evidence) -> Iterator[Orders | None]:
    """One order for all, then one for each group, for each subject, and for each stretch."""
    rows = state.rows
    yield Orders.same(chains, len(rows)) if (chains := evidence.chains()) else None
    lists, agent = state.list_number[rows], state.subjects
    if state.group:
        yield order_of_each(evidence, combined(state.group.codes[rows], lists))
    yield order_of_each(evidence, unit := combined(agent, lists))
    counters = headed(state.unused(), r"\w*(block|blk|run|part)\w*")
    marks = [state.phase.codes, state.session, *(state.sheet.coded(c).codes for c in counters)]
    changes = (np.diff(each[rows], prepend=-1) != 0 for each in marks)
    breaks = np.zeros(len(rows), bool)
    for each in changes:
        breaks |= each & (share(each) <= 0.5)
    yield changing_orders(evidence, unit, breaks)


def _are_slips(state: ImportState, against: np.ndarray) -> bool:
    agent = combined(state.subjects)
    worst = (np.bincount(agent, against) / np.bincount(agent)).max()
    return bool(share(against) <= SLIPS and worst <= _SLIPS_OF_ONE)


def _scorer(state: ImportState) -> str:
    """The column that tells which item was right, in quotation marks."""
    fields = ("correct", "answer", "set", "item_1")
    return next(f"“{state.columns[field]}”" for field in fields if field in state.columns)


def _disagreement(state: ImportState, against: np.ndarray) -> str:
    first = state.rows[against].min() + state.sheet.first_row
    return (
        f"The file's {_scorer(state)} disagrees with the series on {against.sum():,} of "
        f"{len(against):,} trials, first on row {first}."
    )


def _warn(state: ImportState, against: np.ndarray) -> None:
    if against.any() and not state.guessed_score:
        state.warnings.append(f"{_disagreement(state, against)} Trials are scored by the series.")


def _without_scoring(state: ImportState) -> dict[str, None]:
    """The mapping that sets the file's own scoring aside."""
    return {"correct": None} | ({"answer": None} if state.recipe.columns.get("answer") else {})


def _ask_about_given(state: ImportState, against: np.ndarray) -> None:
    recipe = state.recipe
    cause = "upside down" if share(against) > 0.9 else "wrong, or not the same throughout"
    given = recipe.but(
        columns=_without_scoring(state) if state.taken is not None else {"answer": None}
    )
    raise state.question(
        f"{_disagreement(state, against)} The series may be {cause}.",
        {
            "The file is right, and its scoring tells the series": recipe.but(series=()),
            f"The series is right, and {_scorer(state)} is to be ignored": given,
        },
    )


def _ask_about_scoring(state: ImportState, evidence: Evidence) -> None:
    """Ask what to make of scores that no plain order explains."""
    recipe, readings = state.recipe, {}
    is_few = len(evidence.names) <= limits.ITEMS
    implied = implied_series(evidence.names, evidence.wins()) if is_few else None
    if implied and not evidence.against(chains := chains_of(implied)).any():
        raise state.question(
            f"The right choices imply only {'; '.join(chains)}. If there is one full series, give "
            "it instead (--series CHAIN).",
            {"The series branches in just this way": recipe.but(series=chains)},
        )
    ignored, scorer = recipe.but(columns=_without_scoring(state)), _scorer(state)
    usual = evidence.chains()
    if not usual or series_of(usual).ends.sum() < 2:  # a circle is more likely to be noise
        usual = natural_chains(evidence.names, evidence.boards)
    if not usual:
        raise UserError(
            "The right choices imply no one order. Give the series, best first (--series CHAIN). "
            f"The items are: {', '.join(evidence.names[: limits.ITEMS])}."
        )
    ignored = ignored.but(series=usual)
    if "correct" in state.columns and state.taken is not None:
        readings[f"{scorer} is a reward that came by chance"] = ignored.mapping(
            rewarded=state.columns["correct"]
        )
        meaning = f"{scorer} is right, and “{state.columns['choice']}” is to be ignored"
        readings[meaning] = recipe.mapping(choice=None)
    readings[f"The choices are right, and {scorer} is to be ignored"] = ignored
    raise state.question(
        f"{_disagreement(state, evidence.against(usual))} No order for each subject or phase "
        "explains it.",
        readings,
    )
