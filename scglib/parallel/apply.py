"""Run a model's task on a corpus's files."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

import pyarrow as pa

from scglib.parallel.workers import Batches, Rows, Workers, in_slices
from scglib.schema import ORIGIN
from scglib.store.draft import Draft
from scglib.store.models import TrainedModel, read_model
from scglib.store.parquet import part_name, write_parquet
from scglib.util.paths import AnyPath

MOST_SENT = 64 << 20  # bytes of a model in a task's closure; Spark Connect takes twice as many
SLICE = 1_000  # rows whose results are held as Python objects at one time


class Task(Protocol):
    """What tasks use of `api.apply.tasks.Task`."""

    @property
    def spec(self) -> Any: ...
    @property
    def schema(self) -> pa.Schema: ...
    @property
    def model(self) -> TrainedModel: ...
    @property
    def ending_columns(self) -> tuple[str, ...] | None: ...
    def arrow_worker(self) -> Callable[[pa.RecordBatch], pa.RecordBatch]: ...


def sendable(task: Any, workers: Workers) -> Callable[[], Task]:
    """Let tasks read a large model from where it is stored, if they can."""
    stored, fits = task.model.stored, task.model.fits
    if not stored or sum(fit.parameters.words.nbytes for fit in fits) <= MOST_SENT:
        return lambda: task
    if not workers.sees(stored.files("words")[0]):
        return lambda: task
    light = replace(task, model=None)
    return lambda: replace(light, model=read_model(stored))


def write_results(rows: Rows, task: Task, schema: pa.Schema, draft: Draft) -> None:
    """A result's row is its document's `ORIGIN`, the model's id, the result and the state."""
    sent, model, state = sendable(task, rows.workers), task.model.id, draft.state
    folder = draft.folder("results")

    def write(batches: Batches) -> AnyPath:
        worker = sent().arrow_worker()

        def row_of(batch: pa.RecordBatch) -> pa.RecordBatch:
            origin = [*map(batch.column, ORIGIN.names), pa.repeat(model, len(batch))]
            columns = [*origin, *worker(batch).columns, pa.repeat(state, len(batch))]
            return pa.RecordBatch.from_arrays(columns, schema=schema)

        write_parquet(file := folder / part_name(), schema, map(row_of, in_slices(batches, SLICE)))
        return file

    rows.workers.require_shared(draft.work, "--out")
    draft.accepted["results"] = rows.map(write, "Scoring")
