"""What standard tools make of kinds and stages, given as many of each as the storylines have."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfTransformer

from scglib.structure.flow import Sentences
from scglib.structure.threads import one_thread
from scglib.structure.vectors import components, k_means, membership
from scglib.text.features.wording import Wording, are_telling

Guess = tuple[np.ndarray | None, np.ndarray]  # each document's kind, and each sentence's step
Method = Callable[[csr_matrix, int, int], np.ndarray]  # from counts, a number and a seed to groups

COMPONENTS = 64
LDA_ITERATIONS, LDA_UPDATES, LDA_ROWS = 10, 15, 3_000  # it is slow, so it learns from a sample


def guesses(
    batch: pa.RecordBatch, kinds: int, steps: int, seed: int, language: str
) -> dict[str, Guess]:
    """Kinds are found without function words. Steps are found with them, within each kind."""
    wording = Wording.of(batch, ())
    counts, lemmas = wording.lemmas.tally(wording.sentence_starts)
    sentences = Sentences(counts, wording.document_starts)
    topical = (membership(sentences.owners, len(batch)) @ counts)[:, are_telling(lemmas, language)]

    def by(method: Method) -> Guess:
        found, within = _grouped(method, topical, kinds, seed), np.zeros(counts.shape[0], np.int64)
        for kind in np.unique(found):
            own = found[sentences.owners] == kind
            within[own] = _grouped(method, counts[own], steps, seed)
        return found, within

    by_position = None, (sentences.positions * steps).astype(np.int64)
    return {"position": by_position, "kmeans": by(_k_means), "lda": by(_lda)}


def _grouped(method: Method, counts: csr_matrix, count: int, seed: int) -> np.ndarray:
    repeated = counts[:, counts.getnnz(axis=0) > 1]
    if count == 1 or not repeated.nnz:
        return np.zeros(counts.shape[0], np.int64)
    return method(repeated, count, seed)


def _k_means(counts: csr_matrix, count: int, seed: int) -> np.ndarray:
    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    with one_thread():
        return k_means(components(weighted, COMPONENTS, seed), count, seed)


def _lda(counts: csr_matrix, count: int, seed: int) -> np.ndarray:
    topics = LatentDirichletAllocation(
        count, max_iter=LDA_ITERATIONS, max_doc_update_iter=LDA_UPDATES, random_state=seed % 2**32
    )
    sample = np.random.default_rng(seed).permutation(counts.shape[0])[:LDA_ROWS]
    return topics.fit(counts[sample]).transform(counts).argmax(axis=1)
