"""Every reproduction by name, and running them."""

from collections.abc import Callable
from contextlib import suppress

from tiapp.engine import Cancelled
from tiapp.engine.cancellation import Cancel, check_cancelled
from tiapp.errors import UserError, suggest
from tiapp.reproductions import (
    bryson_choices,
    bryson_figures,
    bryson_predictions,
    bryson_training,
    frank,
    graham,
    lippl,
    nelli,
    shultz,
    wu,
)
from tiapp.reproductions.cohorts import CohortCache, Reproduction
from tiapp.reproductions.report import Report, Section

SEED = 2007  # nothing was tuned on it
_SMALL = 2  # a reproduction's other work, counted as so many networks

REPRODUCTIONS: dict[str, Reproduction] = {
    each.name: each
    for module in (
        *(bryson_training, bryson_figures, bryson_choices, bryson_predictions),
        *(wu, frank, shultz, nelli, lippl, graham),
    )
    for each in module.REPRODUCTIONS
}


def named(name: str | None) -> list[Reproduction]:
    """One reproduction, a paper's or, for None, all of them."""
    chosen = [each for key, each in REPRODUCTIONS.items() if name in (None, key, _paper(key))]
    if not chosen:
        known = dict.fromkeys([*map(_paper, REPRODUCTIONS), *REPRODUCTIONS])
        raise UserError(f"There is no reproduction “{name}”. {suggest(name, known)}")
    return chosen


def reproduce(
    name: str | None = None,
    *,
    seed: int = SEED,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    cancel: Cancel = None,
) -> Report:
    """Set published figures beside ours: see the result's `.table`, `.sections` and `.save`.

    Args:
        name: One reproduction, as `tiapp list` gives them, or a paper, such as "wu2001".
        seed: Another seed runs other agents.
        jobs: How many cores to use; all by default.
        progress: Called with the work done and the work in all.
        cancel: A `threading.Event`. Setting it returns the sections that had finished.
    """
    chosen, sections, done = named(name), [], 0
    total = sum(_SMALL + each.networks for each in chosen)

    def advance(steps: int = 1) -> None:
        nonlocal done
        done = min(done + steps, due)
        if progress:
            progress(done, total)

    cohorts, due = CohortCache(seed, jobs, cancel, advance), 0
    with suppress(Cancelled):
        for each in chosen:
            check_cancelled(cancel)
            due += _SMALL + each.networks
            cohorts.designs.clear()
            rows, charts = each.compute(cohorts)
            departures = dict.fromkeys(
                departure
                for design in cohorts.designs
                for model in [design.model]
                for departure in (*design.departures, *model.declaration.departures(model.values))
            )
            sections.append(
                Section(each.name, each.title, each.method, rows, charts, [*departures])
            )
            advance(due - done)
    return Report(sections, seed, complete=len(sections) == len(chosen))


def _paper(name: str) -> str:
    return name.partition("-")[0]
