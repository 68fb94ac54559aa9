"""Find which of a model's strings enough documents share."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.analysis.scorer import Scorer
from scglib.api.corpus.source import StoredSource
from scglib.grid.documents import Vocabulary
from scglib.parallel.workers import Batches
from scglib.schema import ENGLISH, sentence_columns
from scglib.store.models import TrainedModel
from scglib.store.snapshot import StoredCorpus
from scglib.structure.pruning import are_personal, holders_of
from scglib.structure.vectors import membership
from scglib.text.english.lexicon import lemma_tables
from scglib.text.features.recipe import Recipe
from scglib.text.features.wording import NAME, NUMBER, SPOKEN_BY, START, Wording
from scglib.text.languages import function_words
from scglib.util.holders import LEAST, SMALL, least_holders, least_to_stay
from scglib.util.masking import need_masks


class Shared(NamedTuple):
    """The strings that a model may keep."""

    features: set[str]  # the grid's words and the user's features, and the words of Brown classes
    strings: set[str]  # of storylines


def counted_in(corpus: StoredCorpus, model: TrainedModel) -> Shared:
    """Count in all of a corpus, whatever selection of it the model was trained on."""
    features, strings = features_of(model), strings_of(model)
    names = model.structure.names if model.structure else []
    plain = Recipe(columns=model.recipe.columns)
    vocabulary = Vocabulary(features, np.ones(len(features)))
    reader = Scorer([], vocabulary, plain, np.ones(len(features), bool), None)

    def count(batches: Batches) -> np.ndarray:
        holders = np.zeros(len(features) + len(strings), np.int64)
        for encoded in map(reader.read, batches):
            lengths = encoded.documents.lengths
            by_document = membership(np.repeat(np.arange(len(lengths)), lengths), len(lengths))
            held = by_document @ encoded.documents.counts(len(features))
            holders[: len(features)] += held.getnnz(axis=0)
            if strings:
                holders[len(features) :] += holders_of(strings, Wording.of(encoded.batch, names))
        return holders

    columns = ["id", *sentence_columns([*plain.fields, "words"]), "columns"]
    holders = np.sum(StoredSource(corpus).scan(columns).map(count, "Checking the model"), axis=0)
    limit = least_holders if model.checked is None else least_to_stay
    least, min_count = limit(corpus.manifest["documents"]), model.settings["min_count"]
    of_features = holders[: len(features)] >= min(least, min_count)
    if min_count > 1:
        of_features &= ~personal_words(features, plain)
    of_strings = (holders[len(features) :] >= least) & ~are_personal(strings)
    return Shared(set(compress(features, of_features)), set(compress(strings, of_strings)))


def vouched_for(model: TrainedModel) -> Shared:
    """Without a corpus, trust only a dictionary and what storylines counted by documents."""
    known = {NAME, NUMBER, START, *function_words(model.language), *_counted_by_storylines(model)}
    if model.language == ENGLISH:
        for table in lemma_tables().values():
            known.update(lemma for lemmas in table.values() for lemma in lemmas.split("/"))

    def is_known(string: str) -> bool:
        return all(part in known or not any(map(str.isalnum, part)) for part in string.split("\t"))

    features, strings = features_of(model), strings_of(model)
    if model.settings["min_count"] > 1:
        features = list(filter(is_known, features))
    for line in model.structure.lines.values() if model.structure else ():
        words = (word for own in (line.keywords, *line.step_words) for word in own)
        known.update([word.form.lower() for word in words if word.lemma in known])
    return Shared(set(features), set(filter(is_known, strings)))


def personal_words(features: list[str], recipe: Recipe) -> np.ndarray:
    """Tell which are addresses or long numbers. The user's own features are meant to be there."""
    return recipe.are_words(features) & need_masks(pa.array(features, pa.string()))


def features_of(model: TrainedModel) -> list[str]:
    """Return the features that came from documents. A sentiment or a class is derived."""
    terms = model.vocabulary.terms
    given = compress(terms, replace(model.recipe, columns=()).are_words(terms))
    return list(dict.fromkeys([*given, *model.recipe.classes]))


def strings_of(model: TrainedModel) -> list[str]:
    if not model.structure or not model.listing:
        return []
    steps = (step for line in model.listing.storylines for step in line.steps)
    speakers = {SPOKEN_BY + step.speaker for step in steps if step.speaker}
    return sorted(model.structure.strings() | speakers)


def _counted_by_storylines(model: TrainedModel) -> Iterable[str]:
    """In a small sample, or a small storyline, one document was enough for a term."""
    structure, listing = model.structure, model.listing
    if not structure or not listing or listing.sampled < SMALL:
        return []
    terms = [*structure.names, *structure.kinds.terms]
    for line, told in zip(structure.lines.values(), listing.storylines, strict=True):
        if round(told.share * listing.sampled) >= LEAST:
            terms += [feature for feature in line.flow.features if feature.startswith(SPOKEN_BY)]
    return compress(terms, ~are_personal(terms))
