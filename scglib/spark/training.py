"""The E-step on Spark.

The corpus is encoded once, into a shard for each partition. Each iteration writes the model to the
work folder; a task maps it, reads its shard, and leaves its statistics there too. So only file
names pass through the JVM, and no result size limit applies.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain
from operator import add
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from scglib.errors import InputError
from scglib.grid.documents import TERM_COUNTS, WORD_IDS, Documents, Vocabulary, count_terms
from scglib.grid.initial import Survey
from scglib.grid.parameters import Hmm, Statistics
from scglib.spark.corpora import tokens_of
from scglib.spark.frames import Batches, map_batches, map_items
from scglib.spark.session import cores
from scglib.store.arrays import map_array, read_arrays, write_arrays
from scglib.text.features import Recipe

T = TypeVar("T")
FAN_IN = 16  # the most files that the driver, or a task, adds up
WRITTEN = pa.schema([("number", pa.int64()), ("name", pa.string())])


class Shards:
    """A corpus's documents, for EM."""

    def __init__(self, frame: DataFrame, recipe: Recipe, work: Path, count: int | None) -> None:
        self.spark, self.work = frame.sparkSession, work
        _probe(self.spark, work)
        self.count = count or cores(self.spark)
        self.rows, self.recipe = frame.select("id", tokens_of().alias("tokens")), recipe
        self.files: list[Path] = []

    def count_terms(self, min_count: int, most: int) -> pa.Table:
        recipe = self.recipe

        def task(batches: Batches) -> Batches:
            return (count_terms(recipe.features(batch["tokens"])) for batch in batches)

        partial = map_batches(self.rows.select("tokens"), task, TERM_COUNTS)
        totals = partial.groupBy("term").agg(F.sum("count").alias("count"))
        best = totals.where(F.col("count") >= min_count).orderBy(F.desc("count"), "term")
        rows = [row.asDict() for row in best.take(min(most, 2**31 - 2))]
        return pa.Table.from_pylist(rows, TERM_COUNTS)

    def encode(self, vocabulary: Vocabulary, layers: int) -> Survey:
        """Write the shards. Their content and order depend on the ids alone."""
        recipe, work, words = self.recipe, self.work, len(vocabulary.terms)
        schema = pa.schema([("id", pa.string()), ("words", WORD_IDS)])

        def to_ids(batches: Batches) -> Batches:
            for batch in batches:
                documents, _ = vocabulary.encode(recipe.features(batch["tokens"]))
                yield pa.RecordBatch.from_arrays([batch["id"], documents.to_arrow()], schema.names)

        def write(batches: Batches) -> Batches:
            if (first := next(batches, None)) is not None:
                parts = (Documents.from_arrow(batch["words"]) for batch in chain([first], batches))
                yield _write(work, first["shard"][0].as_py(), chain.from_iterable(parts))

        encoded = map_batches(self.rows, to_ids, schema).repartition(self.count, "id")
        ordered = encoded.sortWithinPartitions("id").withColumn("shard", F.spark_partition_id())
        self.files = self._collect(map_batches(ordered, write, WRITTEN))

        def survey(shard: Path) -> list[np.ndarray]:
            return Survey.of(_read_shard(shard), words, layers).to_arrays()

        return reduce(add, map(Survey.from_arrays, self._take(self._map(self.files, survey))))

    def expect(self, hmm: Hmm) -> Statistics:
        table = self.work / f"{uuid.uuid4().hex}.npy"
        write_arrays(table, [hmm.log_histograms])
        geometry, start, moves, _ = hmm

        def model() -> Hmm:
            return Hmm(geometry, start, moves, map_array(table))

        def expect_shard(shard: Path) -> list[np.ndarray]:
            from scglib.grid.inference import expect  # the driver has no need of the compiler

            return expect(model(), _read_shard(shard)).to_arrays()

        def add_up(files: list[Path]) -> list[np.ndarray]:
            return Statistics.sum_of(model(), (list(read_arrays(f)) for f in files)).to_arrays()

        parts = self._map(self.files, expect_shard)
        while len(parts) > FAN_IN:
            groups = [parts[first : first + FAN_IN] for first in range(0, len(parts), FAN_IN)]
            parts = self._map(groups, add_up)
            for file in chain.from_iterable(groups):
                file.unlink()
        table.unlink()
        return Statistics.sum_of(hmm, self._take(parts))

    def _map(self, items: Sequence[T], task: Callable[[T], list[np.ndarray]]) -> list[Path]:
        """Run a task on each item, and return the files of their results in the same order."""
        work = self.work

        def run(entry: tuple[int, T]) -> Batches:
            yield _write(work, entry[0], task(entry[1]))

        return self._collect(map_items(self.spark, list(enumerate(items)), run, WRITTEN))

    def _collect(self, written: DataFrame) -> list[Path]:
        return [self.work / name for _, name in sorted(written.collect())]

    @staticmethod
    def _take(files: list[Path]) -> Iterator[list[np.ndarray]]:
        for file in files:
            yield list(read_arrays(file))
            file.unlink()


def _write(work: Path, number: int, arrays: Iterable[np.ndarray]) -> pa.RecordBatch:
    """Each attempt takes a new name, so the file of a task that died is never read."""
    name = f"{uuid.uuid4().hex}.npy"
    write_arrays(work / name, arrays)
    return pa.RecordBatch.from_pydict({"number": [number], "name": [name]}, WRITTEN)


def _read_shard(path: Path) -> Iterator[Documents]:
    arrays = read_arrays(path)
    return map(Documents, arrays, arrays, arrays)


def _probe(spark: SparkSession, work: Path) -> None:
    """Check that tasks share the work folder: a wrong one passes every test on one machine."""
    marker = work / uuid.uuid4().hex
    marker.touch()

    def look(path: Path) -> Batches:
        if not path.exists():
            raise InputError(
                f"Spark's tasks cannot see {path.parent}. "
                "Give --work-dir a folder that the driver and every executor mount."
            )
        return iter(())

    map_items(spark, [marker], look, WRITTEN).collect()
