"""The axes of a sweep: which settings can be swept, and over which values."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from tiapp import limits
from tiapp.design import Design, Phase, with_cohort
from tiapp.errors import UserError
from tiapp.gui.workspaces.cohort.number_lists import parse_numbers
from tiapp.gui.workspaces.cohort.size import models_of
from tiapp.models import model_names
from tiapp.models.base import Model, Parameter
from tiapp.models.families.tiers import DELTA, TAU
from tiapp.words import first_few

PAPERS_GRID, GRID_AGENTS = [TAU, DELTA], 12  # what Bryson and Leong swept, and each cell’s agents


def phases_of(design: Design) -> list[Phase]:
    """The phases that every group has, and so that can be swept."""
    first, *others = (group.phases or design.phases for group in design.groups.values() or [design])
    return [p for p in first if all(p.name in (q.name for q in other) for other in others)]


def group_settings(design: Design) -> dict[str, list[str]]:
    """Each key that a group sets, and the groups that set it. Such a key cannot be swept."""
    found: dict[str, list[str]] = {}
    for name, group in design.groups.items():
        for key in group.set or ():
            found.setdefault(key, []).append(name)
    return found


def groups_note(design: Design) -> str:
    """Which groups have a model or parameters of their own, if any do."""
    setters = group_settings(design)
    own = {key: axis.title for key, axis in model_axes(design).items() if key in setters}
    groups = list(dict.fromkeys(f"“{name}”" for key in own for name in setters[key]))
    return f"Set in Design for {first_few(groups)}: {', '.join(own.values())}." if own else ""


def grid_parameters(model: Model) -> list[Parameter]:
    """The first two numbers for which the model declares a grid."""
    return [p for p in model.parameters if p.grid and is_number(p) and not p.advanced][:2]


def is_number(parameter: Parameter) -> bool:
    return not isinstance(parameter.default, bool | str)


def model_axes(design: Design) -> dict[str, Parameter]:
    """The model, and each parameter of the cohort's models, as something to sweep."""
    axes = {"model": Parameter("model", design.model.name, "", options=model_names())}
    for model in models_of(design):
        axes = {**axes, **{p.name: axes.get(p.name, p) for p in model.parameters}}
    return axes


def phase_axes(phase: Phase) -> list[Parameter]:
    """A phase's settings, declared as parameters are."""

    def axis(key: str, label: str, value: Any, low: float = 0, high: float = 1) -> Parameter:
        options = get_args(Phase.model_fields[key].annotation) if isinstance(value, str) else ()
        title = f"{phase.name}: {label}"
        return Parameter(f"{phase.name}.{key}", value, "", low, high, title, options=options)

    axes = [
        axis("trials", "trials", phase.trials, 1, limits.TRIALS),
        axis("run", "run length", phase.run, 1, limits.TRIALS),
        axis("order", "order", phase.order),
        axis("feedback", "feedback", phase.feedback),
        axis("reward_right", "chance of reward if right", phase.reward_right),
        axis("reward_wrong", "chance of reward if wrong", phase.reward_wrong),
        axis("corrections", "correction trials", phase.corrections, 0, 100),
        axis("amount", "amount of reward", phase.amount, 0, limits.AMOUNT),
        axis("delay", "delay before it", phase.delay, 0, limits.TRIALS),
    ]
    if phase.sessions:
        axes.append(axis("sessions", "sessions", phase.sessions, 1, limits.SESSIONS))
    if phase.until:
        axes.append(axis("until.correct", "criterion", phase.until.correct, 1, phase.until.of))
    return axes


def axis_of(design: Design, key: str) -> Parameter:
    """The declaration of a swept key; free text, for one that nothing declares."""
    phases = (phase for phase in phases_of(design) if key.startswith(f"{phase.name}."))
    axes = model_axes(design) | {p.name: p for phase in phases for p in phase_axes(phase)}
    return axes.get(key, Parameter(key, "", "", label=key))


def first_values(axis: Parameter, current: Any) -> tuple[Any, ...]:
    """The values with which a new axis of the sweep starts."""
    if axis.name == "model" or (axis.options and "." in axis.name):
        return (current,)
    if axis.grid or axis.options:
        return axis.grid or axis.options
    if not is_number(axis):
        return (False, True) if isinstance(current, bool) else (current,)
    top = min(axis.high, 2 if isinstance(current, int) else 0.5)
    spread = (current / 2, current, current * 2) if current else (0, top / 2, top)
    return tuple(dict.fromkeys(type(current)(min(max(v, axis.low), axis.high)) for v in spread))


def with_sweep(design: Design, sweep: Mapping[str, Sequence[Any]], **keys: Any) -> Design:
    """`design` with this sweep, less empty axes and parameters that none of its models has."""
    sweep = {key: tuple(values) for key, values in sweep.items() if len(values)}
    cohort = design.cohort.model_copy(update={"sweep": sweep})
    known = model_axes(design.model_copy(update={"cohort": cohort}))
    return with_cohort(design, sweep={k: sweep[k] for k in sweep if "." in k or k in known}, **keys)


def format_values(values: Sequence[Any]) -> str:
    return ", ".join(f"{v:.10g}" if isinstance(v, float) else str(v) for v in values)


def parse_values(text: str, axis: Parameter) -> tuple[Any, ...]:
    """The values typed for an axis, checked and without repeats."""
    text = text.strip().strip("[]")
    if not is_number(axis):
        values: list[Any] = [part.strip() for part in re.split("[,;]", text) if part.strip()]
    else:
        values = [float(number) for number in parse_numbers(text, isinstance(axis.default, int))]
    if not values:
        raise UserError("Give at least one value, or remove this from the sweep.")
    try:
        return tuple(dict.fromkeys(axis.checked(value) for value in values))
    except UserError as error:
        raise UserError(f"Each value {error}") from None
