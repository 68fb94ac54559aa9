"""Group a DataFrame's rows of turns, lazily."""

from itertools import chain, groupby

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from scglib.errors import InputError
from scglib.parallel.corpus.grouping import TURN, records_of
from scglib.parallel.corpus.records import RECORDS, batches_of
from scglib.parallel.workers import SLICE, Batches, in_slices
from scglib.settings.prepare import ReadSettings
from scglib.spark.runtime.map_tasks import map_batches


def require_order(settings: ReadSettings) -> None:
    if settings.is_grouped and not settings.order_by:
        raise InputError("A table's rows have no order. With --group-by, give --order-by too.")


def for_task(rows: DataFrame, settings: ReadSettings) -> DataFrame:
    """Return one record for each group, if the settings group rows. `rows` is then read twice."""
    if not settings.is_grouped:
        return rows

    def gather(batches: Batches) -> Batches:
        listed = (row for batch in in_slices(batches, SLICE) for row in batch.to_pylist())
        for first in listed:
            runs = groupby(chain([first], listed), lambda row: row["id"])
            form = frozenset(first["form"])
            yield from batches_of(records_of(runs, form, settings, replacing=True, for_task=True))

    signs = rows.where("reason = 'sign'").agg(F.collect_set("detail").alias("form"))
    together = rows.select(TURN.names).repartition("id").crossJoin(F.broadcast(signs))
    order = F.col("id"), F.col("file").asc_nulls_last(), F.col("position"), F.col("digest")
    return map_batches(together.sortWithinPartitions(*order), gather, RECORDS)
