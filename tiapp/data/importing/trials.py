"""Subjects' trials in the engine's own terms, and one subject's as a script for a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tiapp.data.columns import Columns, trial_columns, whole, words
from tiapp.data.importing.boards.parsing import position_of
from tiapp.data.importing.measures import combined, first_rows, rows_by_value
from tiapp.data.importing.question import Question, Reading
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.series.ordering import chains_of
from tiapp.design import Design, Series, parse_design
from tiapp.design.series import format_chain
from tiapp.engine.plan import BY_ANSWER, NO_REWARD, PROBE, REWARD, Script
from tiapp.engine.scoring import taken_items
from tiapp.errors import UserError, suggest
from tiapp.words import counted, first_few

FEEDBACK_READINGS = {
    "premises": "Only premises were rewarded; other boards gave no feedback",
    "all": "Every choice was rewarded if it was right",
}


@dataclass(frozen=True, eq=False)
class Trials:
    """`rows` are of `tiapp.engine.run_state.TRIAL`, by subject and then in order.

    Their `agent` counts from 1 along `agents`. Their `phase` counts from 0 along `phases`, and
    their `series` along `orders`.
    """

    rows: np.ndarray
    series: Series  # the first order, whose `names` number all the items
    agents: tuple[str, ...]
    phases: tuple[str, ...]
    reward_assumed: np.ndarray  # for each row: its reward was not in the laboratory's file
    has_positions: bool = True
    latency: np.ndarray | None = None
    orders: tuple[Series, ...] = ()  # by default, `series` alone
    groups: tuple[str, ...] = ()  # one for each agent, or none
    # For each row: nobody has said what followed it. Until someone does, it stands as a probe.
    reward_unknown: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    file_names: tuple[str, ...] = ()  # of the files first read, without their folders

    def __post_init__(self) -> None:
        object.__setattr__(self, "orders", self.orders or (self.series,))
        if not self.reward_unknown.any():
            object.__setattr__(self, "reward_unknown", np.zeros(len(self.rows), bool))

    def __repr__(self) -> str:
        trials, subjects = counted(len(self.rows), "trial"), counted(len(self.agents), "subject")
        return f"<{trials} by {subjects} on {self.series}: see .table>"

    @cached_property
    def table(self) -> pd.DataFrame:
        """The trials as trials.csv has them. `agent` is text, so that “007” stays “007”."""
        columns = self.columns(self.rows, self.rows["agent"] - 1)
        if not self.has_positions:
            unknown = whole(np.zeros(len(self.rows), np.int8), np.ones(len(self.rows), bool))
            columns |= {f"position_{k}": unknown for k in (1, 2, 3)}
        columns["reward_assumed"] = self.reward_assumed.view(np.int8)
        if self.feedback_unknown:
            columns["reward_assumed"] = whole(columns["reward_assumed"], self.reward_unknown)
            if "amount" in columns:  # what was on offer, in case it proves to have been paid
                columns["amount"][self.reward_unknown] = self.rows["amount"][self.reward_unknown]
        if self.latency is not None:
            columns["latency"] = self.latency
        return pd.DataFrame(columns, copy=False)

    def columns(self, rows: np.ndarray, subject: np.ndarray) -> Columns:
        """The columns of trials.csv for our rows or a model's. `subject` indexes `agents`."""
        extra = {name for name in ("session", "list", "amount") if (self.rows[name] != 1).any()}
        extra |= {"series"} if len(self.orders) > 1 else set()
        columns = trial_columns(rows, self.orders, self.phases, extra)
        columns["agent"] = words(subject, self.agents)
        if self.groups:
            codes, names = pd.factorize(np.array(self.groups, object))
            columns["group"] = words(codes[subject], list(names))
        return columns

    @cached_property
    def are_premises(self) -> np.ndarray:
        """For each row: its board is a premise of the order in force."""
        return under_orders(
            Series.are_premises, self.orders, self.rows["series"], self.rows["board"]
        )

    @property
    def feedback_unknown(self) -> bool:
        """Whether the file left unsaid what followed untrained boards."""
        return bool(self.reward_unknown.any())

    def with_feedback(self, feedback: str | None) -> "Trials":
        """The trials with any unknown feedback settled as "all" or "premises"."""
        if feedback is not None and feedback not in FEEDBACK_READINGS:
            raise UserError(f"Feedback is all or premises, not “{feedback}”.")
        if feedback is None or not self.feedback_unknown:
            return self
        rows, unknown = self.rows.copy(), self.reward_unknown
        if feedback == "all":
            rows["rewarded"][unknown] = (taken_items(rows) == rows["answer"])[unknown]
        assumed, none = self.reward_assumed | unknown, np.zeros(0, bool)
        return replace(self, rows=rows, reward_assumed=assumed, reward_unknown=none)

    def check_feedback(self) -> None:
        """Raise a Question if the feedback is unknown, since a model would learn from a guess."""
        if self.feedback_unknown:
            readings = [Reading(v, Recipe(feedback=k)) for k, v in FEEDBACK_READINGS.items()]
            raise Question(
                f"{self._unknown} What a model learns depends on it.", Recipe(), readings
            )

    @property
    def _unknown(self) -> str:
        count = counted(int(self.reward_unknown.sum()), "trial")
        return f"The file does not say whether feedback followed the {count} on untrained boards."

    @cached_property
    def feedback(self) -> str:
        """What was assumed about feedback, as a sentence for every fit to state."""
        assumed, silent = self.reward_assumed, self.rows["rewarded"] == PROBE
        unknown = f" {self._unknown} They can be plotted, and fitting will ask."
        unknown = unknown if self.feedback_unknown else ""
        if not assumed.any():
            recorded = "Rewards are as recorded; a trial with none recorded gave no feedback."
            return unknown.strip() or recorded
        taught, untaught = assumed & ~silent, assumed & silent
        parts = []
        if taught.any():
            parts.append(
                f"right choices were rewarded, and wrong ones were not, {self._on(taught)}"
            )
        if untaught.any():
            parts.append(f"there was no feedback {self._on(untaught)}")
        others = ~assumed & ~self.reward_unknown
        rest = (
            "The rest gave no feedback."
            if silent[others].all()
            else "Other rewards are as recorded."
        )
        rest = f" {rest}" if others.any() else ""
        return f"Assumed that {'; and that '.join(parts)}.{rest}{unknown}"

    def _on(self, marked: np.ndarray) -> str:
        """Where these rows are: “in every phase”, “on untrained boards in “test””."""
        phases = np.unique(self.rows["phase"][marked])
        names = [f"“{self.phases[k]}”" for k in phases]
        where = "in every phase" if len(names) == len(self.phases) else f"in {first_few(names, 8)}"
        if marked[np.isin(self.rows["phase"], phases)].all():
            return where
        premises = self.are_premises[marked]
        kind = "premises" if premises.all() else "some trials" if premises.any() else "other boards"
        return f"on {kind} {where}"

    def span(self, agent: str) -> slice:
        """Which rows are this subject's."""
        if agent not in self._spans:
            raise UserError(f"There is no subject “{agent}”. {suggest(agent, self.agents)}")
        return self._spans[agent]

    def of(self, agent: str) -> "Trials":
        """One subject's trials alone."""
        span = self.span(agent)
        rows = self.rows[span].copy()
        groups = self.groups[rows["agent"][0] - 1 :][:1]
        rows["agent"] = 1
        return replace(
            self,
            rows=rows,
            agents=(agent,),
            groups=groups,
            reward_assumed=self.reward_assumed[span],
            reward_unknown=self.reward_unknown[span],
            latency=None if self.latency is None else self.latency[span],
        )

    def design(self, model: str, values: dict[str, object] | None = None, **keys: object) -> Design:
        """A design to go with a script: these items and a model, with a token phase."""
        names, ranked = self.series.names, len(self.series.ranked)
        rest = names[min(ranked, len(names) - 2) :] if len(names) > ranked else ()
        return parse_design(
            {
                "series": [*chains_of(self.series), *([format_chain(rest)] if rest else [])],
                "model": {"name": model, **(values or {})},
                "phases": [{"name": "data", "sets": self._a_board_of_each_size, "trials": 1}],
                **keys,
            }
        )

    @cached_property
    def _spans(self) -> dict[str, slice]:
        edges = np.searchsorted(self.rows["agent"], np.arange(1, len(self.agents) + 2)).tolist()
        return {agent: slice(*edges[k : k + 2]) for k, agent in enumerate(self.agents)}

    @cached_property
    def _a_board_of_each_size(self) -> list[list[str]]:
        """Enough for a model to object if it cannot take triads."""
        boards = self.rows["board"]
        firsts = np.unique(boards[:, 2] >= 0, return_index=True)[1]
        return [[self.series.names[item] for item in boards[k] if item >= 0] for k in firsts]

    @cached_property
    def contingencies(self) -> np.ndarray:
        """What would have followed any choice on each trial, as the engine's outcomes.

        Reward is taken to follow the right answer, except where a phase rewarded every choice, or
        none, whether right or not. Its premises and its other boards are judged apart.
        """
        rows, rewarded = self.rows, self.rows["rewarded"]
        right = taken_items(rows) == rows["answer"]
        group = 2 * rows["phase"] + self.are_premises

        def ever(happened: np.ndarray) -> np.ndarray:
            return np.bincount(group[happened], minlength=2 * len(self.phases))[group] > 0

        paid, unpaid = rewarded == REWARD, rewarded == NO_REWARD
        regardless = ever(paid & ~right) & ~ever(unpaid) | ever(unpaid & right) & ~ever(paid)
        as_it_was = regardless | (rewarded == PROBE) | (rows["answer"] < 0)
        return np.where(as_it_was, rewarded, BY_ANSWER)

    @cached_property
    def stakes(self) -> np.ndarray:
        """What a reward was worth on each trial; where none came, the mean for its right item."""
        rows = self.rows
        earned = pd.Series(np.where(rows["rewarded"] == REWARD, rows["amount"], np.nan))
        usual = earned.groupby([rows["phase"], rows["series"], rows["answer"]]).transform("mean")
        return earned.fillna(usual).fillna(1.0).to_numpy()


def script_of(trials: Trials, agent: str, *, free: bool = False) -> Script:
    """One subject's trials, on which a model takes the subject's choices and gets its rewards.

    If `free`, the model meets the same boards but makes its own choices and earns its own rewards,
    except on trials that were forced on the subject too.
    """
    span = trials.span(agent)
    rows = trials.rows[span]
    takes, outcomes = rows["position"].astype(np.int64), rows["rewarded"].astype(np.int64)
    if free:
        takes = np.where(rows["forced"], takes, -1)
        outcomes = np.where(rows["forced"], outcomes, trials.contingencies[span])
    return Script(
        trials.phases,
        rows["phase"].astype(np.int64),
        rows["board"].astype(np.int64),
        takes,
        outcomes,
        sessions=rows["session"],
        lists=fresh_starts(rows["list"]),
        amounts=trials.stakes[span] if free else rows["amount"],
        series=trials.orders,
        series_index=rows["series"],
    )


def fresh_starts(lists: np.ndarray) -> np.ndarray:
    """A count from 1 that rises with each new list, unless an earlier list is still to return.

    Interleaved lists have items of their own, and a model must keep them all in mind.
    """
    codes, place = pd.factorize(lists)[0], np.arange(len(lists))
    last = np.zeros(len(lists), np.int64)
    np.maximum.at(last, codes, place)
    return np.cumsum(np.append(True, np.maximum.accumulate(last[codes])[:-1] < place[1:]))


def under_orders(
    function: Callable[[Series, np.ndarray], np.ndarray],
    orders: Sequence[Series],
    index: np.ndarray,
    boards: np.ndarray,
) -> np.ndarray:
    """`function` of each row's board, under the order that `index` gives it."""
    key = combined(index, *boards.T)
    first = first_rows(key)
    distinct, parts = boards[first].astype(np.int64), dict(rows_by_value(index[first]))
    found = np.concatenate([function(orders[k], distinct[own]) for k, own in parts.items()])
    return found[np.argsort(np.concatenate(list(parts.values())))][key]


def rearrange(rows: np.ndarray, boards: np.ndarray) -> None:
    """Put the trials' items in these places, keeping the item that each trial took and intended."""
    for name in ("position", "intended"):
        rows[name] = position_of(taken_items(rows, name), boards)
    rows["board"] = boards
