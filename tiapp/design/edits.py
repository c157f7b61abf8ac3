"""Making a new design from an old one. Each result is checked whole."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiapp.design.groups import in_group, only_group
from tiapp.design.schema import Design, Intervention
from tiapp.design.settings import with_values
from tiapp.design.subjects import group_design, subject_design
from tiapp.design.validation import parse_design
from tiapp.models import get_model


def changed(design: Design, **fields: Any) -> Design:
    """`design` with these top-level keys replaced, by data or by a design's own parts."""
    return parse_design(design.data() | fields)


def with_cohort(design: Design, **fields: Any) -> Design:
    """`design` with these keys of its cohort replaced. None leaves a key as it is."""
    given = {key: value for key, value in fields.items() if value is not None}
    return changed(design, cohort=design.cohort.model_dump() | given)


def with_usual_agents(design: Design) -> Design:
    """`design`, with enough agents for a plot if it describes only one: 100, or 10 networks."""
    if design.cohort.agents > 1 or design.cohort.sweep:
        return design
    settings = [group.set or {} for group in design.groups.values()] or [{}]
    slow = any(get_model(own.get("model", design.model.name)).needs_compiling for own in settings)
    cohort = design.cohort.model_copy(update={"agents": 10 if slow else 100})
    return design.model_copy(update={"cohort": cohort})


def compared(design: Design) -> Design | None:
    """The design that Inspect shows beside this one, if any."""
    return design.inspection.compare if design.inspection else None


def inspected_group(design: Design) -> str:
    """The group of the agent that Inspect shows, or "" if there are no groups."""
    return (design.inspection and design.inspection.group) or next(iter(design.groups), "")


def inspected_design(design: Design) -> Design:
    """The design that the inspected group meets, before any items are shuffled."""
    return group_design(design, inspected_group(design)) if design.groups else design


def with_inspected_group(design: Design, name: str) -> Design:
    return changed(design, inspection=design.data().get("inspection", {}) | {"group": name})


def inspected_alone(design: Design) -> Design:
    """The design whose cohort is just the agent that Inspect shows."""
    if design.groups:
        design = parse_design(only_group(design.data(), inspected_group(design)))
    return with_cohort(design, agents=1, sweep={})


def with_comparison(design: Design, other: Design | None, trial: int = 0) -> Design:
    """`design`, to be opened at `trial` beside `other` or alone."""
    compare = with_comparison(other, None).data() if other else None
    group = design.inspection.group if design.inspection else None
    inspection = {"trial": trial, "group": group, "compare": compare}
    return changed(design, inspection=inspection if other or trial or group else None)


def with_interventions(design: Design, steps: Sequence[Intervention]) -> Design:
    """`design` with these interventions for the inspected group."""
    keys = {"interventions": [step.model_dump(mode="json", exclude_none=True) for step in steps]}
    if not design.groups:
        return changed(design, **keys)
    return parse_design(in_group(design.data(), inspected_group(design), lambda view: view | keys))


def branch(design: Design, step: Intervention) -> Design:
    """`design` with `step`, shown beside the original unless it is already being compared.

    `step` names the items that the inspected agent sees, which the design may have shuffled.
    """
    group = inspected_design(design)
    seen = subject_design(group, design.cohort.first_agent).series.names
    named = dict(zip(seen, group.series.names, strict=True))
    present = step.present and tuple(named.get(name, name) for name in step.present)
    item = step.item and named.get(step.item, step.item)
    step = step.model_copy(update={"present": present, "item": item})
    steps = sorted([*group.interventions, step], key=lambda each: each.after_trial or 0)
    return with_comparison(with_interventions(design, steps), compared(design) or design)


def with_settings(
    design: Design, settings: Mapping[str, Any] | None = None, model: str | None = None
) -> Design:
    """`design` with another model, or with other values, which are then no longer swept.

    The model changes as in `with_model`, but this refuses to leave out an intervention.
    A key is `model`, a parameter's name, or a phase's key such as `P3.trials` or `P3.until.of`.
    """
    settings = dict(settings or {}) | ({"model": model} if model else {})
    return parse_design(with_values(design.data(), settings))
