"""The same iteration on Spark's local[2], beside the fit in this process on one core."""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from scglib.spark.stages.train import SparkEngine
from threadpoolctl import threadpool_limits

from benchmarks.speed import grids
from benchmarks.speed.tools import WORK, Figures, corpus, in_memory, require
from scglib import Corpus
from scglib.api.corpus.recipe import recipe_for
from scglib.grid import em
from scglib.grid.engine import Engine

ITERATIONS, WARM = 16, 4  # the first ones are not timed


def measure() -> Figures:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with threadpool_limits(1):
        here, own = _run(in_memory("stories"))
    os.sched_setaffinity(0, cores)
    frame = Corpus.open(corpus("stories")).to_df()
    with tempfile.TemporaryDirectory(dir=WORK) as work:
        there, other = _run(SparkEngine(frame, recipe_for(grids.STORIES), Path(work), None))
    require(np.allclose(own.objective, other.objective, rtol=1e-6), "the objective")
    return {"in_process": here.pop("seconds"), "spark": there.pop("seconds"), **there}


def _run(engine: Engine) -> tuple[Figures, em.History]:
    """Return an iteration's seconds, and the MB that this process reads and writes in it."""
    marks: list[tuple[float, float, float]] = []

    def mark(_: em.Progress) -> None:
        moved = psutil.Process().io_counters()
        marks.append((time.perf_counter(), moved.read_chars / 2**20, moved.write_chars / 2**20))

    settings = replace(grids.STORIES, iterations=ITERATIONS)
    fit = em.fit(grids.start(engine, settings), engine.expect, settings, mark)
    seconds, read, written = np.median(np.diff(marks[WARM:], axis=0), axis=0).tolist()
    found = {"seconds": seconds, "read": read, "written": written, "partitions": engine.partitions}
    return found | {"table": fit.parameters.words.nbytes / 2**20}, fit.history
