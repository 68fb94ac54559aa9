"""Read and write stored tables on Spark."""

import re
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from scglib.errors import InputError
from scglib.places import Place, Remote, children
from scglib.spark import session
from scglib.spark.frames import map_items
from scglib.store import needs
from scglib.store.snapshot import Snapshot

_shared: WeakKeyDictionary[SparkSession, set[Path]] = WeakKeyDictionary()


def read_stored(snapshot: Snapshot | None, table: str, schema: pa.Schema) -> DataFrame:
    """Return a table as it is in one state, whatever has been written since."""
    if not snapshot:
        return read_files([], schema)
    needs.note(snapshot.root, snapshot.table_format)
    files, version = snapshot.files(table), snapshot.delta_version(table)
    if version is None:
        return read_files(files, schema)
    return read_delta(snapshot.root / table, version).select(schema.names)


def read_delta(folder: Place, version: int | None = None) -> DataFrame:
    reader = session.get_session().read.format("delta")
    return (reader if version is None else reader.option("versionAsOf", version)).load(
        address(folder)
    )


def read_files(files: Sequence[Place], schema: pa.Schema | None = None) -> DataFrame:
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


def write_table(frame: DataFrame, folder: Place) -> list[Place]:
    spark = frame.sparkSession
    if isinstance(folder, Path) and (session.is_connect(spark) or not session.is_local(spark)):
        _require_shared(spark, folder.parent)
    frame.write.parquet(address(folder), compression="zstd")
    written = children(folder)
    # Hadoop's checksum files would make Spark refuse a file that was restored from a copy.
    for extra in (path for path in written if path.suffix == ".crc" or path.name == "_SUCCESS"):
        extra.unlink()
    return [path for path in written if path.suffix == ".parquet"]


def _require_shared(spark: SparkSession, folder: Path) -> None:
    """Executors that each wrote to a disk of their own would leave a table with rows missing."""
    if folder in _shared.setdefault(spark, set()):
        return
    folder.mkdir(parents=True, exist_ok=True)
    (marker := folder / uuid.uuid4().hex).touch()

    def look(path: Path) -> Iterator[pa.RecordBatch]:
        if not path.exists():
            raise InputError(
                f"Spark's tasks cannot see {path.parents[2]}. "
                "Give --out a URI, or a folder that the driver and every executor mount."
            )
        return iter(())

    try:
        map_items(spark, [marker], look, pa.schema([("none", pa.bool_())])).collect()
    finally:
        marker.unlink(missing_ok=True)
    _shared[spark].add(folder)


def address(path: Place) -> str:
    """Say that a path is a mounted one, since a cluster's default file system may be HDFS."""
    if isinstance(path, Remote):
        return str(path)
    name = path.as_posix()
    if name.startswith("/dbfs/"):
        return "dbfs:" + name.removeprefix("/dbfs")
    return name if name.startswith("/Volumes/") else f"file:///{name.lstrip('/')}"
