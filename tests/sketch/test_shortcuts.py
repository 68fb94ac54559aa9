"""The quick ways to a query's answer give what the plain ones do."""

import numpy as np
import pyarrow as pa
import pytest

from scglib.sketch import bottomk
from scglib.sketch.packed import Packed
from scglib.sketch.ranking import Ranker, best_of
from scglib.sketch.ranks import RankIndex
from scglib.sketch.sampling import Sampler

K = 60


@pytest.fixture(scope="module", params=["random", "sorted"])
def held(request):
    """Which document holds which term, by rank. In sorted ones every guess at a count is wrong."""
    rng = np.random.default_rng(0)
    held = rng.random((1_500, 300)) < 0.6 / np.arange(1, 301) ** 0.6
    return held if request.param == "random" else held[np.lexsort(held[:, 5::-1].T)]


def test_the_top_terms_are_those_of_counting_the_samples_outright(held):
    names = np.array([f"t{n:03d}" for n in range(held.shape[1])])
    lists, hashes = pa.array([names[row].tolist() for row in held]), np.arange(len(held))
    index = RankIndex.build(pa.table(bottomk.sketch(lists, hashes, K)), hashes)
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


@pytest.mark.parametrize("most", [200, 60_000, 70_000, 2**40])
def test_runs_of_packed_numbers_are_their_slices(most):
    values = np.random.default_rng(0).integers(0, most, 50)
    packed, none = Packed.of(values, most), np.zeros(0, np.int64)
    found = packed.runs(np.array([2, 9, 9, 45]), np.array([5, 9, 12, 50]))
    assert found.tolist() == [*values[2:5], *values[9:12], *values[45:]]
    assert packed.runs(none, none).tolist() == []
