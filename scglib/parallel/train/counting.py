"""Find the commonest terms, without bringing all distinct ones to one place."""

from collections.abc import Iterable

import pyarrow as pa

from scglib.grid.documents import COUNTS, commonest, count_terms, summed
from scglib.grid.engine import Terms
from scglib.parallel.keys import split_by
from scglib.parallel.workers import Batches, Rows, Sent

PENDING = 1_000_000  # counts that may wait before they are added up


def count(rows: Rows, terms: Terms, kind: pa.DataType, least: int, most: int) -> pa.Table:
    buckets = rows.workers.cores
    schema = pa.schema({"term": kind, **dict.fromkeys(COUNTS, pa.int64())})

    def send(batches: Batches) -> Sent:
        for batch in _added_up((count_terms(terms(own)) for own in batches), schema).to_batches():
            yield from split_by(batch, "term", buckets)

    def receive(batches: Batches) -> pa.Table:
        best = commonest(_added_up(batches, schema), least, most)
        return best.take(pa.array(range(len(best)), pa.int64()))  # a slice would be sent whole

    found = rows.exchange(send, receive, buckets, "Counting words")
    return commonest(pa.concat_tables([schema.empty_table(), *found]), least, most)


def _added_up(counts: Iterable[pa.RecordBatch], schema: pa.Schema) -> pa.Table:
    held, size, limit = [schema.empty_table()], 0, PENDING
    for batch in counts:
        held.append(pa.Table.from_batches([batch]).cast(schema))
        if (size := size + len(batch)) > limit:
            held = [summed(pa.concat_tables(held))]
            size = len(held[0])
            limit = size + max(size, PENDING)
    return summed(pa.concat_tables(held))
