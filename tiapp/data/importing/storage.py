"""Imported trials on disk: trials.csv, with a record of the import beside it."""

import tomllib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w
from pydantic import TypeAdapter, ValidationError

from tiapp import limits
from tiapp.data.folder import Folder, is_same_file
from tiapp.data.importing.convert import convert
from tiapp.data.importing.files.pooling import Files, find_files, read_files, record_path
from tiapp.data.importing.files.sheet import sheet_from_text
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.report import Imported
from tiapp.data.importing.series.ordering import chains_of
from tiapp.data.importing.trials import Trials
from tiapp.data.writing import csv_bytes, write_table
from tiapp.errors import UserError
from tiapp.files import encodable, read_text, replacing
from tiapp.version import VERSION

_TABLE, _RECORD = "trials.csv", "trials.import.toml"
_ADDING = ("no_feedback", "missing", "skip")  # options whose words add to the saved ones


def read_trials(source: Files | pd.DataFrame | Trials) -> Trials:
    """One trials.csv of ours or several, in any dialect or as xlsx; or such a DataFrame."""
    if isinstance(source, Trials):
        return source
    if isinstance(source, pd.DataFrame):
        sheet = sheet_from_text(csv_bytes(source).decode(), Path("the table"))
        recipe = Recipe(series=() if "series" in source else source.attrs.get("series", ()))
    else:
        sheet, recipe = read_files(source), Recipe()
    for each in sheet.pooled.values() or [sheet]:
        if isinstance(each, UserError):
            raise each
        if not each.is_ours:
            raise UserError(
                f"{each.path.name} is not a trials.csv from tiapp. Convert it with `tiapp import`."
            )
    imported = convert(sheet, recipe)
    if lost := [str(group) for group in imported.left_out if group.reason != "empty"]:
        raise UserError(
            f"Something in {sheet.title} has been changed or cut short. {lost[0]}. "
            "Mend it, or let `tiapp import` leave such rows out."
        )
    is_table = isinstance(source, pd.DataFrame)
    return replace(imported.trials, file_names=()) if is_table else imported.trials


def import_file(
    source: Files,
    recipe: Recipe,
    out: Path | None = None,
    *,
    overwrite: bool = False,
) -> Imported:
    """Convert a file, or a pool of them, and, given a folder `out`, save trials.csv there."""
    paths = find_files(source, again=True)
    if out:
        _folder(out, paths).check(overwrite)  # refuse before the work, not after it
    imported = convert(read_files(paths, recipe.sheet), recipe)
    if out:
        save(imported, out / _TABLE, overwrite)
    return imported


def _folder(path: Path, inputs: Iterable[Path]) -> Folder:
    return Folder(path, "import", (_TABLE, _RECORD), inputs)


def also_replaced(imported: Imported, path: Path) -> list[str]:
    """The files that `save` would remove, besides `path` and its record."""
    earlier = _folder(path.parent, imported.sheet.files).earlier() if path.name == _TABLE else []
    return [name for name in earlier if name not in (_TABLE, _RECORD)]


def save(imported: Imported, path: Path, overwrite: bool = False) -> None:
    """Write the trials to `path`, and beside it the series and how they were read.

    A trials.csv makes its folder a results folder, whose earlier results need `overwrite`.
    """
    table, record = imported.trials.table, _record(imported)
    if path.name == _TABLE:
        files = {_TABLE: csv_bytes(table), _RECORD: record}
        _folder(path.parent, imported.sheet.files).write(files, overwrite)
    elif any(is_same_file(path, source) for source in imported.sheet.files):
        raise UserError(f"{path} is the file being imported. Save the trials somewhere else.")
    else:
        with replacing(record_path(path)) as scratch:
            scratch.write_bytes(record)
            write_table(table, path)


def _record(imported: Imported) -> bytes:
    record = {  # `recognise` knows a record by its first three keys
        "version": VERSION,
        "source": imported.sheet.title,
        "series": chains_of(imported.trials.series),
        "files": imported.trials.file_names,
        "feedback": imported.trials.feedback,
        "notes": imported.notes,
        "warnings": imported.warnings,
        "columns": imported.columns,
        "answers": _answers(imported),
        "left_out": [
            {"reason": group.reason, "count": len(group.rows), "where": group.where}
            for group in imported.left_out
        ],
    }
    return encodable(tomli_w.dumps(record)).encode()


def _answers(imported: Imported) -> dict[str, Any]:
    """The user's options. TOML has no None, so a field with no column has an empty name."""
    given = imported.recipe.given()
    given["columns"] = {field: name or "" for field, name in imported.recipe.columns.items()}
    return {name: value for name, value in given.items() if name != "reused" and value}


def with_answers(recipe: Recipe, saved: str | Path | None) -> Recipe:
    """The answers saved by an earlier import, with this recipe's in place of any that it gives.

    `saved` is that import's folder, its table or its record.
    """
    if saved is None:
        return recipe
    path = Path(saved).expanduser()
    path = (
        path / _RECORD if path.is_dir() else path if path.suffix == ".toml" else record_path(path)
    )
    try:
        answers = tomllib.loads(read_text(path, limits.DESIGN_BYTES))["answers"]
        earlier = TypeAdapter(Recipe).validate_python(answers | {"reused": True})
    except (tomllib.TOMLDecodeError, KeyError, TypeError, ValidationError):
        raise UserError(f"{path} holds no answers. Name the {_RECORD} of an import.") from None
    more = {name: [*getattr(earlier, name), *getattr(recipe, name)] for name in _ADDING}
    return earlier.but(**recipe.given() | more)
