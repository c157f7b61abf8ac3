"""Who made each choice, and the group to which each subject belongs."""

import re
from dataclasses import replace

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.fields import FIELDS, headed, is_plain
from tiapp.data.importing.files.sheet import FILE, FILE_SUBJECT, Coded, Sheet
from tiapp.data.importing.measures import combined, determines, first_rows
from tiapp.data.importing.state import ImportState

_FEWEST_TRIALS = 4  # of one subject, on average
_COUNTERS = r"\w*(block|blk|run|round|rep|loop|cycle|epoch|date|time|node|index|thisn)\w*"


def find_subjects(state: ImportState) -> None:
    state.take("agent", lambda column: _is_not_a_row_number(state, column))
    if state.is_open("agent") and _files_share_subjects(state.sheet):
        raise state.question(
            "No column names the subject, and some files' names differ only in a session or phase.",
            {
                "Those files are one subject's": state.recipe.mapping(agent=FILE_SUBJECT),
                "Each file is a different subject's": state.recipe.mapping(agent=FILE),
            },
        )
    state.take("agent", lambda column: bool(state.sheet.pooled), [FILE])
    if "agent" not in state.columns:
        state.agent = Coded(["1"], np.zeros(len(state.sheet), np.int64))
        state.notes.append("No column names the subject, so all trials count as one subject's.")
        return
    for column in state.sheet.parts(state.columns["agent"]):
        _fill_down(state, column, state.rows[:1])
    agent = state.coded("agent")
    if all(values.plain_number(name) != name for name in agent.values if name):  # saved as floats
        agent = agent.renamed([*map(values.plain_number, agent.values)])
    state.agent = agent if state.sheet.is_ours else _one_spelling(state, agent)


def _files_share_subjects(sheet: Sheet) -> bool:
    return FILE_SUBJECT in sheet.columns and len(sheet.distinct(FILE_SUBJECT)) < len(sheet.files)


def _is_not_a_row_number(state: ImportState, column: str) -> bool:
    names = state.sheet.coded(column).values
    return not set(names) <= set(values.GAPS) and len(names) < max(len(state.rows), 8)


def fill_merged_cells(state: ImportState) -> None:
    """Fill down a phase, session, group or list that is written only where it begins."""
    firsts = state.rows[first_rows(combined(state.subjects))]
    for field in ("phase", "session", "group", "list"):
        for column in state.sheet.parts(state.columns.get(field, "")) or state.candidates(field):
            _fill_down(state, column, firsts)


def _fill_down(state: ImportState, column: str, firsts: np.ndarray) -> None:
    """Fill a mostly empty column that is written on rows `firsts`, and never twice running."""
    cells = state.sheet.text(column)
    is_sparse = 2 * cells.null_count() > len(cells) and not (cells == cells.shift()).any()
    if is_sparse and not cells[firsts].has_nulls() and not state.sheet.is_ours:
        filled = state.sheet.cells.with_columns(cells.forward_fill())
        state.sheet = replace(state.sheet, cells=filled)
        state.notes.append(f"Each “{column}” is taken to hold for the rows beneath it.")


def _one_spelling(state: ImportState, agent: Coded) -> Coded:
    """Join “007” with “7”, and “R1” with “r1”, if no file or no trial number has both."""
    spellings: dict[str, list[int]] = {}
    for code, name in enumerate(agent.values):
        spellings.setdefault(re.sub(r"^0+(?=\d)", "", values.folded(name)), []).append(code)
    names = list(agent.values)
    keys = {}  # the columns whose values the two spellings must never share
    if state.sheet.pooled:
        keys["in different files"] = [FILE]
    if trial := [*state.candidates("trial")][:1]:
        keys["with different trial numbers"] = [*trial, *state.candidates("session")]
    for codes in (codes for codes in spellings.values() if codes[1:]):
        rows, written = np.isin(agent.codes, codes), [names[code] for code in codes]
        verdict = " are taken as different subjects"
        for where, columns in keys.items():
            key = combined(*(state.sheet.coded(column).codes[rows] for column in columns))
            if determines(key, agent.codes[rows]):
                verdict = f", {where}, are one subject"
                for code in codes:
                    names[code] = max(written, key=len)
                break
        state.notes.append(f"“{'” and “'.join(written)}”{verdict}.")
    return agent.renamed(names)


def check_subject_column(state: ImportState) -> None:
    """Ask about a column that may name subjects, unless a heading has made that plain."""
    kept = state.columns.get("agent")
    if "agent" in state.recipe.columns or (kept and is_plain(kept, "agent")):
        return
    sample = state.sample()
    others = f"{FIELDS['session'].headings} {FIELDS['list'].headings} {_COUNTERS}"
    suspects = [
        column
        for column in sample.unused()
        if column != FILE_SUBJECT
        and not headed([column], others)
        and _looks_like_subjects(sample, column)
    ]
    if suspects:
        recipe = state.recipe
        one = f"“{kept}” names the subject" if kept else "All the trials are one subject's"
        raise state.question(
            f"“{suspects[0]}” may name the subjects, though its heading does not say so.",
            {f"“{name}” names the subject": recipe.mapping(agent=name) for name in suspects[:3]}
            | {one: recipe.mapping(agent=kept)},
        )


def _looks_like_subjects(sample: ImportState, column: str) -> bool:
    """Whether each value has most boards, and its own trial numbers, run of rows or name."""
    codes, agent = sample.sheet.coded(column).codes, sample.agent.codes
    count, boards = codes.max() + 1, sample.boards.keys
    splits_subjects = determines(codes, agent) and not determines(agent, codes)
    if not splits_subjects or count > len(codes) / _FEWEST_TRIALS:
        return False
    if combined(codes, boards).max() + 1 < 0.6 * min(count * (boards.max() + 1), len(codes)):
        return False
    if "trial" in sample.columns:
        trial = sample.coded("trial").codes
        if combined(agent, trial).max() + 1 < len(codes) == combined(agent, trial, codes).max() + 1:
            return True
    are_names = count > 2 and not np.isfinite(sample.sheet.numbers(column)).any()
    is_unexplained = are_names and "agent" not in sample.columns and "trial" not in sample.columns
    return bool(is_unexplained or np.count_nonzero(np.diff(codes)) < count)


def find_groups(state: ImportState) -> None:
    def is_between_subjects(column: str) -> bool:
        return bool(np.ptp(state.codes(column))) and not state.varies_within_subjects(column)

    state.take("group", is_between_subjects)
    plainly = [name for name in state.candidates("group") if is_plain(name, "group")]
    for column in [state.columns["group"]] if "group" in state.columns else plainly:
        if state.varies_within_subjects(column):
            both = f"{state.columns['agent']}+{column}" if "agent" in state.columns else column
            raise state.question(
                f"Some subjects have more than one value of “{column}”.",
                {
                    "Subjects are numbered afresh in each group": state.recipe.mapping(
                        agent=both, group=column
                    ),
                    f"“{column}” is not a group of subjects": state.recipe.mapping(group=None),
                },
            )
    state.group = state.coded("group") if "group" in state.columns else None
