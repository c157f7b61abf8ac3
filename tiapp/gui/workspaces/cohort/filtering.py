"""The agent table's rows: filtered by what the user typed, sorted, and ready to show."""

import operator
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tiapp.analysis.effects import SCORES, Tally, agent_scores
from tiapp.analysis.effects.findings import worded
from tiapp.errors import UserError, suggest

_TITLES = {
    "agent": "Agent",
    "model": "Model",
    "passed": "Passed",
    "failed_phase": "Failed in",
    "trials": "Trials",
    "errors": "Errors",
    "last_error": "Last error",
    "stack": "Stack",
    "solved": "Solved",
    "fault": "Fault",
    "inference": "Inference %",
    "premises": "Premises %",
    "triads": "Triads %",
    "end_anchor": "End anchor",
    "serial_position": "Serial position",
    "distance": "Distance",
}
_OPERATORS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_TERM = re.compile(rf"(.+?)\s*({'|'.join(_OPERATORS)})\s*(.*)")
_NO_YES = ["no", "yes"]
_WORDS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    title: str
    tip: str
    values: np.ndarray  # numbers, or codes of `labels` with -1 for none
    labels: list[str] | None = None

    def text(self, row: int) -> str:
        value = self.values[row]
        if self.labels is not None:
            return self.labels[value] if value >= 0 else ""
        if np.isnan(value):
            return ""
        return f"{value:z.1f}" if self.name in SCORES and value % 1 else f"{value:z.12g}"


@dataclass(frozen=True, eq=False)
class Listing:
    tally: Tally
    table: pd.DataFrame  # every column, for saving
    columns: list[Column]


def make_listing(tally: Tally) -> Listing:
    """The agents with their scores. Settings that all of them share are not shown."""
    table, titles = agent_scores(tally), _TITLES | tally.swept
    shown = [name for name in table if name in titles and table[name].count()]
    if "model" not in tally.swept:
        shown.remove("model")
    if not tally.judged:
        shown.remove("passed")
    columns = []
    for name in shown:
        tip = f"{SCORES[name].label}. " if name in SCORES and name not in tally.agents else ""
        values, labels = table[name], None
        if name in ("passed", "solved", *tally.switches):
            values, labels = values.to_numpy(np.int8, na_value=-1), _NO_YES
        elif pd.api.types.is_numeric_dtype(values):
            values = values.to_numpy(float, na_value=np.nan)
        else:
            values, texts = pd.factorize(values, sort=name != "stack")
            labels = [worded(tally, name, text) for text in texts]
        columns.append(Column(name, titles[name], f"{tip}In a filter: {name}", values, labels))
    return Listing(tally, table, columns)


def select(listing: Listing, text: str, sort: str, descending: bool) -> np.ndarray:
    """The rows that meet every term of `text`, in order. Empty cells come last."""
    keep = np.ones(len(listing.table), bool)
    for term in re.split(r",\s|;|\band\b", text):
        if term := term.strip(" ,"):
            keep &= _matches(listing, term)
    rows = np.flatnonzero(keep)
    column = next((each for each in listing.columns if each.name == sort), listing.columns[0])
    keys = column.values[rows]
    if column.labels is not None:
        ranks = np.argsort(np.argsort(column.labels)) if column.name == "stack" else None
        order = np.arange(len(column.labels)) if ranks is None else ranks
        keys = np.append(order, np.nan)[keys]
    return rows[np.argsort(-keys if descending else keys, kind="stable")]


def listed_agents(tally: Tally, text: str, sort: str, descending: bool) -> pd.DataFrame:
    listing = make_listing(tally)
    return listing.table.iloc[select(listing, text, sort, descending)]


def _matches(listing: Listing, term: str) -> np.ndarray:
    named = {column.title.rstrip(" %").casefold(): column for column in listing.columns}
    named |= {column.name.casefold(): column for column in listing.columns}
    found = _TERM.fullmatch(term)
    if found and (column := named.get(found[1].casefold())):
        word = found[3].strip("\"'")
        if column.name == "model":  # by its name or by its title
            word = worded(listing.tally, "model", word)
        return _compared(column, _OPERATORS[found[2]], word)
    if term.isdecimal():
        return listing.columns[0].values == int(term)
    if term.casefold() in ("passed", "rejected", "failed"):
        return listing.tally.passed == (term.casefold() == "passed")
    hits = np.zeros(len(listing.table), bool)
    for column in listing.columns:
        if column.labels is not None:
            holds = [term.casefold() in label.casefold() for label in column.labels]
            hits |= np.array([*holds, False])[column.values]
    if found and not hits.any():
        names = [column.name for column in listing.columns]
        raise UserError(f"There is no column “{found[1]}”. {suggest(found[1], names)}")
    return hits


def _compared(column: Column, compare: Any, word: str) -> np.ndarray:
    if column.labels is not None and column.labels is not _NO_YES:
        if compare not in (operator.eq, operator.ne):
            raise UserError(f"“{column.name}” holds text. Use = or != with it.")
        holds = [compare(label.casefold(), word.casefold()) for label in (*column.labels, "none")]
        return np.array(holds)[column.values]
    values = (
        column.values
        if column.labels is None
        else np.where(column.values < 0, np.nan, column.values)
    )
    if word.casefold() == "none":
        return compare(np.isnan(values), True)
    try:
        number = float(_WORDS.get(word.casefold(), word).replace(",", "."))
    except ValueError:
        raise UserError(
            f"Compare “{column.name}” with a number, as in {column.name} > 10."
        ) from None
    return compare(np.where(np.isclose(values, number, 1e-11, 0), number, values), number)
