"""Build and merge sketches: for each term, its document frequency and its k smallest hashes.

A `k` of None keeps every hash.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.ragged import lists_of, starts_from, starts_of
from scglib.schema import SKETCHES

PENDING = 4_000_000  # hashes that may wait before they are merged
PIECE = 1_000_000  # hashes in a batch that is handed on


def sketch(terms: pa.Array, hashes: np.ndarray, k: int | None) -> pa.RecordBatch:
    """Sketch documents, given each one's list of terms and its hash."""
    names, codes = _encode(terms.flatten())
    codes, postings = _distinct(codes, np.repeat(hashes, np.diff(starts_of(terms))))
    return _cut(names, np.bincount(codes, minlength=len(names)), codes, postings, k)


def merge(parts: list[pa.RecordBatch], k: int | None) -> pa.RecordBatch:
    """Merge sketches of disjoint sets of documents. The order of the parts has no effect."""
    names, rows = _encode(pa.concat_arrays([part["term"] for part in parts]))
    df = np.zeros(len(names), np.int64)
    np.add.at(df, rows, np.concatenate([part["df"].to_numpy() for part in parts]))
    lengths = np.concatenate([np.diff(starts_of(part["hashes"])) for part in parts])
    hashes = np.concatenate([part["hashes"].flatten().to_numpy() for part in parts])
    return _cut(names, df, *_distinct(np.repeat(rows, lengths), hashes), k)


def merge_stream(parts: Iterable[pa.RecordBatch], k: int | None) -> Iterator[pa.RecordBatch]:
    """Merge as the parts arrive, so that memory follows the result and not the input."""
    held: list[pa.RecordBatch] = []
    size, limit = 0, PENDING
    for part in parts:
        held.append(part)
        size += len(part["hashes"].flatten())
        if size > limit:
            held = [merge(held, k)]
            size = len(held[0]["hashes"].flatten())
            limit = size + max(size, PENDING)
    if held:
        whole = merge(held, k)
        piece = starts_of(whole["hashes"])[:-1] // PIECE
        edges = [*np.unique(piece, return_index=True)[1], len(whole)]
        yield from (whole[first:last] for first, last in pairwise(edges))


def _encode(terms: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Return the distinct terms in order, and each term's place among them."""
    names = pc.unique(terms).sort()
    return names, pc.index_in(terms, names).to_numpy()


def _distinct(codes: np.ndarray, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.lexsort((hashes, codes))
    codes, hashes = codes[order], hashes[order]
    fresh = np.ones(len(codes), bool)
    fresh[1:] = (codes[1:] != codes[:-1]) | (hashes[1:] != hashes[:-1])
    return codes[fresh], hashes[fresh]


def _cut(
    names: pa.Array, df: np.ndarray, codes: np.ndarray, hashes: np.ndarray, k: int | None
) -> pa.RecordBatch:
    lengths = np.bincount(codes, minlength=len(names))
    if k is not None:
        hashes = hashes[np.arange(len(codes)) - starts_from(lengths)[codes] < k]
        lengths = np.minimum(lengths, k)
    columns = [names, df, lists_of(starts_from(lengths), hashes)]
    return pa.RecordBatch.from_arrays(columns, schema=SKETCHES)
