"""Each step worked out: its trial, its charts, its words with their numbers, and its claims."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tiapp.charts import Chart
from tiapp.design import Design, check_runnable
from tiapp.engine.cancellation import Cancel
from tiapp.errors import UserError, prefixed
from tiapp.lessons.runner import LessonRunner, Value
from tiapp.lessons.schema import PLACEHOLDER, Fact, Lesson, Step


@dataclass(frozen=True, eq=False)
class Slide:
    step: Step
    design: Design
    trial: int
    play_from: int | None
    title: str
    text: str
    question: str
    charts: tuple[Chart, ...]
    broken: tuple[str, ...]  # a sentence for each claim that the run does not bear out


def slides(lesson: Lesson, cancel: Cancel = None) -> Iterator[Slide]:
    """Run what each step needs, in turn. A step that cannot be shown raises a UserError."""
    runner = LessonRunner(lesson, cancel)
    for number, step in enumerate(lesson.steps, 1):
        with prefixed(f"{lesson.title}, step {number}"):
            slide = _blocked(step, lesson) or _slide(step, lesson.runs[str(step.run)], runner)
        yield slide


def _blocked(step: Step, lesson: Lesson) -> Slide | None:
    """The step's words with no figures, and the reason, if a design that it needs cannot run."""
    runs = step.run, *step.cohorts, *(fact.run for fact in step.facts.values())
    try:
        for run in filter(None, runs):
            with prefixed(f"“{run}” cannot be run"):
                check_runnable(lesson.runs[run])
    except UserError as error:
        texts = step.title, step.text, step.question
        title, text, question = (PLACEHOLDER.sub("?", " ".join(each.split())) for each in texts)
        design = lesson.runs[str(step.run)]
        step = step.model_copy(update={"beats": False})
        return Slide(step, design, 0, None, title, text, question, (), (str(error),))
    return None


def _slide(step: Step, design: Design, runner: LessonRunner) -> Slide:
    values: dict[str, Value] = {}
    broken: list[str] = []
    for name, fact in step.facts.items():
        with prefixed(f"fact “{name}”"):
            value = runner.measure(fact, step)
            # A claim is about the figure as the class reads it.
            values[name] = value if isinstance(value, str) else round(value, fact.digits)
    shown = {name: _written(value, step.facts[name].digits) for name, value in values.items()}
    for name, fact in step.facts.items():
        with prefixed(f"fact “{name}”"):
            wants = _unmet(fact, values[name], values)
            broken += [f"“{name}” is {shown[name]}, but should {want}." for want in wants]

    def filled(text: str) -> str:
        return PLACEHOLDER.sub(lambda found: shown[found[1]], " ".join(text.split()))

    run = str(step.run)
    trial = runner.trial(run, step.trial or 0)
    charts = [runner.finding(name, step.cohorts, step).chart for name in step.plots]
    charts += [runner.chart(title, run, trial) for title in step.charts]
    return Slide(
        step,
        design,
        trial,
        None if step.play_from is None else runner.trial(run, step.play_from),
        filled(step.title),
        filled(step.text),
        filled(step.question),
        tuple(charts),
        tuple(broken),
    )


def _written(value: Value, digits: int) -> str:
    return value if isinstance(value, str) else f"{value:z,.{digits}f}".replace("-", "−")


def _unmet(fact: Fact, value: Value, others: Mapping[str, Value]) -> Iterator[str]:
    if fact.equals is not None and value != fact.equals:
        yield f"be {fact.equals}"
    if fact.starts and not str(value).startswith(fact.starts):
        yield f"start with {' or '.join(fact.starts)}"
    for word, bound, holds in (
        ("above", fact.above, operator.gt),
        ("below", fact.below, operator.lt),
    ):
        if bound is not None:
            limit = others[bound] if isinstance(bound, str) else bound
            if isinstance(value, str) or isinstance(limit, str):
                raise UserError(f"“{word}” compares numbers. For text, use “equals” or “starts”.")
            if not holds(value, limit):
                yield f"be {word} {limit:g}"
