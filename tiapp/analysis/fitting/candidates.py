"""Which models can be fitted to these trials, and by what method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tiapp.analysis.fitting.likelihood import Replay
from tiapp.data.importing import Trials
from tiapp.design import Design, DesignError
from tiapp.engine.cancellation import Cancel
from tiapp.errors import UserError, prefixed, suggest
from tiapp.models import get_model, model_names
from tiapp.models.base import Model, Parameter

DEFAULT_MODELS = ("q-learning", "rescorla-wagner", "value-transfer", "rl-elo", "asymmetric-q")
_HISTORIES, _NETWORK_HISTORIES = 64, 2
_SEED = 2**62 + 1  # of the histories; with a simulated subject's own, one would know its draws
_PROBED = 20  # subjects on whom a model's method is worked out


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model to be fitted, and the method that it needs."""

    design: Design  # holds the model, with the values that are not fitted
    free: tuple[Parameter, ...]
    hidden: bool  # the subject's choices leave the model's state undetermined
    lapses: bool  # it gives some items no chance, so it needs a lapse rate

    @property
    def model(self) -> Model:
        return self.design.model.declaration

    @property
    def histories(self) -> int:
        if not self.hidden:
            return 1
        return _NETWORK_HISTORIES if self.model.needs_compiling else _HISTORIES

    @property
    def count(self) -> int:
        return len(self.free) + self.lapses

    @property
    def method(self) -> str:
        return ("simulated" if self.hidden else "exact") + (" with lapse" if self.lapses else "")

    def describe(self) -> str:
        names = [parameter.name for parameter in self.free]
        held = [f"{k} = {v!r}" for k, v in self.design.model.values.items() if k not in names]
        how = "exact likelihood"
        if self.hidden:
            how = (
                f"likelihood averaged over {self.histories} simulated histories of its hidden draws"
            )
        if self.lapses:
            how += ", with a lapse rate because it gives some choices no chance"
            names.append("lapse")
        fitted = ", ".join(names) or "nothing"
        fixed = f" Held fixed: {', '.join(held)}." if held else ""
        return f"{self.model.name}: {how}. Fitted: {fitted}.{fixed}"


def fittable_models() -> list[str]:
    return [m.name for m in map(get_model, model_names()) if m.states_chances(m.defaults())]


def candidates(
    trials: Trials,
    names: Sequence[str] | None,
    settings: Mapping[str, Any],
    cancel: Cancel,
) -> tuple[list[Candidate], list[str]]:
    """The models to fit, and why each other is left out. “all” omits large networks."""
    asked = [names] if isinstance(names, str) else names or DEFAULT_MODELS
    every = (each for name in asked for each in (model_names() if name == "all" else [name]))
    models = [get_model(name) for name in dict.fromkeys(every)]
    found, refusals = [], []
    for model, held in zip(models, _held(models, settings), strict=True):
        obstacle = None
        if not model.states_chances(model.defaults() | held):
            cure = "Set decoder=forecast." if model.built_in else "Give it a `chances` method."
            obstacle = f"it does not state the chance of each choice. {cure}"
        elif model.needs_compiling and model.name not in asked:
            obstacle = "it is a large network, and takes a minute a subject. Name it to include it."
        try:
            design = trials.design(model.name, held, cohort={"seed": _SEED})
        except DesignError as error:
            obstacle = error.problems[0].message
        if obstacle:
            refusals.append(f"{model.name} cannot be fitted: {obstacle}")
        else:
            free = tuple(p for p in model.parameters if p.fit and p.name not in held)
            found.append(Candidate(design, free, *_probe(design, trials, cancel)))
    if not found:
        raise UserError(f"{' '.join(refusals)} Choose another model, such as {DEFAULT_MODELS[0]}.")
    return found, refusals


def _held(models: list[Model], settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each model's settings. A key is a parameter of any of them, or `MODEL.PARAMETER`."""
    held: list[dict[str, Any]] = [{} for _ in models]
    known: dict[str, list[tuple[dict[str, Any], Parameter]]] = {}
    for own, model in zip(held, models, strict=True):
        for parameter in model.parameters:
            for key in (parameter.name, f"{model.name}.{parameter.name}"):
                known.setdefault(key, []).append((own, parameter))
    for key in sorted(settings, key=lambda key: "." in key):
        if key not in known:
            raise UserError(f"“{key}” is not a parameter of these models. {suggest(key, known)}")
        for own, parameter in known[key]:
            with prefixed(key):
                own[parameter.name] = parameter.checked(settings[key])
    return held


def _probe(design: Design, trials: Trials, cancel: Cancel) -> tuple[bool, bool]:
    """Whether the model's histories differ on these trials, and whether it rules choices out."""
    hidden = lapses = False
    for agent in trials.agents[:_PROBED]:
        replay = Replay(design, trials, agent, 8, cancel)
        chances = replay.run(design.model.values)
        hidden = hidden or not np.allclose(chances, chances[0], rtol=1e-9, atol=1e-12)
        lapses = lapses or replay.rules_out()
    return hidden, lapses
