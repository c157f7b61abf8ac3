"""The series that the user gives: for all the trials, or for some, as in “group=b: C > B > A”."""

import re
from collections.abc import Sequence

import numpy as np

from tiapp.data.importing.series.ordering import Chains, names_in
from tiapp.data.importing.state import ImportState
from tiapp.errors import UserError

_SCOPED = re.compile(r"([^=>]+=[^>]*?):\s+(.+>.+)")
_AND = " & "
_FIELDS = ("agent", "phase", "group", "session", "list")


def scoped(chain: str, conditions: dict[str, Sequence[str]]) -> str:
    """A chain for the trials on which these columns have these values."""
    scope = _AND.join(f"{column}={','.join(cells)}" for column, cells in conditions.items())
    return f"{scope}: {chain}"


def given_names(state: ImportState) -> tuple[str, ...]:
    """The items of the user's series, in the order in which it first names them."""
    return names_in(chain for chains in _by_scope(state).values() for chain in chains)


def given_orders(state: ImportState) -> tuple[list[Chains], np.ndarray]:
    """The user's orders, and each trial's among them. Of two that apply, the later holds."""
    scopes = _by_scope(state)
    index = np.full(len(state.rows), -1)
    for number, scope in sorted(enumerate(scopes), key=lambda entry: bool(entry[1])):
        index[_rows_of(state, scope)] = number
    if (index < 0).any():
        row = state.rows[index.argmin()] + state.sheet.first_row
        raise UserError(f"None of the series applies to row {row}. Give one for all other trials.")
    return list(scopes.values()), index


def _by_scope(state: ImportState) -> dict[str, Chains]:
    """The user's chains, by the conditions written before them; "" for those with none."""
    scopes: dict[str, Chains] = {}
    for text in state.recipe.series:
        match = _SCOPED.fullmatch(text)
        name = match[1].partition("=")[0].strip() if match else ""
        is_scoped = match and (name in _FIELDS or state.sheet.parts(name))
        scope, chain = match.groups() if match and is_scoped else ("", text)
        scopes[scope] = (*scopes.get(scope, ()), chain)
    return scopes


def _rows_of(state: ImportState, scope: str) -> np.ndarray:
    marked = np.ones(len(state.rows), bool)
    for condition in filter(None, scope.split(_AND)):
        name, _, cells = (part.strip() for part in condition.partition("="))
        if name in ("agent", "phase"):
            column = state.agent if name == "agent" else state.phase
        else:
            column = state.sheet.coded(state.sheet.column_named(state.columns.get(name, name)))
        wanted = [cells] if cells in column.values else [cell.strip() for cell in cells.split(",")]
        marked &= state.where(name, column, wanted)[state.rows]
    return marked
