"""What a fit did, as paragraphs for a paper; and what a reader must know before trusting it."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from tiapp.analysis.fitting import checks, wording
from tiapp.analysis.fitting.candidates import Candidate, title_of
from tiapp.analysis.fitting.labels import number, value_text
from tiapp.analysis.fitting.langevin import CENTRES, WIDTHS
from tiapp.analysis.fitting.model_fit import ModelFit
from tiapp.analysis.fitting.population import freedom_of, prior
from tiapp.models.base import Parameter
from tiapp.version import VERSION
from tiapp.words import counted, listed

if TYPE_CHECKING:
    from tiapp.analysis.fitting.fits import Fits
    from tiapp.analysis.fitting.recovery import Recovery

_LIKELIHOODS = {
    "exact": "exact",
    "particle filter": "estimated by a particle filter with {} particles",
    "simulated": "averaged over {} simulated networks",
}


def methods(fits: "Fits", recovery: "Recovery | None" = None) -> list[str]:
    """A paragraph each on the data, the estimation, the comparison and the parameters."""
    sentences = list(_judgement(fits))
    if recovery:
        each = recovery.confusion.groupby("true_model", sort=False)["subjects"].sum()
        sentences.append(
            f"To check recovery, {each.max():,} subjects were simulated on the same boards from "
            f"the fitted population of each of {_titles(each.index)}. They were refitted with "
            "those models and the baselines by maximum likelihood, and assigned by BIC."
        )
    sentences += fits.stack_notes
    paragraphs = (_design(fits), _estimation(fits), sentences, _parameters(fits))
    return [text for each in paragraphs if (text := " ".join(each))]


def left_out(fits: "Fits") -> list[str]:
    """Why models were not fitted: a sentence for each reason."""
    reasons: dict[str, list[str]] = {}
    for name, reason in fits.refusals.items():
        reasons.setdefault(reason, []).append(name)
    return [f"{_titles(names)}: {reason}" for reason, names in reasons.items()]


def warnings(fits: "Fits") -> list[str]:
    """What belongs beside the headline: what was assumed, and the best model's cautions."""
    assumed = [fits.trials.feedback] if fits.trials.reward_assumed.any() else []
    return [*assumed, *best_caution(fits)]


def best_caution(fits: "Fits") -> Iterator[str]:
    for best in fits.comparison["model"][:1]:
        if own := fits.caution(best):
            yield f"For {title_of(best)}, {own[0].lower()}{own[1:]}"


def _design(fits: "Fits") -> Iterator[str]:
    choices, groups = fits.choices, list(dict.fromkeys(fits.choices.groups))
    within = f" in {len(groups):,} groups" if groups[1:] else ""
    baselines = [name for name in fits.results if name not in fits.models]
    yield (
        f"Using tiapp {VERSION}, we fitted {counted(len(fits.models), 'model')} "
        f"({_titles(fits.models)}) to {counted(int(choices.sizes.sum()), 'free choice')} by "
        f"{counted(len(choices), 'subject')}{within}, beside {counted(len(baselines), 'baseline')} "
        f"without learning ({_titles(baselines)})."
    )
    yield (
        "Each model followed the subject’s own choices and rewards, and was scored on the "
        "probability that it gave to each choice before seeing it."
    )
    yield from (re.sub("^Assumed", "We assumed", note) for note in wording.on_trials(choices))


def _estimation(fits: "Fits") -> Iterator[str]:
    def how(result: ModelFit) -> str:
        return _LIKELIHOODS[result.method].format(result.effort.final_particles)

    yield f"The likelihood was {_by_model(fits, how)}."
    yield (
        "Each subject’s maximum likelihood values were found by a scan of the parameters’ ranges "
        "and local searches from its best points, and give AIC and BIC."
    )
    whose = "a population of its group" if len(set(fits.choices.groups)) > 1 else "one population"
    if len(fits.choices) > 1:
        centre = f"N({CENTRES[0]:g}, {WIDTHS[0]:g}²)"
        spread = f"N(log {np.exp(CENTRES[1]):g}, {WIDTHS[1]:g}²)"
        yield (
            f"In a hierarchical fit, each subject’s parameters were drawn from {whose}, normal on "
            "a scale that is logarithmic, or nearly so, for parameters that cannot be negative. "
            f"With each range running from 0 to 1 on that scale, each mean had the prior {centre} "
            f"and the log of each spread {spread}. Subjects’ parameters were integrated out "
            "by adaptive importance sampling, and the population’s were sampled by the "
            "Metropolis-adjusted Langevin algorithm."
        )
    else:
        yield (
            "The posterior was found by adaptive importance sampling. With each range running "
            "from 0 to 1, on a scale that is logarithmic, or nearly so, for parameters that cannot "
            f"be negative, the prior was a t distribution with {freedom_of(1)} degrees of freedom, "
            f"centre {CENTRES[0]:g} and scale {prior(1, 1).covariances.item() ** 0.5:.2f}."
        )
    yield "Estimates are posterior medians with 95% credible intervals."
    if len(fits.differences):
        yield "Intervals of differences between groups are not corrected for their number."


def _judgement(fits: "Fits") -> Iterator[str]:
    if len(fits.choices) > 1:
        yield (
            "Models were compared by random-effects Bayesian model selection on the subjects’ "
            "marginal likelihoods (Stephan et al., 2009), with protected exceedance probabilities "
            "(Rigoux et al., 2014), and by each subject’s likelihood under the population "
            "estimated, approximately, without it. The models’ frequencies and the omnibus risk "
            "were variational estimates, and exceedance was found by Metropolis sampling under a "
            "flat Dirichlet prior."
        )
    else:
        yield "Models were compared by their marginal likelihoods."
    if len(fits.checks):
        effects = listed([checks.EFFECTS[name] for name in fits.checks["effect"].unique()])
        runs = _by_model(fits, lambda result: counted(result.effort.replicates, "time"))
        yield (
            "In posterior predictive checks, each model chose for itself on every subject’s "
            f"boards, {runs}, with parameters drawn from the posterior. The checks covered "
            f"{effects}, pooled over all trials. One failed where observed accuracy lay outside a "
            f"simultaneous {1 - checks.FALSE_ALARMS:.0%} band and over {checks.LEAST_MISS:g} "
            "percentage points from the model’s."
        )


def _parameters(fits: "Fits") -> Iterator[str]:
    habits: dict[str, list[str]] = {}
    for name in fits.models:
        candidate = fits.results[name].candidate
        model = candidate.model
        own = [parameter for parameter in model.parameters if parameter not in model.habits]
        yield f"{model.title}: {_treatments(candidate, own) or 'no parameters of its own'}."
        if shared := _treatments(candidate, model.habits):
            habits.setdefault(shared, []).append(name)
    for shared, names in habits.items():
        yield f"{'Every model' if names == fits.models else _titles(names)} also had {shared}."


def _treatments(candidate: Candidate, parameters: Iterable[Parameter]) -> str:
    free, parts = {each.name: each for each in candidate.free}, []
    for parameter in parameters:
        if leader := candidate.tied.get(name := parameter.name):
            how = f"tied to {free[leader].parameter.title}"
        elif name not in free:
            how = f"held at {value_text(candidate.held[name], 'g')}"
        elif bounds := free[name].bounds:
            how = f"fitted from {number(bounds[0], 'g')} to {number(bounds[1], 'g')}"
        else:
            how = f"fitted as {' or '.join(map(value_text, free[name].options))}"
        parts.append(f"{parameter.title} {how}")
    return "; ".join(parts)


def _by_model(fits: "Fits", describe: Callable[[ModelFit], str]) -> str:
    """“exact”; or “simulated for CA3, and exact for the rest”."""
    kinds: dict[str, list[str]] = {}
    for name in fits.results:
        kinds.setdefault(describe(fits.results[name]), []).append(name)
    usual = max(kinds, key=lambda kind: len(kinds[kind]))
    others = [f"{kind} for {_titles(names)}" for kind, names in kinds.items() if kind != usual]
    return f"{'; '.join(others)}; and {usual} for the rest" if others else usual


def _titles(names: Iterable[str]) -> str:
    return listed([title_of(name) for name in names])
