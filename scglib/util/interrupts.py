"""Keep Ctrl-C from being reported as a failure."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def unmasking_interrupts() -> Iterator[None]:
    """Raise Ctrl-C again if a clean-up that it set off has failed, and so taken its place.

    Py4J's often does: it answers Ctrl-C by dropping its connections, which PySpark then uses.
    """
    earlier = sys.exc_info()[1]  # what the caller is handling is no cause of ours
    try:
        yield
    except Exception as error:
        behind = error.__context__
        while behind is not None and behind is not earlier:
            if isinstance(behind, KeyboardInterrupt):
                raise behind from None
            behind = behind.__context__
        raise
