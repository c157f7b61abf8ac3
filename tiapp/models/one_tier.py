"""Bryson and Leong's one-tier model: each item has a weight, and the highest is taken."""

import numpy as np

from tiapp.models.base import Board, Explanation, Moment, edit
from tiapp.models.base.narration import outcome
from tiapp.models.families import tier_narration as text
from tiapp.models.families.boards import another
from tiapp.models.families.rules import BRYSON_AND_LEONG, RULE_PLACE, admit, place_rule
from tiapp.models.families.tiers import ATTENTION, DELTA, LATENCY, ON_REWARD, TAU, WEIGHT, TierModel

HELP = f"""\
Each item has a weight, and the agent takes the item with the highest. This is the model of the
paper's Experiment 1. It orders a series without phased training and is perfect on triads, which
primates are not.

## Learning

{text.EQUATION_1} X is the item taken, and Y another on the board, drawn at random.

N weights that sum to 1 can all be τ apart only if τ ≤ 2 / (N(N − 1)), which is 0.1 for five items.
Above that they never settle.

## Where the paper is silent

{text.READINGS}

## Departure

The default is Equation 1 as printed. {text.TRANSFER}

{text.LATENCY_HELP}

## Source

{BRYSON_AND_LEONG}
"""


class OneTier(TierModel):
    title = "One-tier"
    summary = "Learns a weight for each item and takes the highest (Bryson and Leong 2007)."
    help = HELP
    parameters = (TAU, DELTA, ON_REWARD, ATTENTION)
    variables = (WEIGHT,)
    columns = (LATENCY,)

    def choose(self, board: Board) -> int:
        return self.attend(board)

    def learn(self, board: Board, choice: int, rewarded: bool) -> None:
        """Equation 1. X is the item taken, and Y another on the board.

        Rewarded, and w(X) − w(Y) < τ: add δ to w(X). Not rewarded: add δ to w(Y). Renormalise.
        """
        admit(self.weight, board)  # a new item starts at 1/N
        self.reinforce(choice, another(board, choice, self.stream), rewarded)

    def chances(self, board: Board) -> np.ndarray:
        self.share_attention(board)
        return self.shares[: len(board)]

    def rule_for(self, item: int) -> tuple[float, float]:
        return self.weight[item], 1.0

    @edit("Move a rule", RULE_PLACE)
    def rule(self, item: int, place: int) -> None:
        place_rule(self.weight, item, place)

    def explain(self, moment: Moment) -> Explanation:
        taken = moment.names[moment.choice]
        return Explanation(
            attend=text.describe_attention(moment, moment.board[moment.intended], "preferred"),
            act=f"It was made to take {taken}." if moment.overruled else f"It took {taken}.",
            learn=text.PROBE
            if moment.rewarded is None
            else f"{outcome(moment)}. {text.describe_item_update(moment)}",
            attended=moment.intended,
            action="" if moment.overruled else "select",
        )
