"""Random streams (SplitMix64).

A stream is one number in an array, so compiled code can seed a million of them, rewinding is a
copy, and no library upgrade changes a saved run.
"""

import math

import numpy as np

Stream = np.ndarray

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


def new_stream(seed: int = 0, agent: int = 0, purpose: int = 0) -> Stream:
    stream = np.zeros(1, np.uint64)
    reseed(stream, seed, agent, purpose)
    return stream


def reseed(stream: Stream, seed: int, agent: int, purpose: int) -> None:
    """Start `stream` at a point that depends on these three numbers alone."""
    stream[0] = np.uint64(seed)
    stream[0] = bits(stream) ^ np.uint64(agent)
    stream[0] = bits(stream) ^ np.uint64(purpose)
    stream[0] = bits(stream)


def bits(stream: Stream) -> np.uint64:
    """64 random bits. The ufuncs wrap round silently, where operators would warn."""
    stream[0] = z = np.add(stream[0], _STEP)
    z = np.multiply(z ^ (z >> np.uint64(30)), _FIRST)
    z = np.multiply(z ^ (z >> np.uint64(27)), _SECOND)
    return z ^ (z >> np.uint64(31))


def uniform(stream: Stream) -> float:
    """A number from 0 up to, but not including, 1."""
    return float(np.int64(bits(stream) >> np.uint64(11))) * 2.0**-53


def below(stream: Stream, count: int) -> int:
    """One of 0 to `count` - 1."""
    return int(uniform(stream) * count)


def happens(stream: Stream, chance: float) -> bool:
    """True with this chance. A certain outcome takes no draw."""
    return chance >= 1.0 or (chance > 0.0 and uniform(stream) < chance)


def shuffle(stream: Stream, values: np.ndarray) -> None:
    for last in range(len(values) - 1, 0, -1):
        other = below(stream, last + 1)
        values[last], values[other] = values[other], values[last]


def pick(stream: Stream, chances: np.ndarray, count: int) -> int:
    """An index below `count`, drawn by `chances`, which sum to 1."""
    left = uniform(stream)
    for index in range(count - 1):
        left -= chances[index]
        if left < 0.0:
            return index
    return count - 1


def normal(stream: Stream) -> float:
    """A standard normal number, by Marsaglia's polar method."""
    while True:
        x, y = 2.0 * uniform(stream) - 1.0, 2.0 * uniform(stream) - 1.0
        square = x * x + y * y
        if 0.0 < square < 1.0:
            return x * math.sqrt(-2.0 * math.log(square) / square)
