"""What CA3 draws and says when it chooses by forecast."""

import copy
from dataclasses import replace
from functools import cache
from string import ascii_uppercase

import numpy as np
import pytest

import tiapp
from tests.models.test_ca3 import MODEL, PROBES, ca3
from tiapp.models.ca3.state import DRIVEN
from tiapp.models.ca3.state_map import map_of_states
from tiapp.models.ca3.views import decoder

BOTH_WAYS = {"trials": 400, "forced": "each", "run": 2}


@cache
def session():
    larger = [{"sets": sets, "trials": 2} for sets in ("triads", "pseudo-triads")]
    return tiapp.inspect(ca3(BOTH_WAYS, PROBES, *larger))


def moment_at(trial):
    return session().frame(trial).moment


def test_the_raster_shows_the_board_each_imagined_decision_and_then_training():
    design = ca3({"trials": 1, "forced": "wrong", "sets": [["A", "B"]]}, dropout=0.0)
    moment = tiapp.inspect(design).frame(1).moment
    raster = MODEL.raster(moment)
    driven = {
        period.label: [
            block.label
            for block in raster.blocks
            if (raster.firing[period.start : period.stop, block.start : block.stop] == DRIVEN).any()
        ]
        for period in raster.periods
    }
    assert list(driven.items()) == [
        ("See AB", ["A", "B"]),
        ("Imagine A", ["take A"]),
        ("Imagine B", ["take B"]),
        ("Train AB", ["A", "B"]),
        ("Take B", ["take B"]),
        ("−", ["−"]),
    ]
    take_b = next(block for block in raster.blocks if block.label == "take B")
    assert "Driven on steps 7–9, 13–15" in MODEL.describe_neuron(moment, take_b.start)
    before_learning = MODEL.raster(replace(moment, rewarded=None))
    np.testing.assert_array_equal(before_learning.firing, raster.firing[:9])


@pytest.mark.parametrize(("trial", "count"), [(399, 2), (405, 2), (411, 3), (413, 2)])
def test_each_different_future_ends_in_the_forecast_that_was_used(trial, count):
    moment = moment_at(trial)
    *futures, bars = decoder(moment)
    imagined = [p.label for p in MODEL.raster(moment).periods if p.label.startswith("Imagine")]
    assert [future.title.split(":")[0] for future in futures] == imagined
    assert len(futures) == count
    for future, bar in zip(futures, bars.traces, strict=True):
        plus, minus = (trace.y[-1] for trace in future.traces)
        expected = moment.after.expectations[moment.board.index(bar.item)]
        assert [plus, minus] == pytest.approx(expected, rel=1e-4)
        assert bar.y[0] == pytest.approx((plus - minus) / (plus + minus), abs=1e-4)
        assert future.y_range == futures[0].y_range
        np.testing.assert_array_equal(future.traces[0].y[:3], futures[0].traces[0].y[:3])


def test_the_words_give_the_forecasts_and_say_when_noise_overturned_them():
    noisy, seen = tiapp.inspect(ca3({"trials": 20}, noise=0.5)), set()
    for trial in range(1, 21):
        moment = noisy.frame(trial).moment
        words, forecasts = MODEL.explain(moment), moment.after.evidence[list(moment.board)]
        for position, forecast in enumerate(forecasts):
            assert f"{forecast:+z.3f}"[:4].replace("-", "−") in words.attend
            assert f"for {moment.name_at(position)}" in words.attend
        seen.add(overturned := forecasts[moment.intended] < forecasts.max())
        assert ("noise overturned" in words.act) == overturned
        assert words.act.startswith(f"{moment.name_at(forecasts.argmax())} had the best")
        assert f"chose {moment.name_at(moment.intended)}" in words.act
        assert f"{moment.after.shares[moment.intended]:.0%}" in words.act
    assert seen == {True, False}


def heights_apart(layout):
    rewarded, unrewarded, _ = layout.traces
    return np.mean(rewarded.y - unrewarded.y)


def test_learning_moves_a_pairs_states_apart_and_nothing_else_does():
    layout, overlap = map_of_states(moment_at(400))
    assert overlap.categories == ["AB", "BC", "CD", "DE"]
    assert heights_apart(layout) > 0.05
    assert layout.traces[0].x[0] < 1.5 and layout.traces[0].x[-1] > 2.5

    frozen = tiapp.inspect(ca3(BOTH_WAYS | {"trials": 8}, mu=0.0, adaptation=0.0))
    layout, unchanged = map_of_states(frozen.frame(8).moment)
    assert abs(heights_apart(layout)) < 0.03
    assert layout.traces[0].x == pytest.approx(2, abs=0.5)
    for trace in unchanged.traces:
        np.testing.assert_array_equal(trace.y, overlap.traces[0].y)


def test_the_map_holds_still():
    def points(trial):
        links = map_of_states(moment_at(trial))[0].traces[2]
        return np.c_[links.x, links.y][np.isfinite(links.y)]

    assert (np.abs(points(400) - points(399)).mean(axis=0) < [0.3, 0.05]).all()
    np.testing.assert_array_equal(points(400), points(405))  # probes teach it nothing


@pytest.mark.parametrize(
    ("series", "trial", "pairs"),
    [("ABCDE", 0, 0), ("ABCDE", 1, 1), ("ABCA", 3, 3), (ascii_uppercase, 25, 25)],
)
def test_the_map_has_two_points_for_each_trained_pair(series, trial, pairs):
    moment = tiapp.inspect(ca3({"trials": 25}, series=" > ".join(series))).frame(trial).moment
    layout = map_of_states(moment)[0]
    x, y = (np.r_[getattr(layout.traces[0], k), getattr(layout.traces[1], k)] for k in "xy")
    assert len(x) == 2 * pairs
    assert ((x >= 0) & (x <= len(moment.names) - 1) & (np.abs(y) <= layout.y_range[1])).all()


def test_the_pages_leave_the_moment_as_it_was():
    moment = moment_at(400)
    kept = copy.deepcopy((vars(moment.before), vars(moment.after)))
    for view in MODEL.views:
        view.draw(moment)
    np.testing.assert_equal((vars(moment.before), vars(moment.after)), kept)
