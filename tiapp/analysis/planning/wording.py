"""A plan in words."""

from collections.abc import Iterator
from math import floor

import numpy as np
import pandas as pd

from tiapp.analysis.fitting import title_of
from tiapp.analysis.fitting.labels import number, value_text
from tiapp.analysis.fitting.wording import CLEAR, in_a_sentence
from tiapp.analysis.planning.evidence import fitted_sizes
from tiapp.analysis.planning.populations import SimulatedSubjects
from tiapp.analysis.planning.request import Request
from tiapp.analysis.planning.studies import STUDIES
from tiapp.version import VERSION
from tiapp.words import counted, listed


def subjects_text(asked: Request, count: int) -> str:
    return counted(int(count), "subject") + (" per group" if len(asked.design.groups) > 1 else "")


def trials_text(asked: Request, power: pd.DataFrame, scale: float) -> str:
    """“400 trials”; or “about 400 trials”, where not every subject makes as many."""
    designs = [each.design for each in asked.populations[scale, asked.models[0]].values()]
    fixed = not any(phase.until or phase.corrections for each in designs for phase in each.phases)
    fixed &= len({each.most_trials() for each in designs}) == 1
    trials = round(power.loc[power["scale"] == scale, "trials"].mean())
    return ("" if fixed else "about ") + counted(trials, "trial")


def headline(asked: Request, power: pd.DataFrame, row: pd.Series, clear: pd.Series | None) -> str:
    """`row` is the hardest true model's, in the study to report; `clear`, in one won clearly."""

    def study(row: pd.Series) -> str:
        subjects = subjects_text(asked, row["subjects"])
        return f"{subjects} and {trials_text(asked, power, row['scale'])} each"

    found = f"{percent(row['power'])} of studies"
    found += f" (95% interval {100 * row['low']:.0f} to {row['high']:.0%})"
    if row["power"] >= asked.target:
        if clear is None:
            further = f", but no study tried makes it the clear winner in {asked.target:.0%}"
        elif study(clear) == study(row):
            share = clear["clearly_right"]
            further = f", and is the clear winner in {_least(share)}{percent(share)}"
        else:
            further = f", but to be the clear winner in {asked.target:.0%} takes {study(clear)}"
        return (
            f"The smallest study tried that reaches {asked.target:.0%} has {study(row)}: whichever "
            f"model is true, it comes first in {_least(row['power'])}{found}{further}."
        )
    rival = in_a_sentence(row["mistaken_for"])
    return (
        f"No study tried reaches {asked.target:.0%}: with {study(row)}, "
        f"{title_of(row['true_model'])}, if true, comes first in {found}, and loses most often to "
        f"{rival}."
    )


def floored(share: float) -> float:
    """Rounded down to a whole percent, so that a near miss never reads as the target."""
    return floor(100 * share + 1e-9) / 100


def percent(share: float) -> str:
    return f"{floored(share):.0%}"


def _least(share: float) -> str:
    return "at least " if share < 1 else ""


def notes(asked: Request) -> Iterator[str]:
    title, seed = asked.design.title, asked.design.cohort.seed
    yield f"The design “{title}” was simulated by tiapp {VERSION}, with seed {seed}."
    if asked.scales != [1]:
        phases, scales = [f"“{p}”" for p in asked.phases], [f"{s:g}" for s in asked.scales]
        yield f"The trials of {listed(phases)} were multiplied by {listed(scales)}."
    groups = asked.populations[asked.usual_scale, asked.models[0]].values()
    if any(phase.until for each in groups for phase in each.design.phases):
        yield "A subject who misses a criterion still counts, with the trials that it made."
    for model in asked.models:
        told = {
            group: _values(population)
            for group, population in asked.populations[asked.usual_scale, model].items()
        }
        alike = len(set(told.values())) == 1
        for group, values in list(told.items())[: 1 if alike else None]:
            where = "" if alike else f" in group “{group}”"
            yield f"The typical {title_of(model)} subject{where} has {values}."
    if asked.spread:
        yield (
            "Each range in brackets holds 95% of the subjects. Their standard deviation in a "
            f"model’s own parameter is {asked.spread:g} of its fitted range, on the fit’s scale."
        )
    sizes = [str(size) for size in dict.fromkeys(fitted_sizes(asked.subjects).values())]
    yield (
        f"Each chance is from {STUDIES} studies, drawn from a pool of "
        f"{subjects_text(asked, asked.pool)}. Its interval allows for their reuse, so a larger "
        "pool narrows it. The models and the baselines were ranked as a fit ranks them, and a "
        f"clear winner has a protected exceedance of {CLEAR} or more. To save time, the pool was "
        f"fitted with a lighter search, as studies of {listed(sizes)}, and each subject’s evidence "
        "was then adjusted to the size of the study that drew it."
    )
    yield from dict.fromkeys(asked.remarks)


def _values(population: SimulatedSubjects) -> str:
    ranges = population.at(dict.fromkeys(population.fitted, np.array([-1.96, 1.96])))
    return "; ".join(
        f"{each.title} = {value_text(population.centre[each.name], 'g')}"
        + (f" ({' to '.join(map(number, ranges[each.name]))})" if each.name in ranges else "")
        for each in population.design.model.declaration.parameters
        if population.centre[each.name] != ""
    )
