"""Making a new design from an old one. Each result that is a `Design` is checked whole."""

from collections.abc import Mapping
from typing import Any

from tiapp.design.items import Data, series_in
from tiapp.design.schema import Criterion, Design, Intervention, ModelChoice, Phase
from tiapp.design.validation import intervention_problems, parse_design
from tiapp.errors import UserError, suggest
from tiapp.models import get_model

_PHASE_KEYS = (
    *(key for key in Phase.model_fields if key not in ("name", "sets", "weights", "until")),
    *(f"until.{key}" for key in Criterion.model_fields),
)


def changed(design: Design, **fields: Any) -> Design:
    """`design` with these top-level keys replaced, by data or by a design's own parts."""
    return parse_design(design.data() | fields)


def with_cohort(design: Design, **fields: Any) -> Design:
    """`design` with these keys of its cohort replaced. None leaves a key as it is."""
    given = {key: value for key, value in fields.items() if value is not None}
    return changed(design, cohort=design.cohort.model_dump() | given)


def compared(design: Design) -> Design | None:
    """The design that Inspect shows beside this one, if any."""
    return design.inspection.compare if design.inspection else None


def with_comparison(design: Design, other: Design | None, trial: int = 0) -> Design:
    """`design`, to be opened at `trial` beside `other` or alone."""
    compare = changed(other, inspection=None).data() if other else None
    inspection = {"trial": trial, "compare": compare} if other or trial else None
    return changed(design, inspection=inspection)


def branch(design: Design, step: Intervention) -> Design:
    """`design` with `step`, shown beside the original unless it is already being compared."""
    steps = sorted([*design.interventions, step], key=lambda each: each.after_trial)
    return with_comparison(changed(design, interventions=steps), compared(design) or design)


def carried_over(choice: ModelChoice, name: str) -> dict[str, Any]:
    """The values that model `name` takes from `choice`: those of parameters the two share."""
    return get_model(name).defaults() | {key: choice.values[key] for key in _shared(choice, name)}


def _shared(choice: ModelChoice, name: str) -> list[str]:
    both = (p.name for p in get_model(name).parameters if p in choice.declaration.parameters)
    return [key for key in both if key in choice.values]  # a reloaded plug-in may have new ones


def with_model(data: Data, name: str) -> tuple[Data, list[str]]:
    """A design's data with another model, and a sentence on each thing that did not carry over.

    It keeps the values and sweeps of the parameters that the two share, and every intervention
    that the new model can take.
    """
    choice, model = ModelChoice(**data["model"]), get_model(name)
    shared, swept = _shared(choice, name), data["cohort"]["sweep"]
    sweep = {key: values for key, values in swept.items() if "." in key or key in shared}
    notes = [f"The sweep of {key} is left out." for key in swept if key not in sweep]
    steps = []
    for index, written in enumerate(data["interventions"]):
        step = Intervention(**written)
        what = f"sets {', '.join(step.set)}" if step.set else f"makes the edit “{step.edit}”"
        which = f"The intervention that {what} after trial {step.after_trial:,}"
        if not step.present and intervention_problems(step, model, series_in(data), index):
            notes.append(f"{which} is left out: {name} cannot take it.")
            continue
        steps.append(written)
        if own := [key for key in step.set or () if key not in shared]:
            notes.append(f"{which} now sets {name}'s own {', '.join(own)}.")
    return data | {
        "model": {"name": name, **carried_over(choice, name)},
        "cohort": data["cohort"] | {"sweep": sweep},
        "interventions": steps,
    }, notes


def with_settings(
    design: Design, settings: Mapping[str, Any] | None = None, model: str | None = None
) -> Design:
    """`design` with another model, or with other values, which are then no longer swept.

    The model changes as in `with_model`, but this refuses to leave out an intervention.
    A key is `model`, a parameter's name, or a phase's key such as `P3.trials` or `P3.until.of`.
    """
    settings = dict(settings or {}) | ({"model": model} if model else {})
    data = design.data()
    for key in settings:
        data["cohort"]["sweep"].pop(key, None)
    if name := settings.pop("model", None):
        before, (data, _) = data["interventions"], with_model(data, str(name))
        for number, step in enumerate(before, 1):
            if step not in data["interventions"]:
                what = ", ".join(step.get("set", ())) or step.get("edit")
                raise UserError(
                    f"{name} cannot take intervention {number} ({what}, after trial "
                    f"{step['after_trial']:,}). Remove it, or choose another model."
                )
    for key, value in settings.items():
        if "." not in key:
            data["model"][key] = value
            continue
        index, path = phase_key(design, key)
        table = data["phases"][index]
        for step in path[:-1]:
            table = table.setdefault(step, {})
        table[path[-1]] = value
    return parse_design(data)


def phase_value(design: Design, key: str) -> Any:
    """The value of a key such as `P3.until.of`; None if the phase has no criterion."""
    index, path = phase_key(design, key)
    value: Any = design.phases[index]
    for name in path:
        value = getattr(value, name, None)
    return value


def phase_key(design: Design, key: str) -> tuple[int, list[str]]:
    """The phase, and the path within it, that a key such as `P3.until.of` names."""
    known = {
        f"{phase.name}.{path}": (index, path.split("."))
        for index, phase in enumerate(design.phases)
        for path in _PHASE_KEYS
    }
    if key not in known:
        raise UserError(f"“{key}” is not a key of any phase. {suggest(key, known)}")
    return known[key]
