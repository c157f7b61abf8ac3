"""Random-effects model selection: each subject may follow a different model.

It is the model of Stephan et al. (2009), with the protection of Rigoux et al. (2014). Frequencies
come from their variational method. Exceedance is sampled from the posterior itself, because the
variational one is far too narrow where two models fit alike and a third fits badly.
"""

import math

import numpy as np
from scipy.special import digamma, entr, expit, gammaln, logsumexp, softmax

from tiapp.models.base.random import Stream, below, new_stream, uniform
from tiapp.models.compiling import compiled

_SWEEPS = 30_000  # which give an exceedance to about 0.01
_SMALL = 1e-100  # a product is turned into a log before it could underflow or overflow


def select(evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From `evidence[subject, model]`, each model's frequency and protected exceedance.

    Its frequency is the share of these subjects that follow it. Its exceedance is the chance that
    it is the commonest in the population, allowing that all may be equally common.
    """
    frequency, counts, risk = frequencies(evidence)
    if len(evidence) == 1:
        frequency = softmax(evidence[0])  # which for one subject is exact
    [found] = exceedance(evidence[None], counts[None], _SWEEPS)
    return frequency, protected(found, risk, len(counts))


def frequencies(evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The frequencies, their Dirichlet counts, and the risk that all models are equally common.

    `evidence[..., subject, model]` may hold many studies.
    """
    evidence = evidence - evidence.max(axis=-1, keepdims=True)
    models = evidence.shape[-1]
    odds = np.exp(evidence).reshape(-1, *evidence.shape[-2:])
    counts, going = np.ones((len(odds), models)), np.arange(len(odds))
    for _ in range(5000):
        own, before = odds[going], counts[going]
        weights = np.exp(digamma(before))
        counts[going] = 1 + weights * ((1 / (own @ weights[..., None])) * own).sum(axis=1)
        if not len(going := going[np.abs(counts[going] - before).max(axis=1) >= 1e-6]):
            break
    counts = counts.reshape(*evidence.shape[:-2], models)
    belongs = softmax(evidence + digamma(counts)[..., None, :], axis=-1)
    differing = (belongs * evidence + entr(belongs)).sum(axis=(-2, -1))
    differing += gammaln(models) + gammaln(counts).sum(axis=-1) - gammaln(counts.sum(axis=-1))
    equal = (logsumexp(evidence, axis=-1) - np.log(models)).sum(axis=-1)
    return belongs.mean(axis=-2), counts, expit(equal - differing)


def exceedance(evidence: np.ndarray, counts: np.ndarray, sweeps: int) -> np.ndarray:
    """[study, model]: the chance that it is the commonest, from `evidence[study, subject, model]`.

    The sampling starts from the variational `counts`.
    """
    chains, leads = _Chains(evidence, counts), np.zeros(counts.shape)
    compiled(_count_leads, chains)(chains, sweeps, new_stream(), leads)
    return leads / sweeps


class _Chains:
    """For each study, the models' present shares, and each subject's likelihood under them."""

    def __init__(self, evidence: np.ndarray, counts: np.ndarray) -> None:
        self.odds = np.ascontiguousarray(softmax(evidence, axis=-1).transpose(0, 2, 1))
        self.shares = np.ascontiguousarray(counts / counts.sum(axis=-1, keepdims=True))
        self.mixed = np.einsum("km,kms->ks", self.shares, self.odds, order="C")


def _count_leads(chains: _Chains, sweeps: int, stream: Stream, leads: np.ndarray) -> None:
    """Metropolis sampling under a flat prior. Each move passes some share between two models."""
    studies, models, subjects = chains.odds.shape
    for study in range(studies):
        own, share, mix = chains.odds[study], chains.shares[study], chains.mixed[study]
        for sweep in range(-(sweeps // 10), sweeps):  # those below 0 forget the start
            reach = math.exp(-0.5 * math.log(subjects) * uniform(stream))
            for taker in range(models):
                giver = below(stream, models)
                step = (share[taker] + share[giver]) * reach * (2.0 * uniform(stream) - 1.0)
                if giver == taker or not -share[taker] < step < share[giver]:
                    continue
                gain, ratio = 0.0, 1.0
                for each in range(subjects):
                    ratio *= 1.0 + step * (own[taker, each] - own[giver, each]) / mix[each]
                    if not _SMALL < ratio < 1.0 / _SMALL:
                        gain, ratio = gain + math.log(ratio), 1.0
                if uniform(stream) < ratio * math.exp(gain):
                    share[taker] += step
                    share[giver] -= step
                    for each in range(subjects):
                        mix[each] += step * (own[taker, each] - own[giver, each])
            if sweep >= 0:
                leads[study, share.argmax()] += 1.0


def protected(chance: np.ndarray, risk: np.ndarray, models: int) -> np.ndarray:
    """An exceedance, allowing for the `risk` that all the models are equally common."""
    return (1 - risk) * chance + risk / models
