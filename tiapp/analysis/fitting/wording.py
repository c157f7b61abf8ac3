"""A fit in words: its headline, and what a reader must know before trusting it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tiapp.analysis.fitting.candidates import title_of
from tiapp.analysis.fitting.checks import EFFECTS
from tiapp.analysis.fitting.choices import Choices
from tiapp.analysis.fitting.model_fit import ModelFit
from tiapp.models import BASELINES
from tiapp.words import counted, listed

CLEAR = 0.9  # the exceedance, or a lone subject's chance of following it, of a clear winner
_FEW_DRAWS = 10
_PLACES = {
    "learning": "on trials {}",
    "distance": "at distance {}",
    "serial-position": "on ranks {}",
}
UNORDERED = (
    "The rows are sorted by outcome within each board, as if expanded from counts, so their order "
    "means nothing and no model that learns was fitted."
)


def in_a_sentence(name: str) -> str:
    """A model's title; or a baseline's, which must not be mistaken for a model or a parameter."""
    return f"the baseline “{title_of(name).lower()}”" if name in BASELINES else title_of(name)


def headline(comparison: pd.DataFrame, checks: pd.DataFrame, subjects: int) -> str:
    """`checks` are of the same subjects, or else empty."""
    if comparison.empty:
        return "No model was fitted."
    best, title = comparison.iloc[0], in_a_sentence(comparison["model"].iloc[0])
    models = (~comparison["model"].isin(BASELINES)).sum()
    if subjects > 1:
        sure, whom = best["exceedance"], f"these {subjects:,} subjects"
        figures = f"frequency {best['frequency']:.0%}, protected exceedance {sure:.2f}"
    else:
        sure, whom = best["frequency"], "this subject"
        figures = f"posterior probability {sure:.2f}"
    if not models:
        return f"Only baselines were fitted to {whom}, and {title} leads ({figures})."
    if best["model"] in BASELINES:
        told = (
            f"No model fitted accounts for {whom} better than {title}, which learns nothing "
            f"({figures})."
        )
    elif sure >= CLEAR and models == 1:
        told = (
            f"{title}, the only model fitted, accounts for {whom} better than the baselines "
            f"({figures})."
        )
    elif sure >= CLEAR:
        told = f"{title} accounts best for {whom} ({figures})."
    elif subjects > 1 and best["best_by_bic"] == subjects:
        told = (
            f"{title} fits each of {whom} best, but more would be needed to show that it is the "
            f"commonest in their population ({figures})."
        )
    else:
        second = in_a_sentence(comparison["model"].iloc[1])
        told = f"No model is clearly best for {whom}: {title} leads ({figures}), then {second}."
    told += _without_learning(comparison)
    missed = checks[(checks["model"] == best["model"]) & (checks["missed"] == 1)]
    if missed.empty:
        return told
    worst = missed.iloc[(missed["observed"] - missed["simulated"]).abs().fillna(0).argmax()]
    effects = listed([EFFECTS[effect] for effect in missed["effect"].unique()])
    return (
        f"{told} But choosing for itself, {title} fails the checks on {effects}: "
        f"{_PLACES[worst['effect']].format(worst['level'])} it is {worst['simulated']:.0f}% right, "
        f"against {worst['observed']:.0f}% observed."
    )


def _without_learning(comparison: pd.DataFrame) -> str:
    """A further sentence, if habits make most of the best model's gain over chance."""
    rows, best = comparison.set_index("model"), comparison["model"].iloc[0]
    baseline = str(rows["bic"][rows.index.isin(BASELINES)].idxmin())
    gains = rows["log_likelihood"] - rows["log_likelihood"]["chance"]
    if best in BASELINES or not 0 < gains[best] < 2 * gains[baseline]:
        return ""
    return (
        f" Learning adds little: {in_a_sentence(baseline)} makes "
        f"{min(gains[baseline] / gains[best], 1):.0%} of {title_of(best)}’s gain over chance."
    )


def on_trials(choices: Choices) -> Iterator[str]:
    rows = choices.rows
    yield choices.trials.feedback
    if not choices.in_order:
        yield UNORDERED
    for habit, why in choices.unknowable.items():
        yield f"{habit.title} was not fitted, since {why}."
    for kind in ("forced", "correction"):
        if count := int(rows[kind].sum()):
            yield f"{counted(count, f'{kind} trial')} taught the models but went unscored."
    if idle := len(choices.trials.agents) - len(choices):
        yield f"Left out for making no free choice: {counted(idle, 'subject')}."


def caution(result: ModelFit, who: np.ndarray) -> str:
    """Which of a model's estimates, for these subjects, are not to be trusted, and why."""
    titles, many, found = [each.parameter.title for each in result.candidate.free], len(who) > 1, []
    marks = {
        "Some most likely values are at an end of their range, and the truth may lie beyond:": (
            result.at_bound
        ),
        "The choices do not determine": result.undetermined,
    }
    for label, marked in marks.items():
        counts = zip(titles, marked[who].sum(axis=0), strict=True)
        if parts := [f"{t} in {counted(n, 'subject')}" if many else t for t, n in counts if n]:
            found.append(f"{label} {listed(parts)}.")
    known = ~result.undetermined[who]
    confounded = result.confounded[who] & known[:, :, None] & known[:, None, :]
    for first, second in np.argwhere(confounded.mean(axis=0) > 0.5):
        found.append(
            f"The choices cannot separate {titles[first]} from {titles[second]}, so hold one of "
            "them before you read the other."
        )
    own = result.candidate.free[: result.candidate.own]
    if result.is_all_or_none and (ranged := [each.parameter.title for each in own if each.bounds]):
        found.append(
            f"Its choices are all or none, so quite different values of {listed(ranged)} can make "
            "the very same ones, and the intervals can be far too narrow."
        )
    if rough := int((result.effective[who] < _FEW_DRAWS).sum()):
        whose = f" for {counted(rough, 'subject')}" if many else ""
        found.append(f"The intervals are rough{whose}, as they rest on few samples.")
    if result.unreached:
        found.append(
            f"Choosing for itself, it sometimes stopped early, so its checks lack "
            f"{result.unreached:.1%} of their trials."
        )
    if result.matched is not None:
        found.append(
            "Choosing for itself, it is further from the subjects with its most likely values "
            "than with its defaults. To run it, take the values in matched.csv."
        )
    return " ".join(found)
