"""Sketch on Spark: bottom-k within each partition, then a merge. No whole postings list moves."""

from functools import partial
from pathlib import Path

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from scglib.schema import SKETCHES
from scglib.settings.stages import SketchSettings
from scglib.sketch import bottomk
from scglib.spark.corpora import tokens_of
from scglib.spark.frames import Batches, map_batches, read_table, write_table
from scglib.text.features import terms


def document_hash(seed: int) -> Column:
    """Return the key whose order is the permutation that all sketches share."""
    return F.shiftrightunsigned(F.xxhash64(F.lit(seed).cast("bigint"), "id"), 1).alias("hash")


def sketch_frame(documents: DataFrame, settings: SketchSettings, earlier: list[Path]) -> DataFrame:
    """Sketch documents, and merge in the stored sketches of other documents."""
    k = settings.k if isinstance(settings.k, int) else None

    def task(batches: Batches) -> Batches:
        parts = (
            bottomk.sketch(terms(batch["tokens"], settings.terms), batch["hash"].to_numpy(), k)
            for batch in batches
        )
        return bottomk.merge_stream(parts, k)

    rows = documents.select(document_hash(settings.hash_seed), tokens_of().alias("tokens"))
    stored = read_table(documents.sparkSession, earlier, SKETCHES)
    by_term = map_batches(rows, task, SKETCHES).unionByName(stored).repartition("term")
    return map_batches(by_term, partial(bottomk.merge_stream, k=k), SKETCHES)


def write_hashes(documents: DataFrame, seed: int, folder: Path) -> None:
    write_table(documents.select(document_hash(seed)), folder)
