"""Find a collection's strongest distinct scripts, given no seed."""

from itertools import combinations

import numpy as np

from scglib.sketch.chains import Chains, Step
from scglib.sketch.precedence import is_ordered, precedence
from scglib.sketch.ranking import Ranker

MOST_TERMS = 2_000  # the commonest
NEIGHBOURS = 12  # a chain grows among this many terms, or twice its length, nearest to its seed
SMOOTHING = 5  # more than in a query, since this takes the best of millions of pairs
TRIED = 10  # seeds for each script that is wanted

Chain = tuple[int, list[Step]]  # a seed, and what grew from it


def strongest(chains: Chains, length: int, count: int, usable: np.ndarray) -> list[Chain]:
    """A chain is strong if its terms are tied to each other, and are told in a settled order."""
    ranker, index = chains.ranker, chains.ranker.sampler.index
    common = np.argsort(-index.df, kind="stable")[:MOST_TERMS]
    terms = np.sort(common[(usable & (index.df >= ranker.min_df))[common]])
    ties, found = _ties(ranker, terms), []
    for row in np.argsort(-ties.max(axis=1, initial=0), kind="stable")[: TRIED * max(count, 10)]:
        near = np.argsort(-ties[row], kind="stable")[: max(NEIGHBOURS, 2 * length)]
        seed = int(terms[row])
        if not (steps := chains.grow([seed], length, terms[near[ties[row, near] > 0]])):
            continue
        chain = [seed, *(step.term for step in steps)]
        places, before = terms.searchsorted(chain), precedence(index, chain)
        settled = is_ordered(before, before.T) | is_ordered(before.T, before)
        pairs = combinations(range(len(chain)), 2)
        strength = sum(ties[places[a], places[b]] * (1 + 2 * settled[a, b]) for a, b in pairs)
        found.append((strength, chain, steps))
    kept: list[Chain] = []
    used: set[int] = set()
    for _, chain, steps in sorted(found, key=lambda entry: -entry[0]):
        if len(kept) < count and len(used.intersection(chain)) <= len(chain) // 4:
            kept.append((chain[0], steps))
            used.update(chain)
    return kept


def _ties(ranker: Ranker, terms: np.ndarray) -> np.ndarray:
    """Return each pair's smoothed PMI, less what comes of their both liking long documents."""
    support, expected = np.zeros((2, len(terms), len(terms)), np.float32)
    for row, term in enumerate(terms.tolist()):
        meetings = ranker.sampler.meet([term])
        support[row] = meetings.support[terms]
        expected[row] = meetings.expected(terms)
        support[row, row] = expected[row, row] = 0
    for _ in range(8):  # until each term is expected to meet others as often as it does
        scales = np.sqrt((support.sum(axis=1) + 1) / (expected.sum(axis=1) + 1))
        expected *= scales[:, None] * scales
    ties = np.log((support + SMOOTHING) / (expected + SMOOTHING))
    return np.where(support < ranker.min_support, np.minimum(ties, 0), ties)
