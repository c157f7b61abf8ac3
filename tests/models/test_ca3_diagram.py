from string import ascii_uppercase

import numpy as np
import pytest

from tests.support import design_of
from tiapp.charts.diagram_layout import Layout, Text
from tiapp.engine import Session
from tiapp.models import get_model
from tiapp.models.ca3.state import DRIVEN

MODEL = get_model("ca3")


def moment_of(trial, series="A > B > C", **values):
    phases = {"trials": 8}, {"trials": 2, "sets": "pairs", "feedback": "none"}
    design = design_of(*phases, series=series, model={"name": "ca3", "neurons": 512, **values})
    return Session(design).frame(trial).moment


def weights(net):
    """[source, target]"""
    dense = np.zeros((len(net.scale),) * 2)
    sources = np.repeat(np.arange(len(dense)), np.diff(net.first))
    dense[sources, net.target] = net.raw * net.scale[net.target]
    return dense


@pytest.mark.parametrize(
    ("decoder", "gain"), [("forecast", 1.0), ("training-states", 1.0), ("input-codes", 2.0)]
)
def test_the_inhibition_drawn_is_what_decided_each_spike(decoder, gain):
    values = {"decoder": decoder, "test_inhibition": gain, "mu": 1e-9, "adaptation": 0.5}
    moments = [moment_of(trial, **values) for trial in range(8, 0, -1)]
    moment = next(each for each in moments if gain == 1 or each.after.eased_gain < gain)
    net, diagram, raster = moment.after, MODEL.network_diagram(moment), MODEL.raster(moment)
    assert (diagram.firing == raster.firing[:, diagram.neurons]).all()
    assert len(diagram.captions) == len(raster.firing)
    tests = [net.tested]
    if net.by_forecast:
        first, second = net.imagined[np.argsort(moment.board)]
        tests = [first, second[net.steps :]]
    before = np.vstack([record[:-1] for record in (*tests, net.trained)]) > 0
    rest = np.full(len(before), net.k_rest)
    rest[: -3 * net.steps] *= 1 if net.by_forecast else net.eased_gain
    margin = before @ weights(net) - (rest + diagram.inhibition.sum(axis=1))[:, None]
    decided = (raster.firing != DRIVEN) & (abs(margin) > 1e-4)
    assert ((margin > 0) == (raster.firing > 0))[decided].all()
    driven = (raster.firing == DRIVEN).any(axis=1)
    assert ((diagram.inhibition[:, 0] > 0) == driven).all()


def test_the_synapses_drawn_are_the_largest_changes_between_the_cells_drawn():
    moment = moment_of(8)
    diagram = MODEL.network_diagram(moment)
    drawn = np.ix_(diagram.neurons, diagram.neurons)
    changes = (weights(moment.after) - weights(moment.before))[drawn]
    for each in diagram.synapses:
        assert each.change == pytest.approx(changes[each.source, each.target], abs=1e-6)
        assert diagram.firing[each.step, each.target] and each.step >= diagram.periods[-3].start
    largest = [*np.sort(changes.max(axis=0))[::-1][:10], *np.sort(changes.min(axis=0))[:10]]
    assert [each.change for each in diagram.synapses] == pytest.approx(largest, abs=1e-6)


def test_a_probe_and_a_network_that_cannot_learn_change_no_synapse():
    probe = moment_of(9)
    assert probe.rewarded is None and not MODEL.network_diagram(probe).synapses
    assert not MODEL.network_diagram(moment_of(8, mu=0.0)).synapses


def test_each_imagined_decision_ends_with_its_forecast():
    moment = moment_of(8)
    diagram = MODEL.network_diagram(moment)
    for item, period in zip(sorted(moment.board), diagram.periods[1:], strict=False):
        last, name = diagram.at(period.stop - 1), moment.names[item]
        assert last.title == f"Step {period.stop} of 18: Imagine {name}"
        assert f"taking {name}" in last.caption
        assert f"{moment.after.evidence[item]:+.3f}".replace("-", "−") in last.caption


def test_a_long_series_is_a_stated_sample_that_has_the_board():
    moment = moment_of(8, " > ".join(ascii_uppercase), neurons=4096)
    diagram = MODEL.network_diagram(moment)
    assert f"{len(diagram.neurons)} of 4,096 neurons, with 7 of 26 items" in diagram.note
    layout = Layout(diagram, 40, 20)
    texts = {shape.text for shape in layout.shapes if isinstance(shape, Text)}
    names = [moment.names[item] for item in moment.board]
    assert {*names, *(f"take {name}" for name in names), "+", "−"} <= texts
    assert len(np.unique(layout.centres, axis=0)) == len(diagram.neurons)
    assert ((layout.centres > 0) & (layout.centres < (40, 20))).all()


@pytest.mark.parametrize("trial", [0, 8])
def test_a_saved_diagram_has_its_title_names_and_key(trial, tmp_path):
    diagram = MODEL.network_diagram(moment_of(trial, "$a$ > B"))
    diagram.save(path := tmp_path / "network.svg")
    for text in (diagram.title, "take $a$", "Feedback interneuron", "Strengthened"):
        assert f">{text}<" in path.read_text(encoding="utf-8")
    assert sum(diagram.table()["fired"]) == np.count_nonzero(diagram.firing[-1])
