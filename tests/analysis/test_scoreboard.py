"""The scoreboard finds each phenomenon where theory puts it, and not where theory forbids it."""

import threading

import pandas as pd
import pytest
from pytest import approx

import tiapp
from tests.support import Puppet
from tiapp import Subject, models
from tiapp.analysis.entrants import entrants
from tiapp.analysis.phenomena import PHENOMENA
from tiapp.analysis.scoreboard import scoreboard
from tiapp.cli import main
from tiapp.design.schema import ModelChoice

NAMES = ["q-learning", "rl-elo", "configural", "two-tier", "rule-stack", "labelling"]


@pytest.fixture(scope="module")
def board():
    return scoreboard(NAMES, agents=150, seed=4, jobs=1)


@pytest.mark.parametrize(
    ("phenomenon", "shows", "lacks"),
    [
        ("bd", "rl-elo", "q-learning"),
        ("end-anchor", "q-learning", "rule-stack"),
        ("serial-position", "two-tier", "rule-stack"),
        ("distance", "rl-elo", "q-learning"),
        ("triad-errors", "rule-stack", "rl-elo"),
        ("failing-to-learn", "two-tier", "rl-elo"),
        ("benefit-of-phases", "two-tier", "q-learning"),
        ("list-linking", "rl-elo", "q-learning"),
        ("circle", "configural", "rl-elo"),
        ("reversal", "rl-elo", "q-learning"),
        ("changed-rank", "rl-elo", "q-learning"),
        ("exception", "configural", "rl-elo"),
    ],
)
def test_each_phenomenon_tells_two_models_apart(board, phenomenon, shows, lacks):
    verdicts = board.table.query("phenomenon == @phenomenon").set_index("model").verdict
    assert (verdicts[shows], verdicts[lacks]) == ("shown", "absent")


def test_effects_have_the_sizes_that_theory_gives(board):
    cells = board.table.set_index(["model", "phenomenon"])
    assert cells.effect["rule-stack", "triad-errors"] == approx(25, abs=4)
    assert cells.verdict["q-learning", "massed-premise"] == "reversed"
    assert cells.verdict["rl-elo", "massed-premise"] == "shown"
    assert "does not learn" in cells.reason["rule-stack", "failing-to-learn"]
    assert set(cells.verdict["labelling"]) == {"not applicable"}


def test_a_cells_design_is_the_run_behind_it(board):
    cell = board.cells[NAMES.index("configural")][0]
    trials = tiapp.run(cell.design).trials
    bd = trials.query("item_1 == 'B' and item_2 == 'D' and item_3.isna()")
    assert cell.effect == approx(100 * bd.correct.mean() - 50) == board.chart.values[2, 0]
    assert f"+{cell.effect:.1f} points" in cell.text


def test_a_models_own_values_are_used():
    [row] = scoreboard([ModelChoice(name="rl-elo", alpha=0.0)], agents=50, jobs=1).cells
    assert row[0].low < 0 < row[0].high


def test_a_model_that_does_not_learn_shows_no_change_and_no_exception():
    table = tiapp.scoreboard(["rl-elo"], set={"alpha": 0.0}, agents=100, jobs=1)
    verdicts = table.set_index("phenomenon").verdict
    assert "shown" not in set(verdicts[["reversal", "changed-rank", "exception"]])
    assert set(table.settings) == {"alpha=0.0"}


def test_memorising_an_exception_without_the_order_does_not_count():
    table = tiapp.scoreboard("conjunctive", set={"conjunctivity": 1}, agents=50, jobs=1)
    verdicts = table.set_index("phenomenon").verdict
    assert verdicts["circle"] == "shown" != verdicts["exception"]


def test_two_tier_has_a_row_for_each_reading_unless_one_is_asked_for(board):
    failing = board.table.query("phenomenon == 'failing-to-learn'").set_index("model")
    assert failing.settings["two-tier-presets"] == "on_reward=transfer, action_threshold=false"
    assert failing.effect["two-tier-presets"] < failing.low["two-tier"]
    assert [row.choice.values["tau"] for row in entrants("two-tier", {"tau": 0.1})] == [0.1, 0.1]
    assert len(entrants("two-tier", {"on_reward": "transfer"})) == 1


def test_a_setting_goes_to_each_model_that_has_it_unless_it_names_one():
    rows = entrants(["rl-elo", "q-learning", "one-tier"], {"rl-elo.beta": 2, "beta": 7})
    assert [row.settings for row in rows] == ["beta=2.0", "beta=7.0", ""]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"alpah": 0.1}, "“alpah” is not a parameter.*alpha"),
        ({"betasort.xi": 0.5}, "“betasort.xi” is not a parameter"),
        ({"alpha": 7}, "q-learning.alpha.*from 0 to 1"),
    ],
)
def test_a_bad_setting_is_refused_by_name(settings, cause):
    with pytest.raises(tiapp.UserError, match=cause):
        tiapp.scoreboard(["q-learning"], set=settings)


def test_cancelling_keeps_the_finished_rows():
    cancel = threading.Event()
    board = scoreboard(NAMES, agents=10, cancel=cancel, so_far=lambda _: cancel.set())
    assert not board.complete and board.chart.rows == ["Q-learning"]


def test_a_users_model_that_fails_says_so_in_its_cells(monkeypatch):
    class Broken(Subject):
        def choose(self, board):
            raise KeyError("oops")

    monkeypatch.setattr(models, "_added", {})
    table = tiapp.scoreboard([tiapp.add_model(Broken)])
    assert table.reason.str.contains("trial 1 .*KeyError").all()


def test_the_command_writes_the_table_and_the_designs(tmp_path, capsys):
    words = ["scoreboard", "--model", "rl-elo", "--agents", "10", "--out", str(tmp_path)]
    words += ["--set", "beta=3"]
    for status in (0, 2):
        with pytest.raises(SystemExit) as ended:
            main(words)
        assert ended.value.code == status
    assert "rl-elo" in capsys.readouterr().out
    assert len(pd.read_csv(tmp_path / "scoreboard.csv")) == len(PHENOMENA)
    design = tiapp.load_design(tmp_path / "cells" / "rl-elo.bd.toml")
    assert (design.cohort.agents, design.model.values["beta"]) == (10, 3)


def test_a_model_that_cannot_be_compiled_runs_fewer_agents_from_the_first(monkeypatch):
    monkeypatch.setattr(models, "_added", {})
    assert entrants([tiapp.add_model(Puppet)])[0].slowness == 8
