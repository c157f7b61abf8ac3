"""Checks that stop a valid design from being run. It can still be opened and edited."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from tiapp.design.boards import phase_boards
from tiapp.design.carrying import Data
from tiapp.design.problems import DesignError, Problem
from tiapp.design.schema import Criterion, Design, Phase
from tiapp.design.series import Series
from tiapp.design.subjects import group_designs
from tiapp.design.sweep import Cell, one_for_each_design
from tiapp.words import counted


def check_runnable(design: Design) -> None:
    """Raise a DesignError if the design has an obstacle."""
    if problems := obstacles(design):
        raise DesignError(problems, design.data())


def obstacles(design: Design) -> list[Problem]:
    """The criteria that no subject could meet, and the interventions that no run reaches."""
    own = [*_unmeetable_criteria(design), *_late_interventions(design)]
    if not design.groups:
        return own
    found = [
        problem if problem in own else _in_group(problem, name, group)
        for name, group in group_designs(design).items()
        for problem in (*obstacles(group), *lost_premises(design, name, group))
    ]
    return list(dict.fromkeys(found))


def check_cells(design: Design, grid: Iterable[Cell]) -> None:
    """Raise a DesignError if one of the design's cells has an obstacle."""
    for cell in one_for_each_design(grid):
        problems = obstacles(cell.design)
        if cell.group:
            problems += lost_premises(design, cell.group, cell.design)
            problems = [_in_group(problem, cell.group, cell.design) for problem in problems]
        if problems:
            raise DesignError(problems, design.data())


def _in_group(problem: Problem, name: str, group: Design) -> Problem:
    return Problem(("groups", name), str(DesignError([problem], group.data())))


def lost_premises(design: Design, name: str, group: Design) -> Iterator[Problem]:
    """Listed boards that get feedback in the design, but none under the group's series."""
    if design.groups[name].phases:
        return
    orders = zip(design.phase_series, group.phase_series, strict=True)
    for index, (usual, own) in enumerate(orders):
        listed, phase = design.phases[index], group.phases[index]
        if not isinstance(phase.sets, str) and (phase.sets, phase.boards) == (
            listed.sets,
            listed.boards,
        ):
            lost = phase_boards(phase, own).is_probe & ~phase_boards(phase, usual).is_probe
            if lost.any():
                board = own.label(phase_boards(phase, own).items[lost.argmax(), :2].tolist())
                yield Problem(
                    ("phases", index, "sets"),
                    f"{board} is not a premise of this group's series, so it would get no "
                    f"feedback. Set “{phase.name}.sets” for the group.",
                )


def fewest_trials(phase: Phase, series: Series) -> int:
    """How soon a subject who never errs can finish the phase, in the luckiest order of sets."""
    if phase.until is None:
        return phase.most_counted
    fewest = _fewest_to_criterion(phase, phase.until, series)
    return -(-fewest // phase.trials) * phase.trials if phase.sessions else fewest


def _fewest_to_criterion(phase: Phase, until: Criterion, series: Series) -> int:
    if until.scope == "phase":
        return until.of
    weights = tuple(phase_boards(phase, series).weight.tolist())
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
    for index, (phase, series) in enumerate(zip(design.phases, design.phase_series, strict=True)):
        if not (until := phase.until):
            continue
        room = phase.trials if phase.new_list else phase.most_counted  # a new list, a new count
        if (fewest := _fewest_to_criterion(phase, until, series)) > room:
            plainer: dict[str, Data] = {
                "“run”": {"run": 1},
                "the boards' weights": {"boards": None},
            }
            causes = ["“of”"] + [
                cause
                for cause, keys in plainer.items()
                if _fewest_to_criterion(phase.model_copy(update=keys), until, series) < fewest
            ]
            yield Problem(
                ("phases", index, "until"),
                f"takes at least {fewest:,} trials with no errors, but the phase has "
                f"{room:,}. Raise “trials” or lower {' or '.join(causes)}.",
            )


def _late_interventions(design: Design) -> Iterator[Problem]:
    if not design.interventions:
        return
    orders = zip(design.phases, design.phase_series, strict=True)
    lengths = {phase.name: _most_trials(phase, series) for phase, series in orders}
    last = sum(lengths[phase.name] + lengths.get(phase.redo or "", 0) for phase in design.phases)
    last *= design.sessions
    goes_on = design.sessions > 1 or any(step.present for step in design.interventions)
    for index, step in sorted(enumerate(design.interventions), key=lambda e: e[1].after_trial or 0):
        if step.after_phase == design.phases[-1].name and not goes_on:
            yield Problem(
                ("interventions", index),
                f"comes after {step.when}, with which the run ends, so it would change nothing. "
                "Remove it, or add a phase to follow it.",
            )
        elif (step.after_trial or 0) > last:
            yield Problem(
                ("interventions", index),
                f"comes after {step.when}, but no run outlasts "
                f"{counted(last, 'trial')}. Remove it, lower “after_trial” or lengthen a phase, "
                f"such as “{design.phases[-1].name}”.",
            )
        elif step.present:
            last += 1


def _most_trials(phase: Phase, series: Series) -> int:
    """The phase's greatest length, counting corrections. Probes are never corrected."""
    corrections = 0 if phase_boards(phase, series).is_probe.all() else phase.corrections
    return phase.most_counted * (1 + corrections)
