"""Editing a design's groups, as data, which need not be valid except for its series.

A group is edited through its *view*: the whole design as that group meets it. Whatever then
differs from the design is kept as the group's series, settings, phases or interventions.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain, count

from tiapp import limits
from tiapp.design.carrying import Data, phase_settings, with_phase_settings
from tiapp.design.items import series_in, with_series
from tiapp.design.model_checks import checked_values
from tiapp.design.schema import ModelChoice
from tiapp.design.series import clean_name, format_chain
from tiapp.design.settings import LIST_KEYS, carried_over, with_model
from tiapp.errors import UserError
from tiapp.models import get_model

Change = Callable[[Data], Data]


def group_view(data: Data, name: str) -> Data:
    """The design as the group meets it. Unlike `group_data`, this refuses nothing."""
    own = dict(data["groups"][name])
    settings = own.pop("set", {})
    view: Data = data | own | {"groups": {}}
    if "model" in settings:
        view |= {"model": with_model(view, str(settings["model"]))[0]["model"]}
    model = get_model(view["model"]["name"])
    values = checked_values(model.parameters, settings, model.name, [])
    phases = [with_phase_settings(phase, settings) for phase in view["phases"]]
    return view | {"model": view["model"] | values, "phases": phases}


def in_group(data: Data, name: str, change: Change) -> Data:
    """The design after `change` is made for one group alone."""
    before = group_view(data, name)
    view = change(before)
    if view == before:
        return data
    group = _differences(data, data["groups"][name], before, view)
    own = ("series", "model", "phases", "interventions", "groups", "looks", "cohort")
    shared = {key: value for key, value in view.items() if key not in own}
    elsewhere = item_names(data | {"groups": data["groups"] | {name: {}}})
    gone = set(series_in(before).names) - set(series_in(view).names)
    looks = view["looks"] | {k: v for k, v in data["looks"].items() if k in gone & set(elsewhere)}
    # The sweep is every group's. It ends only for what this one now sets, or if it is cleared.
    sweep = data["cohort"]["sweep"]
    if (before["phases"], before["model"]) == (view["phases"], view["model"]):
        sweep = view["cohort"]["sweep"]
    cohort = view["cohort"] | {
        "sweep": {k: sweep[k] for k in sweep if k not in group.get("set", ())}
    }
    return _with_groups(
        data | shared | {"looks": looks, "cohort": cohort}, data["groups"] | {name: group}
    )


def in_every_group(data: Data, change: Change) -> Data:
    """The design after `change`. A group's boards go on matching the design's by rank."""
    after = change(data)
    if after["series"] != data["series"] or after["phases"] == data["phases"]:
        return after
    groups = {
        name: _following(group, data, after)
        if "series" in group and "phases" not in group
        else group
        for name, group in after["groups"].items()
    }
    return after | {"groups": groups}


def by_rank(data: Data, chains: list[str]) -> list[Data]:
    """The design's phases on a group's series."""
    return list(with_series(data | {"groups": {}}, chains)["phases"])


def item_names(data: Data) -> tuple[str, ...]:
    """The items of the series, and then any that only a group has."""
    owners = (data, *(group for group in data["groups"].values() if "series" in group))
    return tuple(dict.fromkeys(name for owner in owners for name in series_in(owner).names))


def add_group(data: Data, like: str = "", reverse: bool = False) -> Data:
    """Add a copy of the group `like`, or of the design. The first to be added makes two groups."""
    groups = data["groups"] or {"Forward" if reverse else "Group 1": {}}
    if len(groups) >= limits.GROUPS:
        raise UserError(f"A design can have at most {limits.GROUPS} groups.")
    stem = like[: limits.NAME_LENGTH - 14]
    if reverse:
        stem = f"{stem} reversed" if like else "Reversed"
    numbered = (f"{stem or 'Group'} {n}" for n in count(2 if stem else len(groups) + 1))
    name = next(n for n in chain([stem] if reverse else [], numbered) if n not in groups)
    data = data | {"groups": groups | {name: groups.get(like, {})}}
    return in_group(data, name, _reversed) if reverse else data


def rename_group(data: Data, name: str, new_name: str) -> Data:
    new_name = clean_name(new_name)
    if new_name != name and new_name in data["groups"]:
        raise UserError(f"“{new_name}” is taken. Give each group a name of its own.")
    if (saved := data.get("inspection") or {}).get("group") == name:
        data = data | {"inspection": saved | {"group": new_name}}
    return data | {"groups": {new_name if k == name else k: v for k, v in data["groups"].items()}}


def move_group(data: Data, start: int, stop: int) -> Data:
    groups = list(data["groups"].items())
    groups.insert(stop, groups.pop(start))
    return data | {"groups": dict(groups)}


def remove_group(data: Data, name: str) -> Data:
    """Remove a group. If only one is left, and it is just the design, that goes too."""
    groups = {other: group for other, group in data["groups"].items() if other != name}
    return _with_groups(data, {} if list(groups.values()) == [{}] else groups)


def reset_group(data: Data, name: str) -> Data:
    """Make a group differ from the design in nothing."""
    return _with_groups(data, data["groups"] | {name: {}})


def only_group(data: Data, name: str) -> Data:
    return _with_groups(data, {name: data["groups"][name]})


def _with_groups(data: Data, groups: dict[str, Data]) -> Data:
    """The design with these groups, less whatever named a group or an item that has gone."""
    data = data | {"groups": groups}
    if (saved := data.get("inspection")) and saved.get("group") not in (None, *groups):
        data["inspection"] = {key: value for key, value in saved.items() if key != "group"}
    names = item_names(data)
    return data | {"looks": {item: look for item, look in data["looks"].items() if item in names}}


def _reversed(view: Data) -> Data:
    return with_series(view, [format_chain(each) for each in series_in(view).reversed().chains])


def _differences(data: Data, group: Data, before: Data, view: Data) -> Data:
    """The group whose view is `view`. A setting that it had stays, unless its value changed."""
    found = {key: view[key] for key in ("series", "interventions") if view[key] != data[key]}
    name = view["model"]["name"]
    usual = carried_over(ModelChoice(**data["model"]), name) | {"model": data["model"]["name"]}
    was, now = _settings(before), _settings(view)
    usual |= phase_settings(data["phases"])
    if _needs_own_phases(data["phases"], view["phases"], "phases" in group):
        found["phases"] = view["phases"]
        now = {key: value for key, value in now.items() if "." not in key}
    pinned = {key for key in group.get("set", ()) if was.get(key) == now.get(key)}
    settings = {
        key: value for key, value in now.items() if value != usual.get(key) or key in pinned
    }
    return found | {"set": settings} if settings else found


def _settings(view: Data) -> Data:
    values = dict(view["model"])
    return {"model": values.pop("name")} | values | phase_settings(view["phases"])


def _needs_own_phases(usual: list[Data], own: list[Data], had_them: bool) -> bool:
    """Settings can change a phase's keys, but cannot add, rename or move a phase, or drop a key."""
    if had_them or [phase["name"] for phase in usual] != [phase["name"] for phase in own]:
        return own != usual
    return bool(phase_settings(usual).keys() - phase_settings(own).keys())


def _following(group: Data, before: Data, after: Data) -> Data:
    """The group, with the design's change to its boards or orders repeated on its own series."""
    settings = dict(group.get("set", {}))
    with suppress(UserError):  # a phase's boards or order are half typed
        was, now = (phase_settings(each["phases"]) for each in (before, after))
        ranked, ranks = (phase_settings(by_rank(each, group["series"])) for each in (before, after))
        for key, value in ranks.items():
            follows = settings.get(key, was.get(key)) == ranked.get(key)
            if key.rpartition(".")[2] in LIST_KEYS and follows and now[key] != was.get(key):
                settings.pop(key, None)
                settings |= {key: value} if value != now[key] else {}
    rest = {key: value for key, value in group.items() if key != "set"}
    return rest | {"set": settings} if settings else rest
