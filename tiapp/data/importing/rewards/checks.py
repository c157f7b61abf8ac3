"""Checking that a column of rewards follows the choices, and asking where it does not."""

import numpy as np
import pandas as pd

from tiapp.data.importing.measures import SURE, combined, share
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.rewards.columns import UNSELECTIVE, RewardColumns
from tiapp.engine.plan import NO_REWARD, PROBE, REWARD
from tiapp.words import counted, listed_names

_RIGHT_IN_ALL, _RIGHT_IN_ONE = 2, 8  # unpaid right choices, by all subjects and by one


def correct_rewards(rewards: RewardColumns, rewarded: np.ndarray, live: np.ndarray) -> np.ndarray:
    """Change `rewarded` where the user's `feedback` overrules the record, and mark those trials.

    `live` marks the trials that have a right answer and a record, and may have given feedback.
    """
    column, feedback = rewards.state.columns["rewarded"], rewards.recipe.feedback
    _check_codes(rewards, column, live)
    _check_reversed(rewards, column, rewarded, live)
    unpaid = _never_paid(rewards, rewarded, live & (rewarded != PROBE))
    if _ignores_choices(rewards, rewarded, live & ~unpaid):
        if not feedback:
            _ask_what_it_is(rewards, column)
        rewarded[:] = np.where(rewards.scored, rewards.right, PROBE)
        return np.ones(len(live), bool)
    if unpaid.any() and not feedback:
        _ask_about_zeros(rewards, column, unpaid)
    rewarded[unpaid] = rewards.right[unpaid] if feedback == "all" else PROBE
    return unpaid


def _check_reversed(
    rewards: RewardColumns, column: str, rewarded: np.ndarray, live: np.ndarray
) -> None:
    """Ask if, in some subjects' phases, every error was rewarded and no right choice was."""
    rows, live = rewards.trials.rows, live & (rewarded != PROBE)
    cell, paid = combined(rows["agent"], rows["phase"]), rewarded == REWARD
    agree, errors_paid, right_unpaid = (
        np.bincount(cell, live & marks)
        for marks in (paid == rewards.right, paid & ~rewards.right, ~paid & rewards.right)
    )
    is_reversed = (agree == 0) & (errors_paid >= 4) & (errors_paid + right_unpaid >= 6)
    if is_reversed.any() and agree.any() and "correct" not in rewards.state.columns:
        row = rows[is_reversed[cell].argmax()]
        who, phase = rewards.trials.agents[row["agent"] - 1], rewards.trials.phases[row["phase"]]
        raise rewards.state.question(
            f"By “{column}”, subject “{who}” was rewarded only for errors in “{phase}”.",
            _as_score(rewards, column)
            | {"Errors were rewarded there": rewards.recipe.but(feedback="recorded")},
        )


def _as_score(rewards: RewardColumns, column: str) -> dict[str, Recipe]:
    recipe = rewards.recipe.but(columns={"correct": column, "rewarded": column}, series=())
    return {"The rewarded choices were the right ones": recipe}


def _check_codes(rewards: RewardColumns, column: str, live: np.ndarray) -> None:
    """Ask about a third value, beside one for right choices and one for errors."""
    found, recipe = rewards.numbers(column), rewards.recipe
    live = live & np.isfinite(found)
    right, wrong = (set(np.unique(found[live & s])) for s in (rewards.right, ~rewards.right))
    odd = {value for value in right if value <= 0 or value in wrong}
    yes, no = right - odd, wrong - right
    if odd and len(yes) == len(no) == 1 and "rewarded" not in recipe.codes:
        third, codes = f"{min(odd):g}", [f"{value:g}" for value in (*yes, *no)]
        raise rewards.state.question(
            f"“{column}” has a value for right choices, one for errors, and also {third}.",
            {
                f"{third} means that there was no feedback": recipe.but(codes={"rewarded": codes}),
                "Its values are amounts, and any above 0 is a reward": recipe.but(
                    feedback="recorded"
                ),
            },
        )


def _never_paid(rewards: RewardColumns, rewarded: np.ndarray, live: np.ndarray) -> np.ndarray:
    """The trials of each phase, kind of board or last stretch in which no right choice paid."""
    rows, paid, right = rewards.trials.rows, rewarded == REWARD, live & rewards.right
    unpaid = np.zeros(len(rows), bool)
    for key, fewest in (
        (rewards.kind, _RIGHT_IN_ALL),
        (combined(rows["agent"], rewards.kind), _RIGHT_IN_ONE),
        (combined(rows["agent"], rows["session"]), _RIGHT_IN_ONE),
    ):
        unpaid |= ((np.bincount(key, paid) == 0) & (np.bincount(key, right) >= fewest))[key]
    # If right choices are otherwise always paid, a long run of unpaid ones is a test too. It
    # begins at the first trial since the last reward that cannot be an error in training.
    since = np.cumsum(paid | (np.diff(rows["agent"], prepend=0) != 0)) * 2 + paid
    begun = pd.Series(~paid & (right | ~rewards.trials.are_premises)).groupby(since).cummax()
    run = begun.to_numpy() & (np.bincount(since, right & ~paid) >= 4)[since]
    if share(paid[right & ~unpaid & ~run]) > 0.95:
        unpaid |= run & (np.bincount(since, right & ~paid & ~unpaid) > 0)[since]
    phase = rows["phase"]
    whole_phases = (np.bincount(phase, paid) == 0) & (np.bincount(phase, unpaid) > 0)
    return live & (unpaid | whole_phases[phase])


def _ignores_choices(rewards: RewardColumns, rewarded: np.ndarray, live: np.ndarray) -> bool:
    """Whether, in every phase, an error fared about as well as a right choice."""
    right, wrong = live & rewards.right, live & ~rewards.right
    blank, premise = rewarded == PROBE, rewards.trials.are_premises
    if (wrong & premise).any() and blank[wrong].all():  # a blank may be an unpaid error
        return share(blank[right & premise]) < 0.5
    right, wrong, paid = right & (rewarded >= 0), wrong & (rewarded >= 0), rewarded == REWARD
    if wrong.sum() < 2 or share(paid[wrong]) < UNSELECTIVE * share(paid[right]):
        return False
    counts = [np.maximum(np.bincount(rewards.kind, side), 1e-9) for side in (right, wrong)]
    rates = [
        np.bincount(rewards.kind, side & paid) / n
        for side, n in zip((right, wrong), counts, strict=True)
    ]
    gap, error = rates[0] - rates[1], np.sqrt(0.25 / counts[0] + 0.25 / counts[1])
    return not ((gap > SURE * error) | (gap > 0.99) & (counts[1] >= 1)).any()


def _ask_what_it_is(rewards: RewardColumns, column: str) -> None:
    recipe, found = rewards.recipe, rewards.numbers(column)
    kinds, unused = np.unique(found[np.isfinite(found)]), recipe.mapping(rewarded=None)
    readings = {}
    if len(kinds) == 2:
        usual = max(kinds, key=lambda kind: share(rewards.right[found == kind]))
        codes = [f"{kind:g}" for kind in sorted(kinds, key=lambda kind: kind != usual)]
        if share((found == usual)[np.isfinite(found)] == rewards.right[np.isfinite(found)]) > 0.7:
            meaning = f"{codes[0]} means a reward and {codes[1]} means none"
            readings[meaning] = recipe.but(codes={"rewarded": codes})
    if set(kinds) <= {0, 1}:
        if readings and "correct" not in rewards.state.columns:  # the order may be upside down
            readings |= _as_score(rewards, column)
        if (rewards.paid(column) == NO_REWARD).any():
            readings["It says whether feedback was shown"] = unused.mapping(feedback=column)
        readings["It is to be ignored: right choices were rewarded, and errors were not"] = unused
    else:
        readings["It is the amount on offer, paid if right"] = unused.mapping(amount=column)
    readings["Rewards came just as recorded"] = recipe.but(feedback="recorded")
    doubt = f"“{column}” does not show errors going unrewarded more often than right choices."
    if (rewards.paid(column)[rewards.scored & ~rewards.right] == PROBE).all():
        doubt = f"“{column}” is empty after every error, which would mean no feedback."
    raise rewards.state.question(doubt, readings)


def _ask_about_zeros(rewards: RewardColumns, column: str, unpaid: np.ndarray) -> None:
    recipe, phase = rewards.recipe, rewards.trials.rows["phase"]
    phases = np.unique(phase[unpaid])
    names = [rewards.trials.phases[k] for k in phases]
    silent = recipe.but(feedback="premises")
    if unpaid[np.isin(phase, phases) & rewards.scored].all():
        silent = recipe.but(no_feedback=[*recipe.no_feedback, *names])
    raise rewards.state.question(
        f"“{column}” shows no reward, even for right choices, on "
        f"{counted(int(unpaid.sum()), 'trial')} in {listed_names(names[:6])}.",
        {
            "Those trials gave no feedback": silent,
            "Subjects saw those choices go unrewarded": recipe.but(feedback="recorded"),
        },
    )
