"""The jobs that `import tiapp` offers."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tiapp.data.importing import Files, read_trials
from tiapp.data.importing.api import import_trials
from tiapp.data.results import Results, simulate
from tiapp.design import (
    Design,
    agent_design,
    load_design,
    parse_design,
    preset_names,
    save_design,
    with_cohort,
    with_model,
    with_settings,
)
from tiapp.design.schema import Record
from tiapp.engine import Session
from tiapp.errors import UserError
from tiapp.models import add_model, get_model, load_model, model_names
from tiapp.models.base import Column, Explanation, Parameter, Subject, Variable, edit, view

if TYPE_CHECKING:
    from tiapp.analysis.fitting import Fits, Recovery
    from tiapp.reproductions import Report

__all__ = [
    "Column",
    "Explanation",
    "Parameter",
    "Subject",
    "Variable",
    "add_model",
    "edit",
    "export",
    "fit",
    "import_trials",
    "inspect",
    "list_models",
    "list_presets",
    "load_design",
    "load_model",
    "parse_design",
    "recover",
    "reproduce",
    "run",
    "save_design",
    "scoreboard",
    "view",
]

Source = Design | str | Path


def prepare(
    design: Source,
    *,
    agents: int | None = None,
    seed: int | None = None,
    model: str | None = None,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    record: Record | None = None,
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


def run(design: Source, *, jobs: int | None = None, **options: Any) -> Results:
    """Run a cohort and return its tables: `.agents`, `.phases`, `.choices`, `.trials` and more.

    The options are those of `tiapp run`: `agents`, `seed`, `model`, `record`,
    `set={"tau": 0.1}` and `sweep={"delta": [0.01, 0.02]}`.
    """
    return simulate(prepare(design, **options), jobs)


def export(
    design: Source,
    out: str | Path,
    *,
    jobs: int | None = None,
    overwrite: bool = False,
    resume: bool = False,
    separator: str = ",",
    bom: bool = False,
    scheduler: str | None = None,
    **options: Any,
) -> Path:
    """Stream a cohort to the folder `out`, as `tiapp run` does. The options are those of `run`."""
    from tiapp.data import export as exporting

    exporting.export(
        prepare(design, **options),
        Path(out),
        jobs=jobs,
        overwrite=overwrite,
        resume=resume,
        dialect=exporting.Dialect(separator, bom),
        scheduler=scheduler,
        inputs=[] if isinstance(design, Design) else [Path(design).expanduser()],
    )
    return Path(out)


def inspect(design: Source, *, agent: int = 1, **options: Any) -> Session:
    """One agent of a cohort, to step through: `.frame(trial)` is its state after any trial."""
    return Session(agent_design(prepare(design, **options), agent))


def fit(
    trials: pd.DataFrame | Files,
    models: Sequence[str] | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = None,
) -> "Fits":
    """Fit models to each subject of a trials table or file, holding any parameters in `set`.

    The result has the tables `.fits`, `.comparison`, `.predictions` and `.stacks`, and `.notes`.
    """
    from tiapp.analysis import fitting  # scipy is slow to import

    return fitting.fit(read_trials(trials), models, settings=set, jobs=jobs)


def recover(
    trials: pd.DataFrame | Files,
    models: Sequence[str] | None = None,
    *,
    subjects: int = 20,
    seed: int = 1,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = None,
) -> "Recovery":
    """Simulate each model on these trials' boards and fit them all: `.parameters`, `.confusion`."""
    from tiapp.analysis import fitting

    return fitting.recover(
        read_trials(trials), models, subjects=subjects, seed=seed, settings=set, jobs=jobs
    )


def reproduce(name: str | None = None, **options: Any) -> "Report":
    """Published figures beside ours, computed afresh: see `.table`, `.sections` and `.save`.

    `name` is a paper or one reproduction, as `tiapp list` gives them. The options are `seed`,
    `jobs`, `progress` and `cancel`.
    """
    from tiapp.reproductions import reproduce  # scipy is slow to import

    return reproduce(name, **options)


def scoreboard(models: Sequence[str] | None = None, **options: Any) -> pd.DataFrame:
    """Each model's effect size on each phenomenon. The options are `agents`, `seed` and `jobs`."""
    from tiapp.analysis.scoreboard import scoreboard

    return scoreboard(models, **options).table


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


def _plain(value: Any) -> Any:
    """numpy's numbers and arrays, and ranges, as the plain values that a design holds."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value
