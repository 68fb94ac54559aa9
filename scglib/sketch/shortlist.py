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
    by_document = index.document_starts.words, index.document_terms.words
    support = query_kernels.count_terms(shared, *by_document, size, not sampler.only_last_is_past)
    together, stopped = query_kernels.count_shared(shared, size, sampler.by_extent)
    if sampler.only_last_is_past:
        support[stopped] -= 1
    return sampler.meetings(seeds, shared, size, support, together)


def contenders(meetings: Meetings, listed: np.ndarray, smoothing: int, best: int) -> np.ndarray:
    """Return the listed terms, less those whose smoothed score `best` others surely pass."""
    index = meetings.index
    return query_kernels.contenders(
        (index.ranks.words, index.term_starts, index.shares),
        (meetings.size, meetings.support, meetings.seed_support, meetings.known_counts),
        meetings.allowance,
        listed,
        smoothing,
        min(best, len(listed)),
    )
