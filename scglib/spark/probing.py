"""Ask a task what it can see and use, before training relies on it."""

import os
import uuid
from contextlib import suppress

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from scglib import machine
from scglib.errors import InputError
from scglib.places import Place
from scglib.spark.frames import Batches, map_items

SERVERLESS = 1 << 30  # the bytes that Databricks' serverless compute gives a task
FOUND = pa.schema([("memory", pa.int64()), ("cores", pa.int64()), ("limit", pa.int64())])


def probe(spark: SparkSession, work: Place) -> int | None:
    """Return the bytes that a task may use, having checked that tasks share the work folder.

    A wrong folder passes every test on one machine.
    """
    marker = work / uuid.uuid4().hex
    marker.touch()

    def look(path: Place) -> Batches:
        if not path.exists():
            raise InputError(
                f"Spark's tasks cannot see {path.parent}. "
                "Give --work-dir a URI, or a folder that the driver and every executor mount."
            )
        found = {"memory": machine.memory(), "cores": os.cpu_count(), "limit": _address_limit()}
        yield pa.RecordBatch.from_pylist([found], FOUND)

    ((memory, cores, limit),) = map_items(spark, [marker], look, FOUND).collect()
    with suppress(PySparkException):
        cores = int(spark.conf.get("spark.executor.cores", None) or cores)
    limits = [
        memory and memory // (cores or 1),
        limit,
        "IS_SERVERLESS" in os.environ and SERVERLESS,
    ]
    return min(filter(None, limits), default=None)


def _address_limit() -> int | None:
    """Return what spark.executor.pyspark.memory leaves this worker."""
    with suppress(ImportError):  # Windows
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            return limit
    return None
