"""Let a condition compare dates that were typed in another form than 2024-01-31."""

import logging
import re

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from scglib.errors import InputError
from scglib.parallel.workers import Batches
from scglib.readers.records.dates import date_of, time_of
from scglib.spark.runtime.map_tasks import column, map_batches

logger = logging.getLogger(__name__)

ISO = r"^\d{4}(-\d\d(-\d\d([T ].*)?)?)?$"
SAMPLED = 200
READINGS = pa.schema(dict.fromkeys(("scg_typed", "scg_day_first", "scg_month_first"), pa.string()))
_LITERAL = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_ORDERING = re.compile(r"(?i)<(?!>)|(?<!<)>|\bbetween\b")


def meeting(frame: DataFrame, condition: str) -> DataFrame:
    """Return the rows that meet a condition, with their dates as they were typed."""
    seen = frame
    for name in (name for name, kind in frame.dtypes if kind == "string"):
        if name not in ("id", "text") and _needs_reading(frame, name, condition):
            seen = _in_iso(seen, name)
    if seen is frame:
        return frame.where(condition)
    return frame.join(seen.where(condition).select("id"), "id", "left_semi")


def _needs_reading(frame: DataFrame, name: str, condition: str) -> bool:
    """A condition that takes the column as the text that it is gets it so."""
    own, bare = rf"(?<![\w.])`?{re.escape(name)}`?(?![\w(])", _LITERAL.sub("''", condition)
    as_text = rf"(?i)(to_\w+|_timestamp|substr\w*|split\w*|left|right|regexp\w*)\s*\(\s*{own}\s*,"
    if not re.search(f"(?i){own}", bare) or re.search(as_text, bare):
        return False
    if re.search(rf"(?i){own}\s+(not\s+)?(rlike|regexp|is\b|i?like\s+.(?!\d{{4}}[-%]))", condition):
        return bool(_ORDERING.search(bare)) and _has_typed_dates(frame, name)
    if not _has_typed_dates(frame, name):
        return False
    literals = ("".join(own) for own in _LITERAL.findall(condition))
    typed = next((own for own in literals if _is_date(own) and not re.match(ISO, own)), None)
    if typed and _ORDERING.search(bare):
        raise InputError(f"--where would compare '{typed}' as text. Write dates as '2024-01-31'.")
    return not typed


def _has_typed_dates(frame: DataFrame, name: str) -> bool:
    odd = frame.where(~column(name).rlike(ISO)).select(F.substring(column(name), 1, 100))
    values = {row[0] for row in odd.take(SAMPLED)}
    return 2 * sum(map(_is_date, values)) >= len(values) > 0


def _is_date(value: str) -> bool:
    return bool(time_of(value, True) or time_of(value, False))


def _in_iso(frame: DataFrame, name: str) -> DataFrame:
    readings = map_batches(frame.select(column(name)).dropna().distinct(), _read, READINGS)
    typed, day, month = map(F.col, READINGS.names)
    counts = readings.agg(
        F.min(F.when(day.isNotNull() & month.isNull(), typed)).alias("by_day"),
        F.min(F.when(day.isNull() & month.isNotNull(), typed)).alias("by_month"),
        F.min(F.when(day != month, typed)).alias("doubtful"),
        F.min(F.when(day.isNull() & month.isNull(), typed)).alias("other"),
    ).collect()[0]
    if counts.by_day and counts.by_month:
        raise InputError(
            f'"{name}" has the day first in {counts.by_day}, and the month first in '
            f"{counts.by_month}. Write its dates as 2024-01-31."
        )
    if counts.doubtful and not (counts.by_day or counts.by_month):
        raise InputError(
            f'In "{name}", day and month cannot be told apart, as in {counts.doubtful}. Say which '
            f"in --where, as in to_date({name}, 'dd/MM/yyyy')."
        )
    if counts.other:
        logger.warning(f'Some values of "{name}", such as "{counts.other[:40]}", are no dates.')
    read = readings.select(typed, (month if counts.by_month else day).alias("scg_date"))
    joined = frame.join(read, column(name) == typed, "left")
    return joined.withColumn(name, F.col("scg_date")).drop("scg_typed", "scg_date")


def _read(batches: Batches) -> Batches:
    for batch in batches:
        values = batch.column(0).to_pylist()
        columns = [values, *([_iso(own, first) for own in values] for first in (True, False))]
        yield pa.RecordBatch.from_pydict(dict(zip(READINGS.names, columns, strict=True)), READINGS)


def _iso(value: str, day_first: bool) -> str | None:
    if re.match(ISO, value):
        return value
    time = date_of(value, day_first)
    return time.replace(tzinfo=None).isoformat().removesuffix("T00:00:00") if time else None
