"""The sources of a sentence's features besides its words."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.errors import InputError
from scglib.schema import STRINGS, list_in
from scglib.text.features.spelling import spelled
from scglib.util.ragged import joined, lists_of, starts_from, starts_of

# VADER's authors call a score within 0.05 of zero neutral.
SENTIMENTS = ("very negative", "negative", "neutral", "positive", "very positive")
BOUNDS = (-0.5, -0.05, 0.05, 0.5)
MOST_RATED = 2_000  # characters of a sentence; VADER takes quadratic time


class Given(NamedTuple):
    """What a source works from."""

    batch: pa.RecordBatch  # has `sentences` or else `features`, and may have `columns`
    words: pa.Array  # documents > sentences > words
    misfits: list[int] | None  # takes the rows that cannot have features; with None, they raise


class FeatureSource:
    """Adds features to each sentence. A feature is a prefix in capitals and a value."""

    fields: tuple[str, ...] = ()  # what it reads of a sentence besides lemmas, tags and phrases
    weighted = True  # whether --feature-weight repeats its features
    is_slow = False  # whether training should store its features, to use them twice

    def prefixes(self) -> list[str]:
        raise NotImplementedError

    def features(self, given: Given) -> pa.Array:
        """Return a list of features for each sentence of each document in turn."""
        raise NotImplementedError


@dataclass
class Clusters(FeatureSource):
    classes: Mapping[str, str]  # each word's Brown cluster
    weighted = False

    def prefixes(self) -> list[str]:
        return ["CLASS="]

    def features(self, given: Given) -> pa.Array:
        sentences = given.words.flatten()
        places = pc.index_in(sentences.flatten(), pa.array(self.classes, pa.string()))
        names = pa.array([f"CLASS={name}" for name in self.classes.values()], pa.string())
        found = starts_from(places.is_valid().to_numpy(zero_copy_only=False))
        return lists_of(found[starts_of(sentences)], names.take(places.drop_null()))


class Sentiment(FeatureSource):
    fields = ("text",)
    is_slow = True

    def prefixes(self) -> list[str]:
        return ["SENTIMENT="]

    def features(self, given: Given) -> pa.Array:
        if "sentences" in given.batch.schema.names:
            texts = pc.struct_field(given.batch["sentences"].flatten(), "text")
        else:
            texts = pc.binary_join(given.words.flatten(), " ")
        rate = _analyzer().polarity_scores
        scores = [rate((text or "")[:MOST_RATED].replace("’", "'")) for text in texts.to_pylist()]
        grades = np.searchsorted(BOUNDS, [score["compound"] for score in scores])
        names = pa.array([f"SENTIMENT={name}" for name in SENTIMENTS])
        return lists_of(np.arange(len(texts) + 1), names.take(grades))


@dataclass
class UserColumns(FeatureSource):
    """A cell is a JSON list with an entry for each sentence, or one value for all of them."""

    names: tuple[str, ...]

    def prefixes(self) -> list[str]:
        return [f"{name.upper()}=" for name in self.names]

    def features(self, given: Given) -> pa.Array:
        if "columns" not in given.batch.schema.names:
            return pa.array([[]] * len(given.words.flatten()), STRINGS)
        pairs = zip(self.names, self.prefixes(), strict=True)
        return joined(*(_from_column(given, name, prefix) for name, prefix in pairs))


@cache
def _analyzer() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


def _from_column(given: Given, column: str, prefix: str) -> pa.Array:
    batch, lengths = given.batch, np.diff(starts_of(given.words)).tolist()
    cells = pc.map_lookup(batch["columns"], pa.scalar(column), "first").to_pylist()
    sentences: list[list[str]] = []
    for row, (cell, length) in enumerate(zip(cells, lengths, strict=True)):
        entries = entries_of(cell, length) if length else []
        if len(entries) != length and given.misfits is not None:
            given.misfits.append(row)
            entries = [None] * length
        if len(entries) != length:
            raise InputError(
                f'The column "{column}" of the document "{batch["id"][row]}" has {len(entries)} '
                f"entries for {length} sentences. Give the document as a list of sentences, with "
                "one entry for each."
            )
        for entry in entries:
            values = map(spelled, values_of(entry))
            sentences.append([prefix + value for value in values if value])
    return pa.array(sentences, STRINGS)


def entries_of(cell: str | None, repeats: int) -> list[Any]:
    """Return the JSON list that a cell holds, or else its one value, repeated."""
    listed = list_in(cell)
    return [cell] * repeats if listed is None else listed


def values_of(entry: Any) -> list[str]:
    listed = entry.get("features") if isinstance(entry, dict) else entry
    values = listed if isinstance(listed, list) else [listed]
    named = (v if isinstance(v, str) else json.dumps(v) for v in values if v is not None)
    return [name.encode(errors="replace").decode() for name in named if name]
