"""Run a model's task on a corpus's documents, or on records that are yet to be annotated."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

import pyarrow as pa

from scglib.errors import InputError
from scglib.parallel.corpus import grouping
from scglib.parallel.corpus.annotation import annotated
from scglib.parallel.corpus.column_types import TYPES, typed_column
from scglib.parallel.corpus.records import NOTES
from scglib.parallel.keys import split_by
from scglib.parallel.workers import SLICE, Batches, Rows, Sent, Workers, in_slices
from scglib.schema import BATCH, NEW_DOCUMENTS, OWN_COLUMNS, Note, free_names
from scglib.settings.prepare import ReadSettings
from scglib.store.draft import Draft
from scglib.store.models import TrainedModel, read_model
from scglib.store.parquet import part_name, write_parquet
from scglib.text.features.token_arrays import among
from scglib.util.paths import AnyPath

MOST_SENT = 64 << 20  # bytes of a model in a task's closure; Spark Connect takes twice as many

Worker = Callable[[pa.RecordBatch], pa.RecordBatch]


class Task(Protocol):
    """What tasks use of `api.apply.tasks.Task`."""

    @property
    def spec(self) -> Any: ...
    @property
    def schema(self) -> pa.Schema: ...
    @property
    def table_schema(self) -> pa.Schema: ...
    @property
    def model(self) -> TrainedModel: ...
    @property
    def ending_columns(self) -> tuple[str, ...] | None: ...
    def arrow_worker(self) -> Worker: ...
    def table_worker(self) -> Worker: ...


def sendable(task: Any, workers: Workers) -> Callable[[], Task]:
    """Let tasks read a large model from where it is stored, if they can."""
    stored, fits = task.model.stored, task.model.fits
    if not stored or sum(fit.parameters.words.nbytes for fit in fits) <= MOST_SENT:
        return lambda: task
    if not workers.sees(stored.files("words")[0]):
        return lambda: task
    light = replace(task, model=None)
    return lambda: replace(light, model=read_model(stored))


def results_writer(task: Task, workers: Workers, draft: Draft) -> Callable[[Batches], AnyPath]:
    """Return the task that writes the results of some documents to a new file of a draft."""
    workers.require_shared(draft.work, "--out")
    sent, schema = sendable(task, workers), task.table_schema.append(pa.field(BATCH, pa.string()))
    folder, state = draft.folder("results"), draft.state

    def write(batches: Batches) -> AnyPath:
        results = map(sent().table_worker(), in_slices(batches, SLICE))
        marked = ([*rows.columns, pa.repeat(state, len(rows))] for rows in results)
        file = folder / part_name()
        write_parquet(
            file, schema, (pa.RecordBatch.from_arrays(own, schema=schema) for own in marked)
        )
        return file

    return write


def write_beside_columns(
    rows: Rows, task: Task, types: dict[str, str], folder: AnyPath
) -> list[AnyPath]:
    """Write what `transform` gives for a corpus, without its text."""
    names, sent = free_names(types, OWN_COLUMNS), sendable(task, rows.workers)
    added = [*task.schema, pa.field("model", pa.string())]
    fields = {field.name: field for field in (own.with_name(f"scg_{own.name}") for own in added)}
    if clashes := [name for name in names.values() if name.lower() in fields]:
        raise InputError(f'The corpus already has a column "{clashes[0]}". Rename or drop it.')
    given = [(names[name], TYPES[kind]) for name, kind in types.items()]
    schema = pa.schema([("id", pa.string()), *given, *fields.values()])

    def write(batches: Batches) -> AnyPath:
        own = sent()
        worker = own.arrow_worker()

        def beside(batch: pa.RecordBatch) -> pa.RecordBatch:
            cells = [typed_column(batch["columns"], name, kind) for name, kind in types.items()]
            results = [*worker(batch).columns, pa.repeat(own.model.id, len(batch))]
            return pa.RecordBatch.from_arrays([batch["id"], *cells, *results], schema=schema)

        write_parquet(file := folder / part_name(), schema, map(beside, in_slices(batches, SLICE)))
        return file

    return rows.map(write, "Placing the documents")


def write_results_of_records(
    records: Rows, task: Task, reading: ReadSettings, annotator: str, buckets: int, draft: Draft
) -> list[tuple[str | None, Note]]:
    """Deal the records out first, since one file may hold them all. Return the readers' notes."""
    write = results_writer(task, records.workers, draft)

    def send(batches: Batches) -> Sent:
        for batch in batches:
            is_sign = among(batch["reason"], ["sign"])
            if is_sign.any():
                yield from ((bucket, batch.filter(is_sign)) for bucket in range(buckets))
            yield from split_by(batch.filter(~is_sign), "id", buckets)

    def receive(batches: Batches) -> tuple[AnyPath, list[dict[str, Any]]]:
        notes: list[dict[str, Any]] = []

        def without_notes() -> Batches:
            for batch in grouping.for_task(batches, reading) if reading.is_grouped else batches:
                is_note = among(batch["reason"], NOTES)
                notes.extend(batch.filter(is_note).to_pylist())
                yield batch.filter(~is_note)

        return write(
            annotated(without_notes(), annotator, [*NEW_DOCUMENTS.names, "sentences"])
        ), notes

    found = records.exchange(send, receive, buckets, "Reading")
    draft.accepted["results"] = [file for file, _ in found]
    notes = (row for _, own in found for row in own if row["reason"] != "sign")
    return [(row["source"], Note(row["detail"], row["reason"])) for row in notes]
