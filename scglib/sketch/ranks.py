"""Sketches as queries read them: by term and by document, with each hash replaced by its rank."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from scglib.ragged import spans, starts_from, starts_of
from scglib.sketch.packed import Packed, packed_bytes

ARRAYS = ("df", "term_starts", "ranks", "document_starts", "document_terms")


@dataclass(frozen=True)
class RankIndex:
    terms: list[str]  # sorted
    df: np.ndarray
    term_starts: np.ndarray
    ranks: Packed  # each term's retained documents, rising, from 0
    document_starts: Packed  # by rank
    document_terms: Packed  # the terms that retained each document, in the order of its text

    @classmethod
    def build(cls, sketches: pa.Table, hashes: np.ndarray) -> "RankIndex":
        """Index a table of sketches, given the hash of every document."""
        sketches = sketches.sort_by("term")
        lists, positions = (sketches[name].combine_chunks() for name in ("hashes", "positions"))
        starts, count = starts_of(lists), len(sketches)
        ranks = np.searchsorted(np.sort(hashes), lists.flatten().to_numpy())
        order = np.argsort(ranks << 16 | positions.flatten().to_numpy(), kind="stable")
        return cls(
            sketches["term"].to_pylist(),
            sketches["df"].to_numpy(),
            starts,
            Packed.of(ranks, len(hashes)),
            Packed.of(starts_from(np.bincount(ranks, minlength=len(hashes))), len(ranks)),
            Packed.of(np.repeat(np.arange(count, dtype=np.int32), np.diff(starts))[order], count),
        )

    @classmethod
    def from_arrays(cls, terms: list[str], arrays: list[np.ndarray]) -> "RankIndex":
        df, term_starts, *others = map(Packed, arrays)
        return cls(terms, df[:], term_starts[:], *others)

    def to_arrays(self) -> list[np.ndarray]:
        """Return the `ARRAYS`, as bytes."""
        small = Packed.of(self.df, self.documents), Packed.of(self.term_starts, len(self.ranks))
        return [
            part.raw for part in (*small, self.ranks, self.document_starts, self.document_terms)
        ]

    @property
    def documents(self) -> int:
        return len(self.document_starts) - 1

    def ranks_of(self, term: int) -> np.ndarray:
        return self.ranks[self.term_starts[term] : self.term_starts[term + 1]]

    def shared_by(self, terms: list[int]) -> np.ndarray:
        """Return the documents that every one of the terms retained."""
        shared, *others = sorted(map(self.ranks_of, terms), key=len)
        for ranks in others:
            shared = shared[ranks.take(np.searchsorted(ranks, shared), mode="clip") == shared]
        return shared

    def lengths_of(self, documents: np.ndarray) -> np.ndarray:
        return self.document_starts[documents + 1] - self.document_starts[documents]

    def postings_of(self, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the document and the term of each retained posting of some documents."""
        lengths = self.lengths_of(documents)
        places = spans(self.document_starts[documents], lengths)
        return np.repeat(documents, lengths), self.document_terms[places]

    def count_below(self, terms: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """Count each term's ranks below its limit, by bisecting all of their lists at once."""
        first, high = self.term_starts[terms], self.term_starts[terms + 1]
        low = first
        while (unsettled := low < high).any():
            middle = (low + high) // 2
            below = unsettled & (self.ranks[np.where(unsettled, middle, 0)] < limits)
            low, high = np.where(below, middle + 1, low), np.where(below, high, middle)
        return low - first


def index_bytes(terms: int, documents: int, postings: int) -> int:
    """Return the size of an index's arrays, in both directions."""
    by_term = [(terms, documents), (terms + 1, postings), (postings, documents)]
    by_document = [(documents + 1, postings), (postings, terms)]
    return sum(packed_bytes(*array) for array in by_term + by_document)
