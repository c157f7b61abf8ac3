"""McGonigle and Chalmers's binary sampling: a trained subject weighs one pair, drawn at random."""

from itertools import pairwise

import numpy as np

from tiapp.models.base import Board, Column, Explanation, Moment, Subject, Task
from tiapp.models.base.random import below, happens
from tiapp.models.families.pretrained import UNCHANGED, describe_forcing
from tiapp.models.families.rules import BRYSON_AND_LEONG

HELP = f"""\
A subject that has already been trained, and knows the premises but not the order.
**This model does not learn.**

1. It thinks of the items on the board and of any that lie between them in the series.
2. It draws two of these at random.
3. If they are a trained pair it prefers the better. Otherwise it prefers the first item of the
   series or shuns the last, and failing that it guesses.
4. It takes the item it prefers. If that one is only imagined, it takes the nearest better item on
   the board.

So B is taken from BD 83% of the time, and the triad BCD gives 50%, 33% and 17%.

## Where the paper is silent

The paper works out only BD and BCD. Of an imagined winner it says that attention then turns to
“one of the higher-valued of the items displayed”; that it is the nearest is our reading. Identical
items on a board count as one. The theory covers a single series, and is refused for any other.

## Source

McGonigle and Chalmers (1977), as described in Appendix A of: {BRYSON_AND_LEONG}
"""


class BinarySampling(Subject):
    title = "Binary sampling"
    summary = (
        "A trained subject that weighs one pair, seen or imagined (McGonigle and Chalmers 1977)."
    )
    help = HELP
    columns = (
        Column("sampled_1", "Better of the pair considered", "item"),
        Column("sampled_2", "Worse of the pair considered", "item"),
    )
    pretrained = True

    def prepare(self) -> None:
        self.series = np.array(single_series(self.task), np.int64)  # [rank]: the item, best first
        self.ranks = np.argsort(self.series)
        self.shares = np.zeros(3)  # scratch for `chances`

    def start(self) -> None:
        self.sampled_1 = self.sampled_2 = self.preferred = 0  # items, on the last trial

    def choose(self, board: Board) -> int:
        best, count = self.span(board)
        first = below(self.stream, count)
        second = first + 1 + below(self.stream, count - 1)
        second = second if second < count else second - count
        better, worse = best + min(first, second), best + max(first, second)
        rank = better if happens(self.stream, self.chance_of_better(better, worse)) else worse
        self.sampled_1, self.sampled_2 = self.series[better], self.series[worse]
        self.preferred = self.series[rank]
        return board[self.nearest(board, rank)]

    def span(self, board: Board) -> tuple[int, int]:
        """The best rank on the board, and how many ranks there are from it to the worst."""
        best, worst = len(self.series), 0
        for position in range(len(board)):
            rank = self.ranks[board[position]]
            best, worst = min(best, rank), max(worst, rank)
        return best, worst - best + 1

    def chance_of_better(self, better: int, worse: int) -> float:
        known = worse == better + 1 or better == 0 or worse == len(self.series) - 1
        return 1.0 if known else 0.5

    def nearest(self, board: Board, rank: int) -> int:
        """The position of the item at this rank or, if it is absent, of the nearest better one."""
        found, nearest = 0, -1
        for position, item in enumerate(board):
            if nearest < self.ranks[item] <= rank:
                found, nearest = position, self.ranks[item]
        return found

    def chances(self, board: Board) -> np.ndarray:
        self.shares[:] = 0.0
        best, count = self.span(board)
        each = 2.0 / (count * (count - 1))
        for better in range(best, best + count):
            for worse in range(better + 1, best + count):
                chance = self.chance_of_better(better, worse)
                self.shares[self.nearest(board, better)] += each * chance
                self.shares[self.nearest(board, worse)] += each * (1.0 - chance)
        return self.shares[: len(board)]

    def validate(self, board_sizes: frozenset[int]) -> str | None:
        if single_series(self.task):
            return None
        return (
            "Binary sampling is a theory of one unbranched series, and says nothing of separate "
            "lists or circles. Use a single chain, or another model."
        )

    def explain(self, moment: Moment) -> Explanation:
        taken, preferred = moment.name_at(moment.intended), moment.names[self.preferred]
        high, low = self.ranks[self.sampled_1], self.ranks[self.sampled_2]
        better, worse = moment.names[self.sampled_1], moment.names[self.sampled_2]
        count = self.span(moment.board)[1]
        pairs = count * (count - 1) // 2
        drawn = f", one of {pairs} pairs that came to mind" if pairs > 1 else ""
        if low == high + 1:
            why = "That pair was trained, so"
        elif high == 0:
            why = f"{better} was always right, so"
        elif low == len(self.series) - 1:
            why = f"{worse} was always wrong, so"
        else:
            why = "That pair was never trained, and by chance"
        act = f"{why} it took {taken}."
        if preferred != taken:
            act = f"{why} it wanted {preferred}, which is not there and led it on to {taken}."
        attend = f"It considered {better} and {worse}{drawn}."
        return Explanation(attend, act + describe_forcing(moment), UNCHANGED)


def single_series(task: Task) -> list[int] | None:
    """The items from best to worst, if the premises are one unbranched chain."""
    below_it = dict(task.premises)
    series = list(set(below_it) - set(below_it.values()))[:1]
    while series and series[-1] in below_it and len(series) < task.items:
        series.append(below_it[series[-1]])
    whole = len(set(series)) == task.items and set(pairwise(series)) == set(task.premises)
    return series if whole else None
