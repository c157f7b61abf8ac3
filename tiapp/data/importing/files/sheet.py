"""A CSV, TSV or xlsx file as named columns of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from tiapp import limits
from tiapp.data.importing.files.stray_cells import DamagedWorkbook, check_text, check_workbook
from tiapp.data.importing.values import GAPS, numbers
from tiapp.data.writing import unescape
from tiapp.errors import UserError, suggest
from tiapp.files import WORKBOOKS, read_text, reading
from tiapp.words import counted

FILE, FILE_SUBJECT = "source file", "subject in file name"  # the columns that pooling adds
_OURS = {"agent", "trial", "phase", "item_1", "item_2", "choice", "correct", "rewarded"}
_OURS |= {"distance", "has_end_item"}  # no laboratory's file has these as well
_OTHER_FORMATS = {  # each with a way to save its trials as CSV
    (".mat",): "a MATLAB file. In MATLAB, save the trials as CSV with writetable",
    (".rds", ".rdata", ".rda"): "an R data file. In R, save the trials with write.csv",
    (".edat", ".edat2", ".edat3"): "an E-Prime file. Export it from E-DataAid as UTF-8 text",
    (".psydat",): "a PsychoPy data file. Open the CSV file that PsychoPy saved beside it",
    (".sav",): "an SPSS file. In SPSS, save it as CSV",
    (".json",): "a JSON file. Save the trials as CSV",
}
_LOOKED_AT, _HEAD = 200, 2**20  # rows, and characters, in which to find the header


@dataclass(frozen=True, eq=False)
class Coded:
    """A column as its few distinct values, so that each is worked out once. Empty is ""."""

    values: list[str]  # in order of first appearance
    codes: np.ndarray

    def each(self, function: Callable[[str], Any], dtype: Any = np.int64) -> np.ndarray:
        """`function` of every row's value."""
        return np.array([function(value) for value in self.values], dtype)[self.codes]

    def at(self, row: int) -> str:
        return self.values[self.codes[row]]

    def renamed(self, names: Sequence[str]) -> "Coded":
        """With these names for its values. Values that get the same name become one."""
        codes, distinct = pd.factorize(np.array(names, object))
        return Coded(list(distinct), codes[self.codes])

    def on(self, rows: np.ndarray) -> "Coded":
        """These rows alone, and only the values that they have."""
        codes, used = pd.factorize(self.codes[rows])
        return Coded([self.values[k] for k in used], codes)


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    cells: pl.DataFrame  # every row under the header, as text
    first_row: int  # the number that a spreadsheet gives the first of them
    overlong: np.ndarray  # rows with more cells than the header
    separator: str | None = None  # None in a workbook
    name: str | None = None  # of the worksheet, among `names`
    names: tuple[str, ...] = ()
    # The files under `path`, by a short name: each as a sheet, or as why it cannot be read.
    pooled: dict[str, "Sheet | UserError"] = field(default_factory=dict)
    _coded: dict[str, Coded] = field(default_factory=dict, init=False)
    _numbers: dict[str, np.ndarray] = field(default_factory=dict, init=False)

    @property
    def columns(self) -> list[str]:
        return self.cells.columns

    @property
    def sources(self) -> dict[str, "Sheet"]:
        """The pool's readable files, by their labels."""
        files = {label: self.pooled[name] for label, name in labels(self.pooled).items()}
        return {label: each for label, each in files.items() if isinstance(each, Sheet)}

    @property
    def files(self) -> list[Path]:
        return [each.path for each in self.sources.values()] or [self.path]

    @property
    def title(self) -> str:
        return f"the pool of {counted(len(self.pooled), 'file')}" if self.pooled else self.path.name

    @property
    def is_ours(self) -> bool:
        """Whether tiapp wrote this table."""
        return set(self.columns) >= _OURS

    def __len__(self) -> int:
        return self.cells.height

    def column_named(self, name: str) -> str:
        """The column that the user means by `name`, whatever its case. “A+B” and “A-B” pass."""
        alike = [column for column in self.columns if column.casefold() == name.casefold()]
        if name not in self.columns and len(alike) == 1:
            return alike[0]
        if not self.parts(name):
            hint = suggest(name, self.columns)
            raise UserError(f"There is no column “{name}” in {self.title}. {hint}")
        return name

    def parts(self, name: str, marks: str = "+-") -> list[str]:
        """The columns in a name such as “A”, “A+B” or “A-B”; none if one is not here."""
        if name in self.columns:
            return [name]
        for place, mark in enumerate(name):
            is_cut = mark in marks and name[:place].strip() in self.columns
            if is_cut and (rest := self.parts(name[place + 1 :].strip(), marks)):
                return [name[:place].strip(), *rest]
        return []

    def other_columns(self, names: Iterable[str]) -> list[str]:
        """The columns that are no part of these."""
        used = {part for name in names for part in self.parts(name)}
        return [name for name in self.columns if name not in used]

    def text(self, column: str) -> pl.Series:
        """A column's cells. Those of “A+B” are the filled cells of A and B, joined by a space."""
        if column in self.columns:
            return self.cells[column]
        if not (parts := self.parts(column, "+")):
            raise UserError(f"Only a latency can be a difference, such as “{column}”.")
        filled = [pl.when(_is_filled(part)).then(pl.col(part).str.strip_chars()) for part in parts]
        joined = pl.concat_str(filled, separator=" ", ignore_nulls=True)
        return self.cells.select(joined).to_series()

    def numbers(self, column: str) -> np.ndarray:
        """A column as floats, with NaN where a cell is not a number."""
        if column not in self._numbers:
            self._numbers[column] = numbers(self.text(column), self.separator)
        return self._numbers[column]

    def filled(self, column: str) -> np.ndarray:
        filled = pl.any_horizontal(map(_is_filled, self.parts(column)))
        return self.cells.select(filled).to_series().to_numpy()

    def coded(self, column: str) -> Coded:
        if column not in self._coded:
            cells = self.text(column).fill_null("")
            distinct = cells.unique(maintain_order=True)
            codes = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
            names = distinct.str.strip_chars().to_list()
            names = [*map(unescape, names)] if self.separator else names
            self._coded[column] = Coded(names, codes).renamed(names)
        return self._coded[column]

    def distinct(self, column: str) -> list[str]:
        """A column's values, as `coded` gives them but without the rows."""
        few = self.cells.select(pl.col(column).unique(maintain_order=True))
        return replace(self, cells=few).coded(column).values

    def sample(self, rows: int) -> "Sheet":
        """About so many rows, spread through the file."""
        if len(self) <= rows:
            return self
        return self.take(np.unique(np.random.default_rng(0).integers(len(self), size=rows)))

    def take(self, rows: np.ndarray) -> "Sheet":
        return replace(self, cells=self.cells[rows], overlong=self.overlong[rows])


def labels(names: Collection[str]) -> dict[str, str]:
    """Pooled files by their labels in the column FILE: “ann” for “ann.csv” or “ann/trials.csv”."""
    short = [re.sub(r"/trials\.csv$|\.\w+$", "", name) for name in names]
    uses = Counter(short)
    return {s if uses[s] == 1 else name: name for s, name in zip(short, names, strict=True)}


def _is_filled(column: str) -> pl.Expr:
    return ~pl.col(column).fill_null("").str.strip_chars().is_in(GAPS)


def read_sheet(path: str | Path, worksheet: str | None = None) -> Sheet:
    """The table in a file. Of a workbook's sheets, the default is “trials” or else the largest."""
    path = Path(path).expanduser()
    if path.suffix.lower() in WORKBOOKS:
        return _read_workbook(path, worksheet)
    for suffixes, kind in _OTHER_FORMATS.items():
        if path.suffix.lower() in suffixes:
            raise UserError(f"tiapp reads CSV, TSV and xlsx, and {path.name} is {kind}.")
    if worksheet:
        raise UserError(f"{path.name} is not a workbook, so it has no sheet “{worksheet}”.")
    return sheet_from_text(read_text(path, limits.IMPORT_BYTES), path)


def sheet_from_text(text: str, path: Path) -> Sheet:
    try:
        separator = _separator(text[:_HEAD])
        rows, lines = _first_rows(text[:_HEAD], separator)
        top = _header_row(rows, path)
        header, body = rows[top], [row for row in rows[top + 1 :] if row]
        if body and all(len(row) == len(header) + 1 for row in body) and any(r[-1] for r in body):
            header = ["", *header]  # R leaves its row names without a heading
        check_text(text, separator, len(header), path)
        # Read from a header of our own, one wider, to see which rows spill over.
        ours = separator.join(map(str, range(len(header) + 1)))
        above = "\n".join(text[:_HEAD].split("\n")[: lines[top]])
        cells = pl.read_csv(
            text.replace(above, ours, 1).encode(),
            separator=separator,
            # Where no cell opens with a quotation mark, any others are only text.
            quote_char='"' if f'{separator}"' in text or '\n"' in text else None,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except (csv.Error, pl.exceptions.PolarsError):
        raise UserError(
            f'{path.name} cannot be read as a table: a quotation mark (") may be unmatched, or '
            "the file cut short. Open it in a spreadsheet and save it again as CSV or xlsx."
        ) from None
    spill = cells.drop_in_place(cells.columns[-1]).fill_null("").str.strip_chars() != ""
    cells.columns = _column_names([unescape(name) for name in header])
    return Sheet(path, cells, top + 2, spill.to_numpy(), separator)


def _read_workbook(path: Path, worksheet: str | None) -> Sheet:
    import fastexcel

    with reading(path, limits.IMPORT_BYTES):
        content = path.read_bytes()
    try:
        check_workbook(content, path, worksheet or "trials")
        book = fastexcel.read_excel(content)
        names = tuple(book.sheet_names)
        if worksheet and worksheet not in names:
            raise UserError(f"{path.name} has no sheet “{worksheet}”. {suggest(worksheet, names)}")
        wanted = [name for name in names if name == (worksheet or "trials")] or names
        sheets = (book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in wanted)
        largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        cells = largest.to_polars()
    except (fastexcel.FastExcelError, DamagedWorkbook):
        raise UserError(
            f"{path.name} cannot be read as a workbook: it may be cut short, locked with a "
            "password, or text under another name. Save it again as xlsx or CSV."
        ) from None
    rows = [[cell or "" for cell in row] for row in cells.head(_LOOKED_AT).rows()]
    top = _header_row(rows, path)
    cells = cells[top + 1 :]
    cells.columns = _column_names(rows[top])
    return Sheet(path, cells, top + 2, np.zeros(cells.height, bool), None, largest.name, names)


def _first_rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends."""
    reader = csv.reader(io.StringIO(text), delimiter=separator)
    found = [(row, reader.line_num) for row in islice(reader, _LOOKED_AT)]
    return [row for row, _ in found], [line for _, line in found]


def _separator(text: str) -> str:
    """The mark that cuts most lines into the same, large number of cells."""

    def cuts(separator: str) -> int:
        widths = Counter(map(len, _first_rows(text, separator)[0]))
        return max((rows * (width - 1) for width, rows in widths.items()), default=0)

    usual = max(",;\t", key=cuts)
    return usual if cuts(usual) > 0 else max("| ", key=cuts)


def _header_row(rows: Sequence[Sequence[str]], path: Path) -> int:
    """The first row that is about as full as any, which skips a title or notes above it."""
    filled = [_filled(row) for row in rows]
    if max(filled, default=0) < 2:
        raise UserError(f"{path.name} holds no table: it needs a header, then a row a trial.")
    full = [k for k, count in enumerate(filled) if count >= max(2, 0.7 * max(filled))]
    top = next((k for k in full if not rows[k][0].startswith("#")), full[0])
    if top != full[0] and _numerals(rows[top]):  # the last “comment” was the header
        top = full[full.index(top) - 1]
    if 2 * _numerals(rows[top]) >= filled[top]:
        raise UserError(f"Row {top + 1} of {path.name} has no column names. Add a header row.")
    return top


def _numerals(row: Sequence[str]) -> int:
    return sum(bool(re.fullmatch(r"[-\d.,|]+", cell)) for cell in row)


def _filled(row: Sequence[str]) -> int:
    count = sum(bool(cell.strip()) for cell in row)
    return count + (count > 1 and not row[0].strip())  # an index column has no heading


def _column_names(header: Sequence[str]) -> list[str]:
    respelt = ["_".join(cell.casefold().split()) for cell in header]
    header = respelt if set(respelt) >= _OURS else header
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names.append(name)
    return names
