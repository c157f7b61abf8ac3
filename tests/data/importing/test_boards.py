import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tiapp.data.importing.boards.parsing import split_board, tidy
from tiapp.errors import UserError

quick = settings(max_examples=300, derandomize=True, deadline=None, database=None)
MARKS = ["|", " | ", ">", " > ", "-", "–", "/", ",", ", ", ";", " ", "_", ":", " vs ", " v. "]


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("5|6", "5 6"),
        ("D>E", "D E"),
        ("B-D", "B D"),
        ("BD", "B D"),
        ("bcd", "b c d"),
        ("53", "5 3"),
        ("A+B-", "A B"),
        ("A+ B-", "A B"),
        ("['A', 'B', 'C']", "A B C"),
        ("(9, 10)", "9 10"),
        ("2v4", "2 4"),
        ("blue-green|red", "blue-green red"),
        ("紅藍", "紅 藍"),
        ("910", ""),
        ("A|B|C|D", ""),
        ("A|", ""),
        ("start", ""),
        ("", ""),
    ],
)
def test_a_board_in_one_cell(cell, names):
    assert split_board(cell) == tuple(names.split())


def test_known_names_may_hold_marks_or_run_together():
    assert split_board("<b>x</b>>=1+1", ("=1+1", "<b>x</b>")) == ("<b>x</b>", "=1+1")
    assert split_board("910", ("1", "9", "10")) == ("9", "10")


@quick
@given(
    st.lists(st.text("ABCxyz0189紅é", min_size=1, max_size=6), min_size=2, max_size=3),
    st.sampled_from(MARKS),
)
def test_names_joined_by_any_mark_come_back(names, mark):
    assert split_board(mark.join(names)) == tuple(names)


@quick
@given(st.text(max_size=40) | st.text("AB1 |>-+,([')]", max_size=12), st.booleans())
def test_any_text_gives_a_board_made_of_it_or_none(cell, known):
    names = split_board(cell, ("A", "B", "(") * known)
    assert len(names) in (0, 2, 3)
    assert all(name and name in tidy(cell) for name in names)


def test_any_column_of_boards_is_imported_or_refused_with_every_row_accounted_for(imported):
    cells = st.sampled_from(["A|B", "B|C", "AB", "1", "NA", "A"]) | st.text(
        "AB12|>< -\0", max_size=5
    )

    @settings(quick, max_examples=150)
    @given(st.lists(st.tuples(cells, cells, st.sampled_from("01 x")), min_size=1, max_size=6))
    def check(rows):
        for columns in (
            {"set": "a", "choice": "b", "correct": "c"},
            {"item_1": "a", "item_2": "b", "correct": "c"},
        ):
            try:
                result = imported("a,b,c", *map(",".join, rows), columns=columns)
            except UserError:
                continue
            lost = sum(len(group.rows) for group in result.left_out)
            assert len(result.trials.table) + lost == len(rows)

    check()
