"""Turn the words or the documents that a user gives into what a model goes by."""

from collections import Counter
from collections.abc import Sequence
from operator import or_

import numpy as np
import pyarrow as pa

from scglib.api.corpus.source import Source, StoredSource
from scglib.api.explore.sample import Sample
from scglib.errors import InputError
from scglib.parallel.workers import fold
from scglib.readers.records.build import shorten
from scglib.sketch.hashing import hashes_of
from scglib.structure.labels import shares_of
from scglib.text.features.wording import are_telling

IN_COMMON = 4  # words, that are taken from the examples of a step
LEAST_LIFT = 1.5  # of such a word in the examples, against the storyline's documents


def lemmas_of(words: Sequence[str], sample: Sample) -> list[str]:
    """Return the lemma that each word most often has in the sample, or else the word itself."""
    wording, forms, lemmas = sample.wording, sample.wording.forms.lower(), []
    for word in " ".join(words).lower().replace(",", " ").split():
        counts = Counter(wording.lemmas.values_at(np.flatnonzero(forms.among([word]))))
        lemmas.append(max(counts, key=counts.__getitem__, default=word))
    found = pa.array(list(dict.fromkeys(lemmas)), pa.string())
    telling = found.filter(pa.array(are_telling(found, wording.language)))
    if not len(telling):
        raise InputError("--words needs a word that says something, such as a noun or a verb.")
    return telling.to_pylist()


def hashes_for(ids: Sequence[str], source: Source) -> np.ndarray:
    """Return the hashes of some ids, which must all be of documents."""
    wanted = set(ids)
    found: set[str] = fold(source.rows(()), lambda batch: wanted & {*batch["id"].to_pylist()}, or_)
    if missing := [own for own in ids if own not in found]:
        is_selected = isinstance(source, StoredSource) and not source.is_whole
        where = "The model's selection of the corpus" if is_selected else "The corpus"
        raise InputError(f'{where} has no document "{shorten(missing[0])}". Check --like.')
    return hashes_of(pa.array(ids), 0)


def words_in_common(examples: np.ndarray, storyline: int, sample: Sample) -> list[str]:
    """Return the lemmas that most of some examples have, and few others of a storyline."""
    sample = sample.extended(examples)
    batch, members = sample.encoded.batch, sample.members[storyline].wording
    own = sample.wording.take(np.flatnonzero(np.isin(hashes_of(batch["id"], 0), examples)))
    terms = own.terms.distinct.filter(pa.array(are_telling(own.terms.distinct, own.language)))
    inside, overall = (shares_of(of.terms, of.document_edges, terms) for of in (own, members))
    lifts = inside / np.maximum(overall, 1e-9)
    is_fit = (inside > 0.5) & (lifts >= LEAST_LIFT) & (overall * members.documents > own.documents)
    best = np.argsort(-(is_fit * inside * np.log(lifts)), kind="stable")[
        : min(is_fit.sum(), IN_COMMON)
    ]
    if not len(best):
        raise InputError(
            f"Those documents share no word that marks a part of storyline {storyline}. "
            "Give more of them, or --words."
        )
    return terms.take(best).to_pylist()
