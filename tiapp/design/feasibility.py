"""Checks that stop a valid design from being run. It can still be opened and edited."""

from collections.abc import Iterator
from itertools import accumulate

from tiapp.design.problems import DesignError, Problem
from tiapp.design.schema import Design, Phase
from tiapp.design.series import Series, board_array
from tiapp.design.validation import count_boards
from tiapp.words import counted


def check_runnable(design: Design) -> None:
    """Raise a DesignError if the design has an obstacle."""
    if problems := obstacles(design):
        raise DesignError(problems, design.data())


def obstacles(design: Design) -> list[Problem]:
    """The criteria that no subject could meet, and the interventions that no run reaches."""
    return [*_unmeetable_criteria(design), *_late_interventions(design)]


def fewest_trials(phase: Phase, series: Series) -> int:
    """How soon a subject who never errs can finish the phase, in the luckiest order of sets."""
    until = phase.until
    if until is None:
        return phase.trials
    if until.scope == "phase":
        return until.of
    weights = phase.weights or (1,) * count_boards(series, phase.sets)[0]
    if until.scope == "each-set-in-turn":
        return until.of * sum(weights)
    # Each set needs so many whole runs and then a part of one, which only the last set cuts short.
    whole, part = divmod(until.of - 1, phase.run)
    return (_fewest_runs(phase.order, weights, whole + 1) - 1) * phase.run + part + 1


def _fewest_runs(order: str, weights: tuple[int, ...], each: int) -> int:
    """The fewest runs among which every set can have `each` of its own."""
    if order == "random":
        return each * len(weights)
    a_pass = sum(weights)
    if order == "fixed":
        return max(
            (each - 1) // weight * a_pass + start + (each - 1) % weight + 1
            for start, weight in zip(accumulate(weights, initial=0), weights, strict=False)
        )
    passes = (each - 1) // min(weights)  # and the next begins with just the runs still owed
    return passes * a_pass + sum(max(0, each - passes * weight) for weight in weights)


def _unmeetable_criteria(design: Design) -> Iterator[Problem]:
    for index, phase in enumerate(design.phases):
        if phase.until and (fewest := fewest_trials(phase, design.series)) > phase.trials:
            causes = ["“of”"] + [
                f"“{key}”"
                for key, plain in (("run", 1), ("weights", None))
                if fewest_trials(phase.model_copy(update={key: plain}), design.series) < fewest
            ]
            yield Problem(
                ("phases", index, "until"),
                f"takes at least {fewest:,} trials with no errors, but the phase has "
                f"{phase.trials:,}. Raise “trials” or lower {' or '.join(causes)}.",
            )


def _late_interventions(design: Design) -> Iterator[Problem]:
    if not design.interventions:
        return
    lengths = {phase.name: _most_trials(phase, design.series) for phase in design.phases}
    last = sum(lengths[phase.name] + lengths.get(phase.redo or "", 0) for phase in design.phases)
    for index, step in sorted(enumerate(design.interventions), key=lambda e: e[1].after_trial):
        if step.after_trial > last:
            yield Problem(
                ("interventions", index),
                f"comes after trial {step.after_trial:,}, but no run outlasts "
                f"{counted(last, 'trial')}. Remove it, lower “after_trial” or lengthen a phase, "
                f"such as “{design.phases[-1].name}”.",
            )
        elif step.present:
            last += 1


def _most_trials(phase: Phase, series: Series) -> int:
    """The phase's greatest length, counting corrections. Probes are never corrected."""
    corrections = 0 if phase.feedback == "none" else phase.corrections
    if corrections and phase.feedback == "probe-novel":
        premises = series.are_premises(board_array(phase.boards(series)))
        corrections = corrections if premises.any() else 0
    return phase.trials * (1 + corrections)
