"""Test groups of documents on the documents' halves.

A real kind shows in a document's odd sentences and in its even ones. A group that only gathers the
documents with some one sentence does not, and nor does one that chance has made.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from scglib.structure.vectors import cosines_with, membership, products_by_row, renumbered

JUDGED = 1_000  # documents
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
        groups = renumbered(groups)
        count = groups.max() + 1
        sums = membership(groups, count) @ self.whole[documents]
        whole, *halves = (rows[documents[:JUDGED]] for rows in self)
        judged = (halves[0].getnnz(axis=1) > 0) & (halves[1].getnnz(axis=1) > 0)
        if judged.mean() < 0.5:
            return True
        one, other = (_nearest(half, whole, sums, groups[:JUDGED])[judged] for half in halves)
        chance = np.bincount(one, None, count) @ np.bincount(other, None, count) / len(one) ** 2
        by_luck = DEVIATIONS * np.sqrt(chance * (1 - chance) / len(one))
        return bool(np.mean(one == other) - chance > max(least * (1 - chance), by_luck))


def _nearest(half: csr_matrix, whole: csr_matrix, sums: csr_matrix, own: np.ndarray) -> np.ndarray:
    """Return the group that each half is nearest to, with its document taken out of its `own`."""
    by_term, rows = sums.T.tocsr(), np.arange(len(own))
    products, squares = cosines_with(half, by_term), products_by_row(sums, sums)
    scores = products / np.sqrt(squares)
    rest = squares[own] - 2 * cosines_with(whole, by_term)[rows, own] + 1
    without = products[rows, own] - products_by_row(half, whole)
    scores[rows, own] = without / np.sqrt(np.maximum(rest, 1e-3))
    return scores.argmax(axis=1)
