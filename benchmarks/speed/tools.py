"""What the benchmarks share: clocks, a memory gauge, and data that is made once."""

import gzip
import json
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

import scglib
from scglib.grid.memory import InMemory
from scglib.store.snapshot import Snapshot
from tools.treebank import data_folder

T = TypeVar("T")
Figures = dict[str, Any]
WORK = Path(os.environ.get("SCG_BENCH", "scg-bench")).absolute()
CORPORA = {"stories": "stories/rocstories-2016.csv.gz", "biographies": "biographies"}


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """Return the median of the seconds taken, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def require(agrees: Any, what: str) -> None:
    """No time is reported for two sides that give different answers."""
    if not agrees:
        raise SystemExit(f"The two sides disagree: {what}.")


def biographies(part: str) -> list[str]:
    texts = []
    for path in sorted((data_folder() / "biographies" / part).glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts += [json.loads(line)["text"] for line in lines]
    return texts


def corpus(name: str) -> Path:
    """Return an annotated corpus. Spark runs in a process of its own, and is gone afterwards."""
    if not Snapshot.find(WORK / name):
        scg("prepare", data_folder() / CORPORA[name], "--out", WORK / name)
    return WORK / name


def in_memory(name: str) -> InMemory:
    stored = scglib.Corpus.open(corpus(name))._snapshot
    columns = [f"sentences.list.element.{part}" for part in ("lemmas", "tags", "phrases")]
    return InMemory(list(stored.batches("documents", columns, 2_000)))


def scg(*arguments: Any, **environment: str) -> Figures:
    return measured([sys.executable, "-m", "scglib", *arguments, "-q"], **environment)


def measured(command: Sequence[Any], **environment: str) -> Figures:
    """Run a command. Return its seconds, and the peak resident MB of each kind of its processes.

    A kind's processes are added up, five times a second. `all` is the peak of the sum of kinds.
    """
    peaks: dict[str, float] = defaultdict(float)
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), env=os.environ | environment, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            for kind, size in _resident(process.pid).items():
                peaks[kind] = max(peaks[kind], size)
            time.sleep(0.2)
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed.")
    return {"seconds": time.perf_counter() - start, **peaks}


def _resident(pid: int) -> dict[str, float]:
    sizes: dict[str, float] = defaultdict(float)
    with suppress(psutil.Error):
        driver = psutil.Process(pid)
        for process in (driver, *driver.children(recursive=True)):
            with suppress(psutil.Error):
                own = process.memory_info().rss / 2**20
                if process.name() == "java":  # a JVM that forks is briefly there twice
                    sizes["jvm"] = max(sizes["jvm"], own)
                elif process.name().startswith("python"):
                    sizes["driver" if process is driver else "workers"] += own
    return {**sizes, "all": sum(sizes.values())}
