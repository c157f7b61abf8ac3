"""Edits of groups, and edits of the series and phases that must carry groups, orders and boards."""

from functools import partial

import pytest

from tests.support import design_of
from tiapp.design import (
    check_runnable,
    from_toml,
    group_design,
    groups,
    items,
    load_design,
    parse_design,
    phases,
    to_toml,
    with_model,
)
from tiapp.design.board_edits import with_board
from tiapp.design.boards import phase_boards
from tiapp.errors import UserError

LISTED = [["D", "E"], ["C", "D"], ["B", "C"], ["A", "B"]]


def runnable(data):
    check_runnable(design := parse_design(data))
    assert from_toml(to_toml(design)) == design
    return design


def shown(data, index=0, group=""):
    """The boards of a phase, best item first, each as often as its weight."""
    design = group_design(runnable(data), group) if group else runnable(data)
    series = design.phase_series[index]
    boards = phase_boards(design.phases[index], series)
    labels = [series.label(sorted(pair[:2], key=series.ranks.__getitem__)) for pair in boards.items]
    return " ".join(label for label, n in zip(labels, boards.weight, strict=True) for _ in range(n))


@pytest.fixture
def two():
    """Listed premises with a weight, in a forward and a reversed group."""
    phase = {"sets": LISTED, "trials": 50, "boards": [{"items": ["A", "B"], "weight": 2}]}
    data = design_of(phase, {"sets": "pairs", "trials": 20}).data()
    return groups.add_group(data, reverse=True)


def test_a_reversed_group_keeps_the_phases_to_the_ranks(two):
    assert shown(two, group="Forward") == "DE CD BC AB AB"
    assert shown(two, group="Reversed") == "BA CB DC ED ED"


@pytest.mark.parametrize(
    ("edit", "forward", "backward", "trials"),
    [
        (partial(items.add_item, after="A"), "EF DE CD BC AB AB", "BA CB DC ED ED FE", 60),
        (partial(items.remove_item, name="C"), "DE BD AB AB", "BA DB ED ED", 40),
        (
            partial(items.rename_item, name="A", new_name="Z"),
            "DE CD BC ZB ZB",
            "BZ CB DC ED ED",
            50,
        ),
        (partial(items.move_item, start=4, stop=0), "CD BC AB EA EA", "AE BA CB DC DC", 50),
    ],
)
def test_an_edit_of_the_series_carries_every_group(two, edit, forward, backward, trials):
    data = groups.in_every_group(two, edit)
    assert (shown(data, group="Forward"), shown(data, group="Reversed")) == (forward, backward)
    assert group_design(runnable(data), "Reversed").phases[0].trials == trials


def test_new_boards_for_all_reach_a_reversed_group_unless_it_chose_its_own(two):
    fewer = partial(phases.with_phase, index=0, sets=[["A", "B"], ["B", "C"]])
    assert shown(groups.in_every_group(two, fewer), group="Reversed") == "ED ED DC"
    named = partial(phases.with_phase, index=0, sets="premises", boards=None)
    assert groups.in_every_group(two, named)["groups"]["Reversed"].keys() == {"series"}
    own = groups.in_group(two, "Reversed", partial(phases.with_phase, index=0, sets=[["C", "B"]]))
    assert shown(groups.in_every_group(own, fewer), group="Reversed") == "CB"


def test_a_groups_settings_follow_a_phase_that_is_renamed_copied_or_removed(two):
    renamed = groups.in_every_group(two, partial(phases.with_phase, index=0, name="Learn"))
    copied = groups.in_every_group(renamed, partial(phases.add_phase, after=0, copy=True))
    assert shown(copied, 0, "Reversed") == shown(copied, 1, "Reversed") == "BA CB DC ED ED"
    removed = groups.in_every_group(two, partial(phases.remove_phase, index=0))
    assert removed["groups"]["Reversed"].keys() == {"series"}


def test_a_groups_criterion_and_redo_follow_the_designs():
    settings = {"p2.until.of": 4, "p2.redo": "p1"}
    second = {"trials": 9, "until": {"correct": 2, "of": 3}}
    data = design_of({"trials": 9}, second, groups={"g": {"set": settings}}).data()
    renamed = runnable(phases.with_phase(data, 0, name="First"))
    assert group_design(renamed, "g").phases[1].redo == "First"
    assert runnable(phases.remove_phase(data, 0)).groups["g"].set == {"p2.until.of": 4}
    assert runnable(phases.with_phase(data, 1, until=None)).groups["g"].set is None


@pytest.mark.parametrize(
    ("edit", "keys"),
    [
        (partial(phases.with_phase, index=4, trials=300, series="reversed"), {"set"}),
        (partial(phases.with_phase, index=5, until={"correct": 1, "of": 2}), {"set"}),
        (partial(phases.with_phase, index=0, until=None), {"phases"}),
        (partial(phases.move_phase, start=0, stop=1), {"phases"}),
        (partial(items.add_item, after="A"), {"series", "set"}),
        (partial(items.with_series, chains=["v > w > x > y > z"]), {"series", "set"}),
        (lambda data: with_model(data, "one-tier")[0], {"set"}),
        (lambda data: data | {"model": data["model"] | {"tau": 0.3}}, {"set"}),
    ],
)
def test_an_edit_for_one_group_is_what_it_meets_and_leaves_the_other_alone(edit, keys):
    plain = load_design("bryson2007-exp3-de")
    data = groups.in_group(groups.add_group(plain.data()), "Group 2", edit)
    assert data["groups"]["Group 2"].keys() == keys
    design = runnable(data)
    assert group_design(design, "Group 1") == plain
    assert group_design(design, "Group 2") == parse_design(edit(plain.data()))
    assert groups.group_view(data, "Group 2") == group_design(design, "Group 2").data()


def test_a_group_keeps_a_setting_that_matches_the_design_and_its_items_keep_their_looks():
    looks = {"A": {"shape": "star"}}
    data = design_of(
        {"trials": 9}, groups={"f": {}, "g": {"set": {"tau": 0.08}}}, looks=looks
    ).data()
    data = groups.in_group(data, "g", partial(items.rename_item, name="A", new_name="x"))
    assert data["groups"]["g"]["set"] == {"tau": 0.08}
    assert runnable(data).data()["looks"] == looks | {"x": {"shape": "star"}}
    assert runnable(groups.remove_group(data, "g")) == design_of({"trials": 9}, looks=looks)


def test_the_inspected_group_follows_its_name(two):
    data = groups.rename_group(two | {"inspection": {"group": "Reversed"}}, "Reversed", " Back ")
    assert runnable(data).inspection.group == "Back"
    assert runnable(groups.remove_group(data, "Back")).inspection.group is None
    with pytest.raises(UserError, match="is taken"):
        groups.rename_group(data, "Back", "Forward")


def test_listed_premises_and_their_weights_keep_to_the_order_in_force():
    weights = [{"items": ["A", "B"], "weight": 2}, {"items": ["D", "E"], "weight": 3}]
    data = design_of({"trials": 9}, {"trials": 9}, {"sets": LISTED, "trials": 9, "boards": weights})
    data = data.data()
    order = phases.item_moved(items.series_in(data), "E", to_top=True)
    data = phases.with_phase(data, 1, series=order)
    assert shown(data, 2) == "CD BC AB AB EA"
    assert shown(items.add_item(data, "A"), 2) == "DF CD BC AB AB EA"
    assert shown(items.remove_item(data, "A"), 2) == "CD BC EB"
    assert shown(phases.remove_phase(data, 1), 1) == "DE CD BC AB AB"


def test_a_phases_own_circle_or_short_order_survives_the_loss_of_an_item():
    data = design_of({"trials": 9, "series": "B > A > C > B"}, {"trials": 9, "series": "D > A"})
    less = runnable(items.remove_item(data.data(), "A"))
    assert [phase.series for phase in less.phases] == [("B > C",), None]


def test_a_board_that_is_listed_twice_is_set_one_row_at_a_time():
    design = design_of({"sets": [["A", "B"], ["C", "D"], ["A", "B"]], "trials": 9})
    plain = design.data()["phases"][0]
    phase = with_board(plain, design.series, 2, "weight", 3)
    assert shown(design.data() | {"phases": [phase]}) == "AB CD AB AB AB"
    assert with_board(phase, design.series, 2, "weight", 1) == plain


def test_a_renamed_item_is_renamed_in_a_group_that_has_a_further_item():
    data = design_of({"trials": 9}, {"sets": [["B", "D"]], "trials": 9}).data()
    data = groups.in_group(groups.add_group(data), "Group 2", partial(items.add_item, after="A"))
    data = groups.in_every_group(data, partial(items.rename_item, name="B", new_name="Z"))
    assert (shown(data, 0, "Group 2"), shown(data, 1, "Group 2")) == ("AZ ZC CD DE EF", "ZD")
