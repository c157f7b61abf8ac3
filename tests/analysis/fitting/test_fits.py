"""Fitting: likelihoods worked by hand, the search against a grid, and recovery by simulation."""

import math
import re
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tiapp
from tests.support import design_of
from tiapp import Parameter, Subject, UserError, models
from tiapp.analysis import fitting
from tiapp.cli import main
from tiapp.data.importing import read_trials
from tiapp.engine import Cancelled

PAIRS = {"sets": "pairs", "trials": 100, "feedback": "none"}
NO_HABITS = {"side_bias": 0, "lapse": 0, "perseveration": 0}


def simulated(name, agents=1, phases=({"trials": 200}, PAIRS), **values):
    return tiapp.run(design_of(*phases, model={"name": name, **values}), agents=agents).trials


def by_hand(trials, alpha, beta):
    """Q-learning's log likelihood, from its help page."""
    value, total = dict.fromkeys("ABCDE", 0.0), 0.0
    for row in trials.itertuples():
        other = row.item_2 if row.choice == row.item_1 else row.item_1
        if not row.forced:
            total -= math.log(1 + math.exp(beta * (value[other] - value[row.choice])))
        if not pd.isna(row.rewarded):
            winner, loser = (row.choice, other) if row.rewarded else (other, row.choice)
            value[winner] += alpha * (1 - value[winner])
            value[loser] -= alpha * value[loser]
    return total


def test_the_fit_is_the_highest_likelihood_with_probes_and_forced_trials():
    phases = {"trials": 20, "forced": "each"}, {"trials": 60, "reward_right": 0.8}, PAIRS
    trials = simulated("q-learning", phases=phases, alpha=0.1, beta=4.0)
    fits = tiapp.fit(trials, ["q-learning"], set=NO_HABITS)
    [row] = fits.fits.itertuples()
    assert row.log_likelihood == approx(by_hand(trials, row.alpha, row.beta))
    grid = [by_hand(trials, a, b) for a in np.geomspace(0.01, 1, 8) for b in (1, 2, 3, 4, 6, 10)]
    assert row.log_likelihood >= max(grid)
    assert (row.trials, row.chance_log_likelihood) == (160, approx(160 * math.log(0.5)))
    assert row.aic == approx(4 - 2 * row.log_likelihood)
    assert row.bic == approx(2 * math.log(160) - 2 * row.log_likelihood)
    assert np.log(fits.predictions.p_choice).sum() == approx(row.log_likelihood)
    assert "20 forced trials" in fits.notes[1]


def test_a_guesser_is_given_to_chance_and_a_learner_is_not():
    guessers, learners = (tiapp.fit(simulated("rl-elo", 6, alpha=a), "rl-elo") for a in (0.0, 0.3))
    assert guessers.comparison.set_index("model").best_by_bic["chance"] == 6
    assert guessers.fits.best.sum() == 0 and learners.fits.best.sum() == 6


def test_chance_counts_different_items():
    phases = [{"sets": sets, "trials": 10} for sets in ("triads", "pseudo-triads")]
    [row] = tiapp.fit(
        simulated("rl-elo", phases=phases), ["rl-elo"], set=NO_HABITS
    ).fits.itertuples()
    assert row.chance_log_likelihood == approx(-10 * math.log(6))
    assert row.log_likelihood == approx(row.chance_log_likelihood)


def test_parameters_and_models_are_recovered():
    design = design_of({"trials": 400}, PAIRS | {"trials": 200}, model={"name": "rl-elo"})
    trials = tiapp.run(design, sweep={"alpha": [0.02, 0.04, 0.08, 0.16, 0.32]}).trials
    found = tiapp.recover(trials, ["q-learning", "rl-elo"], subjects=12, set=NO_HABITS)
    assert found.parameters.set_index("model").rank_correlation["rl-elo"] > 0.8
    assert 0.02 < found.samples.query("model == 'rl-elo'").true.median() < 0.2
    assert found.confusion.query("true_model == best_model").share.min() > 0.8
    assert [chart.title for chart in found.charts()][:2] == [
        "Models recovered",
        "Q-learning: Learning rate α",
    ]


def test_rl_elo_holds_beta_because_only_its_product_with_alpha_matters():
    trials = simulated("rl-elo")
    one, four = (
        tiapp.fit(trials, ["rl-elo"], set=NO_HABITS | {"beta": b}).fits.iloc[0] for b in (1, 4)
    )
    assert one.log_likelihood == approx(four.log_likelihood)
    assert one.alpha == approx(4 * four.alpha, rel=1e-2) and one.free_parameters == 1


def test_an_all_or_none_model_gets_a_lapse_rate_and_simulated_histories():
    trials = simulated("two-tier", phases=[{"trials": 120}])
    fits = tiapp.fit(trials, ["two-tier", "rl-elo"])
    own, rival = fits.fits.itertuples()
    assert (own.method, rival.method) == ("particle filter", "exact")
    assert own.best == 1 and own.lapse < 0.01 and own.log_likelihood > -12
    chances = fits.predictions.query("model == 'two-tier'").p_choice
    assert np.log(chances).sum() == approx(own.log_likelihood)


class Mostly(Subject):
    parameters = (Parameter("left", 0.5, "The chance of going left.", fit=(0.01, 0.99)),)

    def chances(self, board):
        return [self.left, 1 - self.left]


class Silent(Subject):
    def choose(self, board):
        return board[0]


@pytest.fixture
def own_models(monkeypatch):
    monkeypatch.setattr(models, "_added", {})
    tiapp.add_model(Mostly), tiapp.add_model(Silent)


def test_a_users_model_is_fitted_or_told_what_it_lacks(own_models):
    trials = simulated("mostly", phases=[{"trials": 30}], left=0.8)
    lefts = ((trials.choice == trials.item_1) == (trials.position_1 == 1)).mean()
    held = NO_HABITS | {"decoder": "input-codes"}
    fits = tiapp.fit(trials, ["mostly", "silent", "ca3"], set=held)
    assert fits.values(1, "mostly") == {"left": approx(lefts, abs=5e-3), **NO_HABITS}
    assert re.search("Give it a `chances`.* ca3 was not fitted", " ".join(fits.notes))
    assert "mostly" in fitting.fittable_models() and "silent" not in fitting.fittable_models()


def test_unknown_positions_do_not_give_the_answer_away(own_models):
    trials = simulated("rl-elo", phases=[{"trials": 80}], alpha=5.0)
    assert trials.correct.mean() > 0.8
    unplaced = trials.assign(position_1=pd.NA, position_2=pd.NA)
    assert tiapp.fit(unplaced, ["mostly"], set=NO_HABITS).fits.left[0] == approx(0.5, abs=0.17)


@pytest.mark.parametrize(
    ("names", "settings", "message"),
    [
        (["ca3"], {"decoder": "training-states"}, "ca3 was not fitted.*decoder=forecast"),
        (["labelling"], {}, "labelling was not fitted"),
        (["rl-elu"], {}, "Did you mean “rl-elo”"),
        (["rl-elo"], {"bet": 1}, "Did you mean “beta”"),
        (["rl-elo"], {"rl-elo.beta": -1}, "must be from 0"),
    ],
)
def test_a_mistake_is_named(names, settings, message):
    with pytest.raises(UserError, match=message):
        tiapp.fit(simulated("rl-elo"), names, set=settings)


def test_results_come_model_by_model_and_cancelling_keeps_those_that_had_finished():
    trials, cancel = read_trials(simulated("rl-elo", 30)), threading.Event()
    names = ["rl-elo", "q-learning"]
    fits = fitting.fit(trials, names, jobs=1, on_model=lambda _: cancel.set(), cancel=cancel)
    assert not fits.complete and fits.models == ["rl-elo"] and len(fits.fits) == 30
    nothing = fitting.fit(trials, ["rl-elo"], cancel=cancel)
    assert not nothing.complete and nothing.fits.empty and nothing.charts() == []
    assert nothing.comparison.empty and nothing.headline == "No model was fitted."
    with pytest.raises(Cancelled):
        fitting.recover(trials, ["rl-elo"], cancel=cancel)


def test_charts_set_the_fitted_beside_the_observed():
    trials = simulated("rl-elo", 3)
    fits = tiapp.fit(trials, ["rl-elo", "q-learning"])
    chart = next(c for c in fits.charts("2") if c.title.endswith("board"))
    assert (chart.x_label, chart.y_label) == ("Board", "Right (%)")
    observed, best, worst = chart.traces
    at, own = (
        chart.categories.index("BD"),
        trials.query("agent == 2 & item_1 == 'B' & item_2 == 'D'"),
    )
    assert observed.y[at] == approx(100 * own.correct.mean())
    assert (best.name, worst.name) == ("RL-Elo", "Q-learning")
    assert best.y[at] > 85 > 75 > worst.y[at]


def test_the_command_fits_a_file_and_keeps_an_earlier_fit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"007,{board},{board[0]}" for board in ("AB", "BC", "CD", "ABC", "BCD") * 4]
    Path("lab.csv").write_text("\n".join(["agent,set,choice", *rows]))
    tiapp.import_trials("lab.csv", "data", quiet=True)

    def status(*words):
        with pytest.raises(SystemExit) as ended:
            main(["fit", "data/trials.csv", "--out", "data", "--model", "rl-elo", *words])
        return ended.value.code

    assert status() == 2 and "--feedback premises" in capsys.readouterr().err
    assert status("--recover", "2", "--feedback", "all") == 0
    printed = capsys.readouterr().out
    assert "Assumed that right choices were rewarded" in printed
    assert "Probability" in printed and "exceedance" not in printed  # of one subject
    tables = printed.partition("best first")[2].partition("Wrote")[0]
    assert "Rank correlation" in tables and "_" not in tables and "rl-elo" not in tables
    fits = pd.read_csv("data/fits.csv", dtype={"agent": str})
    assert fits.agent.tolist() == ["007"] and fits.feedback[0].startswith("Assumed")
    assert Path("data/stacks.csv").exists() and Path("data/recovery.csv").exists()
    assert status() == 2 and "--overwrite" in capsys.readouterr().err
    assert status("--overwrite", "--feedback", "premises") == 0
    assert not Path("data/recovery.csv").exists()
    assert Path("data/trials.csv").exists()


def test_fitted_curves_break_over_trials_that_have_no_right_answer(tmp_path):
    phases = [{"trials": 10, "sets": [pair]} for pair in (["A", "B"], ["A", "C"], ["C", "D"])]
    design = design_of(*phases, series=["A > B", "C > D"], model={"name": "q-learning"})
    tiapp.export(design, tmp_path)
    for curve in tiapp.fit(tmp_path / "trials.csv", ["q-learning"]).charts()[-1].traces:
        assert np.isnan(curve.y).tolist() == [False] * 5 + [True] * 5 + [False] * 5


def test_a_network_is_fitted_when_named_and_beats_chance_on_a_subject_that_learns():
    trials = simulated("rl-elo", phases=[{"trials": 80}])
    fits = tiapp.fit(trials, ["ca3"], set={"neurons": 512, "mu": 0.02})
    [row] = fits.fits.itertuples()
    assert row.free_parameters == 4 and row.log_likelihood > row.chance_log_likelihood + 1
