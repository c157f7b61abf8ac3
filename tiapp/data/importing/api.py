"""`tiapp.import_trials`."""

import sys
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from tiapp.data.importing.ordering import chains_of
from tiapp.data.importing.pooling import Files
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.storage import import_file

Words = str | int | Iterable[str | int]


def import_trials(
    file: Files,
    out: str | Path | None = None,
    *,
    map: Mapping[str, str | None] | None = None,
    series: Words = (),
    no_feedback: Words = (),
    only: Mapping[str, Words] | None = None,
    sheet: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> pd.DataFrame:
    """A laboratory's file as a table of trials, also saved as trials.csv if given a folder `out`.

    A list of files, or a folder, is pooled. The options are those of `tiapp import`. What was
    guessed and left out is printed, unless `quiet`, and kept in the table's `.attrs["report"]`.
    """
    kept = {column: _listed(values) for column, values in (only or {}).items()}
    recipe = Recipe(map or {}, _listed(series), _listed(no_feedback), kept)
    folder = None if out is None else Path(out)
    imported = import_file(file, recipe, folder, worksheet=sheet, overwrite=overwrite)
    table, report = imported.trials.table, "\n".join(imported.report())
    table.attrs = {"series": chains_of(imported.trials.series), "report": report}
    if not quiet:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        print(report.encode(encoding, "backslashreplace").decode(encoding))
    for warning in imported.warnings:
        warnings.warn(warning, stacklevel=2)
    return table


def _listed(words: Words) -> list[str]:
    return [str(word) for word in ([words] if isinstance(words, str | int) else words)]
