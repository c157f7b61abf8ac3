"""The columns of trials.csv and choices.csv, from the rows of a log."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tiapp.design import Design, Series
from tiapp.design.notes import has_amounts
from tiapp.engine.scoring import is_correct

Columns = dict[str, Any]


def words(codes: np.ndarray, labels: Sequence[str]) -> pd.Categorical:
    """The label of each code; -1 is an empty cell."""
    return pd.Categorical.from_codes(codes, list(labels), validate=False)


def whole(values: np.ndarray, undefined: np.ndarray) -> pd.arrays.IntegerArray:
    """Whole numbers, with an empty cell wherever they are `undefined`."""
    return pd.arrays.IntegerArray(np.ascontiguousarray(values), undefined)


def extra_columns(designs: Sequence[Design]) -> set[str]:
    """Which of `session`, `list`, `amount` and `series` say something about these designs' trials.

    None of the designs has groups: give each group's.
    """
    phases = [phase for design in designs for phase in design.phases]
    wanted = {
        "session": any(d.sessions > 1 for d in designs) or any(p.sessions for p in phases),
        "list": any(phase.new_list for phase in phases),
        "amount": any(map(has_amounts, designs)),
        "series": any(design.shuffle_items for design in designs)
        or len({series.text for d in designs for series in (d.series, *d.phase_series)}) > 1,
    }
    return {name for name, needed in wanted.items() if needed}


def trial_columns(
    rows: np.ndarray, series: Sequence[Series], phases: Sequence[str], extra: Collection[str] = ()
) -> Columns:
    """The columns of trials.csv, from rows of `tiapp.engine.run_state.TRIAL`.

    `series` are the orders that the rows' `series` index, and `extra` is as from `extra_columns`.
    """
    boards, names = _Boards(rows, series), series[0].names
    answer, rewarded = rows["answer"], rows["rewarded"]
    choice = boards.item_at(rows["position"])
    distance, positions = boards.distances[boards.index], boards.positions()
    columns = {
        "agent": rows["agent"],
        "trial": rows["trial"],
        "phase": words(rows["phase"], phases),
        **boards.item_columns(boards.index),
        **{f"position_{k + 1}": whole(positions[k], positions[k] == 0) for k in range(3)},
        "choice": words(choice, names),
        "correct": whole(is_correct(choice, answer).view(np.int8), answer < 0),
        "rewarded": whole(rewarded, rewarded < 0),
        "distance": whole(distance, distance == 0),
        "has_end_item": boards.have_end_item[boards.index],
        "forced": rows["forced"],
        "intended": words(boards.item_at(rows["intended"]), names),
        "correction": rows["correction"],
    }
    columns |= {name: rows[name] for name in ("session", "list") if name in extra}
    if "amount" in extra:
        columns["amount"] = np.where(rewarded < 0, np.nan, rows["amount"] * rewarded)
    return columns | (boards.order_columns(boards.index) if "series" in extra else {})


def choice_columns(
    rows: np.ndarray, series: Sequence[Series], phases: Sequence[str], extra: Collection[str] = ()
) -> Columns:
    """How often each agent freely chose each item, by phase and board; corrections left out."""
    rows = rows[(rows["forced"] == 0) & (rows["correction"] == 0)]
    boards = _Boards(rows, series)
    # Boards that differ only in where their items stood count as one.
    kinds = np.column_stack([boards.ordered, boards.series])
    _, first, same = np.unique(kinds, axis=0, return_index=True, return_inverse=True)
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
        "choice": words(choice, series[0].names),
        "count": counts,
        **(boards.order_columns(first[board]) if "series" in extra else {}),
    }


def summed_choices(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """Two tables of one agent's choices as one, in the order of `choice_columns`."""
    both = pd.concat([earlier, later], ignore_index=True)
    keys = np.zeros(len(both), np.int64)
    for name in ("phase", "item_1", "item_2", "item_3", "choice"):
        keys = keys * (len(both[name].cat.categories) + 1) + both[name].array.codes + 1
    if "series" in both:
        keys = keys * len(both) + pd.factorize(both["series"])[0]
    _, first, same = np.unique(keys, return_index=True, return_inverse=True)
    counts = np.bincount(same, both["count"]).astype(np.int64)
    return both.take(first).reset_index(drop=True).assign(count=counts)


class _Boards:
    """The few distinct boards among many trials, so that each is worked out once.

    A board counts afresh under each order, and `ordered` has its best item first under that order.
    """

    def __init__(self, rows: np.ndarray, series: Sequence[Series]) -> None:
        self._orders = series
        left, middle, right = rows["board"].T.astype(np.int32)
        keys = (left << 16) | (middle << 8) | (right + 1)
        if len(series) > 1:
            keys = keys | (rows["series"].astype(np.int64) << 24)
        self.index, keys = pd.factorize(keys)
        self.series = keys >> 24
        self.distinct = np.column_stack([(keys >> 16) & 255, (keys >> 8) & 255, (keys & 255) - 1])
        ranks = np.zeros(self.distinct.shape, np.int8)
        self.distances, self.have_end_item = np.zeros((2, len(keys)), np.int8)
        for number, own in pd.Series(self.series).groupby(self.series).indices.items():
            order, boards = series[number], self.distinct[own]
            ranks[own] = np.where(boards < 0, -1, order.ranks[boards])
            self.distances[own] = order.distances(boards)
            self.have_end_item[own] = order.have_end_item(boards)
        self._order = np.argsort(ranks.view(np.uint8), axis=1, kind="stable")  # -1 goes last
        self.ordered = np.take_along_axis(self.distinct, self._order, axis=1)
        self._ranks = np.take_along_axis(ranks, self._order, axis=1) + 1

    def item_at(self, position: np.ndarray) -> np.ndarray:
        return self.distinct.astype(np.int8).ravel()[self.index * 3 + position]

    def item_columns(self, index: np.ndarray) -> Columns:
        items = self.ordered.astype(np.int8).T
        return {f"item_{k + 1}": words(items[k][index], self._orders[0].names) for k in range(3)}

    def order_columns(self, index: np.ndarray) -> Columns:
        """The order in force, and where item_1, item_2 and item_3 stand in it, from 1."""
        numbers, texts = pd.factorize(pd.Index([order.text for order in self._orders]))
        ranks = [column[index] for column in self._ranks.T]
        return {"series": words(numbers[self.series][index], texts)} | {
            f"rank_{k}": whole(column, column == 0) for k, column in enumerate(ranks, 1)
        }

    def positions(self) -> list[np.ndarray]:
        """Where item_1, item_2 and item_3 stood, from 1 on the left; 0 for none."""
        places = np.where(self.ordered < 0, 0, self._order + 1).astype(np.int8)
        return [column[self.index] for column in places.T]
