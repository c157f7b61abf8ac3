"""People's runs as tables, in the form that a cohort's have."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tiapp.data.columns import extra_columns, trial_columns, words
from tiapp.design import Design, Series, group_designs
from tiapp.design.series import series_from_text
from tiapp.engine.run_state import TRIAL
from tiapp.participants.run import Run
from tiapp.participants.session import for_people

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally

DESIGN = "design.toml"
TRIALS, EXCLUDED, PARTICIPANTS, STIMULI = TABLES = (
    "trials.csv",
    "excluded.csv",
    "participants.csv",
    "stimuli.csv",
)
_PICTURE_COLUMNS = ("colour", "shape", "pattern", "nickname")


def tables_of(design: Design, runs: Sequence[Run], ended: bool) -> dict[str, pd.DataFrame]:
    """Each table by its file's name. A table of trials is left out if it would be empty."""
    tables = {PARTICIPANTS: _participants(design, runs, ended), STIMULI: _stimuli(runs)}
    for name, excluded in ((TRIALS, False), (EXCLUDED, True)):
        if own := [r for r in runs if len(r.trials) and bool(r.exclusion(ended)) == excluded]:
            tables[name] = trials_table(design, own)
    return tables


def trials_table(design: Design, runs: Sequence[Run]) -> pd.DataFrame:
    """The runs' trials, end to end. Each run numbers items, orders and phases in its own way."""
    designs = list(group_designs(for_people(design)).values())
    names = design.item_names
    phases = list(dict.fromkeys(phase.name for each in designs for phase in each.phases))
    texts = list(dict.fromkeys(order.text for run in runs for order in run.series))
    rows = np.frombuffer(bytearray().join(run.trials.tobytes() for run in runs), TRIAL)
    owner = np.repeat(np.arange(len(runs)), [len(run.trials) for run in runs])

    def renumber(field: str, common: Sequence[str], own: list[Sequence[str]]) -> None:
        numbers = {label: number for number, label in enumerate(common)}
        table = np.full((len(runs), max(map(len, own)) + 1), -1)  # the last column keeps -1
        for row, labels in zip(table, own, strict=True):
            row[: len(labels)] = [numbers[label] for label in labels]
        rows[field] = table[owner, rows[field].T].T

    for field in ("board", "answer"):
        renumber(field, names, [run.series[0].names for run in runs])
    renumber("phase", phases, [[phase.name for phase in run.design.phases] for run in runs])
    renumber("series", texts, [[order.text for order in run.series] for run in runs])
    orders = [_order(text, names) for text in texts]
    columns = trial_columns(rows, orders, phases, extra_columns(designs))
    columns["agent"] = words(owner, [run.name for run in runs])
    if groups := list(design.groups):
        columns["group"] = words(np.array([groups.index(r.group) for r in runs])[owner], groups)
    return pd.DataFrame(columns | {"latency": np.concatenate([run.latencies for run in runs])})


def tally_of(design: Design, runs: Sequence[Run]) -> "Tally":
    """The counts from which every plot is drawn."""
    from tiapp.analysis.effects import tally
    from tiapp.analysis.effects.cohorts import groups_that_begin_in_sessions

    runs = [run for run in runs if len(run.trials)]
    people = pd.DataFrame(
        {
            "agent": [run.name for run in runs],
            **({"group": [run.group for run in runs]} if design.groups else {}),
            "finished": [run.finished for run in runs],
            "passed": [not run.failed_phase for run in runs],
            "failed_phase": [run.failed_phase or None for run in runs],
        }
    )
    ends = [
        (run.name, run.design.phases[phase].name, trials, sessions, None if met < 0 else met)
        for run in runs
        for phase, trials, sessions, met in run.phase_ends
    ]
    phases = pd.DataFrame(ends, columns=["agent", "phase", "trials", "sessions", "passed"])
    phases = phases.astype({"phase": "category", "trials": int, "sessions": int, "passed": "Int8"})
    counted = tally(trials_table(design, runs), design.series, people, phases)
    return replace(counted, begin_in_sessions=groups_that_begin_in_sessions(design))


@lru_cache(maxsize=4096)
def _order(text: str, names: tuple[str, ...]) -> Series:
    """Kept, since a series works out its ranks and distances once."""
    return series_from_text(text, names)


def _participants(design: Design, runs: Sequence[Run], ended: bool) -> pd.DataFrame:
    columns: dict[str, list[object]] = {
        "agent": [run.name for run in runs],
        **({"group": [run.group for run in runs]} if design.groups else {}),
        "trials": [len(run.trials) for run in runs],
        "finished": [int(run.finished) for run in runs],
        "stopped": [int(run.stopped) for run in runs],
        "failed_phase": [run.failed_phase for run in runs],
        "excluded": [int(bool(run.exclusion(ended))) for run in runs],
        "excluded_because": [run.exclusion(ended) for run in runs],
        "answer": [run.answer or "" for run in runs],
    }
    return pd.DataFrame(columns)


def _stimuli(runs: Sequence[Run]) -> pd.DataFrame:
    rows = [
        (run.name, number, item, each.picture_of, *(getattr(each, k) for k in _PICTURE_COLUMNS))
        for run in runs
        for number, stimuli in enumerate(run.stimuli, 1)
        for item, each in zip(run.series[0].names, stimuli, strict=True)
    ]
    return pd.DataFrame(rows, columns=["agent", "list", "item", "picture_of", *_PICTURE_COLUMNS])
