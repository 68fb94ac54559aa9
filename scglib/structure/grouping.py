"""Sort documents into kinds.

k-means with the right number of centres splits large kinds and joins small ones. So it is asked for
far too many pieces, which are then joined.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np
from scipy.sparse import csr_matrix

from scglib.settings.train import MOST_STORYLINES
from scglib.structure.halves import Halves
from scglib.structure.merging import joins
from scglib.structure.plan import Plan
from scglib.structure.vectors import (
    centres_of,
    components,
    k_means,
    membership,
    nearest,
    products_by_row,
    renumbered,
    sparse_unit,
    unit,
)

KINDS_PER_ROOT = 1.4  # the most kinds, for the square root of the number of cases
KIND_SIZE = 25  # the fewest documents here for each of those, where that allows more than FEW
FEW = 30
PIECES_PER_KIND = 2
PIECE_SIZE = 6  # the fewest documents for each piece, on average
COMPONENTS = 300
NEIGHBOURS = 6  # that a document's point is the mean of
REGION = 2_000  # documents, about, among which those are sought
# Pieces are of one kind if their words, however common, overlap so much. More cases show finer
# differences, so the limit rises.
SAME, MOST_SAME = 0.8, 0.93
SMALL = 2_500  # cases, up to which it stays at the first
SAME_BEGINNING = 0.7  # the likeness of the first halves of two groups of chats of one kind
MOST_IN_A_BRANCH = 64  # groups, for it to be tested as a whole
LEAST_KAPPA, LEAST_KAPPA_OF_A_BRANCH = 0.15, 0.05
ALIKE, APART = 0.5, 0.2  # overlaps: of groups that may be one kind, and of unrelated ones
SIZE_POWER = 0.4  # how much a pair's size adds to its cost, so that no catch-all grows
ROUNDS = 3
OTHER_SEEDS = 2  # that stability is measured against
LEAST_STABILITY = 0.3
LEAST_CASES = 5
# A kind is loose if its documents are this little alike, against any two documents and against the
# median document's kind. It is vague if they also share few words, or if they share next to none.
LOOSE_TO_ALL, LOOSE_TO_KINDS = 2.0, 0.55
LOOSE_OVERLAP, LEAST_OVERLAP = 0.16, 0.05


@dataclass(frozen=True)
class Grouping:
    """Some documents, each of another case."""

    vectors: csr_matrix  # TF-IDF, each row of length 1
    plain: csr_matrix  # the same without IDF
    halves: Halves
    weights: np.ndarray
    cases: float  # in the whole corpus
    plan: Plan
    beginnings: csr_matrix | None  # of chats: the TF-IDF of their first halves

    @property
    def count(self) -> int | None:
        """The number of kinds, if it is given."""
        return self.plan.storylines

    def stable_groups(self) -> tuple[np.ndarray, np.ndarray]:
        """Number each document's kind, and say how well other seeds find each kind again.

        Unless the number is given, the documents of a tiny or unstable kind go to the others.
        """
        groups, *others = map(self._groups, range(1 + OTHER_SEEDS))
        if not self.count:
            are_sound = _stabilities(groups, others) >= LEAST_STABILITY
            are_sound &= np.bincount(groups) >= LEAST_CASES
            if are_sound.sum() > 1:
                centres = self.centres(groups)[:, np.flatnonzero(are_sound)]
                groups = renumbered(nearest(self.vectors, centres)[0])
            everyone = np.arange(len(groups))
            if are_sound.sum() < 2 or not self.halves.agree(everyone, groups, LEAST_KAPPA):
                return np.zeros_like(groups), np.ones(1)
        return groups, _stabilities(groups, others)

    def centres(self, groups: np.ndarray) -> csr_matrix:
        return centres_of(membership(groups, groups.max() + 1, self.weights) @ self.vectors)

    def are_vague(self, groups: np.ndarray) -> np.ndarray:
        """Tell which kinds only gather the documents that are like no others."""
        likeness, overlap = (_mean_cosines(rows, groups) for rows in (self.vectors, self.plain))
        (overall,) = _mean_cosines(self.vectors, np.zeros_like(groups))
        are_loose = likeness < min(
            LOOSE_TO_ALL * overall, LOOSE_TO_KINDS * np.median(likeness[groups])
        )
        return (are_loose & (overlap < LOOSE_OVERLAP)) | (overlap < LEAST_OVERLAP)

    def _groups(self, trial: int) -> np.ndarray:
        """Each `trial` starts from another seed."""
        pieces = k_means(
            self._points,
            self._pieces,
            self.plan.seed * (1 + OTHER_SEEDS) + trial,
            weights=self.weights,
        )
        pieces = self._refined(pieces, 1)
        most = self.count or self._most
        kinds = np.arange(pieces.max() + 1)
        left = len(kinds)
        spaces = [rows for rows in (self.vectors, self.plain, self.beginnings) if rows is not None]
        for kept, gone, cost in joins(spaces, pieces, self.weights, self._cost, sampled=True):
            if left <= most and (self.count or cost >= 0):
                break
            kinds[kinds == gone] = kept
            left -= 1
        groups = renumbered(kinds[pieces])
        if not self.count:
            groups = self._distinct(groups)
        return self._refined(groups, ROUNDS)

    def _distinct(self, groups: np.ndarray) -> np.ndarray:
        """Among groups whose words are much alike, join those that are no kinds of their own.

        That is all of a branch whose groups the documents' halves do not tell apart. It is also a
        small branch that has next to nothing of any other: its groups are variants of one kind.
        """
        count = groups.max() + 1
        branches, nodes = np.arange(count), []
        pairs = joins([self.plain], groups, self.weights, lambda own, _: -own[0], sampled=True)
        for kept, gone, _ in takewhile(lambda pair: -pair[2] >= ALIKE, pairs):
            branches[branches == gone] = kept
            nodes.append(np.flatnonzero(branches == kept))
        coarse = renumbered(branches)
        are_apart = self._are_apart(coarse[groups])[coarse]
        kinds = np.where(are_apart, branches, np.arange(count))
        are_joined = are_apart.copy()
        for node in reversed(nodes):
            if not are_joined[node[0]] and len(node) <= MOST_IN_A_BRANCH:
                members = np.flatnonzero(np.isin(groups, node))
                if not self.halves.agree(members, groups[members], LEAST_KAPPA_OF_A_BRANCH):
                    kinds[node], are_joined[node] = node[0], True
        return renumbered(kinds[groups])

    def _are_apart(self, groups: np.ndarray) -> np.ndarray:
        """Tell which groups are small, and share next to no words with any of several others."""
        count = groups.max() + 1
        centres = sparse_unit(membership(groups, count, self.weights) @ self.plain)
        overlaps = (centres @ centres.T).toarray() * (1 - np.eye(count))
        are_small = np.bincount(groups) * self.cases / len(groups) <= SMALL
        return are_small & (overlaps.max(axis=1) < APART) & (count > 1)

    @property
    def _most(self) -> float:
        by_sample = np.clip(len(self.weights) / KIND_SIZE, FEW, MOST_STORYLINES)
        return min(KINDS_PER_ROOT * np.sqrt(self.cases), by_sample)

    @property
    def _pieces(self) -> int:
        count = self.count or 1
        wanted = PIECES_PER_KIND * max(self._most, count)
        return max(count, int(min(wanted, len(self.weights) / PIECE_SIZE)))

    def _cost(self, likeness: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Pieces of one kind cost less than 0, and so are joined first.

        Chats that begin alike are of one kind, however differently they end.
        """
        by_rare_words, overlap = likeness[:2]
        same = min(1 - (1 - SAME) * np.sqrt(SMALL / max(self.cases, SMALL)), MOST_SAME)
        are_one = (overlap >= same) | (likeness[2:] >= SAME_BEGINNING).any(axis=0)
        return np.where(are_one, -overlap - 1e-9, (1 - by_rare_words) * sizes**SIZE_POWER)

    @cached_property
    def _points(self) -> np.ndarray:
        """Place each document by its first components, and move it among its nearest neighbours."""
        points = components(self.vectors, min(COMPONENTS, max(self._pieces, 20)), self.plan.seed)
        regions = k_means(points, max(len(points) // REGION, 1), self.plan.seed)
        neighbours = min(NEIGHBOURS, len(points) // (4 * PIECE_SIZE))
        for region in range(regions.max() + 1):
            inside = np.flatnonzero(regions == region)
            for part in np.array_split(inside, 1 + len(inside) // (3 * REGION)):
                points[part] = _among_neighbours(points[part], neighbours)
        return points

    def _refined(self, groups: np.ndarray, rounds: int) -> np.ndarray:
        """Move documents to the nearest centre, as long as a given number of groups is left."""
        for _ in range(rounds):
            moved = renumbered(nearest(self.vectors, self.centres(groups))[0])
            if moved.max() + 1 < (self.count or 0):
                break
            groups = moved
        return groups


def _among_neighbours(points: np.ndarray, count: int) -> np.ndarray:
    """Replace each point by the mean of those nearest to it. That draws a small kind together."""
    if not 1 < count < len(points):
        return points
    closest = np.argpartition(points @ points.T, -count, axis=1)[:, -count:]
    return unit(points[closest].sum(axis=1))


def _stabilities(groups: np.ndarray, trials: list[np.ndarray]) -> np.ndarray:
    """Return each group's F1 with the group that matches it best, as a mean over the trials."""
    own, scores = membership(groups, groups.max() + 1), []
    for others in trials:
        shared = (own @ membership(others, others.max() + 1).T).toarray()
        sizes = np.add.outer(np.bincount(groups), np.bincount(others))
        scores.append((2 * shared / sizes).max(axis=1))
    return np.mean(scores, axis=0)


def _mean_cosines(rows: csr_matrix, groups: np.ndarray) -> np.ndarray:
    """Return, for each group, the mean cosine of two different members."""
    sizes, sums = np.bincount(groups), membership(groups, groups.max() + 1) @ rows
    return (products_by_row(sums, sums) - sizes) / np.maximum(sizes**2 - sizes, 1)
