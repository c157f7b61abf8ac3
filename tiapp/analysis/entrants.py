"""The scoreboard's rows: each a model, with the values at which it runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tiapp.design import load_design
from tiapp.design.schema import ModelChoice
from tiapp.engine.compiling import compiled_loop
from tiapp.errors import UserError, prefixed, suggest
from tiapp.models import model_names
from tiapp.models.base import Model

_TWO_TIER_PRESET = "bryson2007-exp3-de"  # it holds the reading that is closest to the paper


@dataclass(frozen=True)
class Entrant:
    name: str  # the model's, unless this is a second reading of it
    title: str
    choice: ModelChoice

    @property
    def settings(self) -> str:
        """The values that are not the model's defaults, as `--set` takes them."""
        changed = _changed(self.choice).items()
        return ", ".join(f"{k}={str(v).lower() if isinstance(v, bool) else v}" for k, v in changed)

    @property
    def slowness(self) -> int:
        """How many times fewer agents it runs. A user's model is compiled to find out."""
        model = self.choice.declaration
        return 32 if model.needs_compiling else 1 if compiled_loop(model) else 8


def entrants(
    models: Sequence[str | ModelChoice] | None = None, settings: Mapping[str, Any] | None = None
) -> list[Entrant]:
    """A row for each model, or for all, with large networks last. Two-tier gets two rows.

    A key of `settings` is a parameter, for every model that has it, or MODEL.PARAMETER for one.
    """
    named = [models] if isinstance(models, str) else models or model_names()
    choices = [ModelChoice(name=each) if isinstance(each, str) else each for each in named]
    settings = settings or {}
    _check_keys(settings, [choice.declaration for choice in choices])
    rows: dict[str, Entrant] = {}
    for choice in choices:
        values = choice.values | _values_for(choice.declaration, settings)
        rows |= {row.name: row for row in _readings(choice.declaration, values)}
    return sorted(rows.values(), key=lambda row: row.choice.declaration.needs_compiling)


def _check_keys(settings: Mapping[str, Any], models: Sequence[Model]) -> None:
    known = {
        key: None
        for model in models
        for parameter in model.parameters
        for key in (parameter.name, f"{model.name}.{parameter.name}")
    }
    for key in settings:
        if key not in known:
            alike = [each for each in known if ("." in each) == ("." in key)]
            raise UserError(
                f"“{key}” is not a parameter of a model on this scoreboard. {suggest(key, alike)}"
            )


def _values_for(model: Model, settings: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for parameter in model.parameters:
        own = f"{model.name}.{parameter.name}"
        if (key := own if own in settings else parameter.name) in settings:
            with prefixed(own):
                values[parameter.name] = parameter.checked(settings[key])
    return values


def _changed(choice: ModelChoice) -> dict[str, Any]:
    defaults = choice.declaration.defaults()
    return {key: value for key, value in choice.values.items() if value != defaults.get(key)}


def _readings(model: Model, values: dict[str, Any]) -> list[Entrant]:
    """The model's row; or two-tier's two, unless `values` say which reading is wanted."""
    choice = ModelChoice(name=model.name, **values)
    mark = " (changed)" if _changed(choice) else ""
    departures = _changed(load_design(_TWO_TIER_PRESET).model) if model.name == "two-tier" else {}
    if not departures or departures.keys() & values.keys():
        return [Entrant(model.name, model.title + mark, choice)]
    departed = ModelChoice(name=model.name, **values, **departures)
    return [
        Entrant(model.name, f"{model.title}, as printed{mark}", choice),
        Entrant(f"{model.name}-presets", f"{model.title}, as in presets{mark}", departed),
    ]
