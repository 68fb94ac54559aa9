"""What training's two approximations cost and save: growing samples, and tables in 16 bits."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.speed.tools import WORK, Figures, corpus, timed
from scglib.api.corpus.recipe import recipe_for
from scglib.api.corpus.source import StoredSource
from scglib.api.train import fitting
from scglib.api.train.grids import _held_out_likelihood
from scglib.parallel.train import chunks
from scglib.parallel.train.engine import TaskEngine
from scglib.parallel.workers import Here
from scglib.schema import sentence_columns
from scglib.settings.prepare import Selection
from scglib.settings.train import TrainSettings

SETTINGS = TrainSettings(reserve=1_600)  # a twentieth of the biographies
CASES = {"sampled": {}, "full": {"batches": 1}, "narrow": {"table_bits": 16}}
SEEDS = 3
PARTITIONS = 64  # with which the bytes of an iteration are counted


def measure() -> Figures:
    """Return each case's figures for each seed. All hold out the same documents."""
    source = StoredSource.open(corpus("biographies"), Selection())
    found = {
        name: [_trained(source, replace(SETTINGS, seed=seed, **changes)) for seed in range(SEEDS)]
        for name, changes in CASES.items()
    }
    for runs in found.values():  # the figures are stored with four digits
        for own, full in zip(runs, found["full"], strict=True):
            own["gap"] = own["held_out"] - full["held_out"]
    return found


def _trained(source: StoredSource, settings: TrainSettings) -> Figures:
    recipe = recipe_for(settings)
    rows = source.scan(["id", *sentence_columns(recipe.fields)])
    with tempfile.TemporaryDirectory(dir=WORK) as work:
        engine = TaskEngine(rows, Path(work), None, settings.table_bits)
        seconds, model = timed(lambda: fitting.fit(engine, settings, recipe))
        parameters = model.fit.parameters
        held = sum(len(own.tokens) for own in chunks.held_out(engine.chunks))
        found = {
            "seconds": seconds,
            "held_out": round(_held_out_likelihood(engine, parameters.hmm()) / held, 4),
            **{key: model.order[key] for key in ("accuracy", "depth")},
        }
        if settings.seed or settings.batches:  # the cost of an iteration is needed only once
            return found
        hmm = parameters.trainer(parameters.histograms(np.float32), settings.anchor)
        return found | {
            "e_step": timed(lambda: engine.expect(hmm), 3)[0],
            "tables": _moved(engine, hmm) / parameters.words.nbytes,
            "tokens": float(model.fit.cell_tokens.sum()),
        }


class _Counting(Here):
    """Runs tasks in turn, and counts the bytes that each one reads and writes."""

    def __init__(self) -> None:
        self.jobs: list[list[int]] = []

    def map(self, task: Callable[[Any], Any], items: Sequence[Any], doing: str = "") -> list[Any]:
        results, moved = [], []
        for item in items:
            before = _bytes_so_far()
            results.append(task(item))
            moved.append(_bytes_so_far() - before)
        self.jobs.append(moved)
        return results


def _moved(engine: TaskEngine, hmm: Any) -> float:
    """Return the bytes that are moved one after another: the driver's, and each job's most."""
    engine.workers, engine.partitions = _Counting(), 1
    engine.expect(hmm, slice(0, None, 1_000))  # loads the kernels
    engine.workers, engine.partitions = _Counting(), PARTITIONS
    before = _bytes_so_far()
    engine.expect(hmm)
    drivers = _bytes_so_far() - before - sum(map(sum, engine.workers.jobs))
    mapped = hmm.log_histograms.nbytes * engine.bits / 32  # Linux does not count the model's file
    return drivers + sum(map(max, engine.workers.jobs)) + mapped


def _bytes_so_far() -> int:
    counters = psutil.Process().io_counters()
    return counters.read_chars + counters.write_chars
