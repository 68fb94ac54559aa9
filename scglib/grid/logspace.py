"""Inference in log space: slow, and never doubtful. The kernels' last resort.

Each function takes a document as its sentences' log probabilities in every cell.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from scglib.grid.parameters import Hmm


class Posterior(NamedTuple):
    log_likelihood: float
    cells: np.ndarray  # (sentences, cells)
    moves: np.ndarray  # the expected count of each of geometry.moves


def emit(hmm: Hmm, tokens: np.ndarray, shares: np.ndarray | None = None) -> np.ndarray:
    """Return a sentence's log probability in each cell."""
    words, places = np.unique(tokens, return_inverse=True)
    return np.bincount(places, shares).astype(np.float64) @ hmm.log_histograms[words]


def _log_sum_by(groups: np.ndarray, values: np.ndarray, cells: int) -> np.ndarray:
    """Add up log values by group. Every cell may stay put, so no group is empty."""
    top = np.full(cells, -np.inf)
    np.maximum.at(top, groups, values)
    return top + np.log(np.bincount(groups, np.exp(values - top[groups])))


def _forward(hmm: Hmm, emitted: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    source, target = hmm.geometry.moves
    log_moves, predicted = np.log(hmm.moves), np.log(hmm.start)
    for sentence in emitted:
        alpha = predicted + sentence
        yield alpha
        predicted = _log_sum_by(target, alpha[source] + log_moves, len(alpha))


def log_likelihood(hmm: Hmm, emitted: Iterable[np.ndarray]) -> float:
    last = np.log(hmm.start)
    for alpha in _forward(hmm, emitted):
        last = alpha
    return float(np.logaddexp.reduce(last + np.log(hmm.end)))


def posterior(hmm: Hmm, emitted: list[np.ndarray]) -> Posterior:
    """Infer one document of one sentence or more."""
    source, target = hmm.geometry.moves
    log_moves, moves, beta = np.log(hmm.moves), np.zeros_like(hmm.moves), np.log(hmm.end)
    joint = np.array(list(_forward(hmm, emitted)))
    joint[-1] += beta
    total = float(np.logaddexp.reduce(joint[-1]))
    for t in range(len(emitted) - 1, 0, -1):
        onward = log_moves + (emitted[t] + beta)[target]
        moves += np.exp(joint[t - 1, source] + onward - total)
        beta = _log_sum_by(source, onward, len(beta))
        joint[t - 1] += beta
    return Posterior(total, np.exp(joint - total), moves)
