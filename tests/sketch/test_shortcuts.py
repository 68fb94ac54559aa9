"""The quick ways to a query's answer give what the plain ones do."""

import numpy as np
import pyarrow as pa
import pytest

from scglib.sketch import bottomk, ranking, ranks, shortlist
from scglib.sketch.packed import Packed
from scglib.sketch.ranking import Ranker, best_of
from scglib.sketch.ranks import RankIndex
from scglib.sketch.sampling import Sampler
from tests.sketch.indexes import index_of

K = 60


@pytest.fixture(scope="module", params=["random", "sorted"])
def held(request):
    """Which document holds which term, by rank. In sorted ones every guess at a count is wrong."""
    rng = np.random.default_rng(0)
    held = rng.random((1_500, 300)) < 0.6 / np.arange(1, 301) ** 0.6
    return held if request.param == "random" else held[np.lexsort(held[:, 5::-1].T)]


@pytest.fixture(scope="module")
def index(held):
    names = np.array([f"t{n:03d}" for n in range(held.shape[1])])
    lists, hashes = pa.array([names[row].tolist() for row in held]), np.arange(len(held))
    return RankIndex.build(pa.table(bottomk.sketch(lists, hashes, K)), hashes)


@pytest.mark.parametrize("plain_queries", [0, 1_000], ids=["compiled", "plain"])
def test_the_top_terms_are_those_of_counting_the_samples_outright(
    held, index, plain_queries, monkeypatch
):
    monkeypatch.setattr(ranking, "PLAIN_QUERIES", plain_queries)
    hashes = np.arange(len(held))
    ends = np.array([r[K - 1] if len(r) > K else len(held) for r in map(np.flatnonzero, held.T)])
    for seeds in ([0], [3], [150], [299], [0, 1], [2, 200]):
        sampled = hashes[:, None] < np.minimum(ends, ends[seeds].min())
        together = sampled & held[:, seeds].all(axis=1, keepdims=True)
        support = (together & held).sum(0)
        expected = together.sum(0) * (sampled & held).sum(0) / sampled.sum(0)
        scores = np.where(support > 0, np.log((support + 2) / (expected + 2)), -np.inf)
        scores[seeds] = -np.inf
        found = Ranker(Sampler(index, K), "smoothed", 0, 1).top(seeds, 5)
        assert found.tolist() == best_of(scores, support, 5).tolist()


def rows_of(ranker, seeds, n):
    return ranker.rows(ranker.best(seeds, n))


@pytest.mark.parametrize("k", [K, 20])
@pytest.mark.parametrize("paper", [False, True])
def test_later_queries_give_the_rows_that_the_first_would(index, k, paper, monkeypatch):
    rng = np.random.default_rng(0)
    for among, count in [(300, 1), (300, 2), (10, 1), (10, 2), (10, 3)] * 8:
        seeds = rng.choice(among, count, replace=False).tolist()
        n, min_df, min_support = rng.choice([1, 5, 2**62]), rng.choice([0, 40]), rng.choice([1, 3])
        ranker = Ranker(Sampler(index, k, paper), "smoothed", min_df, min_support)
        monkeypatch.setattr(ranking, "PLAIN_QUERIES", 1)
        first = rows_of(ranker, seeds, int(n))
        assert rows_of(ranker, seeds, int(n)) == first


def test_later_queries_keep_every_tie_and_read_documents_of_one_term(monkeypatch):
    monkeypatch.setattr(ranking, "PLAIN_QUERIES", 0)
    index = index_of([["a", *(f"t{n:02d}" for n in range(40))], ["a"], ["b"]])
    ranker = Ranker(Sampler(index, "all"), "smoothed", 0, 1)
    assert [row.term for row in rows_of(ranker, [0], 3)] == ["t00", "t01", "t02"]
    assert ranker.best([0], 3).meetings.support[0] == 2
    assert rows_of(ranker, [0, 1], 3) == []


def test_the_shortlist_leaves_out_most_terms(index):
    meetings = shortlist.meet(Sampler(index, K), [0])
    listed = meetings.support > 0
    assert 5 <= len(shortlist.contenders(meetings, listed, 2, 5)) < listed.sum() / 4


@pytest.mark.parametrize("most_read", [0, 10**9], ids=["bisected", "read"])
def test_ranks_below_a_limit_are_counted(held, index, most_read, monkeypatch):
    monkeypatch.setattr(ranks, "MOST_READ", most_read)
    limits = np.random.default_rng(0).integers(0, len(held) + 1, held.shape[1])
    below = held & (np.arange(len(held))[:, None] < limits)
    found = index.count_below(np.arange(len(limits)), limits)
    assert found.tolist() == np.minimum(below.sum(0), K).tolist()


@pytest.mark.parametrize("most", [200, 60_000, 70_000, 2**40])
def test_runs_of_packed_numbers_are_their_slices(most):
    values = np.random.default_rng(0).integers(0, most, 50)
    packed, none = Packed.of(values, most), np.zeros(0, np.int64)
    found = packed.runs(np.array([2, 9, 9, 45]), np.array([5, 9, 12, 50]))
    assert found.tolist() == [*values[2:5], *values[9:12], *values[45:]]
    assert packed.runs(none, none).tolist() == []
