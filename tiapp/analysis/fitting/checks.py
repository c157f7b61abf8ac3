"""Posterior predictive checks: a fitted model chooses for itself, beside the subjects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.likelihood import SEED, Likelihood
from tiapp.data.importing.trials import under_orders
from tiapp.design import Series
from tiapp.engine.scoring import taken_items

EFFECTS = {"learning": "learning", "distance": "distance", "serial-position": "serial position"}
COLUMNS = ["model", "effect", "level", "observed", "simulated", "low", "high", "missed"]
_BLOCKS = 8
FALSE_ALARMS = 0.01  # the chance that the true model misses some level
LEAST_MISS = 3.0  # in points of percent


@dataclass(frozen=True, eq=False)
class Levels:
    """The levels of the effects, and how often the subjects were right at each."""

    names: list[tuple[str, str]]  # of the effect, and of the level
    cells: np.ndarray  # [trial]: a number for its combination of levels
    members: np.ndarray  # [cell, level]: whether the cell's trials count towards the level
    trials: np.ndarray
    observed: np.ndarray


def levels_of(choices: Choices) -> Levels:
    rows = choices.rows
    orders, begins = choices.trials.orders, choices.begins
    distance = under_orders(Series.distances, orders, rows["series"], rows["board"])
    rank = np.array([series.ranks for series in orders])[rows["series"], rows["answer"]]
    position = (1 + rank) * choices.trials.are_premises
    trial = np.arange(len(rows)) - np.flatnonzero(begins)[np.cumsum(begins) - 1]  # of its list
    width = -(-(trial.max() + 1) // _BLOCKS)
    block = (1 + trial // width) * choices.in_order
    labels = (
        lambda k: f"{(k - 1) * width + 1}–{min(k * width, trial.max() + 1)}",
        str,
        lambda k: f"{k}–{k + 1}",
    )
    names: list[tuple[str, str]] = []
    of_trial = np.full((len(EFFECTS), len(rows)), -1)
    for effect, label, level, out in zip(
        EFFECTS, labels, (block, distance, position), of_trial, strict=True
    ):
        kept = choices.judged & (level > 0)
        distinct, index = np.unique(level[kept], return_inverse=True)
        out[kept] = len(names) + index
        names += [(effect, label(k)) for k in distinct]
    keys = np.ravel_multi_index(tuple(of_trial + 1), (len(names) + 1,) * len(EFFECTS))
    _, first, cells = np.unique(keys, return_index=True, return_inverse=True)
    members = (of_trial[:, first, None] == np.arange(len(names))).any(axis=0)
    trials, right = _tally(rows, cells, (1, len(first)))[:, 0] @ members
    return Levels(names, cells, members, trials, 100 * right / trials)


def check(likelihood: Likelihood, levels: Levels, draws: np.ndarray) -> tuple[pd.DataFrame, float]:
    """The checks, and the share of their trials that a fault kept the model from reaching.

    `draws[subject, draw]` are from the posterior. Each replicate runs every subject once.
    """
    choices, count = likelihood.choices, likelihood.effort.replicates
    who, shape = np.tile(np.arange(len(choices)), count), (count, len(levels.members))
    points = draws[:, :count].transpose(1, 0, 2).reshape(len(who), -1)
    before, offsets = choices.starts[who] - 1, np.repeat(np.arange(count), len(choices)) * shape[1]

    def tally(rows: np.ndarray) -> np.ndarray:
        run = rows["agent"] - 1
        return _tally(rows, levels.cells[before[run] + rows["trial"]] + offsets[run], shape)

    tallies = np.sum(list(likelihood.simulate(who, points, SEED + 2, tally)), axis=0)
    trials, right = tallies @ levels.members
    shares = pd.DataFrame(100 * right / np.where(trials, trials, np.nan))
    mean = shares.mean().to_numpy()
    # A few replicates can understate the spread, which is at least that of independent choices.
    steadied = (mean * levels.trials + 100) / (levels.trials + 2)
    spread = np.fmax(shares.std().to_numpy(), np.sqrt(steadied * (100 - steadied) / levels.trials))
    allowed = np.fmax(-ndtri(FALSE_ALARMS / 2 / max(len(mean), 1)) * spread, LEAST_MISS)
    table = pd.DataFrame(levels.names, columns=["effect", "level"]).assign(
        model=likelihood.candidate.name,
        observed=levels.observed,
        simulated=mean,
        low=np.clip(mean - 1.96 * spread, 0, 100),
        high=np.clip(mean + 1.96 * spread, 0, 100),
        missed=1 - (np.abs(levels.observed - mean) <= allowed),
    )
    return table[COLUMNS], 1 - tallies[0].sum() / (count * choices.counts.sum())


def _tally(rows: np.ndarray, cells: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """[trials or right answers, replicate, cell]. Each row's cell counts on through replicates."""
    right, size = taken_items(rows) == rows["answer"], shape[0] * shape[1]
    counts = np.bincount(2 * cells + right, minlength=2 * size).reshape(*shape, 2)
    return np.array([counts.sum(axis=2), counts[..., 1]])
