"""What a function uses, however indirectly, and a digest of it all."""

import dis
import hashlib
import inspect
import sys
from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_KNOWN_TO_NUMBA = {*sys.stdlib_module_names, "numba", "numpy", "scipy"}


def _package(value: object) -> str:
    module = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return str(module).partition(".")[0]


def is_own(value: object) -> bool:
    """Whether this is a function, class or module of tiapp's or of a user's, not a library's."""
    own_kind = isinstance(value, FunctionType | ModuleType | type)
    return own_kind and _package(value) not in _KNOWN_TO_NUMBA


def is_tiapps(value: object) -> bool:
    return _package(value) == "tiapp"


def substituted(value: Any) -> Any:
    """What compiled code uses in place of `value`."""
    value = getattr(value, "py_func", value)  # a function that a user has given to numba
    return vars(value).get("substitute", value) if isinstance(value, FunctionType) else value


def member_function(kind: type, name: str) -> FunctionType | None:
    """The function behind a method or a property."""
    member = getattr(kind, name, None)
    if isinstance(member, property | cached_property):
        member = member.fget if isinstance(member, property) else member.func
    return substituted(member) if isinstance(member, FunctionType) else None


def code_objects(code: CodeType) -> Iterator[CodeType]:
    """`code`, and the comprehensions and functions within it."""
    yield code
    for inner in filter(inspect.iscode, code.co_consts):
        yield from code_objects(inner)


def names_in(function: FunctionType) -> list[str]:
    """The globals and attributes that a function names."""
    return [name for code in code_objects(function.__code__) for name in code.co_names]


def assignments(function: FunctionType) -> dict[str, int]:
    """The attributes that a function assigns, each with a line on which it does."""
    return {
        step.argval: (step.positions and step.positions.lineno) or code.co_firstlineno
        for code in code_objects(function.__code__)
        for step in dis.get_instructions(code)
        if step.opname == "STORE_ATTR"
    }


def references(function: FunctionType) -> dict[str, Any]:
    """What a function takes from its module and its closure, by name."""
    steps = (
        step for code in code_objects(function.__code__) for step in dis.get_instructions(code)
    )
    names = [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    found |= {name: cell.cell_contents for name, cell in cells}
    return {name: substituted(value) for name, value in found.items()}


def members_used(holder: ModuleType | type, names: list[str]) -> dict[str, Any]:
    """What code that has these names may take from a module or a class."""
    return {name: substituted(getattr(holder, name)) for name in names if hasattr(holder, name)}


def own_methods(kind: Any) -> list[str]:
    return [name for name, each in vars(kind).items() if inspect.isfunction(each) and is_own(each)]


def reached_from(function: Any, kind: type) -> tuple[list[FunctionType], list[str]]:
    """Every function that `function` may call, and the names of those that belong to `kind`."""
    reached, members, waiting = [], [], [function]
    while waiting:
        caller = waiting.pop()
        if caller in reached:
            continue
        reached.append(caller)
        names = names_in(caller)
        used = list(references(caller).values())
        for holder in [each for each in used if is_own(each) and not inspect.isfunction(each)]:
            used += members_used(holder, names).values()
        for name in names:
            if name not in members and (member := member_function(kind, name)):
                members.append(name)
                used.append(member)
        waiting += [each for each in used if inspect.isfunction(each) and is_own(each)]
    return reached, members


def fingerprint(*values: object) -> str:
    """It is taken from the code as loaded, since a file may have changed since."""
    return hashlib.sha256(repr(_described(values, [], {})).encode()).hexdigest()[:24]


def _described(value: Any, names: list[str], seen: dict[Any, int]) -> Any:
    """`names` are those of the function that uses `value`."""
    if isinstance(value, property | cached_property):
        value = value.fget if isinstance(value, property) else value.func
    if isinstance(value, ModuleType | type) and is_own(value):
        whole = ["_fields", *own_methods(value)] if hasattr(value, "_fields") else []
        used = members_used(value, whole or names)  # a named tuple brings all its methods along
        rest = [name for name in names if name not in used]
        return {name: _described(each, rest, seen) for name, each in used.items()}
    if isinstance(value, FunctionType) and is_own(value):
        if value in seen:
            return seen[value]
        seen[value] = len(seen)
        parts = value.__code__, value.__defaults__, value.__kwdefaults__
        return is_tiapps(value), _described((*parts, references(value)), names_in(value), seen)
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
