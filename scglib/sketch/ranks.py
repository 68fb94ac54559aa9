"""Sketches as queries read them: by term and by document, with each hash replaced by its rank."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from scglib.ragged import gather, starts_of


@dataclass(frozen=True)
class RankIndex:
    terms: list[str]  # sorted
    df: np.ndarray
    term_starts: np.ndarray
    ranks: np.ndarray  # each term's retained documents, rising, from 0
    document_starts: np.ndarray  # by rank
    document_terms: np.ndarray  # the terms that retained each document

    @classmethod
    def build(cls, sketches: pa.Table, hashes: np.ndarray) -> "RankIndex":
        """Index a table of sketches, given the hash of every document."""
        from scipy import sparse  # a query of a cached index should not wait for this import

        sketches, hashes = sketches.sort_by("term"), np.sort(hashes)
        lists = sketches["hashes"].combine_chunks()
        starts = starts_of(lists)
        ranks = np.searchsorted(hashes, lists.flatten().to_numpy()).astype(np.uint32)
        shape = (len(sketches), len(hashes))
        turned = sparse.csr_matrix((np.ones(len(ranks), bool), ranks, starts), shape).tocsc()
        document_terms = turned.indices.astype(np.min_scalar_type(len(sketches)))
        df, terms = sketches["df"].to_numpy(), sketches["term"].to_pylist()
        return cls(terms, df, starts, ranks, turned.indptr.astype(np.int64), document_terms)

    @property
    def documents(self) -> int:
        return len(self.document_starts) - 1

    def ranks_of(self, term: int) -> np.ndarray:
        return self.ranks[self.term_starts[term] : self.term_starts[term + 1]]

    def postings_of(self, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the document and the term of each retained posting of some documents."""
        places, starts = gather(self.document_starts, documents)
        return np.repeat(documents, np.diff(starts)), self.document_terms[places]

    def count_below(self, terms: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """Count each term's ranks below its limit, by bisecting all of their lists at once."""
        first, high = self.term_starts[terms], self.term_starts[terms + 1]
        low = first
        while (unsettled := low < high).any():
            middle = (low + high) // 2
            below = unsettled & (self.ranks[np.where(unsettled, middle, 0)] < limits)
            low, high = np.where(below, middle + 1, low), np.where(below, high, middle)
        return low - first
