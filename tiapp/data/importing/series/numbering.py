"""Giving every list's items their numbers, within the limit on items."""

import numpy as np

from tiapp import limits
from tiapp.data.importing.measures import combined, first_rows
from tiapp.data.importing.series.evidence import Evidence, Orders, rows_by_value
from tiapp.data.importing.series.ordering import Chains
from tiapp.data.importing.state import ImportState
from tiapp.design.series import Series, format_chain, parse_chain, series_of
from tiapp.errors import UserError


def for_each_list(state: ImportState, evidence: Evidence, orders: Orders) -> Orders:
    """The orders with, in each list, only the chains that its items belong to."""
    if "list" not in state.columns or max(map(len, orders.chains)) == 1:
        return orders
    rows = state.rows
    part = combined(orders.index, state.agent.codes[rows], state.list_number[rows])
    homes = [
        {name: chain for chain in chains for name in parse_chain(chain)} for chains in orders.chains
    ]
    each = []
    for _, own in rows_by_value(part):
        number, names = orders.index[own[0]], set(evidence.on(own).names)
        touched = {homes[number][name] for name in names}
        names |= {name for chain in touched for name in parse_chain(chain)}
        each.append(tuple(c for c in orders.chains[number] if not names.isdisjoint(_names((c,)))))
    return Orders.of(each, part)


def number_items(
    state: ImportState, orders: Orders
) -> tuple[tuple[Series, ...], np.ndarray, np.ndarray]:
    """Series that share one numbering, each trial's among them, and its board in those numbers.

    It may put `state.rows` in another order.
    """
    rows = state.rows
    lists, agent = state.list_number[rows], state.agent.codes[rows]
    unit = combined(agent, lists)
    interleaved = not state.sheet.is_ours and np.count_nonzero(np.diff(unit)) > unit.max()
    part = combined(orders.index, lists if interleaved else 0 * lists)
    firsts = first_rows(part)
    chains = [orders.chains[number] for number in orders.index[firsts]]
    renamings = [{name: name for name in _names(each)} for each in chains]
    homes = {(name, lists[row]) for row, own in zip(firsts, renamings, strict=True) for name in own}
    if interleaved and len({name for name, _ in homes}) < len(homes):
        labels = [state.coded("list").at(int(rows[row])) for row in firsts]
        marked = [
            {n: f"{n} ({label})" for n in own} for label, own in zip(labels, renamings, strict=True)
        ]
        if is_marked := _count(marked) <= limits.ITEMS:
            renamings = marked
            state.notes.append(
                "The lists are interleaved, so each item's name includes its list's."
            )
        interleaved = not is_marked
    else:
        interleaved = interleaved and _count(renamings) > limits.ITEMS
    if _count(renamings) > limits.ITEMS:
        renamings = _by_rank(state, chains, unit, part)
    new_chains = [
        tuple(format_chain([new[name] for name in parse_chain(chain)]) for chain in each)
        for each, new in zip(chains, renamings, strict=True)
    ]
    renamed = Orders.of(new_chains, part)
    names = _names(tuple(chain for each in renamed.chains for chain in each))
    spelt, numbers = state.boards.spelling.names, {name: k for k, name in enumerate(names)}
    # Each different board of each part is renumbered once.
    shown = state.boards.items.take(rows, axis=0)
    kind = combined(part, *shown.T)
    distinct = [
        [numbers[renamings[part[row]][spelt[item]]] if item >= 0 else -1 for item in shown[row]]
        for row in first_rows(kind)
    ]
    boards = np.array(distinct, np.int8).take(kind, axis=0)
    order = np.argsort(unit, kind="stable") if interleaved else slice(None)
    if interleaved:
        state.notes.append("The interleaved lists have too many items, so each is put together.")
    state.rows = rows[order]
    return (
        tuple(series_of(each, names) for each in renamed.chains),
        renamed.index[order],
        boards[order],
    )


def _by_rank(
    state: ImportState, chains: list[Chains], unit: np.ndarray, part: np.ndarray
) -> list[dict[str, str]]:
    """For each part, its items' names as their ranks."""
    sets = combined(np.unique([str(sorted(_names(c))) for c in chains], return_inverse=True)[1])
    if combined(unit, part).max() > unit.max() or max(map(len, map(_names, chains))) > limits.ITEMS:
        if sets.max() == 0 or combined(unit, sets[part]).max() > unit.max():
            raise UserError(
                f"The boards hold more than {limits.ITEMS} different items. Map the columns that "
                "hold each item's rank, or the one that tells the lists apart (--map list=COLUMN)."
            )
        chains = [chains[first] for first in np.unique(sets, return_index=True)[1][sets]]
    state.notes.append(
        f"There are over {limits.ITEMS} items, so each is named by its rank in its list."
    )
    return [{name: str(rank) for rank, name in enumerate(_names(each), 1)} for each in chains]


def _count(renamings: list[dict[str, str]]) -> int:
    return len({name for each in renamings for name in each.values()})


def _names(chains: Chains) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for chain in chains for name in parse_chain(chain)))
