"""Rows by a key, such as their id: picking those of some keys, and bringing each key's together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from scglib.parallel.workers import SLICE, Batches, R, Receiver, Rows, Sent, Workers
from scglib.sketch.hashing import hashes_of
from scglib.store.parquet import open_parquet, part_name, write_parquet
from scglib.util.paths import AnyPath

Row = dict[str, Any]

BUCKET_BYTES = 32 << 20  # a task holds one bucket at a time
_HASHED = pa.schema([("hash", pa.int64()), ("key", pa.string())])


@dataclass(frozen=True)
class KeySet:
    """Strings in a scratch file, since there may be too many to send with each task."""

    file: AnyPath

    @classmethod
    def of(cls, parts: Iterable[pa.Array], folder: AnyPath) -> "KeySet":
        keys = pa.chunked_array(map(pc.unique, parts), pa.string()).unique().drop_null()
        table = pa.table([hashes_of(keys, 0), keys], schema=_HASHED).sort_by("hash")
        write_parquet(file := folder / part_name(), _HASHED, [table])
        return cls(file)

    def has(self, keys: pa.Array) -> np.ndarray:
        hashes, held = self._content
        if not len(held):
            return np.zeros(len(keys), bool)
        places = hashes.searchsorted(hashes_of(keys, 0)).clip(max=len(held) - 1)
        return np.array(pc.equal(held.take(places), keys.cast(pa.string())))

    def lacks(self, keys: pa.Array) -> np.ndarray:
        return ~self.has(keys)

    @cached_property
    def _content(self) -> tuple[np.ndarray, pa.Array]:
        with open_parquet(self.file) as file:
            table = file.read(use_threads=False)
        return table["hash"].to_numpy(), table["key"].combine_chunks()

    def __reduce__(self) -> tuple[Any, ...]:
        return KeySet, (self.file,)


def by_key(rows: Rows, key: str, schema: pa.Schema, size: int, receive: Receiver[R]) -> list[R]:
    """Give all rows with one value of `key` to one task. `size` is about their bytes.

    They arrive in this `schema`, with nulls in the columns that their share lacks.
    """
    buckets = buckets_for(rows.workers, size)

    def send(batches: Batches) -> Sent:
        for batch in batches:
            yield from split_by(conformed(batch, schema), key, buckets)

    return rows.exchange(send, receive, buckets)


def split_by(batch: pa.RecordBatch, key: str, buckets: int) -> Sent:
    """Deal rows out, so that all those with one value of `key` are in one bucket."""
    keys = batch[key]
    if pa.types.is_integer(keys.type):
        return split(batch, keys.to_numpy() % buckets)
    encoded = keys.fill_null("").cast(pa.binary()).to_pylist()
    return split(batch, np.array([xxh3_64_intdigest(own) % buckets for own in encoded], int))


def split(batch: pa.RecordBatch, buckets: np.ndarray) -> Sent:
    """Yield the rows of each bucket that has any, in their order."""
    if (np.diff(buckets) < 0).any():
        batch = batch.take(np.argsort(buckets, kind="stable"))
    first = 0
    for bucket, count in zip(*np.unique(buckets, return_counts=True), strict=True):
        yield int(bucket), batch.slice(first, count)
        first += count


def buckets_for(workers: Workers, size: int) -> int:
    return max(workers.cores, size // BUCKET_BYTES)


def conformed(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    columns = [
        batch[field.name].cast(field.type)
        if field.name in batch.schema.names
        else pa.nulls(len(batch), field.type)
        for field in schema
    ]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def in_order(batches: Batches, names: Sequence[str]) -> pa.Table:
    """Return a bucket's rows, sorted. Nulls come last."""
    return pa.Table.from_batches(batches).sort_by([(name, "ascending") for name in names])


def runs_of(rows: pa.Table, key: str) -> Iterator[tuple[Any, Iterator[Row]]]:
    """Yield each value of a sorted column, with its rows."""
    listed = (row for batch in rows.to_batches(SLICE) for row in batch.to_pylist())
    return groupby(listed, lambda row: row[key])
