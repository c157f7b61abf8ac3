"""Finding the columns that say which items were shown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from tiapp import limits
from tiapp.data.importing import values
from tiapp.data.importing.boards.parsing import (
    Boards,
    Names,
    boards_in_columns,
    boards_in_one_column,
    distinct_boards,
)
from tiapp.data.importing.fields import BETTER, FIELDS, ITEMS, WORSE, Columns, has_board, headed
from tiapp.data.importing.files.sheet import Sheet
from tiapp.data.importing.measures import combined, determines, share
from tiapp.data.importing.report import UNREAD
from tiapp.data.importing.series.given import given_names
from tiapp.data.importing.series.ordering import natural_order
from tiapp.data.importing.state import ImportState
from tiapp.errors import UserError
from tiapp.words import listed_names


@dataclass(frozen=True, eq=False)
class _Candidate:
    columns: Columns
    boards: Boards
    names: list[str]  # of the items on its boards
    is_chosen_from: bool  # some column of choices names an item on the board

    @property
    def varies(self) -> bool:
        """Whether no one item is on every board, as “html” is in “html-button-response”."""
        shown = self.boards.items[self.boards.whole]
        return not any((shown == item).any(axis=1).all() for item in shown[0] if item >= 0)

    @property
    def title(self) -> str:
        return listed_names(self.columns.values())


def find_boards(state: ImportState) -> None:
    known = given_names(state)
    if not has_board(state.columns):
        _choose_columns(state, state.sample(), known)
    state.boards = boards = read_boards(state.sheet, state.columns, known)
    state.leave_out(boards.blank & ~boards.whole, "no board, so not a trial", kind=UNREAD)
    quoted = "set" if "set" in state.columns else None
    state.leave_out(~boards.whole, "not a board of two or three different items", quoted, UNREAD)


def lists_sides(state: ImportState) -> bool:
    """Whether items are listed as they stood, and not by name or by rank."""
    first = values.bare(state.columns.get("item_1", ""))
    if "left" in first or re.fullmatch(BETTER, first):
        return "left" in first
    written = distinct_boards(state.shown)[0]
    return len(np.unique(np.sort(written), axis=0)) < len(written)


def read_boards(sheet: Sheet, columns: Columns, known: Names = ()) -> Boards:
    if "set" in columns:
        return boards_in_one_column(sheet.coded(columns["set"]), known)
    coded = [sheet.coded(columns[field]) for field in ITEMS if field in columns]
    if len(coded) == 3 and re.search("mid|cent", columns["item_3"], re.IGNORECASE):
        coded.insert(1, coded.pop())
    # R writes “NA” in our empty cells, and in those of the positions too.
    through_r = "position_3" in sheet.columns and "NA" in sheet.coded("position_3").values
    return boards_in_columns(coded, known, exact=sheet.is_ours and not through_r)


def _choose_columns(state: ImportState, sample: ImportState, known: Names) -> None:
    """Take the candidate that covers the trials, and whose items the choices name."""
    found, faults = _tried(sample, _by_heading(sample), known)
    if not found and faults:
        raise faults[0]
    by_contents = not found
    found = found or _tried(sample, _alike_columns(sample), known)[0]
    if not found:
        raise state.lacking("which items were shown. Map “set”, or “item_1” and “item_2”")
    full = _fullest(found)
    first = next((each for each in full if each.is_chosen_from), full[0])
    rivals = [
        each
        for each in full
        if each.is_chosen_from == first.is_chosen_from and not _same_boards(sample, first, each)
    ]
    if rivals or (by_contents and not first.is_chosen_from):
        raise state.question(
            "It is not clear which columns hold the items that were shown.",
            {
                f"The items are in {each.title}": state.recipe.but(columns=each.columns)
                for each in (first, *rivals[:4])
            },
        )
    # Where each subject had pictures of its own, their ranks say more than their names.
    twins = [each for each in full if _same_boards(sample, first, each, same_places=True)]
    taken = max(twins, key=lambda each: (_holds_ranks(each), each is first))
    state.columns |= taken.columns
    for each in found:
        is_aligned = each in twins or all("left" in c.title.casefold() for c in (each, taken))
        if each.is_chosen_from and is_aligned and not taken.is_chosen_from:
            state.chosen_from = each.columns


def _fullest(found: list[_Candidate]) -> list[_Candidate]:
    """The plausible candidates that give a board on about as many rows as any does."""
    found = [each for each in found if len(each.names) <= limits.ITEMS] or found
    found = [each for each in found if each.varies or each.is_chosen_from] or found
    likeliest = [each for each in found if each.is_chosen_from] or found
    most = max(each.boards.whole.sum() for each in likeliest)
    return [each for each in found if each.boards.whole.sum() >= 0.95 * most]


def _holds_ranks(candidate: _Candidate) -> tuple[bool, bool]:
    return "rank" in candidate.title.casefold(), natural_order(candidate.names) is not None


def _same_boards(
    sample: ImportState, one: _Candidate, other: _Candidate, same_places: bool = False
) -> bool:
    """Whether two candidates tell each subject's boards apart in the same way."""
    rows = one.boards.whole & other.boards.whole
    keys = [
        combined(sample.agent.codes, *(boards.items.T if same_places else [boards.keys]))[rows]
        for boards in (one.boards, other.boards)
    ]
    return determines(*keys) and determines(*keys[::-1])


def _tried(
    sample: ImportState, layouts: Iterator[Columns], known: Names
) -> tuple[list[_Candidate], list[UserError]]:
    """The layouts that give boards, and the faults of any that could not be read."""
    found, faults = [], []
    for columns in layouts:
        is_overruled = any(sample.recipe.columns.get(f, c) != c for f, c in columns.items())
        if is_overruled or any(f in sample.columns and f not in columns for f in ITEMS):
            continue
        try:
            boards = read_boards(sample.sheet, columns, known)
        except UserError as error:
            faults.append(error)
            continue
        if boards.whole.sum() > 0.1 * (~boards.blank).sum():
            used = np.unique(boards.items[boards.whole])
            names = [boards.spelling.names[item] for item in used if item >= 0]
            found.append(
                _Candidate(columns, boards, names, _is_chosen_from(sample, columns, boards))
            )
    return found, faults


def _is_chosen_from(sample: ImportState, columns: Columns, boards: Boards) -> bool:
    chosen = (
        [sample.columns["choice"]] if "choice" in sample.columns else sample.candidates("choice")
    )
    for name in set(chosen) - set(columns.values()):
        column = sample.sheet.coded(name)
        written = boards.whole & ~column.each(values.is_empty, bool)
        if share(boards.position_of(column.each(boards.spelling.find))[written] >= 0) > 0.85:
            return True
    return False


def _by_heading(sample: ImportState) -> Iterator[Columns]:
    """The layouts that headings suggest, and any column whose cells are like “A|B” or “A>B”."""

    def suggested(field: str, patterns: str = "") -> list[str]:
        if field in sample.columns:
            return [sample.columns[field]]
        return sample.join_partial(
            list(headed(sample.unused(), patterns or FIELDS[field].headings))
        )

    def paired(firsts: list[str], seconds: list[str]) -> Iterator[Columns]:
        for first, second in product(firsts, seconds):
            is_only_pair = len(firsts) == len(seconds) == 1
            if first != second and (is_only_pair or _alike(sample, first, second)):
                thirds = (c for c in suggested("item_3") if _alike(sample, c, first, second))
                third = sample.columns.get("item_3") or next(thirds, "")
                wanted = third and sample.recipe.columns.get("item_3", third)
                yield {"item_1": first, "item_2": second} | ({"item_3": third} if wanted else {})

    yield from paired(suggested("item_1"), suggested("item_2"))
    sets = suggested("set")
    yield from ({"set": column} for column in sets)
    for column in sample.unused():
        marked = sample.sheet.text(column).str.contains(r"^[^<]{0,64}\w\s?[|>]\s?\w")
        if column not in sets and marked.sum() > marked.count() / 2:
            yield {"set": column}
    yield from paired(suggested("item_1", BETTER), suggested("item_2", WORSE))


def _alike_columns(sample: ImportState) -> Iterator[Columns]:
    """Whatever their headings: two columns of the same few values, never equal on one row."""
    sheet = sample.sheet
    few = [c for c in sample.unused() if 2 <= sheet.text(c).n_unique() <= limits.ITEMS + 1]
    for first, second in combinations(few[:60], 2):
        equal = (sheet.text(first) == sheet.text(second)).fill_null(False).to_numpy()
        if not equal[sheet.filled(first)].any() and _alike(sample, first, second):
            yield {"item_1": first, "item_2": second}
    for column in few:
        cells = [cell for cell in sheet.coded(column).values if not values.is_empty(cell)]
        if all(re.fullmatch(r"[A-Z][-_/ ]?[A-Z]", cell) for cell in cells):
            yield {"set": column}


def _alike(sample: ImportState, column: str, *others: str) -> bool:
    """Whether a column has values in common with these others."""
    own, *rest = (
        {values.folded(c) for c in sample.sheet.coded(name).values if not values.is_empty(c)}
        for name in (column, *others)
    )
    return 3 * len(own & set().union(*rest)) >= min(len(own), len(rest[0])) > 0
