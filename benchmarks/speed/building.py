"""Build sketches of 30M postings: beside Spark SQL's window, and beside its Theta sketches."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from datasketches import compact_theta_sketch
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from benchmarks.speed.postings import postings
from benchmarks.speed.tools import WORK, Figures, require, timed
from scglib.parallel.scan import Scan
from scglib.parallel.sketch import write_sketches
from scglib.settings.sketches import SketchSettings
from scglib.spark.corpus.rows import document_hash, lists_of_terms
from scglib.spark.runtime.session import get_session
from scglib.spark.runtime.workers import SparkWorkers
from scglib.spark.tables.stored import write_table
from scglib.store.draft import Draft
from scglib.store.kinds import SKETCH_SET
from scglib.util.paths import to_path

DOCUMENTS, K = 530_000, 4_096


def ours(documents: DataFrame, out: Path, own_files: bool) -> list[Path]:
    settings = SketchSettings(k=K, terms="column:terms")
    from_frame, read = lists_of_terms(documents, "terms")
    files = list(map(to_path, documents.inputFiles()))
    rows = Scan(SparkWorkers(get_session()), files, ["id", "terms"]) if own_files else from_frame
    (draft := Draft(out, SKETCH_SET)).work.mkdir(parents=True)
    write_sketches(rows, read, settings, None, draft, DOCUMENTS)
    return draft.files("sketches")


def _pairs(documents: DataFrame) -> DataFrame:
    """The peers are spared the search for a repeated term, and its position."""
    return documents.select(document_hash(0).alias("hash"), "terms").select(
        "hash", F.explode("terms").alias("term")
    )


def window(documents: DataFrame) -> DataFrame:
    """It is spared the frequencies too: Spark can then cut each list before the shuffle."""
    place = F.row_number().over(Window.partitionBy("term").orderBy("hash"))
    first = _pairs(documents).withColumn("place", place).where(F.col("place") <= K)
    return first.groupBy("term").agg(F.collect_list("hash").alias("hashes"))


def theta(documents: DataFrame) -> DataFrame:
    sketch = F.theta_sketch_agg("hash", K.bit_length() - 1)
    return _pairs(documents).groupBy("term").agg(sketch.alias("sketch"))


PEERS = {"theta": theta, "window": window}


def measure() -> Figures:
    spark = get_session()
    # Each peer gets the limit above which Spark would take a slower plan raised.
    spark.conf.set("spark.sql.optimizer.windowGroupLimitThreshold", K)
    spark.conf.set("spark.sql.objectHashAggregate.sortBased.fallbackThreshold", 1_000_000)
    spark.conf.unset("spark.sql.parquet.columnarReaderBatchSize")  # scglib's suits whole texts
    spark.conf.set("parquet.enable.dictionary", "false")  # as ours has it
    documents = spark.read.parquet(str(postings(DOCUMENTS)))

    def build(side: str, rows: DataFrame) -> list[Path]:
        shutil.rmtree(WORK / side, ignore_errors=True)
        if side in PEERS:
            return write_table(PEERS[side](rows), WORK / side)
        return ours(rows, WORK / side, own_files=side == "ours")

    found, files = {}, {}
    for side in ("ours", "dataframe", *PEERS):
        # The first run warms the JVM and the workers. The better of two is kept.
        runs = [timed(partial(build, side, documents)) for _ in range(2)]
        found[side], files[side] = min(seconds for seconds, _ in runs), runs[-1][1]
    own, again, *others = (pq.read_table(paths).sort_by("term") for paths in files.values())
    require(own == again, "our two ways of reading")
    _check(own, *others)
    return found | {"postings": pc.sum(own["df"]).as_py()}


def _check(own: pa.Table, thetas: pa.Table, windowed: pa.Table) -> None:
    require(own["term"] == windowed["term"] == thetas["term"], "the terms")
    lists = zip(own["hashes"], windowed["hashes"], strict=True)
    require(all(np.array_equal(a.values, np.sort(b.values)) for a, b in lists), "the hashes")
    sketches = map(compact_theta_sketch.deserialize, thetas["sketch"].to_pylist())
    estimates = [sketch.get_estimate() for sketch in sketches]  # it hashes again, in its own way
    require(np.allclose(estimates, own["df"], rtol=5 / np.sqrt(K)), "the frequencies")
