"""A results folder. Every job writes through `Folder`, so that it is whole or marked unfinished.

New files are written as `NAME.incomplete.SUFFIX`, and replace the old ones only once all are whole.
`.tiapp.json` records which files tiapp wrote. No other file is ever replaced or deleted.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from tiapp.data.unrecorded import recognise
from tiapp.errors import UserError
from tiapp.files import explained, sync, write_text

RECORD, LOCK = ".tiapp.json", ".tiapp.lock"
_TRIAL_JOBS, _FIT_JOBS = {"run", "import", "class"}, {"fit", "recovery"}
_END_BYTES = 2**20
_UNFINISHED = "tiapp was stopped before it had written all of these results. Repeat the job.\n"


class Entry(BaseModel, frozen=True):
    """A file that tiapp wrote. An incomplete one has no size or checksum."""

    name: str
    job: str
    size: int = 0
    first_line: str = ""  # a hash of it
    checksum: str = ""  # of the first and last megabytes, since a table may have gigabytes

    @classmethod
    def of(cls, name: str, job: str, path: Path) -> Self:
        size = path.stat().st_size
        with path.open("rb") as file:
            start = file.read(_END_BYTES)
            file.seek(max(len(start), size - _END_BYTES))
            line, ends = hashed(start.partition(b"\n")[0]), hashed(start + file.read())
        return cls(name=name, job=job, size=size, first_line=line, checksum=ends)

    def owns(self, path: Path) -> bool:
        """Whether `path` holds only what tiapp wrote: the file itself, or a table cut short."""
        if not path.is_file() or not self.checksum:
            return path.is_file()
        now = Entry.of(self.name, self.job, path)
        same_table = path.suffix == ".csv" and (now.first_line == self.first_line or not now.size)
        return now == self or (same_table and now.size < self.size)


class Record(BaseModel):
    files: list[Entry] = []
    settings: dict[str, dict[str, Any]] = {}  # by job: what a finished one was asked to do


class Folder:
    """One job's view of a folder. A job is "run", "import", "class", "fit" and so on.

    `names` are the files that the job may write, `inputs` those that it reads, and `keep` the
    earlier files that it reuses unchanged.
    """

    def __init__(
        self,
        path: str | Path,
        job: str,
        names: Iterable[str],
        inputs: Iterable[Path] = (),
        keep: Iterable[str] = (),
    ) -> None:
        self.path, self.job, self.names = Path(path).expanduser(), job, list(names)
        self._inputs, self.keep = list(inputs), set(keep)
        self._marker = f"{job}.incomplete.txt"
        self._record = Record()
        self._locked = self._replacing = False

    def earlier(self) -> list[str]:
        """The files that the job would replace. Refuses a folder that it cannot write to."""
        with explained("write to", self.path):
            if self.path.is_file():
                raise UserError(f"{self.path} is a file. Name a folder for the results.")
            if not self._locked and (self.path / LOCK).exists():
                with self.lock():
                    return self.earlier()
            self._record = self._read()
            return [entry.name for entry in self._replaced()]

    def recorded(self) -> set[str]:
        """The files that tiapp wrote here, edited since or not. It only reads."""
        return {entry.name for entry in self._read().files}

    def check(self, overwrite: bool, cure: str = "Choose another folder") -> None:
        """Refuse a folder with earlier results, unless `overwrite`."""
        if (names := self.earlier()) and not overwrite:
            found = "unfinished results" if any(map(is_incomplete, names)) else "results"
            unknown = " tiapp has no record here, so any edits to them would be lost."
            raise UserError(
                f"{self.path} already holds {found} ({_name_list(names)}). "
                f"{cure}, or replace them with --overwrite."
                + ("" if (self.path / RECORD).exists() else unknown)
            )

    @contextmanager
    def lock(self) -> Iterator[Self]:
        """Make the folder and keep other writers out. The lock ends with its process."""
        lock = FileLock(self.path / LOCK, timeout=0, mode=0o666)  # a folder may be shared
        with explained("write to", self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            with suppress(Timeout):
                lock.acquire()
        if not lock.is_locked:
            raise UserError(
                f"{self.path} is in use: tiapp is writing other results there. "
                "Wait for it to finish, or choose another folder."
            )
        try:
            self._locked = True
            with explained("write to", self.path):
                self._record = self._read()
            yield self
        finally:
            self._locked = False
            lock.release()

    @contextmanager
    def claim(self, overwrite: bool) -> Iterator[Self]:
        """Check the folder and lock it, before the work whose results it is to `save`."""
        self.check(overwrite)  # first without the lock, so that a refusal makes no file
        with self.lock():
            self.check(overwrite)
            yield self

    def write(self, files: Mapping[str, bytes], overwrite: bool) -> list[str]:
        """Claim the folder and save these files, and return their names."""
        with self.claim(overwrite):
            return self.save(files)

    def save(self, files: Mapping[str, bytes], last: bool = True) -> list[str]:
        """Replace the earlier results. Unless `last`, the folder stays marked as unfinished."""
        self.names = list(dict.fromkeys([*self.names, *files]))
        try:
            self.begin()
            for name, content in files.items():
                with explained("write", self.path / name):
                    self.incomplete(name).parent.mkdir(exist_ok=True)
                    self.incomplete(name).write_bytes(content)
            self.commit(list(files), last=last)
        except BaseException:
            self.discard()
            raise
        return list(files)

    def incomplete(self, name: str) -> Path:
        """Where the file `name` is written until the job is whole."""
        return self.path / _incomplete(name)

    def begin(self) -> None:
        """Record the job's incomplete files, before any is written."""
        with explained("write to", self.path):
            self._replaced()
            for leftover in self.path.glob(".*.json.*.tmp"):  # from a kill while saving a record
                if leftover.name.startswith((f".{RECORD}", ".progress.incomplete")):
                    leftover.unlink()
        names = [*map(_incomplete, self.names), self._marker]
        self._write([*self._record.files, *(Entry(name=name, job=self.job) for name in names)])

    def commit(
        self, names: Sequence[str], settings: dict[str, Any] | None = None, last: bool = True
    ) -> None:
        """Delete the earlier results, then give these incomplete files their names."""
        with explained("write to", self.path):
            jobs, old = self._jobs(), [entry for entry in self._replaced() if entry.checksum]
            new = [Entry.of(name, self.job, self.incomplete(name)) for name in names]
            for name in names if old else ():
                sync(self.incomplete(name))
            for job in jobs:
                self._record.settings.pop(job, None)
            self._write([*self._record.files, *new])
            (self.path / self._marker).write_text(_UNFINISHED, encoding="utf-8")
        self._replacing = True
        # In case of a crash, delete fits before trials.csv, and that before its design.
        for entry in sorted(old, key=lambda e: (e.job in _TRIAL_JOBS, e.name != "trials.csv")):
            with explained("replace", self.path / entry.name):
                (self.path / entry.name).unlink()
        for name in sorted(names, key=lambda name: name == "trials.csv"):
            with explained("write", self.path / name):
                self.incomplete(name).replace(self.path / name)
        self.keep.update(names)
        self._record.settings |= {self.job: settings} if settings else {}
        others = [e for e in self._record.files if e.job not in jobs and e.name not in names]
        kept = [e for e in self._owned(jobs) if e.name not in names and e not in old]
        self._write([*others, *kept, *new])
        self._replacing = False
        if last:
            # The marker goes first: a run's record of progress is needed for as long as it stays.
            self._delete(sorted(kept, key=lambda entry: entry.name != self._marker))

    def discard(self) -> None:
        """Delete the job's incomplete files, unless they have begun to replace earlier ones."""
        own = (entry for entry in self._record.files if entry.job == self.job)
        if not self._replacing:
            with suppress(UserError):
                self._delete(entry for entry in own if entry.name != self._marker)

    def finished(self) -> dict[str, Any] | None:
        """The settings of this job, if one finished here and no other is under way."""
        unfinished = any(not entry.checksum for entry in self._owned(self._jobs()))
        return None if unfinished else self._record.settings.get(self.job)

    def damaged(self, names: Iterable[str]) -> list[str]:
        """Those of these files that are missing, or not as tiapp wrote them."""
        return [
            name
            for name in names
            if not (self.path / name).is_file()
            or Entry.of(name, self.job, self.path / name) not in self._record.files
        ]

    def _jobs(self) -> set[str]:
        """The jobs whose results this one replaces. New trials also replace their fits."""
        if self.job not in _TRIAL_JOBS:
            return _FIT_JOBS if self.job == "fit" else {self.job}
        return _TRIAL_JOBS | _FIT_JOBS

    def _owned(self, jobs: set[str], names: Sequence[str] = ()) -> list[Entry]:
        """The files of these jobs, or with these names, that are still tiapp's own."""
        entries = (e for e in self._record.files if e.job in jobs or e.name in names)
        return list({e.name: e for e in entries if e.owns(self.path / e.name)}.values())

    def _replaced(self) -> list[Entry]:
        """The files that the job would replace. Refuses inputs, users' files and open files."""
        names = [*self.names, *map(_incomplete, self.names), self._marker]
        old = [e for e in self._owned(self._jobs(), names) if e.name not in self.keep]
        ours = {entry.name for entry in old} | self.keep
        # An edited table of the earlier results can neither go, nor stay among the new ones.
        earlier = [e.name for e in self._record.files if e.job in self._jobs()]
        names = list(dict.fromkeys([*names, *(name for name in earlier if name.endswith(".csv"))]))
        foreign = [n for n in names if n not in ours and os.path.lexists(self.path / n)]
        for path in (self.path / name for name in (*foreign, *(entry.name for entry in old))):
            if any(is_same_file(path, source) for source in self._inputs):
                raise UserError(
                    f"{path} is an input, and these results would replace it. "
                    "Choose another folder, or move it."
                )
        if foreign:
            them = "it" if len(foreign) == 1 else "them"
            raise UserError(
                f"{self.path} holds {_name_list(foreign)}, which tiapp did not write, or which "
                "changed since. tiapp never replaces such a file. "
                f"Choose another folder, or move {them}."
            )
        for path in (self.path / entry.name for entry in old):
            with explained("replace", path):
                path.replace(path)  # changes nothing, but Windows refuses if the file is open
        return old

    def _delete(self, entries: Iterable[Entry]) -> None:
        """Delete the incomplete files among these, and drop all that are gone from the record."""
        for path in [self.path / entry.name for entry in entries if not entry.checksum]:
            with explained("delete", path):
                path.unlink(missing_ok=True)
        with suppress(UserError, OSError):  # an entry for a file that is gone does no harm
            self._write(
                e for e in self._record.files if e.checksum or (self.path / e.name).exists()
            )

    def _read(self) -> Record:
        try:
            record = Record.model_validate_json((self.path / RECORD).read_bytes())
        except (FileNotFoundError, ValidationError):
            record = Record()
            for name, job in recognise(self.path):
                whole = not is_incomplete(name) and Entry.of(name, job, self.path / name)
                record.files.append(whole or Entry(name=name, job=job))
        record.files = [entry for entry in record.files if _is_safe(entry)]
        return record

    def _write(self, entries: Iterable[Entry]) -> None:
        self._record.files = sorted(dict.fromkeys(entries), key=lambda entry: entry.name)
        if self._record.files:
            write_text(self.path / RECORD, self._record.model_dump_json(indent=1))
        else:
            (self.path / RECORD).unlink(missing_ok=True)


def hashed(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def is_incomplete(name: str) -> bool:
    return PurePosixPath(name).stem.endswith(".incomplete")


def is_same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def _name_list(names: Sequence[str]) -> str:
    """File names for a message. Many files in one subfolder are given as a count."""
    below = [name for name in names if "/" in name]
    many = [f"{len(below)} files in {below[0].partition('/')[0]}/"] if len(below) > 3 else below
    return ", ".join([*(name for name in names if "/" not in name), *many])


def _incomplete(name: str) -> str:
    path = PurePosixPath(name)
    return name if is_incomplete(name) else str(path.with_suffix(f".incomplete{path.suffix}"))


def _is_safe(entry: Entry) -> bool:
    """Whether an entry is safe to act on: inside the folder, and checksummed or incomplete."""
    path = PureWindowsPath(entry.name)
    inside = not path.anchor and ".." not in path.parts
    return inside and bool(entry.checksum or is_incomplete(entry.name))
