"""Score the terms that meet some seeds."""

from typing import Any, NamedTuple

import numpy as np

from scglib.sketch.estimators import estimate
from scglib.sketch.sampling import Meetings, Sampler

SMOOTHING = 2
# Loading the compiled kernels takes about as long as this many queries do without them.
PLAIN_QUERIES = 100


class Association(NamedTuple):
    """A term that goes with the seeds.

    Attributes:
        term: The term.
        score: What the ranking is by.
        pmi: The joint PMI of the seeds and the term, as a natural logarithm.
        support: The sampled documents, or for events the participants, that hold them all.
        low: The lower end of the 95% interval of `pmi`.
        high: Its upper end.
        examples: An `Example` for each of some such documents, given a corpus.
    """

    term: str
    score: float
    pmi: float
    support: int
    low: float
    high: float
    examples: tuple[Any, ...] = ()


class Ranker(NamedTuple):
    sampler: Sampler
    by: str  # smoothed, pmi or llr
    min_df: int
    min_support: int

    def scores(self, meetings: Meetings) -> np.ndarray:
        """Return a score for every term: -inf for a seed, and for one that misses a minimum."""
        return self._scores_of(meetings, self._listed(meetings).nonzero()[0])

    def score_best(self, seeds: list[int], best: int) -> tuple[Meetings, np.ndarray]:
        """Meet some seeds and score the terms. One that is surely not of the `best` may get -inf.

        The first queries are answered plainly, so that a short process never waits for numba.
        """
        self.sampler.queries += 1
        if self.by != "smoothed" or self.sampler.queries <= PLAIN_QUERIES:
            meetings = self.sampler.meet(seeds)
            return meetings, self.scores(meetings)
        from scglib.sketch import shortlist

        meetings = shortlist.meet(self.sampler, seeds)
        terms = shortlist.contenders(meetings, self._listed(meetings), SMOOTHING, best)
        return meetings, self._scores_of(meetings, terms)

    def rows(self, meetings: Meetings, scores: np.ndarray, best: np.ndarray) -> list[Association]:
        pmi, low, high = estimate(meetings.samples(best), self.sampler.paper).pmi
        columns = (scores[best], pmi, meetings.support[best], low, high)
        names = [meetings.index.terms[term] for term in best.tolist()]
        return list(map(Association, names, *(column.tolist() for column in columns)))

    def top(self, seeds: list[int], n: int) -> np.ndarray:
        meetings, scores = self.score_best(seeds, n)
        return best_of(scores, meetings.support, n)

    def _listed(self, meetings: Meetings) -> np.ndarray:
        listed = (meetings.support >= self.min_support) & (meetings.index.df >= self.min_df)
        listed[meetings.seeds] = False
        return listed

    def _scores_of(self, meetings: Meetings, terms: np.ndarray) -> np.ndarray:
        scores, support = np.full(len(meetings.size), -np.inf), meetings.support[terms]
        if self.by == "smoothed":
            scores[terms] = smoothed(support, meetings.expected(terms))
        elif self.by == "pmi":
            scores[terms] = estimate(meetings.samples(terms), self.sampler.paper, False).pmi[0]
        else:
            seeds, size = meetings.seed_support[terms], meetings.size[terms]
            counts = meetings.counts(terms) * meetings.allowed(terms)
            counts = np.clip(counts, support, size - seeds + support)
            scores[terms] = likelihood_ratio(support, seeds, counts, size)
        return scores


def best_of(scores: np.ndarray, support: np.ndarray, n: int) -> np.ndarray:
    """Ties go to the better supported, and then by term. Rounding lets equal scores tie."""
    terms = (scores > -np.inf).nonzero()[0]
    rounded = scores[terms].round(10)
    if len(terms) > 4 * n:  # fewer are quicker to sort outright
        kept = rounded >= np.partition(rounded, -n)[-n]
        terms, rounded = terms[kept], rounded[kept]
    return terms[np.lexsort((-support[terms], -rounded))[:n]]


def smoothed(support: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.log((support + SMOOTHING) / (expected + SMOOTHING))


def likelihood_ratio(
    both: np.ndarray, first: np.ndarray, second: np.ndarray, total: np.ndarray
) -> np.ndarray:
    """Return Dunning's (1993) G², negated for two that avoid each other."""
    sign = np.sign(both * total - first * second)
    return sign * 2 * total * mutual_information(both, first, second, total)


def mutual_information(
    both: np.ndarray, first: np.ndarray, second: np.ndarray, total: np.ndarray | int
) -> np.ndarray:
    """Return the average mutual information of a 2 x 2 table, in nats."""
    cells = np.array([both, first - both, second - both, total - first - second + both], float)
    rows = np.array([first, first, total - first, total - first], float)
    columns = np.array([second, total - second, second, total - second], float)
    chance = rows * columns
    ratios = np.divide(cells * total, chance, np.ones_like(cells), where=(cells > 0) & (chance > 0))
    return np.maximum((cells * np.log(ratios)).sum(axis=0) / total, 0)
