"""The agent table's rows: filtered by what the user typed, sorted, and ready to show."""

import operator
import re
from typing import Any

import numpy as np
import pandas as pd

from tiapp.analysis.effects import SCORES, Tally, agent_scores
from tiapp.analysis.effects.findings import worded
from tiapp.errors import UserError, suggest
from tiapp.gui.theme import colours
from tiapp.gui.widgets.table import LEFT, RIGHT, CellStyle, TableColumn

_TITLES = {
    "agent": "Agent",
    "group": "Group",
    "series": "First order",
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
_BETWEEN_TERMS = re.compile(r'(?:,\s|;|\band\b)(?=(?:[^"]*"[^"]*")*[^"]*$)')  # outside quotes
_NO_YES = ["no", "yes"]
_WORDS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


class AgentList:
    """A cohort's agents with their scores. Settings that all of them share are not shown."""

    def __init__(self, tally: Tally) -> None:
        self._tally, self._titles = tally, _TITLES | tally.swept
        self.table = table = agent_scores(tally)  # every column, for saving
        self.values: dict[str, np.ndarray] = {}  # numbers, or codes of `_labels` with -1 for none
        self._labels: dict[str, list[str]] = {}
        shown = [name for name in table if name in self._titles and table[name].count()]
        for name in {"model", "series"}.intersection(shown).difference(tally.swept):
            if table[name].nunique() < 2:
                shown.remove(name)
        shown.sort(key=lambda name: name not in ("agent", "group"))
        if not tally.judged:
            shown.remove("passed")
        for name in shown:
            if name in ("passed", "solved", *tally.switches):
                self.values[name] = table[name].to_numpy(np.int8, na_value=-1)
                self._labels[name] = _NO_YES
            elif pd.api.types.is_numeric_dtype(table[name]):
                self.values[name] = table[name].to_numpy(float, na_value=np.nan)
            else:
                self.values[name], texts = pd.factorize(table[name], sort=name != "stack")
                self._labels[name] = [worded(tally, name, text) for text in texts]
        scores = SCORES.keys() & self.values.keys()
        self._rounded = {name for name in scores if (self.values[name].round(1) % 1 > 0).any()}

    def select(self, text: str, sort: str, descending: bool) -> np.ndarray:
        """The rows that meet every term of `text`, in order. Empty cells come last."""
        keep = np.ones(len(self.table), bool)
        for term in _BETWEEN_TERMS.split(text):
            if term := term.strip(" ,"):
                keep &= self._matches(term)
        rows = np.flatnonzero(keep)
        keys = self.values.get(sort, self.values["agent"])[rows]
        if labels := self._labels.get(sort):
            ranks = np.argsort(np.argsort(labels)) if sort == "stack" else np.arange(len(labels))
            keys = np.append(ranks, np.nan)[keys]
        return rows[np.argsort(-keys if descending else keys, kind="stable")]

    def columns(self, rows: np.ndarray, sort: str, descending: bool) -> list[TableColumn]:
        """The columns that show these rows, with an arrow on the one that they are sorted by."""
        arrows = {sort: " ↓" if descending else " ↑"}
        return [self._column(name, rows, arrows.get(name, "")) for name in self.values]

    def _column(self, name: str, rows: np.ndarray, arrow: str) -> TableColumn:
        values, labels = self.values[name], self._labels.get(name)

        def text(row: int) -> str:
            value = values[rows[row]]
            if labels:
                return labels[value] if value >= 0 else ""
            if np.isnan(value):
                return ""
            return f"{value:z.1f}" if name in self._rounded else f"{value:z.12g}"

        def failing(row: int) -> CellStyle | None:
            return None if values[rows[row]] else CellStyle(colours().bad)

        is_score = name in SCORES and name not in self._tally.agents
        tip = (f"{SCORES[name].label}. " if is_score else "") + f"In a filter: {name}"
        style = failing if name in ("passed", "solved") else None
        title, alignment = self._titles[name] + arrow, LEFT if labels else RIGHT
        return TableColumn(title, text, alignment, tip, style, (labels or [])[:50])

    def _matches(self, term: str) -> np.ndarray:
        names = {self._titles[name].rstrip(" %").casefold(): name for name in self.values}
        names |= {name.casefold(): name for name in self.values}
        found = _TERM.fullmatch(term)
        if found and (name := names.get(found[1].casefold())):
            word = found[3].strip("\"'")
            if name == "model":  # by its name or by its title
                word = worded(self._tally, "model", word)
            return self._compared(name, _OPERATORS[found[2]], word)
        if term.isdecimal():
            return self.values["agent"] == int(term)
        if term.casefold() in ("passed", "rejected", "failed"):
            return self._tally.passed == (term.casefold() == "passed")
        hits = np.zeros(len(self.table), bool)
        for name, labels in self._labels.items():
            holds = [term.casefold() in label.casefold() for label in labels]
            hits |= np.array([*holds, False])[self.values[name]]
        if found and not hits.any():
            raise UserError(
                f"There is no column “{found[1]}”. {suggest(found[1], list(self.values))}"
            )
        return hits

    def _compared(self, name: str, compare: Any, word: str) -> np.ndarray:
        values, labels = self.values[name], self._labels.get(name)
        if labels is _NO_YES:
            values = np.where(values < 0, np.nan, values)
        elif labels:
            if compare not in (operator.eq, operator.ne):
                raise UserError(f"“{name}” holds text. Use = or != with it.")
            holds = [compare(label.casefold(), word.casefold()) for label in (*labels, "none")]
            return np.array(holds)[values]
        if word.casefold() == "none":
            return compare(np.isnan(values), True)
        try:
            number = float(_WORDS.get(word.casefold(), word).replace(",", "."))
        except ValueError:
            raise UserError(f"Compare “{name}” with a number, as in {name} > 10.") from None
        return compare(np.where(np.isclose(values, number, 1e-11, 0), number, values), number)


def filter_for(values: dict[str, str]) -> str:
    """The filter that lists the agents with these values."""
    words = {key: f'"{v}"' if _BETWEEN_TERMS.search(v) else v for key, v in values.items()}
    return " and ".join(f"{key} = {word}" for key, word in words.items())


def listed_agents(tally: Tally, text: str, sort: str, descending: bool) -> pd.DataFrame:
    """Every column of the rows that `AgentList.select` gives."""
    agents = AgentList(tally)
    return agents.table.iloc[agents.select(text, sort, descending)]
