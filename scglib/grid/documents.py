"""Documents as arrays of word ids, and the vocabulary that gives the ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.ragged import lists_of, starts_from, starts_of

FEATURES = pa.list_(pa.list_(pa.string()))  # documents > sentences > features
WORD_IDS = pa.list_(pa.list_(pa.int32()))
TERM_COUNTS = pa.schema([("term", pa.string()), ("count", pa.int64())])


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

    def sentences(self, document: int) -> Iterator[np.ndarray]:
        for sentence in range(*self.document_starts[document : document + 2]):
            yield self.tokens[self.sentence_starts[sentence] : self.sentence_starts[sentence + 1]]


def count_terms(features: pa.Array) -> pa.RecordBatch:
    """Return each feature of some documents with its count."""
    counted = pc.value_counts(features.flatten().flatten().drop_null())
    return pa.RecordBatch.from_arrays(counted.flatten(), schema=TERM_COUNTS)


@dataclass(frozen=True)
class Vocabulary:
    terms: list[str]
    counts: np.ndarray

    @classmethod
    def select(cls, counted: pa.Table, min_count: int, most: int) -> "Vocabulary":
        """Keep the commonest terms. Ties go by term, so the order of counting has no effect."""
        common = counted.filter(pc.field("count") >= min_count)
        kept = common.sort_by([("count", "descending"), ("term", "ascending")]).slice(0, most)
        return cls(kept["term"].to_pylist(), kept["count"].to_numpy())

    def encode(self, features: pa.Array) -> tuple[Documents, np.ndarray]:
        """Return the documents without their unknown words, and how many each one lost."""
        sentences = features.flatten()
        ids = pc.index_in(sentences.flatten(), pa.array(self.terms, pa.string()))
        ids = ids.fill_null(-1).to_numpy()
        given = Documents(ids, starts_of(sentences), starts_of(features))
        known_before = starts_from(ids >= 0)
        known = Documents(ids[ids >= 0], known_before[given.sentence_starts], given.document_starts)
        return known, given.token_counts - known.token_counts
