"""Run tasks in one process for each core."""

import os
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from pathlib import Path

from scglib.errors import ScgError
from scglib.parallel import blocks
from scglib.parallel.workers import Here, R, Receiver, Sent, T
from scglib.util.interrupts import shielding_children
from scglib.util.progress import Progress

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

    def exchange(
        self,
        send: Callable[[T], Sent],
        items: Sequence[T],
        receive: Receiver[R],
        buckets: int,
        doing: str = "",
    ) -> list[R]:
        with tempfile.TemporaryDirectory(prefix="scg-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch)
            written = self.map(lambda item: blocks.write_blocks(folder, send(item)), items, doing)
            return self.map(lambda own: receive(blocks.read_blocks(own)), blocks.by_bucket(written))


def _start_worker(_: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to answer
    os.dup2(2, 1)  # standard output is for the command's result
