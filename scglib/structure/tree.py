"""The tree of a model's storylines. Its upper cut is the families."""

from typing import NamedTuple

import numpy as np

from scglib.structure.kinds import NONE, Kinds
from scglib.structure.merging import joins
from scglib.structure.vectors import membership, renumbered, sparse_unit

FEW = 12  # storylines, which need no families
FAMILIES_PER_ROOT = 1.3  # for the square root of the number of storylines
MOST_FAMILIES = 30
SIZE_POWER = 0.35  # how much a pair's size adds to the cost of joining it


class Tree(NamedTuple):
    """Each row of `joins` makes one branch of two. A branch is known by its lowest storyline."""

    joins: np.ndarray  # (storylines - 1, 2), the most alike first
    families: int  # the number of branches that are families, or 0

    @classmethod
    def of(cls, kinds: Kinds, sizes: np.ndarray, families: int | None) -> "Tree":
        """`sizes` is each storyline's number of documents."""
        owned = np.flatnonzero(kinds.owners != NONE)
        adding = membership(kinds.owners[owned], kinds.count)
        centres = sparse_unit(adding @ kinds.centres.T.tocsr()[owned])

        def cost(likeness: np.ndarray, weights: np.ndarray) -> np.ndarray:
            return (1 - likeness[0]) * weights**SIZE_POWER

        # By the root of its size, so that one large storyline does not stand for its whole branch.
        found = joins([centres], np.arange(kinds.count), np.sqrt(sizes + 1), cost, sampled=False)
        pairs = np.array([(kept, gone) for kept, gone, _ in found], np.int64).reshape(-1, 2)
        return cls(pairs, 0).with_families(families)

    def with_families(self, count: int | None) -> "Tree":
        storylines = len(self.joins) + 1
        if count is None:
            usual = min(round(FAMILIES_PER_ROOT * np.sqrt(storylines)), MOST_FAMILIES)
            count = usual if storylines > FEW else 0
        return self._replace(families=min(count, storylines))

    def branches(self, count: int) -> np.ndarray:
        """Cut the tree into so many branches, and return the number of each storyline's."""
        found = np.arange(len(self.joins) + 1)
        for kept, gone in self.joins[: len(found) - count].tolist():
            found[found == gone] = kept
        return renumbered(found)

    def above(self, count: int) -> "Tree":
        """Return the tree of so many branches."""
        joined = self.branches(count)[self.joins[len(self.joins) + 1 - count :]]
        return Tree(joined, self.families if self.families < count else 0)

    def family_numbers(self) -> list[int | None]:
        """Return each storyline's family."""
        if not self.families:
            return [None] * (len(self.joins) + 1)
        return self.branches(self.families).tolist()
