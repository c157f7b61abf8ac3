"""Which items were on the board: from one cell such as “5|6”, or from a column for each."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tiapp import limits
from tiapp.data.importing.files.sheet import Coded
from tiapp.data.importing.measures import board_keys, combined, first_rows
from tiapp.data.importing.values import folded, is_empty, plain_number
from tiapp.errors import UserError

Names = tuple[str, ...]

# From the mark least likely to be part of a name to the most.
_MARKS = (r"\|", r"\s(?:vs?\.?|versus)\s", ";", ",", ">", "<", "/", ":", "&", "[-–—]", "_", r"\+")
_SPLITTERS = [re.compile(mark, re.IGNORECASE) for mark in (*_MARKS, " ", r"(?<=\d)vs?(?=\d)")]
_SIGNED = re.compile(r"(\w+)[-+−][ ,/|]*(\w+)[-+−](?:[ ,/|]*(\w+)[-+−])?")  # A+ B-
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d.*|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?[- ]({_MONTHS})|({_MONTHS})[- ]\d\d?",
    re.IGNORECASE,
)
_LONGEST = 4 * limits.NAME_LENGTH
_MOST_NAMES = 200_000  # each of many lists may have items of its own


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def split_board(cell: str, known: Names = (), run_together: bool = True) -> Names:
    """The two or three names in a cell, or none. `known` names may hold any mark."""
    text = tidy(cell)
    if len(text) > _LONGEST:
        return ()
    if known and (match := _board_of(known).fullmatch(text)):
        return tuple(filter(None, match.groups()))
    if text[:1] + text[-1:] in ("()", "[]", "{}"):
        text = text[1:-1].strip()
    if match := _SIGNED.fullmatch(text):
        return tuple(filter(None, match.groups()))
    for splitter in _SPLITTERS:
        parts = tuple(part.strip(" '\"") for part in splitter.split(text))
        if len(parts) > 1:
            return parts if len(parts) <= 3 and all(parts) else ()
    # “910” is more likely 9 and 10 than a triad.
    if (
        run_together
        and len(text) in (2, 3)
        and text.isalnum()
        and not re.search(r"\d10|10\d", text)
    ):
        return tuple(text)
    return ()


@lru_cache(maxsize=4)
def _board_of(known: Names) -> re.Pattern[str]:
    name = f"({'|'.join(map(re.escape, sorted(known, key=len, reverse=True)))})"
    mark = rf" ?(?:{'|'.join(_MARKS)})? ?"
    return re.compile(f"{name}{mark}{name}(?:{mark}{name})?")


class Spelling:
    """Numbers the items as they are met, taking “b” for “B” and “05” for “5” unless `exact`."""

    def __init__(self, known: Names = (), exact: bool = False) -> None:
        self.names = list(known)
        self._exact = exact
        self._numbers = {name: number for number, name in enumerate(known)}
        self._alike = {_key(name): number for number, name in enumerate(known)}

    def find(self, cell: str) -> int:
        """The item's number, or -1."""
        name = tidy(cell)
        near = self._numbers.get(plain_number(name)) if self._exact else self._alike.get(_key(name))
        return self._numbers.get(name, -1 if near is None else near)

    def add(self, cell: str) -> int:
        if (number := self.find(cell)) < 0:
            if len(self.names) >= _MOST_NAMES:
                raise UserError(
                    f"The board's columns name thousands of items, such as “{cell[:40]}”, and the "
                    f"limit is {limits.ITEMS}. Map the columns that hold each item's rank or name."
                )
            name = tidy(cell) if self._exact else plain_number(tidy(cell))
            number = self._numbers[name] = self._alike[_key(name)] = len(self.names)
            self.names.append(name)
        return number


def _key(name: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", folded(name))


@dataclass(frozen=True, eq=False)
class Boards:
    spelling: Spelling
    items: np.ndarray  # [row, position], numbered by `spelling`; -1 where there is none
    blank: np.ndarray  # rows on which nothing was written
    places: np.ndarray  # [row, place]: whether it is filled. A pair may stand in any two of three.

    def take(self, rows: np.ndarray) -> "Boards":
        return Boards(self.spelling, self.items[rows], self.blank[rows], self.places[rows])

    def item_at(self, position: np.ndarray) -> np.ndarray:
        """The item at each row's position, or -1."""
        return np.choose(position + 1, [-1, *self.items.T])

    def position_at(self, place: np.ndarray) -> np.ndarray:
        """The position among its items of each row's place, or -1 if nothing stood there."""
        rows = np.arange(len(place))
        position = self.places.cumsum(axis=1, dtype=np.int8)[rows, place] - 1
        return np.where((place >= 0) & self.places[rows, place], position, -1)

    @cached_property
    def whole(self) -> np.ndarray:
        """Rows with two or three items, not all the same."""
        first, second, third = self.items.T
        return (first >= 0) & (second >= 0) & ((first != second) | (third >= 0) & (third != first))

    def position_of(self, item: np.ndarray) -> np.ndarray:
        """Where each row's `item` stands, or -1."""
        return position_of(item, self.items)

    def first_in(self, order: Sequence[str]) -> np.ndarray:
        """The position of each row's item that comes first in this order of names."""
        names, places = self.spelling.names, {name: place for place, name in enumerate(order)}
        ranks = np.array([*(places.get(name, len(names)) for name in names), len(names)], np.int32)
        return ranks.take(self.items).argmin(axis=1)

    @cached_property
    def keys(self) -> np.ndarray:
        """A number for each different board, wherever its items stood."""
        return board_keys(self.items)


def position_of(item: np.ndarray, boards: np.ndarray) -> np.ndarray:
    position = np.full(len(item), -1)
    for place in (2, 1, 0):
        position[(boards[:, place] == item) & (item >= 0)] = place
    return position


def distinct_boards(boards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The few different boards among many rows, and each row's index among them."""
    index = combined(*boards.T)
    return boards[first_rows(index)], index


def boards_in_one_column(column: Coded, known: Names = ()) -> Boards:
    if len(column.values) > limits.ITEMS**3:
        raise UserError("The board's column has a different value on most rows. Map another.")
    if date := next(filter(_DATE.fullmatch, column.values), None):
        raise UserError(
            f"The board “{date}” looks like a date: a spreadsheet may have changed a cell such as "
            "1-2. Go back to the original file, or format the column as text and type it again."
        )
    counts = np.bincount(column.codes, minlength=len(column.values))
    marked = [split_board(cell, known, run_together=False) for cell in column.values]
    every = [m or split_board(cell) for m, cell in zip(marked, column.values, strict=True)]
    # Among boards written “A|B”, “ITI” is no triad; among those written “AB”, nor is “rest day”.
    is_marked = np.array([bool(names) for names in marked], bool)
    is_other = np.array([bool(names) for names in every], bool) & ~is_marked
    usual = is_marked if counts[is_marked].sum() >= counts[is_other].sum() else is_other
    spelling, items = Spelling(known), np.full((len(every), 3), -1, np.int32)
    for index in np.argsort(-counts * usual, kind="stable"):
        number = spelling.add if usual[index] else spelling.find
        found = [number(name) for name in every[index]]
        if -1 not in found:
            items[index, : len(found)] = found
    items = items.take(column.codes, axis=0)
    return Boards(spelling, items, column.each(is_empty, bool), items >= 0)


def marked_position(cell: str) -> int:
    """The position of the item that “B>C” or “C- B+” marks as the right one, or -1."""
    if _SIGNED.fullmatch(text := tidy(cell)):
        signs = re.findall(r"[-+−]", text)
        return signs.index("+") if signs.count("+") == 1 else -1
    return 0 if ">" in text and "<" not in text else -1


def boards_in_columns(columns: Sequence[Coded], known: Names = (), exact: bool = False) -> Boards:
    """If `exact`, names are just as written, and only an empty cell is a gap."""
    spelling = Spelling(known, exact)
    is_gap = "".__eq__ if exact else is_empty
    gaps = [column.each(is_gap, bool) for column in columns]
    # “NA” is an item after all, if it is one of only two things on a board.
    lone = gaps[0] != gaps[1]
    if len(columns) == 2 and any(c.each("NA".__eq__, bool)[lone].any() for c in columns):
        spelling.add("NA")
    items = np.full((len(lone), 3), -1, np.int32)
    for place, column in enumerate(columns):
        items[:, place] = column.each(
            lambda cell: spelling.find(cell) if is_gap(cell) else spelling.add(cell)
        )
    for third in {*items[:999, 2].tolist()} - {-1}:
        # A pair's missing third item may be written as 0, -1 or 99.
        is_code = not exact and re.fullmatch(r"0|-\d+|99+", spelling.names[third])
        if is_code and third not in items[:, :2]:
            items[items == third] = -1
    places = items >= 0
    for place in (1, 0):  # close the gap in a pair that stood in two of three places
        shifted = items[:, place] < 0
        items[shifted, place:] = np.roll(items[shifted, place:], -1, axis=1)
    return Boards(spelling, items, np.all(gaps, axis=0), places)
