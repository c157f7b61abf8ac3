"""What only tiapp's own tables have: a recorded series, positions, and forced trials."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from tiapp import limits
from tiapp.data.importing import values
from tiapp.data.importing.boards.parsing import distinct_boards
from tiapp.data.importing.files.pooling import record_path
from tiapp.data.importing.files.sheet import FILE
from tiapp.data.importing.measures import rows_by_value
from tiapp.data.importing.series.evidence import Evidence, Orders
from tiapp.data.importing.series.ordering import Chains, chains_of, implied_series
from tiapp.data.importing.state import ImportState
from tiapp.data.importing.trials import rearrange
from tiapp.design.series import Series, series_from_text, series_of
from tiapp.design.storage import read_toml
from tiapp.errors import UserError, prefixed
from tiapp.files import encodable, read_text


def own_orders(state: ImportState, evidence: Evidence) -> tuple[Orders, str]:
    """From the `series` column; else from a file beside each table that fits it; else its rows."""
    sheet, rows = state.sheet, state.rows
    found: list[Chains] = []
    part, origins = np.full(len(rows), -1), []
    if "series" in sheet.columns:
        column = sheet.coded("series").on(rows)
        with prefixed(f"The column “series” of {sheet.title}"):
            found = [chains_of(series_from_text(text)) if text else () for text in column.values]
        part = np.where(column.each(bool, bool), column.codes, -1)
        origins.append("from the column “series”")
    distances = np.nan_to_num(state.sheet.numbers("distance")[rows])
    files = sheet.coded(FILE).on(rows) if sheet.pooled else None
    sources, unrecorded = sheet.sources, []
    for code, own in rows_by_value(np.where(part < 0, files.codes if files else 0, -1)):
        if code < 0:
            continue
        beside = _recorded_series((sources[files.values[code]] if files else sheet).path)
        if fit := next((b for b in beside if _fits(b[1], evidence.on(own), distances[own])), None):
            part[own] = len(found)
            found.append(chains_of(fit[1]))
            origins.append(f"from {fit[0].name}")
        else:
            unrecorded.append(own)
    for own in unrecorded:
        alone = evidence.on(own)
        series = _implied(alone, distances[own])
        if not series or len(series.names) < len(evidence.names):  # others may show the rest
            every = np.concatenate(unrecorded)
            likely = [*map(series_of, dict.fromkeys(filter(None, found)))]
            wider = filter(None, [*likely, _implied(evidence.on(every), distances[every])])
            series = next((each for each in wider if _fits(each, alone, distances[own])), series)
        if not series:
            raise UserError(
                f"The trials in {sheet.title} do not show where every item stands. Put its "
                "design.toml back beside it, or import it and give the series (--series CHAIN)."
            )
        part[own] = len(found)
        found.append(chains_of(series))
        origins.append("implied by which choices were right")
    orders = Orders.of(found, part)
    if sheet.pooled and not {"series", "group"} & set(sheet.columns):
        kinds = {frozenset(series_of(chains).names): "; ".join(chains) for chains in orders.chains}
        if len(kinds) > 1:
            raise UserError(
                "Only trials on one series' items can be pooled, but these have "
                f"{' and '.join([*kinds.values()][:2])}. Leave some files out (--skip NAME)."
            )
    return orders, origins[0]


def _fits(series: Series, evidence: Evidence, distances: np.ndarray) -> bool:
    if not set(evidence.names) <= set(series.names) or evidence.against(chains_of(series)).any():
        return False
    distinct, index = distinct_boards(evidence.boards)
    numbers = np.array([*map(series.number, evidence.names), -1])
    return bool((series.distances(numbers[distinct])[index] == distances).all())


def _implied(evidence: Evidence, distances: np.ndarray) -> Series | None:
    """Our tables list each board's best item first, and give premises a distance of 1."""
    if len(evidence.names) > limits.ITEMS:
        return None
    distinct, index = distinct_boards(evidence.boards)
    premises, before = np.zeros((2, len(evidence.names), len(evidence.names)), bool)
    for a, b in ((0, 1), (1, 2), (0, 2)):
        shown = distinct[(distinct[:, b] >= 0) & (distinct[:, a] != distinct[:, b])]
        before[shown[:, a], shown[:, b]] = True
    adjacent = distinct[np.unique(index[distances == 1])]
    premises[adjacent[:, 0], adjacent.max(axis=1, where=adjacent != adjacent[:, :1], initial=0)] = 1
    return implied_series(evidence.names, evidence.wins(), premises | premises.T, before)


def _read_record(path: Path) -> dict[str, Any]:
    return read_toml(read_text(path, limits.DESIGN_BYTES), path.name)


def _recorded_series(table: Path) -> Iterator[tuple[Path, Series]]:
    for path in (record_path(table), table.with_name("design.toml")):
        with suppress(UserError, KeyError, TypeError):
            chains = _read_record(path)["series"]
            yield path, series_of((chains,) if isinstance(chains, str) else tuple(chains))


def original_names(table: Path) -> list[str]:
    """The names of the files from which this one was imported, or else its own."""
    with suppress(UserError, KeyError, TypeError):
        return [str(name) for name in _read_record(record_path(table))["files"]]
    return [encodable(table.name)]


def restore(state: ImportState, rows: np.ndarray) -> bool:
    """Put the boards as they stood, and mark forced trials. Says whether positions were known."""
    sheet, order = state.sheet, state.rows
    if "forced" in sheet.columns:
        rows["forced"] = sheet.coded("forced").each(values.flag)[order] == values.YES
    every, listed = np.arange(len(rows)), rows["board"].astype(np.int64)
    meant = rows["position"]
    if "intended" in sheet.columns:
        item = sheet.coded("intended").each(state.boards.spelling.find)
        meant = np.where((found := state.boards.position_of(item)[order]) < 0, meant, found)
    rows["intended"] = meant
    placed = np.full((len(rows), 4), -1)
    for k, name in enumerate(("position_1", "position_2", "position_3")):
        if name in sheet.columns:
            placed[every, sheet.coded(name).each(_place)[order]] = listed[:, k]
    boards = placed[:, :3]
    known = bool((np.sort(boards) == np.sort(listed)).all() and boards[:, :2].min() >= 0)
    rearrange(rows, boards if known else listed)
    return known


def _place(cell: str) -> int:
    return {"1": 0, "2": 1, "3": 2}.get(values.plain_number(cell), 3)
