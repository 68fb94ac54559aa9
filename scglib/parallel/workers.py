"""Where tasks run: in this process, or in one process for each core. Spark is the third place."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from pathlib import Path
from typing import Protocol, TypeVar

import pyarrow as pa

from scglib.errors import ScgError
from scglib.util import machine
from scglib.util.interrupts import shielding_children
from scglib.util.paths import AnyPath
from scglib.util.progress import Progress

T = TypeVar("T")
R = TypeVar("R")
Batches = Iterator[pa.RecordBatch]

IDLE_SECONDS = 60  # after which a worker ends, as it does when its driver was killed
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
ENVIRONMENT = {
    **dict.fromkeys(THREADS, "1"),  # each core has a process already
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # a worker's caches fill, and that is no leak
    # Each batch frees large arrays, and the next needs them again. These keep glibc from handing
    # them back to the system in between, and let Arrow reuse them too.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


class Workers(Protocol):
    @property
    def cores(self) -> int: ...

    @property
    def is_local(self) -> bool:
        """Whether every task runs on this machine."""

    def map(self, task: Callable[[T], R], items: Sequence[T], doing: str = "") -> list[R]:
        """Return each item's result, which is small. A task may be run more than once.

        `doing` names the work in reports of progress.
        """

    def sees(self, file: AnyPath) -> bool:
        """Tell whether tasks can read a file."""

    def require_shared(self, folder: AnyPath, flag: str) -> None:
        """Raise unless tasks can reach a folder, which `flag` named."""

    def task_memory(self) -> int | None:
        """Return the bytes that a task may use, if that is known."""


class Rows(Protocol):
    """Documents that tasks can go through, each task through a share of them."""

    @property
    def workers(self) -> Workers: ...

    def count(self) -> int: ...

    def map(self, task: Callable[[Batches], R], doing: str = "") -> list[R]: ...


class Here:
    """For work that is done before other processes would have started."""

    cores, is_local = 1, True

    def map(self, task: Callable[[T], R], items: Sequence[T], doing: str = "") -> list[R]:
        progress, results = Progress(doing, len(items), 1), []
        for item in items:
            results.append(task(item))
            progress.advance()
        return results

    def sees(self, file: AnyPath) -> bool:
        return True

    def require_shared(self, folder: AnyPath, flag: str) -> None:
        """There is only one machine."""

    def task_memory(self) -> int | None:
        total = machine.memory()
        return total and total // self.cores


class Processes(Here):
    """For one machine. They are kept from stage to stage, with what they have loaded."""

    def __init__(self) -> None:
        import loky

        self.cores = loky.cpu_count()

    def map(self, task: Callable[[T], R], items: Sequence[T], doing: str = "") -> list[R]:
        import loky

        # loky starts new workers if these arguments change, as they must to follow this process.
        surroundings = str(Path.cwd()), *sys.path, *sorted(os.environ.items())
        pool = loky.get_reusable_executor(
            self.cores,
            timeout=IDLE_SECONDS,
            initializer=_start_worker,
            initargs=(hash(surroundings),),
            env=ENVIRONMENT,
        )
        progress = Progress(doing, len(items), self.cores)
        try:
            with shielding_children():  # which cannot ignore Ctrl-C until they have started
                futures = [pool.submit(task, item) for item in items]
            for future in as_completed(futures):
                future.result()
                progress.advance()
        except BaseException as error:
            pool.shutdown(kill_workers=True)  # so that no task writes to a folder that is cleared
            if isinstance(error, loky.BrokenProcessPool):
                raise ScgError(
                    "A worker process died, perhaps for want of memory. "
                    "Set LOKY_MAX_CPU_COUNT to run fewer at once."
                ) from error
            raise
        return [future.result() for future in futures]


def _start_worker(_: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to answer
    os.dup2(2, 1)  # standard output is for the command's result


def in_slices(batches: Batches, rows: int) -> Batches:
    return (batch.slice(first, rows) for batch in batches for first in range(0, len(batch), rows))


def shares_of(sizes: Sequence[float], cores: int, least: float, most: float) -> list[range]:
    """Cut items into runs of about equal size: for each core up to eight, or more if need be.

    Several for each core even out the load and show progress. Each should outweigh `least`, which
    is the work that a task's start is worth, and stay within `most`.
    """
    total = sum(sizes)
    each = max(min(int(total / (cores * least)), 8), 1 + int(total / (cores * most)))
    firsts, so_far, last = [], 0.0, -1
    for number, size in enumerate(sizes):
        share = int((so_far + size / 2) / (total or 1) * each * cores)
        if min(share, each * cores - 1) > last:
            firsts.append(number)
        so_far, last = so_far + size, share
    return list(map(range, firsts, [*firsts[1:], len(sizes)]))
