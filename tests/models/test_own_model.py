"""A user's own model: loading it, running it, and what it is told when it goes wrong."""

import re
from importlib.metadata import EntryPoint
from pathlib import Path

import numpy as np
import pytest

import tiapp
from tests.support import design_of
from tiapp import Parameter, Subject, UserError, models
from tiapp.cli import main
from tiapp.engine import ModelError, Session

PAGE = Path(__file__).parents[2] / "docs" / "writing-a-model.md"
EXAMPLE = re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)[1]


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(models, "_added", {})


@pytest.fixture
def load(tmp_path):
    def write_and_load(source):
        (tmp_path / "mine.py").write_text(source, encoding="utf-8")
        return tiapp.load_model(tmp_path / "mine.py")

    return write_and_load


def design_for(kind, trials=20, **keys):
    return design_of({"trials": trials}, model={"name": tiapp.add_model(kind)}, **keys)


def test_the_example_learns_the_end_pairs_unless_its_rate_is_zero(load):
    assert load(EXAMPLE) == ["win-stay"]
    design = design_of({"trials": 100}, {"sets": [["A", "E"]], "trials": 10})
    results = tiapp.run(design, model="win-stay", agents=20, sweep={"rate": [0.0, 0.2]})
    tests = results.trials.query("phase == 'p2'").merge(results.agents)
    still, learned = tests.groupby("rate").correct.mean()
    assert abs(still - 0.5) < 0.12 and learned > 0.95


def test_stepping_and_rewinding_repeat_the_cohort(load):
    load(EXAMPLE)
    design = design_of({"trials": 300}, model={"name": "win-stay"})
    states = tiapp.run(design, agents=2, record="states").states.query("agent == 2")
    session = tiapp.inspect(design, agents=2, agent=2)
    for trial in (300, 7, 270, 1):
        moment, seen = session.frame(trial).moment, np.zeros((1, 5))
        moment.after.write_variables(seen)
        assert seen[0].tolist() == states.query("trial == @trial").value.tolist()
    words = session.model.explain(moment)
    assert "50%" in words.act and "from 0.500 to" in words.learn


def test_a_parameter_can_change_during_a_run(load):
    load(EXAMPLE)
    frozen = [{"after_trial": 10, "set": {"rate": 0.0}}]
    session = Session(design_of({"trials": 20}, model={"name": "win-stay"}, interventions=frozen))
    session.extend_to(20)
    values = session.history.observed
    assert (values[9] == values[19]).all() and (values[8] != values[9]).any()


def test_item_numbers_say_nothing_of_rank():
    class Cheat(Subject):
        def choose(self, board):
            return min(board)

    correct = tiapp.run(design_for(Cheat, 4), agents=400).trials.correct
    assert abs(correct.mean() - 0.5) < 0.04


def test_each_agent_has_its_own_repeatable_generator():
    class Drawer(Subject):
        def start(self):
            self.drawn = self.random.random()

        def choose(self, board):
            return self.random.choice(board)

        def values(self):
            return [self.drawn]

    first, again = (tiapp.run(design_for(Drawer), agents=3, record="states") for _ in range(2))
    assert first.trials.equals(again.trials) and first.states.value.nunique() == 3


@pytest.mark.parametrize(
    ("method", "body", "message"),
    [
        ("choose", lambda self, board: None, "`choose` returned None"),
        ("choose", lambda self, board: 7, "`choose` returned 7"),
        ("choose", lambda self, board: exit(), "SystemExit"),
        ("chances", lambda self, board: [1], "Return a list of 2 weights"),
        ("chances", lambda self, board: [0, 0], "not all 0"),
        ("chances", lambda self, board: [1, float("nan")], "finite"),
        ("chances", lambda self, board: dict.fromkeys(board, 1), "Return a list"),
        ("chances", lambda self, board: [self.random.random(), 1], "must not use self.random"),
        ("values", lambda self: "high", "`values` returned 'high'"),
    ],
)
def test_a_wrong_return_is_named(method, body, message):
    kind = type("Odd", (Subject,), {"chances": lambda self, board: [1, 1], method: body})
    with pytest.raises(ModelError, match=f"trial 1 of agent 1.*{message}"):
        tiapp.run(design_for(kind), record="states")


def test_an_exception_gives_its_trial_and_line(load):
    load(
        "from tiapp import Subject\n"
        "class Frail(Subject):\n"
        "    left = 3\n"
        "    def choose(self, board):\n"
        "        self.left -= 1\n"
        "        return board[0 // self.left]\n"
    )
    with pytest.raises(ModelError, match=r"trial 3 of agent 1.*DivisionError on line 6 of mine.py"):
        tiapp.run(design_of({"trials": 5}, model={"name": "frail"}))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = (", r"SyntaxError.*line 1"),
        ("x = 1\nimport no_such_module", "ModuleNotFoundError on line 2"),
        ("raise SystemExit", "SystemExit on line 1"),
        ("class Plain: ...", "defines no model"),
        ("import tiapp\nclass Idle(tiapp.Subject): ...", "needs a `choose`"),
        (EXAMPLE.replace("def start", "def __init__"), "in `start"),
        (EXAMPLE.replace("WinStay", "TwoTier"), "is a built-in model"),
        (EXAMPLE.replace('"rate"', '"seed"'), "needs another name"),
        (EXAMPLE.replace("high=50, ", ""), "must be from 0 to 1, not 8.0"),
    ],
)
def test_a_file_that_cannot_load_says_why(load, source, message):
    with pytest.raises(UserError, match=message):
        load(source)
    assert models.model_names() == models.built_in_names()


def test_a_design_does_not_load_the_file_beside_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("win_stay.py").write_text(EXAMPLE, encoding="utf-8")
    Path("d.toml").write_text(
        'series = ["A > B"]\n[model]\nname = "win-stay"\n[[phases]]\nname = "p"\ntrials = 3'
    )
    for plugin, status in (([], 2), (["--plugin", "win_stay.py"], 0)):
        with pytest.raises(SystemExit) as ended:
            main(["run", "d.toml", "--out", "out", *plugin])
        assert ended.value.code == status
    assert "--plugin FILE" in capsys.readouterr().err and Path("out/trials.csv").exists()


class Lefty(Subject):
    parameters = (Parameter("side", 0, "Which place it takes."),)

    def choose(self, board):
        return board[self.side]


def test_entry_points_are_offered_and_a_broken_one_is_only_a_warning(monkeypatch):
    entries = [
        EntryPoint(name, f"{__name__}:{kind}", "tiapp.models")
        for name, kind in (("sided", "Lefty"), ("broken", "Missing"))
    ]
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: entries)
    with pytest.warns(UserWarning, match="“broken”"):
        installed = models._installed.__wrapped__()
    monkeypatch.setattr(models, "_installed", lambda: installed)
    assert models.model_names()[-1] == "sided"
    trials = tiapp.run(design_of({"trials": 9}, model={"name": "sided", "side": 1})).trials
    assert (trials.correct == (trials.position_1 == 2)).all()


@pytest.mark.parametrize(
    ("written", "told"),
    [
        ("def update(self, board, choice, rewarded)", "has `update` but no `learn`"),
        ("def learn(self, choice, rewarded)", r"must begin `def learn\(self, board, choice, rew"),
    ],
)
def test_a_method_that_would_not_be_called_as_meant_is_refused(load, written, told):
    with pytest.raises(UserError, match=told):
        load(EXAMPLE.replace("def learn(self, board, choice, rewarded)", written))
