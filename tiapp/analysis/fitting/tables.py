"""The tables of a fit. `who` numbers the subjects that a table covers."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.model_fit import ModelFit
from tiapp.analysis.fitting.selection import select
from tiapp.models.base.habits import HABITS

_SCORES = (
    "trials free_parameters log_likelihood aic bic chance_log_likelihood best at_bound method "
    "feedback"
)
_COMPARISON = (
    "model free_parameters log_likelihood aic bic delta_aic delta_bic best_by_aic best_by_bic "
    "held_out_log_likelihood frequency exceedance log_evidence checks_missed"
)
_INTERVAL = (0.025, 0.975)
_POPULATIONS = 2000  # draws of each
_SUBJECTS = ndtri((np.arange(40) + 0.5) / 40)  # evenly through a population, in spreads
_MOST_PAIRED = 8  # groups; with more, each is set against the first only


def criteria(
    results: Sequence[ModelFit], choices: Choices, who: np.ndarray
) -> dict[str, np.ndarray]:
    """[model, subject]: the log likelihood, AIC and BIC."""
    heights = np.reshape([each.log_likelihood[who] for each in results], (-1, len(who)))
    counts = np.reshape([len(each.candidate.free) for each in results], (-1, 1))
    return {
        "log_likelihood": heights,
        "aic": 2 * counts - 2 * heights,
        "bic": counts * np.log(choices.sizes[who]) - 2 * heights,
    }


def fits_table(results: Sequence[ModelFit], choices: Choices, who: np.ndarray) -> pd.DataFrame:
    scores, parts = criteria(results, choices, who), []
    for index, result in enumerate(results):
        if (candidate := result.candidate).is_baseline:
            continue
        names = np.array([each.name for each in candidate.free], str)
        known = dict(zip(names, ~result.undetermined[who].T, strict=True))
        known |= {name: known[leader] for name, leader in candidate.tied.items()}
        values = candidate.held | candidate.columns(result.points[who])
        part = pd.DataFrame({"agent": np.array(choices.agents)[who], "model": candidate.name}, who)
        for parameter in candidate.model.parameters:
            value = pd.Series(values[parameter.name], who)
            value = value.astype("Int64") if value.dtype == bool else value
            shown = known.get(
                parameter.name, np.full(len(who), parameter not in choices.unknowable)
            )
            part[parameter.name] = value.where(shown)
        parts.append(
            part.assign(
                trials=choices.sizes[who],
                free_parameters=len(names),
                **{key: score[index] for key, score in scores.items()},
                chance_log_likelihood=choices.chance[who],
                best=1 * (scores["bic"].argmin(axis=0) == index),
                at_bound=[" ".join(names[row]) for row in result.at_bound[who]],
                method=result.method,
                feedback=choices.trials.feedback,
            )
        )
    first, last = ["agent", "model"], [*(habit.name for habit in HABITS), *_SCORES.split()]
    if not parts:
        return pd.DataFrame(columns=first + last)
    table = pd.concat(parts).sort_index(kind="stable", ignore_index=True)
    return table[first + [key for key in table if key not in first + last] + last]


def comparison_table(
    results: Sequence[ModelFit], choices: Choices, who: np.ndarray
) -> pd.DataFrame:
    if not results:
        return pd.DataFrame(columns=_COMPARISON.split())
    scores = criteria(results, choices, who)
    evidence = np.array([each.evidence[who] for each in results])
    table = pd.DataFrame({key: score.sum(axis=1) for key, score in scores.items()}).assign(
        model=[each.candidate.name for each in results],
        free_parameters=[len(each.candidate.free) for each in results],
        held_out_log_likelihood=[each.held_out[who].sum() for each in results],
        log_evidence=evidence.sum(axis=1),
        checks_missed=[
            " ".join(each.checks.query("missed == 1")["effect"].unique()) for each in results
        ],
    )
    for key in ("aic", "bic"):
        table[f"delta_{key}"] = table[key] - table[key].min()
        table[f"best_by_{key}"] = np.bincount(scores[key].argmin(axis=0), minlength=len(results))
    table["frequency"], table["exceedance"] = select(evidence.T)
    order = np.lexsort([-table["log_evidence"], -table["frequency"].round(3)])
    return table[_COMPARISON.split()].iloc[order].reset_index(drop=True)


def estimates_table(results: Sequence[ModelFit], choices: Choices, who: np.ndarray) -> pd.DataFrame:
    """A number's estimate is its posterior median, and a switch's the chance that it is on."""
    columns, parts = ["agent", "model", "parameter", "estimate", "low", "high"], []
    for result in results:
        for index, each in enumerate(result.candidate.free):
            for name, draws in each.numbers(result.draws[who, :, index]):
                middle = np.median(draws, axis=1) if each.bounds else draws.mean(axis=1)
                found = np.array([middle, *np.quantile(draws, _INTERVAL, axis=1)])
                found[:, :] = np.nan if result.undetermined[:, index].all() else found
                cells = (np.array(choices.agents)[who], result.candidate.name, name, *found)
                parts.append(pd.DataFrame(dict(zip(columns, cells, strict=True)), who))
    if not parts:
        return pd.DataFrame(columns=columns)
    return pd.concat(parts).sort_index(kind="stable", ignore_index=True)


def matched_table(results: Sequence[ModelFit], choices: Choices, who: np.ndarray) -> pd.DataFrame:
    rows = [
        (choices.agents[subject], result.candidate.name, name, value)
        for subject in who
        for result in results
        if result.matched is not None
        for name, value in result.candidate.values(result.matched[subject]).items()
    ]
    return pd.DataFrame(rows, columns=["agent", "model", "parameter", "value"])


def population_table(results: Sequence[ModelFit], choices: Choices) -> pd.DataFrame:
    rows = [
        (group, model, name, *_summary(means), spread)
        for model, name, groups in _populations(results, choices)
        for group, (means, spread) in groups.items()
    ]
    return pd.DataFrame(rows, columns=["group", "model", "parameter", "mean", "low", "high", "sd"])


def differences_table(results: Sequence[ModelFit], choices: Choices) -> pd.DataFrame:
    """The mean in each `group`, less that in the `reference` group."""
    names = list(dict.fromkeys(choices.groups))
    pairs = [p for p in combinations(names, 2) if len(names) <= _MOST_PAIRED or p[0] == names[0]]
    rows = [
        (group, reference, model, name, *_summary(groups[group][0] - groups[reference][0]))
        for model, name, groups in _populations(results if pairs else (), choices)
        for reference, group in pairs
    ]
    columns = ["group", "reference", "model", "parameter", "difference", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def _summary(draws: np.ndarray) -> tuple[float, ...]:
    return np.median(draws), *np.quantile(draws, _INTERVAL)


def _populations(
    results: Sequence[ModelFit], choices: Choices
) -> Iterator[tuple[str, str, dict[str, tuple[np.ndarray, float]]]]:
    """Each model and parameter, with each group's draws of its mean, and its standard deviation."""
    for result in results:
        found: dict[str, dict[str, Any]] = {}
        random = np.random.default_rng(0)
        for group, population in result.populations.items() if result.candidate.free else ():
            members = np.array(choices.groups) == group
            means, spreads = population.draws(_POPULATIONS, random)
            flat = result.undetermined[members].all(axis=0)
            for index, each in enumerate(result.candidate.free):
                units = means[:, index, None] + spreads[:, index, None] * _SUBJECTS
                for name, values in each.numbers(units):
                    values = values * np.nan if flat[index] else values
                    spread = np.median(values.std(axis=1)) if population.subjects > 1 else np.nan
                    found.setdefault(name, {})[group] = values.mean(axis=1), spread
        yield from ((result.candidate.name, name, groups) for name, groups in found.items())
