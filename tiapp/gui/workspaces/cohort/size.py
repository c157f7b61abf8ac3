"""How large a design's cohort is, and whether it is quick enough to run at every edit."""

from math import prod

from tiapp.design import Design, group_designs
from tiapp.engine.compiling import can_compile
from tiapp.models import get_model, model_names
from tiapp.models.base import Model

_LIVE_TRIALS = {True: 4_000_000, False: 40_000}  # by whether the models are compiled


def models_of(design: Design) -> list[Model]:
    """The cohort's models. A name that is unknown here is left for the run to report."""
    return list(dict.fromkeys(model for models in _groups_models(design) for model in models))


def _groups_models(design: Design) -> list[list[Model]]:
    """Each group's models, or the design's own if it has no groups."""
    settings = [group.set or {} for group in design.groups.values()] or [{}]
    names = (
        design.cohort.sweep.get("model", [own.get("model", design.model.name)]) for own in settings
    )
    return [[get_model(name) for name in own if name in model_names()] for own in names]


def cell_count(design: Design) -> int:
    """As `len(cells(design))`, but at once, however many there are."""
    sweep = design.cohort.sweep
    return sum(
        prod(len(sweep[key]) for key in sweep if "." in key or key in model.defaults())
        for models in _groups_models(design)
        for model in models
    )


def agent_count(design: Design) -> int:
    return cell_count(design) * design.cohort.agents


def is_live(design: Design) -> bool:
    """Whether the cohort is quick enough to run at every edit."""
    models = models_of(design)
    most = _LIVE_TRIALS[all(map(can_compile, models))]
    trials = max(each.most_trials() for each in group_designs(design).values())
    return agent_count(design) * trials <= most and not any(m.needs_compiling for m in models)
