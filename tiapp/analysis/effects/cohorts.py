"""The tally of a simulated cohort, from its tables or straight from the workers."""

import re
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

from tiapp import limits
from tiapp.analysis.effects.counts import GROUP, Tally
from tiapp.analysis.effects.joining import continued, joined
from tiapp.analysis.effects.tallying import tally, tally_part
from tiapp.data.results import Frames, Progress, Results, stream
from tiapp.design import Design
from tiapp.design.boards import phase_boards
from tiapp.design.notes import ignored_in_cohort
from tiapp.design.settings import phase_value
from tiapp.design.subjects import group_designs, subject_design
from tiapp.engine import Cancelled, Simulation
from tiapp.engine.cancellation import Cancel
from tiapp.engine.plan import orders
from tiapp.errors import UserError
from tiapp.models import get_model


def tally_results(results: Results) -> Tally:
    """The tally of what `tiapp.run` returned. It needs `record` to be at least "choices"."""
    trials = results["trials" if "trials" in results.tables else "choices"]
    counted = tally(trials, results.design.series, results.agents, results.phases)
    return _with_design(counted, results.design)


def tally_cohort(
    design: Design,
    jobs: int | None = None,
    progress: Progress | None = None,
    cancel: Cancel = None,
    so_far: Callable[[Tally], None] | None = None,
) -> Tally:
    """Run the design's cohort and keep only its tally.

    Args:
        design: A design, such as `tiapp.load_design` returns.
        jobs: How many cores to use; all by default.
        progress: Called with the number of agents done and the number in all.
        cancel: A `threading.Event`. Setting it returns the agents that had finished, or raises
            `tiapp.engine.Cancelled` if none had.
        so_far: Called with the tally so far during a long run, at widening intervals.
    """
    cohort = design.cohort.model_copy(update={"record": "trials"})
    simulation = Simulation(design.model_copy(update={"cohort": cohort}))
    _check_size(simulation)
    series = {cell.group: cell.design.series for cell in simulation.cells}
    notes = dict.fromkeys(text for each in simulation.variants for text in ignored_in_cohort(each))

    def digest(frames: Frames) -> tuple[Tally, bool]:
        """The tally, and whether its agents have finished."""
        trials, agents = frames["trials"], frames["agents"]
        listed = agents
        if agents.empty:
            listed = trials[:1].filter(["agent", GROUP]).assign(model=None)
        group, earlier = listed[GROUP].iloc[0] if design.groups else "", []
        if "series" in trials and (trials["trial"][:1] > 1).any():
            own = subject_design(design, int(listed["agent"].iloc[0]), group)
            earlier = [order.text for order in orders(own)]
        counted = tally_part(trials, series[group], listed, frames["phases"], earlier)
        return counted, not agents.empty

    def described(counted: Tally) -> Tally:
        return replace(_with_design(counted, design), ignored=tuple(notes))

    parts: list[Tally] = []
    unfinished: Tally | None = None
    done = places = 0
    began, wait = time.monotonic(), 1.0
    spans = stream(simulation, digest, jobs, cancel, without=["choices"])
    with suppress(Cancelled), closing(spans):
        for span, tallies in spans:
            for part, finished in tallies:
                unfinished = continued(unfinished, part) if unfinished else part
                if finished:
                    places += int(unfinished.timelines.segments["stop"].max(initial=0))
                    if places >= limits.ALIGNED_TRIALS:
                        unfinished = replace(
                            unfinished, timelines=replace(unfinished.timelines, bits=None)
                        )
                    parts.append(unfinished)
                    unfinished = None
            if not span:
                continue
            done += len(span)
            if progress:
                progress(done, len(simulation.agents))
            if so_far and done < len(simulation.agents) and time.monotonic() - began > wait:
                parts, wait = [joined(parts)], 2 * (time.monotonic() - began)
                so_far(described(parts[0]))
    if not parts:
        raise Cancelled
    return described(joined(parts))


def _with_design(counted: Tally, design: Design) -> Tally:
    """The tally with what only the design says: the keys that are swept, and how runs begin."""
    sweep, groups = design.cohort.sweep, group_designs(design).values()
    models = [get_model(str(n)) for n in sweep.get("model", [each.model.name for each in groups])]
    titles = {p.name: p.title for model in models for p in model.parameters} | {"model": "Model"}
    titles |= {
        key: f"{phase.name}: {re.sub('[._]', ' ', key.removeprefix(f'{phase.name}.'))}"
        for each in groups
        for phase in each.phases
        for key in sweep
        if key.startswith(f"{phase.name}.")
    }
    swept = {key: titles.get(key, key) for key, values in sweep.items() if len(set(values)) > 1}
    example = {key: phase_value(design, key) if "." in key else sweep[key][0] for key in swept}
    switches = frozenset(key for key in swept if isinstance(example[key], bool))
    if len(groups) > 1:
        swept = {GROUP: "Group"} | swept
    in_sessions = groups_that_begin_in_sessions(design)
    return replace(counted, swept=swept, switches=switches, begin_in_sessions=in_sessions)


def groups_that_begin_in_sessions(design: Design) -> frozenset[str]:
    firsts = {group: each.phases[0] for group, each in group_designs(design).items()}
    return frozenset(
        group
        for group, phase in firsts.items()
        if phase.sessions or f"{phase.name}.sessions" in design.cohort.sweep
    )


def _check_size(simulation: Simulation) -> None:
    groups = {cell.group: cell.design for cell in simulation.cells}.values()
    boards = sum(map(_counts_kept, groups)) // len(groups)
    if len(simulation.agents) > (most := limits.TALLIED_BOARDS // boards):
        raise UserError(
            f"{len(simulation.agents):,} agents are too many to analyse in memory: the limit for "
            f"this design is {most:,}. Use fewer, or export the cohort as CSV."
        )


def _counts_kept(design: Design) -> int:
    """Roughly how many counts an agent needs: one for each board, and three for each session."""
    boards = sum(
        min(len(phase_boards(phase, series).items), phase.most_counted * design.sessions)
        for phase, series in zip(design.phases, design.phase_series, strict=True)
    )
    sessions = design.sessions * sum(phase.sessions or 1 for phase in design.phases)
    return 30 + boards + 3 * (sessions - len(design.phases))
