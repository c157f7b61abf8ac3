"""A design's keys and values in the words that the window uses."""

from tiapp.design import Problem
from tiapp.design.items import Data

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
