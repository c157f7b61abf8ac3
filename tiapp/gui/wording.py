"""A design's keys and values in the words that the window uses."""

from collections.abc import Sequence

from tiapp.design import Design, Intervention, Problem
from tiapp.design.items import Data
from tiapp.models.base import Parameter, Values

LISTED = "listed"
SETS = {
    "premises": "Premises",
    "pairs": "All pairs",
    "novel-pairs": "Novel pairs",
    "triads": "Triads",
    "pseudo-triads": "Pseudo-triads",
    LISTED: "Chosen boards",
}
ORDERS = {"shuffled": "Shuffled", "fixed": "Fixed", "random": "Random"}
SCOPES = {
    "phase": "Over all boards",
    "each-set-in-turn": "For each board in turn",
    "every-set": "For every board at once",
}
OTHERWISE = {"reject": "Reject the agent", "continue": "Go on all the same"}
FEEDBACK = {
    "probe-novel": "On premises only",
    "differential": "On every board",
    "reward-novel": "Reward novel boards",
    "reward-all": "Reward any choice",
    "none": "None (a test)",
}
FORCED = {
    "none": "Free",
    "right": "Forced right",
    "wrong": "Forced wrong",
    "each": "Forced to each in turn",
    "random": "Forced at random",
}


def model_notes(notes: list[str]) -> str:
    """What a change of model did not carry over, and the way back."""
    return " ".join([*notes, "Undo goes back."]) if notes else ""


def rewards(right: float, wrong: float) -> str:
    """What follows a choice where that depends on the choice, given each one's chance of reward."""
    certain = {(1.0, 0.0): "Right", (0.0, 1.0): "Wrong", (1.0, 1.0): "Any", (0.0, 0.0): "No"}
    if which := certain.get((right, wrong)):
        return f"{which} choice rewarded"
    if right == wrong:
        return f"Any choice rewarded {100 * right:g}%"
    return f"Right rewarded {100 * right:g}%, wrong {100 * wrong:g}%"


def feedback(phase: Data) -> str:
    """A phase's feedback, with its chances of reward if they apply and are not the usual ones."""
    words, right, wrong = FEEDBACK[phase["feedback"]], phase["reward_right"], phase["reward_wrong"]
    if (right, wrong) == (1, 0) or phase["feedback"] in ("none", "reward-all"):
        return words
    return f"{words}, ✓ {100 * right:g}% ✕ {100 * wrong:g}%"


def sentence(problem: Problem | None) -> str:
    """A problem as it reads beneath its field."""
    if problem is None:
        return ""
    subject = "The phases" if problem.place == ("phases",) else "This"
    return f"{subject} {problem.message}" if problem.message[0].islower() else problem.message


def located(problem: Problem, data: Data) -> str:
    """A problem as it reads away from its field."""
    match problem.place:
        case ("phases", int(index), *_):
            where = f"Phase “{data['phases'][index]['name']}”"
        case ("interventions", int(index), *_):
            where = f"Intervention {index + 1}"
        case _:
            where = str(problem.place[0]).capitalize()
    return f"{where}: {sentence(problem)}"


def describe(step: Intervention, design: Design) -> str:
    model = design.model.declaration
    if step.present:
        what = f"Present {', '.join(step.present)}"
    elif step.set is not None:
        what = _listed(step.set, model.parameters)
    else:
        edit = next(edit for edit in model.edits if edit.name == step.edit)
        given = ", ".join(filter(None, [step.item, _listed(step.values or {}, edit.parameters)]))
        what = f"{edit.title} ({given})" if given else edit.title
    return f"After trial {step.after_trial:,}: {what}"


def differences(design: Design, other: Design) -> str:
    """A name for `design` that tells it from `other`."""
    model, theirs = design.model, other.model
    steps = [step for step in design.interventions if step not in other.interventions]
    parts = [describe(step, design) for step in steps]
    parts.append(model.declaration.title)
    if (design.chains, design.phases) != (other.chains, other.phases):
        parts.append(design.title if design.title != other.title else "phases differ")
    if model.name == theirs.name:
        own = {name: value for name, value in model.values.items() if theirs.values[name] != value}
        parts.append(_listed(own, model.declaration.parameters))
    parts.append(f"seed {design.cohort.seed}")
    if design.cohort.first_agent != other.cohort.first_agent:
        parts.append(f"agent {design.cohort.first_agent:,}")
    return " · ".join(filter(None, parts))


def _listed(values: Values, parameters: Sequence[Parameter]) -> str:
    """As the forms name them."""
    words = {k: ("off", "on")[v] if isinstance(v, bool) else v for k, v in values.items()}
    given = [each for each in parameters if each.name in values]
    return ", ".join(f"{each.symbol or each.title} = {words[each.name]}" for each in given)
