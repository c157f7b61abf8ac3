"""The columns that hold the reward, its amount, and whether any feedback was shown."""

import re

import numpy as np
import polars as pl

from tiapp.data.importing import values
from tiapp.data.importing.fields import headed
from tiapp.data.importing.measures import share
from tiapp.data.importing.responses import codings
from tiapp.data.importing.state import ImportState
from tiapp.data.importing.trials import Trials
from tiapp.engine.plan import PROBE, REWARD
from tiapp.engine.scoring import taken_items

_PAYMENTS = r"\w*(reward|reinf|pellet|juice|food)\w* points|payoff|pay|win|won|gain|outcome|amount"
_SHOWN = dict.fromkeys(("on", "shown", "full", "feedback", "fb", "present"), values.YES)
_SHOWN |= dict.fromkeys(("off", "hidden", "nofeedback", "nofb", "absent"), values.NO)
UNSELECTIVE = 0.75  # errors that are paid this often, as a share of right choices' rate


class RewardColumns:
    """Finds and reads the columns. Arrays here have a value for each trial."""

    def __init__(self, state: ImportState, trials: Trials) -> None:
        self.state, self.trials, self.recipe = state, trials, state.recipe
        rows = trials.rows
        self.right, self.scored = taken_items(rows) == rows["answer"], rows["answer"] >= 0
        self.kind = 2 * rows["phase"] + trials.are_premises  # a phase's premises, or its others

    def numbers(self, column: str) -> np.ndarray:
        """A column's numbers, with NaN for words, gaps and codes for missing values."""
        coded = self.state.responses(column).on(self.state.rows)
        found = values.numbers(pl.Series(coded.values), self.state.sheet.separator)
        return np.where(values.are_codes(found), np.nan, found)[coded.codes]

    def paid(self, column: str) -> np.ndarray:
        """Each trial's REWARD, NO_REWARD or PROBE by this column, or else values.UNKNOWN."""
        coded = self.state.responses(column)
        if codes := self.recipe.codes.get("rewarded"):
            return np.maximum(codings.flags(codes, coded), PROBE)[self.state.rows]
        words = coded.each(lambda c: values.flag(c) if np.isnan(values.number(c)) else PROBE)
        amounts = self.numbers(column)
        return np.where(np.isnan(amounts), words[self.state.rows], amounts > 0)

    def shown(self, column: str) -> np.ndarray:
        """Whether feedback was shown on each trial, as `values.flag` gives it."""

        def is_shown(cell: str) -> int:
            word = re.sub(r"[\W_]", "", values.folded(cell))
            is_verdict = word in values.VERDICTS or values.number(cell) > 0
            return values.YES if is_verdict else _SHOWN.get(word, values.flag(cell))

        shown = self.state.responses(column).each(is_shown)[self.state.rows]
        if values.bare(column).startswith(("nofeedback", "nofb")):
            return np.where(shown == values.UNKNOWN, shown, shown != values.YES)
        return shown

    def find_columns(self) -> None:
        state = self.state

        def is_readable(column: str) -> bool:
            paid = self.paid(column)
            return bool((paid >= 0).any()) and share(paid[paid != PROBE] == values.UNKNOWN) < 0.3

        def follows_choices(column: str) -> bool:
            """An “outcome” that only repeats the score does not say that any reward came."""
            is_score = values.bare(column) == "outcome" and (self.paid(column) == self.right).all()
            return is_readable(column) and not is_score and self._errors_paid(column) < UNSELECTIVE

        def is_flag(column: str) -> bool:
            shown = self.shown(column)
            return bool((shown == values.YES).any() and (shown != values.UNKNOWN).all())

        state.take("rewarded", is_readable)
        state.take("rewarded", follows_choices, headed(state.unused(), _PAYMENTS))
        # Under “feedback”, a column that is seldom yes after an error is the reward itself.
        for column in state.candidates("feedback"):
            ratio = self._errors_paid(column) if is_readable(column) else 1.0
            if ratio <= 0.1:
                state.take("rewarded", bool, [column])
            elif ratio < UNSELECTIVE and state.is_open("rewarded") and is_flag(column):
                raise state.question(
                    f"“{column}” could be the reward, or say whether feedback was shown.",
                    {
                        "It is the reward": self.recipe.mapping(rewarded=column),
                        "It says whether feedback was shown": self.recipe.mapping(feedback=column),
                    },
                )
            elif ratio >= UNSELECTIVE or (self.shown(column) != self.paid(column)).any():
                state.take("feedback", is_flag, [column])
        if state.is_open("rewarded") and "feedback" not in state.columns:
            others = (c for c in headed(state.unused(), _PAYMENTS) if not is_readable(c))
            for column in (*state.candidates("rewarded"), *state.candidates("feedback"), *others):
                self._check_unknown_words(column)
        state.take("amount", lambda column: share(self.numbers(column)[self.right] > 0) > 0.5)

    def _check_unknown_words(self, column: str) -> None:
        """Ask about a column with one word for right choices alone, and one for errors alone."""
        coded = self.state.responses(column).on(self.state.rows)
        right, wrong = (
            {coded.values[code] for code in np.unique(coded.codes[self.scored & side])} - {""}
            for side in (self.right, ~self.right)
        )
        if len(right - wrong) == len(wrong - right) == 1:
            yes, no = min(right - wrong), min(wrong - right)
            coding = self.recipe.but(columns={"rewarded": column}, codes={"rewarded": [yes, no]})
            raise self.state.question(
                f"“{column}” is “{yes}” after right choices and “{no}” after errors.",
                {
                    "Those mean a reward and none, and any other value means no feedback": coding,
                    "It is to be ignored": self.recipe.mapping(rewarded=None),
                },
            )

    def _errors_paid(self, column: str) -> float:
        """How often errors were paid, as a share of how often right choices were."""
        paid = self.paid(column)
        ever = np.bincount(self.kind, paid == REWARD)[self.kind] > 0
        rows = ever & self.scored & (paid >= 0)
        right, wrong = (paid[rows & side] == REWARD for side in (self.right, ~self.right))
        return share(wrong) / share(right) if right.any() and len(wrong) else 1.0
