"""Sketches as a lazy DataFrame."""

from pyspark.sql import DataFrame

from scglib.parallel.sketch import BUCKETS, Read, sketches_by_term
from scglib.parallel.workers import Batches, Rows
from scglib.schema import SKETCHES
from scglib.settings.sketches import SketchSettings
from scglib.sketch import bottomk
from scglib.spark.runtime import shuffle
from scglib.spark.runtime.session import cores, get_session
from scglib.spark.runtime.workers import on_executors


def sketch_frame(rows: Rows, read: Read | None, settings: SketchSettings) -> DataFrame:
    buckets = BUCKETS * cores(get_session())

    def send(batches: Batches) -> Batches:
        return shuffle.parcels(sketches_by_term(batches, read, settings, buckets, []), buckets)

    sent = on_executors(rows, send, shuffle.PARCELS)
    return shuffle.delivered(
        sent, buckets, lambda _, own: bottomk.merge_stream(own, settings.limit), SKETCHES
    )
