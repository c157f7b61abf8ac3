"""Which models enter, and which of their parameters are fitted, held or tied."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.space import Free
from tiapp.design import DesignError
from tiapp.errors import UserError, prefixed, suggest
from tiapp.models import BASELINES, get_model, model_names
from tiapp.models.base import Board, Model, Parameter, Subject
from tiapp.models.base.habits import HABITS, PERSEVERATION, SIDE_BIAS, guess_chance
from tiapp.models.base.random import below

CHANCE = "chance"
_NEEDS_ORDER = "it learns trial by trial, and these rows are not in the order of the trials."
_BASELINE_HABITS = dict(zip(BASELINES, [(), (SIDE_BIAS,), (SIDE_BIAS, PERSEVERATION)], strict=True))


class Guesser(Subject):
    """Learns nothing, and takes each different item equally often."""

    def prepare(self) -> None:
        self.shares = np.zeros(3)

    def chances(self, board: Board) -> np.ndarray:
        for position in range(len(board)):
            self.shares[position] = guess_chance(board, position)
        return self.shares

    def choose(self, board: Board) -> int:
        while True:
            position = below(self.stream, len(board))
            if guess_chance(board, position) > 0.0:
                return board[position]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model or a baseline, to be fitted."""

    name: str
    model: Model
    held: dict[str, Any]
    free: tuple[Free, ...] = ()  # the model's own parameters, and then its habits
    tied: dict[str, str] = field(default_factory=dict)  # each parameter, and the one that it equals

    @property
    def is_baseline(self) -> bool:
        return self.name in BASELINES

    @cached_property
    def own(self) -> int:
        """How many of the free parameters are not habits."""
        return sum(each.parameter not in self.model.habits for each in self.free)

    @property
    def default_point(self) -> np.ndarray:
        return np.array([each.unit(each.parameter.default) for each in self.free])

    def columns(self, units: np.ndarray) -> dict[str, np.ndarray]:
        """The values that are not held, at points whose last axis runs along `free`."""
        found = {each.name: each.at(units[..., k]) for k, each in enumerate(self.free)}
        return found | {name: found[leader] for name, leader in self.tied.items()}

    def habits(self, units: np.ndarray) -> np.ndarray:
        """Side bias, lapse and perseveration at these points, along the last axis."""
        found = np.zeros((*units.shape[:-1], len(HABITS)))
        for index, habit in enumerate(HABITS):
            if habit in self.model.habits:
                found[..., index] = self.held.get(habit.name, 0.0)
        for index in range(self.own, len(self.free)):
            each = self.free[index]
            found[..., HABITS.index(each.parameter)] = each.at(units[..., index])
        return found

    def values(self, point: np.ndarray) -> dict[str, Any]:
        """Every parameter's value at one point."""
        found = self.held | {name: value.item() for name, value in self.columns(point).items()}
        return {parameter.name: found[parameter.name] for parameter in self.model.parameters}

    def describe(self) -> str:
        parts = {
            "Fitted": [
                each.name + (" from {:g} to {:g}".format(*each.bounds) if each.bounds else "")
                for each in self.free
            ]
            or ["nothing"],
            "Tied": [f"{name} = {leader}" for name, leader in self.tied.items()],
            "Held": [f"{k} = {v!r}" for k, v in self.held.items() if not self.is_baseline],
        }
        return " ".join(f"{verb}: {', '.join(names)}." for verb, names in parts.items() if names)


def title_of(name: str) -> str:
    """What a model or a baseline is called in a sentence or a chart."""
    return name.replace("-", " ").capitalize() if name in BASELINES else get_model(name).title


def fittable_models() -> list[str]:
    """The models that state their chances, and so have a likelihood."""
    return [m.name for m in map(get_model, model_names()) if m.states_chances(m.defaults())]


def default_models() -> list[str]:
    """The fittable models, less the large networks."""
    return [name for name in fittable_models() if not get_model(name).needs_compiling]


def usual_free(parameter: Parameter, model: Model) -> Free | None:
    """How a parameter is fitted unless `set` says otherwise; None if it is held."""
    if parameter.fit:
        return Free(parameter, parameter.fit)
    is_switch = isinstance(parameter.default, bool) or len(parameter.options) > 1
    if not is_switch or parameter.structural or parameter.instruction or model.needs_compiling:
        return None
    free, usual = Free(parameter), model.defaults()
    stated = all(model.states_chances(usual | {free.name: each}) for each in free.options)
    return free if stated else None


def candidates(
    choices: Choices, names: Sequence[str] | None, settings: Mapping[str, Any]
) -> tuple[list[Candidate], dict[str, str]]:
    """The baselines and the models to fit, and why each other model is left out."""
    asked = [names] if isinstance(names, str) else names or ["all"]
    every = (each for name in asked for each in (model_names() if name == "all" else [name]))
    models = [get_model(name) for name in dict.fromkeys(every) if name not in BASELINES]
    found, refusals = [], {}
    for model, own in zip(models, settings_by_model(models, settings), strict=True):
        candidate = _candidate(model, own, choices)
        if not (obstacle := _obstacle(candidate, choices, named := model.name in asked)):
            found.append(candidate)
        elif named or obstacle != _NEEDS_ORDER:  # the headline says that once, for them all
            refusals[model.name] = obstacle
    if models and not found:
        why = " ".join(refusal_notes(refusals))
        raise UserError(f"{why} Choose another model, or name none to fit them all.")
    return _baselines(choices, settings) + found, refusals


def refusal_notes(refusals: Mapping[str, str]) -> list[str]:
    return [f"{name} was not fitted: {obstacle}" for name, obstacle in refusals.items()]


def missing_chances(model: Model, values: dict[str, Any]) -> str | None:
    """Why a model with these values has no likelihood on any trials."""
    if model.states_chances(model.defaults() | values):
        return None
    cure = "Set decoder=forecast." if model.built_in else "Give it a `chances` method."
    return f"it does not state the chance of each choice. {cure}"


def obstacle_to(name: str, choices: Choices) -> str | None:
    """Why this model cannot be fitted to these choices, even if named."""
    return _obstacle(_candidate(get_model(name), {}, choices), choices, named=True)


def held_candidate(choices: Choices, name: str, values: Mapping[str, Any]) -> Candidate:
    """A model with every parameter held, at these values or else at its defaults."""
    model = _guesser() if name in BASELINES else get_model(name)
    [given], held = settings_by_model([model], values), model.defaults()
    for parameter in model.parameters:
        with prefixed(parameter.name):
            held[parameter.name] = parameter.checked(given.get(parameter.name, parameter.default))
    candidate = Candidate(name, model, held)
    if name not in BASELINES and (obstacle := _obstacle(candidate, choices, named=True)):
        raise UserError(f"{name} has no likelihood here: {obstacle}")
    return candidate


@cache
def _guesser() -> Model:
    return Model(Guesser, CHANCE)


def _baselines(choices: Choices, settings: Mapping[str, Any]) -> list[Candidate]:
    """Each has the habits that the models have. One that would repeat another is left out."""
    found: dict[tuple[Free, ...], Candidate] = {}
    for name, habits in _BASELINE_HABITS.items():
        own = {h.name: settings[h.name] for h in habits if h.name in settings}
        held = {habit.name: 0.0 for habit in HABITS if habit not in habits}
        each = _candidate(_guesser(), own | held, choices)
        found.setdefault(each.free, Candidate(name, each.model, each.held, each.free))
    return list(found.values())


def _obstacle(candidate: Candidate, choices: Choices, named: bool) -> str | None:
    model = candidate.model
    if obstacle := missing_chances(model, candidate.held):
        return obstacle
    if not choices.in_order and model.defines("learn"):
        return _NEEDS_ORDER
    if model.needs_compiling and not named:
        return "a large network takes a minute a subject, so it enters only when named."
    try:
        choices.trials.design(model.name, candidate.held)
    except DesignError as error:
        return error.problems[0].message
    return None


def settings_by_model(models: list[Model], settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each model's settings. A key is a parameter of any of them, or `MODEL.PARAMETER`."""
    found: list[dict[str, Any]] = [{} for _ in models]
    known: dict[str, list[tuple[dict[str, Any], str]]] = {habit.name: [] for habit in HABITS}
    for own, model in zip(found, models, strict=True):
        for parameter in model.parameters:
            for key in (parameter.name, f"{model.name}.{parameter.name}"):
                known.setdefault(key, []).append((own, parameter.name))
    for key in sorted(settings, key=lambda key: "." in key):
        if key not in known:
            raise UserError(f"“{key}” is not a parameter of these models. {suggest(key, known)}")
        for own, name in known[key]:
            own[name] = settings[key]
    return found


def _candidate(model: Model, settings: Mapping[str, Any], choices: Choices) -> Candidate:
    held: dict[str, Any] = {}
    free: dict[str, Free] = {}
    tied: dict[str, str] = {}
    numbers = {p.name: p for p in model.parameters if isinstance(p.default, float)}
    numbers = {name: p for name, p in numbers.items() if p not in model.habits}
    for parameter in model.parameters:
        name, setting = parameter.name, settings.get(parameter.name)
        with prefixed(f"{model.name}.{name}"):
            if parameter in choices.unknowable:
                if setting is not None and setting != 0:
                    raise UserError(f"must be 0, since {choices.unknowable[parameter]}.")
                held[name] = 0.0
            elif setting is None:
                if usual := usual_free(parameter, model):
                    free[name] = usual
                else:
                    held[name] = parameter.default
            elif bounds := _bounds(parameter, setting):
                free[name] = Free(parameter, bounds)
            elif parameter in model.habits and setting in [p.name for p in model.parameters]:
                raise UserError("can be held or given a range, but a habit cannot be tied.")
            elif name in numbers and isinstance(setting, str) and setting.isidentifier():
                if setting not in (others := [other for other in numbers if other != name]):
                    raise UserError(f"cannot be tied to “{setting}”. {suggest(setting, others)}")
                tied[name] = setting
            else:
                held[name] = parameter.checked(setting)
    for name, leader in list(tied.items()):
        with prefixed(f"{model.name}.{name}"):
            if settings.get(leader) in list(numbers):
                raise UserError(f"cannot be tied to {leader}, which is itself tied.")
            if leader in held:
                held[name] = numbers[name].checked(held[tied.pop(name)])
            else:
                free[leader] = _narrowed(free[leader], numbers[name])
    return Candidate(model.name, model, held, tuple(free.values()), tied)


def _bounds(parameter: Parameter, setting: Any) -> tuple[float, float] | None:
    """The range in a setting such as `(0, 10)` or `"0..10"`, if it is one."""
    if isinstance(parameter.default, str):
        return None
    if isinstance(setting, str) and (ends := re.fullmatch(r"(.+?)\.\.(.+)", setting)):
        try:
            setting = [float(end) for end in ends.groups()]
        except ValueError:
            raise UserError(f"“{setting}” is not a range such as 0..10.") from None
    if not isinstance(setting, tuple | list):
        return None
    if not isinstance(parameter.default, float):
        raise UserError("can be held, but is not a number that can be fitted over a range.")
    checked = [float(parameter.checked(end)) for end in setting]
    if len(checked) != 2 or checked[0] >= checked[1]:
        raise UserError("a range is two numbers, the lower first.")
    return checked[0], checked[1]


def _narrowed(leader: Free, follower: Parameter) -> Free:
    """A free parameter, kept to the values that one tied to it can take."""
    assert leader.bounds
    low, high = max(leader.bounds[0], follower.low), min(leader.bounds[1], follower.high)
    if low >= high:
        raise UserError(f"cannot be tied to {leader.name}, as their ranges do not overlap.")
    return Free(leader.parameter, (low, high))
