"""The ways in which a column can name a place on the board, or say that a choice was right."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.boards.parsing import Boards
from tiapp.data.importing.fields import ERRORS
from tiapp.data.importing.files.sheet import Coded
from tiapp.data.importing.recipe import Recipe
from tiapp.words import listed

# In place of codes: cells that name the item, name its side, or are words for yes and no.
BY_ITEM, BY_SIDE, BY_WORD = ("items",), ("sides",), ("words",)
# The grounds for a coding, firmest first: the cells or the user say so; it is a firm convention
# (1 and 2, or F and J); it is a weak one (0 and 1); or nothing favours it over its mirror image.
STATED, USUAL, COMMON, POSSIBLE = range(4)
_THREE = ("first (left)", "second", "third")
_KEYS = ["fj", "zm", "dk", "al", "sk", "sl", "qp", "ei", "ad"]  # the usual pairs, left hand first


@dataclass(frozen=True)
class Coding:
    """A column, and its codes from left to right, or for right and wrong."""

    column: str
    codes: tuple[str, ...]
    basis: int = STATED

    @property
    def as_place(self) -> str:
        if self.codes in (BY_ITEM, BY_SIDE):
            return "the item" if self.codes == BY_ITEM else "a side"
        places = ("first (left)", "second (right)") if len(self.codes) == 2 else _THREE
        pairs = zip(self.codes, places, strict=False)
        return listed([f"“{code}” for the {place}" for code, place in pairs])

    @property
    def as_score(self) -> str:
        if self.codes == BY_WORD:
            return "whether the choice was right"
        return f"“{self.codes[0]}” for right and “{self.codes[1]}” for wrong"

    def scoring(self, recipe: Recipe) -> Recipe:
        """The recipe with this as its score."""
        codes = {} if self.codes == BY_WORD else {"correct": self.codes}
        return recipe.but(columns={"correct": self.column}, codes=codes)


def score_readings(scores: Iterable[Coding], recipe: Recipe) -> dict[str, Recipe]:
    """A question's readings, each with one of these as the score."""
    return {f"“{score.column}” holds {score.as_score}": score.scoring(recipe) for score in scores}


def side_readings(sides: Iterable[Coding], recipe: Recipe) -> dict[str, Recipe]:
    """A question's readings, each with one of these as the side chosen."""
    coded = (replace(s, codes=("left", "right")) if len(s.codes) == 1 else s for s in sides)
    return {
        f"“{side.column}” holds {side.as_place}": recipe.but(
            columns={"choice": side.column}, codes={"choice": side.codes}
        )
        for side in coded
    }


def place_codings(name: str, column: Coded, boards: Boards) -> Iterator[Coding]:
    """Each way in which this column might point to a position."""
    yield Coding(name, BY_ITEM)
    cells = _commonest(column, boards.whole)
    if not 1 <= len(cells) <= 12:
        return
    yield Coding(name, BY_SIDE)
    size = 3 if boards.places[boards.whole, 2].any() else 2
    heading = values.bare(name)
    says_left = bool(re.search("left|first", heading))
    tells = says_left or bool(re.search("right|second", heading))
    usual = {tuple("123"[:size]): USUAL, tuple("012"[:size]): USUAL if tells else COMMON}
    if size == 2:
        usual |= {tuple(keys): USUAL for keys in _KEYS if set(keys) == set(cells[:2])}
        usual |= {("37", "39"): USUAL, ("70", "74"): USUAL}  # key codes: the arrows, F and J
        if says_left:
            usual["1", "0"] = usual.pop(("0", "1"))
    if set(cells[:size]) not in map(set, usual) and len(cells) >= size:
        usual[tuple(sorted(cells[:size]))] = POSSIBLE
    for codes, basis in usual.items():
        yield Coding(name, codes, basis)
        yield Coding(name, codes[::-1], POSSIBLE)


def positions(codes: Sequence[str], column: Coded, boards: Boards) -> np.ndarray:
    """The position that each cell points to, or -1."""
    if tuple(codes) == BY_ITEM:
        return boards.position_of(column.each(boards.spelling.find))
    if tuple(codes) != BY_SIDE:
        return boards.position_at(_index(codes[:3], column))
    side, last = column.each(values.side), boards.places.sum(axis=1) - 1
    has_middle = boards.places[:, 2].any()
    place = np.where((side == values.LAST) | (side == 1) & ~has_middle, -1, side)
    return np.where(side == values.LAST, last, boards.position_at(place))


def score_codings(name: str, column: Coded, boards: Boards) -> list[Coding]:
    """The ways in which this column might say whether a choice was right."""
    cells = _commonest(column, boards.whole)
    if "left" in cells:
        return []
    if re.fullmatch(ERRORS, values.bare(name)) and not values.VERDICTS.intersection(cells):
        return [Coding(name, ("0", "1"))]
    if values.NO not in map(values.flag, cells):  # beside a word for wrong, these mean no choice
        written = {values.folded(cell).replace("−", "-") for cell in column.values}
        for codes in (("1", "-1"), ("hit", "miss"), ("+", "-")):
            if written >= set(codes):
                return [Coding(name, codes)]
        if len(cells) == 2 and values.UNKNOWN in map(values.flag, cells):
            return [Coding(name, tuple(each), POSSIBLE) for each in (cells, cells[::-1])]
    return [Coding(name, BY_WORD)]


def flags(codes: Sequence[str], column: Coded) -> np.ndarray:
    """Each row's YES, NO, EMPTY or UNKNOWN. The first code is a yes and any others are noes."""
    if tuple(codes) == BY_WORD:
        return column.each(values.flag)
    index = _index(codes, column)
    others = np.where(column.each(values.is_empty, bool), values.EMPTY, values.UNKNOWN)
    return np.where(index < 0, others, np.where(index == 0, values.YES, values.NO))


def _code(cell: str) -> str:
    """A cell as it is compared with a code. TRUE is 1."""
    word = values.folded(cell).replace("−", "-")
    return {"true": "1", "false": "0", "yes": "1", "no": "0"}.get(word, word)


def _index(codes: Sequence[str], column: Coded) -> np.ndarray:
    places = {_code(code): place for place, code in enumerate(codes)}
    return column.each(lambda cell: places.get(_code(cell), -1))


def _commonest(column: Coded, rows: np.ndarray) -> list[str]:
    """The codes written on these rows, the commonest first."""
    counts = np.bincount(column.codes[rows], minlength=len(column.values))
    cells = (column.values[k] for k in np.argsort(-counts, kind="stable")[:20] if counts[k])
    return list(dict.fromkeys(_code(cell) for cell in cells if not values.is_empty(cell)))
