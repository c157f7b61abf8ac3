"""Value transfer: the loser of a pair inherits some of the winner's value."""

from tiapp.models.base import Parameter
from tiapp.models.base.narration import term, unchecked
from tiapp.models.families.softmax import learning_rate, sharpness
from tiapp.models.families.values import BOUNDED, TRIADS, WINNER_AND_LOSER, ValueModel

HELP = f"""\
An item gains value from its own rewards, and also from the company it keeps. B loses only to A,
which is always rewarded, while D loses to C, which is rewarded half the time. So B inherits more
than D does, and is preferred to it. With θ = 0 that preference goes.

## Equations

{WINNER_AND_LOSER}

- V(w) += α (1 − V(w))
- V(l) += α (−1 − V(l)) + θ V(w)
- The chance of taking x is in proportion to exp(β V(x)).

{BOUNDED}

{TRIADS}

## Source

A trial-by-trial form of the value transfer theory, after von Fersen, Wynne, Delius and Staddon
(1991). The steps are the form that public code credits to Kumaran and colleagues (2016). It was
checked against neither paper, and the defaults are ours.
"""

THETA = Parameter(
    "theta",
    0.05,
    "The share of the winner's value that the loser gains on each trial.",
    label="Transfer",
    symbol="θ",
    grid=(0.0, 0.025, 0.05, 0.075),
    fit=(0.0, 1.0),
)


class ValueTransfer(ValueModel):
    title = "Value transfer"
    summary = (
        "The loser of a pair inherits some of the winner's value (after von Fersen et al. 1991)."
    )
    help = HELP
    parameters = (learning_rate(0.05), THETA, sharpness(5.0))
    alpha: float
    theta: float

    def steps(self, winner: float, loser: float) -> tuple[float, float]:
        """The learning rule: each moves towards ±1, and the loser gains θ of the winner's value."""
        return self.alpha * (1 - winner), self.alpha * (-1 - loser) + self.theta * winner

    def arithmetic(self, winner: float, loser: float) -> tuple[str, str]:
        return (
            f"{self.alpha:g} × (1 − {term(winner)})",
            f"{self.alpha:g} × (−1 − {term(loser)}) + {self.theta:g} × {term(winner)}",
        )

    def departures(self) -> list[str]:
        return [unchecked("von Fersen et al. (1991)")]
