"""The ways in which the vocabulary's words are written, for the page's search and its marks."""

from typing import Any

import numpy as np

from scglib.grid.documents import Vocabulary
from scglib.schema import ENGLISH
from scglib.store.models import TrainedModel
from scglib.text.english.lexicon import lemma_tables
from scglib.text.features.wording import Wording
from scglib.text.languages import function_words
from scglib.util.holders import least_holders
from scglib.util.masking import need_masks

MOST = 8  # forms of a word


def forms_of(model: TrainedModel, sample: Wording | None, quoting: bool) -> dict[str, Any]:
    """`seen` has the sample's forms, the commonest first, and `forms` a dictionary's others."""
    vocabulary, language, seen = model.vocabulary, model.language, {}
    if sample:
        seen = seen_in(vocabulary, sample, 1 if quoting else least_holders(sample.documents))
    ids = {word: n for n, word in enumerate(vocabulary.terms)}
    others: dict[int, list[str]] = {}
    for tag in ("ADJ", "NOUN", "VERB") if language == ENGLISH else ():
        for form, lemmas in lemma_tables()[tag].items():
            for word in (ids[own] for own in lemmas.split("/") if own in ids and own != form):
                if form not in (*seen.get(word, ()), *others.get(word, ())):
                    others.setdefault(word, []).append(form)
    return {"seen": seen, "forms": others, "function_words": function_words(language)}


def seen_in(vocabulary: Vocabulary, sample: Wording, least: int) -> dict[int, list[str]]:
    """Take the forms that `least` documents hold. A word written only as listed has no entry."""
    words = vocabulary.ids(sample.lemmas.distinct)[sample.lemmas.codes]
    forms = sample.forms.lower()
    names = forms.distinct.to_pylist()
    holders = forms.tally(sample.document_edges)[0].getnnz(axis=0)
    shown = (holders >= least) & ~need_masks(forms.distinct)
    keys = words.astype(np.int64) * len(names) + forms.codes
    pairs, counts = np.unique(keys[(words >= 0) & shown[forms.codes]], return_counts=True)
    seen: dict[int, list[str]] = {}
    for pair in pairs[np.argsort(-counts, kind="stable")].tolist():
        seen.setdefault(pair // len(names), []).append(names[pair % len(names)])
    return {word: own[:MOST] for word, own in seen.items() if own != [vocabulary.terms[word]]}
