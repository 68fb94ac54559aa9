"""The E-step in this process, over documents given as lists."""

from collections.abc import Iterable

import pyarrow as pa

from scglib.errors import InputError
from scglib.grid.documents import FEATURES, Documents, Vocabulary, count_terms
from scglib.grid.initial import Survey
from scglib.grid.parameters import Hmm, Statistics

Document = Iterable[Iterable[str]]
SHAPE = 'Give documents as lists of sentences, each a list of strings: [[["be", "born"]]].'


def features_of(documents: Iterable[Document]) -> pa.Array:
    """Check the nesting, because a string in place of a list would be read as its letters."""
    checked = [
        [_items(sentence, f"A sentence of document {n}") for sentence in _items(d, f"Document {n}")]
        for n, d in enumerate(_items(documents, "The collection"))
    ]
    try:
        features = pa.array(checked, FEATURES)
    except (pa.ArrowException, UnicodeError):
        features = None
    if features is None or features.flatten().flatten().null_count:
        raise InputError(f"A feature is not a string. {SHAPE}")
    return features


def _items(value: object, what: str) -> list:
    if isinstance(value, str | bytes | dict) or not isinstance(value, Iterable):
        raise InputError(f"{what} is of type {type(value).__name__}. {SHAPE}")
    return list(value)


class InMemory:
    """Documents for EM."""

    def __init__(self, features: pa.Array) -> None:
        self.features = features
        self.batches: list[Documents] = []

    def count_terms(self, min_count: int, most: int) -> pa.Table:
        return pa.Table.from_batches([count_terms(self.features)])

    def encode(self, vocabulary: Vocabulary, layers: int) -> Survey:
        self.batches = [vocabulary.encode(self.features)[0]]
        return Survey.of(self.batches, len(vocabulary.terms), layers)

    def expect(self, hmm: Hmm) -> Statistics:
        from scglib.grid.inference import expect  # loads the compiler

        return expect(hmm, self.batches)
