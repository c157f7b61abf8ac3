"""Every effect by name, with its definition, and the calls that analysts use."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial

import pandas as pd

from tiapp.analysis.effects import census, curves, learning, overlays, pairs, sweeps, triads
from tiapp.analysis.effects.cohorts import tally_results
from tiapp.analysis.effects.comparing import compare
from tiapp.analysis.effects.counts import DIFFERENCE, LATENCY, STRENGTH, Tally
from tiapp.analysis.effects.findings import (
    Finding,
    NotApplicable,
    Options,
    Overlay,
    PlotLayout,
    Scores,
    Tallies,
)
from tiapp.analysis.effects.grouping import in_each_group, of_each_group
from tiapp.analysis.effects.scores import available_scores
from tiapp.analysis.effects.timelines import NON_NEIGHBOURS, TAUGHT
from tiapp.data.results import Results
from tiapp.errors import UserError, suggest

Data = Tally | Results
_RIGHT = "Right (%)"
_DISTANCE = "Distance in rank (1 is a premise)"


@dataclass(frozen=True)
class Effect:
    title: str
    definition: str
    find: Callable[[Tallies, Options], Finding]


def _plotted(
    definition: str,
    score: Callable[[Tally, Options], Scores],
    layout: PlotLayout,
    published: Callable[[Tally], Sequence[Overlay]] = lambda tally: (),
) -> Effect:
    find = partial(compare, score=score, layout=layout, overlays=published)
    return Effect(layout.title, definition, find)


def _of_boards(
    definition: str,
    score: Callable[[Tally, Options], Scores],
    layout: PlotLayout,
    published: Callable[[Tally], Sequence[Overlay]] = lambda tally: (),
) -> Effect:
    """An effect that is scored in each group alone, since groups may differ in their boards."""
    return _plotted(definition, in_each_group(score), layout, of_each_group(published))


_CURVE = PlotLayout(
    "Learning curve", "Trial", "Premises right (%)", "line", chance=50, numeric=True, quorum=0.5
)


def _curve(definition: str, flag: int, layout: PlotLayout) -> Effect:
    def find(tallies: Tallies, options: Options) -> Finding:
        align = options.align or curves.usual_alignment(tallies.values())
        score = partial(curves.learning_curve, flag=flag)
        if align == curves.FIRST_TRIAL:
            return compare(tallies, replace(options, align=None), score, layout)
        aligned = replace(layout, x_label=f"Trial from the start of {align}")
        return compare(tallies, replace(options, align=align), score, aligned)

    return Effect(layout.title, definition, find)


EFFECTS = {
    "learning": _curve(
        "Accuracy on the premises where feedback follows, in blocks that widen as the run goes on.",
        TAUGHT,
        _CURVE,
    ),
    "non-neighbours": _curve(
        "Accuracy on ranked pairs that are not premises, with feedback or without, over the run.",
        NON_NEIGHBOURS,
        replace(_CURVE, title="Learning of non-neighbours", y_label=_RIGHT),
    ),
    "phases": _plotted(
        "Accuracy on the premises in each phase, among those who reached it.",
        learning.accuracy_by_phase,
        PlotLayout("Accuracy by phase", "Phase", "Premises right (%)", chance=50),
    ),
    "sessions": _plotted(
        "Accuracy on the premises in each session, among those who reached it.",
        learning.accuracy_by_session,
        replace(_CURVE, title="Accuracy by session", x_label="Session", style="line-points"),
    ),
    "criterion": _plotted(
        "The length of each phase, among those who met its criterion at the first attempt.",
        learning.trials_to_criterion,
        PlotLayout("Trials to criterion", "Phase", "Trials", "bars", "count"),
    ),
    "criterion-sessions": _plotted(
        "Each phase’s sessions, among those who met its criterion at the first attempt.",
        learning.sessions_to_criterion,
        PlotLayout("Sessions to criterion", "Phase", "Sessions", "bars", "count"),
    ),
    "failures": _plotted(
        "The share of all agents whose first missed criterion was in each phase.",
        learning.failures,
        PlotLayout(
            "Who fails, and where", "Phase failed", "Agents (%)", "bars", "share", everyone=True
        ),
    ),
    "pairs": _of_boards(
        "Choices of the first item of each pair, which is the better one if either is.",
        pairs.by_pair,
        PlotLayout("Accuracy by pair", "Pair", "Chose the first item (%)", "bars", chance=50),
        overlays.pairs,
    ),
    "serial-position": _of_boards(
        "Accuracy on each premise along the series. The effect is a dip towards the middle.",
        pairs.serial_position,
        PlotLayout("Serial position", "Premise", _RIGHT, chance=50),
    ),
    "end-anchor": _of_boards(
        "Accuracy on pairs with and without an end item, over the distances that both kinds have.",
        pairs.end_anchor,
        PlotLayout("End anchor", "Pairs", _RIGHT, "bars", chance=50),
    ),
    "distance": _of_boards(
        "Accuracy by difference in rank, leaving out end items, which need no inference.",
        pairs.distance,
        PlotLayout("Symbolic distance, without end items", _DISTANCE, _RIGHT, chance=50),
    ),
    "distance-with-ends": _of_boards(
        "Accuracy by difference in rank over all pairs, which mixes distance with the end anchor.",
        partial(pairs.distance, ends=True),
        PlotLayout("Distance, with end items", _DISTANCE, _RIGHT, chance=50),
    ),
    "triads": _of_boards(
        "Choices of the best, middle and worst of three different items.",
        triads.by_rank,
        PlotLayout("Triad choices by rank", "Item chosen", "Choices (%)", "bars", chance=100 / 3),
        overlays.ranks,
    ),
    "each-triad": _of_boards(
        "Choices of the best item of each triad.",
        triads.each_triad,
        PlotLayout("Accuracy by triad", "Triad", _RIGHT, "bars", chance=100 / 3),
        overlays.triads,
    ),
    "pseudo-triads": _of_boards(
        "Accuracy when one item of a pair is shown twice, beside the same pairs and true triads.",
        triads.pseudo_triads,
        PlotLayout("Pseudo-triads", "Board", _RIGHT, "bars"),
    ),
    "census": _plotted(
        "Stacks that get every premise right, by their first three rules.",
        census.census,
        PlotLayout(
            "Census of rule stacks",
            "First three rules",
            "Agents (%)",
            "bars",
            "share",
            everyone=True,
        ),
        overlays.stacks,
    ),
    "latency-distance": _of_boards(
        "The latency of right choices by difference in rank, leaving out pairs with an end item.",
        partial(pairs.distance, measure=LATENCY),
        PlotLayout("Latency by distance, without end items", _DISTANCE, "Latency", kind="number"),
    ),
    "latency-position": _of_boards(
        "The latency of right choices on each premise. Contiguity is speed at the rewarded end.",
        partial(pairs.serial_position, measure=LATENCY),
        PlotLayout("Latency by serial position", "Premise", "Latency", kind="number"),
    ),
    "strength": _of_boards(
        "The right item’s lead in evidence, over the larger. Distances 2 to 4 are D1 to D3.",
        partial(pairs.distance, measure=STRENGTH),
        PlotLayout(
            "Decoding strength, without end items",
            _DISTANCE,
            "Normalised difference",
            kind="number",
        ),
    ),
    "strength-raw": _of_boards(
        "The right item’s cosine less the other’s, as Wu and Levy’s text reports it.",
        partial(pairs.distance, measure=DIFFERENCE),
        PlotLayout(
            "Decoding strength before normalising", _DISTANCE, "Difference in cosine", kind="number"
        ),
        overlays.decoding,
    ),
    "heat-map": Effect("Heat map", "A score’s mean in each cell of a sweep.", sweeps.heat_map),
    "sweep": Effect("Along the sweep", "A score’s mean at each swept value.", sweeps.profile),
}


def effect(
    name: str,
    data: Data | Mapping[str, Data],
    *,
    rejected: bool = False,
    phases: Sequence[str] | None = None,
    by: Sequence[str] | None = None,
    published: bool = True,
    across: Sequence[str] | None = None,
    score: str | None = None,
    pool: bool = False,
    align: str | None = None,
) -> Finding:
    """One effect as a `.chart` and a `.table`, or `NotApplicable` if the data cannot show it.

    Args:
        name: One of `EFFECTS`.
        data: What `tiapp.run` or `tally` returns, or a dict of those by label.
        rejected: Count the agents that missed a criterion.
        phases: The phase or phases to count; the tests by default.
        by: The column or columns of the agents' table to split by; the model by default.
            Groups are drawn apart as well.
        published: Add published figures, where some apply.
        across: The swept keys that "heat-map" and "sweep" show.
        score: The one of `SCORES` that they show.
        pool: Draw the groups as one, by rank where their items differ.
        align: Count the learning curve's trials from the start of this phase, or of "each list",
            "each session" or "each new order", or from the "first trial". By default fresh lists
            are aligned, and so is an order that changes at a different trial for each agent.
    """
    if name not in EFFECTS:
        raise UserError(f"There is no effect “{name}”. {suggest(name, EFFECTS)}")
    labelled = data if isinstance(data, Mapping) else {"": data}
    tallies = {label: _tallied(each) for label, each in labelled.items()}
    options = Options(rejected, phases, by, published, across, score, pool, align)
    return EFFECTS[name].find(tallies, _checked(list(tallies.values()), options))


def agent_scores(data: Data, phases: Sequence[str] | None = None) -> pd.DataFrame:
    """The agents' table with a column for each of `SCORES` that the data can give.

    `data` is what `tiapp.run` or `tally` returns, and `phases` are as for `effect`.
    """
    tally = _tallied(data)
    found = available_scores(tally, _checked([tally], Options(phases=phases)))
    return tally.agents.assign(
        **{name: scores.values[:, 0] for name, scores in found.items() if name not in tally.agents}
    )


def every_effect(tallies: Tallies, options: Options) -> pd.DataFrame:
    """The tables of all the effects that apply, end to end, each with its note."""
    tables = []
    for name, each in EFFECTS.items():
        with suppress(NotApplicable):
            found = each.find(tallies, options)
            tables.append(found.table.assign(note=found.chart.note))
            tables[-1].insert(0, "effect", name)
    if not tables:
        raise NotApplicable("None of the effects applies to these data.")
    return pd.concat(tables, ignore_index=True)


def _tallied(data: Data) -> Tally:
    if not isinstance(data, Tally | Results):
        raise UserError("Give what tiapp.run returns, or tally(trials, series) for a table.")
    return data if isinstance(data, Tally) else tally_results(data)


def _checked(tallies: Sequence[Tally], options: Options) -> Options:
    """Options in which one name stands for a list of one, and every name is known."""
    columns = [str(name) for tally in tallies for name in tally.agents]
    phases = [name for tally in tallies for name in tally.outcomes.phase_names]
    given = asdict(options)
    for key, known in {"phases": phases, "by": columns, "across": columns}.items():
        if isinstance(given.get(key), str):
            given[key] = [given[key]]
        for name in given.get(key) or ():
            if name not in known:
                raise UserError(f"{key}: there is no “{name}”. {suggest(name, known)}")
    if options.align not in (None, *(starts := [*phases, *curves.ALIGNMENTS, curves.FIRST_TRIAL])):
        raise UserError(
            f"align: there is no “{options.align}”. {suggest(str(options.align), starts)}"
        )
    return Options(**given)
