"""Which rows are trials, and in what order they happened."""

import numpy as np
import pandas as pd
import polars as pl

from tiapp.data.importing import values
from tiapp.data.importing.fields import ITEMS, headed
from tiapp.data.importing.files.sheet import FILE, FILE_SUBJECT
from tiapp.data.importing.measures import combined, share
from tiapp.data.importing.report import UNREAD, UNWANTED, LeftOut
from tiapp.data.importing.state import ImportState
from tiapp.errors import UserError
from tiapp.words import counted, listed_names

NO_CHOICE, NOT_ON_BOARD = "no choice was made", "the choice is not on the board"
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
        others = ~state.where(name, sheet.coded(sheet.column_named(name)), wanted)
        reason = f"“{name}” is not {' or '.join(f'“{v}”' for v in wanted)}"
        state.leave_out(others, reason, kind=UNWANTED)


def sort_by_subject(state: ImportState) -> None:
    """Put each subject's rows together, and find the column that numbers its trials."""
    state.leave_out(state.agent.each("".__eq__, bool), "no subject", kind=UNREAD)
    state.rows = state.rows[np.argsort(pd.factorize(state.subjects)[0], kind="stable")]
    state.take("trial", lambda column: np.isfinite(state.sheet.numbers(column)).any())


def put_in_order(state: ImportState) -> None:
    """Sort each subject's trials by their numbers, or by session and number, if no two tie."""
    if "trial" not in state.columns:
        return
    rows, same = state.rows, state.same_subject()
    agent = np.append(0, np.cumsum(~same))
    columns = [state.columns[field] for field in ("session", "trial") if field in state.columns]
    if (np.diff(state.sheet.numbers(columns[-1])[rows])[same] > 0).all():
        return
    for by in (columns[-1:], columns):
        keys = [state.sheet.numbers(column)[rows] for column in by]
        order = np.lexsort((*keys[::-1], agent))
        steps = np.array([np.diff(key[order])[same] for key in keys])
        if np.isnan(steps).any() or not steps.any(axis=0).all():
            continue
        falls = np.diff(np.argsort(order)) < 0
        if not np.diff(state.phases)[falls].all():  # else the numbers only restart with each phase
            state.rows = rows[order]
            state.notes.append(f"Trials are put in the order of {listed_names(by)}.")
        return
    _check_doubled_rows(state)
    state.notes.append("Trial numbers restart or are missing; the file's order is kept.")


def _check_doubled_rows(state: ImportState) -> None:
    """Refuse a subject whose every row comes twice, as when a file is appended again."""
    agent = state.agent.on(state.rows)
    is_single = state.sheet.cells.hash_rows()[state.rows].is_unique().to_numpy()
    is_long = np.bincount(agent.codes) >= 2 * FEWEST_COPIED
    if (doubled := is_long & (np.bincount(agent.codes, is_single) == 0)).any():
        raise UserError(
            f"Every row of subject “{agent.values[doubled.argmax()]}” comes more than once, with "
            f"the same “{state.columns['trial']}”. Delete the copies, or keep them with "
            "--map trial=."
        )


def refuse_counts(state: ImportState) -> None:
    """Refuse a table whose rows each stand for several trials."""
    if "trial" in state.columns:
        return
    for column in headed(state.unused(), "count|freq|frequency|n|ntrials"):
        counts = state.sheet.numbers(column)[state.rows]
        cell = combined(state.subjects, state.board_keys, state.likely_scores())
        least = 0 if cell.max() + 1 == len(cell) else 0.5  # a table of counts repeats no row
        is_counter = share(np.diff(counts) == 1) >= 0.5
        if share(counts > 1) > least and not is_counter and np.ptp(state.board_keys):
            raise UserError(
                f"Each row of {state.sheet.title} stands for as many trials as “{column}” says. "
                "tiapp needs the trials themselves, a row each, in the order they happened."
            )


def check_one_row_a_trial(state: ImportState) -> None:
    """Ask if over a third of the rows repeat the number and the board of the row before."""
    if "trial" not in state.columns:
        return
    rows, sheet = state.rows, state.sheet
    same = state.same_subject() & ~state.correction[rows][1:]
    trial = sheet.numbers(state.columns["trial"])[rows]
    repeats = same & (np.diff(trial) == 0) & (np.diff(state.board_keys) == 0)
    if 3 * repeats.sum() <= same.sum():
        return
    occasion, readings = np.append(0, np.cumsum(~repeats)), {}
    for column in state.unused():  # offer each value that comes once in most trials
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
    if state.recipe.drop_unreadable or state.sheet.is_ours:
        return
    for group in state.left_out:
        if group.kind == UNREAD and _loses_too_much(state, group):
            readings = {}
            if group.reason.startswith(NOT_ON_BOARD) and "correct" in state.columns:
                meaning = f"“{state.columns['correct']}” tells the choice"
                readings[meaning] = state.recipe.mapping(choice=None)
            readings["Those rows are to be left out"] = state.recipe.but(drop_unreadable=True)
            fields = ("set", *ITEMS, "choice", "correct")
            used = listed_names([state.columns[f] for f in fields if f in state.columns])
            raise state.question(
                f"Reading the trials from {used} loses {group}. If other columns hold those "
                "trials, map them (--map FIELD=COLUMN, or FIELD=A+B for two).",
                readings,
            )


def _loses_too_much(state: ImportState, group: LeftOut) -> bool:
    """Whether these rows hold a large share of the trials, or a whole subject or phase."""
    if len(lost := _like_trials(state, group)) < _FEWEST:
        return False
    most = _MANY_UNANSWERED if group.reason == NO_CHOICE else _MANY
    return len(lost) > most * (len(lost) + len(state.rows)) or any(
        np.count_nonzero(~_occurs(part.codes, lost, state.rows)) >= _FEWEST
        for part in (state.agent, state.phase)
    )


def _like_trials(state: ImportState, group: LeftOut) -> np.ndarray:
    """Those of these rows that have a board or a response, and are not part of a kept trial."""
    rows = group.rows
    response = state.coded("choice" if "choice" in state.columns else "correct")
    is_blank = response.on(rows).each(values.is_empty, bool)
    rows = rows[state.boards.whole[rows] | _occurs(response.codes, rows, state.rows) & ~is_blank]
    if "trial" not in state.columns or not len(rows):
        return rows
    kept = np.flatnonzero(np.bincount(state.rows))
    agent, trial = state.agent.codes, state.sheet.numbers(state.columns["trial"])
    for back in (0, 1):  # the kept row after each, then the one before
        beside = kept[np.clip(np.searchsorted(kept, rows) - back, 0, len(kept) - 1)]
        rows = rows[(trial[rows] != trial[beside]) | (agent[rows] != agent[beside])]
    return rows


def _occurs(codes: np.ndarray, rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each of `rows`: whether one of `among` has its code."""
    return np.bincount(codes[among], minlength=codes.max() + 1)[codes[rows]] > 0
