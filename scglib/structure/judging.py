"""Judge groups of documents: which are kinds of their own, which are stable, and which vague."""

from itertools import takewhile
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from scglib.structure.halves import Halves
from scglib.structure.merging import joins
from scglib.structure.vectors import membership, products_by_row, renumbered, sparse_unit

SMALL = 2_500  # cases; more of them show finer differences
ALIKE = 0.5  # the overlap of groups that may be one kind
APART = 0.2  # and that of unrelated ones
MOST_IN_A_BRANCH = 64  # groups, for it to be tested as a whole
LEAST_KAPPA = 0.05  # between the halves of a branch's documents
# A group is loose if its documents are this little alike, against any two documents and against
# those of the median document's group.
LOOSE_TO_ALL, LOOSE_TO_GROUPS = 2.0, 0.55
LOOSE_OVERLAP = 0.16  # between its documents, under which a loose group is vague
LEAST_OVERLAP = 0.05  # under which any group is


class Cases(NamedTuple):
    """Some documents, each of another case. Overlap is a cosine of `plain` rows."""

    vectors: csr_matrix  # TF-IDF, each row of length 1
    plain: csr_matrix  # the same without IDF
    halves: Halves
    beginnings: csr_matrix | None  # of chats: the TF-IDF of their first halves
    weights: np.ndarray
    in_corpus: float  # the cases that these stand for
    meanings: np.ndarray | None = None  # from an encoder, each row of length 1


def distinct(cases: Cases, groups: np.ndarray) -> np.ndarray:
    """Among groups whose words are much alike, join those that are no kinds of their own.

    That is all of a branch whose groups the documents' halves do not tell apart. It is also a
    small branch that has next to nothing of any other: its groups are variants of one kind.
    """
    count = groups.max() + 1
    branches, nodes = np.arange(count), []
    pairs = joins([cases.plain], groups, cases.weights, lambda own, _: -own[0], sampled=True)
    for kept, gone, _ in takewhile(lambda pair: -pair[2] >= ALIKE, pairs):
        branches[branches == gone] = kept
        nodes.append(np.flatnonzero(branches == kept))
    coarse = renumbered(branches)
    are_joined = _are_apart(cases, coarse[groups])[coarse]
    kinds = np.where(are_joined, branches, np.arange(count))
    for node in reversed(nodes):
        if not are_joined[node[0]] and len(node) <= MOST_IN_A_BRANCH:
            members = np.flatnonzero(np.isin(groups, node))
            if not cases.halves.agree(members, groups[members], LEAST_KAPPA):
                kinds[node], are_joined[node] = node[0], True
    return renumbered(kinds[groups])


def are_vague(cases: Cases, groups: np.ndarray) -> np.ndarray:
    """Tell which groups only gather the documents that are like no others."""
    likeness, overlap = (_mean_cosines(rows, groups) for rows in (cases.vectors, cases.plain))
    (overall,) = _mean_cosines(cases.vectors, np.zeros_like(groups))
    loose = min(LOOSE_TO_ALL * overall, LOOSE_TO_GROUPS * np.median(likeness[groups]))
    return ((likeness < loose) & (overlap < LOOSE_OVERLAP)) | (overlap < LEAST_OVERLAP)


def stabilities(groups: np.ndarray, trials: list[np.ndarray]) -> np.ndarray:
    """Return each group's F1 with the group that matches it best, as a mean over the trials."""
    adding, scores = membership(groups, groups.max() + 1), []
    for others in trials:
        shared = (adding @ membership(others, others.max() + 1).T).toarray()
        sizes = np.add.outer(np.bincount(groups), np.bincount(others))
        scores.append((2 * shared / sizes).max(axis=1))
    return np.mean(scores, axis=0)


def _are_apart(cases: Cases, groups: np.ndarray) -> np.ndarray:
    """Tell which groups are small, and share next to no words with any of several others."""
    count = groups.max() + 1
    centres = sparse_unit(membership(groups, count, cases.weights) @ cases.plain)
    overlaps = (centres @ centres.T).toarray() * (1 - np.eye(count))
    are_small = np.bincount(groups) * cases.in_corpus / len(groups) <= SMALL
    return are_small & (overlaps.max(axis=1) < APART) & (count > 1)


def _mean_cosines(rows: csr_matrix, groups: np.ndarray) -> np.ndarray:
    """Return, for each group, the mean cosine of two different members."""
    sizes, sums = np.bincount(groups), membership(groups, groups.max() + 1) @ rows
    return (products_by_row(sums, sums) - sizes) / np.maximum(sizes**2 - sizes, 1)
