"""The ways in which the vocabulary's words are written, for the page's search and its marks."""

from typing import Any

import numpy as np

from scglib.grid.documents import Vocabulary
from scglib.schema import ENGLISH
from scglib.text.english.lexicon import lemma_tables
from scglib.text.features.wording import Wording
from scglib.text.languages import function_words

MOST = 8  # forms of a word


def forms_of(vocabulary: Vocabulary, sample: Wording | None, language: str) -> dict[str, Any]:
    """`seen` has the sample's forms, the commonest first, and `forms` a dictionary's others."""
    seen = seen_in(vocabulary, sample)
    ids = {word: n for n, word in enumerate(vocabulary.terms)}
    others: dict[int, list[str]] = {}
    for tag in ("ADJ", "NOUN", "VERB") if language == ENGLISH else ():
        for form, lemmas in lemma_tables()[tag].items():
            for word in (ids[own] for own in lemmas.split("/") if own in ids and own != form):
                if form not in (*seen.get(word, ()), *others.get(word, ())):
                    others.setdefault(word, []).append(form)
    return {"seen": seen, "forms": others, "function_words": function_words(language)}


def seen_in(vocabulary: Vocabulary, sample: Wording | None) -> dict[int, list[str]]:
    """Words that are only ever written as they are listed have no entry."""
    if sample is None:
        return {}
    words = vocabulary.ids(sample.lemmas.distinct)[sample.lemmas.codes]
    forms = sample.forms.lower()
    names = forms.distinct.to_pylist()
    keys = words.astype(np.int64) * len(names) + forms.codes
    pairs, counts = np.unique(keys[words >= 0], return_counts=True)
    seen: dict[int, list[str]] = {}
    for pair in pairs[np.argsort(-counts, kind="stable")].tolist():
        seen.setdefault(pair // len(names), []).append(names[pair % len(names)])
    return {word: own[:MOST] for word, own in seen.items() if own != [vocabulary.terms[word]]}
