"""The one EM loop. Each engine gives it a function for the E-step."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from scglib.grid.geometry import blocks_of, cell_sums
from scglib.grid.parameters import Hmm, Parameters, Statistics
from scglib.grid.sampling import Schedule
from scglib.settings.train import TrainSettings

Expect = Callable[..., Statistics]  # of an Hmm, and perhaps of a part of the documents
FORGETTING = 0.6  # in stepwise EM, step t has the weight (t + 1) ** -FORGETTING
MIXING_PRIOR = 0.01  # the documents added to each side of a word's β


@dataclass
class History:
    """How training went. Each list has an entry for each iteration.

    Attributes:
        objective: The log-likelihood plus the log prior, as the iteration began.
        log_likelihood: That alone, as training anchors and tempers it. For a mixture it is a lower
            bound. On a large corpus both are estimates from a sample, and may fall.
        held_out: The true log-likelihood of the held-out documents, after the iteration.
        stop_reason: "iterations", "converged" or "held_out".
    """

    objective: list[float] = field(default_factory=list)
    log_likelihood: list[float] = field(default_factory=list)
    held_out: list[float] = field(default_factory=list)
    stop_reason: str = "iterations"


class Prior(NamedTuple):
    """Dirichlet priors, as counts that the M-step adds."""

    words: np.ndarray  # for each word, in every cell
    moves: float  # for each allowed move, start and end
    learns_start: bool

    @classmethod
    def of(cls, unigram: np.ndarray, settings: TrainSettings) -> "Prior":
        # Equal counts make a quiet cell so unlike any text that it empties for good. Counts in
        # proportion to frequency leave the rare words unsmoothed. The square root does neither.
        shape = np.sqrt(unigram)
        words = (settings.prior * shape / shape.mean()).astype(np.float32)
        return cls(words, settings.move_prior, settings.start == "learned")

    def log_density(self, parameters: Parameters) -> float:
        """Return the log prior, up to a constant. That of π is tempered, as the counts are."""
        logs = (np.log(parameters.words[block]) for block in blocks_of(parameters.words))
        total = self.words @ np.concatenate([rows.sum(axis=1, dtype=np.float64) for rows in logs])
        total = parameters.temper * total + self.moves * np.log(parameters.moves).sum()
        if self.learns_start:
            total += self.moves * np.log(parameters.start).sum()
        for chance, count in ((parameters.end, self.moves), (parameters.proportions, MIXING_PRIOR)):
            if chance is not None:
                total += count * np.log(chance * (1 - chance)).sum()
        return float(total)


class Fit(NamedTuple):
    parameters: Parameters
    history: History
    cell_tokens: np.ndarray  # the expected number of tokens in each cell, at the last E-step
    by_layer: np.ndarray | None = None  # (vocabulary, layers): each word's, if cells share words


class Progress(NamedTuple):
    """All that EM needs to go on."""

    parameters: Parameters  # after the last iteration
    kept: Fit  # the result so far
    running: Statistics | None = None  # the average that the M-step takes, unless it is full-batch


def fit(
    start: Parameters | Progress,
    expect: Expect,
    settings: TrainSettings,
    on_iteration: Callable[[Progress], None],
    held_out: Callable[[Hmm], float] | None = None,
    schedule: Schedule | None = None,
) -> Fit:
    """Run EM. Given `held_out`, keep the iteration that it rates best, and stop soon after it.

    Given a `schedule`, an iteration takes a sample's counts, scaled up, for the corpus's.
    """
    if not isinstance(start, Progress):
        start = Progress(start, Fit(start, History(), np.empty(0)))
    parameters, kept, running = start
    history, prior, parts = (
        kept.history,
        Prior.of(parameters.unigram, settings),
        settings.batches or 1,
    )
    if schedule:  # each sample has another likelihood, so its change tells nothing
        settings = replace(settings, tolerance=0.0)
    del start  # its table is as large as any other
    while not (reason := stop_reason(history, settings)):
        log_likelihood, log_prior = 0.0, prior.log_density(parameters)
        for part in range(parts):
            histograms = parameters.histograms(np.float32)
            hmm = parameters.trainer(histograms, settings.anchor)
            if schedule:
                statistics = expect(hmm, schedule.stretches[len(history.objective)])
                statistics.scale(schedule.tokens / max(cell_sums(statistics.counts).sum(), 1))
            else:
                statistics = expect(hmm, slice(part, None, parts)) if parts > 1 else expect(hmm)
            del hmm
            log_likelihood += statistics.log_likelihood
            if parts > 1:
                weight = (len(history.objective) * parts + part + 1) ** -FORGETTING
                statistics = running = statistics.blended(weight * parts, running, 1 - weight)
            elif schedule:
                weight = schedule.weight(len(history.objective))
                statistics = running = statistics.blended(weight, running, 1 - weight)
            parameters = maximize(parameters, histograms, statistics, prior)
        cell_tokens = cell_sums(statistics.counts)
        by_layer = _by_layer(statistics.counts, parameters) if parameters.sharing else None
        del histograms, statistics
        history.log_likelihood.append(log_likelihood)
        history.objective.append(log_likelihood + log_prior)
        if held_out:
            history.held_out.append(held_out(parameters.hmm()))
        if not _since_best(history):
            kept = Fit(parameters, history, cell_tokens, by_layer)
        on_iteration(Progress(parameters, kept, running))
    history.stop_reason = reason
    return kept


def _by_layer(counts: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Sharing makes h more alike between layers than the text is, so the counts are kept."""
    return counts.reshape(len(counts), parameters.geometry.layers, -1).sum(axis=2)


def stop_reason(history: History, settings: TrainSettings) -> str | None:
    if _since_best(history) >= settings.patience:
        return "held_out"
    if _converged(history.objective, settings.tolerance):
        return "converged"
    return "iterations" if len(history.objective) >= settings.iterations else None


def _since_best(history: History) -> int:
    return int(np.argmax(history.held_out[::-1])) if history.held_out else 0


def maximize(
    parameters: Parameters, histograms: np.ndarray, statistics: Statistics, prior: Prior
) -> Parameters:
    """Take the M-step: eq. 6 for P, eq. 8 for π and section 3.2 for β, each with its prior."""
    geometry, start = parameters.geometry, parameters.start
    end, proportions = parameters.end, parameters.proportions
    words = np.empty_like(parameters.words)
    for block in blocks_of(words):
        credit = geometry.spread(statistics.counts[block] / histograms[block])
        geometry.share(credit, parameters.sharing)
        np.multiply(credit, parameters.words[block], out=words[block])
        if parameters.smoothing:
            words[block] *= 1 - parameters.smoothing
        words[block] += prior.words[block, None]
    words /= cell_sums(words).astype(words.dtype)
    if prior.learns_start:
        start = statistics.starts + prior.moves
        start /= start.sum()
    if end is not None:
        visits = statistics.ends + np.bincount(geometry.moves[0], statistics.moves)
        end = (statistics.ends + prior.moves) / (visits + 2 * prior.moves)
    if proportions is not None:
        claimed, held = statistics.claims
        proportions = (claimed + MIXING_PRIOR) / (held + 2 * MIXING_PRIOR)
    moves = geometry.normalize_moves(statistics.moves + prior.moves)
    return replace(
        parameters, start=start, moves=moves, words=words, end=end, proportions=proportions
    )


def _converged(objective: list[float], tolerance: float) -> bool:
    """The gain must be small and shrinking: it is also small while symmetry is still breaking.

    Stepwise EM can fall, and a large fall is no convergence.
    """
    if not tolerance or len(objective) < 3:
        return False
    earlier, latest = np.diff(objective[-3:])
    return bool(latest <= max(earlier, 0) and abs(latest) < tolerance * abs(objective[-1]))
