"""The files, parameters and values of a fit, as a reader should see them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tiapp.analysis.fitting.candidates import Candidate, title_of
from tiapp.models import BASELINES
from tiapp.words import counted, listed


def model_label(name: str) -> str:
    """Its title, marked if it is a baseline, since “Side bias” is also a parameter."""
    return title_of(name) + " (baseline)" * (name in BASELINES)


def data_files(names: Sequence[str], most: int | None = None) -> str:
    """The files’ names as a list in words, with repeats counted."""
    counts = list(Counter(names).items())
    named = [f"“{name}”" + f" ({count:,} files)" * (count > 1) for name, count in counts[:most]]
    if rest := sum(count for _, count in counts[len(named) :]):
        named.append(counted(rest, "more file"))
    return listed(named)


def number(value: float, form: str = "") -> str:
    """In the format `form`, or else to three figures. A gap is empty."""
    if pd.isna(value):
        return ""
    if form:
        return format(value, form).replace("-", "−")
    if not (rounded := round(value, 5)):
        return "0"
    places = 2 - int(f"{rounded:.2e}".partition("e")[2])
    return number(round(rounded, places), f".{min(max(places, 0), 5)}f")


def value_text(value: Any, form: str = "") -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return (value or "its default") if isinstance(value, str) else number(value, form)


def number_titles(candidate: Candidate) -> dict[str, tuple[str, str]]:
    """The title and meaning of each number that is estimated, by its name in the tables."""
    found = {}
    for free in candidate.free:
        title, meaning = free.parameter.title, free.parameter.meaning
        names = [name for name, _ in free.numbers(np.zeros(1))]
        if free.bounds:
            found[free.name] = title, meaning
        else:
            for name, option in zip(names, free.options[1:], strict=True):
                share = f"The probability that this switch is “{value_text(option)}”. {meaning}"
                found[name] = f"{title}: {value_text(option)}", share
    return found
