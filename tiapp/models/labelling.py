"""De Boysson-Bardies and O'Regan's labelling strategy: each item is simply “big” or “small”."""

import numpy as np

from tiapp.models.base import Board, Explanation, Moment, Subject, Variable
from tiapp.models.base.random import happens
from tiapp.models.families.pretrained import UNCHANGED, describe_forcing
from tiapp.models.families.rules import BRYSON_AND_LEONG

HELP = f"""\
A subject that has already been trained, and has labelled the better item of each pair “big” and the
worse “small”. It takes big over small, and guesses between two items with the same label.
**This model does not learn.**

After A > B and C > D it therefore takes A over D and C over B, and is at chance on AC and BD.

## What it covers

Pairs only, and only where no item is big in one premise and small in another. The theory goes on to
relabel such inner items, but our source does not say how, so those designs are refused.

## Source

De Boysson-Bardies and O’Regan (1973), as described in Experiment 4 of: {BRYSON_AND_LEONG}
"""


class Labelling(Subject):
    title = "Labelling"
    summary = (
        "A trained subject that calls each item big or small (de Boysson-Bardies and O’Regan 1973)."
    )
    help = HELP
    variables = (Variable("big", "Labelled “big” (1) or “small” (0)"),)
    pretrained = True

    def prepare(self) -> None:
        self.big = np.zeros(len(self.items))
        self.big[[better for better, _ in self.task.premises]] = 1.0

    def chances(self, board: Board) -> tuple[float, float]:
        left = (1.0 + self.big[board[0]] - self.big[board[1]]) / 2.0
        return left, 1.0 - left

    def choose(self, board: Board) -> int:
        return board[0] if happens(self.stream, self.chances(board)[0]) else board[1]

    def validate(self, board_sizes: frozenset[int]) -> str | None:
        better, worse = zip(*self.task.premises, strict=True)
        if inner := set(better) & set(worse):
            return (
                f"The labelling model cannot label “{self.task.names[min(inner)]}”, which is "
                "better in one premise and worse in another. Use separate pairs, as the preset "
                "bryson2007-exp4 does."
            )
        if 3 in board_sizes:
            return "The labelling theory says nothing of three items at once. Show it pairs only."
        return None

    def explain(self, moment: Moment) -> Explanation:
        left, right = ("“big”" if self.big[item] else "“small”" for item in moment.board)
        taken = moment.name_at(moment.intended)
        act = f"The labels agree, so it guessed {taken}." if left == right else f"It took {taken}."
        return Explanation(
            attend=f"{moment.name_at(0)} is {left} and {moment.name_at(1)} is {right}.",
            act=act + describe_forcing(moment),
            learn=UNCHANGED,
        )
