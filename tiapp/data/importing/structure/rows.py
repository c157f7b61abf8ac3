"""Which rows are trials, and in what order they happened."""

import numpy as np
import pandas as pd
import polars as pl

from tiapp.data.importing import values
from tiapp.data.importing.fields import ITEMS, headed
from tiapp.data.importing.files.sheet import FILE, FILE_SUBJECT
from tiapp.data.importing.measures import board_keys, combined, share
from tiapp.data.importing.report import UNREAD, UNWANTED, LeftOut
from tiapp.data.importing.state import ImportState
from tiapp.errors import UserError, suggest
from tiapp.words import counted, listed

NO_CHOICE = "no choice was made"
FEWEST_COPIED = 20  # trials; fewer may well be the same in two sessions
_MANY, _MANY_UNANSWERED, _FEWEST = 0.05, 0.15, 3  # shares of the trials, and a count


def leave_out_other_rows(state: ImportState) -> None:
    """Empty rows, the header again, and those that the user does not want."""
    sheet = state.sheet
    own = [name for name in sheet.columns if name not in (FILE, FILE_SUBJECT)]
    if not sheet.filled(own[0]).all():
        empty = pl.all_horizontal(
            pl.col(name).fill_null("").str.strip_chars() == "" for name in own
        )
        state.leave_out(sheet.cells.select(empty).to_series().to_numpy(), "empty")
    headings = pl.sum_horizontal(pl.nth(k) == name for k, name in enumerate(own[:4]))
    state.leave_out(sheet.cells.select(headings >= 2).to_series().to_numpy(), "the header again")
    state.leave_out(sheet.overlong, "more cells than the header has", kind=UNREAD)
    for name, wanted in state.recipe.only.items():
        column = sheet.coded(sheet.column_named(name))
        for value in () if state.recipe.reused else set(wanted) - set(column.values):
            raise UserError(f"“{name}” is never “{value}”. {suggest(value, column.values[:999])}")
        others = ~column.each(set(wanted).__contains__, bool)
        reason = f"“{name}” is not {' or '.join(f'“{v}”' for v in wanted)}"
        state.leave_out(others, reason, kind=UNWANTED)


def sort_by_subject(state: ImportState) -> None:
    state.leave_out(state.agent.each("".__eq__, bool), "no subject", kind=UNREAD)
    agent = pd.factorize(state.agent.codes[state.rows])[0]
    state.rows = state.rows[np.argsort(agent, kind="stable")]
    state.take("trial", lambda column: np.isfinite(state.sheet.numbers(column)).any())


def put_in_order(state: ImportState) -> None:
    """Sort each subject's trials by their numbers, if those put them in one order."""
    if "trial" not in state.columns:
        return
    rows, same = state.rows, state.same_subject()
    agent = np.append(0, np.cumsum(~same))
    trial = state.sheet.numbers(state.columns["trial"])[rows]
    if (np.diff(trial)[same] > 0).all():
        return
    attempts = [{"trial": trial}]
    if "session" in state.columns:
        attempts.append(
            {"session": state.sheet.numbers(state.columns["session"])[rows], "trial": trial}
        )
    moves_on = np.diff(state.phase.codes[rows]) != 0
    for keys in attempts:
        order = np.lexsort((*list(keys.values())[::-1], agent))
        steps = np.array([np.diff(key[order])[same] for key in keys.values()])
        if np.isnan(steps).any() or not steps.any(axis=0).all():
            continue
        falls = np.diff(np.argsort(order)) < 0
        if not moves_on[falls].all():  # else the numbers only restart with each phase
            state.rows = rows[order]
            by = " and ".join(f"“{state.columns[field]}”" for field in keys)
            state.notes.append(f"Trials are put in the order of {by}.")
        return
    _check_doubled_rows(state)
    state.notes.append("Trial numbers restart or are missing; the file's order is kept.")


def _check_doubled_rows(state: ImportState) -> None:
    """Refuse a subject whose every row comes twice, as when a file is appended again."""
    agent = state.agent.on(state.rows)
    is_single = state.sheet.cells.hash_rows()[state.rows].is_unique().to_numpy()
    is_long = np.bincount(agent.codes) >= 2 * FEWEST_COPIED
    for code in np.flatnonzero(is_long & (np.bincount(agent.codes, is_single) == 0)):
        raise UserError(
            f"Every row of subject “{agent.values[code]}” comes more than once, with the same "
            f"“{state.columns['trial']}”. Delete the copies, or keep them with --map trial=."
        )


def check_a_row_is_a_trial(state: ImportState) -> None:
    """Refuse rows that count trials, and ask about several rows to a trial."""
    rows, sheet = state.rows, state.sheet
    if "trial" not in state.columns:
        for column in headed(state.unused(), "count|freq|frequency|n|ntrials"):
            counts, board = sheet.numbers(column)[rows], board_keys(state.boards.items[rows])
            cell = combined(state.agent.codes[rows], board, state.likely_scores())
            least = 0 if cell.max() + 1 == len(rows) else 0.5  # a table of counts repeats no row
            if share(counts > 1) > least and share(np.diff(counts) == 1) < 0.5 and board.max():
                raise UserError(
                    f"Each row of {sheet.title} stands for as many trials as “{column}” says. "
                    "tiapp needs the trials themselves, a row each, in the order they happened."
                )
        return
    same = state.same_subject() & ~state.correction[rows][1:]
    trial = state.sheet.numbers(state.columns["trial"])[rows]
    repeats = same & (np.diff(trial) == 0)
    if 3 * repeats.sum() <= same.sum():
        return
    repeats &= np.diff(board_keys(state.boards.items[rows])) == 0
    if 3 * repeats.sum() <= same.sum():
        return
    occasion, readings = np.append(0, np.cumsum(~repeats)), {}
    for column in state.unused():
        coded = sheet.coded(column).on(rows)
        for code, value in enumerate(coded.values if len(coded.values) <= 8 else ()):
            own = occasion[coded.codes == code]
            if np.diff(own).all() and len(own) > 0.8 * occasion[-1] and "," not in value:
                meaning = f"The trials are the rows where “{column}” is “{value}”"
                readings[meaning] = state.recipe.but(only={column: [value]})
    raise state.question(
        f"{counted(int(repeats.sum()), 'row')} repeat the board and the “{state.columns['trial']}” "
        "of the row before, as if each trial had several rows.",
        dict(list(readings.items())[:6])
        | {"Every row is a trial": state.recipe.mapping(trial=None)},
    )


def check_losses(state: ImportState) -> None:
    """Ask before leaving out many rows that look like trials."""
    for group in () if state.recipe.drop_unreadable or state.sheet.is_ours else state.left_out:
        lost = _like_trials(state, group) if group.kind == UNREAD else group.rows[:0]
        most = _MANY_UNANSWERED if group.reason == NO_CHOICE else _MANY
        if len(lost) < _FEWEST:
            continue
        parts = [state.agent.codes, state.phase.codes]
        whole_part = any(
            np.count_nonzero(~_occurs(codes, lost, state.rows)) >= _FEWEST for codes in parts
        )
        if whole_part or len(lost) > most * (len(lost) + len(state.rows)):
            readings = {"Those rows are to be left out": state.recipe.but(drop_unreadable=True)}
            if {"choice", "correct"} <= state.columns.keys() and group.reason != NO_CHOICE:
                meaning = f"“{state.columns['correct']}” tells the choice"
                if "choice" in group.reason:
                    readings = {meaning: state.recipe.mapping(choice=None)} | readings
            fields = ("set", *ITEMS, "choice", "correct")
            used = listed([f"“{state.columns[f]}”" for f in fields if f in state.columns])
            raise state.question(
                f"Reading the trials from {used} loses {group}. If other columns hold those "
                "trials, map them (--map FIELD=COLUMN, or FIELD=A+B for two).",
                readings,
            )


def _like_trials(state: ImportState, group: LeftOut) -> np.ndarray:
    """Those of these rows that have a board or a response, and are not part of a kept trial."""
    rows = group.rows
    response = state.coded("choice" if "choice" in state.columns else "correct")
    answered = _occurs(response.codes, rows, state.rows) & ~response.on(rows).each(
        values.is_empty, bool
    )
    rows = rows[state.boards.whole[rows] | answered]
    if "trial" not in state.columns or not len(rows):
        return rows
    kept = np.flatnonzero(np.bincount(state.rows))
    agent, trial = state.agent.codes, state.sheet.numbers(state.columns["trial"])
    for back in (0, 1):
        beside = kept[np.clip(np.searchsorted(kept, rows) - back, 0, len(kept) - 1)]
        rows = rows[(trial[rows] != trial[beside]) | (agent[rows] != agent[beside])]
    return rows


def _occurs(codes: np.ndarray, rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each of `rows`: whether one of `among` has its code."""
    return np.bincount(codes[among], minlength=codes.max() + 1)[codes[rows]] > 0
