"""The documents' permutation, as Spark computes it."""

import struct

import numpy as np
import pyarrow as pa
from xxhash import xxh64_intdigest

SPARK_SEED = 42


def hashes_of(ids: pa.Array, seed: int) -> np.ndarray:
    start = xxh64_intdigest(struct.pack("<q", seed), SPARK_SEED)
    encoded = ids.cast(pa.binary()).to_pylist()
    return np.array([xxh64_intdigest(name, start) >> 1 for name in encoded], np.int64)
