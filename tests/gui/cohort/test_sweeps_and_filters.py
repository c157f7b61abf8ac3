import pytest

from tiapp.analysis import tally_cohort
from tiapp.api import prepare
from tiapp.design import cells
from tiapp.errors import UserError
from tiapp.gui.workspaces.cohort.agent_list import AgentList
from tiapp.gui.workspaces.cohort.axes import parse_values
from tiapp.gui.workspaces.cohort.size import cell_count
from tiapp.models.base import Parameter

RATE, COUNT = Parameter("rate", 0.1, "", 0, 10), Parameter("count", 5, "", 0, 5000)


@pytest.mark.parametrize(
    "text",
    [
        "0.1, 0.2, 0.3",
        "0.1,0.2,0.3,",
        " .1 .2\t.3",
        "0,1; 0,2; 0,3",
        "0,1, 0,2, 0,3",
        "[0.1, 0.2, 3e-1]",
        "0.1 to 0.3 by 0.1",
        "0.1, 0.2, 0.2, 0.3",
    ],
)
def test_values_as_people_type_them(text):
    assert parse_values(text, RATE) == (0.1, 0.2, 0.3)


def test_whole_numbers():
    assert parse_values("100,200", COUNT) == (100, 200)
    assert parse_values("2 to 5", COUNT) == (2, 3, 4, 5)


@pytest.mark.parametrize(
    ("text", "axis", "cause"),
    [
        ("", RATE, "at least one"),
        ("0.1, x", RATE, "“x” is not a number"),
        ("11", RATE, "from 0 to 10"),
        ("0,1,0,2", RATE, "decimal commas"),
        ("0 to 1 by 0", RATE, "must rise"),
        ("0 to 1 by 1e-9", RATE, "at most 1,000"),
        ("1.5", COUNT, "whole"),
        ("1,000", COUNT, "without a comma"),
        ("1,000 2,000", COUNT, "without a comma"),
    ],
)
def test_doubtful_values_are_refused(text, axis, cause):
    with pytest.raises(UserError, match=cause):
        parse_values(text, axis)


def test_cells_are_counted_as_the_engine_makes_them():
    sweep = {"model": ["two-tier", "rl-elo"], "delta": [0.1, 0.2, 0.3], "P3.trials": [50, 99]}
    design = prepare("bryson2007-exp3-de", sweep=sweep)
    assert cell_count(design) == len(cells(design)) == 8


def test_the_filter_takes_settings_as_the_plots_word_them():
    sweep = {"model": ["two-tier", "q-learning"], "action_threshold": [False, True]}
    agents = AgentList(tally_cohort(prepare("bryson2007-exp2", agents=1, sweep=sweep), jobs=1))
    columns = zip(agents.values, agents.columns(range(3), "agent", False), strict=True)
    shown = {name: [column.text(row) for row in range(3)] for name, column in columns}
    assert shown["action_threshold"] == ["no", "yes", ""]
    for text, rows in {
        "action_threshold = yes": [1],
        "model = Two-tier and action_threshold = no": [0],
        "model = q-learning and action_threshold = none": [2],
    }.items():
        assert agents.select(text, "agent", False).tolist() == rows


def test_a_column_of_scores_has_one_number_of_decimals():
    agents = AgentList(tally_cohort(prepare("seven-items", agents=20)))
    columns = {each.title: each for each in agents.columns(agents.select("", "", False), "", False)}
    for title, decimals in (("Inference %", 1), ("Errors", 0)):
        assert {len(columns[title].text(row).partition(".")[2]) for row in range(20)} == {decimals}
