"""A user's class is compiled as it stands, gives what plain Python gives, or is told why not."""

import re
import textwrap
from pathlib import Path
from random import Random

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import tiapp
from tests.support import design_of
from tiapp import UserError, models
from tiapp.engine import ModelError, compiling
from tiapp.engine.loop import run_trials
from tiapp.models.base import twister

PAGE = Path(__file__).parents[2] / "docs" / "writing-a-model.md"
WIN_STAY, _, HESITANT = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)
HEAD = "import math\nimport numpy as np\nfrom tiapp import *\nclass Mine(Subject):\n"
PHASES = {"trials": 60}, {"sets": "pseudo-triads", "trials": 20}, {"sets": "triads", "trials": 20}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a file, or the body of a class that begins on line 5, and returns the model."""
    monkeypatch.setattr(models, "_added", {})

    def write_and_load(source):
        whole = source if "class " in source else HEAD + textwrap.indent(source, "    ")
        (tmp_path / "mine.py").write_text(whole, encoding="utf-8")
        return models.get_model(tiapp.load_model(tmp_path / "mine.py")[0])

    return write_and_load


def results_of(model, **keys):
    design = design_of(*PHASES, model={"name": model.name}, **keys)
    return tiapp.run(design, agents=4, record="states")


def compiled_as_plain(model, monkeypatch, **keys):
    """The model's results, once they are shown to be the same compiled and plain."""
    fast = results_of(model, **keys)
    assert compiling.fast_loop(model).compiled.entry.signatures
    monkeypatch.setitem(compiling._loops, model, run_trials)
    plain = results_of(model, **keys)
    for table in ("agents", "trials", "states"):
        assert_frame_equal(getattr(fast, table), getattr(plain, table), check_exact=True)
    return fast


def test_the_manuals_example_is_compiled_and_a_dict_gives_the_same(load, monkeypatch, caplog):
    change = {"interventions": [{"after_trial": 30, "set": {"rate": 0.5}}]}
    fast = compiled_as_plain(load(WIN_STAY), monkeypatch, **change)
    assert not caplog.messages
    slow = load(WIN_STAY.replace("np.full(len(self.items), 0.5)", "dict.fromkeys(self.items, 0.5)"))
    assert_frame_equal(results_of(slow, **change).states, fast.states, check_exact=True)
    [line] = caplog.messages
    assert line.replace("mine.py", "win_stay.py") in PAGE.read_text(encoding="utf-8")


def test_columns_variables_rules_views_and_edits_go_by_name(load, monkeypatch, caplog):
    model, forget = load(HESITANT), {"after_trial": 50, "edit": "forget", "item": "A"}
    results = compiled_as_plain(model, monkeypatch, interventions=[forget])
    assert not caplog.messages
    trials, tries = results.trials.query("agent == 2"), results.states.query("agent == 2")
    assert trials.latency.between(0, 1).all() and trials.latency.nunique() == len(trials)
    taken = trials.head(50).choice.value_counts()
    assert tries.query("trial == 49").set_index("item").value.to_dict() == pytest.approx(
        trials.head(49).choice.value_counts().to_dict()
    )
    assert tries.query("trial == 51 and item == 'A'").value.item() <= 1 < taken["A"]
    assert results.agents["stack"].str.contains(r"a\(E\)").all()

    session = tiapp.inspect(results.design, agent=2)
    [heat] = model.views[0].draw(session.frame(49).moment)
    assert heat.values[1].tolist() == tries.query("trial == 49").value.tolist()


def test_items_words_and_answers_are_in_the_subjects_own_numbers(load, monkeypatch):
    model = load(
        "columns = [Column('left', 'L', 'item'), Column('best', 'B', 'item'),\n"
        "           Column('mood', 'M', 'word', ('sad', 'glad'))]\n"
        "variables = [Variable('total', 'Total', per_item=False), Variable('seen', 'Seen')]\n"
        "def start(self): self.total, self.mood, self.last = 0, -1, -1\n"
        "def choose(self, board):\n"
        "    self.mood, self.last = -1, board[0]\n"
        "    return board[0]\n"
        "def learn(self, board, choice, rewarded):\n"
        "    self.total += 0.5 * rewarded\n"
        "    self.mood = int(rewarded)\n"
        "def left(self, board): return board[0]\n"
        "def best(self, answer): return answer\n"
        "def seen(self, item): return 1.0 if item == self.last else math.nan\n"
    )
    results = compiled_as_plain(model, monkeypatch)
    trials, states = results.trials, results.states
    assert (trials.left == trials.choice).all() and (trials.best == trials.item_1).all()
    assert trials.mood.cat.codes.tolist() == trials.rewarded.fillna(-1).tolist()
    assert states.query("variable == 'seen'")["item"].tolist() == trials.choice.tolist()
    totals = states.query("variable == 'total' and trial == 100").value
    assert totals.tolist() == (trials.groupby("agent").rewarded.sum() / 2).tolist()


def test_every_way_of_drawing_gives_pythons_own_numbers(load, monkeypatch):
    model = load(
        "columns = [Column('drawn', 'Drawn')]\n"
        "def start(self): self.drawn = self.random.gauss()\n"
        "def choose(self, board):\n"
        "    r = self.random\n"
        "    self.drawn += r.random() + r.uniform(2, 5) + r.gauss(1, 2) + r.randint(-3, 70)\n"
        "    self.drawn += r.randrange(8) + r.choices((4, 5, 6), weights=[1, 2, 3])[0]\n"
        "    return r.choice(board)\n"
    )
    compiled_as_plain(model, monkeypatch)


@pytest.mark.parametrize("seed", [0, 5, 2**32 - 1, 2**32, 2**64 - 1])
def test_the_twister_is_seeded_as_python_seeds_it(seed):
    generator = twister.Twister(*twister.new_state())
    generator.seed(np.uint64(seed))
    assert twister.as_random(*generator).getstate() == Random(seed).getstate()


CHOOSE = "def choose(self, board): return board[0]\n"


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (CHOOSE + "def start(self): self.seen = []", "line 6 of mine.py makes `seen` a list"),
        (CHOOSE + "def learn(self, b, c, r): self.last = c", "line 6 of mine.py assigns `last`"),
        (
            CHOOSE + "parameters = [Parameter('rate', 0.5, '')]\n"
            "def learn(self, b, c, r): self.rate *= 0.9",
            "line 7 of mine.py assigns `rate`",
        ),
        (
            "def choose(self, board):\n    pass\n    return int(min(map(str, board), key=repr))",
            "numba cannot compile line 7 of mine.py",
        ),
        (
            "def start(self): self.count = 0\n"
            "def choose(self, board):\n"
            "    if len(board) == 3: self.count += 0.5\n"
            "    return board[0]",
            "on line 7 of mine.py, `count` changes its type",
        ),
        (
            "def prepare(self): self.total = np.zeros(1)\n"
            "def choose(self, board):\n"
            "    self.total[0] += 1\n"
            "    return board[int(self.total[0] > 70)]",
            "does not give the same trials twice",
        ),
    ],
)
def test_a_class_that_cannot_be_compiled_runs_and_is_told_why_once(load, caplog, body, why):
    assert len(results_of(load(body)).trials) == 400
    [line] = caplog.messages
    assert why in line and "\n" not in line


def test_compiled_code_that_raises_is_run_again_plain(load):
    """Past the short run, numpy's division by zero carries on, and a bad index is named."""
    model = load(
        "def start(self): self.left, self.gain = np.full(1, 70.0), np.zeros(200)\n"
        "def choose(self, board):\n"
        "    self.left[0] -= 1\n"
        "    self.gain[int(70 - self.left[0])] = 1 / self.left[0]\n"
        "    return board[0]\n"
    )
    with pytest.warns(RuntimeWarning, match="divide by zero"):
        assert len(results_of(model).trials) == 400
        assert compiling.can_compile(model)
        with pytest.raises(ModelError, match=r"trial 200 of agent 1: IndexError on line 8 of mine"):
            tiapp.run(design_of({"trials": 300}, model={"name": "mine"}))


def test_a_changed_global_is_compiled_again(load):
    model = load("SIDE = 0\n" + HEAD + "    def choose(self, board): return board[SIDE]")
    for side in (0, 1):
        model.kind.choose.__globals__["SIDE"] = side
        trials = results_of(model).trials.query("phase == 'p1'")
        assert (trials.correct == (trials.position_1 == side + 1)).all()
        assert compiling.can_compile(model)


def test_a_method_that_is_never_called_is_reported(load, caplog):
    load(WIN_STAY.replace("def values", "def valeus"))
    [line] = caplog.messages
    assert re.fullmatch(r"WinStay.valeus, on line \d+ of mine.py, is never .* `values`\?", line)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("columns = [Column('correct', '')]", "column “correct” needs another name"),
        ("columns = [Column('run', '')]", "column “run” needs another name"),
        ("columns = [Column('x', '', 'word')]", "a word needs `words`"),
        ("columns = ['latency']", "must be a list, such as"),
        ("variables = [Variable('x', '')]\ndef x(self, board): ...", "may take only: self, item"),
    ],
)
def test_a_wrong_declaration_is_refused(load, body, message):
    with pytest.raises(UserError, match=message):
        load(CHOOSE + body)


def test_a_column_that_is_not_there_is_named(load):
    with pytest.raises(ModelError, match=r"trial 1 .*no attribute 'latency'. Set `latency`, which"):
        results_of(load(CHOOSE + "columns = [Column('latency', 'Latency')]"))


def test_a_rule_that_is_one_number_is_named(load):
    with pytest.raises(ModelError, match=r"`rule_for` returned 0\.5\. Return two numbers"):
        results_of(load(CHOOSE + "def rule_for(self, item): return 0.5"))


def test_a_columns_method_is_called_before_learning_and_its_attribute_read_after(load, monkeypatch):
    model = load(
        CHOOSE + "columns = [Column('so_far', ''), Column('lessons', '')]\n"
        "def start(self): self.lessons = 0\n"
        "def learn(self, board, choice, rewarded): self.lessons += 1\n"
        "def so_far(self): return self.lessons"
    )
    first = compiled_as_plain(model, monkeypatch).trials.head(3)
    assert (first.so_far.tolist(), first.lessons.tolist()) == ([0, 1, 2], [1, 2, 3])


def test_a_moment_in_python_names_the_items_as_its_subject_numbers_them(load):
    results = results_of(load(WIN_STAY))
    for agent in (1, 2, 3):
        moment = tiapp.inspect(results.design, agent=agent).frame(60).moment
        row = results.states.query("agent == @agent and trial == 60").set_index("item")
        assert dict(zip(moment.names, moment.after.value, strict=True)) == row.value.to_dict()
        trial = results.trials.query("agent == @agent and trial == 60")
        assert moment.names[moment.choice] == trial.choice.item()
