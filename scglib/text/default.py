"""The default annotator: English, with no download, jar or compiler."""

import re
import unicodedata
from collections.abc import Sequence

from scglib.schema import Sentence
from scglib.text.lexicon import lemma_tables, usual_tags

_BOUNDARY = re.compile(r"(?<=[a-z0-9)][.!?])\s+(?=[A-Z\"])|(?<=[.!?])\n|\n\n")
_TOKEN = re.compile(r"\w+|\S")
_UNIVERSAL = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "MD": "AUX", "IN": "ADP"}
_UNIVERSAL |= {"DT": "DET", "PR": "PRON", "CD": "NUM", "CC": "CCONJ", "TO": "PART", "WP": "PRON"}


class DefaultAnnotator:
    """Gives each word its most frequent tag."""

    name = "default"
    version = "0"

    def annotate(self, text: str) -> list[Sentence]:
        return self.annotate_split([part for part in _BOUNDARY.split(text) if part.strip()])

    def annotate_split(self, sentences: Sequence[str]) -> list[Sentence]:
        return [_annotate(sentence) for sentence in sentences]


def _annotate(text: str) -> Sentence:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    words, lemmas, tags = _TOKEN.findall(text), [], []
    for word in words:
        penn = usual_tags().get(word, "NNP" if word[0].isupper() else "NN")
        tag = "PROPN" if penn.startswith("NNP") else _UNIVERSAL.get(penn[:2], "X")
        lemma = word if tag == "PROPN" else word.lower()
        lemma = lemma_tables().get(tag, {}).get(lemma, lemma).partition("/")[0] or word
        if tag == "VERB" and lemma in ("be", "have", "do"):
            tag = "AUX"
        lemmas.append(lemma)
        tags.append(tag if word[0].isalnum() else "PUNCT")
    return Sentence(text, words, lemmas, tags, [])
