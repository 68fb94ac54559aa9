"""Send Arrow batches to buckets through Spark's shuffle.

A batch crosses the JVM as one value, since that hands lists to Python an entry at a time.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from scglib.parallel.workers import Batches, Sent
from scglib.spark.runtime.map_tasks import map_batches

PARCELS = pa.schema(
    {"bucket": pa.int32(), "key": pa.int32(), "number": pa.int64(), "batch": pa.binary()}
)


def parcels(sent: Sent, buckets: int) -> Batches:
    keys = _keys_for(buckets)
    for number, (bucket, batch) in enumerate(sent):
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as stream:
            stream.write_batch(batch)
        columns = [[bucket], [keys[bucket % buckets]], [number], [sink.getvalue().to_pybytes()]]
        yield pa.RecordBatch.from_arrays(columns, schema=PARCELS)


def delivered(
    sent: DataFrame,
    buckets: int,
    receive: Callable[[int, Batches], Iterable[pa.RecordBatch]],
    schema: pa.Schema,
) -> DataFrame:
    """Return what `receive` makes of each bucket. `sent` has a partition for each sender."""

    def run(batches: Batches) -> Batches:
        for bucket, opened in groupby(_opened(batches), lambda pair: pair[0]):
            yield from receive(bucket, (batch for _, batch in opened))

    together = sent.withColumn("sender", F.spark_partition_id()).repartition(buckets, "key")
    ordered = together.sortWithinPartitions("bucket", "sender", "number")
    return map_batches(ordered.select("bucket", "batch"), run, schema)


def _opened(batches: Batches) -> Iterator[tuple[int, pa.RecordBatch]]:
    for rows in batches:
        for bucket, cell in zip(rows["bucket"].to_pylist(), rows["batch"], strict=True):
            yield bucket, pa.ipc.open_stream(cell.as_buffer()).read_next_batch()


@cache
def _keys_for(buckets: int) -> list[int]:
    """Return a key that Spark sends to each partition. The buckets' own numbers would collide.

    Spark takes Murmur3 of an int, with the seed 42. Another hash would only be less even.
    """

    def rotated(values: np.ndarray, bits: int) -> np.ndarray:
        return values << np.uint32(bits) | values >> np.uint32(32 - bits)

    mixed = rotated(np.arange(40 * buckets, dtype=np.uint32) * np.uint32(0xCC9E2D51), 15)
    mixed = rotated(mixed * np.uint32(0x1B873593) ^ np.uint32(42), 13)
    mixed = (mixed * np.uint32(5) + np.uint32(0xE6546B64)) ^ np.uint32(4)
    for bits, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        mixed = (mixed ^ mixed >> np.uint32(bits)) * np.uint32(factor)
    key_of = {partition: key for key, partition in enumerate(mixed.view(np.int32) % buckets)}
    return [key_of.get(bucket, bucket) for bucket in range(buckets)]
