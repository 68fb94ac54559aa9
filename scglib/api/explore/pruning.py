"""Take strings out of a trained model. Its cells, storylines and steps keep their ids."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from scglib.api.explore.shared import Shared, features_of, strings_of
from scglib.grid.documents import Vocabulary
from scglib.grid.em import Fit
from scglib.store.models import TrainedModel
from scglib.structure.line import Line
from scglib.structure.listing import Keyword, Listing, Storyline
from scglib.text.features.sources import Clusters
from scglib.text.features.wording import SPOKEN_BY
from scglib.util.masking import masked


def pruned(model: TrainedModel, shared: Shared) -> TrainedModel | None:
    """Return the model with only what is shared: itself if that is all, and None if no word is."""
    gone = set(features_of(model)) - shared.features
    if not gone and shared.strings.issuperset(strings_of(model)):
        return model
    classes, heads = _classes_without(model.recipe.classes, gone)
    (prefix,) = Clusters(classes).prefixes()
    renamed = {prefix + old: new and prefix + new for old, new in heads.items()}
    terms = [None if term in gone else renamed.get(term, term) for term in model.vocabulary.terms]
    rows = np.flatnonzero([term is not None for term in terms])
    vocabulary = Vocabulary([t for t in terms if t is not None], model.vocabulary.counts[rows])
    if not model.recipe.are_words(vocabulary.terms).any():
        return None
    structure, listing = model.structure and model.structure.keeping(shared.strings), None
    if structure and model.structure and model.listing:
        lines = model.structure.lines.values(), structure.lines.values()
        each = zip(model.listing.storylines, *lines, strict=True)
        told = [_retold(*versions, gone, shared) for versions in each]
        listing = Listing(told, model.listing.sampled).named(structure)
    return replace(
        model,
        fits=tuple(_with_words(fit, rows, vocabulary) for fit in model.fits),
        vocabulary=vocabulary,
        recipe=replace(model.recipe, classes=classes),
        structure=structure,
        listing=listing,
        stored=None,
    )


def _classes_without(
    classes: Mapping[str, str], gone: set[str]
) -> tuple[dict[str, str], dict[str, str | None]]:
    """Return each word's class, and each class's new name: its commonest word that is left."""
    heads: dict[str, str | None] = {
        head: None if head in gone else head for head in classes.values()
    }
    left = {}
    for word, head in classes.items():  # the commonest come first
        if word not in gone:
            heads[head] = left[word] = heads[head] or word
    return left, heads


def _with_words(fit: Fit, rows: np.ndarray, vocabulary: Vocabulary) -> Fit:
    """In each cell, the words that are left share what the others had."""
    parameters = fit.parameters
    if len(rows) == len(parameters.words):
        return fit
    words = parameters.words[rows]
    words /= words.sum(axis=0, dtype=np.float64)
    proportions = None if parameters.proportions is None else parameters.proportions[rows]
    return fit._replace(
        parameters=replace(
            parameters, words=words, unigram=vocabulary.frequencies, proportions=proportions
        ),
        by_layer=None if fit.by_layer is None else fit.by_layer[rows],
    )


def _retold(told: Storyline, before: Line, line: Line, gone: set[str], shared: Shared) -> Storyline:
    """Describe a storyline by its new labels. Its shares stay those of training."""
    pairs = zip(before.keywords, told.keywords, strict=True)
    shares = {word.lemma: keyword.share for word, keyword in pairs}
    keywords = [Keyword(word.form, shares[word.lemma]) for word in line.keywords]
    steps = []
    for step in told.steps:
        who, label = step.speaker, line.step_labels[step.step]
        is_shared = who and SPOKEN_BY + who in shared.strings and masked(who) == who
        steps.append(step._replace(label=label, speaker=who if is_shared else None))
    words = [[word for word in place if word not in gone] for place in told.words]
    return told._replace(label=line.label, words=words, keywords=keywords, steps=steps)
