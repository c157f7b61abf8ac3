"""The phases of an experiment, and their order."""

import re

import numpy as np

from tiapp import limits
from tiapp.data.importing import values
from tiapp.data.importing.boards.parsing import tidy
from tiapp.data.importing.fields import headed, is_plain
from tiapp.data.importing.files.sheet import FILE, Coded
from tiapp.data.importing.measures import combined, determines, share
from tiapp.data.importing.state import ImportState
from tiapp.errors import UserError, suggest
from tiapp.words import first_few, listed

_TRAINING, _TEST = "train|learn", "test|probe"
_LATER = f"{_TEST}|infer|transfer|revers"  # phases that follow training
PHASE_WORDS = re.compile(f"(?i)(pre|post)?({_TRAINING}|{_LATER})[a-z]*\\d*")
_FLAGS = {  # headings of a yes or no, and the phases that a no and a yes stand for
    "(is|was)?(test|testing|probe)(trial|phase|block)?": ("training", "test"),
    "(is|was)?(train|training)(trial|phase|block)?": ("test", "training"),
    "(is|was)?practice(trial|phase|block)?": ("main", "practice"),
}


def find_phases(state: ImportState) -> None:
    """Take a column by its heading, its values' names, as a flag, or as coming in runs."""
    sample = state.sample()

    def few(column: str) -> list[str]:
        """A column's values, unless they are too many to be phases."""
        count = sample.sheet.text(column).n_unique()
        return sample.sheet.coded(column).values if count <= limits.PHASES else []

    def names_phases(column: str) -> bool:
        text = " ".join(names := few(column)).casefold()
        return len(names) > 1 and bool(re.search(_TRAINING, text) and re.search(_TEST, text))

    def comes_in_runs(column: str) -> bool:
        names = " ".join(few(column)).casefold()
        return bool(names) and "correction" not in names and 0 < state.change_rate(column) <= 0.5

    def is_flag(column: str) -> bool:
        return {*map(values.flag, few(column))} == {values.YES, values.NO}

    state.take("phase", lambda column: is_plain(column, "phase") and few(column))
    state.take("phase", names_phases, [*state.candidates("phase"), *state.unused()])
    state.take("phase", is_flag, headed(state.unused(), " ".join(_FLAGS)))
    state.take("phase", comes_in_runs)
    state.phase = _named_phases(state) if "phase" in state.columns else _implied_phases(state)
    if (count := len(state.phase.on(state.rows).values)) > limits.PHASES:
        raise UserError(
            f"“{state.columns['phase']}” names {count:,} phases and the limit is {limits.PHASES}. "
            "Map another column to “phase”."
        )


def _named_phases(state: ImportState) -> Coded:
    column, heading = state.coded("phase"), values.bare(state.columns["phase"])
    names = [tidy(name) or "unnamed" for name in column.values]
    if state.sheet.is_ours:
        return column.renamed(names)
    if state.columns["phase"] == FILE:  # “r1_test” and “r2_test” are one phase
        names = [match[0] if (match := PHASE_WORDS.search(name)) else name for name in names]
    for pattern, kinds in _FLAGS.items():
        if re.fullmatch(pattern, heading):
            names = [kinds[flag] if (flag := values.flag(name)) >= 0 else name for name in names]
    by_use = np.argsort(np.bincount(column.codes), kind="stable")
    usual = {values.folded(names[k]): names[k] for k in by_use}  # “Test” and “test” are one
    return column.renamed([usual[values.folded(name)] for name in names])


def _implied_phases(state: ImportState) -> Coded:
    """Phases from negative trial numbers, or from a response column for each."""
    if "phase" not in state.recipe.columns:
        parts = state.sheet.parts(state.columns.get("choice") or state.columns["correct"])
        words = [re.split(r"[._ ]", part) for part in parts]
        stems = [" ".join(w for w in own if not all(w in each for each in words)) for own in words]
        if all(stems) and len({stem.casefold() for stem in stems}) > 1 and stems != parts:
            state.notes.append("Each phase is named after the column that holds its responses.")
            return Coded(parts, np.argmax([*map(state.sheet.filled, parts)], axis=0)).renamed(stems)
        if "trial" in state.columns:
            later = ~(state.sheet.numbers(state.columns["trial"]) < 0)
            if 0 < share(later[state.rows]) < 1:
                state.notes.append(
                    "Trials with negative numbers are taken as a phase of their own."
                )
                return Coded(["before trial 0", "from trial 0"], later.astype(np.int64))
    return Coded(["all"], np.zeros(len(state.sheet), np.int64))


def order_phases(state: ImportState) -> None:
    """Put the phases in the user's order. Ask if only the files' names put a test first."""
    recipe, phase = state.recipe, state.phase.on(state.rows)
    if given := [*map(tidy, recipe.codes.get("phase", ()))]:
        if name := next((name for name in phase.values if name not in given), None):
            raise UserError(f"The order of the phases lacks “{name}”. {suggest(name, given)}")
        state.rows = state.rows[np.lexsort((phase.each(given.index), combined(state.subjects)))]
        state.notes.append(f"The phases are put in the order {listed(given)}.")
    elif state.sheet.pooled and not state.sheet.is_ours:
        names = [name.casefold() for name in phase.values]
        trains = np.array([bool(re.search(_TRAINING, name)) for name in names])
        is_test_first = re.search(_LATER, names[0]) and "pre" not in names[0] and not trains[0]
        if is_test_first and trains.any() and determines(state.codes(FILE), phase.codes):
            by_training = [phase.values[k] for k in np.argsort(~trains, kind="stable")]
            raise state.question(
                f"In the order of the files, “{phase.values[0]}” comes before any training.",
                {
                    f"The phases ran in the order {first_few(order)}": recipe.but(
                        codes={"phase": order}
                    )
                    for order in (by_training, phase.values)
                },
            )
