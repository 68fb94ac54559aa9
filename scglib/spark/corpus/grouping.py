"""Bring the rows of each group together, and make them one record."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from scglib.errors import InputError
from scglib.parallel.corpus.records import RECORDS, batches_of, row_for
from scglib.parallel.workers import Batches, in_slices
from scglib.readers.records.groups import Found, Group, one_result
from scglib.schema import Record, Skip
from scglib.settings.prepare import ReadSettings
from scglib.spark.runtime.map_tasks import map_batches

Row = dict[str, Any]
STORED = -1  # in place of a file's number: the row is the corpus's own document
SLICE = 2_000
_READ = ("id", "text", "columns", "source", "line", "file", "position", "reason", "detail")


def require_order(settings: ReadSettings) -> None:
    if settings.is_grouped and not settings.order_by:
        raise InputError("A table's rows have no order. With --group-by, give --order-by too.")


def for_task(rows: DataFrame, settings: ReadSettings) -> DataFrame:
    """Return one record for each group, if the settings group rows."""
    if not settings.is_grouped:
        return rows
    return _gathered(rows.select(*_READ, "digest"), settings, False, is_task=True)


def for_corpus(
    rows: DataFrame, stored: DataFrame, settings: ReadSettings, replacing: bool
) -> DataFrame:
    """Return each group with the turns that the corpus holds of it. `rows` is read twice."""
    earlier = stored.join(rows.select("id"), "id", "semi").select("id", "text", "columns")
    earlier = earlier.withColumn("file", F.lit(STORED).cast("long"))
    both = rows.select(*_READ, "digest").unionByName(earlier, allowMissingColumns=True)
    return _gathered(both, settings, replacing, is_task=False)


def _gathered(rows: DataFrame, settings: ReadSettings, replacing: bool, is_task: bool) -> DataFrame:
    def records(batches: Batches) -> Iterator[Row]:
        listed = (row for batch in in_slices(batches, SLICE) for row in batch.to_pylist())
        for key, own in groupby(listed, lambda row: row["id"]):
            if key is None:  # notes, and rows that name no group
                yield from own
                continue
            found, first = _items(Group(key, settings), own, replacing)
            for source, item in one_result(found) if is_task else found:
                row = row_for(item, blanks=False) | {"source": source}
                row |= {"file": first["file"], "position": first["position"]}
                yield row if source else row | {"line": None}

    order = F.col("id"), F.col("file").asc_nulls_last(), F.col("position"), F.col("digest")
    together = rows.repartition("id").sortWithinPartitions(*order).select(*_READ)
    return map_batches(together, lambda batches: batches_of(records(batches)), RECORDS)


def _items(group: Group, rows: Iterator[Row], replacing: bool) -> tuple[list[Found], Row]:
    """Return what becomes of a group, and the first of its new rows."""
    stored: Record | None = None
    first: Row = {}
    for row in rows:
        if row["reason"]:
            item: Record | Skip = Skip(row["line"], row["reason"], row["detail"], row["id"])
        else:
            item = Record(row["line"], row["text"], row["id"], columns=dict(row["columns"]))
        if row["file"] == STORED and isinstance(item, Record):
            stored = item
            continue
        first = first or row
        group.add(row["source"], item)
        if group.excess:
            break
    return group.items(stored, replacing), first
