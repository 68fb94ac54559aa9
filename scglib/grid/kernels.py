"""Compiled forward-backward. It costs (tokens + bands x sentences) x cells.

Scaled recursions underflow, and Z only goes forward, so a path that looks negligible now can win
later. Each forward step therefore adds a floor ε to every cell, which makes the pass an upper
bound on the likelihood, and each kernel works out what share of its result it owes to the floor.
That share is the document's *doubt*: it bounds the relative error of the likelihood and the error
of every posterior. The caller redoes doubtful documents at a higher precision.

The working precision is that of `start`. Compiled functions that call each other stay in this one
file, because numba's cache notices a change only in the caller's own file.
"""

import math

import numpy as np

from scglib.grid.bands import GROUP, Bands
from scglib.grid.documents import Documents
from scglib.grid.native import exp, kernel

Array = np.ndarray

# A float32 sum absorbs small terms once it is large, so it is moved to a float64 one this often.
CARRY_EVERY = 1024


@kernel
def _emit(table: Array, tokens: Array, out: Array) -> float:
    """Set `out` to a sentence's probability in each cell, over the largest. Return log largest."""
    cells = len(out)
    out[:] = 0
    grouped = len(tokens) - len(tokens) % 4
    for k in range(0, grouped, 4):
        a, b = table[tokens[k]], table[tokens[k + 1]]
        c, d = table[tokens[k + 2]], table[tokens[k + 3]]
        for i in range(cells):
            out[i] += (a[i] + b[i]) + (c[i] + d[i])
    for k in range(grouped, len(tokens)):
        a = table[tokens[k]]
        for i in range(cells):
            out[i] += a[i]
    top = out[0]
    for i in range(cells):
        top = out[i] if out[i] > top else top
    for i in range(cells):
        out[i] = exp(out[i] - top)
    return top


@kernel
def _padded(bands: Bands) -> tuple[Array, Array]:
    """Return a vector of zeros with room for any band's shift, and a view of its cells."""
    margin, cells = np.abs(bands.offsets).max(), bands.leaving.shape[1]
    padded = np.zeros(cells + 2 * margin, bands.leaving.dtype)
    return padded, padded[margin : margin + cells]


@kernel
def _step(weights: Array, shifts: Array, padded: Array, out: Array) -> None:
    """out[i] = Σ_b weights[b, i] * vector[i + shifts[b]]."""
    cells = len(out)
    margin = (len(padded) - cells) // 2
    out[:] = 0
    for b in range(0, len(shifts), GROUP):
        w0, w1, w2, w3 = weights[b], weights[b + 1], weights[b + 2], weights[b + 3]
        v0, v1 = padded[margin + shifts[b] :], padded[margin + shifts[b + 1] :]
        v2, v3 = padded[margin + shifts[b + 2] :], padded[margin + shifts[b + 3] :]
        for i in range(cells):
            out[i] += w0[i] * v0[i] + w1[i] * v1[i] + w2[i] * v2[i] + w3[i] * v3[i]


@kernel
def _observe(predicted: Array, emitted: Array, floor: float, out: Array) -> float:
    """Set `out` to the normalised product, raised by the floor, and return the normaliser."""
    total = out.dtype.type(0)
    for i in range(len(out)):
        out[i] = predicted[i] * emitted[i] + floor
        total += out[i]
    inverse = out.dtype.type(1) / total
    for i in range(len(out)):
        out[i] *= inverse
    return total


@kernel
def _copy(source: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = source[i]


@kernel
def _add(source: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] += source[i]


@kernel
def _carry(source: Array, out: Array) -> None:
    _add(source, out)
    source[:] = 0


@kernel
def forward_backward(
    table: Array,
    start: Array,
    bands: Bands,
    floor: float,
    tokens: Array,
    sentence_starts: Array,
    work: Array,
) -> tuple[float, float]:
    """Return one document's log-likelihood and doubt.

    `work` is (3, sentences or more, cells). It is left holding α, the posteriors, and the
    weights e * β / c by which α and P give the posterior of each move.
    """
    alpha, posterior, weight = work[0], work[1], work[2]
    length, cells = len(sentence_starts) - 1, len(start)
    padded, vector = _padded(bands)
    backwards = -bands.offsets
    scales = np.empty(length, start.dtype)
    message = start.copy()
    log_likelihood = 0.0
    for t in range(length):
        if t:
            _copy(alpha[t - 1], vector)
            _step(bands.arriving, backwards, padded, message)
        top = _emit(table, tokens[sentence_starts[t] : sentence_starts[t + 1]], weight[t])
        scales[t] = _observe(message, weight[t], floor, alpha[t])
        log_likelihood += np.float64(top) + math.log(np.float64(scales[t]))

    doubt = 0.0
    message[:] = 1
    for t in range(length - 1, -1, -1):
        a, p, w = alpha[t], posterior[t], weight[t]
        inverse, total = start.dtype.type(1) / scales[t], start.dtype.type(0)
        for i in range(cells):
            total += message[i]
            p[i] = a[i] * message[i]
            w[i] *= message[i] * inverse
        doubt += np.float64(floor) / scales[t] * total
        if t:
            _copy(w, vector)
            _step(bands.leaving, bands.offsets, padded, message)
    return log_likelihood, doubt


@kernel
def _count_moves(offsets: Array, alpha: Array, next_weight: Array, out: Array) -> None:
    cells = len(alpha)
    for b in range(len(offsets)):
        if b and offsets[b] <= offsets[b - 1]:
            break  # the rest are padding
        first, last = max(0, -offsets[b]), min(cells, cells - offsets[b])
        a, w, o = alpha[first:last], next_weight[first + offsets[b] :], out[b, first:last]
        for i in range(len(o)):
            o[i] += a[i] * w[i]


@kernel
def accumulate(
    table: Array,
    start: Array,
    bands: Bands,
    floor: float,
    tolerance: float,
    documents: Documents,
    chosen: Array,
    work: Array,
    words: tuple[Array, Array, Array],
    starts: Array,
    moves: Array,
) -> tuple[float, Array]:
    """Add the chosen documents' expected counts. Return their log-likelihood, and those left out.

    `words` is a float32 table of counts, a float64 one that its rows are carried to, and how
    often each word was seen. `moves` is shaped like a band array and still lacks its factor P.
    """
    counts, carried, seen = words
    alpha, posterior, weight = work[0], work[1], work[2]
    recent_moves, steps = np.zeros(moves.shape, start.dtype), 0
    doubtful = np.zeros(len(chosen), np.bool_)
    total = 0.0
    for k, document in enumerate(chosen):
        first, last = documents.document_starts[document], documents.document_starts[document + 1]
        edges = documents.sentence_starts[first : last + 1]
        log_likelihood, doubt = forward_backward(
            table, start, bands, floor, documents.tokens, edges, work
        )
        if doubt > tolerance:
            doubtful[k] = True
            continue
        total += log_likelihood
        for t in range(last - first):
            for word in documents.tokens[edges[t] : edges[t + 1]]:
                _add(posterior[t], counts[word])
                seen[word] += 1
                if seen[word] % CARRY_EVERY == 0:
                    _carry(counts[word], carried[word])
            if t == 0:
                _add(posterior[0], starts)
                continue
            _count_moves(bands.offsets, alpha[t - 1], weight[t], recent_moves)
            steps += 1
            if steps % CARRY_EVERY == 0:
                _carry(recent_moves.ravel(), moves.ravel())
    _carry(recent_moves.ravel(), moves.ravel())
    return total, doubtful


@kernel
def score(
    table: Array, start: Array, bands: Bands, floor: float, documents: Documents
) -> tuple[Array, Array]:
    """Return each document's log-likelihood and doubt, in memory that does not grow with it.

    A second forward pass without the floor can only lose mass, so the two bracket the truth.
    """
    count = len(documents.document_starts) - 1
    log_likelihoods, doubts = np.zeros(count), np.zeros(count)
    (upper_padded, upper), (lower_padded, lower) = _padded(bands), _padded(bands)
    high, low, emitted = start.copy(), start.copy(), start.copy()
    backwards, edges = -bands.offsets, documents.sentence_starts
    for d in range(count):
        _copy(start, high)
        _copy(start, low)
        for s in range(documents.document_starts[d], documents.document_starts[d + 1]):
            top = _emit(table, documents.tokens[edges[s] : edges[s + 1]], emitted)
            scale = _observe(high, emitted, floor, upper)
            log_likelihoods[d] += top + math.log(scale)
            for i in range(len(start)):
                lower[i] = low[i] * emitted[i] / scale
            _step(bands.arriving, backwards, upper_padded, high)
            _step(bands.arriving, backwards, lower_padded, low)
        doubts[d] = abs(1 - low.sum())
    return log_likelihoods, doubts
