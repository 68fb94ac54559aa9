"""Get the same results on any number of cores."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS and OpenMP serial: otherwise the order of a sum varies, and so would results.

    k-means also keeps quiet about finding fewer groups than it was asked for.
    """
    import sklearn.cluster  # noqa: F401  (only the libraries that are loaded can be limited)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")
        yield
