"""Use several cores, and get the results that one would give."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 4  # part of the work holds the GIL, and each thread's arrays take memory


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS and OpenMP serial: otherwise the order of a sum varies, and so would results.

    k-means also keeps quiet about finding fewer groups than it was asked for. All threads share
    the filters of warnings, so no one call to it can arrange that.
    """
    import sklearn.cluster  # noqa: F401  (only the libraries that are loaded can be limited)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        yield


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply a function to independent items side by side, each as under `one_thread`."""
    from sklearn.cluster import KMeans
    from threadpoolctl import ThreadpoolController

    with one_thread():
        # Listing the loaded libraries can deadlock with a thread that loads another. So they are
        # listed before there are threads, by the controller and by scikit-learn's first fit.
        KMeans(1, n_init=1).fit([[0.0]])
        openmp = ThreadpoolController().select(user_api="openmp")
        keep_serial = partial(openmp.limit, limits=1)  # each thread has its own limit
        threads = min(os.cpu_count() or 1, MOST_THREADS)
        with ThreadPoolExecutor(threads, initializer=keep_serial) as pool:
            return list(pool.map(function, items))
