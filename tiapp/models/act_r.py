"""An ACT-R model: select and avoid rules that compete by their record of success."""

import math

import numpy as np

from tiapp.models.base import Board, Explanation, Moment, Parameter, Subject, Variable, narration
from tiapp.models.base.narration import figure
from tiapp.models.base.random import pick, uniform
from tiapp.models.families import rules
from tiapp.models.families.boards import PSEUDO_TRIADS, another, different_items, is_first
from tiapp.models.families.rules import ACTIONS, AVOID, SELECT

HELP = f"""\
Each item has two rules, *select* and *avoid*, and every rule for an item on the board competes to
fire. It has the two-tier model's rules, but one tier: a rule is ranked by its own record, not
against another rule. Select A and avoid E never fail, so they lead together. Beneath them two kinds
of solution appear: select B beside avoid D, or, more often with little noise, a chain from one end,
such as select B then select C. Noise lets select B fire on AB, so the end pairs keep some errors.

## Equations

- A rule's utility is its share of successes: (k + successes) / (k + times fired). It starts at 1.
- Logistic noise of scale s is added to each utility, and the highest fires.
- Select takes the item. Avoid takes another, at random.
- Only the rule that fired learns. On a forced choice of another item, the credit goes to a rule
  drawn by its chance of having made that choice.

The rule stack shown is what the model would do without noise.

## Triads

Nothing is added: six rules compete, and an avoid rule leaves two items to choose from.
{PSEUDO_TRIADS}

## Source

After Wood, Leong and Bryson (2004), ACT-R is *almost* a model of primate task learning, as Bryson
and Leong (2007) describe it. Only the paper's opening was read. This is ACT-R's utility learning
alone, with a goal value of 1 and no costs, not the architecture. The defaults are ours.
"""

PARAMETERS = (
    Parameter(
        "noise",
        0.05,
        "The scale of the logistic noise added to each utility.",
        low=0.002,
        high=10,
        symbol="s",
        grid=(0.01, 0.025, 0.05, 0.1, 0.2),
        fit=(0.01, 1.0),
    ),
    Parameter(
        "prior",
        1.0,
        "The successes that each rule is credited with at the start.",
        low=0.01,
        high=1000,
        label="Prior successes",
        symbol="k",
        grid=(1.0, 3.0, 10.0, 30.0),
    ),
)


class ActR(Subject):
    """The rules that a board calls up are numbered 2 × position + action."""

    title = "ACT-R"
    summary = "Select and avoid rules compete by their share of successes (after Wood et al. 2004)."
    help = HELP
    parameters = PARAMETERS
    variables = (Variable("select", "Select utility"), Variable("avoid", "Avoid utility"))
    columns = (rules.ATTENDED, rules.ACTION)
    noise: float
    prior: float

    def start(self) -> None:
        self.successes = np.zeros((len(self.items), 2))  # [item, action]
        self.firings = np.zeros((len(self.items), 2))
        # On the last trial: the rule that won, what it took, and the rule that was credited.
        self.attended = self.action = self.meant = self.credited = 0
        self.highest = 0.0  # the winner's utility, with its noise
        self.odds, self.shares, self.choices = np.zeros(6), np.zeros(6), np.zeros(3)  # scratch

    def utility(self, item: int, action: int) -> float:
        return (self.prior + self.successes[item, action]) / (
            self.prior + self.firings[item, action]
        )

    def choose(self, board: Board) -> int:
        best, highest = 0, -math.inf
        for rule in range(2 * len(board)):
            if is_first(board, rule // 2):
                draw = max(uniform(self.stream), 1e-300)
                noise = self.noise * math.log(draw / (1.0 - draw))
                noisy = self.utility(board[rule // 2], rule % 2) + noise
                if noisy > highest:
                    best, highest = rule, noisy
        item, self.action = board[best // 2], best % 2
        self.attended, self.credited, self.highest = item, best, highest
        self.meant = item if self.action == SELECT else another(board, item, self.stream)
        return self.meant

    def learn(self, board: Board, choice: int, rewarded: bool) -> None:
        if choice != self.meant:
            self.credited = self.rule_behind(board, choice)
        item, action = board[self.credited // 2], self.credited % 2
        self.firings[item, action] += 1.0
        self.successes[item, action] += rewarded

    def rule_behind(self, board: Board, choice: int) -> int:
        """A rule drawn by its chance of having taken this item."""
        shares, total = self.firing_chances(board), 0.0
        for rule in range(len(shares)):
            shares[rule] *= (board[rule // 2] == choice) == (rule % 2 == SELECT)
            if rule % 2 == AVOID:
                shares[rule] /= different_items(board) - 1
            total += shares[rule]
        for rule in range(len(shares)):
            shares[rule] /= total
        return pick(self.stream, shares, len(shares))

    def firing_chances(self, board: Board) -> np.ndarray:
        """[rule]: its chance of firing, found by integrating over the winning utility."""
        count, odds, shares, top, total = 2 * len(board), self.odds, self.shares, 0.0, 0.0
        for rule in range(count):
            odds[rule] = self.utility(board[rule // 2], rule % 2)
            top = max(top, odds[rule])
        for rule in range(count):  # the odds of its exceeding a level that starts far below the top
            exceeds = math.exp((odds[rule] - top) / self.noise + 14.0)
            odds[rule], shares[rule] = exceeds * is_first(board, rule // 2), 0.0
        for _ in range(38):
            all_below = 1.0
            for rule in range(count):
                all_below *= 1.0 + odds[rule]
            for rule in range(count):
                shares[rule] += odds[rule] / ((1.0 + odds[rule]) * all_below)
                odds[rule] *= 0.45
        for rule in range(count):
            total += shares[rule]
        for rule in range(count):
            shares[rule] /= total
        return shares[:count]

    def chances(self, board: Board) -> np.ndarray:
        self.choices[0] = self.choices[1] = self.choices[2] = 0.0
        for rule, chance in enumerate(self.firing_chances(board)):
            rules.add_firing(board, rule // 2, chance, 1.0 * (rule % 2 == SELECT), self.choices)
        return self.choices[: len(board)]

    def select(self, item: int) -> float:
        return self.utility(item, SELECT)

    def avoid(self, item: int) -> float:
        return self.utility(item, AVOID)

    def rule_for(self, item: int) -> tuple[float, float]:
        return max(self.select(item), self.avoid(item)), self.select(item) - self.avoid(item)

    def explain(self, moment: Moment) -> Explanation:
        before, name, meant = moment.before, moment.names[self.attended], moment.names[self.meant]
        utilities = narration.each_item(
            moment, lambda item: f"{figure(before.select(item))} / {figure(before.avoid(item))}"
        )
        fired = rules.describe_firing(name, self.action, meant, len(set(moment.board)) - 1)
        if moment.overruled:
            fired = (
                f"it would have taken {meant}, but was made to take {moment.names[moment.choice]}"
            )
        learned = narration.PROBE
        if moment.rewarded is not None:
            at, action = divmod(self.credited, 2)
            old, new = (each.utility(moment.board[at], action) for each in (before, self))
            learned = (
                f"{narration.outcome(moment)}, so the utility of “{ACTIONS[action]} "
                f"{moment.name_at(at)}” {narration.change(old, new)}."
            )
        return Explanation(
            attend=f"The utilities of select / avoid were {utilities}.",
            act=f"With noise, “{ACTIONS[self.action]} {name}” came highest, at "
            f"{figure(self.highest)}, so {fired}.",
            learn=learned,
            attended=moment.board.index(self.attended),
            action=ACTIONS[self.action],
        )

    def departures(self) -> list[str]:
        return [narration.unchecked("Wood, Leong and Bryson (2004)")]
