"""How training went: accuracy by phase and session, time to criterion, and who fails where."""

import numpy as np
import pandas as pd

from tiapp.analysis.effects.counts import Tally, ratio
from tiapp.analysis.effects.curves import ALIGNMENTS, FIRST_TRIAL
from tiapp.analysis.effects.findings import HALF_REMAIN, NotApplicable, Options, Scores

_NO_SESSIONS = "These trials are not in sessions."


def accuracy_by_phase(tally: Tally, options: Options) -> Scores:
    outcomes = tally.outcomes
    if not outcomes.premise.any():
        raise NotApplicable("No premise was shown for a free choice.")
    names, level = outcomes.phase_names, np.where(outcomes.premise, outcomes.phase, -1)
    return Scores(names, tally.percent(level, len(names), outcomes.correct))


def accuracy_by_session(tally: Tally, options: Options) -> Scores:
    """Aligned on a phase, it has that phase's sessions alone, counted from its first."""
    if not tally.timelines.changes("session").any():
        raise NotApplicable(_NO_SESSIONS)
    segments, names, agents = (
        tally.timelines.segments,
        tally.outcomes.phase_names,
        len(tally.agents),
    )
    session, phases = segments["session"], []
    if options.align and (
        options.align in names or options.align not in (*ALIGNMENTS, FIRST_TRIAL)
    ):
        phases = [options.align]
        segments = segments[np.array([name in phases for name in names])[segments["phase"]]]
        by_agent = pd.Series(segments["session"]).groupby(segments["agent"])
        session = by_agent.rank("dense").to_numpy(int)
    if not segments["premises"].any():
        raise NotApplicable("No premise was shown for a free choice.")
    level, numbers = pd.factorize(session, sort=True)
    cell = segments["agent"] * np.int64(len(numbers)) + level
    right, shown = (
        np.bincount(cell, segments[name], agents * len(numbers)).reshape(agents, -1)
        for name in ("right", "premises")
    )
    remark = HALF_REMAIN if agents > 1 else ""
    return Scores(
        list(map(str, numbers)), 100 * ratio(right, shown), phases, numbers.tolist(), remark
    )


def sessions_to_criterion(tally: Tally, options: Options) -> Scores:
    if not tally.timelines.changes("session").any():
        raise NotApplicable(_NO_SESSIONS)
    ends = _criteria(tally)
    if "sessions" not in ends or not (ends["sessions"][ends["passed"].notna()] > 1).any():
        raise NotApplicable("No phase with a criterion took more than one session.")
    scores = trials_to_criterion(tally, options, "sessions")
    for rows, own in tally.groups or [(np.arange(len(tally.agents)), tally)]:
        scores.values[np.ix_(rows, ~np.isin(scores.levels, _phases_in_sessions(own)))] = np.nan
    return scores


def _phases_in_sessions(tally: Tally) -> list[str]:
    """The phases in which a new session began, other than by going round all the phases again."""
    phase = tally.timelines.segments["phase"]
    began = tally.timelines.changes("session") & (phase >= np.roll(phase, 1))
    if tally.begin_in_sessions:
        began |= tally.timelines.segments["starts_run"]
    return [tally.outcomes.phase_names[k] for k in np.unique(phase[began])]


def trials_to_criterion(tally: Tally, options: Options, unit: str = "trials") -> Scores:
    ends = _criteria(tally)
    phase, names = pd.factorize(ends["phase"], sort=isinstance(ends["phase"].array, pd.Categorical))
    met = ends["passed"].to_numpy(np.int8, na_value=0) == 1
    if not met.any():
        raise NotApplicable("No agent met a criterion.")
    agent, trials = ends["agent"].to_numpy(), ends[unit].to_numpy()
    cells, first = np.unique(agent * np.int64(len(names)) + phase, return_index=True)
    values = np.full((len(tally.agents), len(names)), np.nan)
    values.flat[cells] = np.where(met, trials, np.nan)[first]
    repeated = tally.timelines.has("session") and len(cells) < len(ends)
    remark = "The first time through each phase." if repeated else ""
    return Scores([str(name) for name in names], values, remark=remark)


def failures(tally: Tally, options: Options) -> Scores:
    ends = _criteria(tally)
    judged = {str(name) for name in ends["phase"][ends["passed"].notna()].unique()}
    names = [name for name in tally.outcomes.phase_names if name in judged]
    names += sorted(judged.difference(names))
    codes, failed = pd.factorize(tally.agents["failed_phase"])
    places = {name: place for place, name in enumerate(names)}
    level = np.array([*(places.get(str(name), len(names)) for name in failed), -1])[codes]
    if "fault" in tally.agents:
        level[tally.agents["fault"].notna()] = len(names)
    if (level == len(names)).any():
        names.append("a fault")
    values = 100.0 * np.column_stack([level[:, None] == np.arange(len(names)), level >= 0])
    for rows, own in tally.groups:  # a group cannot fail a criterion that it is not set
        assert own.ends is not None
        unset = judged - set(map(str, own.ends["phase"][own.ends["passed"].notna()].unique()))
        for name in unset:
            values[rows, places[name]] = np.nan
    if not (undecided := tally.undecided).any():
        return Scores([*names, "in all"], values)
    known = np.zeros(values.shape, bool)
    for name in judged:
        known[ends["agent"][(ends["phase"] == name) & ends["passed"].notna()], places[name]] = True
    values[undecided[:, None] & ~known] = np.nan
    remark = "Those who have not finished count only in the phases that they have passed."
    return Scores([*names, "in all"], values, remark=remark)


def _criteria(tally: Tally) -> pd.DataFrame:
    if tally.ends is None:
        raise NotApplicable("These trials do not say which criteria were met.")
    if not tally.judged:
        raise NotApplicable("No phase has a criterion, so no agent passes or fails.")
    return tally.ends
