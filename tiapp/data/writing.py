"""Tables as CSV and xlsx, with users' text kept as text."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import polars as pl

from tiapp.errors import UserError
from tiapp.files import replacing

XLSX_ROWS = 1_048_575  # Excel's limit, less the header
_XLSX_BATCH = 2_000
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "'")


@dataclass(frozen=True)
class Dialect:
    """With semicolons, numbers get decimal commas. A BOM tells Excel that the text is UTF-8."""

    separator: str = ","
    bom: bool = False

    def __post_init__(self) -> None:
        if self.separator not in (",", ";", "\t"):
            raise UserError(
                f"The separator must be a comma, a semicolon or a tab, not “{self.separator}”."
            )


PLAIN = Dialect()


def escape(text: str) -> str:
    """`text` as a CSV cell: an apostrophe goes before what a spreadsheet would run."""
    return f"'{text}" if text.startswith(_GUARDED) else text


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_GUARDED) else cell


def csv_bytes(table: pd.DataFrame, dialect: Dialect = PLAIN, header: bool = True) -> bytes:
    buffer = io.BytesIO()
    pl.DataFrame({escape(str(name)): _column(table[name]) for name in table}).write_csv(
        buffer,
        separator=dialect.separator,
        decimal_comma=dialect.separator == ";",
        include_bom=dialect.bom and header,
        include_header=header,
    )
    return buffer.getvalue()


def csv_header(table: pd.DataFrame, dialect: Dialect) -> bytes:
    """The first line of `csv_bytes`."""
    return _header(tuple(table.columns), dialect)


@lru_cache
def _header(columns: tuple[str, ...], dialect: Dialect) -> bytes:
    return csv_bytes(pd.DataFrame(columns=columns, dtype=float), dialect)


def write_table(table: pd.DataFrame, path: Path, dialect: Dialect = PLAIN) -> None:
    """Save one table, whole or not at all: as a workbook if `path` ends in .xlsx, else as CSV."""
    if path.suffix.lower() == ".xlsx":
        write_workbook({"table": table}, path)
        return
    with replacing(path) as scratch:
        scratch.write_bytes(csv_bytes(table, dialect))


def write_workbook(
    tables: Mapping[str, pd.DataFrame],
    path: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Save tables as the sheets of one workbook. `progress` counts rows, and may raise to stop."""
    import xlsxwriter

    for name, table in tables.items():
        if len(table) > XLSX_ROWS:
            raise UserError(
                f"“{name}” has {len(table):,} rows and a sheet holds {XLSX_ROWS:,}. Save it as CSV."
            )
    buffer, done, total = io.BytesIO(), 0, sum(map(len, tables.values()))
    options = {"constant_memory": True, "nan_inf_to_errors": True}
    with replacing(path) as scratch, TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(buffer, options | {"tmpdir": folder})
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, list(map(str, table.columns)), book.add_format({"bold": True}))
            for start in range(0, len(table), _XLSX_BATCH):
                rows = table[start : start + _XLSX_BATCH]
                cells = rows.astype(dict.fromkeys(rows.select_dtypes(bool), int)).astype(object)
                for index, row in enumerate(cells.where(rows.notna(), None).to_numpy(), start + 1):
                    sheet.write_row(index, 0, row.tolist())
                done += len(rows)
                progress(done, total)
        book.close()
        scratch.write_bytes(buffer.getvalue())


def _column(values: pd.Series) -> pl.Series:
    if values.dtype == object:
        values = values.convert_dtypes()
    if pd.api.types.is_float_dtype(values):
        return pl.Series(values.to_numpy(float, na_value=float("nan")), nan_to_null=True)
    if pd.api.types.is_bool_dtype(values):
        values = values.astype("Int8")
    if pd.api.types.is_integer_dtype(values):
        numbers = pl.Series(values.to_numpy("int64", na_value=0))
        return numbers.set(pl.Series(values.isna().to_numpy()), None) if values.hasnans else numbers
    coded = values.astype("category").cat
    if pd.api.types.is_numeric_dtype(coded.categories):
        return _column(values.astype(object))
    labels = [escape(str(label)) or None for label in coded.categories]
    return pl.Series([*labels, None], dtype=pl.String).gather(coded.codes.to_numpy("int64"))
