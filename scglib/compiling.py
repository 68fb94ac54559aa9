"""Compile a function. Importing this loads numba, so only what needs it does."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile serially (Spark owns the cores), and cache on disk wherever that is possible.

    A call that is not inlined goes to one copy of the callee in the process that compiled it, and
    to another in those that load it. The two may round differently, so every call is inlined.
    """
    compile_ = numba.njit(fastmath=True, error_model="numpy", nogil=True, forceinline=True)
    compiled = compile_(function)
    try:
        compiled.enable_caching()
    except (RuntimeError, OSError, AttributeError):  # unwritable, in an archive, or JIT is off
        return compile_(function)
    return compiled
