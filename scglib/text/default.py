"""The default annotator: English, with no download or jar."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from operator import getitem, itemgetter

import numpy as np

from scglib.schema import Sentence
from scglib.text.annotator import RULES_VERSION
from scglib.text.characters import tidy
from scglib.text.clues import LABELS
from scglib.text.lemmas import lemmatize
from scglib.text.lexicon import checksum, usual_tags
from scglib.text.limits import tokenize_within_limit
from scglib.text.memo import Memo
from scglib.text.phrases import find_expressions, find_names, mark_names, merge_spans, name_role
from scglib.text.sentences import split_sentences
from scglib.text.tagger import Tagger
from scglib.text.tokens import tokenize

_TAGS = np.array([label.partition(":")[0] for label in LABELS], object)
_INFLECTIONS = ("NOUN:plural", "PRON:possessive", "VERB:past", "VERB:participle", "VERB:ing")
_SIZES = {"PROPN": 150_000, "NOUN": 50_000}


def _read(label: str, word: str) -> tuple[str, str]:
    """Return a word's lemma and its role in a name."""
    tag = label.partition(":")[0]
    # "she's gone" and "he'd left" are forms of "have".
    lemma = "have" if label == "AUX:have" else lemmatize(word, tag, label in _INFLECTIONS)
    return lemma, name_role(word, tag)


_READINGS = np.array([Memo(partial(_read, label), _SIZES.get(label, 20_000)) for label in LABELS])


class DefaultAnnotator:
    """Rules for sentences, tokens and phrases, a linear tagger, and lemmas from tables."""

    name = "default"

    def __init__(self) -> None:
        self._tagger = Tagger.load()
        # A new release of a word list, or new weights, changes the output too.
        self.version = f"{RULES_VERSION}+{checksum() ^ self._tagger.checksum():08x}"

    def annotate(self, text: str) -> list[Sentence]:
        return self._annotate(*tokenize_within_limit(split_sentences(text), tokenize))

    def annotate_split(self, sentences: Sequence[str]) -> list[Sentence]:
        texts = [tidy(sentence) for sentence in sentences]
        return self._annotate(texts, [tokenize(text) for text in texts])

    def _annotate(self, texts: list[str], words: list[list[str]]) -> list[Sentence]:
        cased = [
            list(map(_usual_case, tokens)) if len(tokens) > 2 and text.isupper() else tokens
            for text, tokens in zip(texts, words, strict=True)
        ]
        labels = self._tagger.label(cased)
        readings = list(map(getitem, _READINGS[labels].tolist(), chain.from_iterable(cased)))
        all_tags = _TAGS[labels].tolist()
        all_lemmas = list(map(itemgetter(0), readings))
        all_roles = "".join(map(itemgetter(1), readings))
        sentences, end = [], 0
        for text, written, tokens in zip(texts, words, cased, strict=True):
            start, end = end, end + len(tokens)
            tags, lemmas = all_tags[start:end], all_lemmas[start:end]
            roles = all_roles[start:end]
            # Tokens do not show that a hyphen has spaces around it, and so joins nothing.
            names = list(find_names(roles.replace("-", ".") if " - " in text else roles, tags))
            mark_names(names, tokens, tags, lemmas)
            expressions = find_expressions(tokens)
            phrases = merge_spans(names + expressions) if expressions else names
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
