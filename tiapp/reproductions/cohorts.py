"""What every reproduction uses: running presets, reading their tables, and plotting rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tiapp.charts import Chart, Plot, Trace
from tiapp.data.results import Results, simulate
from tiapp.design import Design, load_design, with_cohort, with_settings
from tiapp.design.schema import Record
from tiapp.design.storage import to_toml
from tiapp.engine import Cancelled
from tiapp.engine.cancellation import Cancel, check_cancelled
from tiapp.reproductions.verdicts import Row

RowsAndCharts = tuple[Sequence[Row], Sequence[Chart]]
AGAINST_CHANCE: dict[str, Any] = {"y_range": (0, 100), "levels": {"chance": 50}}  # for a plot


@dataclass(frozen=True)
class Reproduction:
    name: str
    title: str
    method: str
    compute: Callable[["CohortCache"], RowsAndCharts]
    networks: int = 0  # how many it trains, which is most of the work


@dataclass(eq=False)
class CohortCache:
    """Runs cohorts on one seed, each only once."""

    seed: int
    jobs: int | None = None
    cancel: Cancel = None
    on_network: Callable[[], None] = lambda: None
    designs: list[Design] = field(default_factory=list)  # every one asked for
    _done: dict[str, Results] = field(default_factory=dict)

    def cohort(
        self,
        design: Design,
        agents: int,
        record: Record = "agents",
        sweep: Mapping[str, Sequence[Any]] | None = None,
    ) -> Results:
        return self.run(
            with_cohort(design, agents=agents, seed=self.seed, record=record, sweep=sweep)
        )

    def run(self, design: Design) -> Results:
        """The design's own cohort, on its own seed."""
        self.designs.append(design)
        if (key := to_toml(design)) not in self._done:
            is_network = design.model.declaration.needs_compiling
            results = simulate(design, self.jobs, self._count if is_network else None, self.cancel)
            if not results.complete:
                raise Cancelled
            self._done[key] = results
        return self._done[key]

    def count_network(self, design: Design) -> None:
        """Take note of a network that was run by other means."""
        self.designs.append(design)
        self.on_network()
        check_cancelled(self.cancel)

    def _count(self, done: int, total: int) -> None:
        self.on_network()


def preset(name: str, settings: Mapping[str, Any] | None = None) -> Design:
    return with_settings(load_design(name), settings)


def trials_of(cohorts: CohortCache, design: Design, agents: int, phase: str = "") -> pd.DataFrame:
    """A cohort's trials: all of them, or those of one phase."""
    trials = cohorts.cohort(design, agents, "trials").trials
    return trials[trials["phase"] == phase] if phase else trials


def by_board(trials: pd.DataFrame, values: Any) -> pd.DataFrame:
    """[agent, board]: the mean of `values`, one a trial. Boards are named as “BD” is."""
    names = [trials[f"item_{k}"].astype(object).fillna("") for k in (1, 2, 3)]
    board = names[0] + names[1] + names[2]
    measured = pd.Series(values, trials.index).astype(float)
    return measured.groupby([trials["agent"], board]).mean().unstack()


def took_first(trials: pd.DataFrame) -> pd.DataFrame:
    """[agent, board]: the percentage of choices of the board's first item."""
    return by_board(trials, 100 * (trials["choice"] == trials["item_1"]))


def plot_rows(
    title: str,
    x_label: str,
    y_label: str,
    rows: Sequence[Row],
    categories: Sequence[str],
    others: Mapping[str, Sequence[float]] | None = None,
    **options: Any,
) -> Plot:
    """Bars for each variant, whose rows are in the order of `categories`.

    Beside them go the `others`' published figures or, by default, the rows' own.
    """
    variants: dict[str, list[Row]] = {}
    for row in rows:
        variants.setdefault(row.variant, []).append(row)
    x = np.arange(len(categories))
    traces = []
    for name, own in variants.items():
        low, high = np.transpose([row.ours.bounds for row in own])
        traces.append(Trace(name, x, [row.ours.value for row in own], low, high, "bars"))
    if others is None:
        printed = [row.published for row in variants[rows[-1].variant] if row.published is not None]
        others = {"Paper": printed} if printed else {}
    traces += [Trace(name, x, y, style="points", published=True) for name, y in others.items()]
    return Plot(title, x_label, y_label, traces, categories, **options)
