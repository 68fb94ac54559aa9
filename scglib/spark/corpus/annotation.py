"""Annotate on the executors."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from scglib.parallel.corpus.annotation import annotated
from scglib.parallel.workers import Batches
from scglib.schema import SENTENCES, STRINGS
from scglib.spark.runtime.failures import translate_spark_errors
from scglib.spark.runtime.map_tasks import map_batches, map_items
from scglib.spark.runtime.session import get_session
from scglib.text.annotators.registry import needs_spark

FEW = pa.schema(
    {"number": pa.int64(), "text": pa.string(), "split": STRINGS, "sentences": SENTENCES}
)


def annotate(frame: DataFrame, annotator: str) -> DataFrame:
    """Fill the null `sentences` from `split`, or else from `text`, and drop `split`.

    A row with no text gets no sentences. Other columns pass through.
    """
    if needs_spark(annotator):
        from scglib.spark.sparknlp import pipeline

        return pipeline.annotate(frame, annotator)

    def task(batches: Batches) -> Batches:
        return annotated(batches, annotator, schema.names)

    schema = to_arrow_schema(frame.drop("split").schema)
    return map_batches(frame, task, schema)


def annotate_few(documents: Sequence[dict[str, Any]], annotator: str) -> pa.Array:
    """Do what `annotate_rows` does, from the driver, for an annotator that needs Spark."""
    rows = [row | {"number": number} for number, row in enumerate(documents)]
    if not rows:
        return pa.array([], SENTENCES)
    with translate_spark_errors():
        batch = pa.RecordBatch.from_pylist(rows, FEW)
        frame = map_items(get_session(), [[batch]], iter, FEW)
        done = sorted(annotate(frame, annotator).select("number", "sentences").collect())
    return pa.array([row.asDict(recursive=True)["sentences"] for row in done], SENTENCES)
