"""A far cell is named before any reader asks for the memory to reach it."""

from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter
from xlsxwriter.utility import xl_cell_to_rowcol

from tiapp.data.importing import read_sheet
from tiapp.data.importing.files import stray_cells
from tiapp.errors import UserError

HERE = Path(__file__).parent
ROWS = [["id", "pair", "choice"], *[["s1", "AB", "A"]] * 40]


def write_xlsx(path, cell):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Lab")
        for index, row in enumerate(ROWS):
            sheet.write_row(index, 0, row)
        sheet.write(cell, "x")
        sheet.write_blank("XFD1048575", None, book.add_format({"bold": True}))


def write_ods(path, cell):
    def row(cells, gap=0):
        filled = (
            '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        )
        blank = f'<table:table-cell table:number-columns-repeated="{gap}"/>' if gap else ""
        return f"<table:table-row>{blank}{''.join(map(filled.format, cells))}</table:table-row>"

    def blank_rows(count):
        cells = '<table:table-cell table:number-columns-repeated="1024"/>'
        return f'<table:table-row table:number-rows-repeated="{count}">{cells}</table:table-row>'

    down, across = xl_cell_to_rowcol(cell)
    body = "".join(map(row, ROWS)) + blank_rows(down - len(ROWS)) + row("x", across)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Lab">{body}{blank_rows(900_000)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def write_csv(path, cell):
    down, across = xl_cell_to_rowcol(cell)
    rows = [*ROWS, *[[]] * (down - len(ROWS)), [""] * across + ["x"]]
    width = max(3, across + 1)
    path.write_text("".join(",".join(row + [""] * (width - len(row))) + "\n" for row in rows))


WRITERS = {"xlsx": write_xlsx, "ods": write_ods, "csv": write_csv}


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("cell", ["A100000", "XFD43", "GS2000"])
def test_a_far_cell_is_named(tmp_path, kind, cell):
    WRITERS[kind](path := tmp_path / f"lab.{kind}", cell)
    with pytest.raises(UserError, match=f"Cell {cell} in .*lab.{kind} lies far outside"):
        read_sheet(path)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_near_cell_and_far_blanks_are_read(tmp_path, kind):
    WRITERS[kind](path := tmp_path / f"lab.{kind}", "E50")
    sheet = read_sheet(path)
    assert sheet.columns[:3] == ROWS[0]
    assert sheet.cells["pair"].drop_nulls().to_list() == ["AB"] * 40


def test_blank_lines_after_a_table_are_no_stray(tmp_path):
    (tmp_path / "lab.csv").write_text("id,pair,choice\n1,AB,A\n" + ",,\n" * 100_000)
    assert read_sheet(tmp_path / "lab.csv").cells.row(0) == ("1", "AB", "A")


def test_an_old_workbook_is_checked_on_every_sheet():
    assert read_sheet(HERE / "plain.xls").cells.rows() == [("1", "AB", "A")]
    with pytest.raises(UserError, match="Cell IV65536 in the sheet “Notes”"):
        read_sheet(HERE / "stray.xls")


def test_a_stray_on_another_sheet_matters_only_if_that_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(stray_cells, "_XML_CHUNK", 50)
    book = openpyxl.Workbook()
    for row in ROWS[:3]:
        book.active.append(row)
    book.create_sheet("Notes")["GS2000"] = 1
    book.save(tmp_path / "lab.xlsx")
    assert len(read_sheet(tmp_path / "lab.xlsx", "Sheet")) == 2
    with pytest.raises(UserError, match="Cell GS2000 in the sheet “Notes”"):
        read_sheet(tmp_path / "lab.xlsx")
