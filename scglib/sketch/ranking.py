"""Score the terms that meet some seeds."""

from typing import Any, NamedTuple

import numpy as np

from scglib.sketch.estimators import bisect, estimate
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


class Best(NamedTuple):
    """The terms that go best with some seeds, in order."""

    meetings: Meetings
    terms: np.ndarray
    scores: np.ndarray


class Ranker(NamedTuple):
    sampler: Sampler
    by: str  # smoothed, pmi or llr
    min_df: int
    min_support: int

    def scores(self, meetings: Meetings) -> np.ndarray:
        """Return a score for every term: -inf for a seed, and for one that misses a minimum."""
        scores, terms = np.full(len(meetings.size), -np.inf), self._listed(meetings).nonzero()[0]
        scores[terms] = self._scores_of(meetings, terms)
        return scores

    def rank(self, meetings: Meetings, n: int, scores: np.ndarray | None = None) -> Best:
        """Return the best `n` terms. Give the `scores` of all terms if they are at hand."""
        scores = self.scores(meetings) if scores is None else scores
        terms = best_of(scores, meetings.support, n)
        return Best(meetings, terms, scores[terms])

    def best(self, seeds: list[int], n: int) -> Best:
        """Meet some seeds, and return the best `n` terms.

        The first queries score every term, so that a short process never waits for numba.
        """
        self.sampler.queries += 1
        if not self._is_compiled:
            return self.rank(self.sampler.meet(seeds), n)
        from scglib.sketch import shortlist

        meetings = shortlist.meet(self.sampler, seeds)
        terms = shortlist.contenders(meetings, self._listed(meetings), SMOOTHING, n)
        scores = self._scores_of(meetings, terms)
        places = best_of(scores, meetings.support[terms], n)
        return Best(meetings, terms[places], scores[places])

    def rows(self, best: Best) -> list[Association]:
        meetings, terms, scores = best
        solve = bisect
        if self._is_compiled:
            from scglib.sketch import query_kernels

            solve = query_kernels.bisect
        pmi, low, high = estimate(meetings.samples(terms), self.sampler.paper, solve=solve).pmi
        columns = (scores, pmi, meetings.support[terms], low, high)
        names = [meetings.index.terms[term] for term in terms.tolist()]
        return list(map(Association, names, *(column.tolist() for column in columns)))

    def top(self, seeds: list[int], n: int) -> np.ndarray:
        return self.best(seeds, n).terms

    @property
    def _is_compiled(self) -> bool:
        return self.by == "smoothed" and self.sampler.queries > PLAIN_QUERIES

    def _listed(self, meetings: Meetings) -> np.ndarray:
        listed = (meetings.support >= self.min_support) & (meetings.index.df >= self.min_df)
        listed[meetings.seeds] = False
        return listed

    def _scores_of(self, meetings: Meetings, terms: np.ndarray) -> np.ndarray:
        support = meetings.support[terms]
        if self.by == "smoothed":
            return smoothed(support, meetings.expected(terms))
        if self.by == "pmi":
            return estimate(meetings.samples(terms), self.sampler.paper, False).pmi[0]
        seeds, size = meetings.seed_support[terms], meetings.size[terms]
        counts = meetings.counts(terms) * meetings.allowed(terms)
        counts = np.clip(counts, support, size - seeds + support)
        return likelihood_ratio(support, seeds, counts, size)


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
