"""A design laid out as arrays, which compiled code can read."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tiapp.design import Design, Phase, Series, check_runnable
from tiapp.design.schema import WHAT_IF, Feedback
from tiapp.design.series import board_array

# What follows a choice on a set. The first three are also the values of a trial's `rewarded`.
PROBE, NO_REWARD, REWARD, BY_ANSWER = -1, 0, 1, 2
FIXED, SHUFFLED, RANDOM = range(3)
WHOLE_PHASE, EACH_IN_TURN, EVERY_SET = range(3)
FREE, FORCE_RIGHT, FORCE_WRONG, FORCE_EACH, FORCE_RANDOM = range(5)

_ORDERS = {"fixed": FIXED, "shuffled": SHUFFLED, "random": RANDOM}
_SCOPES = {"phase": WHOLE_PHASE, "each-set-in-turn": EACH_IN_TURN, "every-set": EVERY_SET}
_FORCING = {
    "none": FREE,
    "right": FORCE_RIGHT,
    "wrong": FORCE_WRONG,
    "each": FORCE_EACH,
    "random": FORCE_RANDOM,
}
OUTCOMES = {  # on a premise, and on any other board
    "probe-novel": (BY_ANSWER, PROBE),
    "differential": (BY_ANSWER, BY_ANSWER),
    "reward-all": (REWARD, REWARD),
    "reward-novel": (BY_ANSWER, REWARD),
    "none": (PROBE, PROBE),
}


def record(whole_numbers: str, *others: tuple[Any, ...]) -> np.dtype:
    return np.dtype([*((name, "i8") for name in whole_numbers.split()), *others], align=True)


SET = record("size answer outcome", ("items", "i8", 3))
PHASE = record(
    "first_set sets pass_start pass_length order run trials correct of scope "
    "rejects redo even_if_rejected forced corrections",
    *((name, "f8") for name in ("reward_right", "reward_wrong", "guidance")),
)
# A trial outside the regime. `take` is a forced position, or -1 to shuffle and choose freely.
INSERTED = record("after_trial set phase take")


class Plan(NamedTuple):
    sets: np.ndarray
    passes: np.ndarray  # one pass of each phase: its sets, each as often as its weight
    phases: np.ndarray
    inserted: np.ndarray


@dataclass(frozen=True, eq=False)
class Script:
    """A real subject's trials, for a model to be put through in place of a design's phases."""

    phase_names: tuple[str, ...]
    phases: np.ndarray  # each trial's, as an index of `phase_names`
    boards: np.ndarray  # rows of three items, with -1 as the third of a pair
    takes: np.ndarray  # the position forced on the model, or -1 to let it choose
    outcomes: np.ndarray  # PROBE, NO_REWARD, REWARD or BY_ANSWER
    lapse: float = 0.0  # the fitted share of guesses, to be shown in the model's chances


def phase_names(design: Design) -> tuple[str, ...]:
    """The names that a log's phase numbers stand for."""
    return (*(phase.name for phase in design.phases), WHAT_IF)


def plan_design(design: Design) -> Plan:
    check_runnable(design)
    series, names = design.series, phase_names(design)
    sets, passes = [], []
    phases = np.zeros(len(design.phases), PHASE)
    first_set = pass_start = 0
    for row, phase in zip(phases, design.phases, strict=True):
        sets.append(_sets(series, board_array(phase.boards(series)), phase.feedback))
        passes.append(np.repeat(np.arange(len(sets[-1])), phase.weights or 1))
        row["first_set"], row["sets"] = first_set, len(sets[-1])
        row["pass_start"], row["pass_length"] = pass_start, len(passes[-1])
        row["redo"] = names.index(phase.redo) if phase.redo else -1
        _copy_settings(phase, row)
        first_set += len(sets[-1])
        pass_start += len(passes[-1])
    inserted: list[tuple[int, ...]] = []
    for step in sorted(design.interventions, key=lambda step: step.after_trial):
        if step.present:
            board = board_array([series.board(step.present)])
            sets.append(_sets(series, board, step.feedback or "probe-novel"))
            inserted.append((step.after_trial, first_set + len(inserted), names.index(WHAT_IF), -1))
    return Plan(np.concatenate(sets), np.concatenate(passes), phases, np.array(inserted, INSERTED))


def plan_script(series: Series, script: Script) -> Plan:
    sets = _sets(series, script.boards, "none")
    sets["outcome"] = script.outcomes
    inserted = np.zeros(len(sets), INSERTED)
    inserted["set"], inserted["phase"], inserted["take"] = (
        np.arange(len(sets)),
        script.phases,
        script.takes,
    )
    return Plan(sets, np.zeros(0, np.int64), np.zeros(0, PHASE), inserted)


def _sets(series: Series, boards: np.ndarray, feedback: Feedback) -> np.ndarray:
    sets = np.zeros(len(boards), SET)
    sets["items"], sets["size"] = boards, (boards >= 0).sum(axis=1)
    sets["answer"] = series.answers(boards)
    sets["outcome"] = np.where(series.are_premises(boards), *OUTCOMES[feedback])
    return sets


def _copy_settings(phase: Phase, row: np.void) -> None:
    same = "run trials even_if_rejected corrections reward_right reward_wrong guidance"
    for key in same.split():
        row[key] = getattr(phase, key)
    row["order"], row["forced"] = _ORDERS[phase.order], _FORCING[phase.forced]
    row["rejects"] = phase.otherwise == "reject"
    if until := phase.until:
        row["correct"], row["of"], row["scope"] = until.correct, until.of, _SCOPES[until.scope]
        if row["scope"] == EACH_IN_TURN and row["order"] == RANDOM:
            row["order"] = SHUFFLED  # every set must have its turn
