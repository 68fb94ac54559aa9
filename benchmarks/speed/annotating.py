"""The default annotator, beside spaCy's small model with only its tagger and lemmatizer."""

import os
from collections import Counter
from collections.abc import Iterator

import spacy

from benchmarks.speed.tools import Figures, biographies, require, timed
from scglib.parallel.corpus.records import BATCH_CHARACTERS, BATCH_ROWS
from scglib.text.annotators.registry import load_annotator
from scglib.util.batching import in_groups
from tools.treebank import f1

SAMPLE = 250  # the biographies, spread evenly over all of them, that spaCy is timed on
BATCHES = (1, 16, 64, 256)
AUXILIARIES = ("be", "have", "do")  # without its parser, spaCy cannot tell these from main verbs


def measure() -> Figures:
    short, long = biographies("short"), biographies("long")
    texts = short + long
    sample = texts[:: len(texts) // SAMPLE]
    nlp = spacy.load(
        os.environ.get("SCG_SPACY_MODEL", "en_core_web_sm"), exclude=["parser", "senter", "ner"]
    )
    annotator = load_annotator("default")
    annotator.annotate("She sang.")
    list(nlp.pipe(texts[:50]))
    # From empty caches, which the first few million tokens are slowed by filling.
    first, rest = (
        timed(lambda own=own: sum(map(len, map(annotator.annotate_many, _batches(own)))))[0]
        for own in (short, long)
    )
    sizes = {
        size: timed(lambda size=size: list(nlp.pipe(sample, batch_size=size))) for size in BATCHES
    }
    theirs, documents = min(sizes.values(), key=lambda found: found[0])

    own = Counter(
        (number, lemma.lower())
        for number, text in enumerate(sample)
        for sentence in annotator.annotate(text)
        for lemma, tag in zip(sentence.lemmas, sentence.tags, strict=True)
        if tag == "VERB" and lemma not in AUXILIARIES
    )
    other = Counter(
        (number, token.lemma_.lower())
        for number, document in enumerate(documents)
        for token in document
        if token.pos_ == "VERB" and token.lemma_ not in AUXILIARIES
    )
    require((agreement := f1(own, other)) > 0.9, "the verbs' lemmas")
    # Both are counted in spaCy's tokens.
    tokens = sum(map(len, documents))
    rate = tokens / sum(map(len, sample))
    return {
        "ours": rate * sum(map(len, texts)) / (first + rest),
        "at_first": rate * sum(map(len, short)) / first,
        "spacy": tokens / theirs,
        "agreement": agreement,
    }


def _batches(texts: list[str]) -> Iterator[list[str]]:
    return in_groups(texts, BATCH_ROWS, len, BATCH_CHARACTERS)
