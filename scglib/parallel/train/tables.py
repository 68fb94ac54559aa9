"""The tables of vocabulary x cells that an iteration moves: the model out, and the counts back."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

import numpy as np
import pyarrow as pa

from scglib.grid.parameters import Hmm, Statistics
from scglib.parallel import blocks
from scglib.parallel.blocks import Block
from scglib.parallel.workers import Batches, Sent
from scglib.store.arrays import map_array, write_arrays
from scglib.util.paths import AnyPath

# In 16 bits, a number is its logarithm, as so many steps above the lowest.
LOWEST, STEP = np.float32(-36), np.float32(1 / 1_152)
BLOCK_BYTES = 1 << 20  # of counts; what is added at one time then stays in the cache


@contextmanager
def shipped(hmm: Hmm, work: AnyPath, bits: int = 32) -> Iterator[Callable[[], Hmm]]:
    """Give tasks a function that returns the model, with its large table read from a file."""
    file = work / f"{uuid.uuid4().hex}.npy"
    rest = hmm._replace(log_histograms=np.empty(0))
    write_arrays(file, [_narrowed(hmm.log_histograms) if bits == 16 else hmm.log_histograms])

    def read() -> Hmm:
        table = map_array(file)
        return rest._replace(log_histograms=_widened(table) if bits == 16 else table)

    yield read
    file.unlink()


def by_words(statistics: Statistics, buckets: int, bits: int) -> Sent:
    """Yield the rows of the words that were seen. Each bucket takes a range of words."""
    counts, claims = statistics.counts, statistics.claims
    for bucket, words in enumerate(np.array_split(np.arange(len(counts)), buckets)):
        for part in np.array_split(words, 1 + len(words) * counts[0].nbytes // BLOCK_BYTES):
            if len(seen := part[counts[part].any(axis=1)]):
                yield bucket, _packed(seen, counts[seen], claims[:, seen], bits)


def added_up(batches: Batches, bits: int) -> pa.RecordBatch:
    """Add up what every task counted for one range of words."""
    parts = list(map(_unpacked, batches))
    words = np.unique(np.concatenate([words for words, _, _ in parts]))
    counts, claims = np.zeros((len(words), parts[0][1].shape[1])), np.zeros((2, len(words)))
    for seen, some_counts, some_claims in parts:
        places = words.searchsorted(seen)
        counts[places] += some_counts
        claims[:, places] += some_claims
    return _packed(words, counts.astype(np.float32), claims, bits)


def total_of(hmm: Hmm, others: Iterable[Statistics], counts: Iterable[list[Block]]) -> Statistics:
    """Add in a fixed order, so that the same run gives the same sums."""
    total = Statistics.zeros(hmm)
    for own in others:
        total.starts += own.starts
        total.ends += own.ends
        total.moves += own.moves
        total.log_likelihood += own.log_likelihood
    for words, some_counts, some_claims in map(_unpacked, blocks.read_blocks([*chain(*counts)])):
        is_whole = words[-1] - words[0] == len(words) - 1  # a slice is added to in place
        total.counts[slice(words[0], words[-1] + 1) if is_whole else words] += some_counts
        total.claims[:, words] += some_claims
    return total


def _packed(words: np.ndarray, counts: np.ndarray, claims: np.ndarray, bits: int) -> pa.RecordBatch:
    if bits == 16:
        counts = _narrowed(np.log(np.maximum(counts, np.exp(LOWEST))))
    rows = pa.FixedSizeListArray.from_arrays(counts.ravel(), counts.shape[1])
    return pa.RecordBatch.from_arrays([words, rows, *claims], ["word", "counts", "claimed", "held"])


def _unpacked(batch: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    counts = batch["counts"].flatten().to_numpy().reshape(len(batch), -1)
    if counts.dtype == np.uint16:
        counts = np.exp(_widened(counts))
    return batch["word"].to_numpy(), counts, np.array([batch["claimed"], batch["held"]])


def _narrowed(logs: np.ndarray) -> np.ndarray:
    return np.rint((logs - LOWEST) / STEP).clip(0, 2**16 - 1).astype(np.uint16)


def _widened(steps: np.ndarray) -> np.ndarray:
    return steps.astype(np.float32) * STEP + LOWEST
