"""The CA3 model as users meet it: any design, any size, faults, words and views."""

import copy
from functools import cache

import numpy as np
import pytest

import tiapp
from tests.support import design_of
from tiapp.charts import Heat
from tiapp.design import load_design
from tiapp.errors import UserError
from tiapp.models import get_model
from tiapp.models.ca3.views import (
    activity_and_weights,
    before_and_after,
    context_length,
    decoder,
)

MODEL = get_model("ca3")
PROBES = {"sets": "pairs", "trials": 10, "feedback": "none"}


def ca3(*phases, series="A > B > C > D > E", interventions=(), **values):
    model = {"name": "ca3", **values}
    return design_of(*phases, series=series, model=model, interventions=interventions)


def goal_cued(*phases, **values):
    return ca3(*phases, **load_design("wu2001-guided").model.values | values)


@cache
def session():
    return tiapp.inspect(goal_cued({"trials": 120}, PROBES))


@pytest.mark.parametrize(
    "values",
    [
        {"neurons": 512},
        {"neurons": 4096},
        {"activity": 0.03},
        {"activity": 0.2},
        {"connectivity": 0.04},
        {"neurons": 1024, "connectivity": 0.5},
    ],
)
def test_size_and_activity_change_without_retuning(values):
    results = tiapp.run(ca3({"trials": 60}, PROBES, **values))
    assert results.agents["fault"].isna().all()
    activity = results.trials["training_activity"][40:].mean()
    assert activity == pytest.approx(values.get("activity", 0.07), rel=0.2)


@pytest.mark.parametrize(("inhibition", "word"), [(5.0, "silent"), (0.1, "saturated")])
def test_a_dead_or_saturated_network_stops_and_says_so(inhibition, word):
    change = {"after_trial": 3, "set": {"test_inhibition": inhibition}}
    results = tiapp.run(goal_cued({"trials": 10}, interventions=[change]))
    assert word in results.agents["fault"][0]
    assert len(results.trials) == 3


@pytest.mark.parametrize(
    ("values", "series", "message"),
    [
        ({}, " > ".join(f"i{k}" for k in range(33)), "room for 32"),
        ({"neurons": 100_000, "connectivity": 1.0}, "A > B", "GB of memory"),
        ({"neurons": 512, "scale_codes": False}, "A > B", "would drive 40"),
        ({"connectivity": 0.002}, "A > B", "too few"),
    ],
)
def test_what_cannot_work_is_refused(values, series, message):
    with pytest.raises(UserError, match=message):
        ca3({"trials": 1}, series=series, **values)


@pytest.mark.parametrize(("items", "neurons"), [(32, 2048), (64, 4096)])
def test_the_longest_series_that_fits_runs(items, neurons):
    series = " > ".join(f"i{k}" for k in range(items))
    assert len(tiapp.run(ca3({"trials": 20}, series=series, neurons=neurons)).trials) == 20


@pytest.mark.parametrize("decoder", ["training-states", "input-codes"])
def test_circles_triads_and_forced_choices_run(decoder):
    phases = (
        {"trials": 12, "forced": "each"},
        {"sets": "triads", "trials": 4, "feedback": "reward-all"},
        {"sets": "pseudo-triads", "trials": 6},
    )
    steps = tiapp.inspect(goal_cued(*phases, series="A > B > C > A", decoder=decoder))
    for trial in (1, 14, 22):
        moment = steps.frame(trial).moment
        evidence = moment.after.evidence[list(moment.board)]
        assert evidence[moment.intended] == evidence.max()
        assert MODEL.explain(moment).act
        assert all(view.draw(moment) for view in MODEL.views)
    assert steps.length == 22


def test_a_used_state_starts_afresh():
    design = ca3({"trials": 12}, PROBES)
    cohort = tiapp.run(design, agents=2, jobs=1).trials.query("agent == 2")
    alone = tiapp.inspect(design, agents=2, agent=2)
    alone.extend_to(22)
    np.testing.assert_array_equal(cohort["decoding_strength"], alone.history.reports[:, 0])


def test_a_probe_changes_no_memory():
    moment = session().frame(125).moment
    for name in ("raw", "scale", "to_interneuron", "references", "last_taken"):
        np.testing.assert_array_equal(getattr(moment.before, name), getattr(moment.after, name))


def cosine(a, b):
    return a @ b / np.sqrt((a @ a) * (b @ b))


def mean_cosine(net, code):
    return np.mean([cosine(1.0 * (row > 0), 1.0 * code) for row in net.tested[net.read_from :]])


def test_strength_is_the_papers_normalised_difference_of_cosines():
    session().extend_to(130)
    for trial in range(121, 131):
        moment = session().frame(trial).moment
        net, (right, wrong) = moment.after, sorted(moment.board)
        if wrong - right == 1:
            codes = net.references[right, wrong], net.references[wrong, right]
        else:
            codes = net.references[right].sum(axis=0), net.references[wrong].sum(axis=0)
        a, b = (mean_cosine(net, code) for code in codes)
        names = [column.name for column in MODEL.columns]
        reported = dict(zip(names, session().history.reports[trial - 1], strict=True))
        assert reported["decoding_strength"] == pytest.approx((a - b) / max(a, b))
        assert reported["cosine_difference"] == pytest.approx(a - b)
        assert not reported["guessed"]


def test_the_input_code_decoder_uses_the_decisions_own_neurons():
    moment = tiapp.inspect(goal_cued({"trials": 80}, decoder="input-codes")).frame(80).moment
    for item in moment.board:
        code = np.zeros(2048)
        code[100 + 40 * item : 140 + 40 * item] = 1
        assert moment.after.evidence[item] == pytest.approx(mean_cosine(moment.after, code))
    assert np.nanmax(moment.after.evidence) > 0


def test_the_raster_labels_the_inputs_that_it_drives():
    moment = tiapp.inspect(goal_cued({"trials": 1, "forced": "wrong"}, dropout=0.0)).frame(1).moment
    raster, (better, worse) = MODEL.raster(moment), sorted(moment.names[k] for k in moment.board)
    driven = {
        period.label: [
            block.label
            for block in raster.blocks
            if (raster.firing[period.start : period.stop, block.start : block.stop] == 2).any()
        ]
        for period in raster.periods
    }
    driven.pop("Wait", None)
    assert driven == {
        f"Test {better}{worse}": [better, worse, "+"],
        "Decode": ["+"],
        f"Train {better}{worse}": [better, worse],
        f"Take {worse}": [f"take {worse}"],
        "−": ["−"],
    }
    assert raster.periods[-1].stop == len(raster.firing)
    steps = len(raster.firing)
    described = MODEL.describe_neuron(moment, raster.blocks[-1].start)
    assert "input code “−”" in described
    assert f"Driven on steps {steps - 2}–{steps}" in described
    assert "205 inputs" in described


def test_the_explanation_gives_the_trials_own_numbers():
    moment = session().frame(110).moment
    words = MODEL.explain(moment)
    assert f"so it chose {moment.name_at(moment.intended)}" in words.act
    assert all(f"{moment.after.evidence[item]:.3f}" in words.act for item in moment.board)
    assert f"take {moment.name_at(moment.position)} → {'−+'[moment.rewarded]}" in words.learn
    assert "probe" in MODEL.explain(session().frame(121).moment).learn


def test_training_lengthens_firing_and_before_means_before():
    before, after = before_and_after(session().frame(120).moment)
    assert context_length(before.firing) < 1.4 < 2 < context_length(after.firing)
    before, after = before_and_after(session().frame(0).moment)
    np.testing.assert_array_equal(before.firing, after.firing)


def test_views_leave_the_moment_as_it_was():
    moment = session().frame(120).moment
    kept = copy.deepcopy((vars(moment.before), vars(moment.after)))
    for view in MODEL.views:
        view.draw(moment)
    np.testing.assert_equal((vars(moment.before), vars(moment.after)), kept)


def test_the_decoder_view_shows_the_evidence_behind_the_choice():
    moment = session().frame(122).moment
    over_time, evidence, *matrices = decoder(moment)
    for line, bar in zip(over_time.traces, evidence.traces, strict=True):
        read = line.y[moment.after.read_from - 1 :]
        assert np.mean(read) == pytest.approx(bar.y[0])
        assert bar.y[0] == moment.after.evidence[bar.item]
    assert [type(matrix) for matrix in matrices] == [Heat, Heat]


def test_mean_weights_run_from_row_to_column():
    moment = tiapp.inspect(goal_cued({"trials": 40, "forced": "right"})).frame(40).moment
    _, histogram, heat = activity_and_weights(moment)
    assert sum(histogram.traces[0].y) == pytest.approx(100)
    a, take_a = heat.rows.index("A"), heat.rows.index("take A")
    assert heat.values[a, take_a] > 2 * heat.values[take_a, a]
