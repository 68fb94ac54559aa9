"""Sketches of a DataFrame: as a DataFrame, and as rows for the tasks that store them."""

from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from scglib.errors import InputError
from scglib.parallel.scan import Scan
from scglib.parallel.sketch import Read
from scglib.parallel.workers import Batches, Rows
from scglib.schema import HASHES, SKETCHES, STRINGS
from scglib.settings.sketches import SketchSettings
from scglib.sketch import bottomk
from scglib.sketch.tallies import TALLIES, Totals, tally
from scglib.spark.corpus.frames import own_column, tokens_of
from scglib.spark.runtime.map_tasks import column, map_batches
from scglib.spark.runtime.workers import FrameRows, SparkWorkers
from scglib.spark.tables.stored import read_stored
from scglib.store.casts import cast_rows
from scglib.store.snapshot import Snapshot
from scglib.text.events.derive import Events
from scglib.text.features.terms import EVENTS, TermKind, own_terms
from scglib.util.paths import to_path
from scglib.util.ragged import lists_of, starts_of

LISTS = {"hashes": np.int64, "positions": np.int16}
PACKED = pa.schema(
    [("term", pa.string()), ("df", pa.int64()), *((name, pa.binary()) for name in LISTS)]
)


def document_hash(seed: int) -> Column:
    """Return the key whose order is the permutation that all sketches share."""
    return F.shiftrightunsigned(F.xxhash64(F.lit(seed).cast("bigint"), "id"), 1).alias("hash")


def sketch_frame(documents: DataFrame, kind: TermKind, settings: SketchSettings) -> DataFrame:
    """Take the bottom k within each partition, and merge by term. No whole postings list moves."""
    (source, read), k = _terms_of(documents, kind, as_codes=True), settings.limit

    def part(batch: pa.RecordBatch) -> bottomk.Part:
        hashes = batch["hash"].to_numpy()
        if kind is EVENTS:
            return cast_rows(Events.of(batch["terms"]), hashes)[1]
        return read(batch["terms"]), hashes

    def of_partition(batches: Batches) -> Batches:
        return map(_packed, bottomk.sketch_stream(map(part, batches), k))

    def merge(batches: Batches) -> Batches:
        return bottomk.merge_stream(map(_unpacked, batches), k)

    rows = documents.select(document_hash(settings.hash_seed), source)
    return map_batches(map_batches(rows, of_partition, PACKED).repartition("term"), merge, SKETCHES)


def rows_of(documents: DataFrame, kind: TermKind) -> tuple[Rows, Read]:
    """Return the documents' rows, and the function that finds their terms."""
    source, read = _terms_of(documents, kind, as_codes=True)
    rows = FrameRows(documents.select("id", source.alias("sentences")))
    return rows, lambda batch: read(batch["sentences"])


def rows_of_lists(parquet: DataFrame, kind: TermKind) -> tuple[Rows, Read]:
    """Let tasks read a DataFrame's plain Parquet files themselves, unless types need converting."""
    name, types = kind.user_column, dict(parquet.dtypes)
    if types.get("id") != "string" or types.get(name) != "array<string>" or "." in name:
        return rows_of(parquet.withColumn("id", F.col("id").cast("string")), kind)
    files = [
        to_path(uri if uri.startswith("file:") else unquote(uri)) for uri in parquet.inputFiles()
    ]
    if any("id=" in str(file) for file in files):  # the column may be in folders' names
        return rows_of(parquet, kind)

    def read(batch: pa.RecordBatch) -> pa.Array:
        held = name in batch.schema.names  # Spark, too, reads nulls where a file lacks the column
        return own_terms((batch[name] if held else pa.nulls(len(batch))).cast(STRINGS), True)

    return Scan(SparkWorkers(parquet.sparkSession), files, ["id", name]), read


def _packed(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Send each list as bytes. The JVM would copy a list's numbers one at a time."""
    columns = [batch["term"], batch["df"]]
    for name in LISTS:
        values = batch[name].flatten().to_numpy()
        offsets = pa.array(starts_of(batch[name]) * values.itemsize, pa.int32()).buffers()[1]
        columns.append(
            pa.Array.from_buffers(pa.binary(), len(batch), [None, offsets, pa.py_buffer(values)])
        )
    return pa.RecordBatch.from_arrays(columns, schema=PACKED)


def _unpacked(batch: pa.RecordBatch) -> pa.RecordBatch:
    columns = [batch["term"], batch["df"]]
    for name, kind in LISTS.items():
        own = batch[name].cast(pa.binary())
        offsets = np.frombuffer(own.buffers()[1], np.int32, len(own) + 1, 4 * own.offset)
        values = np.frombuffer(own.buffers()[2][offsets[0] : offsets[-1]], kind)
        columns.append(lists_of((offsets - offsets[0]) // values.itemsize, values))
    return pa.RecordBatch.from_arrays(columns, schema=SKETCHES)


def count_exactly(
    documents: DataFrame, kind: TermKind, seed: int, sketches: Snapshot, wanted: list[str]
) -> Totals:
    """Total `tally` over the documents that were sketched."""
    source, read = _terms_of(documents, kind)
    sketched = read_stored(sketches, "documents", HASHES)
    rows = documents.select(document_hash(seed), source).join(sketched, "hash", "semi")

    def task(batches: Batches) -> Batches:
        return (tally(read(batch["terms"]), wanted) for batch in batches)

    totals = map_batches(rows, task, TALLIES).groupBy("pattern", "term").sum("documents").collect()
    return Totals({(pattern and bytes(pattern), term): count for pattern, term, count in totals})


def _terms_of(
    documents: DataFrame, kind: TermKind, as_codes: bool = False
) -> tuple[Column, Callable[[pa.Array], pa.Array]]:
    """Return the column that terms are made from, and the function that makes them."""
    if not kind.user_column:
        return tokens_of(documents, kind.fields).alias("terms"), kind.in_text
    name = own_column(documents, kind.user_column)
    held = dict(documents.dtypes)[name]
    if "<" in held.removeprefix("array<"):
        raise InputError(f'The column "{name}" is of type {held}, and a list of terms is needed.')
    wanted = "array<string>" if held.startswith("array") else "string"
    return column(name).cast(wanted).alias("terms"), partial(own_terms, as_codes=as_codes)
