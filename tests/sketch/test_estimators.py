import math

import numpy as np
import pyarrow as pa
import pytest

from scglib.schema import STRINGS
from scglib.sketch import bottomk, estimators, sampling
from scglib.sketch.ranks import RankIndex


def index_of(documents, hashes, k):
    sketches = bottomk.sketch(pa.array(documents, STRINGS), np.array(hashes), k)
    return RankIndex.build(pa.Table.from_batches([sketches]), np.array(hashes))


# Twenty documents, in the permutation's order. With k = 4, "a" is cut after document 6 and "b"
# after document 9, while "c" is complete.
POSTINGS = {"a": {1, 2, 4, 6, 11, 12, 15, 18}, "b": {2, 3, 6, 9, 12}, "c": {2, 4}}
WORKED = index_of(
    [[term for term in POSTINGS if n in POSTINGS[term]] for n in range(1, 21)], range(1, 21), 4
)


def test_the_papers_sample_runs_to_the_smallest_last_entry():
    samples = sampling.draw(WORKED, sampling.paper_extents(WORKED), [0], 0)
    assert (samples.size.tolist(), samples.support.tolist()) == ([6, 4], [2, 2])
    found = estimators.as_in_the_paper(samples)
    expected = [math.log((2 / 6) / (4 / 6 * 3 / 6)), math.log((2 / 4) / (3 / 4 * 2 / 4))]
    assert found.pmi == pytest.approx(expected)
    assert found.score == pytest.approx(expected)


def test_the_default_sample_stops_before_a_cut_and_a_complete_list_does_not_limit_it():
    samples = sampling.draw(WORKED, sampling.known_extents(WORKED), [0], 0)
    assert (samples.size.tolist(), samples.support.tolist()) == ([5, 5], [1, 2])
    found = estimators.with_exact_margins(samples)
    # 1 in 5 scales to 4 documents. 2 in 5 would scale to 8, but "c" is in only 2.
    assert found.pmi == pytest.approx([math.log(4 * 20 / (8 * 5)), math.log(2 * 20 / (8 * 2))])
    assert found.score == pytest.approx([math.log(3 / (3 * 5 / 20 + 2)), math.log(4 / 2.3)])
    assert found.low[1] == found.high[1]


def test_seeds_that_never_meet_give_no_candidates():
    index = index_of([["a", "c"], ["b", "c"]], [1, 2], None)
    samples = sampling.draw(index, sampling.known_extents(index), [0, 1], 0)
    assert len(estimators.with_exact_margins(samples).pmi) == 0


@pytest.mark.parametrize("seeds", [[0], [0, 1]])
def test_intervals_hold_the_true_pmi_about_95_times_in_100(seeds):
    rng = np.random.default_rng(0)
    held = rng.random((3000, 8)) < np.where(rng.random((3000, 1)) < 0.3, 0.7, 0.1)
    documents = [[f"t{term}" for term in np.flatnonzero(row)] for row in held]
    joint = (held[:, seeds].all(axis=1, keepdims=True) & held).mean(axis=0)
    truth = np.log(joint / held.mean(axis=0) / held[:, seeds].mean(axis=0).prod())
    hits = []
    for _ in range(150):
        index = index_of(documents, rng.permutation(3000), 150)
        samples = sampling.draw(index, sampling.known_extents(index), seeds, 0)
        found = estimators.with_exact_margins(samples)
        assert (found.low <= found.pmi).all()
        assert (found.pmi <= found.high).all()
        hits += list(
            (found.low <= truth[samples.candidates]) & (truth[samples.candidates] <= found.high)
        )
    assert 0.92 <= np.mean(hits) <= 0.98
