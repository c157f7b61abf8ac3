"""Kernels: functions that run as plain Python and, unchanged, compiled by numba.

A kernel allocates no arrays (scratch space belongs in the model's state), which lets compiled
code skip reference counting. To give the same bits both ways it adds up in explicit loops, works
in 64-bit numbers and takes `exp` and `log` from `math`.
"""

import inspect
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np

from tiapp.models.interface.fingerprint import fingerprint

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_kernels: dict[Callable[..., Any], bool] = {}  # each kernel, and whether to inline it
_registered: set[Callable[..., Any]] = set()
_lock = threading.RLock()


def kernel(function: F) -> F:
    """Mark a small function for compiled code to inline. It stays an ordinary function."""
    _kernels[function] = True
    return function


def large_kernel(function: F) -> F:
    """Mark a function that does so much work a call that compiled code need not inline it."""
    _kernels[function] = False
    return function


def prefetch(values: np.ndarray, index: int) -> None:
    """Tell the processor that `values[index]` will soon be needed. It changes no result."""


@cache
def _teach_numba_to_prefetch() -> None:
    from llvmlite import ir
    from numba import extending, types

    @extending.type_callable(prefetch)
    def signature(context: Any) -> Any:
        return lambda values, index: types.none

    @extending.lower_builtin(prefetch, types.Array, types.Integer)
    def instruction(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read; keep it close; data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, *flags])
        return context.get_dummy_value()


def is_kernel(function: object) -> bool:
    return inspect.isfunction(function) and function in _kernels


def compiled(function: F) -> F:
    """The compiled twin of a kernel. It releases the GIL and is cached between launches."""
    import numba  # slow to import, so left until something must be fast
    from numba.extending import register_jitable

    from tiapp.models.interface.cache import DiskCache

    with _lock:
        _teach_numba_to_prefetch()
        reached = _reached_from(function)
        for callee in reached - _registered:
            register_jitable(forceinline=_kernels[callee], **_OPTIONS)(callee)
            _registered.add(callee)
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        dispatcher._cache = DiskCache(fingerprint(function, _OPTIONS))
        return dispatcher


def _reached_from(function: Callable[..., Any]) -> set[Callable[..., Any]]:
    """`function` and every kernel that it calls by name, however indirectly."""
    reached, waiting = set(), [function]
    while waiting:
        caller = waiting.pop()
        if caller not in reached:
            reached.add(caller)
            named = [caller.__globals__.get(name) for name in caller.__code__.co_names]
            named += [cell.cell_contents for cell in caller.__closure__ or ()]
            waiting += [callee for callee in named if callee is not None and is_kernel(callee)]
    return reached
