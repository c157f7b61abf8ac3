"""Studies drawn from the pools: how often each model comes first, and how sure that figure is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tiapp.analysis.fitting.selection import exceedance, frequencies, protected
from tiapp.analysis.fitting.wording import CLEAR
from tiapp.analysis.planning.evidence import Pool

STUDIES = 500
_SWEEPS = 1000  # of sampling each study's exceedance
_Z = 1.96


def power_of(
    true: str, pools: Sequence[Pool], subjects: int, random: np.random.Generator
) -> dict[str, Any]:
    """A row of power.csv, for studies with so many subjects from each group's pool."""
    names = pools[0].names
    members = [_samples(pool.size, STUDIES, subjects, random) for pool in pools]
    first, clear = _leaders(pools, members, random)
    right = first == names.index(true)
    # The pool is worth at least as many independent studies as it could fill without reuse.
    worth = 1 / (subjects / min(pool.size for pool in pools) + 1 / STUDIES)
    low, high = _wilson(right.mean(), worth)
    return {
        "power": right.mean(),
        "low": low,
        "high": high,
        "clearly_right": (right & clear).mean(),
        "clearly_wrong": (~right & clear).mean(),
        "mistaken_for": "" if right.all() else names[np.bincount(first[~right]).argmax()],
    }


def _leaders(
    pools: Sequence[Pool], members: Sequence[np.ndarray], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each study's first model, as a fit ranks them, and whether it is clear. Lots settle ties."""
    groups = [np.concatenate(p.evidence)[own] for p, own in zip(pools, members, strict=True)]
    evidence = np.concatenate(groups, axis=1)
    frequency, counts, risk = frequencies(evidence)
    keys = [random.random(counts.shape), evidence.sum(axis=1).round(6), frequency.round(3)]
    first, models = np.lexsort(keys)[:, -1], counts.shape[1]
    hopeful = protected(np.ones(len(risk)), risk, models) >= CLEAR  # the rest need no sampling
    chances = np.zeros(counts.shape)
    chances[hopeful] = exceedance(evidence[hopeful], counts[hopeful], _SWEEPS)
    return first, protected(chances[np.arange(len(first)), first], risk, models) >= CLEAR


def _samples(size: int, studies: int, subjects: int, random: np.random.Generator) -> np.ndarray:
    """[study, subject]. No study has a subject twice."""
    return np.array([random.choice(size, subjects, replace=False) for _ in range(studies)])


def _wilson(share: float, count: float) -> tuple[float, float]:
    extra = _Z**2 / count
    half = np.sqrt(extra * share * (1 - share) + extra**2 / 4)
    low, high = (share + extra / 2 + np.array([-half, half])) / (1 + extra)
    return max(0.0, round(low, 3)), min(1.0, round(high, 3))
