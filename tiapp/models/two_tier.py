"""Bryson and Leong's two-tier model: one tier decides what to attend to, the other what to do."""

import math

import numpy as np

from tiapp.models.base import Board, Explanation, Moment, Parameter, Variable, edit
from tiapp.models.base.narration import figures, outcome
from tiapp.models.base.random import happens
from tiapp.models.families import rules, tiers
from tiapp.models.families import tier_narration as text
from tiapp.models.families.boards import another
from tiapp.models.families.rules import ACTIONS, AVOID, BRYSON_AND_LEONG, SELECT, select_chance
from tiapp.models.families.tiers import NEITHER, TierModel, X, equation_1, strengthen

HELP = f"""\
The agent attends to the item on the board with the highest weight: the first tier. That item has
two weights of its own, for *select* and *avoid*: the second tier. The higher one acts. Select takes
the item, and avoid takes another, at random. Ties are broken at random.

Frozen, an agent is a rule stack such as s(A)s(B)a(E)s(C). A correct stack gets every pair right.
Like monkeys and children it errs on triads, where an avoid rule leaves two items to choose from.

## Learning

{text.EQUATION_1}

Both tiers follow it, independently. In the first, X is the item attended; Y is the item taken
after an avoid, and otherwise another on the board, drawn at random. In the second, X is the action
taken and Y the other. Both actions start at 0.5.

## Where the paper is silent

{text.READINGS}
- On a forced choice the agent attends as usual, and its action is whichever fits the item taken.

## Departures

Equation 1 as printed, the default, does not give the paper's Table 2: most agents fail phased
training. The closest reading that we found departs from it twice, and the presets for Experiments 2
and 3 set both. `tiapp reproduce` shows each reading beside the paper's figures.

- {text.TRANSFER}
- With `action_threshold = false`, every reward strengthens the action taken, however far it leads.
  That agrees with the paper's words: “rule selection is made very early in training and remains
  stable”.

{text.LATENCY_HELP}

## Source

{BRYSON_AND_LEONG}
"""

ACTION_THRESHOLD = Parameter(
    "action_threshold",
    True,
    "Whether τ limits an action's lead too, as printed. Otherwise every reward strengthens it.",
    grid=(True, False),
)


class TwoTier(TierModel):
    title = "Two-tier"
    summary = (
        "Learns which item to attend to, and whether to select or avoid it (Bryson and Leong 2007)."
    )
    help = HELP
    parameters = (tiers.TAU, tiers.DELTA, tiers.ON_REWARD, ACTION_THRESHOLD, tiers.ATTENTION)
    variables = (
        tiers.WEIGHT,
        Variable("select", "Select weight"),
        Variable("avoid", "Avoid weight", plotted=False),
    )
    columns = (rules.ATTENDED, rules.ACTION, tiers.LATENCY)
    action_threshold: bool

    def start(self) -> None:
        TierModel.start(self)
        self.actions = np.full((len(self.items), 2), 0.5)  # [item, action]: the second tier
        self.action = SELECT  # on the last trial
        self.choices = np.zeros(3)  # scratch for `chances`

    def choose(self, board: Board) -> int:
        item = self.attend(board)
        self.action = SELECT if happens(self.stream, select_chance(self.lean(item))) else AVOID
        return item if self.action == SELECT else another(board, item, self.stream)

    def learn(self, board: Board, choice: int, rewarded: bool) -> None:
        """Equation 1, in each tier. X is what the agent acted on, and Y its alternative.

        Rewarded, and w(X) − w(Y) < τ: add δ to w(X). Not rewarded: add δ to w(Y). Renormalise.
        """
        rules.admit(self.weight, board)  # a new item starts at 1/N
        item = self.attended
        self.action = used = SELECT if choice == item else AVOID
        # The first tier: the item attended against its alternative.
        alternative = another(board, item, self.stream) if used == SELECT else choice
        self.reinforce(item, alternative, rewarded)
        # The second: the action used against the other.
        actions, unused = self.actions[item], 1 - used
        threshold = self.tau if self.action_threshold else math.inf
        gainer = equation_1(actions[used] - actions[unused], rewarded, threshold)
        if gainer != NEITHER:
            strengthen(actions, used if gainer == X else unused, self.delta)

    def lean(self, item: int) -> float:
        """How far select leads avoid: exactly 0 for a tie."""
        lead = self.actions[item, SELECT] - self.actions[item, AVOID]
        return lead if abs(lead) > rules.TOLERANCE else 0.0

    def chances(self, board: Board) -> np.ndarray:
        self.share_attention(board)
        self.choices[0] = self.choices[1] = self.choices[2] = 0.0
        for position, item in enumerate(board):
            select = select_chance(self.lean(item))
            rules.add_firing(board, position, self.shares[position], select, self.choices)
        return self.choices[: len(board)]

    def select(self, item: int) -> float:
        return math.nan if math.isnan(self.weight[item]) else self.actions[item, SELECT]

    def avoid(self, item: int) -> float:
        return math.nan if math.isnan(self.weight[item]) else self.actions[item, AVOID]

    def rule_for(self, item: int) -> tuple[float, float]:
        return self.weight[item], self.lean(item)

    @edit("Set a rule", rules.RULE_ACTION, rules.RULE_PLACE)
    def rule(self, item: int, action: str, place: int) -> None:
        """Give the rule its place, and its action the lead of a rule that has been learned."""
        rules.place_rule(self.weight, item, place)
        lead, index = max(abs(self.lean(item)), self.tau, 0.01), ACTIONS.index(action)
        self.actions[item, [index, 1 - index]] = (1 + lead) / 2, (1 - lead) / 2

    def explain(self, moment: Moment) -> Explanation:
        action = SELECT if moment.choice == self.attended else AVOID
        return Explanation(
            attend=text.describe_attention(moment, self.attended, "attended to"),
            act=self._describe_action(moment, action),
            learn=text.PROBE if moment.rewarded is None else self._describe_learning(moment),
            attended=moment.board.index(self.attended),
            action=ACTIONS[action],
        )

    def _describe_action(self, moment: Moment, action: int) -> str:
        name, taken = moment.names[self.attended], moment.names[moment.choice]
        if moment.overruled:
            return f"It was made to take {taken}, which counts as “{ACTIONS[action]} {name}”."
        used, unused = figures(*moment.before.actions[self.attended, [action, 1 - action]])
        fired = rules.describe_firing(name, action, taken, len(set(moment.board)) - 1)
        if moment.before.lean(self.attended) == 0.0:
            return f"For {name}, select and avoid tie at {used}. By chance {fired}."
        return (
            f"For {name}, {ACTIONS[action]} ({used}) outweighs {ACTIONS[1 - action]} ({unused}), "
            f"so {fired}."
        )

    def _describe_learning(self, moment: Moment) -> str:
        item, pair = self.attended, [self.action, 1 - self.action]
        labels = ACTIONS[pair[0]], ACTIONS[pair[1]]
        before, after = moment.before.actions[item, pair], self.actions[item, pair]
        if moment.rewarded and not self.action_threshold:
            gain = text.describe_gain(labels[X], before[X], after[X], self)
            second = f"no threshold applies, so {gain}"
        else:
            second = text.describe_update(labels, before, after, bool(moment.rewarded), self)
        first = text.describe_item_update(moment)
        return f"{outcome(moment)}. Items: {first} Actions for {moment.names[item]}: {second}"

    def departures(self) -> list[str]:
        departures = super().departures()
        if not self.action_threshold:
            departures.append(
                "Every reward strengthens the action taken. In Equation 1 as printed, that stops "
                "once it leads by τ."
            )
        return departures
