"""The parameters that are fitted, each laid along a line from 0 to 1.

The search and the population both work on these lines. A point beyond an end stands for the end.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import brentq

from tiapp.models.base import Parameter


@dataclass(frozen=True)
class Free:
    """A fitted parameter: a number between `bounds`, or else a switch."""

    parameter: Parameter
    bounds: tuple[float, float] | None = None

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def options(self) -> tuple[bool | str, ...]:
        return () if self.bounds else self.parameter.options or (False, True)

    def at(self, units: np.ndarray) -> np.ndarray:
        """The values at these points. Small values get more room, as rates need."""
        units = np.clip(units, 0.0, 1.0)
        if not self.bounds:
            count = len(self.options)
            return np.array(self.options)[np.minimum(units * count, count - 1).astype(int)]
        low, high = self.bounds
        if low < 0:
            return np.where(units < 1, low + (high - low) * units, high)
        inside = low * (high / low) ** units if low else high * np.expm1(3 * units) / math.expm1(3)
        return np.where(units < 1, inside, high)

    def unit(self, value: Any) -> float:
        """Where a value lies, or the nearest end."""
        if not self.bounds:
            return (self.options.index(value) + 0.5) / len(self.options)
        value = min(max(value, self.bounds[0]), self.bounds[1])
        return brentq(lambda unit: self.at(unit) - value, 0, 1)

    def snapped(self, units: np.ndarray) -> np.ndarray:
        """The same values, with a switch's points moved to the middle of their options."""
        count = len(self.options)
        return (np.minimum(units * count, count - 1) // 1 + 0.5) / count if count else units

    def usual_units(self) -> list[float]:
        """Where the default and the values for a sweep lie, or each option of a switch."""
        usual: tuple[Any, ...] = self.options or (self.parameter.default, *self.parameter.grid)
        return sorted({self.unit(value) for value in usual})

    def numbers(self, units: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        """The values as named numbers. A switch gives 1 or 0 for each option but its first."""
        values = self.at(units)
        if self.bounds:
            yield self.name, values
        for option in self.options[1:]:
            yield self.name if option is True else f"{self.name}={option}", 1.0 * (values == option)


def even_points(count: int, size: int) -> np.ndarray:
    """Points that fill the unit cube evenly: multiples of powers of a generalised golden ratio."""
    ratio = 2.0
    for _ in range(40):
        ratio = (1 + ratio) ** (1 / (size + 1))
    return (0.5 + np.outer(np.arange(count), ratio ** -np.arange(1.0, size + 1))) % 1
