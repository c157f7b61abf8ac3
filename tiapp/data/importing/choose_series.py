"""Which series a file's trials belong to, when the user has not said."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tiapp import limits
from tiapp.data.importing.boards import distinct_boards
from tiapp.data.importing.ordering import (
    chains_of,
    has_gaps,
    implied_series,
    natural_order,
    wins,
)
from tiapp.data.importing.pooling import record_path
from tiapp.data.importing.sheet import Sheet
from tiapp.design.series import Series, format_chain, series_of
from tiapp.errors import UserError
from tiapp.files import read_text

_IMPLIED = "implied by which choices were right"


@dataclass(frozen=True, eq=False)
class Evidence:
    """The usable rows, with items numbered along `names`."""

    names: Sequence[str]
    boards: np.ndarray
    chosen: np.ndarray | None
    flags: np.ndarray | None  # the file's own scoring; negative where it has none

    def renumbered(self, series: Series) -> np.ndarray:
        """For each of our items, and then for -1, its number in `series`."""
        return np.array([*map(series.number, self.names), -1])

    def disagreements(self, series: Series) -> np.ndarray:
        """The rows that the file scores otherwise than `series` does."""
        if self.chosen is None or self.flags is None:
            return np.zeros(len(self.boards), bool)
        numbers, (distinct, index) = self.renumbered(series), distinct_boards(self.boards)
        answers = series.answers(numbers[distinct])[index]
        return (
            (answers >= 0) & (self.flags >= 0) & ((numbers[self.chosen] == answers) != self.flags)
        )

    def wins(self) -> np.ndarray:
        if self.chosen is None or self.flags is None:
            return np.zeros((len(self.names),) * 2, int)
        return wins(self.boards, self.chosen, self.flags, len(self.names))


def laboratory_series(evidence: Evidence, warnings: list[str]) -> tuple[Series, str]:
    """The natural order, unless the file's scoring clearly shows another; and its origin."""
    implied = implied_series(evidence.names, evidence.wins())
    settled = implied and len(implied.chains) == 1 and evidence.disagreements(implied).mean() < 0.02
    if order := natural_order(evidence.names):
        natural = series_of((format_chain(order),))
        if implied and settled and (against := evidence.disagreements(natural)).mean() > 0.05:
            upside_down = implied.names == natural.names[::-1]
            warnings.append(
                f"The file's “correct” disagrees with the natural order, {format_chain(order)}, on "
                f"{against.sum():,} of {len(against):,} trials"
                f"{': that order is upside down' if upside_down else ''}. The series follows the "
                "file instead. If that is wrong, give the series (--series CHAIN)."
            )
            return implied, _IMPLIED
        gaps = ", which has gaps: give the series if it has more items" if has_gaps(order) else ""
        return natural, f"the items' natural order{gaps}"
    if implied and settled:
        return implied, _IMPLIED
    cause = "The items are not numbers or single letters, so their order is unknown."
    if implied and len(implied.chains) > 1 and not evidence.disagreements(implied).any():
        cause = f"The right choices imply only {'; '.join(chains_of(implied))}."
    elif evidence.wins().any():
        cause = "The right choices imply no one order; subjects may have had different series."
    raise UserError(
        f"{cause} Give the series, best first (--series CHAIN). The items are: "
        f"{', '.join(evidence.names)}."
    )


def own_series(evidence: Evidence, distances: np.ndarray, sheet: Sheet) -> tuple[Series, str]:
    """The series of a table that tiapp wrote: from a file beside it that fits, or from its rows."""
    distinct, index = distinct_boards(evidence.boards)
    recorded = [found for path in sheet.files if (found := list(_recorded_series(path)))]
    kinds = {"; ".join(chains_of(found[0][1])): found[0][0].parent for found in recorded}
    if len(kinds) > 1:
        both = " and ".join([f"{folder} has {chains}" for chains, folder in kinds.items()][:2])
        raise UserError(f"Only trials on one series can be pooled, but {both}. Keep them apart.")
    for beside, series in recorded[0] if recorded else ():
        if set(evidence.names) <= set(series.names) and not evidence.disagreements(series).any():
            expected = series.distances(evidence.renumbered(series)[distinct])[index]
            if (expected == distances).all():
                return series, f"from {beside.name}"
    premises, before = np.zeros((2, len(evidence.names), len(evidence.names)), bool)
    for a, b in ((0, 1), (1, 2), (0, 2)):
        shown = distinct[(distinct[:, b] >= 0) & (distinct[:, a] != distinct[:, b])]
        before[shown[:, a], shown[:, b]] = True
    adjacent = distinct[np.unique(index[distances == 1])]
    premises[adjacent[:, 0], adjacent.max(axis=1, where=adjacent != adjacent[:, :1], initial=0)] = 1
    if implied := implied_series(evidence.names, evidence.wins(), premises | premises.T, before):
        return implied, _IMPLIED
    raise UserError(
        f"The trials in {sheet.title} do not show where every item stands. Put its design.toml "
        "back beside it, or import it and give the series (--series CHAIN)."
    )


def _recorded_series(table: Path) -> Iterator[tuple[Path, Series]]:
    for path in (record_path(table), table.with_name("design.toml")):
        with suppress(UserError, tomllib.TOMLDecodeError, KeyError, TypeError):
            chains = tomllib.loads(read_text(path, limits.DESIGN_BYTES))["series"]
            yield path, series_of((chains,) if isinstance(chains, str) else tuple(chains))
