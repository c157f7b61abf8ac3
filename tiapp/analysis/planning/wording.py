"""A plan in words."""

from collections.abc import Iterator
from math import floor

import numpy as np
import pandas as pd

from tiapp.analysis.fitting import title_of
from tiapp.analysis.fitting.labels import value_text
from tiapp.analysis.fitting.wording import CLEAR
from tiapp.analysis.planning.evidence import fitted_sizes
from tiapp.analysis.planning.populations import SimulatedSubjects
from tiapp.analysis.planning.request import Request
from tiapp.analysis.planning.studies import STUDIES
from tiapp.models import BASELINES
from tiapp.words import counted, listed


def subjects_text(asked: Request, count: int) -> str:
    return counted(int(count), "subject") + (" a group" if len(asked.design.groups) > 1 else "")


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
        return f"{subjects} and {trials_text(asked, power, row['scale'])}"

    found = f"{percent(row['power'])} of studies"
    found += f" (95% interval {100 * row['low']:.0f} to {row['high']:.0%})"
    if row["power"] >= asked.target:
        if clear is None:
            further = f", but no study tried makes it the clear winner in {asked.target:.0%}"
        elif study(clear) == study(row):
            further = f", and is the clear winner in at least {percent(clear['clearly_right'])}"
        else:
            further = f", but to be the clear winner in {asked.target:.0%} takes {study(clear)}"
        return (
            f"The smallest study tried that reaches {asked.target:.0%} has {study(row)}: whichever "
            f"model is true, it comes first in at least {found}{further}."
        )
    rival = title_of(row["mistaken_for"])
    rival = f"the baseline “{rival.lower()}”" if row["mistaken_for"] in BASELINES else rival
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


def notes(asked: Request) -> Iterator[str]:
    yield f"The design is “{asked.design.title}”, with seed {asked.design.cohort.seed}."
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
        yield f"Each range holds 95% of the subjects, who have a spread of {asked.spread:g}."
    sizes = [str(size) for size in dict.fromkeys(fitted_sizes(asked.subjects).values())]
    yield (
        f"Each chance is from {STUDIES} studies, drawn from a pool of "
        f"{subjects_text(asked, asked.pool)}; its interval allows for their reuse. The models and "
        "the baselines were ranked as a fit ranks them, and a clear winner has a protected "
        f"exceedance of {CLEAR} or more. To save time, the pool was fitted with a lighter search, "
        f"as studies of {listed(sizes)}, and each subject's evidence was then adjusted to the size "
        "of the study that drew it."
    )
    yield from dict.fromkeys(asked.remarks)


def _values(population: SimulatedSubjects) -> str:
    ranges = population.at(dict.fromkeys(population.fitted, np.array([-1.96, 1.96])))
    return "; ".join(
        f"{each.title} = {value_text(population.centre[each.name], 'g')}"
        + (" ({:.2g} to {:.2g})".format(*ranges[each.name]) if each.name in ranges else "")
        for each in population.design.model.declaration.parameters
        if population.centre[each.name] != ""
    )
