"""Annotated sentences as Arrow arrays, where whole batches are handled at once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.util.ragged import encoded, starts_of

MARKS = ("PUNCT", "SYM")
HAS_LETTER_OR_DIGIT = r"[\pL\pN]"


class Tokens(NamedTuple):
    """The tokens of some documents, end to end."""

    lemmas: pa.Array  # in lower case
    tags: pa.Array
    sentence_starts: np.ndarray  # into the tokens
    document_starts: np.ndarray  # into the sentences

    @classmethod
    def of(cls, documents: pa.Array) -> "Tokens":
        """Read a `sentences` column. Only its `lemmas` and `tags` are needed."""
        sentences = documents.flatten()
        lemmas, tags = (pc.struct_field(sentences, name) for name in ("lemmas", "tags"))
        coded = encoded(lemmas.flatten())
        lower = pc.utf8_lower(coded.dictionary).take(coded.indices)
        return cls(lower, tags.flatten(), starts_of(lemmas), starts_of(documents))


def among(values: pa.Array, choices: Iterable[str]) -> np.ndarray:
    if pa.types.is_dictionary(values.type):
        coded = encoded(values)
        return among(coded.dictionary, choices).take(coded.indices.to_numpy())
    return pc.is_in(values, pa.array(list(choices), pa.string())).to_numpy(zero_copy_only=False)


def matches(strings: pa.Array, pattern: str) -> np.ndarray:
    """Test each distinct string once: there are far fewer of them than tokens."""
    coded = strings.dictionary_encode()
    found = pc.match_substring_regex(coded.dictionary, pattern).take(coded.indices)
    return found.fill_null(False).to_numpy(zero_copy_only=False)
