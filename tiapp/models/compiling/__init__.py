"""Compiling plain Python with numba: a function, the subject's methods, and all that they call.

Nothing needs marking. To give the same bits both ways, built-in code adds up in explicit loops,
works in 64-bit numbers and takes `exp` and `log` from `math`. numba is slow to import, so that
waits until something must be fast.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from tiapp.models.compiling.calling import Compiled, compiled
from tiapp.models.compiling.fingerprint import is_tiapps

__all__ = ["Compiled", "borrowed", "compiled", "compiled_as", "is_tiapps", "prefetch"]

F = TypeVar("F", bound=Callable[..., Any])


def compiled_as(substitute: Callable[..., Any]) -> Callable[[F], F]:
    """Have compiled code call `substitute` in place of a function that needs plain Python."""

    def mark(function: F) -> F:
        vars(function)["substitute"] = substitute
        return function

    return mark


def borrowed(values: np.ndarray) -> np.ndarray:
    """An array that outlives its use, so that compiled code need not count references to it."""
    return values


def prefetch(values: np.ndarray, index: int) -> None:
    """Tell the processor that `values[index]` will soon be needed. It changes no result."""
