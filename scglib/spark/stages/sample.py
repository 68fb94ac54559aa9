"""Bring a bounded sample of documents to the driver."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from scglib.parallel.workers import Batches
from scglib.schema import SAMPLED
from scglib.spark.corpus.frames import as_columns
from scglib.spark.runtime.map_tasks import map_batches
from scglib.spark.stages.sketch import document_hash

PACKED = pa.schema([("batch", pa.binary())])


def draw(documents: DataFrame, count: int, columns: list[str]) -> pa.Table:
    """Return the documents whose ids hash lowest. They travel as compressed Arrow, not as rows."""
    ids = documents.select("id").orderBy(document_hash(0)).limit(count)
    chosen = documents.join(F.broadcast(ids), "id", "semi")

    def pack(batches: Batches) -> Batches:
        for batch in batches:
            sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
            with pa.ipc.new_stream(sink, SAMPLED, options=options) as writer:
                writer.write(pa.Table.from_batches([batch]).cast(SAMPLED))
            yield pa.RecordBatch.from_arrays([[sink.getvalue().to_pybytes()]], schema=PACKED)

    rows = map_batches(chosen.select("id", "sentences", as_columns(chosen, columns)), pack, PACKED)
    return pa.concat_tables(pa.ipc.open_stream(bytes(row[0])).read_all() for row in rows.collect())
