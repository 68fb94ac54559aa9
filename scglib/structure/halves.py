"""Test groups of documents on the documents' halves.

A real kind shows in a document's odd sentences and in its even ones. A group that only gathers the
documents with some one sentence does not, and nor does one that chance has made.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from scglib.structure.vectors import cosines_with, membership, products_by_row, renumbered

JUDGED = 500  # documents
ADDED = 5_000  # and those that the groups' centres are made of
DEVIATIONS = 2.0  # standard ones, by which the halves must agree more than by chance


class Halves(NamedTuple):
    """Each has a vector for each document."""

    whole: csr_matrix
    odd: csr_matrix
    even: csr_matrix

    def agree(self, documents: np.ndarray, groups: np.ndarray, least: float) -> bool:
        """Tell whether both halves of some documents are nearest to the same of their `groups`.

        `least` is Cohen's kappa. If few documents have two halves, nothing speaks against them.
        """
        documents, groups = documents[:ADDED], renumbered(groups[:ADDED])
        count = groups.max() + 1
        sums = membership(groups, count) @ self.whole[documents]
        some = Halves(*(rows[documents[:JUDGED]] for rows in self))
        judged = (some.odd.getnnz(axis=1) > 0) & (some.even.getnnz(axis=1) > 0)
        if judged.mean() < 0.5:
            return True
        one, other = _nearest(some, sums, groups[:JUDGED])[:, judged]
        chance = np.bincount(one, None, count) @ np.bincount(other, None, count) / len(one) ** 2
        by_luck = DEVIATIONS * np.sqrt(chance * (1 - chance) / len(one))
        return bool(np.mean(one == other) - chance > max(least * (1 - chance), by_luck))


def _nearest(some: Halves, sums: csr_matrix, own: np.ndarray) -> np.ndarray:
    """Return the group that each half is nearest to, with its document taken out of its `own`."""
    rows, squares = np.arange(len(own)), products_by_row(sums, sums)
    products = cosines_with(vstack(some, "csr"), sums.T.tocsr()).reshape(3, len(own), -1)
    rest = np.sqrt(np.maximum(squares[own] - 2 * products[0, rows, own] + 1, 1e-3))
    scores = products[1:] / np.sqrt(squares)
    for number, half in enumerate((some.odd, some.even)):
        without = products[1 + number, rows, own] - products_by_row(half, some.whole)
        scores[number, rows, own] = without / rest
    return scores.argmax(axis=2)
