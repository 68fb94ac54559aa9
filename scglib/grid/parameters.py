"""What a grid learns, and the statistics that it learns from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scglib.grid.geometry import Geometry


class Hmm(NamedTuple):
    """A grid as inference reads it."""

    geometry: Geometry
    start: np.ndarray  # (cells,)
    moves: np.ndarray  # P, one for each of geometry.moves
    log_histograms: np.ndarray  # log h, (vocabulary, cells)


@dataclass(frozen=True)
class Parameters:
    geometry: Geometry
    start: np.ndarray  # (cells,)
    moves: np.ndarray  # P, one for each of geometry.moves
    words: np.ndarray  # π, (vocabulary, cells), float32

    def histograms(self) -> np.ndarray:
        """Return h as (vocabulary, cells), normalised in float64."""
        return self.geometry.smooth(self.words / self.words.sum(axis=0, dtype=np.float64))

    def hmm(self) -> Hmm:
        """Return the grid in float64, for scoring."""
        return Hmm(self.geometry, self.start, self.moves, np.log(self.histograms()))


@dataclass
class Statistics:
    """Expected counts under the posterior. Those of disjoint sets of documents add."""

    counts: np.ndarray  # (vocabulary, cells), float32
    starts: np.ndarray  # (cells,)
    moves: np.ndarray  # one for each of geometry.moves
    log_likelihood: float = 0.0

    @classmethod
    def zeros(cls, hmm: Hmm) -> "Statistics":
        counts = np.zeros(hmm.log_histograms.shape, np.float32)
        return cls(counts, np.zeros_like(hmm.start), np.zeros_like(hmm.moves))

    def to_arrays(self) -> list[np.ndarray]:
        """Pack for `sum_of`, without the rows of the words that were not seen."""
        words = np.flatnonzero(self.counts.any(axis=1))
        return [words, self.counts[words], self.starts, self.moves, np.array([self.log_likelihood])]

    @classmethod
    def sum_of(cls, hmm: Hmm, parts: Iterable[list[np.ndarray]]) -> "Statistics":
        """Add packed statistics, in order."""
        total = cls.zeros(hmm)
        for words, counts, starts, moves, log_likelihood in parts:
            total.counts[words] += counts
            total.starts += starts
            total.moves += moves
            total.log_likelihood += log_likelihood.item()
        return total
