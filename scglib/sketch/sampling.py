"""Draw the conditional sample of a query: the first documents, of which every sketch knows all."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scglib.sketch.ranks import RankIndex


class Samples(NamedTuple):
    """One sample for each candidate term. Rows of the 2-D arrays are the seeds, then the term."""

    size: np.ndarray  # documents in the sample
    support: np.ndarray  # of those, the ones that hold every seed and the candidate
    counts: np.ndarray  # the ones that hold each term
    df: np.ndarray  # each term's documents in the whole corpus
    documents: int  # in the whole corpus


@dataclass(frozen=True)
class Meetings:
    """How some seeds meet each term of the index, in the sample that they share with that term."""

    index: RankIndex
    seeds: list[int]
    size: np.ndarray
    support: np.ndarray
    seed_support: np.ndarray  # the sampled documents that hold every seed

    def samples(self, candidates: np.ndarray) -> Samples:
        index, size = self.index, self.size[candidates]
        seeds = [np.searchsorted(index.ranks_of(seed), size) for seed in self.seeds]
        df = np.array(
            [np.full(len(size), index.df[s]) for s in self.seeds] + [index.df[candidates]]
        )
        counts = np.where(
            size == index.documents, df, [*seeds, index.count_below(candidates, size)]
        )
        return Samples(size, self.support[candidates], counts, df, index.documents)


class Sampler:
    """`k` may be below that of the index, to see what smaller sketches would answer.

    By default a complete list speaks for all documents, and a cut one stops before its last entry:
    that document is there only because it holds the term, and counting it biases the estimate by
    about 1 / k. In the paper, every list speaks for the documents up to its last.
    """

    def __init__(self, index: RankIndex, k: int | str, paper: bool = False) -> None:
        self.index, self.paper = index, paper
        kept = index.df if isinstance(k, str) else np.minimum(index.df, k)
        last = index.ranks[index.term_starts[:-1] + kept - 1]
        by_default = np.where(kept < index.df, last, index.documents)
        self.extents = last + 1 if paper and k != "all" else by_default

    def meet(self, seeds: list[int]) -> Meetings:
        """Go from the seeds' documents to their terms, so that no other sketch is visited."""
        extent, shared = self.extents[seeds].min(), self.index.shared_by(seeds)
        documents, terms = self.index.postings_of(shared[shared < extent])
        support = np.bincount(terms[documents < self.extents[terms]], minlength=len(self.extents))
        size = np.minimum(self.extents, extent)
        return Meetings(self.index, seeds, size, support, np.searchsorted(shared, size))

    def table(self, terms: list[int]) -> np.ndarray:
        """Count the sampled documents by which terms they hold. The first term is the top bit."""
        size = self.extents[terms].min()
        patterns = np.zeros(size, np.uint16)
        for bit, term in enumerate(reversed(terms)):
            ranks = self.index.ranks_of(term)
            patterns[ranks[ranks < size]] |= 1 << bit
        return np.bincount(patterns, minlength=1 << len(terms))
