import pytest

import tiapp
from tiapp.design import with_settings
from tiapp.reproductions import wu
from tiapp.reproductions.cohorts import preset


def trials_of(design):
    """The apparatus is the same for any model, so a quick one stands in for the network."""
    return tiapp.run(with_settings(design, model="one-tier"), agents=20).trials


def test_reversing_keeps_the_boards_in_order_and_swaps_the_answers():
    usual = preset("wu2001")
    first = f"agent == 1 and phase == '{usual.phases[0].name}'"
    before, after = (trials_of(d).query(first) for d in (usual, wu.rewards_reversed(usual)))
    assert before["item_1"].tolist() == after["item_2"].tolist()
    assert (after["rewarded"] == (after["choice"] == after["item_1"])).all()


def test_an_unrewarding_regime_gives_no_hint_of_the_answer():
    trials = trials_of(wu.unrewarding(preset("wu2001"))).query("phase != 'test'")
    assert trials.groupby("correct")["rewarded"].mean().tolist() == pytest.approx(
        [0.5] * 2, abs=0.04
    )
    assert not trials["correction"].any()


def test_a_few_networks_give_every_figure_and_follow_the_rewards(monkeypatch):
    for count in ("NETWORKS", "_FEW", "_WATCHED_NETWORKS"):
        monkeypatch.setattr(wu, count, 2)
    report = tiapp.reproduce("wu2001", seed=11)
    table = report.table.set_index(["measure", "variant"])["ours"]
    assert table.notna().all()
    assert table["Rewards reversed", "By forecast"] < 50 < table["Usual rewards", "By forecast"]
    assert table["Steps in a row that a neuron fires", "After less before"] > 0
    assert report.html().count("<svg") == 6
