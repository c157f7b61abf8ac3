"""`random.Random` for compiled code: the Mersenne Twister, giving the very draws that Python does.

Its state is 624 words and the index of the next, and a spare normal number or NaN.
"""

import math
from random import Random
from typing import Any, NamedTuple

import numpy as np

_WORDS, _MASK = 624, 0xFFFFFFFF


def new_state() -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(_WORDS + 1, np.int64), np.full(1, math.nan)


def as_random(words: np.ndarray, spare: np.ndarray) -> Random:
    random = Random(0)
    random.setstate((3, tuple(words.tolist()), None if math.isnan(spare[0]) else spare.item()))
    return random


def store(random: Random, words: np.ndarray, spare: np.ndarray) -> None:
    _, words[:], gauss = random.getstate()
    spare[0] = math.nan if gauss is None else gauss


def draw_index(weights: Any, total: float, draw: float) -> int:
    """The index that `Random.choices` gives the shares `weights / total`, on this uniform draw."""
    whole = reached = 0.0
    for weight in weights:
        whole += weight / total
    for index in range(len(weights) - 1):
        reached += weights[index] / total
        if draw * whole < reached:
            return index
    return len(weights) - 1


class Twister(NamedTuple):
    """The methods of `Random` that compiled code may call."""

    words: np.ndarray
    spare: np.ndarray

    def seed(self, number: np.uint64) -> None:
        words = self.words
        low, high = np.int64(number & np.uint64(_MASK)), np.int64(number >> np.uint64(32))
        words[0] = 19650218
        for at in range(1, _WORDS):
            words[at] = (1812433253 * (words[at - 1] ^ (words[at - 1] >> 30)) + at) & _MASK
        at = 1
        for step in range(2 * _WORDS - 1):
            mixed = words[at - 1] ^ (words[at - 1] >> 30)
            if step < _WORDS:
                key = high + 1 if high and step % 2 else low
                words[at] = ((words[at] ^ (mixed * 1664525)) + key) & _MASK
            else:
                words[at] = ((words[at] ^ (mixed * 1566083941)) - at) & _MASK
            at += 1
            if at == _WORDS:
                words[0], at = words[_WORDS - 1], 1
        words[0], words[_WORDS], self.spare[0] = 0x80000000, _WORDS, math.nan

    def _word(self) -> int:
        words = self.words
        if words[_WORDS] >= _WORDS:
            _twist(words)
        word = words[words[_WORDS]]
        words[_WORDS] += 1
        word ^= word >> 11
        word ^= (word << 7) & 0x9D2C5680
        word ^= (word << 15) & 0xEFC60000
        return word ^ (word >> 18)

    def _below(self, count: int) -> int:
        if not 0 < count <= _MASK:
            raise ValueError
        spare_bits = 32
        while count >> (32 - spare_bits):
            spare_bits -= 1
        drawn = count
        while drawn >= count:
            drawn = self._word() >> spare_bits
        return drawn

    def random(self) -> float:
        return ((self._word() >> 5) * 2**26 + (self._word() >> 6)) * 2.0**-53

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def randrange(self, stop: int) -> int:
        return self._below(stop)

    def randint(self, a: int, b: int) -> int:
        return a + self._below(b + 1 - a)

    def choice(self, seq: Any) -> Any:
        return seq[self._below(len(seq))]

    def choices(self, population: Any, weights: Any) -> list[Any]:
        if len(weights) != len(population) or not 0 < sum(weights) < math.inf:
            raise ValueError
        return [population[draw_index(weights, 1.0, self.random())]]

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        normal, self.spare[0] = self.spare[0], math.nan
        if math.isnan(normal):
            angle = self.random() * (2.0 * math.pi)
            radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
            normal, self.spare[0] = math.cos(angle) * radius, math.sin(angle) * radius
        return mu + normal * sigma


def _twist(words: np.ndarray) -> None:
    for at in range(_WORDS):
        joined = (words[at] & 0x80000000) | (words[at + 1 if at < _WORDS - 1 else 0] & 0x7FFFFFFF)
        far = words[at + 397 if at < _WORDS - 397 else at + 397 - _WORDS]
        words[at] = far ^ (joined >> 1) ^ (0x9908B0DF * (joined & 1))
    words[_WORDS] = 0
