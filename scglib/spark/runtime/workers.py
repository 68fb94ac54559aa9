"""Spark as the place where tasks run, and a DataFrame as the rows that they go through."""

import pickle
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from scglib.parallel.workers import Batches, R, Receiver, Sent, T
from scglib.spark.runtime import probe, session
from scglib.spark.runtime.failures import translate_spark_errors
from scglib.spark.runtime.map_tasks import map_batches, map_items
from scglib.util.paths import AnyPath
from scglib.util.progress import Progress

RESULTS = pa.schema([("number", pa.int64()), ("result", pa.binary())])
PARCELS = pa.schema(
    {"bucket": pa.int64(), "sender": pa.int64(), "number": pa.int64(), "batch": pa.binary()}
)
# Spark Connect tells nothing of a job until it ends, so long work is done as several jobs.
MOST_JOBS, LEAST_ROUNDS = 20, 4  # and the tasks that each core gets in one


class SparkWorkers:
    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark

    @cached_property
    def cores(self) -> int:
        with translate_spark_errors():
            return session.cores(self.spark)

    @property
    def is_local(self) -> bool:
        return session.is_local(self.spark)

    def map(self, task: Callable[[T], R], items: Sequence[T], doing: str = "") -> list[R]:
        def run(entry: tuple[int, T]) -> list[pa.RecordBatch]:
            return [_packed(entry[0], task(entry[1]))]

        results: list[R] = []
        entries, progress = list(enumerate(items)), Progress(doing, len(items), self.cores)
        size = self.cores * max(LEAST_ROUNDS, len(items) // (self.cores * MOST_JOBS))
        for first in range(0, len(entries), size):
            with translate_spark_errors():
                done = _collected(map_items(self.spark, entries[first:][:size], run, RESULTS))
            results += done
            progress.advance(len(done))
        return results

    def exchange(
        self, send: Callable[[T], Sent], items: Sequence[T], receive: Receiver[R], buckets: int
    ) -> list[R]:
        if not items:
            return []
        entries = list(enumerate(items))
        with translate_spark_errors():
            sent = map_items(
                self.spark, entries, lambda own: _parcels(own[0], send(own[1])), PARCELS
            )
            return _received(sent, receive, buckets)

    def sees(self, file: AnyPath) -> bool:
        with translate_spark_errors():
            return probe.look_for(self.spark, file).seen

    def require_shared(self, folder: AnyPath, flag: str) -> None:
        with translate_spark_errors():
            probe.require_shared(self.spark, folder, flag)

    def task_memory(self) -> int | None:
        with translate_spark_errors():
            return probe.look_for(self.spark, None).memory


class FrameRows:
    """`Rows` of a DataFrame. A task's share is a partition."""

    def __init__(self, frame: DataFrame) -> None:
        self.frame, self.workers = frame, SparkWorkers(frame.sparkSession)

    def count(self) -> int:
        with translate_spark_errors():
            return self.frame.count()

    def map(self, task: Callable[[Batches], R], doing: str = "") -> list[R]:
        with translate_spark_errors(), session.small_batches():
            results = map_batches(self.frame, lambda batches: [_packed(0, task(batches))], RESULTS)
            return _collected(results.withColumn("number", F.spark_partition_id()))


def _parcels(sender: int, sent: Sent) -> Batches:
    """A batch crosses the JVM as one value, since that hands lists to Python an entry at a time."""
    for number, (bucket, batch) in enumerate(sent):
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as stream:
            stream.write_batch(batch)
        row = [bucket], [sender], [number], [sink.getvalue().to_pybytes()]
        yield pa.RecordBatch.from_arrays(list(row), schema=PARCELS)


def _received(parcels: DataFrame, receive: Receiver[R], buckets: int) -> list[R]:
    def run(batches: Batches) -> Batches:
        rows = (
            row
            for own in batches
            for row in zip(own["bucket"].to_pylist(), own["batch"], strict=True)
        )
        for bucket, own in groupby(rows, lambda row: row[0]):
            opened = (pa.ipc.open_stream(cell.as_buffer()).read_next_batch() for _, cell in own)
            yield _packed(bucket, receive(opened))

    together = parcels.repartition(buckets, "bucket")
    with session.small_batches():
        return _collected(
            map_batches(together.sortWithinPartitions(*PARCELS.names[:3]), run, RESULTS)
        )


def _packed(number: int, result: object) -> pa.RecordBatch:
    columns = {"number": [number], "result": [pickle.dumps(result)]}
    return pa.RecordBatch.from_pydict(columns, RESULTS)


def _collected(results: DataFrame) -> list[Any]:
    return [pickle.loads(row[1]) for row in sorted(results.collect(), key=lambda row: row[0])]
