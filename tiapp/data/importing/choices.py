"""What the subject chose, and whether the file counts that as right."""

import re

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.boards import Boards
from tiapp.data.importing.sheet import Coded

AS_ITEM = "the item"
ERRORS = "(is|was)?(errors?|err|incorrect|wrong)"  # headings under which 1 is a wrong choice
_KEYS = ("fj", "zm", "dk", "al", "sk", "sl", "qp", "ei")  # the usual pairs, left hand first


def positions_named(column: Coded, boards: Boards) -> tuple[np.ndarray, str]:
    """The position that each cell points to (or -1), and the reading that fits most rows."""
    size = 2 + (boards.items[:, 2] >= 0)

    def counted_from(first: int) -> np.ndarray:
        places = {str(first + place): place for place in range(3)}
        found = column.each(lambda cell: places.get(values.plain_number(cell), -1))
        return np.where(found < size, found, -1)

    readings = {AS_ITEM: boards.position_of(column.each(boards.spelling.find))}
    if len(column.values) <= 8:
        sides = column.each(values.side)
        middle_of_a_pair = (sides == 1) & (size == 2)
        readings |= {
            "a side": np.where(
                sides == values.LAST, size - 1, np.where(middle_of_a_pair, -1, sides)
            ),
            "a position, with 1 on the left": counted_from(1),
            "a position, with 0 on the left": counted_from(0),
        }
        pressed = {values.folded(cell) for cell in column.values if not values.is_empty(cell)}
        for left, right in map(tuple, _KEYS):
            if pressed == {left, right} and (size[boards.whole] == 2).all():
                key = column.each(values.folded, object)
                places = np.select([key == left, key == right], [0, 1], -1)
                readings[f"a key, with “{left}” for the left and “{right}” for the right"] = places
    whole = boards.whole
    best = max(readings, key=lambda reading: (readings[reading][whole] >= 0).sum())
    return readings[best], best


def scores(
    heading: str, column: Coded, boards: Boards, taken: np.ndarray | None
) -> tuple[np.ndarray, str]:
    """Each row's flag for “right”, and how the column was read, if not as yes and no."""
    flags, whole = column.each(values.flag), boards.whole
    if re.fullmatch(ERRORS, values.bare(heading)) and (flags[whole] >= 0).any():
        # A word such as “error” or “correct” means the same under any heading.
        worded = column.each(lambda cell: values.folded(cell) in values.VERDICTS, bool)
        return np.where((flags < 0) | worded, flags, 1 - flags), "marking the wrong choices"
    if taken is not None:
        right, reading = positions_named(column, boards)
        if (right[whole] >= 0).sum() > (flags[whole] >= 0).sum():
            rows = np.arange(len(right))
            same = boards.items[rows, right] == boards.items[rows, taken]
            return np.where(right < 0, values.EMPTY, same), f"naming the right answer, as {reading}"
    if not (flags[whole] == values.NO).any():  # beside a word for wrong, these mean no choice
        words = column.each(lambda cell: values.folded(cell).replace("−", "-"), object)
        for yes, no in (("1", "-1"), ("hit", "miss"), ("+", "-")):
            if (words[whole] == yes).any() and (words[whole] == no).any():
                return np.where(
                    words == no, values.NO, flags
                ), f"{yes} for right and {no} for wrong"
    return flags, ""


def derived_positions(boards: np.ndarray, answers: np.ndarray, right: np.ndarray) -> np.ndarray:
    """What was chosen, given whether it was right; -1 where two items would both be wrong."""
    wrong = (boards >= 0) & (boards != answers[:, None])
    one_wrong_item = np.where(wrong, boards, -1).max(axis=1) == np.where(wrong, boards, 2**31).min(
        1
    )
    position = np.where(right, (boards == answers[:, None]).argmax(axis=1), wrong.argmax(axis=1))
    return np.where((answers >= 0) & (right | one_wrong_item), position, -1)
