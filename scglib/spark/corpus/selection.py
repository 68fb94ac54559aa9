"""Evaluate any condition in Spark SQL on a corpus."""

from collections.abc import Callable, Mapping

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from scglib.errors import InputError
from scglib.parallel.workers import Batches
from scglib.spark.corpus.frames import stored_frame
from scglib.spark.runtime.failures import SPARK_ERRORS, cause_of
from scglib.spark.runtime.map_tasks import column, map_batches
from scglib.store.snapshot import StoredCorpus

Rewrite = Callable[[str], str | None]
REWRITTEN = pa.schema({"scg_typed": pa.string(), "scg_read": pa.string()})


def ids_meeting(corpus: StoredCorpus, condition: str, rewrites: Mapping[str, Rewrite]) -> pa.Array:
    """The condition sees the named columns with their values rewritten."""
    frame = stored_frame(corpus)
    names = frame.columns
    for name, rewrite in rewrites.items():
        frame = _rewritten(frame, name, rewrite)
    try:
        ids = [row.id for row in frame.where(condition).select("id").collect()]
    except SPARK_ERRORS as error:
        known = f" The columns are {', '.join(names)}."
        advice = known if isinstance(error, AnalysisException) else ""
        raise InputError(f'--where "{condition}" failed: {cause_of(error)}.{advice}') from None
    return pa.array(ids, pa.string())


def _rewritten(frame: DataFrame, name: str, rewrite: Rewrite) -> DataFrame:
    def read(batches: Batches) -> Batches:
        for batch in batches:
            typed = batch.column(0).to_pylist()
            yield pa.RecordBatch.from_arrays([typed, list(map(rewrite, typed))], schema=REWRITTEN)

    cells = column(name).cast("string")
    pairs = map_batches(frame.select(cells).dropna().distinct(), read, REWRITTEN)
    joined = frame.join(pairs, cells == F.col("scg_typed"), "left")
    return joined.withColumn(name, F.col("scg_read")).drop(*REWRITTEN.names)
