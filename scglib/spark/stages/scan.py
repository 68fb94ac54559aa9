"""Fold all of a corpus's documents into one small value, on the executors."""

import pickle
from collections.abc import Callable, Iterable
from functools import reduce
from typing import TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame

from scglib.parallel.workers import Batches, in_slices
from scglib.spark.corpus.frames import as_columns
from scglib.spark.runtime.map_tasks import map_batches

T = TypeVar("T")
PACKED = pa.schema([("value", pa.binary())])
SLICE = 1_000  # documents
GATHERERS = 4  # tasks that merge the others' values, so that the driver gets few


def fold(
    documents: DataFrame,
    fields: list[str],
    columns: list[str],
    work: Callable[[pa.RecordBatch], T],
    merge: Callable[[T, T], T],
) -> T:
    """`work` gets batches of these `fields`, and of the user's `columns` as a corpus has them."""

    def packed(values: Iterable[T]) -> Batches:
        values = iter(values)
        for first in values:
            yield pa.RecordBatch.from_pydict(
                {"value": [pickle.dumps(reduce(merge, values, first))]}
            )

    def scan(batches: Batches) -> Batches:
        return packed(map(work, in_slices(batches, SLICE)))

    def gather(batches: Batches) -> Batches:
        return packed(pickle.loads(cell.as_py()) for batch in batches for cell in batch[0])

    scanned = map_batches(documents.select(*fields, as_columns(documents, columns)), scan, PACKED)
    rows = map_batches(scanned.repartition(GATHERERS), gather, PACKED).collect()
    return reduce(merge, (pickle.loads(row[0]) for row in rows))
