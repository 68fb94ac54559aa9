"""Forward-backward in log space: slow, and never doubtful. The kernels' last resort."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from scglib.grid.parameters import Hmm


class Posterior(NamedTuple):
    log_likelihood: float
    cells: np.ndarray  # (sentences, cells)
    moves: np.ndarray  # the expected count of each of geometry.moves


def _log_sum_by(groups: np.ndarray, values: np.ndarray, cells: int) -> np.ndarray:
    """Add up log values by group. Every cell may stay put, so no group is empty."""
    top = np.full(cells, -np.inf)
    np.maximum.at(top, groups, values)
    return top + np.log(np.bincount(groups, np.exp(values - top[groups])))


def _emit(hmm: Hmm, tokens: np.ndarray) -> np.ndarray:
    words, repeats = np.unique(tokens, return_counts=True)
    return repeats.astype(np.float64) @ hmm.log_histograms[words]


def _forward(hmm: Hmm, sentences: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    source, target = hmm.geometry.moves
    log_moves, predicted = np.log(hmm.moves), np.log(hmm.start)
    for tokens in sentences:
        alpha = predicted + _emit(hmm, tokens)
        yield alpha
        predicted = _log_sum_by(target, alpha[source] + log_moves, len(alpha))


def log_likelihood(hmm: Hmm, sentences: Iterable[np.ndarray]) -> float:
    last = np.log(hmm.start)
    for alpha in _forward(hmm, sentences):
        last = alpha
    return float(np.logaddexp.reduce(last))


def posterior(hmm: Hmm, sentences: list[np.ndarray]) -> Posterior:
    """Infer one document of one sentence or more."""
    source, target = hmm.geometry.moves
    log_moves, moves = np.log(hmm.moves), np.zeros_like(hmm.moves)
    joint = np.array(list(_forward(hmm, sentences)))
    total = float(np.logaddexp.reduce(joint[-1]))
    beta = np.zeros(hmm.geometry.cells)
    for t in range(len(sentences) - 1, 0, -1):
        onward = log_moves + (_emit(hmm, sentences[t]) + beta)[target]
        moves += np.exp(joint[t - 1, source] + onward - total)
        beta = _log_sum_by(source, onward, len(beta))
        joint[t - 1] += beta
    return Posterior(total, np.exp(joint - total), moves)
