import pytest
from pytest import approx

from tests.models.hand import Hand
from tests.support import design_of
from tiapp.errors import UserError

SERIES = ["A > B", "C > D"]


@pytest.mark.parametrize(
    ("board", "first"), [("AB", 1), ("AC", 0.5), ("AD", 1), ("BC", 0), ("BD", 0.5), ("DC", 0)]
)
def test_big_beats_small(board, first):
    agent = Hand("labelling", SERIES)
    assert agent.chances(board) == [first, 1 - first]
    assert agent.shares(board)[0] == approx(first, abs=0.04)


def test_a_forced_choice_is_explained():
    told = Hand("labelling", SERIES).explained("BC", True, forced="B")
    assert told.attend == "B is “small” and C is “big”."
    assert told.act == "It took C. It was then made to take B instead."


@pytest.mark.parametrize(
    ("series", "sets", "message"),
    [(["A > B > C"], "pairs", "cannot label “B”"), (SERIES, "triads", "three items")],
)
def test_what_the_theory_does_not_cover_is_refused(series, sets, message):
    with pytest.raises(UserError, match=message):
        design_of({"trials": 1, "sets": sets}, series=series, model={"name": "labelling"})
