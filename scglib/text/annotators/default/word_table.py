"""Numbers the words that the default annotator meets, and keeps what it learns of each in arrays.

Python then handles each distinct word of a batch once, and all else is done on arrays.
"""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.text.annotators.default import tagger_features
from scglib.text.annotators.default.tagger_features import LABELS, Indexes
from scglib.text.english.lemmas import lemmatize
from scglib.text.english.phrases import expression_bits, name_role
from scglib.text.english.tokens import cut, cut_last, marks_apart
from scglib.text.memo import Memo
from scglib.util.ragged import gather, starts_from, starts_of

SIZE = 600_000  # words or chunks, past which a vocabulary is full
NUMBER = np.dtype(np.uint32)  # lists of numbers are held as bytes, which join quickly
_INFLECTIONS = ("NOUN:plural", "PRON:possessive", "VERB:past", "VERB:participle", "VERB:ing")


class WordTable:
    """Word 0 stands between sentences. A *reading* is a word with one of its labels."""

    def __init__(self) -> None:
        self._start()

    def start_again_if_full(self) -> None:
        """In place: a vocabulary's caches refer to it, so one that was dropped would linger."""
        if self._word_count > SIZE:
            self._start()

    def _start(self) -> None:
        self._word_count = self._reading_count = 1
        self.words = np.array([""], object)
        self.attributes = np.array([tagger_features.PADDING], np.uint32)
        self.expression_bits = np.zeros((1, 2), np.uint64)
        self.capitals = np.zeros(1, bool)
        self._readings = np.zeros((1, len(LABELS)), NUMBER)  # 0 until it is needed
        self._lemmas, self._roles = np.array([""], object), np.zeros(1, "S1")
        self._numbers = Memo(self._add_word, sys.maxsize)
        self._chunks, self._last_chunks = self._by_chunk(cut), self._by_chunk(cut_last)

    def number_words(self, words: Iterable[str]) -> Indexes:
        return _array(self._packed(words))

    def number_sentences(
        self, texts: list[str], tokens: Mapping[int, Sequence[str]]
    ) -> tuple[Indexes, Indexes]:
        """Return the numbers of each `tokenize(text)`, end to end, and where each sentence starts.

        The sentences that are in `tokens` have those instead.
        """
        uncut = ["" if n in tokens else text for n, text in enumerate(texts)] if tokens else texts
        lines = marks_apart("\n".join(uncut)).split("\n")[: len(texts)]
        lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pa.array(lines, pa.string())))
        chunks, edges = lists.flatten(), starts_of(lists)
        # Even an empty sentence has a last chunk, which is cut by another rule.
        is_last = np.zeros(len(chunks), bool)
        is_last[edges[1:] - 1] = True
        codes = np.empty(len(chunks), np.intp)
        found: list[bytes] = []
        for memo, own in ((self._chunks, ~is_last), (self._last_chunks, is_last)):
            coded = chunks.filter(pa.array(own)).dictionary_encode()
            codes[own] = len(found) + coded.indices.to_numpy()
            found += map(memo.__getitem__, coded.dictionary.to_numpy(zero_copy_only=False))
        codes[edges[list(tokens)]] = len(found) + np.arange(len(tokens))
        found += map(self._packed, tokens.values())
        lengths = np.fromiter(map(len, found), np.intp, len(found)) // NUMBER.itemsize
        places, starts = gather(starts_from(lengths), codes)
        return _array(b"".join(found)).take(places), starts[edges]

    def roles(self, numbers: Indexes, labels: Indexes) -> np.ndarray:
        """Return the code of the letter that stands for each token in a name."""
        readings = self._read(numbers, labels)
        return self._roles.take(readings).view(np.uint8)

    def lemmas(self, numbers: Indexes, labels: Indexes) -> pa.Array:
        readings = self._read(numbers, labels)
        return strings_at(self._lemmas, readings)

    def _read(self, numbers: Indexes, labels: Indexes) -> np.ndarray:
        places = numbers * len(LABELS) + labels
        readings = self._readings.take(places)
        if len(new := np.flatnonzero(readings == 0)):
            for place in np.unique(places[new]).tolist():
                self._add_reading(*divmod(place, len(LABELS)))
            readings[new] = self._readings.take(places[new])
        return readings

    def _packed(self, words: Iterable[str]) -> bytes:
        return b"".join(map(self._numbers.__getitem__, words))

    def _by_chunk(self, cutter: Callable[[str], Iterable[str]]) -> Memo[bytes]:
        return Memo(lambda chunk: self._packed(cutter(chunk)), SIZE)

    def _add_word(self, word: str) -> bytes:
        if (number := self._word_count) == len(self.words):
            self.words, self.attributes, self.expression_bits, self._readings = map(
                _longer, (self.words, self.attributes, self.expression_bits, self._readings)
            )
            self.capitals = _longer(self.capitals)
        self.capitals[number] = word[:1].isupper()
        self.words[number], self.attributes[number] = word, tagger_features.attributes_of(word)
        self.expression_bits[number] = expression_bits(word)
        self._word_count += 1
        return number.to_bytes(NUMBER.itemsize, sys.byteorder)

    def _add_reading(self, number: int, label: int) -> None:
        if (reading := self._reading_count) == len(self._lemmas):
            self._lemmas, self._roles = _longer(self._lemmas), _longer(self._roles)
        word, name = self.words[number], LABELS[label]
        tag = name.partition(":")[0]
        # "she's gone" and "he'd left" are forms of "have".
        lemma = "have" if name == "AUX:have" else lemmatize(word, tag, name in _INFLECTIONS)
        self._lemmas[reading], self._roles[reading] = lemma, name_role(word, tag)
        self._reading_count += 1
        self._readings[number, label] = reading


def strings_at(strings: np.ndarray, places: np.ndarray) -> pa.Array:
    """Return `strings[places]`, and convert each distinct one only once."""
    coded = pa.array(places).dictionary_encode()
    return pa.array(strings.take(coded.dictionary.to_numpy()), pa.string()).take(coded.indices)


def _array(numbers: bytes) -> Indexes:
    return np.frombuffer(numbers, NUMBER).astype(np.intp)


def _longer(array: np.ndarray) -> np.ndarray:
    longer = np.zeros((2 * len(array), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
