"""How likely the subjects' choices are under many populations at once, from weighted draws.

A population is a row of numbers: each parameter's mean, and then the log of each one's spread.
"""

from typing import NamedTuple

import numpy as np


class Judged(NamedTuple):
    """Arrays are by population, and then by subject."""

    heights: np.ndarray  # the log likelihood, with the subject's own parameters integrated out
    slopes: np.ndarray  # its gradient
    noise: np.ndarray  # about its variance: 1 over the number of effective draws


class Marginal:
    """`points[subject, parameter, draw]` have weights whose `logs` leave out the population's."""

    def __init__(self, points: np.ndarray, logs: np.ndarray) -> None:
        self._origin = points.mean(axis=(0, 2))  # single precision is enough near it
        away, logs = points - self._origin[:, None], logs[:, None]
        # A normal density's log is a sum of these terms, and so a product of matrices.
        self._terms = np.concatenate([away, away**2, logs], axis=1, dtype=np.float32)
        self._powers = self._terms.transpose(0, 2, 1).copy()
        self._powers[..., -1] = 1

    def __call__(self, populations: np.ndarray) -> Judged:
        size = len(self._origin)
        means, log_spreads = populations[:, :size] - self._origin, populations[:, size:]
        precisions = np.exp(-2 * log_spreads)
        factors = [means * precisions, -0.5 * precisions, np.ones((len(means), 1))]
        weights = np.concatenate(factors, axis=1, dtype=np.float32) @ self._terms
        weights -= (top := weights.max(axis=2, keepdims=True))
        np.exp(np.maximum(weights, -40, out=weights), out=weights)
        sums = (weights @ self._powers).astype(float)
        total = sums[..., -1]
        first, second = (sums[..., k : k + size] / total[..., None] for k in (0, size))
        noise = np.einsum("spd,spd->sp", weights, weights) / total**2
        scale = 0.5 * means**2 * precisions + log_spreads + 0.5 * np.log(2 * np.pi)
        heights = top[..., 0] + np.log(total) - scale.sum(axis=1)
        squares = second - 2 * means * first + means**2
        slopes = np.concatenate([(first - means) * precisions, squares * precisions - 1], axis=2)
        return Judged(heights.T, slopes.transpose(1, 0, 2), noise.T)
