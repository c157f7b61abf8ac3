"""Compiled code kept on disk. A missing, damaged or read-only cache only costs a compilation.

numba's own cache overlooks changes to callees and to the constants that it compiles in, and
trusts what it reads. So an entry here is named by a fingerprint of all that went into it, and is
gzipped for the checksum.
"""

import gzip
import hashlib
import pickle
import sys
from contextlib import suppress
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize
from platformdirs import user_cache_path

from tiapp.errors import UserError
from tiapp.files import replacing

_MOST_ENTRIES = 400


class DiskCache(caching.NullCache):
    """Takes the place of numba's cache for the function that has this fingerprint."""

    def __init__(self, fingerprint: str) -> None:
        self._fingerprint = fingerprint
        self._folder = user_cache_path("tiapp") / "compiled"

    def load_overload(self, arguments: Any, context: Any) -> Any:
        context.refresh()
        try:
            name = self._name(arguments, context)
            saved_as, code = pickle.loads(gzip.decompress((self._folder / name).read_bytes()))
            return compiler.CompileResult._rebuild(context, *code) if saved_as == name else None
        except Exception:
            return None

    def save_overload(self, arguments: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # it holds addresses of this process
            return
        name = self._name(arguments, result.target_context)
        with suppress(OSError, UserError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._folder / name) as scratch:
                scratch.write_bytes(gzip.compress(serialize.dumps((name, result._reduce())), 1))
            entries = sorted(self._folder.iterdir(), key=lambda entry: entry.stat().st_mtime)
            for oldest in entries[:-_MOST_ENTRIES]:
                oldest.unlink()

    def _name(self, arguments: Any, context: Any) -> str:
        tools = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        types = [(str(each), getattr(each, "fields", None)) for each in arguments]
        key = self._fingerprint, types, tools, context.codegen().magic_tuple()
        return f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.gz"
