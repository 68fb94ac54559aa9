"""The documents' permutation, as Spark computes it."""

import struct

import numpy as np
import pyarrow as pa
from xxhash import xxh64_intdigest

from scglib.util.ragged import spans

SPARK_SEED = 42


def hashes_of(ids: pa.Array, seed: int) -> np.ndarray:
    start = xxh64_intdigest(struct.pack("<q", seed), SPARK_SEED)
    encoded = ids.cast(pa.binary()).to_pylist()
    return np.array([xxh64_intdigest(name, start) >> 1 for name in encoded], np.int64)


def participant_hashes(documents: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return a hash for each of so many participants of each document, by SplitMix64.

    A document's participants fall independently in the permutation. A first stretch of it is thus a
    simple random sample of participants, however alike those of one document are.
    """
    numbers = spans(np.ones_like(counts, np.int64), counts).astype(np.uint64)
    starts = np.repeat(documents.astype(np.uint64), counts)
    return scrambled(starts + numbers * np.uint64(0x9E3779B97F4A7C15))


def scrambled(mixed: np.ndarray) -> np.ndarray:
    """Turn unsigned numbers into hashes of 63 bits, as SplitMix64 does last."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return ((mixed ^ mixed >> np.uint64(31)) >> np.uint64(1)).astype(np.int64)


def ranks_among(hashes: np.ndarray, some: np.ndarray) -> np.ndarray:
    """Find some hashes among rising ones. Searching in order keeps to the processor's cache."""
    order, ranks = np.argsort(some), np.empty(len(some), np.int64)
    ranks[order] = np.searchsorted(hashes, some[order])
    return ranks
