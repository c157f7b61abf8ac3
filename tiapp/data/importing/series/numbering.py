"""Giving every list's items their numbers, within the limit on items."""

import numpy as np

from tiapp import limits
from tiapp.data.importing.measures import combined, determines, first_rows, rows_by_value
from tiapp.data.importing.series.evidence import Evidence, Orders
from tiapp.data.importing.series.ordering import Chains, names_in
from tiapp.data.importing.state import ImportState
from tiapp.design.series import Series, format_chain, parse_chain, series_of
from tiapp.errors import UserError

Renaming = dict[str, str]  # each item's new name


def for_each_list(state: ImportState, evidence: Evidence, orders: Orders) -> Orders:
    """The orders with, in each list, only the chains that its items belong to."""
    if "list" not in state.columns or max(map(len, orders.chains)) == 1:
        return orders
    part = combined(orders.index, state.subjects, state.list_number[state.rows])
    homes = [
        {name: chain for chain in chains for name in parse_chain(chain)} for chains in orders.chains
    ]
    each = []
    for _, own in rows_by_value(part):
        number, names = orders.index[own[0]], set(evidence.on(own).names)
        touched = {homes[number][name] for name in names}
        names |= {name for chain in touched for name in parse_chain(chain)}
        each.append(tuple(c for c in orders.chains[number] if not names.isdisjoint(parse_chain(c))))
    return Orders.of(each, part)


def number_items(
    state: ImportState, orders: Orders
) -> tuple[tuple[Series, ...], np.ndarray, np.ndarray]:
    """Series that share one numbering, each trial's among them, and its board in those numbers.

    A model holds interleaved lists in mind at once, so they must share no item. If that takes too
    many items, `state.rows` is reordered to put each list's trials together.
    """
    lists = state.list_number[state.rows]
    unit = combined(state.subjects, lists)  # one subject's list
    interleaved = not state.sheet.is_ours and np.count_nonzero(np.diff(unit)) > unit.max()
    part = combined(orders.index, lists) if interleaved else combined(orders.index)
    firsts = first_rows(part)
    chains = [orders.chains[number] for number in orders.index[firsts]]
    renamings = [{name: name for name in names_in(each)} for each in chains]
    order: np.ndarray | slice = slice(None)
    if interleaved:
        items = {(name, n) for n, own in zip(lists[firsts], renamings, strict=True) for name in own}
        if len(items) > limits.ITEMS:
            order = np.argsort(unit, kind="stable")
        elif len(items) > _count(renamings):
            labels = map(state.coded("list").at, state.rows[firsts])
            renamings = [
                {name: f"{name} ({label})" for name in own}
                for label, own in zip(labels, renamings, strict=True)
            ]
            state.notes.append(
                "The lists are interleaved, so each item's name includes its list's."
            )
    if _count(renamings) > limits.ITEMS:
        renamings = _by_rank(state, chains, unit, part)
    if not isinstance(order, slice):
        state.notes.append("The interleaved lists have too many items, so each is put together.")
    series, index, boards = _renamed(state, chains, renamings, part)
    state.rows = state.rows[order]
    return series, index[order], boards[order]


def _renamed(
    state: ImportState, chains: list[Chains], renamings: list[Renaming], part: np.ndarray
) -> tuple[tuple[Series, ...], np.ndarray, np.ndarray]:
    """As `number_items`, given each part's chains and new names, and each trial's part."""
    new_chains = [
        tuple(format_chain([new[name] for name in parse_chain(chain)]) for chain in each)
        for each, new in zip(chains, renamings, strict=True)
    ]
    orders = Orders.of(new_chains, part)
    names = names_in(chain for each in orders.chains for chain in each)
    spelt, numbers = state.boards.spelling.names, {name: k for k, name in enumerate(names)}
    shown = state.shown
    kind = combined(part, *shown.T)  # each different board of each part is renumbered once
    distinct = [
        [numbers[renamings[part[row]][spelt[item]]] if item >= 0 else -1 for item in shown[row]]
        for row in first_rows(kind)
    ]
    boards = np.array(distinct, np.int8).take(kind, axis=0)
    return tuple(series_of(each, names) for each in orders.chains), orders.index, boards


def _by_rank(
    state: ImportState, chains: list[Chains], unit: np.ndarray, part: np.ndarray
) -> list[Renaming]:
    """For each part, its items' ranks as their names."""
    names = [names_in(each) for each in chains]
    if not determines(unit, part) or max(map(len, names)) > limits.ITEMS:
        # An item must keep its name when the order changes, so it takes its first rank.
        first: dict[frozenset[str], int] = {}
        firsts = np.array([first.setdefault(frozenset(own), k) for k, own in enumerate(names)])
        if len(first) == 1 or not determines(unit, firsts[part]):
            raise UserError(
                f"The boards hold more than {limits.ITEMS} different items. Map the columns that "
                "hold each item's rank, or the one that tells the lists apart (--map list=COLUMN)."
            )
        names = [names[k] for k in firsts]
    state.notes.append(
        f"There are over {limits.ITEMS} items, so each is named by its rank in its list."
    )
    return [{name: str(rank) for rank, name in enumerate(own, 1)} for own in names]


def _count(renamings: list[Renaming]) -> int:
    return len({name for each in renamings for name in each.values()})
