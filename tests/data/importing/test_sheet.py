import pytest
import xlsxwriter

from tiapp import limits
from tiapp.data.importing import Recipe, import_file, read_sheet
from tiapp.errors import UserError

CLEAN = "id,left,right,correct,rt\n007,1,2,1,1250.5\n007,3,2,0,0.25\n"
SAVED_AS = {
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "title": "Monkey study,,,,\nRoom:,4,,,\n\n" + CLEAN + ",,,,\n",
    "comment": "# Exported on Monday, by hand, from box 2, room 4, rig 1\n" + CLEAN,
    "padded": CLEAN.replace(",", " , "),
    "floats": "id,left,right,correct,rt\n007,1.0,2,1.0,1250.5\n007,3,2.0,FALSE,0.25\n",
    "thousands": CLEAN.replace("1250.5", '"1,250.5"'),
    "full width": CLEAN.replace("1250", "１２５０").replace(",3,2,", ",3,２,"),
    "R": '"id" "left" "right" "correct" "rt"\n"1" "007" 1 2 TRUE 1250.5\n"2" "007" 3 2 F 0.25\n',
    "index": ",id,left,right,correct,rt\n0,007,1,2,1,1250.5\n1,007,3,2,0,0.25\n",
    "notes": 'id,left,right,correct,rt,note\n007,1,2,1,1250.5,"two\nlines, too"\n007,3,2,0,0.25\n',
    "inches": 'id,left,right,correct,rt,note\n007,1,2,1,1250.5,15" screen\n007,3,2,0,0.25,\n',
}
EXPECTED = [["007", "1", 1250.5], ["007", "3", 0.25]]


def essentials(path):
    table = import_file(path, Recipe()).trials.table
    return table[["agent", "choice", "latency"]].to_numpy().tolist()


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it(tmp_path, form):
    (tmp_path / "lab.csv").write_bytes(SAVED_AS[form].encode())
    assert essentials(tmp_path / "lab.csv") == EXPECTED


def test_a_workbook_with_a_title_numbers_and_other_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "lab.xlsx") as book:
        book.add_worksheet("Notes").write_row(0, 0, ["Run by", "the night shift"])
        book.add_worksheet("Blank")
        sheet = book.add_worksheet("Data")
        sheet.write(1, 0, "Monkey study")
        sheet.write_row(3, 0, CLEAN.split()[0].split(","))
        sheet.write_row(4, 0, ["007", 1, 2, True, 1250.5])
        sheet.write_row(5, 0, ["007", 3, 2, False, 0.25])
    assert essentials(tmp_path / "lab.xlsx") == EXPECTED
    assert read_sheet(tmp_path / "lab.xlsx").first_row == 5
    assert read_sheet(tmp_path / "lab.xlsx", "Notes").columns == ["Run by", "the night shift"]
    with pytest.raises(UserError, match="Did you mean “Data”"):
        read_sheet(tmp_path / "lab.xlsx", "data")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("lab.csv", b"", "holds no table"),
        ("lab.csv", b"id,pair,choice\n", "no trials"),
        ("lab.csv", b"1,1|2,1\n1,2|3,2\n", "Add a header"),
        ("lab.csv", CLEAN.encode("utf-16"), "not UTF-8"),
        ("lab.csv", b'id,pair,choice\n1,AB,A\n1,"AB,A\n1,AB,B\n', "quotation mark"),
        ("lab.xlsx", b"PK\x03\x04 cut short", "cannot be read as a workbook"),
    ],
)
def test_a_broken_file_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        import_file(tmp_path / name, Recipe())


@pytest.mark.parametrize("name", ["lab.csv", "lab.xlsx"])
def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "IMPORT_BYTES", 10)
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(UserError, match="larger than the limit"):
        read_sheet(tmp_path / name)
