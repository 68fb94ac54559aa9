"""Which kind a document is: the one whose centre its TF-IDF vector is nearest to, or none."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix, diags

from scglib.structure.grouping import group
from scglib.structure.vectors import in_columns, membership, sparse_unit, unit
from scglib.text.features.token_arrays import HAS_LETTER_OR_DIGIT, among, matches
from scglib.text.features.wording import NAME, NUMBER, Wording
from scglib.util.holders import least_holders

NONE = -1  # in place of a storyline, or of a step
MOST_TERMS = 20_000
IN_A_CENTRE = 500  # terms; a longer centre remembers the documents that it was made from
LEAST_CLOSENESS = 0.45  # for a document to follow a storyline, as a share of its members' median
LEAST_PART = 0.5  # of that, for a short document
LEAST_KAPPA = 0.15  # between the halves of the documents, for there to be several kinds


@dataclass(frozen=True)
class Kinds:
    terms: list[str]
    rarities: np.ndarray  # each term's inverse document frequency
    centres: np.ndarray  # (terms, kinds), float32, each of length 1 or a little less
    least: np.ndarray  # the closeness that each kind asks of a member
    sizes: np.ndarray  # its members' median number of tokens

    def vectors(self, wording: Wording) -> csr_matrix:
        """Unknown words count towards a vector's length, so a foreign text is near nothing."""
        counts, terms = _words(wording)
        counts.data = 1 + np.log(counts.data) / 2
        known = in_columns(counts, terms, self.terms) @ diags(self.rarities)
        others = counts.multiply(counts) @ ~among(terms, self.terms) * self.rarities.max() ** 2
        lengths = np.sqrt(known.multiply(known) @ np.ones(len(self.terms)) + others)
        return diags(1 / np.maximum(lengths, 1e-12)) @ known

    def assign(self, wording: Wording) -> tuple[np.ndarray, np.ndarray]:
        """Return each document's kind, and its cosine with the nearest centre."""
        cosines = (self.vectors(wording) @ self.centres).round(9)
        nearest, closeness = cosines.argmax(axis=1), cosines.max(axis=1).clip(0, 1)
        # A part of a member is less close than the whole, by about the root of its share.
        parts = np.sqrt(np.diff(wording.document_edges) / self.sizes[nearest]).clip(LEAST_PART, 1)
        return np.where(closeness > parts * self.least[nearest], nearest, NONE), closeness

    def only(self, kinds: np.ndarray) -> "Kinds":
        return replace(
            self, centres=self.centres[:, kinds], least=self.least[kinds], sizes=self.sizes[kinds]
        )


def or_none(numbers: np.ndarray) -> list[int | None]:
    return [None if number == NONE else number for number in numbers.tolist()]


def find_kinds(wording: Wording, count: int | None, seed: int) -> Kinds | None:
    """Return None if the documents have no words."""
    counts, terms = _words(wording)
    total, holders = counts.shape[0], counts.getnnz(axis=0)
    if not len(terms):
        return None
    common = np.argsort(-holders, kind="stable")[:MOST_TERMS]
    common = common[holders[common] >= min(least_holders(total), holders.max())]
    # A word that is in every document keeps a little weight, for a collection that has no other.
    rarities = np.log((total + 1.01) / (holders[common] + 1))
    kinds = Kinds(terms.take(common).to_pylist(), rarities, *np.empty((3, 0)))

    # A publisher's closing lines would make a kind of its documents, whatever they tell.
    whole, vectors = kinds.vectors(wording), kinds.vectors(wording.without_boilerplate())
    usable = np.flatnonzero(vectors.getnnz(axis=1))
    if not len(usable):
        usable, vectors = np.flatnonzero(whole.getnnz(axis=1)), whole
    groups = group(sparse_unit(vectors[usable]), count, seed)
    centres = _centres(vectors[usable], groups)
    if not count and not _halves_agree(replace(kinds, centres=centres), wording):
        groups = np.zeros_like(groups)
        centres = _centres(vectors[usable], groups)
    closeness = (whole[usable] @ centres)[np.arange(len(groups)), groups]
    members = np.column_stack([closeness, np.diff(wording.document_edges)[usable]])
    usual, sizes = np.array([np.median(members[groups == n], axis=0) for n in np.unique(groups)]).T
    return replace(kinds, centres=centres, least=LEAST_CLOSENESS * usual, sizes=sizes)


def _halves_agree(kinds: Kinds, wording: Wording) -> bool:
    """A real kind shows in a document's odd sentences and in its even ones, by Cohen's kappa."""
    odd, count = np.arange(wording.document_starts[-1]) % 2 == 1, kinds.centres.shape[1]
    halves = [kinds.vectors(wording.keeping(half)) @ kinds.centres for half in (odd, ~odd)]
    judged = np.logical_and(*(half.any(axis=1) for half in halves))
    if judged.mean() < 0.5:
        return True
    one, other = (half[judged].argmax(axis=1) for half in halves)
    chance = np.bincount(one, None, count) @ np.bincount(other, None, count) / len(one) ** 2
    return bool(np.mean(one == other) - chance >= LEAST_KAPPA * (1 - chance))


def _words(wording: Wording) -> tuple[csr_matrix, pa.Array]:
    counts, terms = wording.terms.tally(wording.document_edges)
    words = np.flatnonzero(matches(terms, HAS_LETTER_OR_DIGIT) & ~among(terms, [NAME, NUMBER]))
    return counts[:, words], terms.take(words)


def _centres(vectors: csr_matrix, groups: np.ndarray) -> np.ndarray:
    sums = (membership(groups, groups.max() + 1) @ vectors).toarray()
    np.put_along_axis(sums, np.argsort(-sums, axis=1, kind="stable")[:, IN_A_CENTRE:], 0, axis=1)
    return np.ascontiguousarray(unit(sums).T, np.float32)
