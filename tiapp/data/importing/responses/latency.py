"""The time taken to choose: from one column, or as the difference of two times on a clock."""

import re
from contextlib import suppress
from itertools import product

import numpy as np
import polars as pl

from tiapp.data.importing import values
from tiapp.data.importing.fields import headed
from tiapp.data.importing.measures import share
from tiapp.data.importing.state import ImportState
from tiapp.words import counted

_CLOCK = "(time|timestamp|ts|onset|on|start|started|clock)(ms|s)?"
_SHOWN = (
    rf"(stim|stimulus|stimuli|pair|display)\w*{_CLOCK} (trial|t|time)?(onset|start)(time)?(ms|s)?"
)
_CHOSE = rf"(response|resp|choice|touch|press|peck|key)\w*{_CLOCK} (t|time)(response|resp|choice)"


def read_latency(state: ImportState) -> np.ndarray | None:
    """Each row's latency, with NaN where it has none."""
    if state.is_open("latency"):
        _find_column(state)
    if not (column := state.columns.get("latency")):
        return None
    if state.sheet.is_ours:
        return state.sheet.numbers(column)
    if not state.sheet.parts(column, "+"):
        return _difference(state, *state.sheet.parts(column)[:2])
    latency = state.sheet.numbers(column)
    gaps = state.sheet.text(column)[state.rows[np.isnan(latency[state.rows])]].drop_nulls()
    gaps = gaps.str.strip_chars()
    if odd := [cell for cell in gaps.unique(maintain_order=True) if not values.is_empty(cell)]:
        state.warnings.append(
            f"{counted(int(gaps.is_in(odd).sum()), 'cell')} of “{column}”, such as "
            f"“{odd[0][:40]}”, cannot be read as a number; latency is left empty there."
        )
    given = np.isin(latency, [*map(values.number, state.recipe.missing)])
    codes = given | (latency <= 0) | values.are_codes(latency)
    for nines in (999, 9999):  # among other latencies, a code stands out by how often it comes
        is_it = latency == nines
        codes |= is_it & (is_it.sum() > max(2, (abs(latency - nines) <= 20).sum() / 2))
    if len(found := np.unique(latency[state.rows][codes[state.rows]])):
        state.notes.append(f"In “{column}”, values such as {found[0]:g} are read as missing.")
    return np.where(codes, np.nan, latency)


def leave_out_untimed(state: ImportState, latency: np.ndarray | None) -> None:
    """Leave out errors with no latency, since programs score a timeout as an error."""
    if latency is not None and state.taken is None and state.is_open("timeout"):
        untimed, flags = np.isnan(latency)[state.rows], state.flags[state.rows]
        if not untimed[flags == values.YES].any() and not untimed[flags == values.NO].all():
            state.leave_out(np.isnan(latency), "an error with no latency, so taken as a timeout")


def _find_column(state: ImportState) -> None:
    sample = state.sample()

    def holds_durations(column: str) -> bool:
        """A “response time” may be the time on the clock, which is huge or only ever rises."""
        found = sample.sheet.numbers(column)
        found = found[np.isfinite(found)]
        is_long = len(found) > 50 or (len(found) > 10 and found.max() > 5 * found.min())
        rising = is_long and share(np.diff(found) > 0) > 0.9
        return len(found) > 0 and np.median(found) < 1e6 and not rising

    # PsychoPy and E-Prime name a response's time after the response: “key.keys” and “key.rt”.
    responses = state.sheet.parts(state.columns.get("choice") or state.columns["correct"])
    stems = [re.escape(values.bare(name.rpartition(".")[0])) for name in responses if "." in name]
    own = headed(state.unused(), " ".join(f"{stem}rt" for stem in stems))
    state.take("latency", holds_durations, own)
    state.take("latency", holds_durations)
    for end, start in product(headed(state.unused(), _CHOSE), headed(state.unused(), _SHOWN)):
        taken, began = _difference(sample, end, start), _times(sample, start)
        before_the_next = (taken[:-1] <= np.diff(began)) | ~(np.diff(began) > 0)
        is_clock = share(np.diff(began) > 0) > 0.8 and share(before_the_next) > 0.9
        if state.is_open("latency") and is_clock and share(taken > 0) > 0.9:
            state.columns["latency"] = f"{end}-{start}"


def _difference(state: ImportState, end: str, start: str) -> np.ndarray:
    taken = np.round(_times(state, end) - _times(state, start), 6)
    return np.where(taken > 0, taken, np.nan)


def _times(state: ImportState, column: str) -> np.ndarray:
    """A clock's readings: numbers as they are, and dates or times of day in seconds."""
    cells = state.sheet.text(column).str.strip_chars()
    if not cells.str.contains(":").any():
        return state.sheet.numbers(column)
    dated = cells.str.replace(r"^(\d\d?:)", "2000-01-01 ${1}").str.replace(r"Z$", "")
    with suppress(pl.exceptions.PolarsError):
        moments = dated.str.to_datetime(time_unit="us", strict=False).dt.epoch("us")
        return moments.cast(pl.Float64).to_numpy() / 1e6
    return np.full(len(cells), np.nan)
