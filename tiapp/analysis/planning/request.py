"""What is asked of a plan, checked, as the designs that each model's subjects meet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from tiapp import limits
from tiapp.analysis.fitting.candidates import missing_chances, settings_by_model
from tiapp.analysis.planning.lengths import scaled, varied_phases
from tiapp.analysis.planning.populations import SimulatedSubjects
from tiapp.design import (
    Design,
    changed,
    check_runnable,
    group_designs,
    parse_design,
    with_cohort,
    with_model,
    with_settings,
)
from tiapp.errors import UserError, prefixed
from tiapp.models import get_model, model_names

SUBJECTS, SCALES = (5, 10, 15, 20), (0.5, 1.0, 2.0)
SPREAD, TARGET = 0.1, 0.9
POOL_SHARE, LEAST_POOL_SHARE, LEAST_POOL = 10, 5, 100  # the pool, in the largest studies


@dataclass(frozen=True, eq=False)
class Request:
    design: Design
    models: list[str]
    subjects: list[int]
    scales: list[float]
    phases: list[str]  # those that are scaled
    pool: int
    spread: float
    target: float
    # By scale and model, and then by group:
    populations: dict[tuple[float, str], dict[str, SimulatedSubjects]]
    remarks: list[str]

    @property
    def usual_scale(self) -> float:
        """The one nearest to the design as it stands."""
        return min(self.scales, key=lambda scale: max(scale, 1 / scale))

    def fit_settings(self, group: str) -> dict[str, Any]:
        every = (self.populations[self.usual_scale, model][group] for model in self.models)
        return {key: value for each in every for key, value in each.fit_settings.items()}


def request(
    design: Design,
    models: Sequence[str],
    subjects: Sequence[int] | None = None,
    scale: Sequence[float] | None = None,
    phases: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    spread: float = SPREAD,
    pool: int | None = None,
    target: float = TARGET,
) -> Request:
    """The arguments are those of `plan`."""
    names = list(dict.fromkeys(get_model(name).name for name in _listed(models)))
    if len(names) < 2:
        raise UserError("A plan tells models apart, so it needs two or more different ones.")
    subjects = SUBJECTS if subjects is None else subjects
    sizes = [int(n) for n in _numbers("subjects", subjects, Integral, 2, limits.PLANNED_SUBJECTS)]
    _numbers("spread", spread, Real, 0, 0.5)
    _numbers("target", target, Real, 0.5, 0.99)
    pool = max(POOL_SHARE * sizes[-1], LEAST_POOL) if pool is None else pool
    _numbers("pool", pool, Integral, LEAST_POOL_SHARE * sizes[-1], limits.PLANNED_POOL)
    remarks = ["The design's sweep was left out."] if design.cohort.sweep else []
    settings = dict(settings or {})
    of_phases = {key: settings.pop(key) for key in list(settings) if _is_of_a_phase(key)}
    design = with_settings(with_cohort(design, sweep={}), of_phases)
    designs = {}
    for name, own in zip(names, settings_by_model([*map(get_model, names)], settings), strict=True):
        with prefixed(name):
            designs[name] = group_designs(_with(design, name, own, remarks))
    varied = varied_phases(designs[names[0]].values(), _listed(phases))
    given = (SCALES if varied else 1) if scale is None else scale
    scales = [float(each) for each in _numbers("scale", given, Real, *limits.PLANNED_SCALE)]
    if not varied and scales != [1]:
        raise UserError(
            "A criterion ends every phase of this design, so there is no length to scale. "
            "Name a phase to scale its limit on trials."
        )
    populations = {
        (each, name): {
            group: SimulatedSubjects(_checked(scaled(own, varied, each), pool), spread)
            for group, own in designs[name].items()
        }
        for each in scales
        for name in names
    }
    return Request(design, names, sizes, scales, varied, pool, spread, target, populations, remarks)


def _listed(values: Any) -> list[Any]:
    return [values] if isinstance(values, str | Real) else list(values)


def _numbers(name: str, values: Any, kind: type, low: float, high: float) -> list[Any]:
    """The different values, in order."""
    found = _listed(values)
    for value in found:
        if not (isinstance(value, kind) and low <= value <= high):  # type: ignore[operator]
            what = "a whole number" if kind is Integral else "a number"
            raise UserError(f"{name}: “{value}” is not {what} from {low:,g} to {high:,g}.")
    if not 1 <= len(found := sorted(set(found))) <= limits.PLANNED_VALUES:
        raise UserError(f"{name}: give 1 to {limits.PLANNED_VALUES} numbers, not {len(found)}.")
    return found


def _is_of_a_phase(key: str) -> bool:
    return "." in key and key.rpartition(".")[0] not in model_names()


def _with(design: Design, name: str, values: Mapping[str, Any], remarks: list[str]) -> Design:
    """The design with this model, at its defaults unless it is the design's own."""
    for label, group in design.groups.items():
        if "model" in (group.set or ()):
            raise UserError(
                f"group “{label}” has a model of its own, but a plan gives every subject the same "
                "one. Remove that setting."
            )
    if name != design.model.name:
        data, notes = with_model(design.data(), name)
        design = parse_design(data | {"model": {"name": name}})
        remarks += notes
    # No model can tell one item from another, so shuffling them would change nothing.
    design = changed(with_settings(design, values), shuffle_items=False)
    if obstacle := missing_chances(design.model.declaration, design.model.values):
        raise UserError(f"cannot be fitted, as {obstacle}")
    return design


def _checked(design: Design, pool: int) -> Design:
    check_runnable(design)
    if (trials := pool * design.most_trials()) > limits.PLANNED_TRIALS:
        raise UserError(
            f"A pool of {pool:,} subjects could make {trials:,} trials; the limit is "
            f"{limits.PLANNED_TRIALS:,}. Try fewer subjects or a smaller scale."
        )
    return design
