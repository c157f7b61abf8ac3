import pandas as pd
import pytest
from pytest import approx

import tiapp
from tiapp.reproductions.bryson_agents import CLOSEST, PRINTED, wrong_premises


@pytest.fixture(scope="module")
def table():
    """On another seed than the report's, so that nothing here rests on one."""
    return tiapp.reproduce("bryson2007", seed=11).table.set_index(["measure", "variant"])


def ours(table, measure, variant):
    return table.loc[(measure, variant), "ours"]


def test_one_tier_orders_the_series_early_and_settles_only_if_there_is_room(table):
    assert ours(table, "Orders the series", PRINTED) == 100
    assert ours(table, "Median last error", PRINTED) < 100
    assert ours(table, "Median wait from then to stable weights", PRINTED) == approx(50, abs=10)
    assert (table.loc["τ = 0.12: stable after trial 300", "ours"] == 0).all()


def test_as_printed_most_agents_fail_either_way(table):
    assert ours(table, "Solve", f"{PRINTED}, with replacement") == approx(36, abs=4)
    assert ours(table, "DE first, trained: correct", PRINTED) == approx(37, abs=4)
    assert table.loc[("DE first, trained: correct", PRINTED), "verdict"] == "differs"


@pytest.mark.parametrize(
    ("order", "stacks"),
    [("DE", ["s(A)s(B)s(C)", "s(A)s(B)a(E)"]), ("AB", ["a(E)a(D)s(A)", "a(E)a(D)a(C)"])],
)
def test_in_the_closest_reading_phases_help_and_decide_the_stack(table, order, stacks):
    passed = ours(table, f"{order} first, trained: correct", CLOSEST)
    assert passed > max(80, ours(table, "Random order: correct", CLOSEST) + 35)
    assert sum(ours(table, f"{order} first, trained: {s}", CLOSEST) for s in stacks) > 0.85 * passed


def test_a_columns_cells_add_up_to_its_total(table):
    rows = table[table["reproduction"] == "bryson2007-table2"].reset_index()
    sums = rows.groupby([rows["measure"].str.partition(":")[0], "variant", "detail"])
    for key in ("ours", "published"):
        both = sums[key].sum().unstack()
        assert len(both) == 12 and both[0].tolist() == approx(both[1].tolist())


def test_everything_that_the_paper_derives_is_derived_again(table):
    exact = table[table["n"].isna()]
    assert len(exact) == 3 + 5 + 12 + 24 and (exact["verdict"] == "agrees").all()


def test_each_figures_seed_gives_its_kind_of_run(table):
    assert table[table["rule"] == "kind"]["verdict"].tolist() == ["picked"] * 5


def test_a_new_item_is_placed_by_the_stack(table):
    places = table.loc["4. Place of a new item", "ours"]
    assert places["Stack of avoids"] < 3 < 4 < places["Stack of selects"]


def test_the_faster_end_follows_the_training_order(table):
    gaps = table.loc["Contiguity: pairs with A less pairs with E", "ours"]
    assert gaps["Two-tier, DE first"] < 0 < gaps["Two-tier, AB first"]


def test_figure_4s_stack_gets_only_cd_wrong():
    wrong = wrong_premises(pd.Series(["s(D)a(C)a(B)s(A)", "s(A)s(B)s(C)s(D)"]))
    assert wrong.tolist() == [[False, False, True, False], [False] * 4]
