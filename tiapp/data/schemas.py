"""Logs as tidy tables: agents, phases, choices, trials, states and spikes."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd

from tiapp.design import Series
from tiapp.design.schema import Record
from tiapp.engine import Simulation
from tiapp.engine.cancellation import Cancel
from tiapp.engine.cohort import Block
from tiapp.engine.plan import phase_names
from tiapp.engine.scoring import is_correct
from tiapp.engine.stacks import premises_solved, stack_texts
from tiapp.models.base import Column

Columns = dict[str, Any]

# Each table, and the level of recording from which it is written.
TABLES: dict[str, Record] = {
    "agents": "agents",
    "phases": "agents",
    "choices": "choices",
    "trials": "trials",
    "states": "states",
    "spikes": "states",
}


def words(codes: np.ndarray, labels: Sequence[str]) -> pd.Categorical:
    """The label of each code; -1 is an empty cell."""
    return pd.Categorical.from_codes(codes, list(labels), validate=False)


def whole(values: np.ndarray, undefined: np.ndarray) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(np.ascontiguousarray(values), undefined)


def trial_columns(rows: np.ndarray, series: Series, phases: Sequence[str]) -> Columns:
    """The columns that every trials.csv has, from rows of `tiapp.engine.run_state.TRIAL`."""
    boards = _Boards(rows, series)
    answer, rewarded = rows["answer"], rows["rewarded"]
    choice = boards.item_at(rows["position"])
    distance = series.distances(boards.distinct).astype(np.int8)[boards.index]
    positions = boards.positions()
    return {
        "agent": rows["agent"],
        "trial": rows["trial"],
        "phase": words(rows["phase"], phases),
        **boards.item_columns(boards.index),
        **{f"position_{k + 1}": whole(positions[k], positions[k] == 0) for k in range(3)},
        "choice": words(choice, series.names),
        "correct": whole(is_correct(choice, answer).view(np.int8), answer < 0),
        "rewarded": whole(rewarded, rewarded < 0),
        "distance": whole(distance, distance == 0),
        "has_end_item": series.have_end_item(boards.distinct).view(np.int8)[boards.index],
        "forced": rows["forced"],
        "intended": words(boards.item_at(rows["intended"]), series.names),
        "correction": rows["correction"],
    }


def choice_columns(rows: np.ndarray, series: Series, phases: Sequence[str]) -> Columns:
    """How often each agent freely chose each item, by phase and board; corrections left out."""
    rows = rows[(rows["forced"] == 0) & (rows["correction"] == 0)]
    boards = _Boards(rows, series)
    # Boards that differ only in where their items stood count as one.
    _, first, same = np.unique(boards.ordered, axis=0, return_index=True, return_inverse=True)
    lowest = int(rows["agent"].min()) if len(rows) else 0
    parts = (
        rows["agent"] - lowest,
        rows["phase"],
        same.ravel()[boards.index],
        boards.item_at(rows["position"]),
    )
    shape = [int(part.max(initial=0)) + 1 for part in parts]
    keys, counts = np.unique(np.ravel_multi_index(parts, shape), return_counts=True)
    agent, phase, board, choice = np.unravel_index(keys, shape)
    return {
        "agent": agent + lowest,
        "phase": words(phase, phases),
        **boards.item_columns(first[board]),
        "choice": words(choice, series.names),
        "count": counts,
    }


def _summed(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """Two tables of one agent's choices as one, in the order of `choice_columns`."""
    both = pd.concat([earlier, later], ignore_index=True)
    keys = np.zeros(len(both), np.int64)
    for name in ("phase", "item_1", "item_2", "item_3", "choice"):
        keys = keys * (len(both[name].cat.categories) + 1) + both[name].array.codes + 1
    _, first, same = np.unique(keys, return_index=True, return_inverse=True)
    counts = np.bincount(same, both["count"]).astype(np.int64)
    return both.take(first).reset_index(drop=True).assign(count=counts)


class _Boards:
    """The few distinct boards among many trials, so that each is worked out once."""

    def __init__(self, rows: np.ndarray, series: Series) -> None:
        self._shown, self._names = rows["board"], series.names
        left, middle, right = self._shown.T.astype(np.int32)
        self.index, keys = pd.factorize((left << 16) | (middle << 8) | (right + 1))
        self.distinct = np.column_stack([keys >> 16, (keys >> 8) & 255, (keys & 255) - 1])
        self._order = np.argsort(self.distinct % 256, axis=1, kind="stable")  # -1 goes last
        self.ordered = np.take_along_axis(self.distinct, self._order, axis=1)

    def item_at(self, position: np.ndarray) -> np.ndarray:
        return self.distinct.astype(np.int8).ravel()[self.index * 3 + position]

    def item_columns(self, index: np.ndarray) -> Columns:
        items = self.ordered.astype(np.int8).T
        return {f"item_{k + 1}": words(items[k][index], self._names) for k in range(3)}

    def positions(self) -> list[np.ndarray]:
        """Where item_1, item_2 and item_3 stood, from 1 on the left; 0 for none."""
        places = np.where(self.ordered < 0, 0, self._order + 1).astype(np.int8)
        return [column[self.index] for column in places.T]


class Tables:
    """Makes a simulation's tables. Every block gives the same columns, whichever its model."""

    def __init__(self, simulation: Simulation, without: Collection[str] = ()) -> None:
        self._simulation, design = simulation, simulation.design
        self._series, self._phases = design.series, phase_names(design)
        models, levels = simulation.models, get_args(Record)
        self.names = [
            name
            for name, level in TABLES.items()
            if levels.index(level) <= levels.index(design.cohort.record)
            and name not in without
            and (name != "spikes" or any(model.has_raster for model in models))
        ]
        self._ruled = any(model.has_rules for model in models)
        self._faults = list(dict.fromkeys(fault for model in models for fault in model.faults))
        self._columns = {column.name: column for model in models for column in model.columns}
        self._variables = list(dict.fromkeys(v.name for model in models for v in model.variables))
        settings = [{"model": c.model.name} | c.values | c.phase_settings for c in simulation.cells]
        keys = dict.fromkeys(key for cell in settings for key in cell)
        self._settings = {key: _setting([cell.get(key) for cell in settings]) for key in keys}

    def run(self, span: range, cancel: Cancel = None) -> Iterator[dict[str, pd.DataFrame]]:
        """Run these agents, and yield their tables in parts.

        A long agent takes several parts, and only the last has rows in `agents` and `choices`.
        """
        earlier = None  # the choices of an agent that has not finished
        for block in self._simulation.run(span, cancel):
            frames = self._of(block)
            if earlier is not None:
                frames["choices"], earlier = _summed(earlier, frames["choices"]), None
            if "choices" in frames and not len(block.log.agents):
                earlier, frames["choices"] = frames["choices"], frames["choices"][:0].copy()
            yield frames

    def _of(self, block: Block) -> dict[str, pd.DataFrame]:
        makers = {
            "agents": self._agents,
            "phases": self._phase_ends,
            "choices": lambda block: choice_columns(block.log.trials, self._series, self._phases),
            "trials": self._trials,
            "states": self._states,
            "spikes": lambda block: dict(
                zip(("agent", "trial", "step", "neuron"), block.spikes.T, strict=True)
            ),
        }
        return {name: pd.DataFrame(makers[name](block), copy=False) for name in self.names}

    def _agents(self, block: Block) -> Columns:
        rows = block.log.agents
        cell = self._simulation.cell_of(rows["agent"])
        results = {
            "passed": ((rows["failed_phase"] < 0) & (rows["fault"] < 0)).view(np.int8),
            "failed_phase": words(rows["failed_phase"], self._phases),
            "trials": rows["trials"],
            "errors": rows["errors"],
            "last_error": whole(rows["last_error"], rows["last_error"] == 0),
            **self._stacks(block.log.agent_rules, len(rows)),
        }
        if self._faults:
            codes = np.array([*map(self._faults.index, block.model.faults), -1])
            results["fault"] = words(codes[rows["fault"]], self._faults)
        return {
            "agent": rows["agent"],
            "seed": np.full(len(rows), self._simulation.design.cohort.seed),
            **{
                key: values.take(cell)
                for key, values in self._settings.items()
                if key not in results
            },
            **results,
        }

    def _phase_ends(self, block: Block) -> Columns:
        rows = block.log.phases
        return {
            "agent": rows["agent"],
            "phase": words(rows["phase"], self._phases),
            **{key: rows[key] for key in ("last_trial", "trials", "errors")},
            "passed": whole(rows["met"], rows["met"] < 0),
            **self._stacks(block.log.phase_rules, len(rows)),
        }

    def _stacks(self, rules: np.ndarray, count: int) -> Columns:
        if not self._ruled:
            return {}
        if not len(rules):
            nothing = np.full(count, -1, np.int8)
            return {"stack": words(nothing, []), "solved": whole(nothing, nothing < 0)}
        solved = np.asarray(premises_solved(rules, self._series.premises).all(axis=1))
        return {
            "stack": words(*stack_texts(rules, self._series.names)),
            "solved": whole(solved.view(np.int8), np.zeros(count, bool)),
        }

    def _trials(self, block: Block) -> Columns:
        log = block.log
        own = {c.name: (c, log.reports[:, k]) for k, c in enumerate(block.model.columns)}
        blank = np.full(len(log.trials), np.nan)
        return trial_columns(log.trials, self._series, self._phases) | {
            name: self._reported(*own.get(name, (column, blank)))
            for name, column in self._columns.items()
        }

    def _reported(self, column: Column, values: np.ndarray) -> Any:
        if column.kind == "number":
            return values
        codes = np.where(np.isnan(values), -1, values).astype(np.int8)
        return words(codes, self._series.names if column.kind == "item" else column.words)

    def _states(self, block: Block) -> Columns:
        log, variables = block.log, block.model.variables
        defined = ~np.isnan(log.observed)
        row, variable, item = np.nonzero(defined)
        codes = np.array([self._variables.index(each.name) for each in variables], np.int8)
        per_item = np.array([each.per_item for each in variables], bool)
        return {
            "agent": log.trials["agent"][row],
            "trial": log.trials["trial"][row],
            "variable": words(codes[variable], self._variables),
            "item": words(np.where(per_item[variable], item, -1), self._series.names),
            "value": log.observed[defined],
        }


def _setting(values: list[Any]) -> Any:
    """One setting's value in each cell (None where a model lacks it), as a column."""
    kinds = {type(value) for value in values} - {type(None)}
    if str in kinds:
        texts = [None if value is None else str(value) for value in values]
        return pd.Categorical(texts, [text for text in dict.fromkeys(texts) if text is not None])
    if float in kinds:
        return np.array(values, float)
    return pd.array([None if value is None else int(value) for value in values], "Int64")
