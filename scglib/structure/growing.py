"""Add centres to those that a model has: for new kinds, for a user's own, and for a split."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix, hstack, vstack

from scglib.structure.cases import Told
from scglib.structure.grouping import LEAST_CASES
from scglib.structure.kinds import NONE, Kinds, tf_idf
from scglib.structure.plan import Plan
from scglib.structure.profiles import Profiles
from scglib.structure.pruning import kinds_with
from scglib.structure.seeding import LEAST_CLOSENESS, find_seeds, rarities_of
from scglib.structure.survey import Survey, survey_of
from scglib.structure.vectors import (
    centres_of,
    components,
    cosines_with,
    k_means,
    membership,
    nearest,
    products_by_row,
    sparse_unit,
    unit,
)
from scglib.util.holders import least_holders

POOR = 0.75  # of the closeness of a storyline's median document; most of a new kind's are below it
LEAST_GAIN = 1.4  # how much closer a new kind's median case is to the others than to any centre
NEIGHBOURS = 10  # documents that a storyline from examples starts with, besides those
ROUNDS = 5  # in which it then draws more, and in which the parts of a split settle
COMPONENTS, STARTS = 20, 8  # of the k-means that splits a storyline
# The weight of what the user gave, beside that of the members. For words, the best is taken.
BY_WORDS, BY_EXAMPLES = (0.1, 0.2, 0.35, 0.5, 0.7, 1.0), 0.3


class Grown(NamedTuple):
    kinds: Kinds
    stabilities: dict[int, float]  # of the new storylines, where that is known


def with_new_kinds(
    kinds: Kinds, first_id: int, sample: Profiles, plan: Plan, documents: int
) -> Grown:
    """Group a sample as training does, and keep the groups that no centre serves well."""
    if not (seeds := find_seeds(sample, plan._replace(storylines=None), documents)):
        return Grown(kinds, {})
    cases, wide = sample.cases(seeds.survey.names), _widened(kinds, seeds.survey, plan)
    told = cases.wording.without_boilerplate()
    groups, _ = nearest(seeds.kinds.vectors(told), seeds.kinds.centres)
    vectors = wide.vectors(told)
    centres, before = nearest(vectors, wide.centres)
    are_poor = before < POOR * wide.least[centres] / LEAST_CLOSENESS
    are_poor |= wide.owners[centres] == NONE
    sizes = np.bincount(groups, minlength=len(seeds.shares))
    stabilities: dict[int, float] = {}
    for group in np.argsort(-sizes, kind="stable"):
        members = np.flatnonzero(groups == group)
        if seeds.are_vague[group] or len(members) < LEAST_CASES or are_poor[members].mean() < 0.5:
            continue
        after = np.median(_closeness_to_the_others(vectors[members]))
        if after > LEAST_GAIN * np.median(before[members]):
            number = first_id + len(stabilities)
            wide = _plus(wide, _mean(vectors[members]), cases, members, number)
            stabilities[number] = round(float(seeds.stabilities[group]), 3)
    return Grown(_trimmed(wide, len(kinds.terms)), stabilities)


def with_known_kind(
    kinds: Kinds, number: int, sample: Profiles, plan: Plan, words: Sequence[str]
) -> Kinds | None:
    """Add a storyline for the sample's picked documents: those with these `words`, or examples.

    Return None if too few documents would follow it.
    """
    wide = _widened(kinds, survey_of(sample, plan.is_text)[0], plan)
    vectors, picked = wide.vectors(sample.wording), np.flatnonzero(sample.picked)
    _, closeness = nearest(vectors, wide.centres[:, np.flatnonzero(wide.parents == NONE)])
    if words:
        ones, terms = csr_matrix(np.ones((1, len(words)))), pa.array(wide.terms)
        given = sparse_unit(tf_idf(ones, pa.array(words), terms, wide.rarities))
        members, centre = picked, _drawing(vectors, picked, closeness, given)
    else:
        members, centre = _like(vectors, picked, closeness)
    if len(members) < least_holders(len(sample.picked)) or not centre.nnz:
        return None
    return _trimmed(_plus(wide, centre, sample, members, number), len(kinds.terms))


def with_parts(kinds: Kinds, ids: list[int], members: Told, plan: Plan) -> Kinds | None:
    """Share the first storyline's documents out among these, the largest part first.

    Return None if they make too few parts.
    """
    vectors = sparse_unit(kinds.vectors(members.cases.without_boilerplate()))
    if vectors.shape[0] < len(ids):
        return None
    points = components(vectors, COMPONENTS, plan.seed)
    points = unit(points - points.mean(axis=0))  # what all of them share parts nothing
    tried = (_parted(vectors, k_means(points, len(ids), plan.seed + n)) for n in range(STARTS))
    _, centres = max(tried, key=lambda found: found[0])
    parts, _ = nearest(kinds.vectors(members.documents), centres)
    sizes = np.bincount(parts, minlength=len(ids))
    if sizes.min() < least_holders(members.documents.documents):
        return None
    is_last = ~np.isin(np.arange(len(kinds.owners)), kinds.parents)
    wholes = np.flatnonzero((kinds.owners == ids[0]) & is_last)
    parents, order = np.repeat(wholes, len(ids)), np.argsort(-sizes, kind="stable")
    return _appended(
        kinds,
        centres[:, np.tile(order, len(wholes))],
        least=kinds.least[parents],
        sizes=kinds.sizes[parents],
        owners=np.tile(ids, len(wholes)),
        parents=parents,
    )


def _parted(vectors: csr_matrix, groups: np.ndarray) -> tuple[float, csr_matrix]:
    """Move documents to the nearest group's centre. Return how close they are, and the centres."""
    for _ in range(ROUNDS):
        centres = centres_of(membership(groups, groups.max() + 1) @ vectors)
        groups, closeness = nearest(vectors, centres)
    return closeness.sum(), centres


def without_terms(kinds: Kinds, unwanted: np.ndarray) -> Kinds:
    """Take out some of the terms that `_widened` added, unless a centre has them."""
    are_kept = ~unwanted | (kinds.centres.getnnz(axis=1) > 0)
    return kinds_with(kinds, set(compress(kinds.terms, are_kept)))


def _widened(kinds: Kinds, survey: Survey, plan: Plan) -> Kinds:
    """Add a survey's telling words. Each weighs as an unknown word does, so no document moves."""
    known, telling = set(kinds.terms), survey.terms.filter(pa.array(rarities_of(survey, plan) > 0))
    new = [term for term in telling.to_pylist() if term not in known]
    empty = csr_matrix((len(new), len(kinds.owners)), dtype=np.float32)
    return replace(
        kinds,
        terms=[*kinds.terms, *new],
        rarities=np.append(kinds.rarities, np.full(len(new), kinds.rarities.max())),
        centres=vstack([kinds.centres, empty], format="csr"),
    )


def _trimmed(wide: Kinds, terms_before: int) -> Kinds:
    return without_terms(wide, np.arange(len(wide.terms)) >= terms_before)


def _plus(
    kinds: Kinds, direction: csr_matrix, sample: Profiles, members: np.ndarray, number: int
) -> Kinds:
    """Add a storyline, which asks of a document what its `members` in a sample show."""
    centre = centres_of(direction)
    usual = np.median(cosines_with(kinds.vectors(sample.wording.take(members)), centre))
    size = np.median(sample.tokens[members])
    return _appended(
        kinds, centre, least=LEAST_CLOSENESS * usual, sizes=size, owners=number, parents=NONE
    )


def _appended(kinds: Kinds, centres: csr_matrix, **more: np.ndarray | float) -> Kinds:
    longer: dict[str, Any] = {
        name: np.append(getattr(kinds, name), values) for name, values in more.items()
    }
    return replace(kinds, centres=hstack([kinds.centres, centres], format="csr"), **longer)


def _drawing(
    vectors: csr_matrix, wanted: np.ndarray, closeness: np.ndarray, words: csr_matrix
) -> csr_matrix:
    """Return the centre that best draws just the `wanted` documents, which have some `words`.

    `closeness` is each document's cosine with its own centre.
    """

    def f1(centre: csr_matrix) -> float:
        drawn = (vectors @ centre.T).toarray().ravel() > closeness
        return drawn[wanted].sum() / max(drawn.sum() + len(wanted), 1)

    mean = _mean(vectors[wanted])
    return max((sparse_unit(mean + weight * words) for weight in BY_WORDS), key=f1)


def _like(
    vectors: csr_matrix, examples: np.ndarray, closeness: np.ndarray
) -> tuple[np.ndarray, csr_matrix]:
    """Return the documents that are more like some examples than like their own centres.

    `closeness` is their cosines with those. The examples' centre is returned too.
    """
    given = _mean(vectors[examples])
    likeness = (vectors @ given.T).toarray().ravel()
    closest = np.argsort(-likeness, kind="stable")[: len(examples) + NEIGHBOURS]
    members = np.union1d(examples, closest[likeness[closest] > 0])
    for _ in range(ROUNDS):
        centre = sparse_unit(_mean(vectors[members]) + BY_EXAMPLES * given)
        drawn = np.flatnonzero((vectors @ centre.T).toarray().ravel() > closeness)
        members = np.union1d(examples, drawn)
    return members, centre


def _mean(vectors: csr_matrix) -> csr_matrix:
    return sparse_unit(membership(np.zeros(vectors.shape[0], int), 1) @ sparse_unit(vectors))


def _closeness_to_the_others(vectors: csr_matrix) -> np.ndarray:
    """Return each one's cosine with the centre of the rest. A small group would flatter itself."""
    units = sparse_unit(vectors)
    total = membership(np.zeros(units.shape[0], int), 1) @ units
    products, squares = (units @ total.T).toarray().ravel(), products_by_row(units, units)
    rest = np.sqrt(np.maximum(products_by_row(total, total) - 2 * products + squares, 1e-9))
    return np.sqrt(products_by_row(vectors, vectors)) * (products - squares) / rest
