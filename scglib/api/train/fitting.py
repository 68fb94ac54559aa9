"""The steps of training, wherever the documents are: classes, vocabulary, and EM for each seed."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from scglib.api.explore.shared import personal_words
from scglib.api.train.grids import Grids
from scglib.api.train.memory_check import check_size
from scglib.api.train.stop_list import name_unmatched
from scglib.errors import InputError, ScgWarning
from scglib.grid import em
from scglib.grid.documents import FEATURES, Documents, Vocabulary, by_document, lots_of
from scglib.grid.engine import Engine
from scglib.grid.geometry import Geometry
from scglib.grid.initial import MOST_SHARING
from scglib.schema import ENGLISH, Order
from scglib.settings.train import BUILT_IN_LISTS, OF_ONE_RUN, TrainSettings, show_size
from scglib.store.checkpoints import Checkpoints
from scglib.store.models import TrainedModel
from scglib.text.features.recipe import Recipe
from scglib.text.features.sources import UserColumns
from scglib.util.holders import least_for_vocabulary

logger = logging.getLogger(__name__)

MOST_PAIRS = 2_000_000  # of adjacent words, that Brown clusters are made from
SHALLOW, ENOUGH = 0.7, 30  # a depth below which layers are not position, and documents to show it
MOST_RESERVED, LEAST_TO_RESERVE = 0.1, 50  # a share of the documents, and a number of them
KEPT = pa.schema({"features": FEATURES, "held": pa.bool_()})

# From a batch to its features and, if asked, which of its rows are held out.
Reader = Callable[[pa.RecordBatch, bool], tuple[pa.Array, np.ndarray]]
Features = Callable[[pa.RecordBatch], pa.Array]


class Collection(NamedTuple):
    documents: int
    is_text: bool  # or else lists of features, which are taken as they are


def fit(
    engine: Engine,
    settings: TrainSettings,
    recipe: Recipe,
    earlier: TrainedModel | None = None,
    checkpoints: Checkpoints | None = None,
    language: str = ENGLISH,
    is_text: bool = True,
) -> TrainedModel:
    """Train, from `earlier` if it is given. The caller fills in the inputs and the annotator."""
    geometry, given = _geometry(settings), Collection(engine.size(), is_text)
    if settings.clusters:
        kept = earlier.recipe.classes if earlier else None  # new ones would mean other things
        recipe = replace(recipe, classes=kept or _classes(engine, settings, given))
    logger.info("Counting words")
    if settings.stop_words not in BUILT_IN_LISTS:
        name_unmatched(engine, settings.stop_words, language)
    reserved = 0.0 if settings.holdout else _reserved_share(given.documents, settings.reserve)
    read = _reader(engine, recipe, settings.holdout, reserved)
    vocabulary = _vocabulary(engine, lambda batch: read(batch, False)[0], recipe, settings, given)
    _check_columns(settings.features, vocabulary)
    check_size(settings, len(vocabulary.terms), engine.task_memory())

    def encoder(batch: pa.RecordBatch, holding: bool = True) -> tuple[Documents, np.ndarray]:
        features, held = read(batch, holding)
        return vocabulary.encode(features)[0], held & holding

    words, tokens = len(vocabulary.terms), int(vocabulary.counts.sum())
    survey = engine.encode(encoder, words, geometry.layers, tokens)
    if reserved and survey.tokens < tokens / 2:  # the copies of one text are reserved together
        everything = engine.encode(partial(encoder, holding=False), words, geometry.layers, tokens)
        survey, reserved = everything, 0.0
    if settings.holdout and survey.tokens in (0, tokens):
        raise InputError(
            f"--holdout {settings.holdout:g} takes {'none' if survey.tokens else 'all'} of the "
            "text. Add documents, or choose another share."
        )
    if (settings.batches or 1) > (most := max(1, survey.documents // engine.partitions)):
        raise InputError(
            f"Some of --batches {settings.batches} would be empty. Give at most {most}."
        )
    places = _places(earlier, vocabulary) if earlier else np.empty(0)
    logger.info(
        f"Training {show_size(geometry.shape)} cells on {survey.documents:,} documents, "
        f"{survey.tokens:,} tokens and {words:,} words"
    )

    grids = Grids(engine, survey, vocabulary, earlier, places, checkpoints)
    fits, order, held = grids.fit(settings, first_slot=0)
    if settings.sharing is None and settings.anchor and not earlier and _is_shallow(fits[0], order):
        logger.info("The layers follow topics, so training again with more --sharing")
        del fits
        fits, order, held = grids.fit(replace(settings, sharing=MOST_SHARING), settings.ensemble)
    sizes = survey.documents, survey.sentences
    if reserved and held:  # they gave the vocabulary, and give the storylines, as the others do
        sizes = survey.documents + held.documents, survey.sentences + held.sentences
    return TrainedModel(fits, vocabulary, recipe, *sizes, recorded(settings), {}, None, order)


def _is_shallow(fit: em.Fit, order: Order | None) -> bool:
    parameters, depth = (
        fit.parameters,
        order["depth"] if order and order["documents"] >= ENOUGH else None,
    )
    deep = parameters.geometry.layers > 2 and parameters.end is not None  # or depth is low anyway
    return (
        deep and depth is not None and depth < SHALLOW and parameters.sharing < MOST_SHARING - 0.1
    )


def recorded(settings: TrainSettings) -> dict[str, Any]:
    """Return the settings that a model stores. The others are of one run, and not inherited."""
    return {k: v for k, v in settings.to_dict().items() if k not in OF_ONE_RUN}


def held_out(batch: pa.RecordBatch, share: float) -> np.ndarray:
    return lots_of(Recipe().words_in(batch)) < share if share else np.zeros(len(batch), bool)


def _reserved_share(total: int, wanted: int) -> float:
    return min(wanted / total, MOST_RESERVED) if total >= LEAST_TO_RESERVE else 0.0


def _reader(engine: Engine, recipe: Recipe, holdout: float, reserved: float) -> Reader:
    def read(batch: pa.RecordBatch, choosing: bool) -> tuple[pa.Array, np.ndarray]:
        features = recipe.features(batch)
        if choosing and reserved:
            return features, lots_of(features) < reserved
        return features, held_out(batch, holdout if choosing else 0)

    if not any(source.is_slow for source in recipe.sources):
        return read
    engine.keep(lambda batch: list(read(batch, True)), KEPT)
    return lambda batch, _: (batch["features"].cast(FEATURES), np.array(batch["held"]))


def _geometry(settings: TrainSettings) -> Geometry:
    geometry = Geometry(settings.grid, settings.window_size)
    if any(1 < size == span for size, span in zip(geometry.window, geometry.shape, strict=False)):
        message = (
            f"The window {show_size(geometry.window)} spans the {show_size(geometry.shape[:2])} "
            "layers, so the cells along that axis will all hold the same words. Choose a smaller "
            "window."
        )
        warnings.warn(message, ScgWarning, stacklevel=4)
    return geometry


def _vocabulary(
    engine: Engine, features: Features, recipe: Recipe, settings: TrainSettings, given: Collection
) -> Vocabulary:
    """Take the words that enough documents hold, but no address or long number of a text."""
    least = least_for_vocabulary(settings.min_count, given.documents)

    def terms(batch: pa.RecordBatch) -> pa.Array:
        return by_document(features(batch))

    counted = engine.count(terms, pa.string(), least, settings.max_vocabulary)
    wanted = counted["count"].to_numpy() >= settings.min_count
    if given.is_text and settings.min_count > 1:
        wanted &= ~personal_words(counted["term"].to_pylist(), recipe)
    if not wanted.any():
        often = f" and counted {settings.min_count} times" if least < settings.min_count else ""
        raise InputError(
            f"The vocabulary is empty: no word is in {least} or more documents{often}. "
            "Add documents, or lower --min-count."
        )
    return Vocabulary.of(counted.filter(pa.array(wanted)))


def _classes(engine: Engine, settings: TrainSettings, given: Collection) -> dict[str, str]:
    """Name each word's class by its commonest word. No stop list applies: "the" marks a noun."""
    from scglib.grid.clusters import brown_clusters  # loads the compiler

    words = _vocabulary(engine, Recipe().words_in, Recipe(), settings, given)
    logger.info(f"Finding {settings.cluster_count:,} Brown clusters of {len(words.terms):,} words")

    def adjacent(batch: pa.RecordBatch) -> pa.Array:
        return words.pairs(Recipe().words_in(batch))

    pairs = engine.count(adjacent, pa.int64(), 1, MOST_PAIRS)
    first, second = np.divmod(pairs["term"].to_numpy(), len(words.terms))
    counts = pairs["count"].to_numpy()
    heads = brown_clusters(words.counts, first, second, counts, settings.cluster_count)
    return {term: words.terms[head] for term, head in zip(words.terms, heads, strict=True)}


def _check_columns(columns: tuple[str, ...], vocabulary: Vocabulary) -> None:
    for column, prefix in zip(columns, UserColumns(columns).prefixes(), strict=True):
        if not any(term.startswith(prefix) for term in vocabulary.terms):
            raise InputError(
                f'The column "{column}" gives no feature that enough documents share. '
                "Check its name in --features, or lower --min-count."
            )


def _places(earlier: TrainedModel, vocabulary: Vocabulary) -> np.ndarray:
    known = Vocabulary(
        earlier.recipe.respelled(earlier.vocabulary.terms), earlier.vocabulary.counts
    )
    places = known.ids(pa.array(vocabulary.terms))
    if (places < 0).all():
        raise InputError("The model of --warm-start knows no word of these documents.")
    return places
