"""The learning curve, along the whole run or from the start of a phase, a list or a session."""

from collections.abc import Iterable
from functools import partial
from itertools import pairwise

import numpy as np

from tiapp import limits
from tiapp.analysis.effects.boundaries import Boundaries, boundaries_of
from tiapp.analysis.effects.counts import BLOCK_EDGES, GROUP, Tally, ratio
from tiapp.analysis.effects.findings import HALF_REMAIN, NotApplicable, Options, Scores
from tiapp.analysis.effects.timelines import NON_NEIGHBOURS, TAUGHT, Timelines
from tiapp.charts import Band
from tiapp.design.schema import WHAT_IF

# What a curve can be aligned on besides a phase, and the field of `Timelines` that marks it.
ALIGNMENTS = {"each list": "list", "each session": "session", "each new order": "series"}
FIRST_TRIAL = "first trial"  # as an alignment: the whole run
_POINT_TRIALS, _WIDEST, _FEWEST_POINTS = 120, 20, 6
_MOST_RESTARTS, _MOST_POINTS = 20, 100
_MARKED_AGENTS = 5_000  # enough to place a median on a plot


def learning_curve(tally: Tally, options: Options, flag: int = TAUGHT) -> Scores:
    """Accuracy over time on the trials that have this flag in `Timelines.bits`."""
    blocks, timelines = tally.curve.shape[1], tally.timelines
    if flag == TAUGHT and not blocks:
        raise NotApplicable("This needs numbered trials of the premises, with feedback.")
    if flag == NON_NEIGHBOURS and not tally.outcomes.non_neighbours.any():
        raise NotApplicable("No pair of non-neighbours was shown.")
    if timelines.bits is None and (options.align or flag != TAUGHT):
        raise NotApplicable(f"This needs numbered trials, and at most {limits.ALIGNED_TRIALS:,}.")
    agents = 1 if "agent" in (options.by or ()) else len(tally.agents)
    if GROUP in tally.swept and not options.pool:
        agents = max(1, agents // tally.agents[GROUP].nunique())
    remark = HALF_REMAIN if len(tally.agents) > 1 else ""
    if options.align:
        return _aligned(tally, options.align, flag, agents, remark)
    if (restarts := _restarts(tally)) or flag != TAUGHT:
        runs = timelines.spans("agent")
        origin = runs["start"] - runs["trial"] + 1
        cuts = [0, *restarts, int((runs["stop"] - origin).max())]
        least = cuts[-1] * len(restarts) // (len(cuts) * _MOST_POINTS)
        each = [start + _edges(stop - start, agents, least) for start, stop in pairwise(cuts)]
        edges = np.unique(np.concatenate(each))
        values = _accuracy(tally, flag, runs, origin, runs["start"], edges)
    else:
        edges, curve = _edges(BLOCK_EDGES[blocks], agents), tally.curve
        if len(edges) <= blocks:
            curve = np.add.reduceat(curve, BLOCK_EDGES.searchsorted(edges[:-1]), 1, np.int64)
        values = 100 * ratio(curve[..., 1], curve.sum(axis=2))
        if timelines.bits is not None:  # the last block stops where the longest run does
            edges[-1] = min(edges[-1], timelines.last_trial)
    levels, middles = _blocks(edges)
    return Scores(levels, values, (), middles, remark, boundaries=partial(_boundaries, tally))


def alignments(tally: Tally) -> list[str]:
    """What this tally's curve can be aligned on, other than its first trial."""
    timelines, outcomes = tally.timelines, tally.outcomes
    if timelines.bits is None:
        return []
    begun = np.zeros(len(outcomes.phase_names), bool)
    begun[timelines.segments["phase"][timelines.changes("phase")]] = True
    phases = outcomes.phases_of(outcomes.premise & begun[outcomes.phase])
    others = [name for name, field in ALIGNMENTS.items() if _applies(tally, field)]
    return [*others, *(name for name in phases if name != WHAT_IF)]


def usual_alignment(tallies: Iterable[Tally]) -> str:
    """Where curves count their trials from by default. Tallies on one plot must agree on it."""
    first, *others = {_usual_alignment(tally) for tally in tallies} or [FIRST_TRIAL]
    return FIRST_TRIAL if others else first


def _usual_alignment(tally: Tally) -> str:
    """The first trial, unless the whole run's curve would blur or hide the learning."""
    if tally.timelines.bits is None:
        return FIRST_TRIAL
    if _applies(tally, "list"):
        return "each list"
    return "each new order" if tally.reordered and not _restarts(tally) else FIRST_TRIAL


def _applies(tally: Tally, field: str) -> bool:
    return tally.reordered if field == "series" else bool(tally.timelines.changes(field).any())


def _aligned(tally: Tally, align: str, flag: int, agents: int, remark: str) -> Scores:
    """The curve from each such start. A phase or a new order also shows the teaching before it."""
    names, timelines = tally.outcomes.phase_names, _without_what_ifs(tally, tally.timelines)
    field = "phase" if align in names else ALIGNMENTS.get(align)
    if field is None or not (field == "phase" or _applies(tally, field)):
        raise NotApplicable(f"These trials cannot be aligned on {align}, since they have none.")
    spans = timelines.spans(field)
    run = spans["starts_run"].cumsum()
    count = timelines.counter(flag)
    shown = (count(spans["stop"]) - count(spans["start"]))[0] > 0
    earliest, wanted = spans["start"], shown
    if field in ("phase", "series"):
        before = np.r_[0, np.maximum.accumulate(np.where(shown, np.arange(len(spans)), 0))][:-1]
        earliest = np.where((run[before] == run) & shown[before], earliest[before], earliest)
    if field == "series":
        wanted = (
            shown & timelines.reorders[timelines.segments["starts_run"] | timelines.changes(field)]
        )
    elif field == "phase":  # a phase that is redone within a session counts the first time
        visits = np.flatnonzero(spans["phase"] == names.index(align))
        session = spans["session"][visits] if timelines.has("session") else np.zeros(len(visits))
        first = (np.diff(run[visits], prepend=0) != 0) | (np.diff(session, prepend=0) != 0)
        wanted = shown & np.isin(np.arange(len(spans)), visits[first])
    if not wanted.any():
        what = "premise had feedback" if flag == TAUGHT else "pair of non-neighbours was shown"
        raise NotApplicable(f"No {what} in {align}.")
    spans, earliest = spans[wanted], earliest[wanted]
    each = len(spans) / len(np.unique(run[wanted]))  # starts in a run
    origin, samples = spans["start"], int(agents * each)
    back, on = int((origin - earliest).max()), int((spans["stop"] - origin).max())
    edges = np.r_[-_edges(back, samples)[:0:-1], _edges(on, samples)]
    if each > 1:
        remark = f"Each {tally.noun}’s mean over every such start. {remark}".strip()
    else:
        remark = f"From the start of {align}. {remark}".strip()
    after = align if field == "phase" else "new order"
    marks = Boundaries([Band("before", -np.inf, 0), Band(after, 0, np.inf)] if back else ())
    levels, middles = _blocks(edges)
    values = _accuracy(tally, flag, spans, origin, earliest, edges)
    return Scores(levels, values, (), middles, remark, boundaries=lambda members: marks)


def _edges(length: int, agents: int, least: int = 0) -> np.ndarray:
    """The edges of the blocks in so many trials. Fewer agents get wider blocks, to steady them."""
    edges = np.r_[BLOCK_EDGES[: BLOCK_EDGES.searchsorted(length)], length]
    least = max(least, min(_WIDEST, _POINT_TRIALS // agents, length // _FEWEST_POINTS))
    kept = [0]
    for edge in edges[1:-1]:
        if edge - kept[-1] >= least and 2 * (length - edge) >= least:
            kept.append(edge)
    return np.unique([*kept, length])


def _blocks(edges: np.ndarray) -> tuple[list[str], list[float]]:
    """Each block's label and middle. Trial 1 is the first after edge 0, and -1 the last before."""
    ends = [(a + 1, b) if a >= 0 else (a, b - 1) for a, b in pairwise(edges.tolist())]
    labels = [f"{a}-{b}" if a > 0 else f"{a} to {b}" for a, b in ends]
    return labels, [(a + b) / 2 for a, b in ends]


def _accuracy(
    tally: Tally,
    flag: int,
    spans: np.ndarray,
    origin: np.ndarray,
    earliest: np.ndarray,
    edges: np.ndarray,
) -> np.ndarray:
    """[agent, block]: the percentage right between `edges`, counted from each span's origin."""
    agent, stop = spans["agent"].copy(), spans["stop"].copy()
    values = np.empty((len(tally.agents), len(edges) - 1))
    count = tally.timelines.counter(flag)
    totals = (count(np.clip(origin + at, earliest, stop)) for at in edges)
    for block, (before, after) in enumerate(pairwise(totals)):
        shown, right = (np.bincount(agent, counts, len(values)) for counts in after - before)
        values[:, block] = 100 * ratio(right, shown)
    return values


def _restarts(tally: Tally) -> list[int]:
    """The trials after which all of a group get a new order or list. No block spans one."""
    timelines = tally.timelines
    if timelines.bits is None or not (timelines.has("series") or timelines.has("list")):
        return []
    if timelines.numbers_start_again:
        return []
    trials = timelines.segments["trial"][timelines.changes("series") | timelines.changes("list")]
    after, runs = np.unique(trials - 1, return_counts=True)
    groups = tally.agents[GROUP].nunique() if GROUP in tally.agents else 1
    common = after[2 * runs * groups > timelines.segments["starts_run"].sum()]
    return common.tolist() if len(common) <= _MOST_RESTARTS else []


def _without_what_ifs(tally: Tally, timelines: Timelines) -> Timelines:
    names = tally.outcomes.phase_names
    return timelines.without(names.index(WHAT_IF)) if WHAT_IF in names else timelines


def _boundaries(tally: Tally, members: np.ndarray) -> Boundaries:
    rows, sample = np.flatnonzero(members), np.zeros(len(members), bool)
    sample[rows[:: -(-len(rows) // _MARKED_AGENTS)]] = True
    return boundaries_of(
        _without_what_ifs(tally, tally.timelines.of(sample)), tally.outcomes.phase_names
    )
