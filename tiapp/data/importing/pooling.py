"""Several files, or a folder of them, as one sheet: a file for each participant or session."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from tiapp import limits
from tiapp.data.folder import Folder
from tiapp.data.importing.sheet import FILE, Sheet, read_sheet
from tiapp.errors import UserError
from tiapp.files import WORKBOOKS, encodable, explained

Files = str | Path | Iterable[str | Path]
_TABLES = (".csv", ".tsv", *WORKBOOKS)


def record_path(table: Path) -> Path:
    """Where the record of an import is kept, beside its table."""
    return table.with_suffix(".import.toml")


def find_files(sources: Files, again: bool = False) -> list[Path]:
    """The tables among these files and folders, each once.

    With `again`, an import that was saved among its sources gives way to them.
    """
    given = [sources] if isinstance(sources, str | Path) else sources
    found = (path for each in given for path in _tables_in(Path(each).expanduser(), again))
    if not (paths := list({path.resolve(): path for path in found}.values())):
        raise UserError("Name at least one file of trials.")
    return paths


def read_files(sources: Files, worksheet: str | None = None) -> Sheet:
    """The rows of these files and folders, end to end. A file named twice is read once."""
    paths = find_files(sources)
    if len(paths) == 1:
        return read_sheet(paths[0], worksheet)
    if sum(path.stat().st_size for path in paths if path.is_file()) > limits.IMPORT_BYTES:
        raise UserError(f"Together the files pass the limit of {limits.IMPORT_BYTES // 2**20} MB.")
    return _pooled([read_sheet(path, worksheet) for path in paths])


def _tables_in(path: Path, again: bool) -> list[Path]:
    if not path.is_dir():
        return [path]
    own = path / "trials.csv"
    with explained("look in", path):
        if own.exists() and not (again and record_path(own).exists()):
            return [own]
        for table in (*path.glob("trials.incomplete.csv"), *path.glob("*/trials.incomplete.csv")):
            if not table.with_name("trials.csv").exists():
                raise UserError(f"The trials in {table.parent} are unfinished. Finish them first.")
        # “~” and “.” begin the names of a spreadsheet's locks and of hidden files.
        tables = [
            p for p in path.iterdir() if p.suffix.lower() in _TABLES and p.name[0] not in "~."
        ]
        tables += path.glob("*/trials.csv")
        names = Folder(path, "import", ()).recorded() if own.exists() else set()
    # An import saved among the files that it came from would count their trials twice.
    results = {path / name for name in names}
    sources = [p for p in tables if not record_path(p).exists() and p not in results]
    if not (found := sources or ([own] if own.exists() else tables)):
        raise UserError(f"{path} holds no CSV, TSV or xlsx file, and no folder with a trials.csv.")
    return sorted(found, key=lambda p: re.sub(r"\d+", lambda number: number[0].zfill(20), str(p)))


def _pooled(sheets: Sequence[Sheet]) -> Sheet:
    paths = [sheet.path.resolve() for sheet in sheets]
    folder = Path(os.path.commonpath(paths)) if len({p.anchor for p in paths}) == 1 else Path()
    stems = [p.parent if p.name == "trials.csv" else p.with_suffix("") for p in paths]
    labels = ["/".join(stem.parts[len(folder.parts) :]) or folder.name for stem in stems]
    ours = all(sheet.is_ours for sheet in sheets)
    for sheet in () if ours else sheets:
        if odd := sorted(set(sheet.columns) ^ set(sheets[0].columns)):
            raise UserError(
                f"{sheet.path} and {sheets[0].path} cannot be pooled: only one of them has a "
                f"column “{odd[0]}”. Import each on its own, and pool the results."
            )
    tables = [
        sheet.cells.with_columns(pl.lit(encodable(label)).alias(FILE))
        for sheet, label in zip(sheets, labels, strict=True)
    ]
    if ours:  # each file holds whole subjects, so a name in two files is two subjects
        files = Counter(name for table in tables for name in table["agent"].unique())
        shared = pl.col("agent").is_in([name for name, count in files.items() if count > 1])
        renamed = pl.when(shared).then(pl.format("{} ({})", "agent", FILE)).otherwise("agent")
        tables = [table.with_columns(agent=renamed) for table in tables]
    return Sheet(
        folder,
        pl.concat(tables, how="diagonal"),
        2,
        np.concatenate([sheet.overlong for sheet in sheets]),
        next((sheet.separator for sheet in sheets if sheet.separator), None),
        pooled={sheet.path: len(sheet) for sheet in sheets},
    )
