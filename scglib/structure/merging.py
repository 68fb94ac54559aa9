"""Join groups of documents, two at a time."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_matrix

from scglib.structure.vectors import membership

BLOCK = 250  # groups, whose products with all others are taken at once

# From a group's likeness with each other group in each space, and the pairs' weights, to costs.
Cost = Callable[[np.ndarray, np.ndarray], np.ndarray]


def joins(
    spaces: list[csr_matrix], groups: np.ndarray, weights: np.ndarray, cost: Cost, sampled: bool
) -> Iterator[tuple[int, int, float]]:
    """Yield the cheapest pair of groups and its cost, and join it, until one group is left.

    A pair keeps its lower number. Each of the `spaces` has a row of length 1 for each member.
    Likeness is the cosine of two groups' centres. If the members are `sampled` from their groups,
    their own chance words are allowed for: those make any two small groups seem unlike.
    """
    count = groups.max() + 1
    adding = membership(groups, count, weights)
    products = np.empty((len(spaces), count, count), np.float32)
    for number, sums in enumerate(adding @ space for space in spaces):
        by_term = sums.T.tocsr()
        for first in range(0, count, BLOCK):
            products[number, first : first + BLOCK] = (sums[first:][:BLOCK] @ by_term).toarray()
    sizes, squares = (np.bincount(groups, weights**power) for power in (1, 2))
    are_left = np.ones(count, bool)

    def costs_of(group: int) -> np.ndarray:
        lengths = products.diagonal(axis1=1, axis2=2)
        if sampled:  # the mean cosine of two different members, where there are two
            pairs = np.maximum(sizes**2 - squares, 1e-9)
            lengths = np.where(pairs > 1e-6, (lengths - squares) * sizes**2 / pairs, lengths)
        lengths = np.sqrt(np.maximum(lengths, 1e-9))
        likeness = np.minimum(products[:, group] / (lengths[:, [group]] * lengths), 1)
        found = np.where(are_left, cost(likeness, 1 / (1 / sizes[group] + 1 / sizes)), np.inf)
        found[group] = np.inf
        return found

    costs = np.empty((count, count), np.float32)
    for group in range(count):
        costs[group] = costs_of(group)
    for _ in range(count - 1):
        kept, gone = sorted(divmod(int(costs.argmin()), count))
        yield kept, gone, float(costs[kept, gone])
        products[:, kept] += products[:, gone]
        products[:, :, kept] += products[:, :, gone]
        sizes[kept] += sizes[gone]
        squares[kept] += squares[gone]
        are_left[gone] = False
        costs[gone] = costs[:, gone] = np.inf
        costs[kept] = costs[:, kept] = costs_of(kept)
