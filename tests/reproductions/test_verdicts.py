import numpy as np
import pytest
from pytest import approx

from tiapp.reproductions.report import cells
from tiapp.reproductions.verdicts import (
    Figure,
    by_claim,
    by_counts,
    by_means,
    by_picking,
    by_print,
    median,
)


@pytest.mark.parametrize(("hits", "verdict"), [(190, "agrees"), (240, "agrees"), (270, "differs")])
def test_counts_allow_for_the_papers_own_sampling_error(hits, verdict):
    row = by_counts("", "", np.arange(1000) < hits, 56, 288)
    assert (row.published, row.ours.value) == approx((19.44, hits / 10), abs=0.01)
    assert row.verdict == verdict


@pytest.mark.parametrize(
    ("values", "published", "sem", "verdict"),
    [
        ([80, 100] * 15, 96, 3, "agrees"),  # t = 1.7
        ([80, 100] * 15, 96, 1, "differs"),  # t = 2.8
        ([100] * 30, 100, 0, "agrees"),
        ([90] * 30, 100, 0, "differs"),
    ],
)
def test_means_use_both_standard_errors(values, published, sem, verdict):
    assert by_means("", "", values, published, sem, 30).verdict == verdict


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [(Figure(83.3), "agrees"), (Figure(83.6), "differs"), (Figure(86, 83.4, 88, 9), "agrees")],
)
def test_a_printed_figure_is_allowed_its_rounding(ours, verdict):
    assert by_print("", "", ours, 83).verdict == verdict


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(51, 60, "agrees"), (45, 60, "unclear"), (40, 49, "differs"), (50, 50, "differs")],
)
def test_a_claim_is_judged_by_the_whole_interval(low, high, verdict):
    row = by_claim("", "", Figure(low, low, high, 9), "most", above=50)
    assert (row.claim, row.verdict) == ("most (over 50%)", verdict)


def test_a_picked_run_never_counts_as_agreement():
    verdicts = [by_picking("", "", shown, [True], "").verdict for shown in (True, False)]
    assert verdicts == ["picked", "differs"]


def test_the_medians_interval_is_the_textbook_one():
    assert median(range(100, 0, -1), "trials") == Figure(50.5, 40, 61, 100, "trials")


def test_a_row_in_words():
    row = by_claim("Gap", "DE", Figure(-0.1234, -0.2, -0.0001, 1200, "latency"), "less", below=0)
    assert cells(row)[2:] == ("less (under 0)", "−0.123", "−0.200 to 0.000", "1,200", "agrees")
