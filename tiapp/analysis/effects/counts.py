"""Each agent's counts of outcomes, from which every effect is worked out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tiapp.analysis.effects.outcomes import Outcomes
from tiapp.analysis.effects.timelines import Timelines
from tiapp.data.results import fault_note
from tiapp.design import Series
from tiapp.words import counted

GROUP = "group"
# The columns of trials.csv that are averaged, where a table has them.
LATENCY, STRENGTH, DIFFERENCE = MEASURES = ("latency", "decoding_strength", "cosine_difference")


def _block_edges() -> np.ndarray:
    edges = [0]
    while edges[-1] < 2**31:
        edges.append(edges[-1] + 4 * max(1, edges[-1] // 40))
    return np.array(edges)


# The last trial before each block of a learning curve. Blocks widen as a run goes on, so one set
# serves runs of any length.
BLOCK_EDGES = _block_edges()


@dataclass(frozen=True, eq=False)
class Tally:
    """A cohort's counts. Entry k says that row `agent[k]` of `agents` had `outcome[k]`, an index
    of `outcomes`, `count[k]` times."""

    agents: pd.DataFrame  # agents.csv, or just `agent` for real subjects
    series: Series  # the one given; `outcomes` has those that were in force
    outcomes: Outcomes
    agent: np.ndarray
    outcome: np.ndarray
    count: np.ndarray
    measures: dict[str, tuple[np.ndarray, np.ndarray]]  # each entry's sum, and of how many
    curve: np.ndarray  # [agent, block]: how many premises it got wrong, and how many right
    ends: pd.DataFrame | None  # phases.csv, with `agent` as a row of `agents`
    timelines: Timelines
    unusual: frozenset[str]  # the groups without `usual_feedback`; "" where there are no groups
    swept: dict[str, str] = field(default_factory=dict)  # `group` and each swept key, with titles
    switches: frozenset[str] = frozenset()  # the swept keys whose 1 and 0 are yes and no
    ignored: tuple[str, ...] = ()  # a sentence on each part of the design that has no effect
    # The groups whose first phase is run as sessions, which the tables alone may not show.
    begin_in_sessions: frozenset[str] = frozenset()

    def __repr__(self) -> str:
        return f"<Tally of {counted(len(self.agents), self.noun)} on {self.series}>"

    @property
    def usual_feedback(self) -> bool:
        """Whether only wrong choices on premises went unrewarded, and every amount was 1."""
        return not self.unusual

    @property
    def noun(self) -> str:
        return "agent" if "model" in self.agents else "subject"

    @cached_property
    def passed(self) -> np.ndarray:
        """Whether each agent met every criterion. With none known, they all did."""
        if "passed" not in self.agents:
            return np.ones(len(self.agents), bool)
        return self.agents["passed"].to_numpy(bool)

    @property
    def undecided(self) -> np.ndarray:
        """Whether each is a person who has neither finished nor missed a criterion."""
        return self.passed & ~np.asarray(self.agents.get("finished", True), bool)

    @property
    def fault_note(self) -> str:
        """How many agents their model stopped early, and why; or "" if it stopped none."""
        return fault_note(self.agents)

    @cached_property
    def judged(self) -> bool:
        """Whether any criterion was applied."""
        return not self.passed.all() or (self.ends is not None and self.ends["passed"].count() > 0)

    @cached_property
    def phases(self) -> tuple[str, ...]:
        """The phases in which anybody made a choice."""
        return self.outcomes.phases_of(np.ones(len(self.outcomes.keys), bool))

    @cached_property
    def reordered(self) -> bool:
        """Whether some agent's items changed their order."""
        return bool(self.timelines.reorders.any())

    @cached_property
    def groups(self) -> list[tuple[np.ndarray, "Tally"]]:
        """Each group's rows of `agents`, and its tally alone. Empty where there are no groups."""
        if GROUP not in self.agents:
            return []
        codes, names = pd.factorize(self.agents[GROUP], sort=True)
        return [(np.flatnonzero(codes == k), self._of(codes == k, n)) for k, n in enumerate(names)]

    def _of(self, members: np.ndarray, group: str) -> "Tally":
        row, entries = (members.cumsum() - 1).astype(np.int32), members[self.agent]
        own = np.bincount(self.outcome[entries], minlength=len(self.outcomes.keys)) > 0
        timelines, ends = self.timelines.of(members), self.ends
        timelines.segments["agent"] = row[timelines.segments["agent"]]
        if ends is not None:
            ends = ends[members[ends["agent"]]]
            ends = ends.assign(agent=row[ends["agent"]])
        # The group may have met the phases in a sequence of its own.
        visits = pd.DataFrame(timelines.segments[["agent", "phase"]]).drop_duplicates()
        turns = visits.groupby("agent").cumcount().groupby(visits["phase"]).max()
        sequence = turns.reindex(range(len(self.outcomes.phase_names))).to_numpy().argsort()
        timelines.segments["phase"] = sequence.argsort()[timelines.segments["phase"]]
        measures = {name: (a[entries], b[entries]) for name, (a, b) in self.measures.items()}
        return replace(
            self,
            agents=self.agents[members].drop(columns=GROUP),
            outcomes=self.outcomes.among(own, sequence),
            agent=row[self.agent[entries]],
            outcome=narrowed(own.cumsum() - own)[self.outcome[entries]],
            count=self.count[entries],
            measures={name: both for name, both in measures.items() if both[1].any()},
            curve=self.curve[members],
            ends=ends,
            timelines=timelines,
            unusual=self.unusual & {group},
            begin_in_sessions=self.begin_in_sessions & {group},
        )

    def counted(self, wanted: np.ndarray, phases: Sequence[str] | None) -> np.ndarray:
        """As `Outcomes.counted`, but by default only under the last order that was tested."""
        if phases is None and self.reordered:
            wanted = wanted & self.outcomes.last_order
        return self.outcomes.counted(wanted, phases)

    def totals(self, level: np.ndarray, levels: int, values: np.ndarray) -> np.ndarray:
        """[agent, level]: the sum of the entries' `values`. An outcome at level -1 is left out."""
        wanted = np.flatnonzero((level >= 0)[self.outcome])
        cell = self.agent[wanted] * np.int64(levels) + level[self.outcome[wanted]]
        sums = np.bincount(cell, values[wanted], len(self.agents) * levels)
        return sums.reshape(len(self.agents), levels)

    def percent(self, level: np.ndarray, levels: int, hit: np.ndarray) -> np.ndarray:
        """[agent, level]: the percentage of trials whose outcome is a `hit`; NaN with no trial."""
        counts = self.totals(np.where(level < 0, -1, 2 * level + hit), 2 * levels, self.count)
        return 100 * ratio(counts[:, 1::2], counts[:, ::2] + counts[:, 1::2])

    def mean(self, level: np.ndarray, levels: int, measure: str) -> np.ndarray:
        sums, counts = self.measures[measure]
        return ratio(self.totals(level, levels, sums), self.totals(level, levels, counts))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, and NaN where the whole is 0."""
    return part / np.where(whole == 0, np.nan, whole)


def narrowed(counts: np.ndarray) -> np.ndarray:
    """Counts in the narrowest type that holds them."""
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))
