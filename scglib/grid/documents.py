"""Documents as arrays of word ids, and the vocabulary that gives the ids."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.util.ragged import gather, lists_of, starts_from, starts_of

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

FEATURES = pa.list_(pa.list_(pa.string()))  # documents > sentences > features
COUNTS = ("count", "documents")  # of a term: its tokens, and the documents that hold it


class Documents(NamedTuple):
    """Sentence s is tokens[sentence_starts[s] : sentence_starts[s + 1]], and so on upwards."""

    tokens: np.ndarray  # int32
    sentence_starts: np.ndarray  # int64, (sentences + 1,)
    document_starts: np.ndarray  # int64, (documents + 1,)

    @classmethod
    def from_arrow(cls, word_ids: pa.Array) -> "Documents":
        sentences = word_ids.flatten()
        # A copy, because numba compiles again for a read-only array.
        tokens = np.array(sentences.flatten(), dtype=np.int32)
        return cls(tokens, starts_of(sentences), starts_of(word_ids))

    def to_arrow(self) -> pa.Array:
        return lists_of(self.document_starts, lists_of(self.sentence_starts, self.tokens))

    @property
    def lengths(self) -> np.ndarray:
        """The number of sentences in each document."""
        return np.diff(self.document_starts)

    @property
    def token_counts(self) -> np.ndarray:
        """The number of tokens in each document."""
        return np.diff(self.sentence_starts[self.document_starts])

    def span(self, document: int) -> slice:
        """Return where a document's tokens lie."""
        return slice(*self.sentence_starts[self.document_starts[document : document + 2]])

    def spans(self) -> Iterator[slice]:
        """Yield where each sentence's tokens lie."""
        return map(slice, self.sentence_starts[:-1], self.sentence_starts[1:])

    def one(self, document: int) -> "Documents":
        first, last = self.document_starts[document : document + 2]
        edges = self.sentence_starts[first : last + 1]
        return Documents(
            self.tokens[self.span(document)], edges - edges[0], np.array([0, last - first])
        )

    def take(self, numbers: np.ndarray) -> "Documents":
        """Return some of the documents, in the given order."""
        sentences, starts = gather(self.document_starts, numbers)
        return self.regrouped(sentences, starts)

    def reordered(self, order: np.ndarray) -> "Documents":
        """Return one document of these sentences."""
        return self.regrouped(order, np.array([0, len(order)]))

    def regrouped(self, sentences: np.ndarray, document_starts: np.ndarray) -> "Documents":
        """Return new documents, made of the sentences with these numbers."""
        places, sentence_starts = gather(self.sentence_starts, sentences)
        return Documents(self.tokens[places], sentence_starts, document_starts)

    def counts(self, words: int) -> "csr_matrix":
        """Return how often each sentence has each word, as a sparse (sentences, words)."""
        from scipy.sparse import csr_matrix

        shape = len(self.sentence_starts) - 1, words
        return csr_matrix((np.ones(len(self.tokens)), self.tokens, self.sentence_starts), shape)

    def split(self, held: np.ndarray) -> "tuple[Documents, Documents]":
        """Return the documents to train on, and those that are `held` out."""
        rest = self.take(np.flatnonzero(~held)) if held.any() else self
        return rest, self.take(np.flatnonzero(held))


class Batch(NamedTuple):
    """Documents to train on."""

    documents: Documents
    shares: np.ndarray | None = None  # in a mixture, q(α) of each token's word in its document

    @classmethod
    def fresh(cls, documents: Documents, mixture: bool) -> "Batch":
        return cls(documents, np.full(len(documents.tokens), 0.5, np.float32) if mixture else None)


def sliced(batches: Iterable[Documents], part: slice) -> Iterator[Documents]:
    """Yield every `part.step`-th document, counting on from one batch to the next."""
    before = 0
    for batch in batches:
        count = len(batch.lengths)
        yield batch.take(np.arange((part.start - before) % part.step, count, part.step))
        before += count


def lots_of(features: pa.Array) -> np.ndarray:
    """Draw a lot from 0 to 1 for each document, by a hash of its features, so always the same."""
    sentences = pc.binary_join(features.flatten(), " ")
    texts = pc.binary_join(lists_of(starts_of(features), sentences), "\n")
    keys = [hashlib.sha256(text).digest()[:8] for text in texts.cast(pa.binary()).to_pylist()]
    return np.frombuffer(b"".join(keys), "<u8") / 2.0**64


def count_terms(terms: pa.Array) -> pa.RecordBatch:
    """From a list for each document, return each `term`, its `count` and its `documents`."""
    coded = terms.flatten().dictionary_encode()
    codes, distinct = coded.indices.to_numpy(), len(coded.dictionary)
    owners = np.repeat(np.arange(len(terms)), np.diff(starts_of(terms)))
    pairs = np.sort(owners * distinct + codes)
    held = pairs[np.diff(pairs, prepend=-1) > 0] % max(distinct, 1)
    counts = (np.bincount(own, minlength=distinct) for own in (codes, held))
    return pa.RecordBatch.from_arrays([coded.dictionary, *counts], ["term", *COUNTS])


def by_document(features: pa.Array) -> pa.Array:
    """Join the sentences of each document."""
    sentences = features.flatten()
    return lists_of(starts_of(sentences)[starts_of(features)], sentences.flatten())


def summed(counts: pa.Table) -> pa.Table:
    """Add up the counts of each term."""
    sums = counts.group_by("term", use_threads=False).aggregate([(name, "sum") for name in COUNTS])
    return pa.table({"term": sums["term"], **{name: sums[f"{name}_sum"] for name in COUNTS}})


def commonest(counts: pa.Table, least: int, most: int) -> pa.Table:
    """Return the `most` commonest of the terms that at least `least` documents hold."""
    common = counts.filter(pc.greater_equal(counts["documents"], least))
    return common.sort_by([("count", "descending"), ("term", "ascending")]).slice(0, most)


@dataclass(frozen=True)
class Vocabulary:
    terms: list[str]
    counts: np.ndarray

    @classmethod
    def of(cls, counted: pa.Table) -> "Vocabulary":
        return cls(counted["term"].to_pylist(), counted["count"].to_numpy())

    @property
    def frequencies(self) -> np.ndarray:
        return self.counts / self.counts.sum()

    def ids(self, terms: pa.Array) -> np.ndarray:
        """Return each term's id, or -1."""
        return pc.index_in(terms, pa.array(self.terms, pa.string())).fill_null(-1).to_numpy()

    def pairs(self, features: pa.Array) -> pa.Array:
        """List for each document its known words in a row, as first id * vocabulary + second id."""
        sentences = features.flatten()
        ids = self.ids(sentences.flatten()).astype(np.int64)
        owners = pc.list_parent_indices(sentences).to_numpy()
        adjacent = (owners[1:] == owners[:-1]) & (ids[1:] >= 0) & (ids[:-1] >= 0)
        firsts = np.flatnonzero(adjacent)
        starts = np.searchsorted(firsts, starts_of(sentences)[starts_of(features)])
        return lists_of(starts, ids[firsts] * len(self.terms) + ids[firsts + 1])

    def encode(self, features: pa.Array) -> tuple[Documents, np.ndarray]:
        """Return the documents without their unknown words, and how many each one lost."""
        sentences = features.flatten()
        ids = self.ids(sentences.flatten())
        given = Documents(ids, starts_of(sentences), starts_of(features))
        known_before = starts_from(ids >= 0)
        known = Documents(ids[ids >= 0], known_before[given.sentence_starts], given.document_starts)
        return known, given.token_counts - known.token_counts
