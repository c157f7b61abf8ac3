import pytest
from pytest import approx

from tests.models.hand import Hand
from tests.support import design_of
from tiapp.errors import UserError


@pytest.mark.parametrize("series", [["A > B > C > D > E"], ["C > D > E", "A > B > C"]])
@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ("BD", [5 / 6, 1 / 6]),
        ("DBD", [1 / 6, 5 / 6]),
        ("BCD", [1 / 2, 1 / 3, 1 / 6]),
        ("DC", [0, 1]),
        ("AC", [1, 0]),
        ("AD", [11 / 12, 1 / 12]),  # D wins half the time that BD, one of six pairs, is drawn
        ("BE", [1, 0]),
        ("ABC", [2 / 3, 1 / 3, 0]),
    ],
)
def test_choices_worked_on_paper(series, board, expected):
    agent = Hand("binary-sampling", series)
    assert agent.chances(board) == approx(expected)
    assert agent.shares(board) == approx(expected, abs=0.04)


def test_every_way_of_choosing_is_explained():
    agent = Hand("binary-sampling")
    assert {agent.explained("BD").act for _ in range(60)} == {
        "That pair was trained, so it took B.",
        "That pair was trained, so it wanted C, which is not there and led it on to B.",
        "That pair was never trained, and by chance it took B.",
        "That pair was never trained, and by chance it took D.",
    }


@pytest.mark.parametrize(
    "series", [["A > B", "C > D"], ["A > B > C > A"], ["A > B > C", "A > C"], ["X > A > B > C > A"]]
)
def test_only_one_unbranched_series_is_covered(series):
    with pytest.raises(UserError, match="one unbranched series"):
        design_of({"trials": 1}, series=series, model={"name": "binary-sampling"})
