"""A cohort streamed to a folder of CSV files, safely: it can be stopped, and resumed.

Until the last agent is written the files are named `NAME.incomplete.csv`. They always end with a
whole agent, and `progress.incomplete.json` says how far they go.
"""

import json
import os
import threading
import time
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from tiapp import limits
from tiapp.design import Design, to_toml
from tiapp.engine import Simulation
from tiapp.errors import UserError
from tiapp.files import explained, read_text, write_text
from tiapp.tables.results import Frames, Progress, stream
from tiapp.tables.schemas import TABLES, Tables
from tiapp.tables.writing import PLAIN, Dialect, csv_bytes, csv_header

_PROGRESS = "progress.incomplete.json"
_CHECKPOINT_SECONDS = 2.0
_LARGE_ROWS = 2_000_000


@dataclass(frozen=True)
class Part:
    """Some agents' rows of each table, ready to append."""

    headers: dict[str, bytes]
    rows: dict[str, bytes]
    passed: int
    faults: dict[str, int]


@dataclass
class Summary:
    """What an export has written so far."""

    design: str
    dialect: dict[str, object]
    agents: int = 0
    passed: int = 0
    faults: dict[str, int] = field(default_factory=dict)  # how many agents each one stopped
    sizes: dict[str, int] = field(default_factory=dict)  # bytes of each table
    renaming: bool = False  # earlier tables are gone, so any NAME.csv is this run's


def encode(frames: Frames, dialect: Dialect) -> Part:
    agents = frames["agents"]
    faults = agents["fault"].value_counts() if "fault" in agents else {}
    return Part(
        {name: csv_header(table, dialect) for name, table in frames.items()},
        {name: csv_bytes(table, dialect, header=False) for name, table in frames.items()},
        int(agents["passed"].sum()),
        {fault: int(count) for fault, count in faults.items() if count},
    )


def record_path(table: Path) -> Path:
    """Where the record of an import is kept, beside its table."""
    return table.with_suffix(".import.toml")


def earlier_results(folder: Path) -> list[Path]:
    """The files in `folder` that an export would replace."""
    names = ["design.toml", _PROGRESS, *(f"{name}.csv" for name in TABLES)]
    with explained("look in", folder):
        return [folder / name for name in names if (folder / name).exists()]


def is_unfinished(folder: Path) -> bool:
    return folder / _PROGRESS in earlier_results(folder)


def is_finished(design: Design, folder: Path) -> bool:
    """Whether `folder` holds this very run, whole, so that there is nothing to resume."""
    found = {path.name for path in earlier_results(folder)}
    if _PROGRESS in found or not found >= {"design.toml", "agents.csv"}:
        return False
    return read_text(folder / "design.toml", limits.DESIGN_BYTES) == to_toml(design)


def large_size(design: Design) -> int | None:
    """Roughly how many bytes a large export will take, from a few agents; None for a small one."""
    simulation = Simulation(design)
    tables, agents = Tables(simulation), simulation.agents
    if len(agents) * simulation.most_rows < _LARGE_ROWS or len(agents) < 3:
        return None
    slow = simulation.most_trials > 100_000 or any(model.heavy for model in simulation.models)
    sample = agents[::-1][:: max(1, len(agents) // (1 if slow else 12))]
    size = sum(
        len(rows)
        for agent in sample
        for frames in tables.run(range(agent, agent + 1))
        for rows in encode(frames, PLAIN).rows.values()
    )
    return size * len(agents) // len(sample)


def export(
    design: Design,
    folder: Path,
    *,
    jobs: int | None = None,
    overwrite: bool = False,
    resume: bool = False,
    dialect: Dialect = PLAIN,
    scheduler: str | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Summary:
    """Write the design's cohort to `folder`. Earlier results stay until the new ones are whole.

    Raises `Cancelled` if `cancel` is set.
    """
    simulation = Simulation(design)
    summary = _starting_point(folder, Summary(to_toml(design), asdict(dialect)), overwrite, resume)
    digest = partial(encode, dialect=dialect)
    if scheduler:
        from tiapp.tables.cluster import stream_from_cluster

        spans = stream_from_cluster(simulation, digest, scheduler, cancel, summary.agents)
    else:
        spans = stream(simulation, digest, jobs, cancel, summary.agents)
    with explained("write to", folder):
        folder.mkdir(parents=True, exist_ok=True)
        writer = _Writer(folder, summary)
        try:
            with closing(spans):
                for span, parts in spans:
                    writer.append(len(span), parts)
                    if progress:
                        progress(writer.summary.agents, len(simulation.agents))
            writer.finish()
        except BaseException:
            writer.abandon()
            raise
    return writer.summary


def _starting_point(folder: Path, fresh: Summary, overwrite: bool, resume: bool) -> Summary:
    earlier, unfinished = earlier_results(folder), is_unfinished(folder)
    if resume and unfinished:
        try:
            with explained("read", folder / _PROGRESS):
                summary = Summary(**json.loads((folder / _PROGRESS).read_bytes()))
        except (json.JSONDecodeError, TypeError):
            raise UserError(f"{folder / _PROGRESS} is damaged. Use --overwrite.") from None
        if (summary.design, summary.dialect) != (fresh.design, fresh.dialect):
            raise UserError(
                f"The unfinished run in {folder} had another design, other options or another "
                "version of tiapp. Repeat its command exactly, or start again with --overwrite."
            )
        return summary
    if earlier and not overwrite:
        cure = "Finish it with --resume, " if unfinished else "Choose another folder, "
        found = "an unfinished run" if unfinished else f"results ({earlier[0].name})"
        raise UserError(f"{folder} already holds {found}. {cure}or replace with --overwrite.")
    return fresh


class _Writer:
    def __init__(self, folder: Path, summary: Summary) -> None:
        self._folder, self.summary, self._saved = folder, summary, summary
        self._written = summary  # with the rows of an agent that has not finished
        for name, size in summary.sizes.items():
            if summary.renaming and not self._path(name).exists():
                with suppress(FileNotFoundError):
                    self._final(name).replace(self._path(name))
            if not self._path(name).exists() or self._path(name).stat().st_size < size:
                raise UserError(f"{self._path(name)} has lost rows. Start again with --overwrite.")
        self._save()
        self._cut_back()

    def append(self, agents: int, parts: list[Part]) -> None:
        """Add these agents' rows. The summary moves on only once all of them are written."""
        summary = self._written = Summary(**asdict(self._written))
        summary.agents += agents
        for part in parts:
            summary.passed += part.passed
            for fault, count in part.faults.items():
                summary.faults[fault] = summary.faults.get(fault, 0) + count
            for name, rows in part.rows.items():
                with self._path(name).open("ab") as file:
                    file.write(b"" if name in summary.sizes else part.headers[name])
                    file.write(rows)
                    summary.sizes[name] = file.tell()
        if agents:
            self.summary = summary
        if time.monotonic() - self._saved_at > _CHECKPOINT_SECONDS:
            self._save()

    def finish(self) -> None:
        """Stopped at any step, this can be resumed, and leaves no two runs' tables together."""
        self._save()
        for earlier in (*map(self._final, TABLES), record_path(self._final("trials"))):
            earlier.unlink(missing_ok=True)
        write_text(self._folder / "design.toml", self.summary.design)
        self.summary.renaming = True
        self._save()
        for name in self.summary.sizes:
            self._path(name).replace(self._final(name))
        (self._folder / _PROGRESS).unlink()

    def abandon(self) -> None:
        """Leave whole files that agree with the record of progress; or nothing, if none began."""
        with suppress(OSError):
            self._cut_back()
            try:
                self._save()
            except UserError:  # no room even for that, so go back to the last record
                self.summary = self._saved
                self._cut_back()
            if not self.summary.agents:
                (self._folder / _PROGRESS).unlink()

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.incomplete.csv"

    def _final(self, name: str) -> Path:
        return self._folder / f"{name}.csv"

    def _cut_back(self) -> None:
        for name in TABLES:
            if name in self.summary.sizes:
                os.truncate(self._path(name), self.summary.sizes[name])
            else:
                self._path(name).unlink(missing_ok=True)

    def _save(self) -> None:
        write_text(self._folder / _PROGRESS, json.dumps(asdict(self.summary)))
        self._saved, self._saved_at = self.summary, time.monotonic()
