"""Changes to a lesson. Each returns a new one."""

from itertools import count
from typing import Any

from tiapp import limits
from tiapp.design import Design
from tiapp.errors import UserError
from tiapp.lessons.schema import BOARD, WORDS, Lesson, Step


def new_lesson() -> Lesson:
    """An empty lesson. It needs a step before it can be shown or saved."""
    return Lesson(title="My lesson", runs={}, tables={}, steps=(), pictures={})


def with_new_step(
    lesson: Lesson, index: int, design: Design, picture: str = "", **keys: Any
) -> Lesson:
    """With a step at `index` that shows `design`'s run, or `picture`, which is in base 64."""
    if len(lesson.steps) >= limits.LESSON_STEPS:
        raise UserError(f"A lesson can have at most {limits.LESSON_STEPS} steps.")
    runs, tables, pictures = dict(lesson.runs), dict(lesson.tables), dict(lesson.pictures)
    run = next((name for name, each in runs.items() if each == design), None)
    if run is None:
        run = _unused("run", runs)
        runs[run], tables[run] = design, design.data()
    if picture:
        keys["picture"] = _unused("picture", pictures)
        pictures[keys["picture"]] = picture
    for key in keys.keys() & {*WORDS}:
        keys[key] = keys[key].replace("{", "\\{")  # a title from a chart or a file names no fact
    usual = {"title": "", "text": "", "run": run, "cohorts": run, "trial": 0, "page": BOARD}
    steps = (*lesson.steps[:index], Step.model_validate(usual | keys), *lesson.steps[index:])
    parts = {"runs": runs, "tables": tables, "pictures": pictures, "steps": steps}
    return lesson.model_copy(update=parts)


def with_step(lesson: Lesson, index: int, **keys: Any) -> Lesson:
    steps = list(lesson.steps)
    steps[index] = steps[index].model_copy(update=keys)
    return lesson.model_copy(update={"steps": tuple(steps)})


def with_step_moved(lesson: Lesson, index: int, to: int) -> Lesson:
    steps = list(lesson.steps)
    steps.insert(to, steps.pop(index))
    return lesson.model_copy(update={"steps": tuple(steps)})


def without_step(lesson: Lesson, index: int) -> Lesson:
    return lesson.model_copy(update={"steps": lesson.steps[:index] + lesson.steps[index + 1 :]})


def _unused(stem: str, taken: dict[str, Any]) -> str:
    return next(name for number in count(1) if (name := f"{stem}-{number}") not in taken)
