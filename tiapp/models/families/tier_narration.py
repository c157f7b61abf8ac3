"""The one-tier and two-tier models in words."""

import math

import numpy as np

from tiapp.models.base import Moment
from tiapp.models.base.narration import figures
from tiapp.models.families.rules import TOLERANCE
from tiapp.models.families.tiers import NEITHER, TierModel, X, Y, equation_1
from tiapp.words import listed

PROBE = "This was a probe, so no weight changed."

EQUATION_1 = """\
Let X be what the agent acted on and Y its alternative.

- Rewarded, and w(X) − w(Y) < τ: add δ to w(X).
- Not rewarded: add δ to w(Y).

The weights are then renormalised to sum to 1. That is the paper's Equation 1."""

READINGS = """\
- “X is correct” means that the trial was rewarded.
- A new item gets exactly 1/N, and the others shrink in proportion.
- Renormalising divides by the sum.
- Identical items on a board count as one.
- A probe teaches nothing: an item first met on one is new again next time."""

TRANSFER = """\
With `on_reward = "transfer"`, a reward that adds δ to an item's weight also takes δ from its
alternative, down to 0 at most."""

LATENCY_HELP = """\
## Latency

The paper proposes, without building it, that a choice is slower and more arbitrary the closer two
priorities are, within τ. The form is ours. An item whose weight is g below the highest on the board
competes with strength 1 − g/τ, or 0 beyond τ. `latency` is the sum of these strengths: 1 with no
rival, 2 for a dead heat. With `attention = "competing"`, each item wins attention in proportion to
its strength."""


def describe_attention(moment: Moment, item: int, verb: str) -> str:
    """Why the item won attention, and which items were new."""
    weight = {moment.name_at(p): moment.after.priorities[p] for p in range(len(moment.board))}
    text = dict(zip(weight, figures(*weight.values()), strict=True))
    name, top = moment.names[item], max(weight.values())
    others = sorted(set(weight) - {name}, key=lambda other: (-weight[other], other))
    level = [other for other in others if top - weight[other] <= TOLERANCE]
    if top - weight[name] > TOLERANCE:
        why = f"at random, since it is within τ of the highest, {others[0]} ({text[others[0]]})"
    elif level:
        why = f"at random, since it ties with {listed(level)}"
    else:
        why = f"which outweighs {listed([f'{other} ({text[other]})' for other in others])}"
    new = sorted({moment.names[i] for i in moment.board if math.isnan(moment.before.weight[i])})
    news = f"{listed(new)} {'are' if len(new) > 1 else 'is'} new. " if new else ""
    return f"{news}It {verb} {name} ({text[name]}), {why}."


def describe_gain(label: str, before: float, after: float, subject: TierModel) -> str:
    old, new = figures(before, after)
    return f"{label} gained δ = {subject.delta:g} ({old} → {new} once renormalised)."


def describe_update(
    labels: tuple[str, str],
    before: np.ndarray,
    after: np.ndarray,
    rewarded: bool,
    subject: TierModel,
) -> str:
    """What Equation 1 did to the weights of X and Y, and why. Each argument is in that order."""
    lead = before[X] - before[Y]
    gainer = equation_1(lead, rewarded, subject.tau)
    gap, tau = figures(abs(lead), subject.tau, 0.0)[0], f"τ = {subject.tau:g}"
    if gainer == NEITHER:
        return f"{labels[X]} led {labels[Y]} by {gap}, at least {tau}, so nothing changed."
    gain = describe_gain(labels[gainer], before[gainer], after[gainer], subject)
    if gainer == Y:
        return f"{labels[X]} failed, so {gain}"
    if lead < -TOLERANCE:
        return f"{labels[X]} trailed {labels[Y]} by {gap}, so {gain}"
    if lead <= TOLERANCE:
        return f"{labels[X]} was level with {labels[Y]}, so {gain}"
    return f"{labels[X]} led {labels[Y]} by {gap}, under {tau}, so {gain}"


def describe_item_update(moment: Moment) -> str:
    subject, rewarded = moment.after, bool(moment.rewarded)
    x, y = subject.attended, subject.alternative
    before = subject.priorities[[moment.board.index(x), moment.board.index(y)]]
    after = subject.weight[[x, y]]
    text = describe_update((moment.names[x], moment.names[y]), before, after, rewarded, subject)
    gained = equation_1(before[X] - before[Y], rewarded, subject.tau) == X
    if subject.transfers and gained and before[Y] > 0.0:
        text += f" {moment.names[y]} paid for it ({' → '.join(figures(before[Y], after[Y]))})."
    return text
