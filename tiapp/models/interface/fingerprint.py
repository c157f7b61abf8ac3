"""A digest of a function's code and of every function and constant that it uses."""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_KNOWN_TO_NUMBA = {*sys.stdlib_module_names, "numba", "numpy", "scipy"}


def is_own(value: object) -> bool:
    """Whether this is a function or module of tiapp's or of a user's, and not a library's."""
    if not isinstance(value, FunctionType | ModuleType):
        return False
    module = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return str(module).partition(".")[0] not in _KNOWN_TO_NUMBA


def code_objects(code: CodeType) -> Iterator[CodeType]:
    """`code`, and the comprehensions and functions within it."""
    yield code
    for inner in filter(inspect.iscode, code.co_consts):
        yield from code_objects(inner)


def names_in(function: FunctionType) -> list[str]:
    """The globals and attributes that a function names."""
    return [name for code in code_objects(function.__code__) for name in code.co_names]


def references(function: FunctionType) -> dict[str, Any]:
    """What a function takes from its module and its closure, by name."""
    found = {n: function.__globals__[n] for n in names_in(function) if n in function.__globals__}
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return found | {name: cell.cell_contents for name, cell in cells}


def fingerprint(*values: object) -> str:
    """It is taken from the code as loaded, since a file may have changed since."""
    return hashlib.sha256(repr(_described(values, [], {})).encode()).hexdigest()[:24]


def _described(value: Any, names: list[str], seen: dict[Any, int]) -> Any:
    """`names` are those of the function that uses `value`."""
    value = getattr(value, "py_func", value)  # a function that a user has given to numba
    if isinstance(value, ModuleType) and is_own(value):
        used = {name: vars(value)[name] for name in names if name in vars(value)}
        rest = [name for name in names if name not in used]
        return {name: _described(each, rest, seen) for name, each in used.items()}
    if isinstance(value, FunctionType) and is_own(value):
        if value in seen:
            return seen[value]
        seen[value] = len(seen)
        parts = value.__code__, value.__defaults__, value.__kwdefaults__, vars(value)
        return _described((*parts, references(value)), names_in(value), seen)
    if isinstance(value, CodeType):
        shape = value.co_argcount, value.co_varnames, value.co_freevars, value.co_exceptiontable
        return value.co_code, value.co_names, shape, _described(value.co_consts, names, seen)
    if isinstance(value, dict):
        return {key: _described(each, names, seen) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return getattr(value, "_fields", ()), [_described(each, names, seen) for each in value]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, ModuleType | FunctionType | type):
        return getattr(value, "__module__", ""), value.__name__, getattr(value, "_fields", ())
    return repr(value)
