"""The simulated subjects: how they vary, and the trials that they make."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tiapp.analysis.fitting.candidates import usual_free
from tiapp.analysis.fitting.space import Free
from tiapp.data.importing import Trials
from tiapp.design import Design
from tiapp.engine.cancellation import Cancel, Slicer
from tiapp.engine.compiling import fast_loop
from tiapp.engine.plan import orders, phase_names, plan_design
from tiapp.engine.run_state import new_log
from tiapp.engine.runner import Runner

HABIT_SHARE = 0.3  # of the spread, since a habit's range reaches far beyond what is usual


@dataclass(frozen=True, eq=False)
class SimulatedSubjects:
    """Subjects of the design's model, normal round its values along each fitted number's range."""

    design: Design  # with no groups
    spread: float  # the standard deviation, as a share of the range

    @cached_property
    def centre(self) -> dict[str, Any]:
        return self.design.model.declaration.defaults() | self.design.model.values

    @cached_property
    def fitted(self) -> dict[str, Free]:
        """The parameters that are fitted. A range is stretched to hold the centre."""
        model, found = self.design.model.declaration, {}
        for parameter in model.parameters:
            if (free := usual_free(parameter, model)) and free.bounds:
                reached = (*free.bounds, self.centre[parameter.name])
                free = Free(parameter, (min(reached), max(reached)))
            if free:
                found[parameter.name] = free
        return found

    @property
    def fit_settings(self) -> dict[str, Any]:
        """The `set` of a fit that could find these subjects: what it must hold is held rightly."""
        held = {name: value for name, value in self.centre.items() if name not in self.fitted}
        ranges = {name: free.bounds for name, free in self.fitted.items() if free.bounds}
        habits = [habit.name for habit in self.design.model.declaration.habits]
        model = self.design.model.name
        return {f"{model}.{k}": v for k, v in (held | ranges).items() if k not in habits}

    def at(self, deviates: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The numbers that vary, so many standard deviations from the centre.

        One of the model's own that is 0 is switched off, and stays so.
        """
        found, habits = {}, self.design.model.declaration.habits
        for name, free in self.fitted.items():
            is_habit = free.parameter in habits
            if self.spread and free.bounds and (is_habit or self.centre[name] != 0):
                width = self.spread * (HABIT_SHARE if is_habit else 1)
                found[name] = free.at(free.unit(self.centre[name]) + width * deviates[name])
        return found

    def simulate(
        self,
        count: int,
        random: np.random.Generator,
        cancel: Cancel = None,
        on_fault: Callable[[str], None] = lambda fault: None,
    ) -> Trials:
        """So many subjects, each taken through the design as in a cohort."""
        design, model = self.design, self.design.model.declaration
        first = int(random.integers(1, 2**30))  # an agent's number decides its random streams
        drawn = self.at(
            dict(zip(self.fitted, random.normal(size=(len(self.fitted), count)), strict=True))
        )
        plan, loop, slicer, parts = plan_design(design), fast_loop(model), Slicer(), []
        room = {"trials": design.most_trials(), "phases": design.most_phases(), "agents": 1}
        for index in range(count):
            values = self.centre | {name: float(each[index]) for name, each in drawn.items()}
            runner = Runner(design, values, plan, first + index, first + index)
            log = new_log(model, design.task.items, observed=False, expected=False, **room)
            runner.advance(loop, log, 0)
            slicer.run(runner, loop, log, cancel)
            parts.append(log.written().trials.copy())
            parts[-1]["agent"] = index + 1
            if (fault := log.agents[0]["fault"]) >= 0:
                on_fault(model.faults[fault])
        rows, agents = np.concatenate(parts), tuple(map(str, range(1, count + 1)))
        recorded, in_force = np.zeros(len(rows), bool), orders(design)
        return Trials(rows, in_force[0], agents, phase_names(design), recorded, orders=in_force)
