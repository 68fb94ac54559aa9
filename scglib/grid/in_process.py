"""Training's passes in this process, and documents given as lists."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa

from scglib.errors import InputError
from scglib.grid.documents import FEATURES, Batch, Documents, commonest, count_terms, sliced, summed
from scglib.grid.engine import Encoder, Measure, Part, R, Terms
from scglib.grid.initial import Survey
from scglib.grid.parameters import Hmm, Statistics
from scglib.grid.sampling import Stretch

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


class LocalEngine:
    """An `Engine` over batches that this process holds."""

    partitions = 1

    def __init__(self, batches: list[pa.RecordBatch]) -> None:
        self.batches = batches
        self.trained: tuple[Documents, ...] = ()
        self.held: tuple[Documents, ...] = ()
        self.state: list[Batch] = []

    def size(self) -> int:
        return sum(map(len, self.batches))

    def task_memory(self) -> None:
        return None

    def keep(self, derive: Callable[[pa.RecordBatch], list], schema: pa.Schema) -> None:
        self.batches = [pa.RecordBatch.from_arrays(derive(b), schema=schema) for b in self.batches]

    def count(self, terms: Terms, kind: pa.DataType, least: int, most: int) -> pa.Table:
        parts = pa.Table.from_batches([count_terms(terms(batch)) for batch in self.batches])
        return commonest(summed(parts), least, most)

    def encode(self, encoder: Encoder, words: int, layers: int, tokens: int) -> Survey:
        parts = (Documents.split(*encoder(batch)) for batch in self.batches)
        self.trained, self.held = zip(*parts, strict=True)
        return Survey.of(self.trained, words, layers)

    def restart(self) -> None:
        self.state = []

    def expect(self, hmm: Hmm, part: Part = None) -> Statistics:
        from scglib.grid.inference import expect  # loads the compiler

        if isinstance(part, Stretch):
            return expect(
                hmm, (Batch(own.take(part.among(len(own.lengths)))) for own in self.trained)
            )
        if part:
            return expect(hmm, map(Batch, sliced(self.trained, part)))
        mixture = hmm.mixing is not None
        self.state = self.state or [Batch.fresh(documents, mixture) for documents in self.trained]
        return expect(hmm, self.state)

    def map(self, work: Callable[[Iterable[Documents]], R], held: bool) -> list[R]:
        return [work(self.held if held else self.trained)]

    def held_out(self, hmm: Hmm, measure: Measure) -> np.ndarray:
        return measure(hmm, self.held)
