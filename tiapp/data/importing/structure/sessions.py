"""Sessions, and lists: the sets of items that are each learned afresh."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tiapp.data.importing import values
from tiapp.data.importing.fields import BETTER, FIELDS, headed, is_plain
from tiapp.data.importing.measures import combined, determines, first_rows, share
from tiapp.data.importing.state import ImportState
from tiapp.data.importing.structure.phases import PHASE_WORDS

_MAYBE_LISTS = r"\w*(list|(?<!on)(?<!off)set|hierarchy|series|problem|category|deck|cond(ition)?)"
_MAYBE_LISTS += "(id|no|nr|num|number|name)?"
_PICTURES = f"{FIELDS['item_1'].headings} {FIELDS['set'].headings} {BETTER}"


def number_sessions_and_lists(state: ImportState) -> None:
    state.session = _numbered(state, "session")
    state.take("list", lambda column: _could_hold_lists(state, column))
    if state.is_open("list") and "session" in state.columns:
        _find_lists_by_pictures(state)
    if state.is_open("list") and (doubt := next(_signs_of_lists(state), None)):
        column, sentence = doubt
        raise state.question(
            sentence,
            {
                f"Each “{column}” has a fresh list of items": state.recipe.mapping(list=column),
                "The items are the same throughout": state.recipe.mapping(list=None),
            },
        )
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


def _could_hold_lists(state: ImportState, column: str) -> bool:
    """Whether the column changes within subjects, and each value has several boards."""
    lists = combined(state.codes(column))
    several = combined(lists, state.board_keys).max() + 1 >= 2 * (lists.max() + 1)
    return bool(several) and state.varies_within_subjects(column)


def _find_lists_by_pictures(state: ImportState) -> None:
    """Take each session as a fresh list if it has the same ranks but new pictures."""
    sample = state.sample()
    agent, session, items = sample.subjects, sample.coded("session").codes, sample.shown
    for column in headed(sample.unused(), _PICTURES):
        pictures = combined(agent, sample.codes(column))
        ranks = (combined(agent, session, *items.T[:width]) for width in (1, 3))
        is_fresh = any(np.array_equal(pictures, each) for each in ranks)
        if is_fresh and pictures.max() + 1 < len(pictures) / 2:
            state.columns["list"] = state.columns["session"]
            state.notes.append(f"Each session is a fresh list, since “{column}” changes with it.")
            return


def _signs_of_lists(state: ImportState) -> Iterator[tuple[str, str]]:
    """Each column that may tell lists apart, by its heading or by the scores, and why."""
    phase, columns = state.columns.get("phase", ""), state.unused()
    is_named = PHASE_WORDS.search(" ".join(state.phase.values))
    if phase and not (is_named or is_plain(phase, "phase") or "phase" in state.recipe.columns):
        columns.append(phase)  # it was only taken as the phase because it comes in runs
    for column in headed(columns, _MAYBE_LISTS):
        within = [state.subjects] if column == phase else [state.subjects, state.phases]
        shares_boards = not determines(combined(*within, state.board_keys), state.codes(column))
        if shares_boards and _could_hold_lists(state, column):
            yield column, f"“{column}” may tell lists apart."
    sample = state.sample()
    in_runs = [column for column in columns if 0 < sample.change_rate(column) < 0.1]
    for column in filter(None, [state.columns.get("session"), *in_runs]):
        if _starts_over(state, column):
            yield column, f"Accuracy falls back at the start of each “{column}”, as with new items."


def _starts_over(state: ImportState, column: str) -> bool:
    """Whether familiar boards are near chance, and far worse, just after the column changes."""
    starts = np.flatnonzero(state.same_subject() & (np.diff(state.codes(column)) != 0)) + 1
    if not len(starts):
        return False
    right, reach = state.likely_scores(), np.arange(len(np.unique(state.shown[:50])))
    earlier, later = (np.clip(starts[:, None] + k, 0, len(right) - 1) for k in (-1 - reach, reach))
    key = combined(state.subjects, state.board_keys, state.best[state.rows])
    is_familiar = first_rows(key)[key[later]] < starts[:, None]
    before, after = right[earlier], right[later[is_familiar]]
    before, after = before[before >= 0], after[after >= 0]
    if len(after) < 20 or share(after) >= 0.65:
        return False
    return share(before) - share(after) > max(0.08, 2.5 * (0.5 / len(after)) ** 0.5)
