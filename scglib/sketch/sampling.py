"""Draw the conditional sample of a query: the first documents, of which every sketch knows all."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from scglib.sketch.ranks import RankIndex


class Samples(NamedTuple):
    """One sample for each candidate term. Rows of the 2-D arrays are the seeds, then the term."""

    candidates: np.ndarray
    size: np.ndarray  # documents in the sample
    support: np.ndarray  # of those, the ones that hold every seed and the candidate
    seed_support: np.ndarray  # the ones that hold every seed
    counts: np.ndarray  # the ones that hold each term
    df: np.ndarray  # each term's documents in the whole corpus
    documents: int  # in the whole corpus


def known_extents(index: RankIndex) -> np.ndarray:
    """Return how many of the first documents each term's sketch may speak for.

    A complete list knows them all. A cut one stops before its last entry: that document is there
    only because it holds the term, and counting it biases the estimate by about 1 / k.
    """
    cut = np.diff(index.term_starts) < index.df
    return np.where(cut, _last_ranks(index), index.documents)


def paper_extents(index: RankIndex) -> np.ndarray:
    """Return max(S_i), as in section 2 of the paper."""
    return _last_ranks(index) + 1


def _last_ranks(index: RankIndex) -> np.ndarray:
    return index.ranks[index.term_starts[1:] - 1].astype(np.int64)


def draw(index: RankIndex, extents: np.ndarray, seeds: list[int], min_df: int) -> Samples:
    """Sample for each term that meets the seeds, by going from the seeds' documents to terms."""
    lists = [index.ranks_of(seed) for seed in seeds]
    seed_extent = extents[seeds].min()
    shared = reduce(lambda a, b: np.intersect1d(a, b, assume_unique=True), lists).astype(np.int64)
    shared = shared[shared < seed_extent]
    documents, terms = index.postings_of(shared)
    support = np.bincount(terms[documents < extents[terms]], minlength=len(index.terms))
    support[seeds] = 0
    candidates = np.flatnonzero((support > 0) & (index.df >= min_df))
    size = np.minimum(extents[candidates], seed_extent)
    counts = [np.searchsorted(ranks, size) for ranks in lists]
    df = [np.full(len(candidates), index.df[seed]) for seed in seeds]
    return Samples(
        candidates,
        size,
        support[candidates],
        np.searchsorted(shared, size),
        np.array([*counts, index.count_below(candidates, size)]),
        np.array([*df, index.df[candidates]]),
        index.documents,
    )
