"""Checking a design as a whole: its items, its criteria, its model and its interventions."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from tiapp import limits
from tiapp.design.problems import DesignError, Problem, at, translate
from tiapp.design.schema import FORMAT, WHAT_IF, Design, Intervention, ModelChoice, Phase
from tiapp.design.series import Items, Series, board_array, series_of
from tiapp.errors import UserError, suggest
from tiapp.models.base import Model, Parameter, Values


def parse_design(data: Mapping[str, Any]) -> Design:
    """Make a design from `data`, a dict with the keys of a design file, or raise a DesignError."""
    if isinstance(written := data.get("format", FORMAT), int) and written != FORMAT:
        newer = f"{written} is from a newer tiapp, and this one reads {FORMAT}. Update tiapp."
        message = newer if written > FORMAT else f"must be {FORMAT}, not {written}."
        raise DesignError([Problem(("format",), message)], data)
    try:
        design = Design.model_validate({k: v for k, v in data.items() if k != "version"})
    except ValidationError as invalid:
        errors = invalid.errors()
        # A misspelt key explains the missing one, and a bad entry the list that it leaves empty.
        errors.sort(key=lambda e: (e["type"] != "extra_forbidden", e["type"] == "too_short"))
        raise DesignError([translate(error) for error in errors], data) from None

    problems: list[Problem] = []
    with at(problems, "series"):
        series_of(design.chains)
    with at(problems, "model", "name"):
        model = design.model.declaration
    if not problems:
        values = _checked(model.parameters, design.model.values, model.name, problems, "model")
        choice = ModelChoice(name=model.name, **model.defaults() | values)
        design = design.model_copy(update={"model": choice})
        _check_phases(design, problems)
        for index, intervention in enumerate(design.interventions):
            problems += intervention_problems(intervention, model, design.series, index)
        for name in design.looks:
            with at(problems, "looks", name):
                design.series.number(name)
    if not problems:
        with at(problems, "model"):
            check_coverage(design, model, design.model.values)
    if problems:
        raise DesignError(problems, data)
    if design.inspection and design.inspection.compare:
        compare = parse_design(design.inspection.compare.data())
        inspection = design.inspection.model_copy(update={"compare": compare})
        design = design.model_copy(update={"inspection": inspection})
    return design


def check_coverage(design: Design, model: Model, values: Values) -> None:
    """Raise the reason why the model cannot run this design, if there is one."""
    sizes = {len(step.present) for step in design.interventions if step.present}
    for phase in design.phases:
        if isinstance(phase.sets, str):
            sizes.add(3 if phase.sets.endswith("triads") else 2)
        else:
            sizes.update(len(board) for board in phase.sets)
    if reason := model.validate(values, design.task, frozenset(sizes)):
        raise UserError(reason)


def _checked(
    parameters: Iterable[Parameter],
    given: Values,
    owner: str,
    problems: list[Problem],
    *place: str | int,
) -> dict[str, Any]:
    declared = {parameter.name: parameter for parameter in parameters}
    values = {}
    for key, value in given.items():
        with at(problems, *place, key):
            if key not in declared:
                raise UserError(f"is not a parameter of {owner}. {suggest(key, declared)}")
            values[key] = declared[key].checked(value)
    return values


def _check_phases(design: Design, problems: list[Problem]) -> None:
    names = [phase.name for phase in design.phases]
    shown = 0
    for index, phase in enumerate(design.phases):
        with at(problems, "phases", index, "name"):
            if phase.name in (*names[:index], WHAT_IF):
                raise UserError(f"“{phase.name}” is taken. Give each phase a name of its own.")
        with at(problems, "phases", index, "redo"):
            if phase.redo and phase.redo not in names[:index]:
                hint = suggest(phase.redo, names[:index])
                raise UserError(f"“{phase.redo}” is not an earlier phase. {hint}")
            if phase.redo and not phase.until:
                raise UserError("needs a criterion (until) to say when to redo.")
        with at(problems, "phases", index, "sets"):
            boards, unanswered = count_boards(design.series, phase.sets)
            if not boards:
                raise UserError("names no boards in this series. Choose other sets.")
            shown += sum(phase.weights) if phase.weights else boards
            if shown > limits.BOARDS:
                message = f"brings the design's boards over the limit of {limits.BOARDS:,}."
                problems.append(Problem(("phases", index, "sets"), message))
                return
            problems += [
                Problem(("phases", index, key), message)
                for key, message in _phase_problems(phase, boards, unanswered)
            ]
    if (most := design.most_trials()) > limits.TRIALS:
        message = f"add up to {most:,} trials, over the limit of {limits.TRIALS:,}."
        problems.append(Problem(("phases",), message))


@lru_cache(maxsize=limits.PHASES)  # the window checks a design at every keystroke
def count_boards(series: Series, sets: str | tuple[tuple[str, ...], ...]) -> tuple[int, str | None]:
    """How many boards `sets` holds, and the complaint if one has no right answer."""
    boards = Phase.model_construct(sets=sets).boards(series)
    return len(boards), _without_answer(boards, series) if boards else None


def _phase_problems(phase: Phase, boards: int, unanswered: str | None) -> Iterable[tuple[str, str]]:
    if phase.weights is not None and len(phase.weights) != boards:
        yield "weights", f"has {len(phase.weights)} numbers for {boards} sets. Give one each."
    if unanswered:
        needs = {
            "feedback": phase.feedback == "differential",
            "until": phase.until is not None,
            "forced": phase.forced in ("right", "wrong"),
        }
        yield from ((key, unanswered) for key, needed in needs.items() if needed)
    if (until := phase.until) and until.correct > until.of:
        yield "until", f"asks for {until.correct} right out of {until.of}. Lower “correct”."


def _without_answer(boards: list[Items], series: Series) -> str | None:
    answers = series.answers(board_array(boards))
    if answers.min() >= 0:
        return None
    board = series.label(boards[answers.argmin()])
    return f"needs right answers, and the series gives none for {board}. Leave that board out."


def intervention_problems(
    step: Intervention, model: Model, series: Series, index: int
) -> list[Problem]:
    """What stops this model, on this series, from taking the design's `index`th intervention."""
    problems: list[Problem] = []
    place = "interventions", index
    with at(problems, *place):
        if [step.present, step.set, step.edit].count(None) != 2:
            raise UserError("needs exactly one of “present”, “set” and “edit”.")
        for key, owner in (("feedback", "present"), ("item", "edit"), ("values", "edit")):
            if getattr(step, key) is not None and getattr(step, owner) is None:
                raise UserError(f"“{key}” goes only with “{owner}”. Remove it.")
        if step.present is not None:
            unanswered = _without_answer([series.board(step.present)], series)
            if unanswered and step.feedback == "differential":
                raise UserError(f"differential feedback {unanswered}")
        elif step.set is not None:
            _checked(model.parameters, step.set, model.name, problems, *place, "set")
            for parameter in model.parameters:
                if parameter.structural and parameter.name in step.set:
                    raise UserError(f"“{parameter.name}” cannot change during a run.")
        else:
            edits = {edit.name: edit for edit in model.edits}
            if step.edit is None or step.edit not in edits:
                hint = suggest(step.edit, edits)
                raise UserError(f"{model.name} has no edit “{step.edit}”. {hint}")
            edit = edits[step.edit]
            _checked(edit.parameters, step.values or {}, edit.name, problems, *place, "values")
            if edit.takes_item:
                series.number(step.item or "")
    return problems
