"""Reading and writing files so that a failure loses nothing and names its cause."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from tiapp.errors import UserError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    """Turn the system's refusal into a message: “Cannot `verb` `path`: the cause”."""
    try:
        yield
    except OSError as error:
        # Windows denies access to a file that a spreadsheet has open.
        held = isinstance(error, PermissionError) and verb in ("write", "replace", "delete")
        cure = " If it is open in another program, close it." if held else ""
        raise UserError(f"Cannot {verb} {path}: {error.strerror or error}.{cure}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it is written whole."""
    path = path.expanduser()
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with explained("write", path):
            yield scratch
            sync(scratch)
            scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()


def new_folder(parent: Path, stem: str) -> Path:
    """Make the first of stem-001, stem-002... that is not there, even in a shared folder."""
    with explained("write to", parent):
        parent.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            with suppress(FileExistsError):
                (folder := parent / f"{stem}-{number:03}").mkdir()
                break
    return folder


def sync(path: Path) -> None:
    """Wait until the file is on the disk."""
    with path.open("rb+") as written:
        os.fsync(written.fileno())


def encodable(text: str) -> str:
    """`text`, with each byte of a file's name that is not UTF-8 spelt as in “caf%E9.csv”."""
    return re.sub("[\ud800-\udfff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", text)


def free_bytes(folder: Path) -> int:
    """The free space on the disk of `folder`, which need not exist yet."""
    with explained("look in", folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        return shutil.disk_usage(nearest).free


def write_text(path: Path, text: str) -> None:
    """Save `text` as UTF-8, keeping the old file if anything goes wrong."""
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


@contextmanager
def reading(path: Path, limit: int) -> Iterator[None]:
    """Refuse a file of more than `limit` bytes, and explain any failure to read it in the block."""
    with explained("read", path):
        if path.stat().st_size > limit:
            raise UserError(f"{path} is larger than the limit of {limit // 2**20} MB.")
        yield


def read_text(path: Path, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` bytes."""
    with reading(path, limit):
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
