"""Read and write stored tables on Spark."""

import re
from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from scglib.schema import BATCH
from scglib.spark.runtime import session
from scglib.spark.runtime.probe import require_shared
from scglib.store.snapshot import Snapshot
from scglib.util.paths import AnyPath, Uri, children


def with_batch(rows: DataFrame, state: str) -> DataFrame:
    return rows.withColumn(BATCH, F.lit(state))


def read_stored(snapshot: Snapshot | None, table: str, schema: pa.Schema) -> DataFrame:
    """Return a table as it is in one state, whatever has been written since."""
    if not snapshot:
        return read_files([], schema)
    session.get_session(snapshot.storage)
    files, version = snapshot.files(table), snapshot.delta_version(table)
    if version is None:
        return read_files(files, schema)
    return read_delta(snapshot.root / table, version).select(schema.names)


def read_delta(folder: AnyPath, version: int | None = None) -> DataFrame:
    reader = session.get_session().read.format("delta")
    return (reader if version is None else reader.option("versionAsOf", version)).load(
        address(folder)
    )


def read_files(files: Sequence[AnyPath], schema: pa.Schema | None = None) -> DataFrame:
    """Return Parquet files, or folders of them. If there are none, a schema is needed."""
    spark = session.get_session()
    reader = spark.read.option("parquet.page.verify-checksum.enabled", "true")
    if schema is not None:
        fields = from_arrow_schema(schema)
        if not files:
            nulls = [F.lit(None).cast(field.dataType).alias(field.name) for field in fields]
            return spark.range(0).select(nulls)
        reader = reader.schema(fields)
    # Spark reads every path as a glob.
    return reader.parquet(*(re.sub(r"([*?\[\]{}\\])", r"\\\1", address(file)) for file in files))


def write_table(frame: DataFrame, folder: AnyPath) -> list[AnyPath]:
    if not isinstance(folder, Uri):
        require_shared(frame.sparkSession, folder.parent, "--out")
    frame.write.parquet(address(folder), compression="zstd")
    written = children(folder)
    parts = [path for path in written if path.suffix == ".parquet"]
    # Databricks leaves a failed task's files in the folder, and only Spark knows which they are.
    if any(path.name.startswith("_committed") for path in written):
        committed = {name.rpartition("/")[2] for name in read_files([folder]).inputFiles()}
        parts = [path for path in parts if path.name in committed]
    # Hadoop's checksum files would make Spark refuse a file that was restored from a copy.
    for extra in set(written) - set(parts):
        if extra.is_file():
            extra.unlink()
    return parts


def address(path: AnyPath) -> str:
    """Say that a path is a mounted one, since a cluster's default file system may be HDFS."""
    if isinstance(path, Uri):
        return str(path)
    name = path.as_posix()
    if name.startswith("/dbfs/"):
        return "dbfs:" + name.removeprefix("/dbfs")
    return name if name.startswith("/Volumes/") else f"file:///{name.lstrip('/')}"
