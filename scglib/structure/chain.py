"""Forward-backward for a small hidden Markov model in which any move is allowed."""

import math

import numpy as np

from scglib.util.jit import kernel

Array = np.ndarray


@kernel
def relative_to_best(
    emitted: Array, positions: Array, means: Array, spreads: Array, weight: float
) -> tuple[Array, Array]:
    """Add to `emitted` the log density of each sentence's position in each step, times `weight`.

    Return the sums less each sentence's highest, as (sentences, steps), and those highest.
    """
    size = len(means)
    scores, tops = np.empty(emitted.shape), np.empty(len(emitted))
    curvatures, heights = np.empty(size), np.empty(size)
    for i in range(size):
        curvatures[i] = weight / (2 * spreads[i] * spreads[i])
        heights[i] = -weight * math.log(spreads[i])
    for t in range(len(emitted)):
        for i in range(size):
            distance = positions[t] - means[i]
            scores[t, i] = emitted[t, i] + (heights[i] - curvatures[i] * distance * distance)
        top = scores[t, 0]
        for i in range(1, size):
            top = max(top, scores[t, i])
        for i in range(size):
            scores[t, i] -= top
        tops[t] = top
    return scores, tops


@kernel
def forward_backward(
    emitted: Array, start: Array, moves: Array, end: Array, starts: Array
) -> tuple[Array, Array, Array]:
    """Return each sentence's posterior, each move's count, and each document's log-likelihood.

    No start, move or end is near zero, and each row of `emitted` has a 1, so nothing underflows.
    """
    size = len(start)
    posteriors, scales = np.zeros(emitted.shape), np.zeros(len(emitted))
    counts, likelihoods = np.zeros((size, size)), np.zeros(len(starts) - 1)
    beta, weight = np.empty(size), np.empty(size)
    for document in range(len(starts) - 1):
        first, last = starts[document], starts[document + 1] - 1
        if last < first:
            continue
        for t in range(first, last + 1):
            for i in range(size):
                if t == first:
                    posteriors[t, i] = start[i]
                    continue
                before = posteriors[t - 1, i]
                for j in range(size):
                    posteriors[t, j] += before * moves[i, j]
            for i in range(size):
                posteriors[t, i] *= emitted[t, i]
                scales[t] += posteriors[t, i]
            for i in range(size):
                posteriors[t, i] /= scales[t]
            likelihoods[document] += math.log(scales[t])
        ending = 0.0
        for i in range(size):
            ending += posteriors[last, i] * end[i]
        likelihoods[document] += math.log(ending)
        for i in range(size):
            beta[i] = end[i] / ending
        for t in range(last, first - 1, -1):
            for i in range(size):
                weight[i] = emitted[t, i] * beta[i] / scales[t]
                posteriors[t, i] *= beta[i]
            if t == first:
                break
            for i in range(size):
                total, before = 0.0, posteriors[t - 1, i]
                for j in range(size):
                    onward = moves[i, j] * weight[j]
                    total += onward
                    counts[i, j] += before * onward
                beta[i] = total
    return posteriors, counts, likelihoods
