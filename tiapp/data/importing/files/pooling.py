"""Several files, or a folder of them, as one sheet: a file for each participant or session."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import polars as pl

from tiapp import limits
from tiapp.data.folder import Folder, is_same_file
from tiapp.data.importing.fields import FIELDS, headed
from tiapp.data.importing.files.sheet import FILE, FILE_SUBJECT, Sheet, labels, read_sheet
from tiapp.data.importing.series.ordering import numbered_order
from tiapp.errors import UserError
from tiapp.files import WORKBOOKS, encodable, explained

Files = str | Path | Iterable[str | Path]
_TABLES = (".csv", ".tsv", *WORKBOOKS)
_SITTING = re.compile(
    r"(?i)[\W_]*(?<![a-z])((day|ses|sess|session|block|run|part)[\W_]?\d+|train(ing)?|test)(?![a-z])"
)


def record_path(table: Path) -> Path:
    """Where the record of an import is kept, beside its table."""
    return table.with_suffix(".import.toml")


def find_files(sources: Files, again: bool = False) -> list[Path]:
    """The tables among these files and folders, each once.

    With `again`, an import that was saved among its sources gives way to them.
    """
    given = [sources] if isinstance(sources, str | Path) else sources
    named = (path for each in given for path in _matches(Path(each).expanduser()))
    found = (path for each in named for path in _tables_in(each, again))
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
    whole = [path.resolve() for path in paths]
    folder = Path(os.path.commonpath(whole)) if len({p.anchor for p in whole}) == 1 else Path()
    sheets: dict[str, Sheet | UserError] = {}
    for path, resolved in zip(paths, whole, strict=True):
        name = encodable("/".join(resolved.parts[len(folder.parts) :]))
        try:
            sheets[name] = read_sheet(path, worksheet)
        except UserError as fault:
            if not path.is_file():
                raise
            sheets[name] = fault
    return _pooled(folder, sheets)


def without(sheet: Sheet, skip: Sequence[str]) -> Sheet:
    """A pool without these files, each given by its name, its path or a pattern such as “*.tsv”."""
    if not (skip and sheet.pooled):
        return sheet

    def is_skipped(name: str) -> bool:
        path = sheet.path / name
        spellings = (name, *labels([name]), path.name)
        return any(
            word in spellings or fnmatch(name, word) or is_same_file(Path(word), path)
            for word in skip
        )

    return _pooled(sheet.path, {n: each for n, each in sheet.pooled.items() if not is_skipped(n)})


def _matches(path: Path) -> list[Path]:
    """What a pattern such as “data/*.csv” stands for. Windows's shells leave that to a program."""
    if "*" not in str(path) or os.path.lexists(path):
        return [path]
    pattern = glob.escape(str(path)).replace("[*]", "*")
    if not (names := glob.glob(pattern)):  # noqa: PTH207 (pathlib takes no absolute pattern)
        raise UserError(f"No file matches {path}.")
    return [*map(Path, numbered_order(names))]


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
    return [*map(Path, numbered_order([*map(str, found)]))]


def _pooled(folder: Path, files: dict[str, Sheet | UserError]) -> Sheet:
    """The files that could be read, end to end. A column that one lacks is empty on its rows."""
    labelled = {label: files[name] for label, name in labels(files).items()}
    sheets = {label: each for label, each in labelled.items() if isinstance(each, Sheet)}
    if not sheets:
        raise next(iter(files.values()), UserError("Every file is left out. Keep at least one."))  # type: ignore[misc]
    tables = [s.cells.with_columns(pl.lit(label).alias(FILE)) for label, s in sheets.items()]
    if all(sheet.is_ours for sheet in sheets.values()):
        tables = _own_tables(tables)
    cells = pl.concat(tables, how="diagonal")
    subjects = {label: _SITTING.sub("", label).strip("/_- ") or "1" for label in sheets}
    is_unnamed = not headed(cells.columns, FIELDS["agent"].headings)
    if is_unnamed and any(map(_SITTING.search, subjects)):
        cells = cells.with_columns(pl.col(FILE).replace(subjects).alias(FILE_SUBJECT))
    return Sheet(
        folder,
        cells.select(pl.exclude(FILE), FILE),
        2,
        np.concatenate([sheet.overlong for sheet in sheets.values()]),
        next((sheet.separator for sheet in sheets.values() if sheet.separator), None),
        pooled=files,
    )


def _own_tables(tables: list[pl.DataFrame]) -> list[pl.DataFrame]:
    """Each of our files holds whole subjects, so a name in two files is two subjects."""
    files = Counter(name for table in tables for name in table["agent"].unique())
    shared = pl.col("agent").is_in([name for name, count in files.items() if count > 1])
    agent = pl.when(shared).then(pl.format("{} ({})", "agent", FILE)).otherwise("agent")
    tables = [table.with_columns(agent=agent) for table in tables]
    recorded = pl.lit("0").alias("reward_assumed")
    return [each if "reward_assumed" in each else each.with_columns(recorded) for each in tables]
