"""Beta distributions with both shapes at least 1: a draw, and which of several draws is largest."""

import math

import numpy as np

from tiapp.models.base.random import Stream, normal, uniform


def _gamma(stream: Stream, shape: float) -> float:
    """Marsaglia and Tsang's method."""
    centre = shape - 1.0 / 3.0
    spread = 1.0 / math.sqrt(9.0 * centre)
    while True:
        x = normal(stream)
        root = 1.0 + spread * x
        if root > 0.0:
            cube, square, test = root * root * root, x * x, 1.0 - uniform(stream)
            if test < 1.0 - 0.0331 * square * square:
                return centre * cube
            if math.log(test) < 0.5 * square + centre * (1.0 - cube + math.log(cube)):
                return centre * cube


def draw_beta(stream: Stream, a: float, b: float) -> float:
    first = _gamma(stream, a)
    return first / (first + _gamma(stream, b))


A, B, LARGEST, _PEAK, _DENSITY, _SUM, _BELOW = range(7)
COLUMNS = 7


def chance_largest(table: np.ndarray, count: int) -> None:
    """From the shapes in columns A and B of the first `count` rows, fill in column LARGEST.

    The other columns are scratch. Each density is integrated against the others' distribution
    functions over the log odds, where all are smooth, by the end-corrected trapezoid rule. The
    chances are good to about 1 in 10,000.
    """
    low, high, step = math.inf, -math.inf, math.inf
    for row in range(count):
        a, b = table[row, A], table[row, B]
        mode, width = math.log(a / b), math.sqrt(1.0 / a + 1.0 / b)
        low = min(low, mode - 4.5 * width - 7.0 / a)
        high = max(high, mode + 4.5 * width + 7.0 / b)
        step = min(step, 0.6 * width)
        table[row, _PEAK] = a * mode - (a + b) * math.log(1.0 + a / b)
        table[row, _SUM] = table[row, LARGEST] = 0.0
    odds, growth = math.exp(low), math.exp(step)
    for point in range(int((high - low) / step) + 2):
        at, softplus, x = low + point * step, math.log(1.0 + odds), odds / (1.0 + odds)
        odds *= growth
        for row in range(count):
            a, b = table[row, A], table[row, B]
            density = math.exp(a * at - (a + b) * softplus - table[row, _PEAK])
            table[row, _DENSITY] = density
            table[row, _SUM] += density
            slope = a - (a + b) * x
            table[row, _BELOW] = table[row, _SUM] - density * (0.5 + step * slope / 12.0)
        for row in range(count):
            wins = table[row, _DENSITY]
            for other in range(count):
                if other != row:
                    wins *= max(table[other, _BELOW], 0.0)
            table[row, LARGEST] += wins
    total = 0.0
    for row in range(count):
        total += table[row, LARGEST]
    for row in range(count):
        table[row, LARGEST] /= total
