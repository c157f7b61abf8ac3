"""Checking that each file of a pool belongs in it."""

from itertools import accumulate

import numpy as np
import polars as pl

from tiapp.data.importing.files.sheet import FILE, Sheet, labels
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.report import UNWANTED
from tiapp.data.importing.state import ImportState
from tiapp.data.importing.structure.rows import FEWEST_COPIED
from tiapp.errors import UserError
from tiapp.words import first_few


def check_readable(state: ImportState) -> None:
    """Ask about files that cannot be read or pooled, and note which were read."""
    sheet = state.sheet
    if faults := {name: each for name, each in sheet.pooled.items() if isinstance(each, UserError)}:
        _ask_to_skip(state, str(next(iter(faults.values()))), list(faults))
    if not len(sheet):
        raise UserError(f"There is a header and no trials in {sheet.title}.")
    sheets = {name: each for name, each in sheet.pooled.items() if isinstance(each, Sheet)}
    ours = [name for name, each in sheets.items() if each.is_ours]
    if 0 < len(ours) < len(sheets):
        others = [name for name in sheets if name not in ours]
        doubt = f"{ours[0]} is a table from tiapp and {others[0]} is not, so they cannot be pooled."
        _ask_to_skip(state, doubt, *sorted((ours, others), key=len))
    if len(sheet.names) > 1:
        state.notes.append(f"Read the sheet “{sheet.name}”, of {len(sheet.names)}.")
    if sheets:
        starts = accumulate(map(len, sheets.values()), initial=sheet.first_row)
        where = [f"{name} from {start}" for name, start in zip(sheets, starts, strict=False)]
        state.notes.append(f"Rows are numbered through the files: {first_few(where, 4)}.")
    if state.recipe.skip:
        state.notes.append(f"Files left out: {first_few(state.recipe.skip)}.")


def check_files(state: ImportState) -> None:
    """Ask about files that gave no trials, unless the user's choice of rows accounts for that."""
    if not state.sheet.pooled:
        return
    files = state.sheet.coded(FILE)
    unwanted = [group.rows for group in state.left_out if group.kind == UNWANTED]
    seen = np.unique(files.codes[np.concatenate([state.rows, *unwanted])])
    useful = {files.values[code] for code in seen}
    if idle := [name for label, name in labels(state.sheet.pooled).items() if label not in useful]:
        used = ", ".join(state.columns.values())
        _ask_to_skip(
            state, f"{idle[0]} has no trials in the columns that were read ({used}).", idle
        )


def check_copies(state: ImportState) -> None:
    """Ask about a file that repeats a subject's trials from another, as a copy or a merge does."""
    sheet, recipe = state.sheet, state.recipe
    field = "agent" if state.columns.get("agent") == FILE else "session"
    if not sheet.pooled or sheet.is_ours or recipe.columns.get(field) == FILE:
        return
    used = {part for name in state.columns.values() for part in sheet.parts(name)} - {FILE}
    trials = {
        "agent": state.agent.codes,
        "cells": sheet.cells.select(sorted(used)).hash_rows(),
        FILE: sheet.text(FILE),
    }
    runs = (
        pl.DataFrame(trials)[state.rows]
        .group_by(FILE, "agent", maintain_order=True)
        .agg(pl.col("cells").implode().hash().first(), pl.len())
        .filter(pl.col("len") >= FEWEST_COPIED)
    )
    alike = runs.group_by("cells", maintain_order=True).agg(
        pl.col(FILE).unique(maintain_order=True)
    )
    if not (copies := [files for files in alike[FILE].to_list() if len(files) > 1]):
        return
    first, second = (labels(sheet.pooled)[each] for each in copies[0][:2])
    meaning = f"The files hold different {'subjects' if field == 'agent' else 'sessions'}"
    others = {meaning: recipe.but(columns={field: FILE})}
    doubt = f"{first} and {second} hold the very same trials of a subject."
    _ask_to_skip(state, doubt, [second], [first], others=others)


def _ask_to_skip(
    state: ImportState, doubt: str, *choices: list[str], others: dict[str, Recipe] | None = None
) -> None:
    """Offer to leave out each of these sets of files."""
    recipe = state.recipe
    skips = {f"Leave out {first_few(n)}": recipe.but(skip=[*recipe.skip, *n]) for n in choices}
    raise state.question(doubt, skips | (others or {}))
