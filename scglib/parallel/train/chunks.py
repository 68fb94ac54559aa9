"""Documents as word ids, sorted by the hashes of their ids and cut into chunks.

So the order in which rows came has no effect, and any run of chunks is a random sample.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import add

import numpy as np
import pyarrow as pa

from scglib.grid.documents import Documents
from scglib.grid.engine import Encoder
from scglib.grid.initial import Survey
from scglib.parallel import blocks
from scglib.parallel.blocks import Block
from scglib.parallel.keys import split
from scglib.parallel.workers import Batches, Rows, Sent
from scglib.sketch.hashing import hashes_of
from scglib.util.batching import in_groups
from scglib.util.paths import AnyPath

CHUNK_TOKENS, SORTED_TOKENS = 1 << 17, 1 << 23  # the most, on average, in a chunk and in a sort
HASH_BITS = 63


def write_chunks(
    rows: Rows, encoder: Encoder, shape: tuple[int, int], tokens: int, least: int, work: AnyPath
) -> tuple[list[Block], Survey]:
    """Return at least `least` chunks, less any empty ones, and the survey of that `shape`."""
    chunk_bits, sort_bits = (
        _bits_for(max(least, tokens // n)) for n in (CHUNK_TOKENS, SORTED_TOKENS)
    )

    def encoded(batch: pa.RecordBatch) -> pa.RecordBatch:
        documents, held = encoder(batch)
        columns = [hashes_of(batch["id"], 0), documents.to_arrow(), held]
        return pa.RecordBatch.from_arrays(columns, ["hash", "words", "held"])

    def scatter(batches: Batches) -> Sent:
        groups = in_groups(map(encoded, batches), 0, lambda own: own.nbytes, 4 * SORTED_TOKENS)
        return (part for own in groups for part in _cut(own, sort_bits))

    def sort(batches: Batches) -> tuple[list[Block], Survey]:
        chunks = blocks.write_blocks(work, _cut(batches, chunk_bits))
        return chunks, Survey.of(trained_on(chunks), *shape)

    found = rows.exchange(scatter, sort, 1 << sort_bits, "Encoding")
    return [chunk for own, _ in found for chunk in own], reduce(add, (own for _, own in found))


def trained_on(chunks: list[Block]) -> Iterator[Documents]:
    return (documents for documents, _ in _read(chunks))


def held_out(chunks: list[Block]) -> Iterator[Documents]:
    return (documents for _, documents in _read(chunks))


def _read(chunks: list[Block]) -> Iterator[tuple[Documents, Documents]]:
    for batch in blocks.read_blocks(chunks):
        yield Documents.from_arrow(batch["words"]).split(np.array(batch["held"]))


def _cut(batches: Iterable[pa.RecordBatch], bits: int) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Sort documents, and yield those whose hashes begin with the same bits."""
    for batch in pa.Table.from_batches(batches).sort_by("hash").combine_chunks().to_batches():
        yield from split(batch, batch["hash"].to_numpy() >> (HASH_BITS - bits))


def _bits_for(count: int) -> int:
    return (count - 1).bit_length()
