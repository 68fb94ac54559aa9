"""Join storylines into branches, the most alike first. The upper branches are the families."""

from itertools import islice

import numpy as np

from scglib.structure.kinds import NONE, Kinds
from scglib.structure.merging import joins
from scglib.structure.vectors import membership, renumbered, sparse_unit

FEW = 12  # storylines, which need no families
FAMILIES_PER_ROOT = 1.3  # for the square root of the number of storylines
MOST_FAMILIES = 30
SIZE_POWER = 0.35  # how much a pair's size adds to the cost of joining it


def branches_of(kinds: Kinds, sizes: dict[int, int], count: int) -> dict[int, int]:
    """Return each storyline's branch, out of so many. `sizes` is its number of documents."""
    owned, ids = np.flatnonzero(kinds.owners != NONE), sorted(sizes)
    adding = membership(kinds.owners[owned], kinds.count)[ids]
    centres = sparse_unit(adding @ kinds.centres.T.tocsr()[owned])

    def cost(likeness: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return (1 - likeness[0]) * weights**SIZE_POWER

    # By the root of its size, so that one large storyline does not stand for its whole branch.
    branches, weights = np.arange(len(ids)), np.sqrt([sizes[number] + 1 for number in ids])
    pairs = joins([centres], branches.copy(), weights, cost, sampled=False)
    for kept, gone, _ in islice(pairs, max(len(ids) - count, 0)):
        branches[branches == gone] = kept
    return dict(zip(ids, renumbered(branches).tolist(), strict=True))


def families_of(kinds: Kinds, sizes: dict[int, int], count: int | None) -> dict[int, int]:
    """Return each storyline's family. The result is empty if there are to be none."""
    if count is None:
        usual = min(round(FAMILIES_PER_ROOT * np.sqrt(len(sizes))), MOST_FAMILIES)
        count = usual if len(sizes) > FEW else 0
    return branches_of(kinds, sizes, count) if count else {}


def parts_of(branches: dict[int, int]) -> list[list[int]]:
    """Return the storylines of each branch."""
    parts: list[list[int]] = [[] for _ in set(branches.values())]
    for storyline, branch in branches.items():
        parts[branch].append(storyline)
    return parts
