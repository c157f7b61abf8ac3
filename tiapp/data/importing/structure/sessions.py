"""Sessions, and lists: the sets of items that are each learned afresh."""

import numpy as np
import pandas as pd

from tiapp.data.importing import values
from tiapp.data.importing.boards.columns import read_boards
from tiapp.data.importing.fields import headed
from tiapp.data.importing.measures import combined, determines, share
from tiapp.data.importing.state import ImportState

_MAYBE_LISTS = r"\w*(list|(?<!on)(?<!off)set|hierarchy|series|problem|category|deck)"
_MAYBE_LISTS += "(id|no|nr|num|number|name)?"


def find_sessions(state: ImportState) -> None:
    state.take("session", state.varies_within_subjects)


def number_sessions_and_lists(state: ImportState) -> None:
    def holds_lists(column: str) -> bool:
        """Whether the column changes within subjects, and each value has several boards."""
        lists = state.codes(column)
        several = combined(lists, state.board_keys).max() + 1 >= 2 * len(np.unique(lists))
        return bool(several) and state.varies_within_subjects(column)

    state.take("list", holds_lists)
    state.session = _numbered(state, "session")
    if state.is_open("list") and "session" in state.columns:
        _find_lists_by_pictures(state)
    if state.is_open("list"):
        for column in filter(holds_lists, headed(state.unused(), _MAYBE_LISTS)):
            if _shares_items(state, column):
                _ask_about_lists(state, column, f"“{column}” may tell lists apart.")
        dates = filter(holds_lists, headed(state.unused(), r"\w*date"))
        for column in [state.columns["session"]] if "session" in state.columns else dates:
            if _starts_over(state, column):
                doubt = f"Accuracy falls back at the start of each “{column}”, as with new items."
                _ask_about_lists(state, column, doubt)
    state.list_number = _numbered(state, "list")


def _numbered(state: ImportState, field: str) -> np.ndarray:
    """A field's own numbers if they count from 1 or more; else each subject's, counted from 1."""
    numbers, rows = np.ones(len(state.sheet), np.int64), state.rows
    if field in state.columns:
        column = state.coded(field).on(rows)
        own = np.array([*map(values.number, column.values)])
        if state.sheet.is_ours:
            own = np.nan_to_num(own, nan=1)  # a pooled file that had only one
        if ((own >= 1) & (own < 1e6) & (own % 1 == 0)).all():
            numbers[rows] = own[column.codes]
        else:
            key = pd.Series(combined(agent := state.subjects, column.codes))
            numbers[rows] = key - key.groupby(agent).transform("min") + 1
    return numbers


def _find_lists_by_pictures(state: ImportState) -> None:
    """Take each session as a fresh list if it has the same ranks but new pictures."""
    name, sample = state.columns["session"], state.sample()
    agent, session = sample.agent.codes, sample.coded("session").codes
    for other in state.other_boards:
        ranks, names = sample.boards.items[:, 0], read_boards(sample.sheet, other).items[:, 0]
        own = combined(agent, names)
        is_fresh = determines(own, session) and determines(combined(agent, session, ranks), names)
        if is_fresh and own.max() + 1 < len(own) / 2:
            state.columns["list"], shown = name, next(iter(other.values()))
            state.notes.append(f"Each session is a fresh list, since “{shown}” changes with it.")
            return


def _shares_items(state: ImportState, column: str) -> bool:
    """Whether one board comes under several of a column's values, within a subject's phase."""
    key = combined(state.subjects, state.phases, state.board_keys)
    return not determines(key, state.codes(column))


def _ask_about_lists(state: ImportState, column: str, doubt: str) -> None:
    raise state.question(
        doubt,
        {
            f"Each “{column}” has a fresh list of items": state.recipe.mapping(list=column),
            "The items are the same throughout": state.recipe.mapping(list=None),
        },
    )


def _starts_over(state: ImportState, column: str) -> bool:
    """Whether the first trials of sessions are near chance, and far worse than those before."""
    rows = state.rows
    right, session = state.likely_scores(), state.codes(column)
    starts = np.flatnonzero(state.same_subject() & (np.diff(session) != 0)) + 1
    reach = np.arange(len(np.unique(state.boards.items[rows[:50]])))
    before, after = (
        right[np.clip(starts[:, None] + k, 0, len(rows) - 1)] for k in (-1 - reach, reach)
    )
    before, after = before[before >= 0], after[after >= 0]
    fall = share(before) - share(after)
    return (
        len(after) >= 20
        and share(after) < 0.65
        and fall > max(0.08, 2.5 * (0.5 / len(after)) ** 0.5)
    )
