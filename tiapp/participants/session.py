"""One person's trials, run through the same trial loop as every model's."""

import math
import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from tiapp.charts.style import colour_words, item_colours
from tiapp.design import Cohort, Design, Look, subject_design
from tiapp.design.subjects import look_owners
from tiapp.engine.apparatus import open_trial, present
from tiapp.engine.loop import run_trials
from tiapp.engine.plan import NO_REWARD, PROBE, REWARD, orders, plan_design
from tiapp.engine.run_state import TRIAL, new_log, new_run_state
from tiapp.models.base import Model, Subject
from tiapp.models.base.adapter import Adapter
from tiapp.participants.run import Run
from tiapp.participants.stimuli import Stimuli, Stimulus

Tone = Literal["good", "bad", "muted"]
_OUTCOMES: dict[int, tuple[str, str, Tone]] = {
    REWARD: ("✓", "Reward", "good"),
    NO_REWARD: ("✕", "No reward", "bad"),
    PROBE: ("", "Noted", "muted"),
}
_NO_MODEL = Model(Subject)


class Feedback(NamedTuple):
    position: int  # the one taken, which on a forced trial may not be the one chosen
    mark: str
    text: str
    tone: Tone
    ms: int


class Rest(NamedTuple):
    """A break before the next board, which lasts until the person carries on."""

    title: str
    text: str


class _Person(Adapter):
    """Takes the position that a person has pointed to."""

    position = 0

    def choose_position(self, board: np.ndarray) -> int:
        return self.position


def _look_of(name: str, design: Design) -> Look:
    """The look that the design gives an item, in the colour that it is named after, if any."""
    look, names = design.looks.get(name, Look()), design.item_names
    if look.colour or not colour_words(names)[names.index(name)]:
        return look
    return look.model_copy(update={"colour": item_colours(names)[names.index(name)]})


def for_people(design: Design) -> Design:
    """The design without what applies only to models: interventions, a cohort and an inspection."""
    groups = {n: g.model_copy(update={"interventions": None}) for n, g in design.groups.items()}
    cohort = Cohort(seed=design.cohort.seed)
    kept = {"groups": groups, "cohort": cohort, "interventions": (), "inspection": None}
    return design.model_copy(update=kept)


def check_for_people(design: Design) -> None:
    """Refuse a design that some group could not do, or whose pictures cannot be read."""
    for group in design.groups or [""]:
        for stimulus in ParticipantSession(design, 1, 1, group).run.stimuli[0]:
            _ = stimulus.content


def next_group(design: Design, taken: Iterable[str]) -> str:
    """One of the smallest groups, at random; or "" if the design has none."""
    sizes = Counter(taken)
    least = min((sizes[name] for name in design.groups), default=0)
    return secrets.choice([name for name in design.groups if sizes[name] == least] or [""])


class ParticipantSession:
    """The schedule, the ranks and the pictures follow from `seed` and `agent` alone."""

    run: Run  # replaced whole at each step

    def __init__(
        self, design: Design, seed: int, agent: int, group: str = "", name: str = ""
    ) -> None:
        bare = for_people(design).model_copy(update={"cohort": Cohort(seed=seed), "looks": {}})
        own = subject_design(bare, agent, group or None)
        names = own.series.names
        owners = [names[item] for item in look_owners(own, agent)]
        looks = {name: _look_of(name, design) for name in owners}
        patterned = design.participants.pictures == "patterns"
        self._stimuli = Stimuli(len(names), seed, agent, {} if patterned else looks)
        self._plan = plan_design(own)
        self._state = new_run_state(self._plan, seed, agent, agent)
        self._log = new_log(_NO_MODEL, len(names), trials=1, phases=1, agents=1)
        self._person = _Person({}, own.task)
        self.board: tuple[int, ...] = ()  # the items that are due, from left to right, if any are
        self.pictures: tuple[Stimulus, ...] = ()  # of those items
        self.place = ""  # such as “Part 2 of 4”
        self.rest: Rest | None = None
        run_trials(self._person, self._plan, self._state, self._log, 0)
        none = self._log.trials[:0]
        self._look_ahead(Run(agent, name or str(agent), group, own, orders(own), none, np.zeros(0)))

    def choose(self, position: int, seconds: float | None = None) -> None:
        """Answer the board that is due. `seconds` is None if the trial was interrupted."""
        self._person.position = position
        self._log.filled["trials"] = self._log.filled["phases"] = 0
        run_trials(self._person, self._plan, self._state, self._log, 1)
        # As bytes, since numpy joins records a field at a time.
        trials = np.frombuffer(self.run.trials.tobytes() + self._log.trials.tobytes(), TRIAL)
        latencies = np.append(
            self.run.latencies, math.nan if seconds is None else round(seconds, 3)
        )
        ends = self.run.phase_ends
        if self._log.filled[0]["phases"]:
            ends += (self._log.phases[["phase", "trials", "sessions", "met"]][0].item(),)
        self._look_ahead(replace(self.run, trials=trials, latencies=latencies, phase_ends=ends))

    def feedback(self) -> Feedback:
        """What came of the latest choice."""
        trial, ms = self.run.trials[-1], self.run.design.participants.feedback_ms
        mark, text, tone = _OUTCOMES[int(trial["rewarded"])]
        if trial["rewarded"] == REWARD and self._in_points:
            text = f"{text}: {trial['amount']:g} {'point' if trial['amount'] == 1 else 'points'}"
        if trial["position"] != trial["intended"]:
            text, ms = f"{text}. This time you were given this one", 3 * ms
        return Feedback(int(trial["position"]), mark, text, tone, ms)

    def stop(self) -> None:
        """End the run early, at the person's wish."""
        self.board, self.pictures, self.rest = (), (), None
        self.run = replace(self.run, stopped=not self.run.finished)

    def answer(self, text: str) -> None:
        """Take the reply to the closing question."""
        printable = "".join(letter if letter.isprintable() else " " for letter in text)
        self.run = replace(self.run, answer=" ".join(printable.split()))

    @property
    def _in_points(self) -> bool:
        return bool((self._plan.sets["amount"] != 1).any())

    def _look_ahead(self, run: Run) -> None:
        """Find the next board on a copy of the state, and then publish `run`."""
        state, phases = self._state.copy(), run.design.phases
        now = state.now[0]
        failed = phases[now["failed_phase"]].name if now["failed_phase"] >= 0 else ""
        if self._log.filled[0]["agents"]:
            self.board, self.pictures, self.rest = (), (), None
            self.run = replace(run, failed_phase=failed, finished=True, progress=1.0)
            return
        open_trial(self._plan, state)
        self.board = tuple(state.board[: present(self._plan, state)].tolist())
        stimuli = self._stimuli.of_list(int(now["list"]))
        self.pictures = tuple(stimuli[item] for item in self.board)
        self.rest = None
        if now["new_list"]:
            self.rest = Rest("New pictures", "Those that you have seen so far will not come back.")
        elif len(run.trials) and now["session"] != run.trials[-1]["session"]:
            self.rest = Rest("A break", f"Session {now['session']} begins when you are ready.")
        # This counts trials, and never right answers, which would give a probe's answer away.
        phase, parts = phases[now["phase"]], len(phases) * run.design.sessions
        part = int((now["round"] - 1) * len(phases) + now["phase"])
        within = int((now["phase_sessions"] - 1) * phase.trials + now["counted"])
        self.place = f"Part {part + 1:,} of {parts:,}"
        self.run = replace(
            run,
            stimuli=tuple(self._stimuli.lists),
            progress=max(run.progress, (part + within / phase.most_counted) / parts),
            failed_phase=failed,
        )
