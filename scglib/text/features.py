"""What each method counts in annotated text: the grid's features and the sketches' terms."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.ragged import lists_of, starts_of
from scglib.text.columnar import Tokens, among

MARKS = ("PUNCT", "SYM")
HAS_LETTER = r"\pL"
HAS_LETTER_OR_DIGIT = r"[\pL\pN]"
# Kjersten & Van Durme 2012, footnote 3: other punctuation in a verb is a tagger's error.
PLAIN_VERB = r"^[\pL\pM\pN_-]+$"


@dataclass(frozen=True)
class Recipe:
    """How a sentence becomes features. A model keeps its recipe, so a corpus needs none.

    Features are lower-case lemmas, with each phrase as one, and without punctuation.
    """

    stop_words: tuple[str, ...] = ()
    numbers: bool = True  # whether features without a letter count

    def features(self, documents: pa.Array) -> pa.Array:
        """Turn a `sentences` column into documents > sentences > features. No sentence is lost."""
        tokens = Tokens.of(documents)
        firsts = np.flatnonzero(~_continues_a_phrase(documents, tokens))
        edges = np.append(firsts, len(tokens.lemmas))
        units = pc.binary_join(lists_of(edges, tokens.lemmas), " ")
        for apart, closed in ((" - ", "-"), (" 's", "'s")):  # as the phrase was written
            units = pc.replace_substring(units, apart, closed)
        keep = _matches(units, HAS_LETTER_OR_DIGIT if self.numbers else HAS_LETTER)
        keep &= ~among(units, self.stop_words)
        keep &= ~among(tokens.tags, MARKS)[firsts] | (np.diff(edges) > 1)
        sentences = lists_of(
            np.searchsorted(firsts[keep], tokens.sentence_starts), units.filter(pa.array(keep))
        )
        return lists_of(tokens.document_starts, sentences)


def terms(documents: pa.Array, kind: str) -> pa.Array:
    """Turn a `sentences` column into each document's lower-case `verbs`, or `all` its lemmas."""
    tokens = Tokens.of(documents)
    wanted = among(tokens.tags, ["VERB"]) if kind == "verbs" else ~among(tokens.tags, MARKS)
    places = np.flatnonzero(wanted)
    lemmas = tokens.lemmas.take(places)
    keep = _matches(lemmas, HAS_LETTER_OR_DIGIT)
    if kind == "verbs":
        keep &= _matches(lemmas, PLAIN_VERB)
    starts = np.searchsorted(places[keep], tokens.sentence_starts[tokens.document_starts])
    return lists_of(starts, lemmas.filter(pa.array(keep)))


def _continues_a_phrase(documents: pa.Array, tokens: Tokens) -> np.ndarray:
    phrases = pc.struct_field(documents.flatten(), "phrases")
    base = np.repeat(tokens.sentence_starts[:-1], np.diff(starts_of(phrases)))
    start, end = (base + field.to_numpy() for field in phrases.flatten().flatten())
    size = len(tokens.lemmas) + 1
    change = np.bincount(start + 1, minlength=size) - np.bincount(end, minlength=size)
    return np.cumsum(change[:-1]) > 0


def _matches(strings: pa.Array, pattern: str) -> np.ndarray:
    """Test each distinct string once: there are far fewer of them than tokens."""
    coded = strings.dictionary_encode()
    found = pc.match_substring_regex(coded.dictionary, pattern).take(coded.indices)
    return found.fill_null(False).to_numpy(zero_copy_only=False)
