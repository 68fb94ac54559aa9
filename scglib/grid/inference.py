"""Exact inference: each document is done at the cheapest precision that leaves no doubt."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scglib.grid import kernels, logspace
from scglib.grid.bands import Bands, gather_moves
from scglib.grid.documents import Documents
from scglib.grid.native import denormals_flushed
from scglib.grid.parameters import Hmm, Statistics


class Precision(NamedTuple):
    dtype: type
    floor: float  # ε: far above the type's underflow, so that it covers whatever is lost there
    tolerance: float  # the most doubt accepted

    def arguments(self, hmm: Hmm) -> tuple[np.ndarray, np.ndarray, Bands, float]:
        """Return the arguments that every kernel starts with."""
        bands = Bands.of(hmm.geometry, hmm.moves, self.dtype)
        return hmm.log_histograms, hmm.start.astype(self.dtype), bands, self.dtype(self.floor)


SINGLE = Precision(np.float32, 1e-30, 1e-6)
DOUBLE = Precision(np.float64, 1e-290, 1e-10)


def log_likelihoods(hmm: Hmm, documents: Documents) -> np.ndarray:
    """Return log p(document) for each document. One without sentences has probability 1."""
    with denormals_flushed():
        values, doubts = kernels.score(*DOUBLE.arguments(hmm), documents)
    for document in np.flatnonzero(doubts > DOUBLE.tolerance).tolist():
        values[document] = logspace.log_likelihood(hmm, documents.sentences(document))
    return values


def posteriors(hmm: Hmm, documents: Documents, document: int) -> np.ndarray:
    """Return P(cell | document) for each sentence of one document, as (sentences, cells)."""
    first, last = documents.document_starts[document : document + 2]
    edges = documents.sentence_starts[first : last + 1]
    work = np.empty((3, last - first, hmm.geometry.cells))
    with denormals_flushed():
        _, doubt = kernels.forward_backward(*DOUBLE.arguments(hmm), documents.tokens, edges, work)
    if doubt > DOUBLE.tolerance:
        return logspace.posterior(hmm, list(documents.sentences(document))).cells
    return work[1].copy()


def expect(hmm: Hmm, batches: Iterable[Documents]) -> Statistics:
    """Take the E-step. Memory is that of the model and the longest document."""
    total = Statistics.zeros(hmm)
    # Only frequent words' rows of `carried` are ever written, and untouched zeros take no memory.
    carried, seen = np.zeros(total.counts.shape), np.zeros(len(total.counts), np.int64)
    words = (total.counts, carried, seen)
    tiers = [(precision, precision.arguments(hmm)) for precision in (SINGLE, DOUBLE)]
    moves = np.zeros(tiers[0][1][2].leaving.shape)
    for documents in batches:
        lengths = documents.lengths
        left = np.flatnonzero(lengths)
        for precision, arguments in tiers:
            if not len(left):
                break
            work = np.empty((3, lengths[left].max(), hmm.geometry.cells), precision.dtype)
            with denormals_flushed():
                log_likelihood, doubtful = kernels.accumulate(
                    *arguments,
                    precision.tolerance,
                    documents,
                    left,
                    work,
                    words,
                    total.starts,
                    moves,
                )
            total.log_likelihood += log_likelihood
            left = left[doubtful]
        for document in left.tolist():
            _add_in_log_space(hmm, list(documents.sentences(document)), total)
    frequent = np.flatnonzero(seen >= kernels.CARRY_EVERY)
    total.counts[frequent] += carried[frequent]
    total.moves += hmm.moves * gather_moves(hmm.geometry, moves)
    return total


def _add_in_log_space(hmm: Hmm, sentences: list[np.ndarray], total: Statistics) -> None:
    posterior = logspace.posterior(hmm, sentences)
    for tokens, cells in zip(sentences, posterior.cells, strict=True):
        words, repeats = np.unique(tokens, return_counts=True)
        total.counts[words] += np.outer(repeats, cells)
    total.starts += posterior.cells[0]
    total.moves += posterior.moves
    total.log_likelihood += posterior.log_likelihood
