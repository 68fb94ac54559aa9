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


def gather(starts: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of the chosen lists' values, end to end, and where each then starts."""
    first = starts[chosen]
    lengths = starts[chosen + 1] - first
    return spans(first, lengths), starts_from(lengths)


def spans(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return ranges of numbers, end to end."""
    starts = starts_from(lengths)
    return np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], lengths)


def merged_spans(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort spans, join those that overlap, and drop those of one place."""
    order = np.flatnonzero(ends - starts > 1)
    order = order[np.argsort(starts[order], kind="stable")]
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    is_first = np.ones(len(starts), bool)
    is_first[1:] = starts[1:] >= reach[:-1]
    return starts[is_first], reach[np.roll(is_first, -1)]


def joined(*parts: pa.Array) -> pa.Array:
    """Join arrays of as many lists, list by list."""
    rows = np.arange(len(parts[0]))
    lengths = [np.diff(starts_of(part)) for part in parts]
    owners = np.concatenate([np.repeat(rows, sizes) for sizes in lengths])
    values = pa.concat_arrays([part.flatten() for part in parts])
    return lists_of(starts_from(np.sum(lengths, 0)), values.take(np.argsort(owners, kind="stable")))


def encoded(values: pa.Array) -> pa.DictionaryArray:
    """Return values as codes, none of which is null. Tasks read a corpus's tokens in this form."""
    if pa.types.is_dictionary(values.type):
        if not values.null_count:
            return values
        values = values.dictionary_decode()
    return values.dictionary_encode(null_encoding="encode")
