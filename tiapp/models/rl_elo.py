"""RL-Elo: items are rated as chess players are, by how surprising each result was."""

from tiapp.models.base import Parameter
from tiapp.models.base.narration import figure, unchecked
from tiapp.models.families.softmax import logistic, sharpness
from tiapp.models.families.values import TRIADS, WINNER_AND_LOSER, ValueModel

HELP = f"""\
Items are rated as chess players are. The winner of a pair takes points from the loser: many after
an upset, few after an expected win. Ratings go on spreading until every premise is expected, which
puts all the items in order.

## Equations

{WINNER_AND_LOSER} s is the logistic function.

- d = α (1 − s(β (V(w) − V(l))))
- V(w) += d and V(l) −= d
- The chance of taking x is in proportion to exp(β V(x)).

Choices depend only on the product of α and β, so fitting holds β fixed.

{TRIADS}

## Source

After Kumaran and colleagues (2016). It was not checked against that paper, and the defaults are
ours.
"""

ALPHA = Parameter(
    "alpha",
    0.3,
    "The most that one result can move a rating.",
    high=100,
    label="Learning rate",
    symbol="α",
    grid=(0.05, 0.1, 0.3, 1.0),
    fit=(0.001, 10.0),
)


class RlElo(ValueModel):
    title = "RL-Elo"
    summary = "Rates items as chess players are rated (after Kumaran et al. 2016)."
    help = HELP
    parameters = (ALPHA, sharpness(1.0, fit=None))
    alpha: float

    def steps(self, winner: float, loser: float) -> tuple[float, float]:
        """The learning rule: the winner takes α times the chance that it had of losing."""
        surprise = logistic(self.beta * (loser - winner))
        return self.alpha * surprise, -self.alpha * surprise

    def arithmetic(self, winner: float, loser: float) -> tuple[str, str]:
        expected = logistic(self.beta * (winner - loser))
        return f"{self.alpha:g} × (1 − {figure(expected)})", "the same size"

    def departures(self) -> list[str]:
        return [unchecked("Kumaran et al. (2016)")]
