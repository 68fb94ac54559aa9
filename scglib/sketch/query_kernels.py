"""Compiled steps of a query for the best few terms. `Ranker.best` says when they are used."""

import heapq

import numpy as np

from scglib.sketch import estimators
from scglib.sketch.packed import Words
from scglib.sketch.prefetch import prefetch
from scglib.util.jit import kernel

Array = np.ndarray
Lists = tuple[Words, Array, Array]  # an index's `ranks`, `term_starts` and `shares`
Met = tuple[Array, Array, Array, Array]  # `size`, `support`, `seed_support` and `known_counts`
AHEAD = 16  # turns of a loop between asking for memory and reading it

bisect = kernel(estimators.bisect)


@kernel
def _read(packed: Words, place: int) -> np.int64:
    words, mask = packed
    # An unsigned place spares the test for one that counts from the end.
    return np.int64(words[np.uint64(place)]) & mask


@kernel
def _first_from(ranks: Words, low: int, high: int, limit: int) -> int:
    """Return the first place from `low` whose rank is not below a limit, or else `high`."""
    while low < high:
        middle = (low + high) // 2
        if _read(ranks, middle) < limit:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _ranks_below(ranks: Words, term_starts: Array, term: int, limit: int) -> Array:
    first = term_starts[term]
    found = np.empty(_first_from(ranks, first, term_starts[term + 1], limit) - first, np.int64)
    for n in range(len(found)):
        found[n] = _read(ranks, first + n)
    return found


@kernel
def shared_by(ranks: Words, term_starts: Array, seeds: Array, limit: int) -> Array:
    """Return the documents below a limit that every seed retained."""
    shared = _ranks_below(ranks, term_starts, seeds[0], limit)
    for seed in seeds[1:]:
        marks = np.zeros(limit // 8 + 1, np.uint8)  # a bit for each document
        for rank in shared:
            marks[rank >> 3] |= 1 << (rank & 7)
        others, kept = _ranks_below(ranks, term_starts, seed, limit), 0
        for n in range(len(others)):
            others[kept] = rank = others[n]
            kept += marks[rank >> 3] >> (rank & 7) & 1
        shared = others[:kept]
    return shared


@kernel
def count_terms(
    shared: Array, document_starts: Words, document_terms: Words, size: Array, check: bool
) -> Array:
    """Count the shared documents that hold each term: if `check`, within its sample's `size`."""
    support, last = np.zeros(len(size), np.int64), len(shared) - 1
    for n, document in enumerate(shared):
        # The documents are scattered, and waiting for each would take most of the time.
        prefetch(document_starts[0], shared[min(n + 2 * AHEAD, last)])
        coming = shared[min(n + AHEAD, last)]
        start, end = _read(document_starts, coming), _read(document_starts, coming + 1)
        for place in (start, (start + end) >> 1, end - 1):
            prefetch(document_terms[0], place)

        places = range(_read(document_starts, document), _read(document_starts, document + 1))
        if check:
            for place in places:
                term = _read(document_terms, place)
                support[term] += document < size[term]
        else:
            for place in places:
                support[np.uint64(_read(document_terms, place))] += 1
    return support


@kernel
def count_shared(shared: Array, size: Array, by_size: Array) -> tuple[Array, Array]:
    """Count the shared documents in each term's sample. `by_size` has the smallest first.

    Also return the terms whose sample stops just before a shared document.
    """
    together, stopped = np.full(len(size), len(shared)), np.empty(len(size), np.int64)
    count = found = 0
    for term in by_size:
        while count < len(shared) and shared[count] < size[term]:
            count += 1
        if count == len(shared):
            break
        together[term] = count
        if shared[count] == size[term]:
            stopped[found] = term
            found += 1
    return together, stopped[:found]


@kernel
def contenders(
    lists: Lists, met: Met, allowance: Array | None, listed: Array, smoothing: int, best: int
) -> Array:
    """Return the listed terms that may have the `best` smoothed scores, and fill in their counts.

    A score is the logarithm of a ratio, so the ratios are compared. The terms are in order.
    """
    size, support, _, counts = met
    # Any `best` terms set a bar, and those that seem the best by their shares set a high one.
    likeliest = _likeliest(lists, met, allowance, listed, smoothing, 2 * best)
    _fill_counts(lists, size, counts, likeliest)
    reached = [0.0] * best
    for term in likeliest:
        expected = _chance(met, allowance, term) * counts[term] / size[term]
        heapq.heappushpop(reached, (support[term] + smoothing) / (expected + smoothing))
    bar = max(reached[0] * (1 - 1e-9), 1e-30)  # a little lower, to keep the ties
    terms = _reaching(lists, met, allowance, listed, smoothing, bar)
    _fill_counts(lists, size, counts, terms)
    return terms


@kernel
def _chance(met: Met, allowance: Array | None, term: int) -> float:
    """Return the support that would be expected of a term that was in every document."""
    _, _, seed_support, _ = met
    return seed_support[np.uint64(term)] * (1.0 if allowance is None else allowance[term])


@kernel
def _likeliest(
    lists: Lists, met: Met, allowance: Array | None, listed: Array, smoothing: int, count: int
) -> Array:
    """Return up to `count` listed terms: the best, if each had its usual share of the sample."""
    (_, _, shares), (_, support, _, _) = lists, met
    heap, least = [(0.0, -1)] * count, 0.0
    for term in range(len(listed)):
        observed = (support[term] + smoothing) * listed[term]
        expected = _chance(met, allowance, term) * shares[term] + smoothing
        if observed > least * expected:
            heapq.heapreplace(heap, (observed / expected, term))
            least = heap[0][0]
    return np.array([term for _, term in heap if term >= 0])


@kernel
def _reaching(
    lists: Lists, met: Met, allowance: Array | None, listed: Array, smoothing: int, bar: float
) -> Array:
    """Return the listed terms whose ratio reaches a bar. One rank of a list tells."""
    (ranks, term_starts, _), (size, support, _, counts) = lists, met
    terms, found = np.empty(len(size), np.int64), 0
    for term in range(len(size)):
        most_expected = (support[term] + smoothing) / bar - smoothing
        least_chance = _chance(met, allowance, term) * max(counts[term], 0)
        terms[found] = term
        found += listed[term] & (least_chance <= most_expected * size[term])

    # A term is in too many sampled documents if the rank at this place of its list is sampled.
    places = np.empty(found, np.int64)
    for n, term in enumerate(terms[:found]):
        most_expected = (support[term] + smoothing) / bar - smoothing
        most_share = min(most_expected / _chance(met, allowance, term), 1)
        places[n] = term_starts[term] + int(most_share * size[term])
    kept = 0
    for n, term in enumerate(terms[:found]):
        prefetch(ranks[0], places[min(n + 2 * AHEAD, found - 1)])
        if places[n] >= term_starts[term + 1] or _read(ranks, places[n]) >= size[term]:
            terms[kept] = term
            kept += 1
    return terms[:kept]


@kernel
def _fill_counts(lists: Lists, size: Array, counts: Array, terms: Array) -> None:
    """Count the ranks below its `size` of each term whose count is not yet known.

    The lists are bisected in step, so that the processor waits for all of their memory at once.
    """
    ranks, term_starts, _ = lists
    terms = terms[counts[terms] < 0]
    places, limits = term_starts[terms], size[terms]
    widths = term_starts[terms + 1] - places
    while len(terms) and widths.max() > 1:
        for n in range(len(terms)):
            half = widths[n] >> 1
            places[n] += half * (_read(ranks, places[n] + half) < limits[n])
            widths[n] -= half
    for n, term in enumerate(terms):
        counts[term] = places[n] + (_read(ranks, places[n]) < limits[n]) - term_starts[term]
