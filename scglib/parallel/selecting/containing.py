"""Test documents for terms, as --containing does."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.schema import STRINGS, sentence_columns
from scglib.text.characters import tidy
from scglib.text.english.tokens import tokenize
from scglib.util.ragged import starts_of

FIELDS = ("lemmas", "words")
COLUMNS = sentence_columns(FIELDS)


def holding(terms: Sequence[str], documents: pa.Array) -> np.ndarray:
    """Tell which documents have every term in some sentence, as lemmas or as written."""
    sentences = documents.flatten()
    texts = [_spaced(sentences.field(name)) for name in FIELDS]
    owners = np.repeat(np.arange(len(documents)), np.diff(starts_of(documents)))
    kept = np.ones(len(documents), bool)
    for term in terms:
        has_it = np.zeros(len(documents), bool)
        for spelling in _spellings(term):
            for text in texts:
                has_it[owners[np.array(pc.match_substring(text, f" {spelling} "), bool)]] = True
        kept &= has_it
    return kept


def _spaced(tokens: pa.Array) -> pa.Array:
    text = pc.utf8_lower(pc.binary_join(tokens.cast(STRINGS), " "))
    return pc.binary_join_element_wise("", pc.replace_substring(text, "’", "'"), "", " ")


def _spellings(term: str) -> set[str]:
    """Cut as the text was, "hip-hop" is three tokens. Another annotator may have left it whole."""
    choices = [tidy(own).replace("’", "'") for own in re.split(r",(?!\d)", term) if own.strip()]
    written = pa.array([*choices, *(" ".join(tokenize(own)) for own in choices)], pa.string())
    return set(pc.utf8_lower(written).to_pylist())
