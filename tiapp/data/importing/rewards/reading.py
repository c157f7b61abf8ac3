"""What followed each choice: as recorded, if that agrees with the choices, or as the user says."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tiapp.data.importing import values
from tiapp.data.importing.boards.parsing import tidy
from tiapp.data.importing.files.sheet import FILE, Sheet, label
from tiapp.data.importing.measures import SURE, combined, share
from tiapp.data.importing.rewards.columns import UNSELECTIVE, RewardColumns
from tiapp.data.importing.state import ImportState
from tiapp.data.importing.trials import FEEDBACK_READINGS, Trials
from tiapp.engine.plan import NO_REWARD, PROBE, REWARD
from tiapp.errors import UserError, suggest
from tiapp.words import counted, listed

_RIGHT_IN_ALL, _RIGHT_IN_ONE = 2, 8  # unpaid right choices, by all subjects and by one


def with_rewards(state: ImportState, trials: Trials) -> Trials:
    """The trials with their rewards and amounts, and with which of those are assumed or unknown."""
    rows, recipe = trials.rows, state.recipe
    rewards = _Rewards(state, trials)
    silent = _silent_phases(state, trials)
    if state.sheet.is_ours:
        rewarded, amounts, assumed, unknown = rewards.of_our_table()
    else:
        rewards.find_columns()
        shown = rewards.shown(state.columns["feedback"]) if "feedback" in state.columns else None
        hidden = silent if shown is None else silent | (shown != values.YES)
        rewarded, amounts, assumed = rewards.checked(hidden)
        scored = rows["answer"] >= 0
        unknown = assumed & (rewarded != PROBE) & ~trials.are_premises & (shown is None)
        rewarded[hidden | unknown | assumed & ~scored] = PROBE
        assumed &= ~hidden & ~unknown
        unknown &= scored
    rewarded[silent], assumed[silent], unknown[silent] = PROBE, True, False
    if "amount" in state.columns:
        amounts = rewards.numbers(state.columns["amount"])
    # An amount is kept for a trial whose feedback is unknown, in case it proves to be rewarded.
    is_paid = ((rewarded == REWARD) | unknown) & np.isfinite(amounts)
    rows["rewarded"], rows["amount"] = rewarded, np.where(is_paid, amounts, 1)
    trials = replace(trials, reward_assumed=assumed, reward_unknown=unknown)
    return trials.with_feedback(recipe.feedback if recipe.feedback in FEEDBACK_READINGS else None)


def _silent_phases(state: ImportState, trials: Trials) -> np.ndarray:
    names = [tidy(name) for name in state.recipe.no_feedback]
    for name in () if state.recipe.reused else set(names) - set(trials.phases):
        raise UserError(f"There is no phase “{name}”. {suggest(name, trials.phases)}")
    return np.array([phase in names for phase in trials.phases])[trials.rows["phase"]]


class _Rewards(RewardColumns):
    """The recorded rewards, and the checks that they follow the choices."""

    def of_our_table(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        state = self._state
        rewarded, _, assumed = self._recorded()
        unknown = np.zeros(len(rewarded), bool)
        if "reward_assumed" in state.sheet.columns and "rewarded" in state.columns:
            flags = state.sheet.coded("reward_assumed").each(values.flag)[state.rows]
            assumed, unknown = flags == values.YES, (flags < 0) & (rewarded == PROBE)
        return rewarded, np.ones(len(rewarded)), assumed, unknown

    def _check_reversed(self, column: str, rewarded: np.ndarray, live: np.ndarray) -> None:
        """Ask if, in some subjects' phases, every error was rewarded and no right choice was."""
        rows, live = self._trials.rows, live & (rewarded != PROBE)
        cell, paid = combined(rows["agent"], rows["phase"]), rewarded == REWARD
        agree, errors_paid, right_unpaid = (
            np.bincount(cell, live & marks)
            for marks in (paid == self._right, paid & ~self._right, ~paid & self._right)
        )
        is_reversed = (agree == 0) & (errors_paid >= 4) & (errors_paid + right_unpaid >= 6)
        if is_reversed.any() and agree.any() and "correct" not in self._state.columns:
            row = rows[is_reversed[cell].argmax()]
            who, phase = self._trials.agents[row["agent"] - 1], self._trials.phases[row["phase"]]
            raise self._state.question(
                f"By “{column}”, subject “{who}” was rewarded only for errors in “{phase}”.",
                {
                    "The rewarded choices were the right ones": self._recipe.but(
                        columns={"correct": column, "rewarded": column}, series=()
                    ),
                    "Errors were rewarded there": self._recipe.but(feedback="recorded"),
                },
            )

    def _recorded(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each trial's reward and its amount, and whether they are assumed for want of a record."""
        state, count = self._state, len(self._right)
        by_series = np.where(self._scored, self._right, PROBE)
        if not (column := state.columns.get("rewarded")):
            return by_series, np.ones(count), np.ones(count, bool)
        rewarded, amounts = self.paid(column), self.numbers(column)
        for row in state.rows[rewarded == values.UNKNOWN][:1]:
            cell = state.coded("rewarded").at(row)[:40]
            raise UserError(
                f"Row {row + state.sheet.first_row}: “{cell}” in “{column}” does not say whether "
                "there was a reward. Give its values for a reward and for none (--codes "
                "rewarded=YES,NO); any other then means no feedback."
            )
        if len(np.unique(amounts[rewarded == REWARD])) < 2 or "rewarded" in self._recipe.codes:
            amounts = np.ones(count)
        absent = np.zeros(count, bool)
        if pooled := state.sheet.pooled:
            parts = set(state.sheet.parts(column))
            lacks = {
                label(n)
                for n, s in pooled.items()
                if isinstance(s, Sheet) and not parts & {*s.columns}
            }
            absent = state.sheet.coded(FILE).each(lacks.__contains__, bool)[state.rows]
        return np.where(absent, by_series, rewarded), amounts, absent

    def checked(self, hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `_recorded`, once any doubt about the record has been settled."""
        rewarded, amounts, assumed = self._recorded()
        feedback, column = self._recipe.feedback, self._state.columns.get("rewarded")
        if not column or feedback == "recorded":
            return rewarded, amounts, assumed
        live = ~hidden & ~assumed & self._scored
        self._check_codes(column, live)
        self._check_reversed(column, rewarded, live)
        unpaid = self._never_paid(rewarded, live & (rewarded != PROBE))
        if self._ignores_choices(rewarded, live & ~unpaid):
            if not feedback:
                self._ask_what_it_is(column)
            return np.where(self._scored, self._right, PROBE), amounts, np.ones(len(live), bool)
        if unpaid.any() and not feedback:
            self._ask_about_zeros(column, unpaid)
        rewarded[unpaid] = self._right[unpaid] if feedback == "all" else PROBE
        return rewarded, amounts, assumed | unpaid

    def _check_codes(self, column: str, live: np.ndarray) -> None:
        """Ask about a third value, beside one for right choices and one for errors."""
        found = self.numbers(column)
        live = live & np.isfinite(found)
        right, wrong = (
            set(np.unique(found[live & s]).tolist()) for s in (self._right, ~self._right)
        )
        yes, no = right - wrong, wrong - right
        odd = {value for value in right if value <= 0} | {
            value for value in wrong - no if value > 0
        }
        if len(no) == 1 and odd and yes - odd and "rewarded" not in self._recipe.codes:
            third, recipe = f"{min(odd):g}", self._recipe
            codes = recipe.but(codes={"rewarded": [f"{max(yes - odd):g}", f"{min(no):g}"]})
            if len(yes - odd) == 1:
                raise self._state.question(
                    f"“{column}” has a value for right choices, one for errors, and also {third}.",
                    {
                        f"{third} means that there was no feedback": codes,
                        "Its values are amounts, and any above 0 is a reward": recipe.but(
                            feedback="recorded"
                        ),
                    },
                )

    def _never_paid(self, rewarded: np.ndarray, live: np.ndarray) -> np.ndarray:
        """The trials of each phase, kind of board or last stretch in which no right choice paid."""
        rows, paid, right = self._trials.rows, rewarded == REWARD, live & self._right
        since = np.cumsum(paid | (np.diff(rows["agent"], prepend=0) != 0)) * 2 + paid
        cells = {
            _RIGHT_IN_ALL: [self._kind],
            _RIGHT_IN_ONE: [
                combined(rows["agent"], self._kind),
                combined(rows["agent"], rows["session"]),
            ],
        }
        unpaid = np.zeros(len(rows), bool)
        for fewest, keys in cells.items():
            for key in keys:
                unpaid |= ((np.bincount(key, paid) == 0) & (np.bincount(key, right) >= fewest))[key]
        # If right choices are otherwise always paid, a long run of unpaid ones is a test too.
        telling = pd.Series(~paid & (right | ~self._trials.are_premises)).groupby(since).cummax()
        run = telling.to_numpy() & (np.bincount(since, right & ~paid) >= 4)[since]
        if share(paid[right & ~unpaid & ~run]) > 0.95:
            unpaid |= run & ((np.bincount(since, right & ~paid & ~unpaid) > 0)[since])
        never = np.bincount(rows["phase"], paid) == 0
        return live & (unpaid | (never & (np.bincount(rows["phase"], unpaid) > 0))[rows["phase"]])

    def _ignores_choices(self, rewarded: np.ndarray, live: np.ndarray) -> bool:
        """Whether, in every phase, an error fared about as well as a right choice."""
        right, wrong = live & self._right, live & ~self._right
        blank, premise = rewarded == PROBE, self._trials.are_premises
        if (wrong & premise).any() and blank[wrong].all():  # a blank may be an unpaid error
            return share(blank[right & premise]) < 0.5
        right, wrong, paid = right & (rewarded >= 0), wrong & (rewarded >= 0), rewarded == REWARD
        if wrong.sum() < 2 or share(paid[wrong]) < UNSELECTIVE * share(paid[right]):
            return False
        counts = [np.maximum(np.bincount(self._kind, side), 1e-9) for side in (right, wrong)]
        rates = [
            np.bincount(self._kind, side & paid) / n
            for side, n in zip((right, wrong), counts, strict=True)
        ]
        gap, error = rates[0] - rates[1], np.sqrt(0.25 / counts[0] + 0.25 / counts[1])
        return not ((gap > SURE * error) | (gap > 0.99) & (counts[1] >= 1)).any()

    def _ask_what_it_is(self, column: str) -> None:
        recipe, found = self._recipe, self.numbers(column)
        kinds, unused = np.unique(found[np.isfinite(found)]), recipe.mapping(rewarded=None)
        readings = {}
        if len(kinds) == 2:
            usual = max(kinds, key=lambda kind: share(self._right[found == kind]))
            codes = [f"{kind:g}" for kind in sorted(kinds, key=lambda kind: kind != usual)]
            if share((found == usual)[np.isfinite(found)] == self._right[np.isfinite(found)]) > 0.7:
                meaning = f"{codes[0]} means a reward and {codes[1]} means none"
                readings[meaning] = recipe.but(codes={"rewarded": codes})
        if set(kinds) <= {0, 1}:
            if (self.paid(column) == NO_REWARD).any():
                readings["It says whether feedback was shown"] = unused.mapping(feedback=column)
            readings["It is to be ignored: right choices were rewarded, and errors were not"] = (
                unused
            )
        else:
            readings["It is the amount on offer, paid if right"] = unused.mapping(amount=column)
        readings["Rewards came just as recorded"] = recipe.but(feedback="recorded")
        doubt = f"“{column}” does not show errors going unrewarded more often than right choices."
        if (self.paid(column)[self._scored & ~self._right] == PROBE).all():
            doubt = f"“{column}” is empty after every error, which would mean no feedback."
        raise self._state.question(doubt, readings)

    def _ask_about_zeros(self, column: str, unpaid: np.ndarray) -> None:
        recipe, phase = self._recipe, self._trials.rows["phase"]
        phases = np.unique(phase[unpaid])
        names = [self._trials.phases[k] for k in phases]
        silent = recipe.but(feedback="premises")
        if unpaid[np.isin(phase, phases) & self._scored].all():
            silent = recipe.but(no_feedback=[*recipe.no_feedback, *names])
        raise self._state.question(
            f"“{column}” shows no reward, even for right choices, on "
            f"{counted(int(unpaid.sum()), 'trial')} in {listed([f'“{n}”' for n in names[:6]])}.",
            {
                "Those trials gave no feedback": silent,
                "Subjects saw those choices go unrewarded": recipe.but(feedback="recorded"),
            },
        )
