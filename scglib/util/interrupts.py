"""Keep Ctrl-C from being reported as a failure."""

import signal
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


@contextmanager
def shielding_children() -> Iterator[None]:
    """A process that this thread starts meanwhile never gets Ctrl-C."""
    if sys.platform == "win32":  # which has no masks
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # as it starts, it clears the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # may itself be interrupted
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
