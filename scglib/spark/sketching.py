"""Sketch on Spark: bottom-k within each partition, then a merge. No whole postings list moves."""

from collections.abc import Callable
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from scglib.errors import InputError
from scglib.places import Place
from scglib.schema import HASHES, SKETCHES
from scglib.settings.stages import SketchSettings
from scglib.sketch import bottomk
from scglib.sketch.tallies import TALLIES, Totals, tally
from scglib.spark.corpora import own_column, tokens_of
from scglib.spark.frames import Batches, column, map_batches
from scglib.spark.tables import read_stored, write_table
from scglib.store.snapshot import Snapshot
from scglib.text.terms import column_of, own_terms, terms


def document_hash(seed: int) -> Column:
    """Return the key whose order is the permutation that all sketches share."""
    return F.shiftrightunsigned(F.xxhash64(F.lit(seed).cast("bigint"), "id"), 1).alias("hash")


def sketch_frame(
    documents: DataFrame, settings: SketchSettings, earlier: Snapshot | None
) -> DataFrame:
    """Sketch documents, and merge in the stored sketches of other documents."""
    k = settings.k if isinstance(settings.k, int) else None
    source, read = _terms_of(documents, settings.terms)

    def task(batches: Batches) -> Batches:
        parts = (
            bottomk.sketch(read(batch["terms"]), batch["hash"].to_numpy(), k) for batch in batches
        )
        return bottomk.merge_stream(parts, k)

    rows = documents.select(document_hash(settings.hash_seed), source)
    stored = read_stored(earlier, "sketches", SKETCHES)
    by_term = map_batches(rows, task, SKETCHES).unionByName(stored).repartition("term")
    return map_batches(by_term, partial(bottomk.merge_stream, k=k), SKETCHES)


def write_hashes(documents: DataFrame, seed: int, folder: Place) -> None:
    write_table(documents.select(document_hash(seed)), folder)


def count_exactly(
    documents: DataFrame, settings: SketchSettings, sketches: Snapshot, wanted: list[str]
) -> Totals:
    """Total `tally` over the documents that were sketched."""
    source, read = _terms_of(documents, settings.terms)
    sketched = read_stored(sketches, "documents", HASHES)
    rows = documents.select(document_hash(settings.hash_seed), source).join(
        sketched, "hash", "semi"
    )

    def task(batches: Batches) -> Batches:
        return (tally(read(batch["terms"]), wanted) for batch in batches)

    totals = map_batches(rows, task, TALLIES).groupBy("pattern", "term").sum("documents").collect()
    return Totals({(pattern and bytes(pattern), term): count for pattern, term, count in totals})


def _terms_of(documents: DataFrame, kind: str) -> tuple[Column, Callable[[pa.Array], pa.Array]]:
    """Return the column that terms are made from, and the function that makes them."""
    if not column_of(kind):
        return tokens_of().alias("terms"), partial(terms, kind=kind)
    name = own_column(documents, column_of(kind))
    held = dict(documents.dtypes)[name]
    if "<" in held.removeprefix("array<"):
        raise InputError(f'The column "{name}" is of type {held}, and a list of terms is needed.')
    wanted = "array<string>" if held.startswith("array") else "string"
    return column(name).cast(wanted).alias("terms"), own_terms
