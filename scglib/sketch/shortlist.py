"""Meet some seeds and rule out most terms, in compiled code, for a process with many queries.

It gives what `Sampler.meet` does, and spares the scoring of terms that cannot be among the best.
Importing this loads numba.
"""

import numpy as np

from scglib.sketch import query_kernels
from scglib.sketch.sampling import Meetings, Sampler


def meet(sampler: Sampler, seeds: list[int]) -> Meetings:
    index, extent = sampler.index, sampler.extent_of(seeds)
    shared = query_kernels.shared_by(index.ranks.words, index.term_starts, np.array(seeds), extent)
    size = np.minimum(sampler.extents, extent)
    support = query_kernels.count_terms(
        shared, index.document_starts.words, index.document_terms.words, size
    )
    together = query_kernels.count_shared(shared, size, sampler.by_extent)
    return sampler.meetings(seeds, shared, size, support, together)


def contenders(meetings: Meetings, listed: np.ndarray, smoothing: int, best: int) -> np.ndarray:
    """Return the listed terms, less those whose smoothed score `best` others surely pass."""
    index, terms = meetings.index, len(listed)
    return query_kernels.contenders(
        (index.ranks.words, index.term_starts, index.shares),
        (meetings.size, meetings.support, meetings.seed_support, meetings.known_counts),
        np.ones(terms) if meetings.allowance is None else meetings.allowance,
        listed,
        smoothing,
        min(best, terms),
    )
