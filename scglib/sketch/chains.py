"""Grow chains of terms, one best term at a time."""

from typing import NamedTuple

import numpy as np

from scglib.sketch.ranking import Ranker, best_of


class Step(NamedTuple):
    term: int
    given: list[int]  # the terms that it was chosen by: fewer than the chain so far, if backed off
    score: float
    support: int  # by the pairwise method, that of its weakest pair


class Chains:
    def __init__(self, ranker: Ranker, method: str) -> None:
        self.ranker, self.method = ranker, method

    def grow(self, seeds: list[int], length: int, among: np.ndarray | None = None) -> list[Step]:
        """Where no term goes with the whole chain, leave out its latest terms until one does."""
        chain, given, steps = seeds, seeds, []
        while given and len(chain) < length:
            scores, support = self.scores(given)
            scores[chain] = -np.inf
            if among is not None:
                scores[np.isin(np.arange(len(scores)), among, invert=True)] = -np.inf
            best = best_of(scores, support, 1).tolist()
            if not best or scores[best[0]] <= 0:
                given = given[:-1]
                continue
            steps.append(Step(best[0], given, float(scores[best[0]]), int(support[best[0]])))
            chain, given = chain + best, given + best
        return steps

    def scores(self, given: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return each term's score and support: joint, or as in Chambers and Jurafsky (2008)."""
        groups = [given] if self.method == "joint" else [[term] for term in given]
        meetings = list(map(self.ranker.sampler.meet, groups))
        scores = np.mean(list(map(self.ranker.scores, meetings)), axis=0)
        return scores, np.min([each.support for each in meetings], axis=0)
