import math
from functools import cache
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, multivariate_hypergeom

from scglib.sketch import tables
from scglib.sketch.estimators import estimate
from scglib.sketch.hashing import hashes_of
from scglib.sketch.ranking import Ranker
from scglib.sketch.sampling import Sampler, Samples
from scglib.sketch.tables import count
from tests.sketch.indexes import index_of, planted

# Twenty documents, in the permutation's order. With k = 4, "a" is cut after document 6 and "b"
# after document 9, while "c" is complete.
POSTINGS = {"a": {1, 2, 4, 6, 11, 12, 15, 18}, "b": {2, 3, 6, 9, 12}, "c": {2, 4}}
WORKED = index_of([[t for t in POSTINGS if n in POSTINGS[t]] for n in range(1, 21)], k=4)
HELD, DOCUMENTS = planted(3_000)
QUERIES = [*map(list, combinations(range(8), 2)), [0, 1, 2], [2, 3, 4], [0, 1, 2, 3]]
TRUE = np.array([HELD[:, query].all(axis=1).sum() for query in QUERIES])


@cache
def over_200_hash_seeds(paper):
    """Return each field of `Count` as (seeds, queries)."""
    ids, found = pa.array(map(str, range(len(HELD)))), []
    for seed in range(200):
        sampler = Sampler(index_of(DOCUMENTS, hashes_of(ids, seed), 150), 150, paper)
        found.append([count(sampler, query)[1:8] for query in QUERIES])
    return dict(zip(tables.Count._fields[1:8], np.moveaxis(found, 2, 0), strict=True))


def test_the_papers_sample_runs_to_the_smallest_last_entry():
    samples = Sampler(WORKED, 4, paper=True).meet([0]).samples(np.array([1, 2]))
    assert (samples.size.tolist(), samples.support.tolist()) == ([6, 4], [2, 2])
    expected = [math.log((2 / 6) / (4 / 6 * 3 / 6)), math.log((2 / 4) / (3 / 4 * 2 / 4))]
    assert estimate(samples, paper=True).pmi[0] == pytest.approx(expected)


def test_the_default_sample_stops_before_a_cut_and_a_complete_list_does_not_limit_it():
    ranker = Ranker(Sampler(WORKED, 4), "smoothed", 0, 1)
    meetings = ranker.sampler.meet([0])
    assert (meetings.size[1:].tolist(), meetings.support[1:].tolist()) == ([5, 5], [1, 2])
    scores = ranker.scores(meetings)
    assert scores == pytest.approx([-np.inf, math.log(3 / (3 * 2 / 5 + 2)), math.log(4 / 3.2)])
    # 2 in 5 would scale to 8 documents, but "c" is in only 2.
    (row,) = ranker.rows(ranker.rank(meetings, 1))
    assert row.low == row.pmi == row.high == pytest.approx(math.log(2 * 20 / (8 * 2)))


@pytest.mark.parametrize(
    "cells", [(20, 30, 10, 140), (3, 47, 25, 125), (30, 20, 0, 150), (9, 36, 22, 133)]
)
def test_a_pairs_estimate_is_the_likeliest_count_given_the_margins(cells):
    def likelihood(a):
        return multivariate_hypergeom.logpmf(cells, [a, 500 - a, 300 - a, 1200 + a], 200)

    best = max(range(cells[0], 301 - cells[2]), key=likelihood)
    both, first, second, _ = np.array(cells)[:, None]
    counts, df = np.array([both + first, both + second]), np.array([[500], [300]])
    found = estimate(Samples(np.array([200]), both, counts, df, 2_000))
    assert found.joint[0, 0] == pytest.approx(best, abs=1.5)


def test_the_unclamped_estimate_is_unbiased():
    values = over_200_hash_seeds(False)["unclamped"] / TRUE
    assert (abs(values.mean(axis=0) - 1) < 3.5 * values.std(axis=0) / 200**0.5).all()
    assert abs(values.mean() - 1) < 3 * values.mean(axis=1).std() / 200**0.5


@pytest.mark.parametrize("paper", [False, True])
def test_the_bias_of_counting_the_last_entry_shows_when_every_permutation_is_tried(paper):
    means = []
    for places in combinations(range(9), 5):
        index = index_of([["a", "b"] * (n in places) for n in range(9)], k=3)
        means.append(count(Sampler(index, 3, paper), [0, 1]).unclamped)
    assert (np.mean(means) == pytest.approx(5)) != paper


@pytest.mark.parametrize("queries", [slice(0, -3), slice(-3, None)], ids=["pairs", "more"])
@pytest.mark.parametrize("paper", [False, True])
def test_intervals_hold_the_true_count_about_95_times_in_100(queries, paper):
    found = over_200_hash_seeds(paper)
    hits = ((found["low"] <= TRUE) & (found["high"] >= TRUE))[:, queries]
    enough = (found["sample"].mean(axis=0) * TRUE / len(HELD))[queries] >= 20
    assert enough.sum() >= 3
    assert 0.92 <= hits[:, enough].mean() <= 0.98


def test_exact_margins_beat_the_papers_estimate_most_where_overlap_is_strong():
    own, papers = (
        ((over_200_hash_seeds(p)["joint"] - TRUE) ** 2).mean(axis=0) ** 0.5 for p in (False, True)
    )
    assert (own < papers).all()
    assert own[0] < papers[0] / 2


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sets(st.sampled_from("abcd")), min_size=1, max_size=40),
    st.integers(2, 8),
    st.booleans(),
)
def test_any_count_is_finite_and_possible(documents, k, paper):
    index = index_of([*map(sorted, documents), ["a"]], k=k)
    sampler = Sampler(index, k, paper)
    for length in range(1, len(index.terms) + 1):
        found = count(sampler, list(range(length)))
        table = np.array([cell.documents for cell in found.table])
        numbers = [*found[1:11], *(found.similarities or {}).values(), *table]
        assert np.isfinite([number for number in numbers if number is not None]).all()
        assert -1e-9 <= found.low <= found.joint + 1e-9 <= found.high + 2e-9
        assert (table[0], table.sum()) == pytest.approx((found.joint, index.documents), abs=0.02)
        assert (table >= 0).all()
        if not paper:
            assert found.support <= found.low <= found.high <= min(found.frequencies)
            margins = [sum(c.documents for c in found.table if t in c.holds) for t in found.terms]
            assert margins == pytest.approx(found.frequencies, abs=0.02)
        if length > 1 and found.support:
            samples = sampler.meet(list(range(1, length))).samples(np.array([0]))
            assert estimate(samples, paper).pmi[:, 0] == pytest.approx(found[8:11], abs=1e-9)


def test_a_pairs_similarities_and_likelihood_ratio_are_the_usual_ones():
    sampler, (a, b) = Sampler(index_of(DOCUMENTS), "all"), HELD[:, [2, 5]].T
    table = [[(a & b).sum(), (a & ~b).sum()], [(~a & b).sum(), (~a & ~b).sum()]]
    found = count(sampler, [2, 5])
    g2 = chi2_contingency(table, correction=False, lambda_="log-likelihood")[0]
    assert [cell.documents for cell in found.table] == np.ravel(table).tolist()
    assert found.similarities == pytest.approx(
        {
            "cosine": (a & b).sum() / math.sqrt(a.sum() * b.sum()),
            "correlation": np.corrcoef(a, b)[0, 1],
            "jaccard": (a & b).sum() / (a | b).sum(),
            "average_mutual_information": g2 / 2 / len(a),
        }
    )
    assert Ranker(sampler, "llr", 0, 1).scores(sampler.meet([2]))[5] == pytest.approx(g2)


def test_a_further_term_cannot_raise_a_count_that_is_known_exactly():
    documents = [["c"]] * 50 + [["a", "c"], ["b", "c"]] * 10 + [["a", "b", "c"]] * 3
    assert count(Sampler(index_of(documents, k=20), 20), [0, 2, 1]).high == 3


def test_a_term_that_is_common_in_the_sample_by_chance_does_not_suit_every_seed():
    index = index_of([["a", "b"]] * 10 + [["a"]] * 500, k=20)
    assert Ranker(Sampler(index, 20), "smoothed", 0, 1).scores(Sampler(index, 20).meet([0]))[1] == 0


def test_terms_that_avoid_each_other_rank_last_by_likelihood_ratio():
    index = index_of([["a", "b", "c"], *[["a", "c"], ["a"], ["b"], ["b"]] * 20])
    assert Ranker(Sampler(index, "all"), "llr", 0, 1).top([0], 5).tolist() == [2, 1]


def test_terms_that_never_meet_in_the_sample_have_only_an_upper_bound():
    found = count(Sampler(index_of([["a"], ["b"]] * 100, k=20), 20), [0, 1])
    assert (found.joint, found.low, found.pmi, found.pmi_low) == (0, 0, None, None)
    assert found.similarities is None
    assert 3 < found.high < 15
    assert found.pmi_high == pytest.approx(math.log(found.high * 200 / 100**2))


@pytest.mark.parametrize("paper", [False, True])
def test_an_exact_index_can_answer_as_a_smaller_one_would(paper):
    small, whole = (Sampler(index_of(DOCUMENTS, k=k), 100, paper) for k in (100, None))
    assert count(small, [0, 4, 7]) == count(whole, [0, 4, 7])
    one, other = (Ranker(s, "pmi", 0, 1).scores(s.meet([1, 6])) for s in (small, whole))
    assert one.tolist() == other.tolist()
