"""Turn Spark's errors into ones that name their cause."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pyspark.errors import PySparkException

from scglib.errors import InputError, ScgError
from scglib.spark.runtime import jars, session
from scglib.store.parquet import damaged, overtaken
from scglib.util.interrupts import unmasking_interrupts

SPARK_ERRORS: tuple[type[Exception], ...] = (PySparkException,)
with suppress(ImportError):  # pyspark-client has no JVM to talk to
    from py4j.protocol import Py4JError

    SPARK_ERRORS += (Py4JError,)
TOO_LATE = "If scglib started it, use this storage first in a new process."


@contextmanager
def translate_spark_errors() -> Iterator[None]:
    """Raise a task's InputError again on the driver, and cut other failures to their cause."""
    try:
        with unmasking_interrupts():
            yield
    except KeyboardInterrupt:
        session.cancel_jobs()
        raise
    except SPARK_ERRORS as error:
        if found := re.search(r"\[scg-input-error:([0-9a-f]*)\]", str(error)):
            raise InputError(bytes.fromhex(found[1]).decode()) from None
        if re.search("No space left on device|Disk quota exceeded", str(error)):
            raise OSError(
                errno.ENOSPC, f"Spark has no disk space left: {cause_of(error)}"
            ) from None
        _explain_missing_jars(str(error))
        _explain_files(str(error))
        if "DirectByteBuffer.<init>(long, int) not available" in str(error):
            raise InputError("Spark 3.5's Arrow does not run on Java 21. Use Java 17.") from None
        where = f" Its log is {session.log_file}." if session.log_file else ""
        raise ScgError(f"Spark failed: {cause_of(error)}.{where}") from error


def lacks_delta() -> InputError:
    return InputError(f"This Spark session lacks Delta. {jars.how_to_add_delta()} {TOO_LATE}")


def _explain_missing_jars(text: str) -> None:
    if re.search(r"data source: delta|DELTA_CONFIGURE_SPARK_SESSION|delta\.DefaultSource", text):
        raise lacks_delta()
    if found := re.search(r'No FileSystem for scheme:? "?(\w+)|fs\.(\w+)\.\w+ not found', text):
        raise InputError(
            f"This Spark session cannot reach {found[1] or found[2]}:// addresses. Start it with "
            f"that store's Hadoop connector, which for S3 is hadoop-aws, and use s3a://. {TOO_LATE}"
        )


def _explain_files(text: str) -> None:
    if not (
        file := re.search(r"(?:file|s3a?|dbfs|gs|abfss|hdfs):\S*/data/\w{16}/\S+\.parquet", text)
    ):
        return
    if re.search("FILE_NOT_EXIST|FileNotFoundException|PATH_NOT_FOUND", text):
        raise overtaken(file[0])
    if re.search("verify page integrity|CANNOT_READ_FILE_FOOTER|ParquetDecodingException", text):
        raise damaged(file[0], "Spark cannot decode it")


def cause_of(error: Exception) -> str:
    """Return the line of a Spark error that names its deepest cause."""
    text = str(error).strip()
    causes = re.findall(r"^(?:Caused by: |: )?([\w.$]+(?:Error|Exception)\b.+)", text, re.M)
    line = causes[-1] if causes else text.partition("\n")[0]
    return re.sub(r"^\[[A-Z_.]+\] | SQLSTATE.*", "", line)[:400].rstrip(".; ")
