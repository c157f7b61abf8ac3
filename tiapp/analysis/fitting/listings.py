"""A fit's tables as people read them, in the window, the report and the terminal."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from tiapp.analysis.fitting.checks import EFFECTS
from tiapp.analysis.fitting.labels import model_label, number, number_titles, value_text
from tiapp.analysis.fitting.tables import criteria

if TYPE_CHECKING:
    from tiapp.analysis.fitting.fits import Fits
    from tiapp.analysis.fitting.recovery import Recovery

_LIKELIHOOD = "How well the most likely values predict the choices made. Nearer 0 is better."
_BIC = "The likelihood with a charge for each parameter"
_INTERVAL = "The true value lies in this range with a probability of 95%, if the model is right."
_LEVELS = {"learning": "Trials {}", "distance": "Distance {}", "serial-position": "Ranks {}"}
_STAR = "A star marks a value at an end of its range, other than a lapse of 0."
_UNDETERMINED = "undetermined"


class Column(NamedTuple):
    title: str
    text: Callable[[int], str]  # of a row
    is_number: bool = False
    meaning: str = ""


@dataclass(frozen=True, eq=False)
class Listing:
    columns: Sequence[Column]
    rows: int
    file: str = ""  # that has every row
    fits: Sequence[tuple[str, str]] = ()  # each row's subject and model, if it is one fit

    @property
    def meanings(self) -> dict[str, str]:
        return {column.title: column.meaning for column in self.columns if column.meaning}


def comparison(fits: "Fits") -> Listing:
    table, many = fits.comparison, len(fits.subjects) > 1
    held_out = (
        "The log likelihood of each subject under values learned from the others in its group. "
        "Needless parameters cannot improve it. Nearer 0 is better."
    )
    commonest = (
        "The probability that this is the commonest model in the population, allowing that the "
        "models may be equally common. Above 0.9 is a clear win."
    )
    summed = (
        f"{_BIC}, each subject being fitted alone. Lower is better, and the lowest is set to 0."
    )
    columns = [words("Model", table["model"], model_label)]
    if many:
        share = "The estimated share of these subjects that follow this model."
        columns += [
            numbers("Frequency", table["frequency"], ".0%", share),
            numbers("Protected\nexceedance", table["exceedance"], ".2f", commonest),
        ]
    else:
        chance = "That the subject follows this model, if it follows one of these."
        columns.append(numbers("Probability", table["frequency"], ".2f", chance))
    if len(fits.choices) > 1:
        heights = table["held_out_log_likelihood"]
        columns.append(numbers("Held-out log\nlikelihood", heights, ",.1f", held_out))
    columns += [
        numbers("Log\nlikelihood", table["log_likelihood"], ",.1f", _LIKELIHOOD),
        numbers("ΔBIC", table["delta_bic"], ",.1f", summed),
        numbers("Parameters", table["free_parameters"], "d", "How many each subject has."),
    ]
    if len(fits.subjects) == len(fits.choices):
        failed = "Where the model, choosing for itself, does not score as the subjects did."
        columns.append(words("Checks failed", table["checks_missed"], _effects, failed))
    return Listing(columns, len(table), "comparison.csv")


def population(fits: "Fits", model: str) -> Listing:
    table = fits.population[fits.population["model"] == model]
    spread = "The standard deviation between subjects."
    columns = [
        _parameters(fits, model, table),
        *([words("Group", table["group"])] if len(set(fits.choices.groups)) > 1 else []),
        *_estimated("Mean", table, "mean"),
        numbers("Spread", table["sd"], meaning=spread),
        _meanings(fits, model, table),
    ]
    return Listing(columns, len(table), "population.csv")


def differences(fits: "Fits", model: str) -> Listing:
    table = fits.differences[fits.differences["model"] == model]
    apart = (table["low"] > 0) | (table["high"] < 0)
    columns = [
        _parameters(fits, model, table),
        words("Groups", table["group"] + " − " + table["reference"]),
        *_estimated("Difference", table, "difference"),
        words("Interval excludes 0", np.where(apart, "yes", "no")),
    ]
    return Listing(columns, len(table), "differences.csv")


def estimates(fits: "Fits", model: str) -> Listing:
    """A row for each subject; or for each parameter, if there is one subject."""
    table = fits.estimates[fits.estimates["model"] == model]
    if len(fits.subjects) == 1:
        columns = [_parameters(fits, model, table), *_estimated("Estimate", table, "estimate")]
        return Listing([*columns, _meanings(fits, model, table)], len(table))

    def cell(values: np.ndarray) -> str:
        middle, low, high = map(number, values)
        return f"{middle} ({low}\xa0to\xa0{high})" if middle else _UNDETERMINED

    columns = [words("Subject", fits.subjects), *_groups(fits, fits.subjects)]
    for name, (title, _) in number_titles(fits.results[model].candidate).items():
        own = table.loc[table["parameter"] == name, ["estimate", "low", "high"]]
        columns.append(words(title, own.to_numpy(), cell))
    return Listing(columns, len(fits.subjects), "estimates.csv")


def misses(fits: "Fits", models: Sequence[str]) -> Listing:
    table = fits.checks[fits.checks["model"].isin(models) & (fits.checks["missed"] == 1)]
    places = [_LEVELS[e].format(k) for e, k in zip(table["effect"], table["level"], strict=True)]
    columns = [
        words("Model", table["model"], model_label),
        words("Check failed", table["effect"], _effects),
        words("Where", places),
        numbers("Subjects right (%)", table["observed"], ".0f"),
        numbers("Model right (%)", table["simulated"], ".0f"),
    ]
    return Listing(columns, len(table), "checks.csv")


def most_likely(fits: "Fits", model: str | None = None) -> Listing:
    """Each subject under this model, or else its best by BIC; a lone subject under every model."""
    results, agents = list(fits.results.values()), fits.choices.agents
    scores = criteria(results, fits.choices, np.arange(len(agents)))
    excess = scores["bic"] - scores["bic"].min(axis=0)
    if len(fits.subjects) == 1:
        who = np.full(len(results), agents.index(fits.subjects[0]))
        which = excess[:, who[0]].argsort(kind="stable")
    else:
        who = np.arange(len(agents))
        which = np.full_like(who, list(fits.results).index(model)) if model else excess.argmin(0)

    def values(row: int) -> str:
        result, subject = results[which[row]], who[row]
        found, parts = result.candidate.values(result.points[subject]), []
        flags = zip(result.undetermined[subject], result.at_bound[subject], strict=True)
        for free, (unknown, bound) in zip(result.candidate.free, flags, strict=True):
            value = _UNDETERMINED if unknown else value_text(found[free.name])
            parts.append(
                f"{free.parameter.symbol or free.parameter.title} {value}{'*' * int(bound)}"
            )
        return "; ".join(parts)

    pairs = [(agents[s], results[m].candidate.name) for s, m in zip(who, which, strict=True)]
    subjects, models = zip(*pairs, strict=True)
    if model or len(fits.subjects) == 1:
        gap = numbers("ΔBIC", excess[which, who], ",.1f", f"{_BIC}. The subject’s best scores 0.")
    else:
        lead = "Over the next model. Under 2 is too close to call, and over 6 is strong."
        gap = numbers("Lead in BIC", np.sort(excess, axis=0)[1], ",.1f", lead)
    columns = [
        *([words("Subject", subjects), *_groups(fits, subjects)] if fits.subjects[1:] else []),
        *([] if model else [words("Model", models, model_label)]),
        numbers("Log\nlikelihood", scores["log_likelihood"][which, who], ",.1f", _LIKELIHOOD),
        gap,
        Column("Most likely values", values, False, _STAR),
    ]
    return Listing(columns, len(pairs), "fits.csv", pairs)


def stacks(fits: "Fits") -> Listing:
    """Every stack of a lone subject, or else each subject's best."""
    table = fits.stacks if len(fits.subjects) == 1 else fits.stacks[fits.stacks["best"] == 1]
    rules = "s(A) selects A, and a(E) avoids E. The first rule that applies is used."
    standing = np.where(table["best"], np.where(table["ties"], "tied for best", "best"), "")
    columns = [
        words("Subject", table["agent"]),
        words("Stack", table["stack"], meaning=rules),
        numbers("Triads", table["triads"], ",d"),
        numbers("Lapse", table["lapse"], ".3f", "The share of choices put down to guessing."),
        numbers("Log likelihood", table["log_likelihood"], ",.1f"),
        numbers("Share", table["weight"], ".1%", "Of the likelihood of all the correct stacks."),
        words("Standing", standing),
    ]
    return Listing(columns, len(table), "stacks.csv")


def best_stacks(fits: "Fits") -> Listing:
    """How many subjects each stack is best for, with “=” between stacks that tie."""
    best = fits.stacks[fits.stacks["best"] == 1].groupby("agent", sort=False)["stack"]
    counts = best.agg(" = ".join).value_counts()
    columns = [words("Stack", counts.index), numbers("Subjects", counts, ",d")]
    return Listing(columns, len(counts), "stacks.csv")


def models_recovered(recovery: "Recovery") -> Listing:
    table = recovery.confusion.query("true_model == best_model")
    columns = [
        words("True model", table["true_model"], model_label),
        numbers("Subjects named rightly", table["subjects"], ",d"),
        numbers("Share of those simulated", table["share"], ".0%"),
    ]
    return Listing(columns, len(table), "confusion.csv")


def recovered(fits: "Fits", recovery: "Recovery", model: str) -> Listing:
    table = recovery.parameters[recovery.parameters["model"] == model]
    order = (
        "Of fitted with true values. At 1 the fit puts the subjects in their true order. It is low "
        "if the trials say little about the parameter, or the subjects hardly differ in it."
    )
    error = "How far a fitted value usually is from the true one."
    columns = [
        _parameters(fits, model, table),
        numbers("Rank correlation", table["rank_correlation"], ".2f", order),
        numbers("Median error", table["median_error"], meaning=error),
    ]
    return Listing(columns, len(table))


def words(
    title: str, cells: Iterable[Any], text: Callable[[Any], str] = str, meaning: str = ""
) -> Column:
    values = list(cells)
    return Column(title, lambda row: text(values[row]), False, meaning)


def numbers(title: str, cells: Iterable[Any], form: str = "", meaning: str = "") -> Column:
    return words(title, cells, lambda cell: number(cell, form), meaning)._replace(is_number=True)


def _estimated(title: str, table: pd.DataFrame, key: str) -> list[Column]:
    def interval(ends: np.ndarray) -> str:
        return " to ".join(filter(None, map(number, ends)))

    columns = (
        words(title, table[key], lambda value: number(value) or _UNDETERMINED),
        words("95% interval", table[["low", "high"]].to_numpy(), interval, _INTERVAL),
    )
    return [column._replace(is_number=True) for column in columns]


def _parameters(fits: "Fits", model: str, table: pd.DataFrame) -> Column:
    titles = number_titles(fits.results[model].candidate)
    return words("Parameter", table["parameter"], lambda name: titles[name][0])


def _meanings(fits: "Fits", model: str, table: pd.DataFrame) -> Column:
    titles = number_titles(fits.results[model].candidate)
    firsts = table["parameter"].mask(table["parameter"].duplicated(), "")
    return words("What it means", firsts, lambda name: name and titles[name][1])


def _groups(fits: "Fits", subjects: Sequence[str]) -> list[Column]:
    groups = dict(zip(fits.choices.agents, fits.choices.groups, strict=True))
    return [words("Group", map(groups.get, subjects))] if len(set(groups.values())) > 1 else []


def _effects(names: str) -> str:
    return ", ".join(EFFECTS[name] for name in names.split()) or "none"
