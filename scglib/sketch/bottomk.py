"""Build and merge sketches: for each term, its document frequency and its k smallest hashes.

Beside each hash is where that document first mentions the term. A `k` of None keeps every hash.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.ragged import lists_of, starts_from, starts_of
from scglib.schema import SKETCHES

PENDING = 4_000_000  # hashes that may wait before they are merged
PIECE = 1_000_000  # hashes in a batch that is handed on
END = 2**15  # the position just past a document's last term


class _Postings(NamedTuple):
    codes: np.ndarray
    hashes: np.ndarray
    positions: np.ndarray

    def take(self, chosen: np.ndarray) -> "_Postings":
        return _Postings(*(column[chosen] for column in self))


def sketch(terms: pa.Array, hashes: np.ndarray, k: int | None) -> pa.RecordBatch:
    """Sketch documents, given each one's hash and its terms in the order of the text."""
    (names, codes), starts = _encode(terms.flatten()), starts_of(terms)
    owners = np.repeat(np.arange(len(terms)), np.diff(starts))
    places = np.arange(len(codes)) - starts[owners]
    positions = ((2 * places + 1) * (END // 2) // np.diff(starts)[owners]).astype(np.int16)
    postings = _distinct(_Postings(codes, hashes[owners], positions))
    return _cut(names, np.bincount(postings.codes, minlength=len(names)), postings, k)


def merge(parts: list[pa.RecordBatch], k: int | None) -> pa.RecordBatch:
    """Merge sketches of disjoint sets of documents. The order of the parts has no effect."""
    names, rows = _encode(pa.concat_arrays([part["term"] for part in parts]))
    df = np.zeros(len(names), np.int64)
    np.add.at(df, rows, np.concatenate([part["df"].to_numpy() for part in parts]))
    lengths = np.concatenate([np.diff(starts_of(part["hashes"])) for part in parts])
    hashes, positions = (
        np.concatenate([part[name].flatten().to_numpy() for part in parts])
        for name in ("hashes", "positions")
    )
    return _cut(names, df, _distinct(_Postings(np.repeat(rows, lengths), hashes, positions)), k)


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


def _distinct(postings: _Postings) -> _Postings:
    """Sort by term and hash. The sort is stable, so it is a first mention that stays."""
    codes, hashes, _ = postings = postings.take(np.lexsort((postings.hashes, postings.codes)))
    fresh = np.ones(len(codes), bool)
    fresh[1:] = (codes[1:] != codes[:-1]) | (hashes[1:] != hashes[:-1])
    return postings.take(fresh)


def _cut(names: pa.Array, df: np.ndarray, postings: _Postings, k: int | None) -> pa.RecordBatch:
    codes = postings.codes
    lengths = np.bincount(codes, minlength=len(names))
    if k is not None:
        postings = postings.take(np.arange(len(codes)) - starts_from(lengths)[codes] < k)
        lengths = np.minimum(lengths, k)
    lists = (lists_of(starts_from(lengths), column) for column in postings[1:])
    return pa.RecordBatch.from_arrays([names, df, *lists], schema=SKETCHES)
