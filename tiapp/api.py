"""The public functions that take a user's plain arguments and hand them to the layers below."""

import logging
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tiapp.data import export as exporting
from tiapp.data.importing import Files, Recipe, import_file, with_answers
from tiapp.data.importing.series.ordering import chains_of
from tiapp.data.results import Results, fault_note, simulate
from tiapp.design import (
    Design,
    agent_design,
    load_design,
    preset_names,
    with_cohort,
    with_model,
    with_settings,
)
from tiapp.design.schema import Record
from tiapp.engine import Session
from tiapp.errors import UserError
from tiapp.models import get_model, model_names

Words = str | float | Path | Iterable[str | float | Path]
Source = Design | str | Path


def prepare(
    design: Source,
    agents: int | None = None,
    seed: int | None = None,
    model: str | None = None,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    record: str | None = None,
) -> Design:
    """A design, file or preset with the options of `tiapp run` applied."""
    for key in sweep or ():
        if key in (set or ()) or (key == "model" and model):
            raise UserError(f"“{key}” is both set and swept. Choose one.")
    design = design if isinstance(design, Design) else load_design(design)
    before, settings = design, {key: _plain(value) for key, value in (set or {}).items()}
    design = with_settings(design, settings, model)
    if model or "model" in settings:
        for note in with_model(before.data(), design.model.name)[1]:
            logging.getLogger("tiapp").warning(note)
    swept = design.cohort.sweep | {k: _plain(values) for k, values in (sweep or {}).items()}
    return with_cohort(design, agents=agents, seed=seed, record=record, sweep=swept)


def run(
    design: Source,
    *,
    agents: int | None = None,
    seed: int | None = None,
    model: str | None = None,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    record: Record | None = None,
    jobs: int | None = None,
) -> Results:
    """Run a cohort and return its tables: `.agents`, `.phases`, `.choices`, `.trials` and more.

    Args:
        design: A design, a design file or a preset's name. It supplies whatever is left as None.
        agents: How many agents to run in each cell of the sweep.
        seed: The same seed gives the same agents.
        model: The name of a model to use in place of the design's.
        set: Values for parameters or phases' keys, such as `{"tau": 0.1, "P3.trials": 400}`.
        sweep: Values to try in every combination, such as `{"delta": [0.01, 0.02]}`.
        record: The most detailed table to keep: "agents", "choices", "trials" or "states".
        jobs: How many cores to use; all by default.
    """
    results = simulate(prepare(design, agents, seed, model, set, sweep, record), jobs)
    if note := fault_note(results.agents):
        logging.getLogger("tiapp").warning(note)
    return results


def export(
    design: Source,
    out: str | Path,
    *,
    agents: int | None = None,
    seed: int | None = None,
    model: str | None = None,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    record: Record | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
    resume: bool = False,
    separator: str = ",",
    bom: bool = False,
    scheduler: str | None = None,
) -> Path:
    """Run a cohort into CSV files, as `tiapp run` does, and return their folder.

    Args:
        design, agents, seed, model, set, sweep, record, jobs: As for `run`.
        out: The folder to write to.
        overwrite: Replace earlier results.
        resume: Finish an interrupted run.
        separator: A comma, a tab, or a semicolon, which also gives decimal commas.
        bom: Mark the files as UTF-8, for Excel.
        scheduler: The address of a dask cluster to run on.
    """
    out = Path(out).expanduser()
    exporting.export(
        prepare(design, agents, seed, model, set, sweep, record),
        out,
        jobs=jobs,
        overwrite=overwrite,
        resume=resume,
        dialect=exporting.Dialect(separator, bom),
        scheduler=scheduler,
        inputs=[] if isinstance(design, Design) else [Path(design).expanduser()],
    )
    return out


def inspect(
    design: Source,
    *,
    agent: int = 1,
    agents: int | None = None,
    seed: int | None = None,
    model: str | None = None,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    record: Record | None = None,
) -> Session:
    """One agent of a cohort, to step through: `.frame(trial)` is its state after any trial.

    Args:
        design, agents, seed, model, set, sweep, record: The cohort, as for `run`.
        agent: The agent's number in that cohort.
    """
    return Session(agent_design(prepare(design, agents, seed, model, set, sweep, record), agent))


def import_trials(
    file: Files,
    out: str | Path | None = None,
    *,
    map: Mapping[str, str | None] | None = None,
    series: Words = (),
    no_feedback: Words = (),
    only: Mapping[str, Words] | None = None,
    codes: Mapping[str, Words] | None = None,
    feedback: str | None = None,
    missing: Words = (),
    drop_unreadable: bool = False,
    skip: Words = (),
    answers: str | Path | None = None,
    sheet: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> pd.DataFrame:
    """Convert a laboratory's file to a table of trials, as `tiapp import` does.

    If the file can be read in more than one way, it raises a `Question` that lists them.

    Args:
        file: A CSV, TSV or xlsx file. A list of files, or a folder, is pooled.
        out: A folder in which to save the table as trials.csv.
        map: The column of each field, or None if it has none. The other fields are guessed.
        series: One chain or several, best first, such as "red > green > blue".
        no_feedback: The phases that gave no feedback.
        only: Keep only the rows with these values in these columns.
        codes: The values of "choice" (left to right), "correct" or "rewarded" (yes, then no),
            or "phase" (first to last).
        feedback: "all" if every right choice was rewarded, "premises", or "recorded".
        missing: Cells that stand for no value.
        drop_unreadable: Leave out unreadable rows, however many.
        skip: Files to leave out of the pool.
        answers: The folder of an earlier import, whose options are to apply again.
        sheet: The workbook's sheet to read.
        overwrite: Replace earlier results in `out`.
        quiet: Do not print what was guessed and left out. It is also in `.attrs["report"]`.
    """
    recipe = Recipe(
        columns=map or {},
        series=_texts(series),
        no_feedback=_texts(no_feedback),
        only={column: _texts(values) for column, values in (only or {}).items()},
        codes={field: _texts(values) for field, values in (codes or {}).items()},
        feedback=feedback,
        missing=_texts(missing),
        skip=_texts(skip),
        sheet=sheet,
        drop_unreadable=drop_unreadable,
    )
    recipe = with_answers(recipe, answers)
    folder = None if out is None else Path(out).expanduser()
    imported = import_file(file, recipe, folder, overwrite=overwrite)
    table, report = imported.trials.table, "\n".join(imported.report())
    table.attrs = {"series": chains_of(imported.trials.series), "report": report}
    if not quiet:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        print(report.encode(encoding, "backslashreplace").decode(encoding))
    for warning in imported.warnings:
        warnings.warn(warning, stacklevel=2)
    return table


def scoreboard(
    models: Sequence[str] | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    agents: int = 400,
    seed: int = 1,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Run each model on each phenomenon, and return the effect sizes.

    Args:
        models: The models' names; all by default.
        set: Parameters' values: "beta" for every model that has it, or "rl-elo.beta" for one.
        agents: How many agents to run in each cell. Slow models run fewer.
        seed, jobs: As for `run`.
    """
    from tiapp.analysis.scoreboard import scoreboard  # scipy is slow to import

    return scoreboard(models, settings=set, agents=agents, seed=seed, jobs=jobs).table


def list_models() -> pd.DataFrame:
    """Each model, and its parameters with their defaults."""
    return pd.DataFrame(
        {
            "name": model.name,
            "title": model.title,
            "summary": model.summary,
            "learns": int(not model.pretrained),
            "parameters": model.defaults(),
        }
        for model in map(get_model, model_names())
    )


def list_presets() -> pd.DataFrame:
    """Each preset, with what it shows and its source."""
    designs = {name: load_design(name) for name in preset_names()}
    return pd.DataFrame(
        {"name": name, "model": design.model.name}
        | design.model_dump(include={"title", "description", "source"})
        for name, design in designs.items()
    )


def _texts(words: Words) -> list[str]:
    plain = _plain(words)
    return [str(word) for word in (plain if isinstance(plain, list) else [plain])]


def _plain(value: Any) -> Any:
    """numpy's numbers and arrays, and ranges, as the plain values that a design holds."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value
