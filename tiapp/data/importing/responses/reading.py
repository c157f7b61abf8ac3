"""What was chosen on each trial, and what the file counts as right."""

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.measures import best_items, share
from tiapp.data.importing.report import UNREAD
from tiapp.data.importing.responses import codings
from tiapp.data.importing.responses.candidates import (
    Candidates,
    ResponseReading,
    marked_answers,
    positions_in,
)
from tiapp.data.importing.responses.choosing import choose_reading
from tiapp.data.importing.responses.codings import BY_ITEM, BY_WORD, Coding
from tiapp.data.importing.state import ImportState
from tiapp.data.importing.structure.rows import NO_CHOICE, NOT_ON_BOARD
from tiapp.errors import UserError


def read_responses(state: ImportState) -> None:
    if state.sheet.is_ours and not state.recipe.columns.keys() & {"choice", "correct"}:
        reading = ResponseReading(Coding("choice", BY_ITEM), Coding("correct", BY_WORD))
    else:
        reading = choose_reading(Candidates(state.sample()))
    for field in ("choice", "correct", "answer"):
        state.columns.pop(field, None)
        if coding := getattr(reading, field):
            state.columns[field] = coding.column
    state.other_readings = reading.others
    state.guessed_score = state.columns.pop("correct") if reading.scoring_is_guess else ""
    taken = _taken(state, reading.choice) if reading.choice else None
    answer = positions_in(state, reading.answer) if reading.answer else None
    if reading.answer:
        how = reading.answer.as_place
        state.notes.append(f"“{reading.answer.column}” is read as the right answer, by {how}.")
    elif reading.marked:
        answer = marked_answers(state)
        state.notes.append("The way that each board is written tells its right item.")

    flags = np.full(len(state.sheet), values.EMPTY)
    if reading.correct:
        flags = codings.flags(reading.correct.codes, state.responses(reading.correct.column))
        if reading.correct.codes != BY_WORD and not reading.scoring_is_guess:
            state.notes.append(f"“{reading.correct.column}” is read as {reading.correct.as_score}.")
    elif taken is not None and answer is not None:
        same = state.boards.item_at(taken) == state.boards.item_at(answer)
        flags = np.where(answer < 0, values.EMPTY, same)
    if not reading.is_placed:
        taken = answer = None
    if taken is None:
        _leave_out_unscored(state, flags)
    state.taken, state.flags = taken, flags
    state.best = np.full(len(flags), -1) if answer is None else state.boards.item_at(answer)
    if taken is not None:
        scored = best_items(state.boards.items, state.boards.item_at(taken), flags)
        state.best = np.where(scored < 0, state.best, scored)
    _leave_out_timeouts(state)


def _taken(state: ImportState, choice: Coding) -> np.ndarray:
    taken = positions_in(state, choice)
    if choice.codes != BY_ITEM:
        state.notes.append(f"“{choice.column}” is read as {choice.as_place}.")
    nothing = state.responses(choice.column).each(values.is_empty, bool)
    state.leave_out((taken < 0) & nothing, NO_CHOICE, kind=UNREAD)
    state.leave_out(taken < 0, NOT_ON_BOARD, "choice", kind=UNREAD)
    return taken


def _leave_out_unscored(state: ImportState, flags: np.ndarray) -> None:
    state.leave_out(flags == values.EMPTY, NO_CHOICE, kind=UNREAD)
    kept = flags[state.rows]
    if (kept < 0).any() and not (kept == values.NO).any():
        odd = state.coded("correct").at(state.rows[kept.argmin()])
        raise UserError(
            f"“{state.columns['correct']}” marks no trial as wrong, unless “{odd[:40]}” does. "
            "Give its values for right and wrong (--codes correct=RIGHT,WRONG)."
        )
    state.leave_out(flags < 0, "“correct” is neither yes nor no", "correct", kind=UNREAD)


def _leave_out_timeouts(state: ImportState) -> None:
    def marked(column: str) -> np.ndarray:
        return state.sheet.coded(column).each(values.flag) == values.YES

    def marks_some_errors(column: str) -> bool:
        """A “timeout” may instead be the penalty that follows every error."""
        flags, marks = state.flags[state.rows], marked(column)[state.rows]
        return not (flags[marks] == values.YES).any() and 0 < share(marks[flags == values.NO]) < 0.9

    state.take("timeout", marks_some_errors)
    if "timeout" in state.columns:
        state.leave_out(marked(state.columns["timeout"]), "timed out")
