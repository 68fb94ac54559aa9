"""What a grid learns, and the statistics that it learns from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scglib.grid.geometry import Geometry


class Mixing(NamedTuple):
    """The unigram side of the mixture (section 3.2), as its E-step reads it."""

    proportions: np.ndarray  # β, (vocabulary,)
    log_unigram: np.ndarray  # log μ, tempered as log h is


class Anchor(NamedTuple):
    """What ties layers to position in training.

    A sentence's log probability in a layer is lowered by `strength` times the square of the
    distance between the layer's centre and the sentence's, each from 0 to 1.
    """

    strength: float = 0.0
    layers: int = 1

    def penalties(self, length: int) -> np.ndarray:
        """Return what each sentence of a document loses in each layer."""
        places, centres = ((np.arange(count) + 0.5) / count for count in (length, self.layers))
        return self.strength * (places[:, None] - centres) ** 2


class Hmm(NamedTuple):
    """A grid as inference reads it."""

    geometry: Geometry
    start: np.ndarray  # (cells,)
    moves: np.ndarray  # one for each of geometry.moves: P, times the chance of not ending
    end: np.ndarray  # (cells,); all ones where the grid has no end model
    log_histograms: np.ndarray  # log h, (vocabulary, cells)
    mixing: Mixing | None = None  # only in the training of a mixture
    anchor: Anchor = Anchor()  # only in training


@dataclass(frozen=True)
class Parameters:
    geometry: Geometry
    start: np.ndarray  # (cells,)
    moves: np.ndarray  # P, one for each of geometry.moves
    words: np.ndarray  # π, (vocabulary, cells), float32
    unigram: np.ndarray  # μ, (vocabulary,): the corpus's frequencies, which are not learned
    end: np.ndarray | None = None  # the chance that a sentence in each cell is the last
    proportions: np.ndarray | None = None  # β, in a mixture
    smoothing: float = 0.0  # the share of μ in h
    temper: float = 1.0  # the power of h in training and in scores
    sharing: float = 0.0  # the share of h that a cell has in common with its column and its layer
    scores_end: bool = True  # if not, `end` guides only training and alignment

    def learned(self) -> dict[str, np.ndarray]:
        """Return the arrays that EM changes, by the names of their fields."""
        names = ("start", "moves", "words", "end", "proportions")
        return {name: array for name in names if (array := getattr(self, name)) is not None}

    def histograms(self, dtype: type = np.float64) -> np.ndarray:
        """Return h as (vocabulary, cells). In float64, it is normalised to that precision."""
        exact = dtype is np.float64
        table = self.words / self.words.sum(axis=0, dtype=dtype) if exact else self.words
        table = self.geometry.share(self.geometry.smooth(table), self.sharing)
        if self.smoothing:
            table *= 1 - self.smoothing
            table += (self.smoothing * self.unigram[:, None]).astype(dtype)
        return table

    def emissions(self, normalised: bool = True) -> np.ndarray:
        """Return each word's probability in each cell, in new text: h, or β h + (1 - β) μ.

        The paper's mixture does not sum to 1 over the words, since β differs between them.
        """
        table = self.histograms()
        if self.proportions is not None:
            table *= self.proportions[:, None]
            table += ((1 - self.proportions) * self.unigram)[:, None]
            if normalised:
                table /= table.sum(axis=0)
        return table

    def hmm(self) -> Hmm:
        """Return the grid as a true distribution over documents."""
        return self._with(np.log(self.emissions()), self.scores_end)

    def scorer(self) -> Hmm:
        """Return the grid as documents are compared by it: tempered, and not normalised."""
        return self._with(self.temper * np.log(self.emissions(normalised=False)), self.scores_end)

    def aligner(self, scorer: Hmm) -> Hmm:
        """Return the grid as paths are found in it: the `scorer`, with any end model."""
        return self._with(scorer.log_histograms)

    def trainer(self, histograms: np.ndarray, anchor: float = 0.0) -> Hmm:
        """Return the grid for the E-step, given its h."""
        table = np.log(histograms)
        if self.temper != 1:
            table *= self.temper
        hmm = self._with(table)._replace(anchor=Anchor(anchor, self.geometry.layers))
        if self.proportions is None:
            return hmm
        return hmm._replace(mixing=Mixing(self.proportions, self.temper * np.log(self.unigram)))

    @property
    def scores_by_likelihood(self) -> bool:
        """Whether `scorer` and `hmm` are the same."""
        return self.temper == 1 and self.proportions is None

    def _with(self, table: np.ndarray, with_end: bool = True) -> Hmm:
        moves, end = self.moves, np.ones(self.geometry.cells)
        if self.end is not None and with_end:
            moves, end = moves * (1 - self.end)[self.geometry.moves[0]], self.end
        return Hmm(self.geometry, self.start, moves, end, table)


@dataclass
class Statistics:
    """Expected counts under the posterior. Those of disjoint sets of documents add."""

    counts: np.ndarray  # (vocabulary, cells), float32
    starts: np.ndarray  # (cells,)
    ends: np.ndarray  # (cells,)
    moves: np.ndarray  # one for each of geometry.moves
    claims: np.ndarray  # (2, vocabulary), in a mixture: Σ q(α), and the documents with the word
    log_likelihood: float = 0.0  # as tempered; in a mixture, its lower bound

    @classmethod
    def zeros(cls, hmm: Hmm) -> "Statistics":
        counts = np.zeros(hmm.log_histograms.shape, np.float32)
        starts, ends, moves = map(np.zeros_like, (hmm.start, hmm.end, hmm.moves))
        return cls(counts, starts, ends, moves, np.zeros((2, len(counts))))

    def scale(self, factor: float) -> None:
        self.blended(factor, None, 0)
        self.log_likelihood *= factor

    def blended(self, weight: float, other: "Statistics | None", its: float) -> "Statistics":
        """Become a weighted sum of these counts and others."""
        for name in ("counts", "starts", "ends", "moves"):
            own = getattr(self, name)
            if weight != 1:
                own *= weight
            if other and its:
                own += its * getattr(other, name)
        return self

    def without_words(self) -> "Statistics":
        return replace(self, counts=np.empty(0, np.float32), claims=np.empty(0))
