"""Reading a lesson, with all the checks that need no run, and saving one."""

import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from tiapp import limits
from tiapp.design import Design, load_design, parse_design, preset_names, with_settings
from tiapp.design.problems import translate
from tiapp.design.storage import read_toml
from tiapp.errors import UserError, prefixed, require_known
from tiapp.files import encodable, read_text, write_text
from tiapp.lessons.figures import read_figure
from tiapp.lessons.schema import BOARD, END, FORMAT, SERIES, STACK, Lesson, LessonFile, Step

_LESSONS = Path(str(files("tiapp.resources").joinpath("style.qss"))).with_name("lessons")
_FORMAT_1_PRESETS = {"wu2001": "wu2001-guided"}  # what these designs are called now


def lesson_names() -> list[str]:
    """The lessons that come with tiapp, in the order in which to give them."""
    return sorted(path.stem for path in _LESSONS.glob("*.toml"))


def lesson_title(name: str) -> str:
    return str(tomllib.loads((_LESSONS / f"{name}.toml").read_text(encoding="utf-8"))["title"])


def load_lesson(source: str | Path) -> Lesson:
    """The lesson in a file, or the one of that name that comes with tiapp."""
    path = _LESSONS / f"{source}.toml" if source in lesson_names() else Path(source).expanduser()
    return read_lesson(read_text(path, limits.DESIGN_BYTES), path)


def read_lesson(text: str, path: Path) -> Lesson:
    """The lesson in the text of the file at `path`."""
    data = read_toml(text, path.name)
    with prefixed(path.name):
        written = _parse(data)
        runs: dict[str, Design] = {}
        tables: dict[str, dict[str, Any]] = {}
        for name, table in written.runs.items():
            with prefixed(f"run “{name}”"):
                source = str(table.get("from", ""))
                if written.format == 1 and source not in runs:
                    source = _FORMAT_1_PRESETS.get(source, source)
                table = table | ({"from": source} if source else {})
                if written.format < 3:
                    table.pop("inspection", None)  # it had no effect
                is_portable = source in ("", *runs, *preset_names())
                runs[name] = _design(name, dict(table), runs, path.parent)
                tables[name] = table if is_portable else runs[name].data()
        for name, picture in written.pictures.items():
            if not re.fullmatch(r"[A-Za-z0-9+/=]+", picture):
                raise UserError(f"the picture “{name}” is damaged: it is not in base 64.")
        steps: list[Step] = []
        for number, step in enumerate(written.steps, 1):
            with prefixed(f"step {number}"):
                steps.append(_filled(step, steps[-1] if steps else None, runs))
                if step.picture:
                    require_known(step.picture, written.pictures, "picture")
                for figure in step.figures:
                    read_figure(figure)
    return Lesson(
        title=written.title, runs=runs, tables=tables, steps=tuple(steps), pictures=written.pictures
    )


def save_lesson(lesson: Lesson, path: str | Path) -> None:
    """Write the lesson as one file, with the pictures that its steps show."""
    write_text(Path(path), lesson_text(lesson))


def lesson_text(lesson: Lesson) -> str:
    steps = [step.model_dump(mode="json", exclude_defaults=True) for step in lesson.steps]
    for step in steps:
        if step["cohorts"] == [step["run"]]:
            del step["cohorts"]
    data = {"format": FORMAT, "title": lesson.title, "runs": lesson.tables, "steps": steps}
    text = tomli_w.dumps(data)
    if used := {step.picture for step in lesson.steps} - {""}:
        text += "\n[pictures]\n"
        for name in sorted(used):  # tomli_w takes a string a character at a time, which is slow
            text += tomli_w.dumps({name: ""}).removesuffix('"\n') + f'{lesson.pictures[name]}"\n'
    if len((text := encodable(text)).encode()) > limits.DESIGN_BYTES:
        most = limits.DESIGN_BYTES // 2**20
        raise UserError(f"The lesson is larger than the limit of {most} MB. Remove some pictures.")
    return text


def page_titles(design: Design) -> list[str]:
    """The pages that the window has for this design's model."""
    model = design.model.declaration
    return [
        *(["Network"] if model.has_diagram else []),
        *(["Raster"] if model.has_raster else []),
        *(["Over trials"] if any(variable.plotted for variable in model.variables) else []),
        *(view.title for view in model.views),
        "Accuracy",
        "Log",
        BOARD,
        *([STACK] if model.has_rules or any(each.per_item for each in model.variables) else []),
        SERIES,
    ]


def _parse(data: dict[str, Any]) -> LessonFile:
    if "phases" in data and "steps" not in data:
        raise UserError("this is a design, not a lesson. Open it from the File menu.")
    if isinstance(given := data.get("format"), int) and given > FORMAT:
        raise UserError(f"it is in format {given}, from a newer tiapp. Update tiapp to open it.")
    try:
        return LessonFile.model_validate(data)
    except ValidationError as error:
        problem = translate(error.errors()[0])
    place, message = list(problem.place), problem.message.replace("phases", "steps")
    if place[:1] == ["steps"] and len(place) > 1:
        place[:2] = [f"step {int(place[1]) + 1}"]
    where = ", ".join(key for key in place if isinstance(key, str))
    raise UserError(f"{where}: {message}" if where else message)


def _design(name: str, table: dict[str, Any], earlier: dict[str, Design], folder: Path) -> Design:
    """A run is a design's own keys, laid over the run, preset or file that it starts `from`."""
    source, settings = str(table.pop("from", "")), table.pop("set", {})
    data: dict[str, Any] = {"title": name}
    if source in earlier:
        data = earlier[source].data()
    elif source:
        is_file = source not in preset_names() and Path(source).suffix
        data = load_design(folder / source if is_file else source).data()
    if isinstance(table.get("cohort"), dict):
        table["cohort"] = data.get("cohort", {}) | table["cohort"]
    if not isinstance(settings, dict):
        raise UserError("set: must be a table, as in { tau = 0.1 }.")
    return with_settings(parse_design(data | {"inspection": None} | table), settings)


def _filled(step: Step, before: Step | None, runs: dict[str, Design]) -> Step:
    """The step, checked, with the run, trial, page and cohorts that it left out."""
    run = step.run or (before and before.run) or next(iter(runs))
    for name in (run, *step.cohorts):
        require_known(name, runs, "run")
    trial = step.trial
    if trial is None:
        trial = before.trial if before and before.run == run else 0
    for when in (trial, step.play_from):
        _check_when(when, runs[run])
    pages = page_titles(runs[run])
    page = step.page or (before.page if before and before.page in pages else pages[0])
    require_known(str(page), pages, "page")
    if step.beats and not trial:
        raise UserError("“beats” needs a trial from 1 onwards. Add one.")
    for name, fact in step.facts.items():
        with prefixed(f"fact “{name}”"):
            require_known(fact.run or run, runs, "run")
            design = runs[fact.run or run]
            _check_when(fact.trial, design)
            if fact.board:
                design.series.board(fact.board)
            if fact.measure == "value":
                design.series.number(str(fact.item))
            elif fact.item and fact.item not in fact.board:
                raise UserError(f"“{fact.item}” is not on its board. Add it to “board”.")
    cohorts = step.cohorts or (run,)
    return step.model_copy(update={"run": run, "trial": trial, "page": page, "cohorts": cohorts})


def _check_when(when: int | str | None, design: Design) -> None:
    if isinstance(when, str):
        require_known(when, [END, *(phase.name for phase in design.phases)], "phase")
    elif when is not None and when > (most := design.most_trials()):
        raise UserError(f"there is no trial {when:,}: the run has at most {most:,}.")
