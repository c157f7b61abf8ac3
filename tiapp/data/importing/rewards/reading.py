"""What followed each choice: as recorded, if that agrees with the choices, or as the user says."""

from dataclasses import replace

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.boards.parsing import tidy
from tiapp.data.importing.files.sheet import FILE
from tiapp.data.importing.rewards.checks import correct_rewards
from tiapp.data.importing.rewards.columns import RewardColumns
from tiapp.data.importing.state import ImportState
from tiapp.data.importing.trials import FEEDBACK_READINGS, Trials
from tiapp.engine.plan import PROBE, REWARD
from tiapp.errors import UserError, suggest


def with_rewards(state: ImportState, trials: Trials) -> Trials:
    """The trials with their rewards and amounts, and with which of those are assumed or unknown."""
    rewards, feedback = RewardColumns(state, trials), state.recipe.feedback
    silent = _silent_phases(state, trials)
    if state.sheet.is_ours:
        rewarded, assumed, unknown = _of_our_table(rewards)
        amounts = np.ones(len(rewarded))
    else:
        rewards.find_columns()
        amounts = _amounts(rewards)
        rewarded, assumed, unknown = _of_a_laboratory(rewards, silent)
    rewarded[silent], assumed[silent], unknown[silent] = PROBE, True, False
    if "amount" in state.columns:
        amounts = rewards.numbers(state.columns["amount"])
    # An amount is kept for a trial whose feedback is unknown, in case it proves to be rewarded.
    is_paid = ((rewarded == REWARD) | unknown) & np.isfinite(amounts)
    trials.rows["rewarded"], trials.rows["amount"] = rewarded, np.where(is_paid, amounts, 1)
    trials = replace(trials, reward_assumed=assumed, reward_unknown=unknown)
    return trials.with_feedback(feedback if feedback in FEEDBACK_READINGS else None)


def _silent_phases(state: ImportState, trials: Trials) -> np.ndarray:
    """The trials of the phases that the user says gave no feedback."""
    names = [tidy(name) for name in state.recipe.no_feedback]
    for name in names:
        if name not in trials.phases and not state.recipe.reused:
            raise UserError(f"There is no phase “{name}”. {suggest(name, trials.phases)}")
    return np.array([phase in names for phase in trials.phases])[trials.rows["phase"]]


def _of_our_table(rewards: RewardColumns) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each trial's reward, whether it is assumed, and whether it is unknown."""
    state, (rewarded, assumed) = rewards.state, _recorded(rewards)
    if "reward_assumed" not in state.sheet.columns or "rewarded" not in state.columns:
        return rewarded, assumed, np.zeros(len(rewarded), bool)
    flags = state.sheet.coded("reward_assumed").each(values.flag)[state.rows]
    return rewarded, flags == values.YES, (flags < 0) & (rewarded == PROBE)


def _of_a_laboratory(
    rewards: RewardColumns, silent: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `_of_our_table`. Feedback on untrained boards is never assumed."""
    state, (rewarded, assumed) = rewards.state, _recorded(rewards)
    shown = state.columns.get("feedback")
    hidden = silent | (rewards.shown(shown) != values.YES) if shown else silent
    if "rewarded" in state.columns and state.recipe.feedback != "recorded":
        assumed |= correct_rewards(rewards, rewarded, ~hidden & ~assumed & rewards.scored)
    unknown = assumed & (rewarded != PROBE) & ~rewards.trials.are_premises & (not shown)
    rewarded[hidden | unknown] = PROBE
    return rewarded, assumed & ~hidden & ~unknown, unknown


def _recorded(rewards: RewardColumns) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's reward, and whether it is assumed from the series for want of a record."""
    state, by_series = rewards.state, np.where(rewards.scored, rewards.right, PROBE)
    if not (column := state.columns.get("rewarded")):
        return by_series, np.ones(len(by_series), bool)
    rewarded = rewards.paid(column)
    if len(unread := state.rows[rewarded == values.UNKNOWN]):
        cell = state.coded("rewarded").at(unread[0])[:40]
        raise UserError(
            f"Row {unread[0] + state.sheet.first_row}: “{cell}” in “{column}” does not say whether "
            "there was a reward. Give its values for a reward and for none (--codes "
            "rewarded=YES,NO); any other then means no feedback."
        )
    absent, parts = np.zeros(len(rewarded), bool), set(state.sheet.parts(column))
    if files := state.sheet.sources:
        lacking = state.sheet.coded(FILE).each(lambda f: parts.isdisjoint(files[f].columns), bool)
        absent = lacking[state.rows]
    return np.where(absent, by_series, rewarded), absent


def _amounts(rewards: RewardColumns) -> np.ndarray:
    """The numbers in the column of rewards, if the rewards differ in size; or else ones."""
    column = rewards.state.columns.get("rewarded")
    if column and "rewarded" not in rewards.recipe.codes:
        amounts = rewards.numbers(column)
        if len(np.unique(amounts[rewards.paid(column) == REWARD])) > 1:
            return amounts
    return np.ones(len(rewards.right))
