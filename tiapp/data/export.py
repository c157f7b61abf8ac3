"""A cohort streamed to a folder of CSV files, safely: it can be stopped, and resumed.

The incomplete tables always end with a whole agent, and `progress.incomplete.json` says how far
they go.
"""

import json
import os
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any

from tiapp.data.folder import Entry, Folder, hashed, is_same_file
from tiapp.data.results import Frames, Progress, stream
from tiapp.data.schemas import Tables
from tiapp.data.writing import PLAIN, Dialect, csv_bytes, csv_header
from tiapp.design import Design, load_design, to_toml
from tiapp.engine import Simulation
from tiapp.engine.cancellation import Cancel
from tiapp.errors import UserError
from tiapp.files import explained, write_text
from tiapp.models import fingerprint

_DESIGN, _PROGRESS = "design.toml", "progress.incomplete.json"
_DIFFERENCES = {
    "design": "another design, other options or another version of tiapp",
    "dialect": "another separator, decimal mark or BOM",
    "plugins": "another version of your model's file",
}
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
    plugins: dict[str, str] = field(default_factory=dict)  # the fingerprint of each user's model
    agents: int = 0
    passed: int = 0
    faults: dict[str, int] = field(default_factory=dict)  # how many agents each one stopped
    sizes: dict[str, int] = field(default_factory=dict)  # bytes of each table
    crcs: dict[str, int] = field(default_factory=dict)  # of those bytes
    checksums: dict[str, str] = field(default_factory=dict)  # of each table, once all are whole

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that decides the files' bytes."""
        design = hashed(self.design.encode())
        return {"design": design, "dialect": self.dialect, "plugins": self.plugins}


def encode(frames: Frames, dialect: Dialect) -> Part:
    """Some agents' tables as CSV, with their counts."""
    agents = frames["agents"]
    faults = agents["fault"].value_counts() if "fault" in agents else {}
    return Part(
        {name: csv_header(table, dialect) for name, table in frames.items()},
        {name: csv_bytes(table, dialect, header=False) for name, table in frames.items()},
        int(agents["passed"].sum()),
        {fault: int(count) for fault, count in faults.items() if count},
    )


def is_unfinished(folder: Path) -> bool:
    return (folder / _PROGRESS).is_file()


def survey(
    design: Design, folder: Path, dialect: Dialect = PLAIN, inputs: Iterable[Path] = ()
) -> tuple[list[str], bool]:
    """The files that an export would replace, and whether they are this run's, to be resumed."""
    target, fresh = _prepare(Simulation(design), folder, dialect, inputs)
    earlier = target.earlier()
    with suppress(UserError):
        return earlier, is_unfinished(folder) and bool(_saved_progress(target, fresh))
    return earlier, False


def large_size(design: Design) -> int | None:
    """Roughly how many bytes a large export will take, from a few agents; None for a small one."""
    simulation = Simulation(design)
    tables, agents = Tables(simulation), simulation.agents
    if len(agents) * simulation.most_rows < _LARGE_ROWS:
        return None
    slow = simulation.most_trials > 100_000 or any(
        model.needs_compiling for model in simulation.models
    )
    sample = agents[::-1][:: max(1, len(agents) // (1 if slow else 12))]
    size = 0
    for agent in sample:
        for frames in tables.run(range(agent, agent + 1)):
            part = sum(map(len, encode(frames, PLAIN).rows.values()))
            if len(agents) < 3 and frames["agents"].empty and len(frames.get("trials", ())):
                # To run all of this agent would take as long as the export.
                return part * len(agents) * simulation.most_trials // len(frames["trials"])
            size += part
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
    cancel: Cancel = None,
    inputs: Iterable[Path] = (),
    starting: Callable[[], None] = lambda: None,
) -> Summary | None:
    """Write the design's cohort to `folder`. Earlier results stay until the new ones are whole.

    `inputs` are never replaced, and `starting` is called once the folder is the run's own.
    Returns None if asked to resume a run that has finished. Raises `Cancelled` if `cancel` is set.
    """
    simulation = Simulation(design)
    target, fresh = _prepare(simulation, folder, dialect, inputs)
    _starting_point(target, fresh, overwrite, resume)  # so that a refusal makes no file
    with target.lock(), explained("write to", folder):
        if not (summary := _starting_point(target, fresh, overwrite, resume)):
            return None
        starting()
        digest = partial(encode, dialect=dialect)
        if scheduler:
            from tiapp.data.cluster import stream_from_cluster

            spans = stream_from_cluster(simulation, digest, scheduler, cancel, summary.agents)
        else:
            spans = stream(simulation, digest, jobs, cancel, summary.agents)
        writer = _Writer(target, summary)
        try:
            writer.begin()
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


def _prepare(
    simulation: Simulation, folder: Path, dialect: Dialect, inputs: Iterable[Path]
) -> tuple[Folder, Summary]:
    """The folder that the run writes to, and its summary before the first agent."""
    text, path, inputs = to_toml(simulation.design), folder / _DESIGN, list(inputs)
    keep = False  # a design.toml that already gives this run
    with suppress(OSError, UserError):
        given = any(is_same_file(path, source) for source in inputs)
        keep = to_toml(load_design(path)) == text if given else path.read_bytes() == text.encode()
    names = [*(f"{name}.csv" for name in Tables(simulation).names), _DESIGN, _PROGRESS]
    plugins = {m.name: mark for m in simulation.models if (mark := fingerprint(m.name))}
    target = Folder(folder, "run", names, inputs, [_DESIGN] if keep else [])
    return target, Summary(text, asdict(dialect), plugins)


def _starting_point(
    folder: Folder, fresh: Summary, overwrite: bool, resume: bool
) -> Summary | None:
    """Where the run goes on from, or None if it has finished."""
    folder.earlier()  # reads the record, and refuses a folder that cannot be written to
    if resume and is_unfinished(folder.path):
        return _saved_progress(folder, fresh)
    if resume and not overwrite and (settings := folder.finished()):
        _require_same(settings, fresh, f"The run in {folder.path}")
        lost = folder.damaged(name for name in folder.names if name.endswith(".csv"))
        lost += [] if _DESIGN in folder.keep else [_DESIGN]
        if lost:
            raise UserError(
                f"The run in {folder.path} had finished, but has since lost all or part of "
                f"{', '.join(lost)}. Run it again with --overwrite."
            )
        return None
    cure = "Finish the run with --resume" if is_unfinished(folder.path) else "Choose another folder"
    folder.check(overwrite, cure)
    return fresh


def _require_same(settings: dict[str, Any], fresh: Summary, run: str) -> None:
    for key, difference in _DIFFERENCES.items():
        if settings.get(key) != fresh.settings[key]:
            raise UserError(
                f"{run} had {difference}. Repeat it exactly, or start again with --overwrite."
            )


def _saved_progress(folder: Folder, fresh: Summary) -> Summary:
    """How far the unfinished run got, if it is this run and its tables still go that far."""
    with explained("read", path := folder.path / _PROGRESS):
        try:
            saved = json.loads(path.read_bytes())
            summary = Summary(**{f.name: saved[f.name] for f in fields(Summary) if f.name in saved})
        except (ValueError, TypeError):
            raise UserError(f"{path} is damaged. Start again with --overwrite.") from None
        old = [
            line for line in summary.design.splitlines() if line not in fresh.design.splitlines()
        ]
        run = f"The unfinished run in {folder.path}" + (f", with “{old[0]:.80}”," if old else "")
        _require_same(summary.settings, fresh, run)
        for name, size in summary.sizes.items():
            table = _renamed(folder, summary, name) or folder.incomplete(f"{name}.csv")
            if not table.exists() or table.stat().st_size < size:
                raise UserError(f"{table} has lost rows. Start again with --overwrite.")
            if summary.crcs.setdefault(name, crc := _crc(table, size)) != crc:
                raise UserError(f"{table} has been changed. Start again with --overwrite.")
    return summary


def _crc(table: Path, size: int) -> int:
    crc = 0
    with table.open("rb") as file:
        for start in range(0, size, 2**24):
            crc = zlib.crc32(file.read(min(2**24, size - start)), crc)
    return crc


def _renamed(folder: Folder, summary: Summary, name: str) -> Path | None:
    """The table, if the run was stopped after giving it its final name."""
    final = folder.path / f"{name}.csv"
    moved = final.is_file() and not folder.incomplete(final.name).exists()
    return final if moved and _checksum(final) == summary.checksums.get(name) else None


def _checksum(table: Path) -> str:
    return Entry.of(table.name, "run", table).checksum


class _Writer:
    """Appends to a run's incomplete tables, and records how far they go."""

    def __init__(self, folder: Folder, summary: Summary) -> None:
        self._folder, self.summary, self._saved = folder, summary, summary
        self._written = deepcopy(summary)  # with the rows of an agent that is not whole
        folder.begin()
        for name in summary.sizes:
            if table := _renamed(folder, summary, name):
                table.replace(self._path(name))

    def begin(self) -> None:
        self._save()
        self._truncate()

    def append(self, agents: int, parts: list[Part]) -> None:
        """Add rows that finish so many `agents`. The summary counts only finished agents."""
        written = self._written
        for part in parts:
            written.passed += part.passed
            for fault, count in part.faults.items():
                written.faults[fault] = written.faults.get(fault, 0) + count
            for name, rows in part.rows.items():
                with explained("write", self._path(name)), self._path(name).open("ab") as file:
                    for chunk in (b"" if name in written.sizes else part.headers[name], rows):
                        file.write(chunk)
                        written.crcs[name] = zlib.crc32(chunk, written.crcs.get(name, 0))
                    written.sizes[name] = file.tell()
        if agents:
            written.agents += agents
            self.summary = deepcopy(written)
            if time.monotonic() - self._saved_at > _CHECKPOINT_SECONDS:
                self._save()

    def finish(self) -> None:
        """Give the tables their final names. If interrupted at any step, the run can be resumed."""
        self.summary.checksums = {name: _checksum(self._path(name)) for name in self.summary.sizes}
        self._save()
        names = [f"{name}.csv" for name in self.summary.sizes]
        if _DESIGN not in self._folder.keep:
            self._folder.incomplete(_DESIGN).write_bytes(self.summary.design.encode())
            names.append(_DESIGN)
        self._folder.commit(names, self.summary.settings)

    def abandon(self) -> None:
        """Cut the tables back to the last finished agent, or delete them if there is none."""
        if not self.summary.agents:
            self._folder.discard()
        elif not self.summary.checksums:
            with suppress(OSError):
                self._truncate()
                try:
                    self._save()
                except UserError:  # no room even for that, so go back to the last record
                    self.summary = self._saved
                    self._truncate()

    def _path(self, name: str) -> Path:
        return self._folder.incomplete(f"{name}.csv")

    def _truncate(self) -> None:
        for name in (Path(name).stem for name in self._folder.names if name.endswith(".csv")):
            if name in self.summary.sizes:
                os.truncate(self._path(name), self.summary.sizes[name])
            else:
                self._path(name).unlink(missing_ok=True)

    def _save(self) -> None:
        write_text(self._folder.path / _PROGRESS, json.dumps(asdict(self.summary)))
        self._saved, self._saved_at = self.summary, time.monotonic()
