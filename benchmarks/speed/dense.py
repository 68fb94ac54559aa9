"""The E-step with a dense transition matrix, batched in BLAS."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_matrix

from scglib.grid.documents import Documents
from scglib.grid.native import denormals_flushed
from scglib.grid.parameters import Hmm, Statistics


def matrix(hmm: Hmm, dtype: type) -> np.ndarray:
    dense = np.zeros((hmm.geometry.cells,) * 2, dtype)
    dense[hmm.geometry.moves] = hmm.moves
    return dense


def in_blas(hmm: Hmm, batches: Iterable[Documents]) -> Statistics:
    """The paper's matrix form in float32. Documents of one length take each step together.

    It is given every help that leaves it dense: sparse word counts, and no denormal numbers.
    """
    total, moves = Statistics.zeros(hmm), matrix(hmm, np.float32)
    pairs = np.zeros_like(moves)
    with denormals_flushed():
        for batch in batches:
            counts = batch.counts(len(hmm.log_histograms)).astype(np.float32)
            for length in np.unique(batch.lengths[batch.lengths > 0]):
                firsts = batch.document_starts[:-1][batch.lengths == length]
                by_step = counts[(firsts + np.arange(length)[:, None]).ravel()]
                _add(hmm, moves, by_step, length, total, pairs)
    total.moves += (pairs * moves)[hmm.geometry.moves]
    return total


def _add(
    hmm: Hmm,
    moves: np.ndarray,
    counts: csr_matrix,
    length: int,
    total: Statistics,
    pairs: np.ndarray,
) -> None:
    emitted = (counts @ hmm.log_histograms).reshape(length, -1, len(moves))
    tops = emitted.max(axis=2, keepdims=True)
    np.exp(np.subtract(emitted, tops, out=emitted), out=emitted)
    alpha, scales = np.empty_like(emitted), np.empty_like(tops)
    for t in range(length):
        np.multiply(
            alpha[t - 1] @ moves if t else hmm.start.astype(np.float32), emitted[t], out=alpha[t]
        )
        scales[t] = alpha[t].sum(axis=1, keepdims=True)
        alpha[t] /= scales[t]
    beta = np.float32(1)
    for t in range(length - 1, 0, -1):
        weight = emitted[t]
        weight *= beta
        weight /= scales[t]
        pairs += alpha[t - 1].T @ weight
        beta = weight @ moves.T
        alpha[t - 1] *= beta  # now the posterior
    words = np.unique(counts.indices)
    total.counts[words] += counts[:, words].T @ alpha.reshape(-1, len(moves))
    total.starts += alpha[0].sum(axis=0)
    total.ends += alpha[-1].sum(axis=0)
    total.log_likelihood += tops.sum(dtype=np.float64) + np.log(scales).sum(dtype=np.float64)
