"""The one EM loop. Spark and the in-process fit each give it a function for the E-step."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scglib.grid.parameters import Hmm, Parameters, Statistics
from scglib.settings.stages import TrainSettings

MOVE_PRIOR = 0.01  # the count added to every allowed move, and to every start


@dataclass
class History:
    """One entry for each iteration, measured on the parameters that the iteration began with."""

    objective: list[float] = field(default_factory=list)  # log-likelihood plus log prior
    log_likelihood: list[float] = field(default_factory=list)
    stop_reason: str = "iterations"  # or "converged"


class Prior(NamedTuple):
    """Dirichlet priors, as counts that the M-step adds."""

    words: np.ndarray  # for each word, in every cell
    learns_start: bool

    @classmethod
    def of(cls, word_counts: np.ndarray, settings: TrainSettings) -> "Prior":
        # Equal counts make a quiet cell so unlike any text that it empties for good. Counts in
        # proportion to frequency leave the rare words unsmoothed. The square root does neither.
        shape = np.sqrt(word_counts)
        words = (settings.prior * shape / shape.mean()).astype(np.float32)
        return cls(words, settings.start == "learned")

    def log_density(self, parameters: Parameters) -> float:
        """Return the log prior, up to a constant."""
        total = self.words @ np.log(parameters.words).sum(axis=1, dtype=np.float64)
        total += MOVE_PRIOR * np.log(parameters.moves).sum()
        if self.learns_start:
            total += MOVE_PRIOR * np.log(parameters.start).sum()
        return float(total)


class Fit(NamedTuple):
    parameters: Parameters
    history: History
    cell_tokens: np.ndarray  # the expected number of tokens in each cell, at the last E-step


def fit(
    parameters: Parameters,
    word_counts: np.ndarray,
    expect: Callable[[Hmm], Statistics],
    settings: TrainSettings,
    on_iteration: Callable[[History], None],
) -> Fit:
    history, geometry = History(), parameters.geometry
    prior = Prior.of(word_counts, settings)
    for _ in range(settings.iterations):
        histograms = geometry.smooth(parameters.words)
        statistics = expect(Hmm(geometry, parameters.start, parameters.moves, np.log(histograms)))
        history.log_likelihood.append(statistics.log_likelihood)
        history.objective.append(statistics.log_likelihood + prior.log_density(parameters))
        parameters = maximize(parameters, histograms, statistics, prior)
        on_iteration(history)
        if _converged(history.objective, settings.tolerance):
            history.stop_reason = "converged"
            break
    return Fit(parameters, history, statistics.counts.sum(axis=0, dtype=np.float64))


def maximize(
    parameters: Parameters, histograms: np.ndarray, statistics: Statistics, prior: Prior
) -> Parameters:
    """Take the M-step: eq. 6 for P and eq. 8 for π, each with its prior's counts added."""
    geometry, start = parameters.geometry, parameters.start
    words = geometry.spread(statistics.counts / histograms)
    words *= parameters.words
    words += prior.words[:, None]
    words /= words.sum(axis=0, dtype=np.float64)
    if prior.learns_start:
        start = statistics.starts + MOVE_PRIOR
        start /= start.sum()
    moves = geometry.normalize_moves(statistics.moves + MOVE_PRIOR)
    return Parameters(geometry, start, moves, words)


def _converged(objective: list[float], tolerance: float) -> bool:
    """The gain must be small and shrinking: it is also small while symmetry is still breaking."""
    if not tolerance or len(objective) < 3:
        return False
    earlier, latest = np.diff(objective[-3:])
    return bool(latest <= max(earlier, 0) and latest < tolerance * abs(objective[-1]))
