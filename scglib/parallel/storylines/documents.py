"""The documents that storylines are learned from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from scglib.analysis.scorer import with_speakers
from scglib.parallel.workers import SLICE, Batches, Rows, in_slices, rows_here
from scglib.sketch.hashing import hashes_of
from scglib.text.features.recipe import Recipe

LAST_HASH = 2**63 - 1
FIELDS = ("words", "lemmas", "tags")  # of a sentence, that are read


@dataclass(frozen=True)
class Documents:
    rows: Callable[[int], Rows]  # returns those whose ids hash no higher than a number
    count: int
    length: float  # sentences in each, about
    recipe: Recipe  # says whether they have speakers

    @classmethod
    def here(cls, batch: pa.RecordBatch, length: float, recipe: Recipe) -> "Documents":
        """Return those of a batch, which has an `id`."""

        def rows(last_hash: int) -> Rows:
            return rows_here([batch.filter(pa.array(hashes_of(batch["id"], 0) <= last_hash))])

        return cls(rows, len(batch), length, recipe)


def last_hash_for(share: float) -> int:
    """Return the hash below which about this share of all ids lie."""
    return min(int(share * LAST_HASH), LAST_HASH)


def hashed(batches: Batches, recipe: Recipe) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
    """Yield slices of a task's documents, with their speakers, and the hashes of their ids."""
    for batch in in_slices(batches, SLICE):
        yield with_speakers(batch, recipe), hashes_of(batch["id"], 0)
