"""Compile a function. Importing this loads numba, so only what needs it does."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile serially (Spark owns the cores), and cache on disk wherever that is possible."""
    return _compile(function, True)


def ordered_kernel(function: Callable[..., Any]) -> Any:
    """The same, but adding in the order written.

    numba optimises a function again in each caller, and uses the copy that was loaded first. If
    the copies may reorder a long sum, the last bit of a result depends on what ran before.
    """
    return _compile(function, {"contract", "nnan", "ninf", "nsz"})


def _compile(function: Callable[..., Any], fastmath: bool | set[str]) -> Any:
    compile_ = numba.njit(fastmath=fastmath, error_model="numpy", nogil=True)
    compiled = compile_(function)
    try:
        compiled.enable_caching()
    except (RuntimeError, OSError, AttributeError):  # unwritable, in an archive, or JIT is off
        return compile_(function)
    return compiled
