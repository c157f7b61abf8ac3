"""When things happened to each agent: its phases, sessions, lists and orders, and its answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tiapp import limits

_WORD = 64  # trials to a word of bits
_ONE = np.uint64(1)
# The rows of `Timelines.bits`: a premise with feedback, a pair of non-neighbours, a right choice.
TAUGHT, NON_NEIGHBOURS, RIGHT = _FLAGS = range(3)


@dataclass(frozen=True, eq=False)
class Timelines:
    """Every agent's trials, laid end to end and cut into segments.

    A segment is a block of consecutive trials with one `agent` and `phase`, and one `session`,
    `list` and `series` where the table has those. Its `start` and `stop` are places among all the
    trials, `trial` is the number of its first, and `starts_run` marks a run's first segment. With
    sessions it also counts its `premises`, and how many of them were `right`.
    """

    segments: np.ndarray
    texts: tuple[str, ...]  # the orders that `series` indexes
    bits: np.ndarray | None  # [flag, word]: a bit a trial; None if they are unnumbered or too many

    def has(self, field: str) -> bool:
        return field in (self.segments.dtype.names or ())

    def changes(self, field: str) -> np.ndarray:
        """Which segments differ in `field` from the one before in their run."""
        if not self.has(field):
            return np.zeros(len(self.segments), bool)
        values = self.segments[field]
        return (values != np.roll(values, 1)) & ~self.segments["starts_run"]

    @cached_property
    def reorders(self) -> np.ndarray:
        """Which segments put the items of the one before in a new order."""
        return self.changes("series") & ~self.changes("list")

    @property
    def numbers_start_again(self) -> bool:
        """Whether a run has two trials of one number, as when each session counts from 1."""
        return bool(
            ((np.diff(self.segments["trial"]) <= 0) & ~self.segments["starts_run"][1:]).any()
        )

    @property
    def last_trial(self) -> int:
        """The highest number that any trial has."""
        segments = self.segments
        return int((segments["trial"] + segments["stop"] - segments["start"]).max()) - 1

    def of(self, agents: np.ndarray) -> "Timelines":
        """The timelines of the agents in this mask. They keep their numbers."""
        return replace(self, segments=self.segments[agents[self.segments["agent"]]])

    def without(self, phase: int) -> "Timelines":
        """The timelines as if the trials of this phase were part of whatever they interrupt."""
        kept = self.segments["phase"] != phase
        if kept.all():
            return self
        segments = self.segments[kept]
        segments["starts_run"] = np.diff(self.segments["starts_run"].cumsum()[kept], prepend=0) > 0
        return replace(self, segments=segments)

    def spans(self, field: str) -> np.ndarray:
        """The segments, with neighbours that share `field` merged into the first of them."""
        firsts = self.segments["starts_run"] | self.changes(field)
        spans = self.segments[firsts]
        spans["stop"] = self.segments["stop"][np.roll(firsts, -1)]
        return spans

    def counter(self, flag: int) -> Callable[[np.ndarray], np.ndarray]:
        """A function that counts the flagged trials before each place, and the right ones."""
        assert self.bits is not None
        bits = np.stack([self.bits[flag], self.bits[flag] & self.bits[RIGHT]])
        counts = np.bitwise_count(bits)
        totals = counts.cumsum(axis=1, dtype=np.int64) - counts

        def before(places: np.ndarray) -> np.ndarray:
            word, bit = np.divmod(places, _WORD)
            below = (_ONE << bit.astype(np.uint64)) - _ONE
            return np.asarray(totals[:, word] + np.bitwise_count(bits[:, word] & below))

        return before


def places_of(trial: np.ndarray, starts_run: np.ndarray) -> np.ndarray:
    """Each row's place, leaving room for any trials that the table skips.

    The first has the bit that its number gives it, so that a long agent's parts fit together.
    """
    first = int(trial[0] - 1) % _WORD if len(trial) else 0
    places, steps = np.arange(first, first + len(trial)), np.diff(trial)
    if (skips := (steps > 1) & ~starts_run[1:]).any():
        places[1:] += np.where(skips, steps - 1, 0).cumsum()
    return places


def segments_of(
    fields: dict[str, np.ndarray], firsts: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """The segments that begin at the rows `firsts`. `fields` have a value for each segment."""
    kinds = [(name, bool if name == "starts_run" else np.int32) for name in fields]
    segments = np.zeros(len(firsts), [*kinds, ("start", np.int64), ("stop", np.int64)])
    for name, values in fields.items():
        segments[name] = values
    segments["start"], segments["stop"] = places[firsts], places[np.roll(firsts, -1) - 1] + 1
    return segments


def packed(places: np.ndarray, flags: Sequence[np.ndarray]) -> np.ndarray | None:
    """`Timelines.bits`, from each row's place and its flags."""
    if not len(places) or places[-1] >= limits.ALIGNED_TRIALS:
        return None
    spread = np.zeros((len(_FLAGS), ((places[-1] + 1) // _WORD + 1) * _WORD), bool)
    unbroken = places[-1] - places[0] + 1 == len(places)
    where = slice(places[0], places[-1] + 1) if unbroken else places
    for row, values in zip(spread, flags, strict=True):
        row[where] = values
    return np.packbits(spread, axis=1, bitorder="little").view("<u8")


def joined_timelines(parts: Sequence[Timelines], agents: Sequence[int], one_run: bool) -> Timelines:
    """Timelines end to end, each with its agents numbered on from its entry in `agents`."""
    texts: dict[str, int] = {}
    pieces, offsets, end = [], [], 0
    for part, first in zip(parts, agents, strict=False):
        segments = part.segments.copy()
        offsets.append(offset := end // _WORD + (not one_run and end > 0))
        segments["agent"] += first
        segments["start"] += _WORD * offset
        segments["stop"] += _WORD * offset
        segments["starts_run"] &= not (one_run and end > 0)
        if part.has("series"):
            numbers = [texts.setdefault(text, len(texts)) for text in part.texts]
            segments["series"] = np.array(numbers, int)[segments["series"]]
        end = int(segments["stop"].max(initial=end))
        pieces.append(segments)
    bits = None
    filled = [(p.bits, at) for p, at in zip(parts, offsets, strict=True) if len(p.segments)]
    if end < limits.ALIGNED_TRIALS and all(own is not None for own, _ in filled):
        bits = np.zeros((len(_FLAGS), end // _WORD + 1), np.uint64)
        for own, offset in filled:
            assert own is not None
            bits[:, offset : offset + own.shape[1]] |= own
    return Timelines(np.concatenate(pieces), tuple(texts), bits)
