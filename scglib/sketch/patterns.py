"""Count documents exactly, by which of a few terms they hold."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.ragged import starts_of

PATTERNS = pa.schema([("pattern", pa.binary()), ("documents", pa.int64())])


def patterns_of(terms: pa.Array, wanted: list[str], seeds: int) -> pa.RecordBatch:
    """A document that lacks one of the first `seeds` of `wanted` counts as holding nothing."""
    found = pc.index_in(terms.flatten(), pa.array(wanted, pa.string())).fill_null(-1).to_numpy()
    held = np.zeros((len(terms), len(wanted) + 1), bool)
    held[np.repeat(np.arange(len(terms)), np.diff(starts_of(terms))), found] = True
    held = held[:, :-1] & held[:, :seeds].all(axis=1, keepdims=True)
    patterns, counts = np.unique(np.packbits(held, axis=1), axis=0, return_counts=True)
    return pa.RecordBatch.from_arrays([list(map(bytes, patterns)), counts], schema=PATTERNS)


def unpacked(totals: Iterable[tuple[bytes, int]], terms: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which terms each pattern holds, as (terms, patterns), and each one's documents."""
    listed = list(totals)
    packed = np.frombuffer(b"".join(pattern for pattern, _ in listed), np.uint8)
    held = np.unpackbits(packed.reshape(-1, (terms + 7) // 8), axis=1, count=terms)
    return held.T, np.array([count for _, count in listed], np.int64)
