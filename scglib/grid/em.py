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


class Fit(NamedTuple):
    parameters: Parameters
    history: History
    cell_tokens: np.ndarray  # the expected number of tokens in each cell, at the last E-step


def fit(
    parameters: Parameters,
    expect: Callable[[Hmm], Statistics],
    settings: TrainSettings,
    on_iteration: Callable[[History], None],
) -> Fit:
    history, geometry = History(), parameters.geometry
    for _ in range(settings.iterations):
        histograms = geometry.smooth(parameters.words)
        statistics = expect(Hmm(geometry, parameters.start, parameters.moves, np.log(histograms)))
        history.log_likelihood.append(statistics.log_likelihood)
        history.objective.append(statistics.log_likelihood + log_prior(parameters, settings))
        parameters = maximize(parameters, histograms, statistics, settings)
        on_iteration(history)
        if _converged(history.objective, settings.tolerance):
            history.stop_reason = "converged"
            break
    return Fit(parameters, history, statistics.counts.sum(axis=0, dtype=np.float64))


def log_prior(parameters: Parameters, settings: TrainSettings) -> float:
    """Return the log density, up to a constant, of the Dirichlet priors that `maximize` uses."""
    total = settings.prior * np.log(parameters.words).sum(dtype=np.float64)
    total += MOVE_PRIOR * np.log(parameters.moves).sum()
    if settings.start == "learned":
        total += MOVE_PRIOR * np.log(parameters.start).sum()
    return float(total)


def maximize(
    parameters: Parameters, histograms: np.ndarray, statistics: Statistics, settings: TrainSettings
) -> Parameters:
    """Take the M-step: eq. 6 for P and eq. 8 for π, each with its prior's counts added."""
    geometry, start = parameters.geometry, parameters.start
    words = geometry.spread(statistics.counts / histograms)
    words *= parameters.words
    words += settings.prior
    words /= words.sum(axis=0, dtype=np.float64)
    if settings.start == "learned":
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
