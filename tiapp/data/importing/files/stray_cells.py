"""Refusing a sheet with a stray cell, before a reader sets aside memory for every cell up to it."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import polars as pl

from tiapp import limits
from tiapp.errors import UserError

_XLS_MARK = b"\xd0\xcf\x11\xe0"
_XLSX_CELL = r"""<(?:\w+:)?c\s[^>]*?\br=["'][A-Z]{1,3}[0-9]{1,9}["'](?:[^>]*[^>/])?>\s*<[^/]"""
_XML_CHUNK = 2**22
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

Filled = np.ndarray  # the row and the column, from 1, of each cell that holds something


class DamagedWorkbook(Exception):
    """The workbook's cells cannot be listed."""


def check_text(text: str, separator: str, width: int, path: Path) -> None:
    """Refuse a CSV file with a stray cell. Its header has `width` cells."""
    lines = text.count("\n") + 1
    if _too_empty(lines * width, min(lines * width, len(text) - lines - text.count(separator))):
        rows = csv.reader(
            (line.rstrip(separator) for line in text.split("\n")), delimiter=separator
        )
        _check(_filled(rows), path.name)


def check_workbook(content: bytes, path: Path, worksheet: str) -> None:
    """Refuse a workbook with a stray cell on any sheet that is loaded to read `worksheet`."""
    try:
        sheets = list(_sheets(content, worksheet))
    except Exception as error:  # zip, XML and xls parsers each fail in many ways
        raise DamagedWorkbook from error
    for name, filled in sheets:
        _check(filled, f"the sheet “{name}” of {path.name}")


def _too_empty(cells: int, filled: int) -> bool:
    return cells > max(limits.SPARSE_CELLS, limits.SPARSENESS * filled)


def _check(filled: Filled, place: str) -> None:
    from xlsxwriter.utility import xl_rowcol_to_cell  # slow to import

    height, width = filled.max(axis=0, initial=0).tolist()
    if _too_empty(height * width, len(filled)):
        in_use = [len(np.unique(numbers)) for numbers in filled.T]
        row, column = filled[(filled / in_use).max(axis=1).argmax()].tolist()
        raise UserError(
            f"Cell {xl_rowcol_to_cell(row - 1, column - 1)} in {place} lies far outside the table. "
            "Delete it, or move it next to the table, and save the file again."
        )


def _filled(rows: Iterable[Iterable[object]]) -> Filled:
    places = (
        (row, column)
        for row, cells in enumerate(rows, 1)
        for column, cell in enumerate(cells, 1)
        if cell
    )
    return np.fromiter(places, (np.int64, 2))


def _sheets(content: bytes, worksheet: str) -> Iterator[tuple[str, Filled]]:
    """The filled cells of each sheet that the reader would load: all of them, for xls and ods."""
    if content.startswith(_XLS_MARK):
        yield from _xls_sheets(content)
        return
    with ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            yield from _ods_sheets(archive.open("content.xml"))
            return
        parts = _xlsx_parts(archive)
        for name in [worksheet] if worksheet in parts else parts:
            yield name, _xlsx_cells(archive.open(parts[name]))


def _xls_sheets(content: bytes) -> Iterator[tuple[str, Filled]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content,
        logfile=io.StringIO(),
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    for sheet in book.sheets():
        yield sheet.name, _filled(map(sheet.row_types, range(sheet.nrows)))


def _ods_sheets(file: IO[bytes]) -> Iterator[tuple[str, Filled]]:
    """The filled cells of each ods sheet. A run of repeated cells counts as its last one."""
    places, row = [], 0
    for _, element in ElementTree.iterparse(file):
        if element.tag == f"{_TABLE}table-row":
            row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            column = 0
            for cell in element:
                column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if cell.get(_VALUE_TYPE):
                    places.append((row, column))
            element.clear()
        elif element.tag == f"{_TABLE}table":
            yield element.get(f"{_TABLE}name", ""), np.array(places, np.int64).reshape(-1, 2)
            places, row = [], 0


def _xlsx_parts(archive: ZipFile) -> dict[str, str]:
    """The file in the archive that holds each sheet."""
    files = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    book = ElementTree.fromstring(archive.read(files["xl/workbook.xml"]))
    links = ElementTree.fromstring(archive.read(files["xl/_rels/workbook.xml.rels"]))
    targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
    parts = {
        sheet.get("name", ""): str(PurePosixPath("/xl", targets[value].removeprefix("xl/")))[1:]
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and value in targets
    }
    return {name: files[part] for name, part in parts.items() if part in files}


def _xlsx_cells(file: IO[bytes]) -> Filled:
    """The filled cells of an xlsx sheet, found by a text search, as parsing XML is far slower."""
    from xlsxwriter.utility import xl_cell_to_rowcol

    found, rest = [np.zeros((0, 2), np.int32)], b""
    while chunk := file.read(_XML_CHUNK):
        rows, _, rest = (rest + chunk).rpartition(b"row>")
        tags = pl.Series([rows.decode("latin-1")]).str.extract_all(_XLSX_CELL)[0]
        cell = tags.str.extract(r"""\br=["'](\w+)""")
        letters = cell.str.strip_chars_end("0123456789")
        numbers = {name: xl_cell_to_rowcol(f"{name}1")[1] + 1 for name in letters.unique()}
        row = cell.str.slice(letters.str.len_bytes()).cast(pl.Int32)
        column = letters.replace_strict(numbers, return_dtype=pl.Int32)
        found.append(np.column_stack([row, column]).astype(np.int32))
    return np.concatenate(found)
