"""Bryson and Leong's Figures 2 to 6: single runs, from seeds picked to be of the same kind."""

from collections.abc import Callable

import pandas as pd

from tiapp.charts import Band, Plot, Trace
from tiapp.data.results import Results
from tiapp.design import with_cohort
from tiapp.reproductions.bryson_agents import correct_heads, heads
from tiapp.reproductions.cohorts import CohortCache, Reproduction, RowsAndCharts, preset
from tiapp.reproductions.verdicts import by_picking


def _orders_early(results: Results) -> pd.Series:
    return (results.agents["solved"] == 1) & (results.agents["last_error"].fillna(0) <= 100)


def _errs_late(results: Results) -> pd.Series:
    return (results.agents["solved"] == 1) & (results.agents["last_error"].fillna(0) > 300)


def _stuck_on_cd(results: Results) -> pd.Series:
    return heads(results.agents["stack"]).isin(["s(D)a(C)a(B)", "a(C)s(D)a(B)"])


def _crosses(results: Results) -> pd.Series:
    agents = results.agents
    return (
        (agents["passed"] == 1) & (agents["solved"] == 1) & (agents["stack"] == "s(A)a(E)a(D)s(B)")
    )


def _slips(results: Results) -> pd.Series:
    before = correct_heads(results, "T2a").isin(["s(A)s(B)a(E)", "s(A)s(B)s(C)"])
    return before & (correct_heads(results, "T3") == "")


# Each figure's kind of run, in words and as a test of every agent.
KINDS: dict[int, tuple[str, Callable[[Results], pd.Series]]] = {
    2: ("orders the series, with no error after trial 100", _orders_early),
    3: ("orders the series, yet errs after trial 300", _errs_late),
    4: ("s(D) and a(C) on top, then a(B)", _stuck_on_cd),
    5: ("passes, and ends as s(A)a(E)a(D)s(B)", _crosses),
    6: ("s(A)s(B), then a(E) or s(C); slips on triads", _slips),
}


def figures(cohorts: CohortCache) -> RowsAndCharts:
    rows, charts = [], []
    for number, (words, is_of_kind) in KINDS.items():
        design = preset(f"bryson2007-fig{number}")
        run = cohorts.run(with_cohort(design, record="states"))
        shown, others = bool(is_of_kind(run).all()), is_of_kind(cohorts.cohort(design, 2000))
        variant = "Share of unpicked agents"
        rows.append(by_picking(f"Figure {number}", variant, shown, others, words))
        charts.append(_weights(run))
    return rows, charts


def _weights(run: Results) -> Plot:
    design, agent = run.design, run.agents.iloc[0]
    weights = run.states[run.states["variable"] == "weight"]
    traces = [
        Trace(name, own["trial"].to_numpy(), own["value"].to_numpy(), item=item)
        for item, name in enumerate(design.series.names)
        for own in [weights[weights["item"] == name]]
    ]
    ends = run.phases[["phase", "last_trial", "trials"]].itertuples(index=False)
    bands = [Band(phase, last - trials, last) for phase, last, trials in ends]
    bands = bands if len(bands) > 1 else []
    note = (
        f"τ = {agent['tau']:g}, δ = {agent['delta']:g}, seed {design.cohort.seed} (picked). "
        f"It ends as {agent['stack']}, after {agent['errors']} errors."
    )
    return Plot(design.title, "Trial", "Weight", traces, bands=bands, note=note)


REPRODUCTIONS = (
    Reproduction(
        "bryson2007-figures",
        "Figures 2 to 6: single agents",
        "Each plot is one agent with the figure’s τ and δ. Its seed was picked to show the same "
        "kind of run, so it illustrates and proves nothing; the table says how common that kind "
        "is. Figures 2 and 6 are as printed, and the others use the closest reading.",
        figures,
    ),
)
