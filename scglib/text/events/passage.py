"""The tokens of some documents, as numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.text.events.columns import NONE, Column
from scglib.util.ragged import starts_of


@dataclass(frozen=True)
class Passage:
    """Documents end to end. A token is known by its place among all of their tokens."""

    words: Column
    lemmas: Column  # in lower case
    tags: Column
    sentence_starts: np.ndarray  # into the tokens
    document_starts: np.ndarray  # into the sentences

    @classmethod
    def of(cls, documents: pa.Array) -> "Passage":
        """Read a `sentences` column."""
        sentences = documents.flatten()
        lists = [pc.struct_field(sentences, name) for name in ("words", "lemmas", "tags")]
        words, lemmas, tags = (Column.of(own.flatten()) for own in lists)
        return cls(words, lemmas.lower(), tags, starts_of(lists[0]), starts_of(documents))

    def __len__(self) -> int:
        return len(self.words.codes)

    @cached_property
    def forms(self) -> Column:
        """The words in lower case."""
        return self.words.lower()

    @cached_property
    def sentences(self) -> np.ndarray:
        """Each token's sentence."""
        sizes = np.diff(self.sentence_starts)
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    @cached_property
    def opens_sentence(self) -> np.ndarray:
        opens = np.zeros(len(self) + 1, bool)
        opens[self.sentence_starts] = True
        return opens[:-1]

    @cached_property
    def closes_sentence(self) -> np.ndarray:
        return np.roll(self.opens_sentence, -1)

    def follows(self, chosen: np.ndarray) -> np.ndarray:
        """Tell which tokens come just after a chosen one, in the same sentence."""
        return np.roll(chosen, 1) & ~self.opens_sentence

    def precedes(self, chosen: np.ndarray) -> np.ndarray:
        return np.roll(chosen & ~self.opens_sentence, -1)

    def are_inflected(self, tokens: np.ndarray) -> np.ndarray:
        """Tell which of these tokens differ from their lemmas."""
        as_lemmas = pc.index_in(self.forms.vocabulary.array, self.lemmas.vocabulary.array)
        codes = as_lemmas.fill_null(NONE).to_numpy()
        return codes[self.forms.codes[tokens]] != self.lemmas.codes[tokens]
