"""Find the storylines' centres in a sample, and move them to fit further documents."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from scglib.structure.emphasis import Emphasis
from scglib.structure.grouping import Grouping
from scglib.structure.halves import Halves
from scglib.structure.kinds import Kinds, tf_idf
from scglib.structure.plan import Plan
from scglib.structure.profiles import Profiles
from scglib.structure.survey import Survey, survey_of
from scglib.structure.vectors import (
    centres_of,
    membership,
    nearest,
    products_by_row,
    sparse_unit,
    strongest,
)
from scglib.text.features.token_arrays import among
from scglib.text.features.wording import Wording, are_telling
from scglib.util.holders import least_holders

RARITY_POWER = 1.2
MOST_LEAD = 8.0
SUMS_UP = (1.0, 1.15)  # how much an opening is like the rest: for no lead, and for the most
JUDGED = 2_000  # documents, on which that is measured
LEAST_CLOSENESS = 0.45  # for a document to follow a storyline, as a share of its members' median
IN_A_SUM = 2_000  # terms that a task reports of each centre
# People open chats with these, each by habit, so they would sort people and not what they ask for.
COURTESIES = (
    *("hello", "hey", "hi", "bye", "goodbye", "please", "kindly", "thank", "thanks"),
    *("alright", "nope", "ok", "okay", "sure", "yeah", "yep", "yes", "yup"),
)


class Seeds(NamedTuple):
    """What a sample shows. Each centre is a storyline of its own."""

    kinds: Kinds
    shares: np.ndarray  # of the documents, that are nearest to each centre
    stabilities: np.ndarray
    are_vague: np.ndarray
    survey: Survey


def find_seeds(sample: Profiles, plan: Plan, documents: int) -> Seeds | None:
    """The corpus has so many `documents`. Return None if those of the sample share no words."""
    survey, cases = survey_of(sample, plan.is_text)
    if not len(terms := survey.terms):
        return None
    # A publisher's closing lines would make a kind of its documents, whatever they tell.
    told, rarities = cases.wording.without_boilerplate(), _rarities(survey, plan)
    emphasis = Emphasis(plan.source, _lead(told, terms, rarities))

    def vectors_of(wording: Wording) -> csr_matrix:
        return tf_idf(*emphasis.counts(wording), terms, rarities).astype(np.float32)

    counts, own = emphasis.counts(told)
    vectors = sparse_unit(tf_idf(counts, own, terms, rarities)).astype(np.float32)
    usable = np.flatnonzero(vectors.getnnz(axis=1))
    if not len(usable):
        return None
    plain = sparse_unit(tf_idf(counts, own, terms, np.sign(rarities))[usable]).astype(np.float32)
    vectors, weights = vectors[usable], _weights(vectors[usable])
    in_corpus = survey.cases * documents / sample.wording.documents
    odd = np.arange(told.document_starts[-1]) % 2 == 1
    halves = Halves(vectors, *(vectors_of(told.keeping(half))[usable] for half in (odd, ~odd)))
    beginnings = None
    if told.speakers is not None:
        starts, owners = told.document_starts, told.owners
        are_early = 2 * np.arange(len(owners)) < (starts[:-1] + starts[1:])[owners]
        beginnings = sparse_unit(vectors_of(told.keeping(are_early))[usable])
    if plan.storylines:  # a centre of one or two documents would be a profile of them
        sampled = sample.wording.documents
        plan = plan._replace(storylines=min(plan.storylines, sampled // least_holders(sampled)))
    grouping = Grouping(vectors, plain, halves, weights, in_corpus, plan, beginnings)
    groups, stabilities = grouping.stable_groups()

    numbers, centres = np.arange(groups.max() + 1), grouping.centres(groups)
    own_centres = (centres[:, [number]] for number in numbers)
    whole, tokens = vectors_of(cases.wording)[usable], cases.tokens[usable]
    least = [np.median((whole[groups == n] @ own).toarray()) for n, own in enumerate(own_centres)]
    sizes = np.array([np.median(tokens[groups == number]) for number in numbers])
    limits = LEAST_CLOSENESS * np.array(least, float), sizes
    kinds = Kinds(terms.to_pylist(), rarities, centres, *limits, numbers, emphasis)
    found, _ = nearest(vectors_of(sample.wording), centres)
    shares = np.bincount(found, minlength=kinds.count) / len(found)
    return Seeds(kinds, shares, stabilities, grouping.are_vague(groups), survey)


def sums_of(kinds: Kinds, cases: Profiles) -> csr_matrix:
    """Add up the vectors of the documents that are nearest to each centre, as (centres, terms)."""
    vectors = sparse_unit(kinds.vectors(cases.wording.without_boilerplate()))
    centres, _ = nearest(vectors, kinds.centres)
    return strongest(membership(centres, len(kinds.owners), _weights(vectors)) @ vectors, IN_A_SUM)


def moved(kinds: Kinds, sums: Iterable[csr_matrix]) -> Kinds:
    """A centre that no document is nearest to stays where it is."""
    return replace(kinds, centres=centres_of(sum(sums, 1e-6 * kinds.centres.T.tocsr())))


def _rarities(survey: Survey, plan: Plan) -> np.ndarray:
    """A word that is in every document keeps a little weight, for a collection with no other."""
    rarities = np.log((survey.cases + 1.01) / (survey.holders + 1)) ** RARITY_POWER
    telling = are_telling(survey.terms, plan.language) & ~among(survey.terms, COURTESIES)
    return rarities * telling if plan.is_text and telling.any() else rarities


def _weights(vectors: csr_matrix) -> np.ndarray:
    """A document with fewer words than most is weaker evidence of its kind."""
    words = vectors.getnnz(axis=1)
    return np.minimum(words / max(np.median(words), 1), 1)


def _lead(wording: Wording, terms: pa.Array, rarities: np.ndarray) -> float:
    """Let the opening count more if it sums the documents up, as a news story's lead does.

    It does so if the first or second sentence is more like the rest than the others are.
    """
    lengths = np.diff(wording.document_starts)
    judged = np.flatnonzero(lengths > 2)[:JUDGED]
    if not len(judged):
        return 0.0
    wording = wording.take(judged)
    apart = wording._replace(document_starts=np.arange(len(wording.sentence_starts)))
    sentences = sparse_unit(tf_idf(*Emphasis().counts(apart), terms, rarities))
    adding, firsts = membership(wording.owners, len(judged)), wording.document_starts[:-1]
    sums = adding @ sentences

    def with_the_rest(rows: csr_matrix, own: np.ndarray) -> np.ndarray:
        return products_by_row(rows, sums) - own

    are_told = np.sign(sentences.getnnz(axis=1))
    usual = np.mean(with_the_rest(sums, adding @ are_told) / lengths[judged])
    best = max(with_the_rest(sentences[firsts + n], are_told[firsts + n]).mean() for n in (0, 1))
    return float(np.interp(best / max(usual, 1e-6), SUMS_UP, (0, MOST_LEAD)).round(3))
