"""The gallery's pages, and the work behind one. It runs off the GUI thread, imports included."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from tiapp.charts import Chart
from tiapp.engine.cancellation import Cancel, check_cancelled

if TYPE_CHECKING:
    from tiapp.analysis.effects import Tally

OVERVIEW, SWEEP = "Overview", "Sweep"
PAGES = {
    # The first four that apply.
    OVERVIEW: "learning non-neighbours pairs triads heat-map strength failures distance "
    "serial-position phases",
    "Learning": "learning non-neighbours phases sessions criterion criterion-sessions failures",
    "Pairs": "serial-position end-anchor pairs",
    "Distance": "distance distance-with-ends latency-distance latency-position "
    "strength strength-raw",
    "Triads": "triads pseudo-triads each-triad",
    "Stacks": "census",
    SWEEP: "heat-map sweep",
}
_STARTS = {
    "first trial": "First trial",
    "each list": "Each list",
    "each session": "Each session",
    "each new order": "New order",
}
_OVERVIEW_CHARTS = 4
_MOST_PARTS = 64  # a split into more is not offered

Groups = Mapping[str, "Tally"]
Choices = dict[Any, str]  # each value that an option may take, and its name


@dataclass(frozen=True)
class Page:
    charts: dict[str, Chart]  # by the effect's name
    definitions: dict[str, str]
    absent: dict[str, list[str]]  # each reason, and the titles of the plots that it rules out
    choices: dict[str, Choices]  # for each option
    options: dict[str, Any]  # as they were applied
    judged: bool
    grouped: bool


def make_page(title: str, groups: Groups, wanted: Mapping[str, Any], cancel: Cancel) -> Page:
    """`wanted` holds the options. One that these groups cannot take gives way to its default."""
    from tiapp.analysis.effects import EFFECTS, NotApplicable
    from tiapp.analysis.effects.findings import ONLY_REJECTED

    choices = _choices(groups, title == SWEEP)
    options = dict(wanted)
    for key, offered in choices.items():
        if options.get(key, ...) not in offered:
            options[key] = next(iter(offered), None)
    if options["rows"] == options["columns"]:
        options["columns"] = next((k for k in choices["columns"] if k != options["rows"]), None)
    judged = any(tally.judged for tally in groups.values())
    page = Page(
        {}, {}, {}, choices, options, judged, any("group" in t.swept for t in groups.values())
    )
    for name in PAGES[title].split():
        check_cancelled(cancel)
        if title == OVERVIEW and len(page.charts) == _OVERVIEW_CHARTS:
            break
        if not any(_is_of_interest(title, name, tally) for tally in groups.values()):
            continue
        effect = EFFECTS[name]
        try:
            page.charts[name] = effect.find(groups, effect_options(options)).chart
            page.definitions[name] = f"{effect.title}: {effect.definition}"
        except NotApplicable as reason:
            page.absent.setdefault(str(reason), []).append(effect.title)
    if title == OVERVIEW and page.charts:  # explain only an absence that a tick would cure
        return replace(page, absent={k: v for k, v in page.absent.items() if k == ONLY_REJECTED})
    return page


def _is_of_interest(title: str, effect: str, tally: "Tally") -> bool:
    """False for a plot that nobody would look for on this page, whether or not it can be drawn."""
    outcomes, timelines = tally.outcomes, tally.timelines
    if effect == "non-neighbours":  # where they are shown from the start, or in every list
        first = timelines.segments["phase"][:1].tolist()
        mixed = set(outcomes.phase[outcomes.non_neighbours].tolist()).intersection(first)
        return bool(mixed or (title != OVERVIEW and timelines.changes("list").any()))
    if effect == "failures" and title == OVERVIEW:
        return not tally.passed.all()
    if effect == "heat-map":
        return list(tally.swept) != ["group"]
    return "sessions" not in effect or bool(timelines.changes("session").any())


def effects_table(groups: Groups, options: Mapping[str, Any]) -> Any:
    """The numbers behind every plot."""
    from tiapp.analysis.effects.catalogue import every_effect

    return every_effect(groups, effect_options(options))


def effect_options(options: Mapping[str, Any]) -> Any:
    from tiapp.analysis.effects import Options

    return Options(
        rejected=options["rejected"],
        published=options["published"],
        phases=None if options["phase"] is None else [options["phase"]],
        by=None if options["by"] is None else options["by"].split("\n"),
        across=[key for key in (options["rows"], options["columns"]) if key],
        score=options["score"],
        pool=options["pool"],
        align=options["align"],
    )


def _alignments(tallies: Sequence["Tally"]) -> Choices:
    """The default comes first."""
    from tiapp.analysis.effects.curves import FIRST_TRIAL, alignments, usual_alignment

    names = [usual_alignment(tallies), FIRST_TRIAL, *(n for t in tallies for n in alignments(t))]
    return {name: _STARTS.get(name, name) for name in names}


def _choices(groups: Groups, scored: bool) -> dict[str, Choices]:
    from tiapp.analysis.effects import SCORES
    from tiapp.analysis.effects.scores import available_scores

    tallies = list(groups.values())
    swept = {key: title for tally in tallies for key, title in tally.swept.items()}
    # Models are never pooled, and groups only by their own tick.
    both = any("model" in t.agents and t.agents["model"].nunique() > 1 for t in tallies)
    both |= "model" in swept
    by: Choices = {None: "Model" if both else "Nothing more" if "group" in swept else "Nothing"}
    for tally in tallies:
        for key, title in tally.swept.items():
            if key not in ("model", "group") and tally.agents[key].nunique() <= _MOST_PARTS:
                by[f"model\n{key}" if both else key] = f"Model and {title}" if both else title
        if tally.judged and not tally.passed.all():
            by["model\npassed" if both else "passed"] = "Passed or rejected"
    if all(1 < len(tally.agents) <= _MOST_PARTS for tally in tallies) and len(tallies) == 1:
        by["agent"] = tallies[0].noun.capitalize()
    choices = {
        "by": by,
        "phase": {None: "Tests"} | {name: name for tally in tallies for name in tally.phases},
        "align": _alignments(tallies),
        "rows": swept,
        "columns": swept if len(swept) > 1 else {},
    }
    if scored:
        names = [name for tally in tallies if tally.swept for name in available_scores(tally)]
        if list(swept) == ["group"] and all(tally.passed.all() for tally in tallies):
            names.sort(key=lambda name: name == "passed")  # it would not tell the groups apart
        choices["score"] = {name: SCORES[name].label for name in names}
    return choices
