"""Carrying a design's phases, interventions and groups over from one series to another."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from math import comb
from typing import Any

from pydantic import ValidationError

from tiapp import limits
from tiapp.design.schema import REVERSED, Phase
from tiapp.design.series import Series, format_chain, series_of
from tiapp.errors import UserError

Data = dict[str, Any]
NamedBoards = list[list[str]]


def orders_in(phases: Sequence[Data], series: Series) -> list[Series]:
    """The order in force in each phase. An order that has a mistake is passed over."""
    found = []
    for phase in phases:
        if own := phase.get("series"):
            with suppress(UserError):
                turned = own == REVERSED
                series = series.reversed() if turned else series_of(tuple(own), series.names)
        found.append(series)
    return found


def phase_settings(phases: Sequence[Data]) -> Data:
    """Every key of these phases as a setting, such as `Test.trials` or `Test.until.of`."""
    settings: Data = {}
    for phase in phases:
        keys: Data = {"series": [], "boards": []} | phase
        keys |= {f"until.{key}": value for key, value in keys.pop("until", {}).items()}
        settings |= {f"{phase['name']}.{k}": v for k, v in keys.items() if k != "name"}
    return settings


def with_phase_settings(phase: Data, settings: Data) -> Data:
    """The phase with those of these settings that are for it."""
    start, result = f"{' '.join(phase['name'].split())}.", dict(phase)
    for setting, value in settings.items():
        key, _, inner = setting.removeprefix(start).partition(".")
        if (
            setting.startswith(start)
            and key in Phase.model_fields
            and (key == "until") == bool(inner)
        ):
            result[key] = result.get(key, {"scope": "phase"}) | {inner: value} if inner else value
    if result == phase:
        return phase
    with suppress(ValidationError):  # a file may give a value in another form
        result = Phase(**result).model_dump(mode="json", exclude_none=True)
    return _without_empty(result)


def _without_empty(phase: Data) -> Data:
    return {key: value for key, value in phase.items() if value or key not in ("series", "boards")}


def carried(data: Data, old: Series, new: Series, follow: dict[str, str]) -> Data:
    """A design's data, or a group's, on `new`. `follow` gives the new name of each item kept."""
    phases, data = data.get("phases", []), dict(data)
    if phases:
        data["phases"] = _carried_phases(phases, old, new, follow)
    if "interventions" in data:
        steps = (_carried_step(step, follow) for step in data["interventions"])
        data["interventions"] = [step for step in steps if step]
    if "model" in data:
        data["model"] = {key: _carried_rules(each, follow) for key, each in data["model"].items()}
    if "groups" in data:
        data["groups"] = {
            name: _carried_group(group, phases, old, new, follow)
            for name, group in data["groups"].items()
        }
    return data


def _carried_group(
    group: Data, usual: list[Data], old: Series, new: Series, follow: dict[str, str]
) -> Data:
    """A group with items of its own follows only a renaming. `usual` are the design's phases."""
    if "series" in group:
        own = series_of(tuple(group["series"]))
        if set(own.names) <= set(old.names):
            chains = _carried_order(group["series"], old, new, follow)
        else:
            taken = {*old.names, *own.names}
            renamed = {a: b for a, b in follow.items() if a not in new.names and b not in taken}
            follow = {name: renamed.get(name, name) for name in own.names}
            chains = [format_chain([follow[name] for name in chain]) for chain in own.chains]
            if not renamed.keys() & follow.keys():
                return group
        if not chains:
            return group
        group, old, new = group | {"series": chains}, own, series_of(tuple(chains))
    result = carried(group, old, new, follow)
    if settings := group.get("set"):
        phases = [with_phase_settings(phase, settings) for phase in group.get("phases", usual)]
        now = phase_settings(_carried_phases(phases, old, new, follow))
        result["set"] = {k: now.get(k, _carried_rules(v, follow)) for k, v in settings.items()}
    return result


def _carried_phases(
    phases: list[Data], old: Series, new: Series, follow: dict[str, str]
) -> list[Data]:
    before = orders_in(phases, old)
    phases = [
        phase | {"series": _carried_order(phase["series"], old, new, follow)}
        if phase.get("series", REVERSED) != REVERSED
        else phase
        for phase in phases
    ]
    return [
        _without_empty(_carried_phase(phase, was, now, follow))
        for phase, was, now in zip(phases, before, orders_in(phases, new), strict=True)
    ]


def _carried_phase(phase: Data, old: Series, new: Series, follow: dict[str, str]) -> Data:
    """`old` and `new` are the orders in force in this phase."""

    def stays(board: Sequence[str]) -> bool:
        # A name that was never in the series stays, for its author to mend.
        return all(name in follow or name not in old.names for name in board)

    def renamed(board: Sequence[str]) -> list[str]:
        return [follow.get(name, name) for name in board]

    sets, reshaped = phase["sets"], (old.premises, len(old.names)) != (new.premises, len(new.names))
    if isinstance(sets, str):
        result, before, after = dict(phase), _count(old, sets), _count(new, sets)
    elif reshaped and (boards := same_premises(sets, old, new)):
        result, before, after = phase | {"sets": boards}, len(sets), len(boards)
    else:
        result, before, after = phase | {"sets": [renamed(b) for b in sets if stays(b)]}, 0, 0
    if entries := phase.get("boards"):
        entries = [own | {"items": renamed(own["items"])} for own in entries if stays(own["items"])]
        if reshaped:
            shown = {tuple(sorted(board)) for board in boards_of(result, new)}
            entries = [own for own in entries if tuple(sorted(own["items"])) in shown]
        result["boards"] = entries
        if before:
            before, after = before + _extra_weight(phase), after + _extra_weight(result)
    return _scaled_length(result, after / before) if before and after else result


def _extra_weight(phase: Data) -> int:
    return sum(own.get("weight", 1) - 1 for own in phase["boards"])


def _carried_order(
    chains: list[str], old: Series, new: Series, follow: dict[str, str]
) -> list[str]:
    """Another order of the old items, as one of the new. An item that is added goes last."""
    try:
        order = series_of(tuple(chains), old.names)
    except UserError:  # it has items of its own, or a mistake for its author to mend
        return chains
    for before, after in ((old, new), (old.reversed(), new.reversed())):
        if order.chains == before.chains:
            return [format_chain(chain) for chain in after.chains]
    added = [name for name in new.names if name not in follow.values()]
    result = []
    for chain in order.chains:
        circle = chain[0] == chain[-1]
        names = [follow[name] for name in chain[: len(chain) - circle] if name in follow]
        if chain is order.chains[-1] and len(order.ranked) == len(old.names):
            names += added
        if len(names) > 1:
            result.append(format_chain([*names, names[0]] if circle and len(names) > 2 else names))
    return result


def boards_of(phase: Data, series: Series) -> NamedBoards:
    if isinstance(phase["sets"], str):
        return [[series.names[item] for item in b] for b in series.named_sets(phase["sets"])]
    return phase["sets"]


def _count(series: Series, kind: str) -> int:
    """How many boards `series.named_sets(kind)` has, without listing the large kinds."""
    pairs = comb(len(series.ranked), 2)
    counts = {"pairs": pairs, "pseudo-triads": 2 * pairs, "triads": comb(len(series.ranked), 3)}
    return counts[kind] if kind in counts else len(series.named_sets(kind))


def same_premises(boards: NamedBoards, old: Series, new: Series) -> NamedBoards | None:
    """If `boards` are all the premises, or those of one list, the same in the new series."""
    shown = [set(board) for board in boards]
    groups: list[tuple[Sequence[Sequence[str]], Sequence[Sequence[str]]]] = []
    for chain in old.chains:  # a list goes on as the one that keeps most of its items
        heir = max(new.chains, key=lambda other: len(set(chain) & set(other)))
        if len(chain) > 2 and len(set(chain) & set(heir)) > 1:
            groups.append(([chain], [heir]))
    groups.append((old.chains, new.chains))
    for before, after in groups:
        was, now = _premises(before), _premises(after)
        if len(shown) == len(was) and all(set(pair) in shown for pair in was):
            backwards = len(was) > 1 and shown[0] == set(was[-1])
            return now[::-1] if backwards else now
    return None


def _premises(chains: Sequence[Sequence[str]]) -> NamedBoards:
    return [list(pair) for pair in dict.fromkeys(p for chain in chains for p in pairwise(chain))]


def _scaled_length(phase: Data, factor: float) -> Data:
    def scaled(number: int) -> int:
        return min(max(1, round(number * factor)), limits.TRIALS)

    phase = phase | {"trials": scaled(phase["trials"])}
    if (until := phase.get("until")) and until.get("scope", "phase") == "phase":
        phase["until"] = until | {key: scaled(until[key]) for key in ("correct", "of")}
    return phase


def _carried_step(step: Data, follow: dict[str, str]) -> Data | None:
    """An intervention on the renamed items, or None if one of them is gone."""
    try:
        if "present" in step:
            return step | {"present": [follow[name] for name in step["present"]]}
        return step | {"item": follow[step["item"]]} if "item" in step else step
    except KeyError:
        return None


def _carried_rules(value: object, follow: dict[str, str]) -> object:
    """A parameter that names items, as s(A)s(B) does, with their new names."""
    if not isinstance(value, str) or not follow:
        return value
    names = "|".join(map(re.escape, follow))
    return re.sub(rf"\(({names})\)", lambda found: f"({follow[found[1]]})", value)
