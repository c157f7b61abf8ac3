"""Each step worked out: its trial, its charts, its words with their numbers, and its claims."""

import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tiapp.charts import Chart
from tiapp.design import Design, check_runnable
from tiapp.engine.cancellation import Cancel
from tiapp.errors import UserError, prefixed
from tiapp.lessons.figures import read_figure
from tiapp.lessons.runner import LessonRunner, Value
from tiapp.lessons.schema import PLACEHOLDER, Fact, Lesson, Step


@dataclass(frozen=True, eq=False)
class Slide:
    step: Step
    design: Design
    trial: int
    play_from: int | None
    facts: Mapping[str, str]  # as the class reads them
    charts: tuple[Chart, ...]
    picture: str  # in base 64
    broken: tuple[str, ...]  # a sentence for each claim that the run does not bear out

    @property
    def title(self) -> str:
        return self._filled(self.step.title)

    @property
    def text(self) -> str:
        return self._filled(self.step.text)

    @property
    def question(self) -> str:
        return self._filled(self.step.question)

    @property
    def notes(self) -> str:
        return "\n\n".join(map(self._filled, self.step.notes.split("\n\n")))

    @property
    def beats(self) -> bool:
        return self.step.beats and self.trial > 0

    def _filled(self, text: str) -> str:
        text = PLACEHOLDER.sub(lambda found: self.facts.get(found[1], "?"), " ".join(text.split()))
        return text.replace("\\{", "{")


def slides(
    lesson: Lesson, cancel: Cancel = None, indices: Iterable[int] | None = None
) -> Iterator[Slide]:
    """Work out each step, or those at `indices`, in turn. Raises if one cannot be shown."""
    runner = LessonRunner(lesson, cancel)
    for index in range(len(lesson.steps)) if indices is None else indices:
        step = lesson.steps[index]
        with prefixed(f"{lesson.title}, step {index + 1}"):
            slide = _blocked(step, lesson) or _slide(step, lesson, runner)
        yield slide


def marked(text: str, names: Sequence[str]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of these names, standing as a whole word.

    A name of more than one letter may begin with a capital or without, as its sentence needs.
    """
    recased = (name[0].swapcase() + name[1:] for name in names if name[1:2].islower())
    forms = {*names, *recased} - {""}
    if not forms:
        return [(text, False)]
    either = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\w)({either})(?!\w)", text)
    return [(piece, bool(index % 2)) for index, piece in enumerate(pieces) if piece]


def _blocked(step: Step, lesson: Lesson) -> Slide | None:
    """The step's words with no figures, and the reason, if a design that it needs cannot run."""
    if not _needs_run(step):
        return None
    runs = step.run, *step.cohorts, *(fact.run for fact in step.facts.values())
    try:
        for run in filter(None, runs):
            with prefixed(f"“{run}” cannot be run"):
                check_runnable(lesson.runs[run])
    except UserError as error:
        return Slide(step, lesson.runs[str(step.run)], 0, None, {}, (), "", (str(error),))
    return None


def _needs_run(step: Step) -> bool:
    return bool(step.shows_agent or step.facts or step.plots or step.charts)


def _slide(step: Step, lesson: Lesson, runner: LessonRunner) -> Slide:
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
    run = str(step.run)
    trial = runner.trial(run, step.trial or 0) if _needs_run(step) else 0
    charts = [runner.finding(name, step.cohorts, step).chart for name in step.plots]
    charts += [runner.chart(title, run, trial) for title in step.charts]
    charts += map(read_figure, step.figures)
    return Slide(
        step,
        lesson.runs[run],
        trial,
        None if step.play_from is None else runner.trial(run, step.play_from),
        shown,
        tuple(charts),
        lesson.pictures.get(step.picture, ""),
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
