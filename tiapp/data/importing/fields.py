"""The fields that a file's columns are mapped to, and guesses from their names and contents."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tiapp import limits
from tiapp.data.importing import values
from tiapp.data.importing.boards import Boards, Names, boards_in_columns, boards_in_one_column
from tiapp.data.importing.choices import ERRORS, positions_named, scores
from tiapp.data.importing.sheet import FILE, Sheet
from tiapp.errors import UserError, suggest

Columns = dict[str, str]  # the column of each field that has one
ITEMS = ("item_1", "item_2", "item_3")


@dataclass(frozen=True)
class Field:
    label: str
    meaning: str
    headings: str  # a pattern for a heading, in lower case without marks; the likeliest first


_ITEM = "(item|stim|stimulus|option|opt|rank|image|picture|object|symbol|cue|s)"
# Headings of columns that hold the right item and the wrong one, wherever they stood.
BETTER = rf"{_ITEM}(plus|pos|correct)|(correct|rewarded|positive){_ITEM}|target{_ITEM}?"
_WORSE = rf"{_ITEM}(minus|neg|incorrect)|(incorrect|wrong|unrewarded|negative){_ITEM}|"
_WORSE += rf"(distract[oe]r|foil){_ITEM}?"
FIELDS = {
    "agent": Field(
        "Subject",
        "Who made the choice. With none, the file is one subject's.",
        "(agent|subject|subj|sub|participant|animal|monkey|rat|mouse|bird|pigeon|child)"
        r"(id|no|nr|num|number|name|code)? id|pid|sid|ppt|pp|vp|name "
        r"(?!trial|stim|item|session|block|row|event|pair|set|image|phase|exp|run|task)\w{2,}id(?<!valid)",
    ),
    "phase": Field(
        "Phase",
        "The stage of the experiment, such as training or test.",
        r"phase phase\w+|\w+phase stage|mode condition|cond|blocktype|trialtype|sessiontype",
    ),
    "trial": Field(
        "Trial number",
        "Puts each subject's trials in order. With none, the order is the file's.",
        "trial(no|nr|num|number|index|n)?",
    ),
    "set": Field(
        "Board",
        "All the items in one cell, such as 5|6, D>E, B-D or BD.",
        r"set|board|pair|pairs \w+pair|pair\w+|choices|options|stimuli|items|problem|triad "
        "stimulus|stim|task|trialtype",
    ),
    "item_1": Field(
        "Left item",
        "The first item, where each has a column.",
        rf"item1 {_ITEM}?left{_ITEM}? {_ITEM}[1al]|l{_ITEM}|first{_ITEM}? left\w+|\w+left",
    ),
    "item_2": Field(
        "Right item",
        "The second item, where each has a column.",
        rf"item2 {_ITEM}?right{_ITEM}? {_ITEM}[2br]|r{_ITEM}|second{_ITEM}? right\w+|\w+right",
    ),
    "item_3": Field(
        "Third item",
        "The third item of a triad; empty on pairs.",
        rf"item3 {_ITEM}[3c]|third{_ITEM}? {_ITEM}?(middle|mid|centre|center){_ITEM}?",
    ),
    "choice": Field(
        "Choice",
        "The item chosen, or its side. With none, it follows from “Correct”.",
        rf"choice (chosen|chose|selected|picked|choice){_ITEM}?|{_ITEM}(chosen|selected) "
        r"response|resp|selection|pick|answer (choice|chosen|response|resp)?side "
        r"(?!\w*(corr|cresp|cor?ans|expected|target|right|allowed|prev|last|model))"
        r"\w*(keys?|chosen|selected|pressed|resp|response|choice)",
    ),
    "correct": Field(
        "Correct",
        "Whether the choice was right, as 1 and 0, true and false or the like.",
        "correct (is|was)correct|accuracy|acc|corr "
        r"(?!\w*(incorrect|correction))\w*[ck]orre[ck]t\w*|\w+(corr|acc) "
        f"success|hit|result|outcome|score {ERRORS}",
    ),
    "rewarded": Field(
        "Rewarded",
        "Whether a reward followed; empty where there was no feedback.",
        "rewarded reward|reinforced|reinforcement|reward(given|delivered)",
    ),
    "latency": Field(
        "Latency",
        "The time taken to choose, in any unit.",
        r"latency (latency|rt|reactiontime|responsetime)(ms|msec|s|sec|secs|seconds)? "
        r"\w+latency|\w*(resp|response|choice|key|mouse|stim|stimulus|target)\d*rt",
    ),
    "timeout": Field(
        "Timed out",
        "Marks trials on which no choice was made, which are left out.",
        "(trial|is)?(timeout|timedout|omission|omitted|missed|noresponse|aborted)",
    ),
}


def read_boards(sheet: Sheet, columns: Mapping[str, str], known: Names = ()) -> Boards:
    if "set" in columns:
        return boards_in_one_column(sheet.coded(columns["set"]), known)
    coded = [sheet.coded(columns[field]) for field in ITEMS if field in columns]
    if len(coded) == 3 and re.search("mid|cent", columns["item_3"], re.IGNORECASE):
        coded.insert(1, coded.pop())
    # R writes “NA” in our empty cells, and in those of the positions too.
    through_r = "position_3" in sheet.columns and "NA" in sheet.coded("position_3").values
    return boards_in_columns(coded, known, exact=sheet.is_ours and not through_r)


def mapped(sheet: Sheet, given: Mapping[str, str | None], known: Names = ()) -> Columns:
    """The `given` columns, and a guess for each field not named. None or "" means no column."""
    for field in given:
        if field not in FIELDS:
            meant = next(
                (name for name in FIELDS if any(_headed([field], FIELDS[name].headings))), field
            )
            raise UserError(f"“{field}” is not a field. {suggest(meant, FIELDS)}")
    columns = {field: sheet.column_named(name) for field, name in given.items() if name}
    if "set" in columns and columns.keys() & ITEMS:
        raise UserError("Map either “set” or “item_1” and “item_2”, not both.")
    if sheet.is_ours:
        skipped = {*given, *(ITEMS if "set" in columns else ())}
        columns |= {f: f for f in FIELDS if f in sheet.columns and f not in skipped}
    else:
        _Guesser(sheet.sample(5000), columns, set(given), known).guess()
    return {field: columns[field] for field in FIELDS if field in columns}


def has_board(columns: Mapping[str, str]) -> bool:
    return "set" in columns or {"item_1", "item_2"} <= columns.keys()


def _headed(columns: Sequence[str], patterns: str) -> Iterator[str]:
    """The columns whose headings fit, the likeliest first."""
    for pattern in patterns.split():
        yield from (column for column in columns if re.fullmatch(pattern, values.bare(column)))


class _Guesser:
    """A column is taken if its heading suggests the field and its contents bear that out."""

    def __init__(self, sheet: Sheet, columns: Columns, settled: set[str], known: Names) -> None:
        self._sheet, self._columns, self._settled, self._known = sheet, columns, settled, known

    def guess(self) -> None:
        sheet, columns = self._sheet, self._columns
        self._take("agent", self._is_not_a_row_number)
        self._take("agent", lambda column: bool(sheet.pooled), iter([FILE]))
        self._guess_board()
        self._take("phase", lambda column: len(sheet.coded(column).values) <= limits.PHASES)
        self._take("phase", self._names_phases, _headed(sheet.columns, "block|session|part"))
        self._take("trial", lambda column: np.isfinite(self._numbers(column)).any())
        self._take("latency", self._holds_durations)
        if not has_board(columns):
            return
        try:
            boards = read_boards(sheet, columns, self._known)
        except UserError:  # the conversion will say why
            return

        def fits(column: str, readings: np.ndarray) -> bool:
            empty = sheet.coded(column).each(values.is_empty, bool)
            written = boards.whole & ((readings >= 0) | ~empty)
            return bool(written.any() and (readings[written] >= 0).mean() > 0.7)

        self._take("choice", lambda c: fits(c, positions_named(sheet.coded(c), boards)[0]))
        choice = columns.get("choice")
        taken = positions_named(sheet.coded(choice), boards)[0] if choice else None
        self._take("correct", lambda c: fits(c, scores(c, sheet.coded(c), boards, taken)[0]))
        self._take("rewarded", lambda c: fits(c, sheet.coded(c).each(values.reward)))
        if not choice and "correct" in columns:
            self._take("timeout", self._marks_omissions)

    def _guess_board(self) -> None:
        columns = self._columns
        if "set" not in columns:
            for field in ITEMS:
                # Of “left_rank” and “left_image”, the one with fewer values is the item.
                fewest = iter(sorted(self._headed(field), key=self._variety))
                self._take(field, lambda c: self._variety(c) <= limits.ITEMS + 2, fewest)
        if not has_board(columns) and not any(columns.get(f) for f in self._settled & {*ITEMS}):
            for field in ITEMS:
                columns.pop(field, None)
            self._take("set", self._holds_boards)
            marked = (c for c in self._sheet.columns if self._holds_boards(c, r"\w\s?[|>]\s?\w"))
            self._take("set", lambda column: True, marked)
            better, worse = (next(_headed(self._sheet.columns, p), "") for p in (BETTER, _WORSE))
            if better and worse and "set" not in columns and not self._settled & {*ITEMS}:
                columns |= {"item_1": better, "item_2": worse}

    def _take(
        self, field: str, suits: Callable[[str], object], among: Iterator[str] | None = None
    ) -> None:
        if field not in self._settled and field not in self._columns:
            free = (c for c in among or self._headed(field) if c not in self._columns.values())
            if column := next(filter(suits, free), None):
                self._columns[field] = column

    def _headed(self, field: str) -> Iterator[str]:
        return _headed(self._sheet.columns, FIELDS[field].headings)

    def _numbers(self, column: str) -> np.ndarray:
        return values.numbers(self._sheet.cells[column], self._sheet.separator)

    def _variety(self, column: str) -> int:
        """How many values a column has, counting two or fewer as no better than many."""
        count = len(self._sheet.coded(column).values)
        return count if count > 2 or len(self._sheet) < 20 else limits.ITEMS

    def _is_not_a_row_number(self, column: str) -> bool:
        sheet = self._sheet
        return column.casefold() != "id" or len(sheet.coded(column).values) < max(len(sheet), 20)

    def _names_phases(self, column: str) -> bool:
        """A “block” or a “session” may only be counted, or dated."""
        names = self._sheet.coded(column).values
        return len(names) <= limits.PHASES and any(
            re.search("train|test", n.lower()) for n in names
        )

    def _holds_boards(self, column: str, mark: str = "") -> bool:
        coded = self._sheet.coded(column)
        if not any(re.search(mark, cell) for cell in coded.values):
            return False
        try:
            boards = boards_in_one_column(coded, self._known)
        except UserError:
            return not mark  # a likely heading: let the conversion name the fault
        return 2 * boards.whole.sum() > (~boards.blank).sum() * (0.2 if not mark else 1)

    def _holds_durations(self, column: str) -> bool:
        """A “response time” may be the time on the clock, which is huge or only ever rises."""
        found = self._numbers(column)
        found = found[np.isfinite(found)]
        rising = len(found) > 20 and (np.diff(found) > 0).mean() > 0.95
        return len(found) > 0 and np.median(found) < 1e6 and not rising

    def _marks_omissions(self, column: str) -> bool:
        """A “timeout” may instead be the penalty that follows every error."""
        marked = self._sheet.coded(column).each(values.flag) == values.YES
        wrong = self._sheet.coded(self._columns["correct"]).each(values.flag) == values.NO
        return bool(marked.any() and (wrong & ~marked).any())
