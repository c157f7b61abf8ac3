"""One model fitted to every subject: alone, as a group, and then run freely."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tiapp.analysis.fitting.candidates import Candidate
from tiapp.analysis.fitting.checks import Levels, check
from tiapp.analysis.fitting.climbing import climb, slopes, undetermined
from tiapp.analysis.fitting.hierarchy import fit_group
from tiapp.analysis.fitting.likelihood import Effort, Likelihood
from tiapp.analysis.fitting.matching import matched
from tiapp.analysis.fitting.population import Population
from tiapp.analysis.fitting.search import search
from tiapp.models.base.habits import LAPSE

_TOGETHER = 40_000  # trials of the subjects that are searched at once
_EDGE = 1e-4  # a point so near the end of a line is at its bound
_STEEP = 10  # the slope of a typical trial's log likelihood along a line
_LAPSES = (0.0, 0.003, 0.01, 0.03, 0.1)
_ALIKE = 0.9999  # parameters whose effects on the trials correlate so well cannot be separated


@dataclass(frozen=True, eq=False)
class ModelFit:
    """Arrays are by subject, and then by free parameter. Points are on the parameters' lines."""

    candidate: Candidate
    method: str
    description: str
    effort: Effort
    is_all_or_none: bool
    points: np.ndarray  # the most likely
    log_likelihood: np.ndarray
    undetermined: np.ndarray
    confounded: np.ndarray  # [subject, parameter, parameter]: a change in one can undo the other
    held_out: np.ndarray
    evidence: np.ndarray
    effective: np.ndarray  # how many independent draws the posterior rests on
    matched: np.ndarray | None  # points to run freely, if the most likely ones do that badly
    draws: np.ndarray  # [subject, draw, parameter]
    populations: dict[str, Population]  # by group
    predictions: np.ndarray = field(repr=False)  # [of the choice or of the answer, scored trial]
    checks: pd.DataFrame = field(repr=False)
    unreached: float  # the share of the checks' trials that faults cut off

    @property
    def at_bound(self) -> np.ndarray:
        """A lapse rate of 0 is no lapsing, and not a bound that got in the way."""
        free = self.candidate.free
        ranged = np.array([each.bounds is not None for each in free], bool)
        none = np.array(
            [each.parameter == LAPSE and each.at(np.zeros(())) == 0 for each in free], bool
        )
        ends = (self.points < _EDGE) & ~none | (self.points > 1 - _EDGE)
        return ends & ranged & ~self.undetermined


def most_likely(likelihood: Likelihood, advance: Callable[[float], None]) -> np.ndarray:
    """[subject, parameter]. `advance` is told each share of the subjects as it is done."""
    parts = []
    for who in _batches(likelihood):
        parts.append(_with_needed_lapse(likelihood, who, search(likelihood, who)))
        advance(len(who) / len(likelihood.choices))
    return np.concatenate(parts)


def information_at(likelihood: Likelihood, points: np.ndarray) -> np.ndarray:
    """[subject, parameter, parameter]: how sharply each likelihood is curved at its point.

    Where it has jumps, a very steep slope is a ripple, and says nothing of the peak's width.
    """
    found = np.concatenate([slopes(likelihood, w, points[w])[2] for w in _batches(likelihood)])
    gentle = np.diagonal(found, 0, 1, 2) < _STEEP**2 * likelihood.choices.counts[:, None]
    gentle[:, likelihood.candidate.own :] = True
    if not gentle.all() and likelihood.has_jumps:
        found *= gentle[:, :, None] * gentle[:, None, :]
    return found


def fit_model(likelihood: Likelihood, levels: Levels, advance: Callable[[float], None]) -> ModelFit:
    """`advance` is told each share of the work as it is done."""
    choices, everyone = likelihood.choices, np.arange(len(likelihood.choices))
    points = most_likely(likelihood, lambda share: advance(0.5 * share))
    information = information_at(likelihood, points)
    members = pd.Series(everyone).groupby(np.array(choices.groups), sort=False).indices
    groups = {}
    for group, who in members.items():
        groups[str(group)] = fit_group(likelihood, who, points[who], information[who])
        advance(0.4 * len(who) / len(choices))
    order = np.argsort(np.concatenate(list(members.values())))
    draws, held_out, evidence, effective, likeliest = (
        np.concatenate([getattr(each, name) for each in groups.values()])[order]
        for name in ("draws", "held_out", "evidence", "effective", "likeliest")
    )
    points = _improved(likelihood, points, likeliest)
    predictions = likelihood.predictions(points)
    fitted = ModelFit(
        likelihood.candidate,
        likelihood.method,
        likelihood.describe(),
        likelihood.effort,
        likelihood.is_all_or_none,
        points,
        np.bincount(choices.subject[choices.scored], np.log(predictions[0])),
        undetermined(likelihood, everyone, points),
        _confounded(information),
        held_out,
        evidence,
        effective,
        matched(likelihood, points),
        draws,
        {group: each.population for group, each in groups.items()},
        predictions,
        *check(likelihood, levels, draws),
    )
    advance(0.1)
    return fitted


def _improved(likelihood: Likelihood, points: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """A draw of the group fit may have found a peak that the search missed."""
    who = np.arange(len(points))
    for index, each in enumerate(likelihood.candidate.free):
        drawn[:, index] = each.snapped(drawn[:, index])
    before, after = likelihood.at_each(who, np.stack([points, drawn], axis=1), final=True).T
    if (better := after > before + 1e-3).any():
        points[better] = drawn[better]
        if not likelihood.hidden:
            points[better] = climb(likelihood, who[better], drawn[better, None])[0][:, 0]
    return points


def _with_needed_lapse(likelihood: Likelihood, who: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The points, with a lapse of 0 raised where the final particles do better with one.

    The search's particles may by luck foresee every choice. With no lapse, the final ones could
    then give a choice no chance at all, and that one trial would decide the comparison.
    """
    free = [each.parameter for each in likelihood.candidate.free]
    if likelihood.method != "particle filter" or LAPSE not in free:
        return points
    lapse = free.index(LAPSE)
    if (none := points[:, lapse] == 0).any():
        tried = np.repeat(points[none, None], len(_LAPSES), axis=1)
        tried[:, :, lapse] = [likelihood.candidate.free[lapse].unit(each) for each in _LAPSES]
        best = likelihood.at_each(who[none], tried, final=True).argmax(axis=1)
        points[none] = tried[np.arange(len(tried)), best]
    return points


def _confounded(information: np.ndarray) -> np.ndarray:
    sizes = np.sqrt(np.diagonal(information, axis1=1, axis2=2))
    return np.triu(np.abs(information) > _ALIKE * sizes[:, :, None] * sizes[:, None, :], 1)


def _batches(likelihood: Likelihood) -> list[np.ndarray]:
    choices = likelihood.choices
    size = max(1, min(_TOGETHER, 20 * likelihood.effort.chunk) // int(choices.counts.max()))
    return np.array_split(np.arange(len(choices)), -(-len(choices) // size))
