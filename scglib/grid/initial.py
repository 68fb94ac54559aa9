"""Where EM starts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from scglib.grid.documents import Documents
from scglib.grid.geometry import Geometry
from scglib.grid.parameters import Parameters
from scglib.settings.train import TrainSettings

# From a random start, the layers must learn their part of the documents before the noise sets
# them apart in some other way. With weak noise they do so whatever the seed.
NOISE = {"position": 1.0, "random": 0.1}
MOST_SHARING, INFORMATION = 0.9, (0.012, 0.2)  # nats a token, for the most and for none
COMMON = 10  # how often a word must be seen for its positions to count


@dataclass
class Survey:
    """What one pass over the documents tells. Surveys of disjoint documents add."""

    documents: int
    sentences: int
    single: int  # the documents that have one sentence
    by_position: np.ndarray  # (vocabulary, layers): counts in the z-th part of each document

    @property
    def tokens(self) -> int:
        return int(self.by_position.sum())

    @property
    def information(self) -> float:
        """The nats that a token tells of its part of its document, less what chance would give."""
        counts = self.by_position[self.by_position.sum(axis=1) >= COMMON]
        if not counts.size:
            return 0.0
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        seen = counts > 0
        nats = counts[seen] @ np.log(counts[seen] / expected[seen])
        return float(nats - (len(counts) - 1) * (counts.shape[1] - 1) / 2) / self.tokens

    @classmethod
    def of(cls, batches: Iterable[Documents], words: int, layers: int) -> "Survey":
        total = cls(0, 0, 0, np.zeros((words, layers), np.int64))
        for batch in batches:
            lengths = batch.lengths
            place = np.arange(lengths.sum()) - np.repeat(batch.document_starts[:-1], lengths)
            layer = ((place + 0.5) * layers / np.repeat(lengths, lengths)).astype(np.int64)
            layer = np.repeat(layer, np.diff(batch.sentence_starts))
            slots = batch.tokens.astype(np.int64) * layers + layer
            counts = np.bincount(slots, minlength=words * layers).reshape(words, layers)
            total += cls(len(lengths), int(lengths.sum()), int((lengths == 1).sum()), counts)
        return total

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(
            self.documents + other.documents,
            self.sentences + other.sentences,
            self.single + other.single,
            self.by_position + other.by_position,
        )


def initial_parameters(
    geometry: Geometry, survey: Survey, unigram: np.ndarray, settings: TrainSettings, seed: int
) -> Parameters:
    _, _, z = geometry.coordinates
    overall = unigram[:, None] * survey.tokens / geometry.layers
    base = survey.by_position + 0.1 * overall if settings.init == "position" else overall
    base = np.broadcast_to(base, survey.by_position.shape).astype(np.float32)[:, z]
    noise = np.random.default_rng(seed).random(base.shape, np.float32)
    words = base * (1 + NOISE[settings.init] * noise)
    words /= words.sum(axis=0, dtype=np.float64)
    start = np.full(geometry.cells, 1 / geometry.cells)
    end = np.full(geometry.cells, survey.documents / (survey.sentences + survey.documents))
    return Parameters(
        geometry,
        start,
        _paced_moves(geometry, survey),
        words,
        unigram,
        None if settings.end == "none" else end,
        np.full(len(unigram), 0.5) if settings.mixture else None,
        settings.smoothing,
        settings.temper,
        _sharing(survey) if settings.sharing is None else settings.sharing,
        settings.end != "paths",
    )


def continued(
    fresh: Parameters, earlier: Parameters, places: np.ndarray, settings: TrainSettings
) -> Parameters:
    """Start from an earlier grid, in which each word had the id in `places`, or -1.

    A new word starts at its frequency in every cell, so the words that are known decide where
    sentences go, and each cell keeps its meaning.
    """
    known = places >= 0
    words = earlier.words[places] * known[:, None]
    words *= fresh.unigram[known].sum() / words.sum(axis=0, dtype=np.float64)
    words[~known] = fresh.unigram[~known, None]
    end, proportions = fresh.end, fresh.proportions
    if end is not None and earlier.end is not None:
        end = earlier.end
    if proportions is not None and earlier.proportions is not None:
        proportions = np.where(known, earlier.proportions[places], proportions)
    start = earlier.start if settings.start == "learned" else fresh.start
    if settings.sharing is None:
        fresh = replace(fresh, sharing=earlier.sharing)
    return replace(
        fresh, start=start, moves=earlier.moves, words=words, end=end, proportions=proportions
    )


def _sharing(survey: Survey) -> float:
    """Where words say little of position, topics would take the layers, and sharing stops them.

    Where they say much, it would only blur the layers.
    """
    nats = np.log(max(survey.information, 1e-9))
    return round(float(np.interp(nats, np.log(INFORMATION), (MOST_SHARING, 0))), 2)


def _paced_moves(geometry: Geometry, survey: Survey) -> np.ndarray:
    """Return moves at which a document of the mean length about crosses the grid.

    Equal moves would rush all but a document's first sentences into the last layer.
    """
    source, target = geometry.moves
    z = geometry.coordinates[2]
    advance = z[target] - z[source]
    pace = np.clip(geometry.layers * survey.documents / survey.sentences, 1e-3, 0.8)
    within = (1 - pace) / np.bincount(source, advance == 0)[source]
    return geometry.normalize_moves(np.choose(advance, [within, 0.8 * pace, 0.2 * pace]))
