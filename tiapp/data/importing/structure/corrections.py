"""Correction trials, which repeat the board of the error before them."""

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.fields import REPEATS
from tiapp.data.importing.measures import share
from tiapp.data.importing.state import ImportState

_FEW_VALUES = 50
_FEWEST_ERRORS = 10


def find_corrections(state: ImportState) -> None:
    state.correction = np.zeros(len(state.sheet), bool)
    if state.is_open("correction") or state.columns.get("correction") == REPEATS:
        repeats = np.append(False, state.same_subject() & (np.diff(state.board_keys) == 0))
        before = np.append(values.EMPTY, state.likely_scores()[:-1])  # the last trial's score
        derived = _repeated_errors(state, repeats, before)
        _find_column(state, repeats & (before != values.YES), derived)
        if state.columns.get("correction") == REPEATS:
            state.correction[state.rows] = derived
    if state.sheet.parts(column := state.columns.get("correction", "")):
        state.correction[state.rows] = _marks(state, column)


def _repeated_errors(state: ImportState, repeats: np.ndarray, before: np.ndarray) -> np.ndarray:
    """The repeats in phases where most errors are followed by one, and most right choices not."""
    phase = state.phases

    def rate(rows: np.ndarray) -> np.ndarray:
        return np.bincount(phase, repeats & rows) / np.maximum(np.bincount(phase, rows), 1)

    after_error, after_right = rate(before == values.NO), rate(before == values.YES)
    corrects = (after_error > 0.6) & (after_error > after_right + 0.35)
    corrects &= np.bincount(phase, before == values.YES) > 0
    if not (corrects.any() or state.is_open("correction")):  # the user says that there are some
        corrects[:] = True
    return repeats & (before != values.YES) & corrects[phase]


def _find_column(state: ImportState, possible: np.ndarray, derived: np.ndarray) -> None:
    """Take a column that marks only `possible` corrections. Without one, ask about `derived`."""

    def marks_repeats(column: str) -> bool:
        return share(possible[_marks(state, column)]) > 0.8

    state.take("correction", marks_repeats)
    if not state.is_open("correction") or not derived.any():
        return
    columns = (*state.unused(), *state.sheet.parts(state.columns.get("phase", "")))
    few = [name for name in columns if state.sheet.text(name).n_unique() <= _FEW_VALUES]
    worded = (c for c in few if "correction" in " ".join(state.sheet.coded(c).values).casefold())
    is_many = derived.sum() >= _FEWEST_ERRORS
    state.take(
        "correction",
        lambda c: marks_repeats(c) and share(_marks(state, c)[derived]) > 0.9,
        few if is_many else worded,
    )
    if state.is_open("correction") and (is_many or _are_plain_repeats(state, derived)):
        raise state.question(
            "After an error, the same board usually comes again.",
            {
                "Those repeats are correction trials": state.recipe.mapping(correction=REPEATS),
                "They are trials like any other": state.recipe.mapping(correction=None),
            },
        )


def _are_plain_repeats(state: ImportState, repeats: np.ndarray) -> bool:
    """Whether a few repeats keep their trial's number, or follow every error of their phases."""
    trial, phase = state.columns.get("trial"), state.phases
    if trial and not np.diff(state.codes(trial))[repeats[1:]].any():
        return True
    errors = (state.likely_scores() == values.NO) & np.isin(phase, phase[repeats])
    runs = np.count_nonzero(repeats[1:] & ~repeats[:-1])
    return bool(runs >= 3 and repeats[1:][errors[:-1] & state.same_subject()].all())


def _marks(state: ImportState, column: str) -> np.ndarray:
    """The trials that a yes, a word such as “correction”, or a count of attempts marks."""
    coded = state.sheet.coded(column).on(state.rows)
    numbers = np.array([*map(values.number, coded.values)])
    counts_from_one = (
        (numbers > 1).any() and not (numbers == 0).any() and not np.isnan(numbers).any()
    )
    words = [values.flag(c) == values.YES or "correction" in c.casefold() for c in coded.values]
    return np.where(np.isnan(numbers), words, numbers > counts_from_one)[coded.codes]
