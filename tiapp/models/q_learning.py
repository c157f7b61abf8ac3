"""Q-learning: each item's value follows how often it has been the right one."""

from tiapp.models.base.narration import term
from tiapp.models.families.softmax import learning_rate, sharpness
from tiapp.models.families.values import TRIADS, WINNER_AND_LOSER, ValueModel

HELP = f"""\
Each item has a value Q that follows how often it has been the right one. B, C and D are each right
half the time, so they end up equal: the model learns the end items and is at chance on BD. It is
the baseline that a model of transitive inference has to beat.

## Equations

{WINNER_AND_LOSER}

- Q(w) += α (1 − Q(w))
- Q(l) −= α Q(l)
- The chance of taking x is in proportion to exp(β Q(x)).

{TRIADS}

## Source

The “Q/softmax” of Jensen, Muñoz, Alkan, Ferrera and Terrace (2015), Implicit value updating
explains transitive inference performance: the betasort model, *PLOS Computational Biology*.
Checked against the caption of their Figure 6: α = 0.03, β = 10, and chance on every pair without an
end item. The equations were not checked against the paper's.
"""


class QLearning(ValueModel):
    title = "Q-learning"
    summary = (
        "Values each item by how often it was right, so it is at chance on BD "
        "(as in Jensen et al. 2015)."
    )
    help = HELP
    parameters = (learning_rate(0.03), sharpness(10.0))
    alpha: float

    def steps(self, winner: float, loser: float) -> tuple[float, float]:
        """The learning rule: Q(w) += α (1 − Q(w)), and Q(l) −= α Q(l)."""
        return self.alpha * (1 - winner), -self.alpha * loser

    def arithmetic(self, winner: float, loser: float) -> tuple[str, str]:
        return f"{self.alpha:g} × (1 − {term(winner)})", f"{self.alpha:g} × (0 − {term(loser)})"
