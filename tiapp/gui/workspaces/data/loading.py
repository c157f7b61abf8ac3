"""The work behind the import page. It is imported and run off the GUI thread."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from tiapp.data.importing import Imported, Recipe, Sheet
from tiapp.data.importing.convert import begin, finish
from tiapp.data.importing.files.sheet import sheet_from_text
from tiapp.data.results import simulate
from tiapp.data.writing import csv_bytes
from tiapp.design import parse_design
from tiapp.errors import UserError
from tiapp.models import get_model, model_names

EXAMPLE_MODEL = "rl-elo"
_EXAMPLE = {
    "series": "A > B > C > D > E",
    "model": {"name": EXAMPLE_MODEL},
    "cohort": {"agents": 12},
    "phases": [
        {"name": "training", "sets": "premises", "trials": 160},
        {"name": "pair test", "sets": "pairs", "trials": 80, "feedback": "none"},
        {"name": "triad test", "sets": "triads", "trials": 60, "feedback": "none"},
    ],
}
_MOST_VALUES = 40  # a column with more is no use for choosing rows


@dataclass(frozen=True, eq=False)
class FileReading:
    """A sheet under one recipe: its trials, or the problem that stands in their way."""

    source: Sheet  # with every file of a pool
    sheet: Sheet  # without those that the recipe skips
    recipe: Recipe
    columns: dict[str, str]
    kinds: dict[str, list[str]]  # the values of each column that has only a few
    imported: Imported | None = None
    reasons: np.ndarray | None = None  # for each row: its index in `left_out`, or -1
    problem: UserError | None = None
    refusals: dict[str, str] = field(default_factory=dict)  # as in `Study`


def read(source: Sheet, recipe: Recipe, kinds: dict[str, list[str]] | None = None) -> FileReading:
    kinds = _kinds(source) if kinds is None else kinds
    given = {key: name for key, name in recipe.columns.items() if name}
    try:
        state = begin(source, recipe)
    except UserError as error:  # no file is left
        nothing = replace(source.take(np.zeros(0, int)), pooled={})
        return FileReading(source, nothing, recipe, given, kinds, problem=error)
    sheet = state.sheet
    try:
        imported = finish(state, source)
    except UserError as error:
        columns = given | state.columns
        return FileReading(
            source, sheet, recipe, columns, kinds, problem=error.with_traceback(None)
        )
    reasons = np.full(len(sheet), -1, np.int16)
    for index, group in enumerate(imported.left_out):
        reasons[group.rows] = index
    trials, refusals = imported.trials, {}
    _ = trials.table, trials.feedback, imported.by_phase, imported.orders  # fills their caches
    for name in sorted(model_names(), key=lambda name: get_model(name).pretrained):
        try:
            trials.design(name)
            refusals[name] = ""
        except UserError as error:
            refusals[name] = str(error)
    return FileReading(
        source, sheet, recipe, imported.columns, kinds, imported, reasons, None, refusals
    )


def _kinds(sheet: Sheet) -> dict[str, list[str]]:
    sample = sheet.sample(2000)
    few = (name for name in sheet.columns if len(sample.coded(name).values) <= _MOST_VALUES)
    found = {name: sheet.distinct(name) for name in few}
    return {name: values for name, values in found.items() if 1 < len(values) <= _MOST_VALUES}


def example() -> Sheet:
    """Simulated subjects, laid out as a laboratory might write them."""
    trials = simulate(parse_design(_EXAMPLE), jobs=1).trials
    shown = np.full((len(trials), 4), "", object)
    for k in (1, 2, 3):
        places = trials[f"position_{k}"].fillna(4).to_numpy(int) - 1
        shown[np.arange(len(trials)), places] = trials[f"item_{k}"].astype(object).fillna("")
    table = pd.DataFrame(
        {
            "participant": [f"simulated-{agent:02}" for agent in trials["agent"]],
            "stage": trials["phase"],
            "trial_no": trials["trial"],
            "stimuli": ["|".join(filter(None, board)) for board in shown],
            "response": trials["choice"],
            "accuracy": trials["correct"],
            "reward": trials["rewarded"],
        }
    )
    return sheet_from_text(csv_bytes(table).decode(), Path("simulated-example.csv"))
