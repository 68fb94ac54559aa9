"""Lists of lists, held as flat values and the place where each list starts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def starts_from(lengths: np.ndarray) -> np.ndarray:
    """Return where each list starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def starts_of(lists: pa.Array) -> np.ndarray:
    """Return the starts of some lists within `lists.flatten()`. A null list is empty."""
    return starts_from(pc.list_value_length(lists).fill_null(0).to_numpy())


def lists_of(starts: np.ndarray, values: pa.Array | np.ndarray) -> pa.Array:
    return pa.ListArray.from_arrays(pa.array(starts, pa.int32()), values)
