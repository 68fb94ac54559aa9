"""Use several cores, and get the results that one would give."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 4  # part of the work holds the GIL, and each thread's arrays take memory


def one_thread() -> AbstractContextManager[object]:
    """Keep BLAS and OpenMP serial: otherwise the order of a sum varies, and so would results."""
    import sklearn.cluster  # noqa: F401  (only the libraries that are loaded can be limited)
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply a function to independent items side by side, each under `one_thread`."""
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    # BLAS has one limit for the process, but OpenMP has one for each thread.
    with one_thread(), ThreadPoolExecutor(threads, initializer=one_thread) as pool:
        return list(pool.map(function, items))
