"""What the views are given to draw: one moment of one run. Nothing here changes once made."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from tiapp.charts import Band, Diagram, Raster
from tiapp.design import Design, Phase, Series
from tiapp.design.edits import inspected_group
from tiapp.engine import Frame, Session
from tiapp.engine.regime import MISSED
from tiapp.engine.scoring import errors
from tiapp.engine.story import Story
from tiapp.gui.looks import Looks
from tiapp.models.base import Explanation, Model, Moment

_COSMETIC = ("title", "description", "departures", "looks", "shuffle_looks")  # change no trial


class Beat(IntEnum):
    """The stages of a trial, which a presentation shows one at a time."""

    SEE = 0
    ATTEND = 1
    ACT = 2
    REWARD = 3
    LEARN = 4


def brief(label: str) -> str:
    """A band's label, shortened: "Test, list 2" becomes "Test", and "List 3" becomes "3"."""
    return re.sub(r"^(?:Session|List) (?=[\d,]+$)|, (?:session|list) [\d,]+$", "", label)


class Run:
    """A session's history as it stood, with what the views work out from it."""

    def __init__(self, session: Session, source: Design) -> None:
        """`source` gives the session's trials, though its words and looks may have changed."""
        self.source, self.group = source, inspected_group(source)
        self.design = source  # as this subject meets it: its group's, with its own ranks
        if source.groups or source.shuffle_items:
            looks = {k: v for k, v in source.looks.items() if k in session.design.series.names}
            cosmetic = {key: getattr(source, key) for key in _COSMETIC}
            self.design = session.design.model_copy(update=cosmetic | {"looks": looks})
        self.orders = session.orders
        self._changes: dict[str, np.ndarray] = {}
        self.model: Model = session.model
        self.phase_names = session.phase_names
        self.replayed = session.script is not None  # the choices are a real subject's
        self.error = session.error
        self.history, self.interventions = session.history, session.interventions
        self.length = len(self.history.trials)
        self.finished = len(self.history.agents) > 0 or self.error is not None
        self.most_trials = min(session.most_trials, session.limit)
        self.looks = Looks.of(self.design, source.item_names)
        self.names = self.design.series.names

    @property
    def extent(self) -> int:
        """How far a timeline should reach."""
        if self.finished:
            return max(1, self.length)
        return min(self.most_trials, 1000 * 2 ** (self.length // 500).bit_length())

    @property
    def expected(self) -> np.ndarray:
        """[trial - 1, position]: the chance of choosing it. Empty if the model states none."""
        return self.history.expected

    @cached_property
    def wrong(self) -> np.ndarray:
        return errors(self.history.trials, self.replayed)

    @cached_property
    def error_trials(self) -> np.ndarray:
        return np.flatnonzero(self.wrong) + 1

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """Roughly how far the first variable of items ranges, for a scale that stays still."""
        index = [variable.per_item for variable in self.model.variables].index(True)
        values = self.history.observed[:: 1 + self.length // 500, index]
        values = values[np.isfinite(values)]
        return float(values.min(initial=0)), float(values.max(initial=0))

    @cached_property
    def bands(self) -> list[Band]:
        """The phases, in sessions and lists: each runs from just after `start` to trial `stop`."""
        if not self.length:
            return []
        trials = self.history.trials
        ends = self.changes("phase") if self.replayed else self.history.phases["last_trial"]
        starts = {key: set(self.changes(key).tolist()) for key in ("list", "session")}
        phase_starts = {0, *ends.tolist()}
        bands = []
        for start, stop in pairwise(sorted(phase_starts.union(*starts.values(), [self.length]))):
            name = self.phase_names[trials["phase"][start:stop][:64].min()]
            new = [f"{key} {trials[key][start]:,}" for key in starts if start in starts[key]][:1]
            label = ", ".join([name, *new]) if start in phase_starts else new[0].capitalize()
            bands.append(Band(label, start, stop))
        return bands

    def changes(self, key: str) -> np.ndarray:
        """The trials after which the log's `phase`, `session`, `list` or `series` changes."""
        if key not in self._changes:
            self._changes[key] = np.flatnonzero(np.diff(self.history.trials[key])) + 1
        return self._changes[key]

    def place(self, trial: int) -> str:
        """A trial with its phase and, where there are several, its session and list."""
        row = self.history.trials[trial - 1]
        several = (key for key in ("session", "list") if len(self.changes(key)))
        parts = [f"Trial {trial:,}", self.phase_names[row["phase"]]]
        return " · ".join([*parts, *(f"{key} {row[key]:,}" for key in several)])

    @property
    def ending(self) -> tuple[str, bool]:
        """How a finished run ended, and whether that was well."""
        if self.error:
            return str(self.error), False
        end = self.history.agents[0]
        if end["fault"] >= 0:
            return self.model.faults[end["fault"]], False
        if end["failed_phase"] >= 0:
            phase = self.design.phases[end["failed_phase"]]
            assert phase.until
            each = "" if phase.until.scope == "phase" else " on each board"
            needed = f"{phase.until.correct} right of {phase.until.of}{each}"
            return f"Missed the criterion of {phase.name} (needs {needed}).", False
        if len(missed := self.history.phases[self.history.phases["met"] == MISSED]):
            phase = self.design.phases[missed[0]["phase"]]
            return f"Missed the criterion of {phase.name}, but passed {phase.redo} again.", True
        judged = not self.replayed and any(phase.until for phase in self.design.phases)
        return "Met every criterion." if judged else "The run is over.", True


@dataclass(frozen=True, eq=False)
class Scene:
    run: Run
    frame: Frame
    explanation: Explanation | None  # None before the first trial
    rules_before: np.ndarray | None
    rasters: tuple[Raster, ...] = ()  # of the latest trials, ending with this one
    diagram: Diagram | None = None
    beat: Beat = Beat.LEARN
    time_step: int | None = None  # how many of the network's steps have been shown, if not all
    story: Story | None = None  # the trial in plain words; None before the first

    @property
    def trial(self) -> int:
        return self.frame.trial

    @property
    def moment(self) -> Moment:
        return self.frame.in_series

    @property
    def learned(self) -> int:
        """The last trial whose learning is on show."""
        return max(0, self.trial - (self.beat < Beat.LEARN))

    @property
    def is_last(self) -> bool:
        return self.run.finished and self.trial == self.run.length

    @property
    def row(self) -> np.void:
        """This trial's row of the log."""
        return self.run.history.trials[self.trial - 1]

    @property
    def series(self) -> Series:
        """The order in force."""
        trials = self.run.history.trials
        return self.run.orders[trials["series"][max(0, self.trial - 1)] if len(trials) else 0]

    @property
    def band(self) -> Band:
        """The phase, or the session of it, that holds this trial."""
        return self.run.bands[bisect_left(self.run.bands, self.trial, key=lambda b: int(b.stop))]

    @property
    def ended_phase(self) -> str | None:
        """The phase that this trial ends, if the run has so far gone straight through them."""
        ends = self.run.history.phases
        ends = ends[ends["last_trial"] <= self.trial]
        straight = (ends["phase"] == np.arange(len(ends))).all() and (ends["met"] != MISSED).all()
        if straight and len(ends) and ends[-1]["last_trial"] == self.trial:
            return self.run.phase_names[len(ends) - 1]
        return None

    @property
    def phase(self) -> Phase | None:
        """None before the first trial, and for a trial outside the design's phases."""
        phases = self.run.design.phases
        if self.trial == 0 or self.run.replayed or self.row["phase"] >= len(phases):
            return None
        return phases[self.row["phase"]]
