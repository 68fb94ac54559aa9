"""A DataFrame's documents as `Rows`, in the shape that a stored corpus gives them."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from scglib.errors import InputError
from scglib.parallel.sketch import Read
from scglib.spark.corpus.frames import as_columns, own_column
from scglib.spark.runtime.map_tasks import column
from scglib.spark.runtime.workers import FrameRows
from scglib.text.features.terms import own_terms


def document_hash(seed: int) -> Column:
    """Return the key whose order is the permutation that all sketches share."""
    return F.shiftrightunsigned(F.xxhash64(F.lit(seed).cast("bigint"), "id"), 1)


def rows_of(
    frame: DataFrame, fields: Sequence[str], columns: Sequence[str], last_hash: int | None
) -> FrameRows:
    held, chosen = dict(frame.dtypes)["sentences"], [F.col("id")]
    if names := [name for name in fields if name != "dependencies" or f"{name}:" in held]:
        zipped = F.arrays_zip(*(F.col(f"sentences.{name}").alias(name) for name in names))
        chosen.append(zipped.alias("sentences"))
    if columns:
        chosen.append(as_columns(frame, columns))
    rows = frame if last_hash is None else frame.where(document_hash(0) <= last_hash)
    return FrameRows(rows.select(chosen))


def lists_of_terms(frame: DataFrame, name: str) -> tuple[FrameRows, Read]:
    """Return the rows of a column of the user's own terms, and the function that reads them."""
    name = own_column(frame, name)
    held = dict(frame.dtypes)[name]
    if "<" in held.removeprefix("array<"):
        raise InputError(f'The column "{name}" is of type {held}, and a list of terms is needed.')
    terms = column(name).cast("array<string>" if held.startswith("array") else "string")
    rows = FrameRows(frame.select("id", terms.alias("terms")))
    return rows, lambda batch: own_terms(batch["terms"], as_codes=True)
