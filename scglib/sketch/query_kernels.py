"""Compiled steps of a query for the best few terms. `shortlist.py` says when they are used."""

import heapq

import numpy as np

from scglib.sketch.packed import Words
from scglib.util.jit import kernel

Array = np.ndarray
Lists = tuple[Words, Array, Array]  # an index's `ranks`, `term_starts` and `shares`
Met = tuple[Array, Array, Array, Array]  # `size`, `support`, `seed_support` and `known_counts`
BLOCK = 64  # documents whose terms are fetched from memory together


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
def count_terms(shared: Array, document_starts: Words, document_terms: Words, size: Array) -> Array:
    """Count the shared documents that hold each term, within the `size` of that term's sample."""
    support = np.zeros(len(size), np.int64)
    starts, ends = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64)
    firsts, lasts = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64)
    for offset in range(0, len(shared), BLOCK):
        block = shared[offset : offset + BLOCK]
        for n in range(len(block)):
            starts[n] = _read(document_starts, block[n])
            ends[n] = _read(document_starts, block[n] + 1)
        # A shared document holds a seed, so it has a first and a last term. Reading those ahead
        # lets the processor wait for the whole block's memory at once, which halves the time.
        for n in range(len(block)):
            firsts[n] = _read(document_terms, starts[n])
            lasts[n] = _read(document_terms, ends[n] - 1)
        for n in range(len(block)):
            document, first, last = block[n], firsts[n], lasts[n]
            support[first] += document < size[first]
            support[last] += (document < size[last]) & (last != first)
            for place in range(starts[n] + 1, ends[n] - 1):
                term = np.uint64(_read(document_terms, place))
                support[term] += document < size[term]
    return support


@kernel
def count_shared(shared: Array, size: Array, by_size: Array) -> Array:
    """Count the shared documents in each term's sample. `by_size` has the smallest first."""
    together = np.full(len(size), len(shared))
    count = 0
    for term in by_size:
        while count < len(shared) and shared[count] < size[term]:
            count += 1
        if count == len(shared):
            break
        together[term] = count
    return together


@kernel
def contenders(
    lists: Lists, met: Met, allowance: Array, listed: Array, smoothing: int, best: int
) -> Array:
    """Return the listed terms that may have the `best` smoothed scores, and fill in their counts.

    A score is the logarithm of `observed / (rate * count + smoothing)`, so ratios are compared.
    """
    (_, _, shares), (size, support, seed_support, counts) = lists, met
    observed, rates, guesses = np.empty(len(size)), np.empty(len(size)), np.empty(len(size))
    for term in range(len(size)):
        observed[term] = (support[term] + smoothing) * listed[term]
        chance = seed_support[term] * allowance[term]
        rates[term] = chance / max(size[term], 1)
        guesses[term] = observed[term] / (chance * shares[term] + smoothing)

    # Any `best` terms set a bar, and those that seem the best by their shares set a high one.
    terms = _largest(guesses, 2 * best)
    _fill_counts(lists, size, counts, terms)
    if len(terms) < 2 * best:  # no others are listed
        return terms
    ratios = observed[terms] / (rates[terms] * counts[terms] + smoothing)
    bar = ratios[_largest(ratios, best)].min() * (1 - 1e-9)  # a little lower, to keep the ties
    most = (observed * (1 / bar) - smoothing) / np.maximum(rates, 1e-30)
    terms = _counting_at_most(lists, size, counts, most)
    _fill_counts(lists, size, counts, terms)
    return terms


@kernel
def _largest(values: Array, count: int) -> Array:
    """Return the places of so many of the largest values above 0, in no order."""
    heap, least = [(0.0, -1)] * count, 0.0
    for place in range(len(values)):
        if values[place] > least:
            heapq.heapreplace(heap, (values[place], place))
            least = heap[0][0]
    return np.array([place for _, place in heap if place >= 0])


@kernel
def _counting_at_most(lists: Lists, size: Array, counts: Array, most: Array) -> Array:
    """Return the terms whose count is within their `most`. One rank of a list tells."""
    ranks, term_starts, _ = lists
    terms, found = np.empty(len(size), np.int64), 0
    for term in range(len(size)):
        terms[found] = term
        found += most[term] >= max(counts[term], 0)
    # No branch depends on a rank, so the processor fetches many at once.
    is_within = np.empty(found, np.bool_)
    for n in range(found):
        term = terms[n]
        place, end = term_starts[term] + int(min(most[term], size[term])), term_starts[term + 1]
        is_within[n] = (place >= end) | (_read(ranks, min(place, end - 1)) >= size[term])
    return terms[:found][is_within]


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
