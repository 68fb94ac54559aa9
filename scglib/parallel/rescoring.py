"""Work out some columns of stored scores again, and keep the others."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.analysis.scorer import USABLE, Scorer, with_speakers
from scglib.parallel.apply import Task, Worker, sendable
from scglib.parallel.keys import buckets_for, conformed, split_by
from scglib.parallel.scan import Scan
from scglib.parallel.workers import SLICE, Batches, Sent, Shares, Workers, in_slices
from scglib.schema import BATCH
from scglib.store.draft import Draft
from scglib.store.parquet import part_name, write_parquet
from scglib.text.features.token_arrays import among
from scglib.util.paths import AnyPath

PACKING = 10  # about how many times as large scores are in memory as in their files


def sendable_worker(task: Task, workers: Workers) -> Callable[[], Worker]:
    sent = sendable(task, workers)
    return lambda: sent().table_worker()


def storylines_worker(reader: Scorer) -> Worker:
    def rows(batch: pa.RecordBatch) -> pa.RecordBatch:
        if not reader.structure:
            return batch.select(["id"])
        followed = reader.structure.storylines(with_speakers(batch, reader.recipe))
        column = pa.array(followed.astype(np.int32), mask=followed < 0)
        return pa.RecordBatch.from_arrays([batch["id"], column], ["id", "storyline"])

    return rows


def rewrite_scores(
    documents: Scan, stored: Scan, fresh: Callable[[], Worker], task: Task, size: int, draft: Draft
) -> None:
    """Join each stored row, by its id, to the columns that a `fresh` worker gives its document."""
    workers, folder = documents.workers, draft.folder("results")
    buckets, schema = buckets_for(workers, PACKING * size), task.table_schema
    constants = {"model": task.model.id, BATCH: draft.state}
    schema = schema.append(pa.field(BATCH, pa.string()))

    def send(batches: Batches) -> Sent:
        worker = None
        for batch in in_slices(batches, SLICE):
            if BATCH not in batch.schema.names:
                worker = worker or fresh()
                batch = worker(batch)
            yield from split_by(batch, "id", buckets)

    def join(batches: Batches) -> AnyPath:
        parts: dict[bool, list[pa.RecordBatch]] = {True: [], False: []}
        for batch in batches:
            parts[BATCH in batch.schema.names].append(batch)
        # Spark and pyarrow differ in which columns they say may be null.
        kept = pa.schema(field for field in schema if field.name in parts[True][0].schema.names)
        old = pa.Table.from_batches(conformed(batch, kept) for batch in parts[True])
        new = pa.Table.from_batches(parts[False])
        old = old.take(pc.index_in(new["id"], old["id"].combine_chunks()))
        columns = {name: rows[name] for rows in (old, new) for name in rows.column_names}
        columns |= {name: pa.repeat(value, len(new)) for name, value in constants.items()}
        if "storyline" in schema.names:
            is_usable = among(columns["status"], USABLE)
            columns["storyline"] = pc.if_else(is_usable, columns["storyline"], None)
        table = pa.table([columns[name] for name in schema.names], schema=schema)
        write_parquet(file := folder / part_name(), schema, [table])
        return file

    workers.require_shared(draft.work, "--out")
    both = Shares(workers, documents.shares() + stored.shares())
    draft.accepted["results"] = both.exchange(send, join, buckets, "Scoring")
