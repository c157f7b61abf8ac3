"""How training went: the learning curve, trials to criterion, and who fails where."""

import numpy as np
import pandas as pd

from tiapp.analysis.effects.counts import BLOCK_EDGES, Tally, ratio
from tiapp.analysis.effects.findings import NotApplicable, Options, Scores

_POINT_TRIALS, _WIDEST, _FEWEST_POINTS = 120, 20, 6


def learning_curve(tally: Tally, options: Options) -> Scores:
    if not (blocks := tally.curve.shape[1]):
        raise NotApplicable("This needs numbered trials of the premises, with feedback.")
    # The fewer the agents in a line, the more trials it takes to give a steady point.
    agents = 1 if "agent" in (options.by or ()) else len(tally.agents)
    least = min(_WIDEST, _POINT_TRIALS // agents, BLOCK_EDGES[blocks] // _FEWEST_POINTS)
    starts = [0]
    for block in range(1, blocks):
        before, after = np.diff(BLOCK_EDGES[[starts[-1], block, blocks]])
        if before >= least and 2 * after >= least:
            starts.append(block)
    first, last = BLOCK_EDGES[starts] + 1, BLOCK_EDGES[[*starts[1:], blocks]]
    curve = tally.curve
    if len(starts) < blocks:
        curve = np.add.reduceat(curve, starts, axis=1, dtype=np.int64)
    return Scores(
        [f"{start}-{stop}" for start, stop in zip(first, last, strict=True)],
        100 * ratio(curve[..., 1], curve.sum(axis=2)),
        order=((first + last) / 2).tolist(),
        remark="Drawn while half remain." if len(tally.agents) > 1 else "",
    )


def accuracy_by_phase(tally: Tally, options: Options) -> Scores:
    outcomes = tally.outcomes
    if not outcomes.premise.any():
        raise NotApplicable("No premise was shown for a free choice.")
    names, level = outcomes.phase_names, np.where(outcomes.premise, outcomes.phase, -1)
    return Scores(names, tally.percent(level, len(names), outcomes.correct))


def trials_to_criterion(tally: Tally, options: Options) -> Scores:
    ends = _criteria(tally)
    phase, names = pd.factorize(ends["phase"], sort=isinstance(ends["phase"].array, pd.Categorical))
    met = ends["passed"].to_numpy(np.int8, na_value=0) == 1
    if not met.any():
        raise NotApplicable("No agent met a criterion.")
    agent, trials = ends["agent"].to_numpy(), ends["trials"].to_numpy()
    cells, first = np.unique(agent * np.int64(len(names)) + phase, return_index=True)
    values = np.full((len(tally.agents), len(names)), np.nan)
    values.flat[cells] = np.where(met, trials, np.nan)[first]
    return Scores([str(name) for name in names], values)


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
    return Scores([*names, "in all"], values)


def _criteria(tally: Tally) -> pd.DataFrame:
    if tally.ends is None:
        raise NotApplicable("These trials do not say which criteria were met.")
    if not tally.judged:
        raise NotApplicable("No phase has a criterion, so no agent passes or fails.")
    return tally.ends
