"""The default annotator: English, with no download, jar or compiler."""

from collections.abc import Sequence
from functools import partial
from operator import getitem

import numpy as np

from scglib.schema import Sentence
from scglib.text.characters import tidy
from scglib.text.clues import LABELS
from scglib.text.lemmas import lemmatize
from scglib.text.lexicon import usual_tags
from scglib.text.limits import cut_long
from scglib.text.memo import Memo
from scglib.text.phrases import find_expressions, find_names, merge_spans
from scglib.text.sentences import split_sentences
from scglib.text.tagger import Tagger
from scglib.text.tokens import tokenize

_TAGS = np.array([label.partition(":")[0] for label in LABELS], object)
_INFLECTIONS = ("NOUN:plural", "PRON:possessive", "VERB:past", "VERB:participle", "VERB:ing")


def _lemma(label: str, word: str) -> str:
    if label == "AUX:have":  # "she's gone", "he'd left"
        return "have"
    return lemmatize(word, label.partition(":")[0], label in _INFLECTIONS)


_LEMMAS = np.array([Memo(partial(_lemma, label), 30_000) for label in LABELS], object)


class DefaultAnnotator:
    """Rules for sentences, tokens and phrases, a linear tagger, and lemmas from tables."""

    name = "default"
    version = "1"

    def __init__(self) -> None:
        self._tagger = Tagger.load()

    def annotate(self, text: str) -> list[Sentence]:
        texts, words = [], []
        for sentence in split_sentences(text):
            tokens = tokenize(sentence)
            for piece, part in cut_long(sentence, tokens):
                texts.append(piece)
                words.append(tokens[part])
        return self._annotate(texts, words)

    def annotate_split(self, sentences: Sequence[str]) -> list[Sentence]:
        texts = [tidy(sentence) for sentence in sentences]
        return self._annotate(texts, [tokenize(text) for text in texts])

    def _annotate(self, texts: list[str], words: list[list[str]]) -> list[Sentence]:
        cased = [
            list(map(_usual_case, tokens)) if len(tokens) > 2 and text.isupper() else tokens
            for text, tokens in zip(texts, words, strict=True)
        ]
        labels = self._tagger.label(cased)
        all_tags, memos = _TAGS[labels].tolist(), _LEMMAS[labels].tolist()
        sentences, end = [], 0
        for text, written, tokens in zip(texts, words, cased, strict=True):
            start, end = end, end + len(tokens)
            tags = all_tags[start:end]
            lemmas = list(map(getitem, memos[start:end], tokens))
            names = list(find_names(tokens, tags))
            # The "Rolling" of "Rolling Stones" is no event, and its lemma is not "roll".
            for first, last in names:
                for index in range(first, last):
                    if tags[index] != "PROPN" and tokens[index][0].isupper():
                        tags[index], lemmas[index] = "PROPN", lemmatize(tokens[index], "PROPN")
            phrases = merge_spans([*names, *find_expressions(tokens)])
            sentences.append(Sentence(text, written, lemmas, tags, phrases))
        return sentences


def _usual_case(word: str) -> str:
    """Return a word of a sentence in capitals as it would be written in any other."""
    tags, lower, title = usual_tags(), word.lower(), word.title()
    if word == "I" or ("." in word and word in tags):
        return word
    if not tags.get(lower, "NNP").startswith("NNP") or not word.isalpha():
        return lower
    return word if title not in tags and (word in tags or len(word) < 4) else title
