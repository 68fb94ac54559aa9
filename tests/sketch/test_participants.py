"""Sketches whose units differ widely in size, and come in documents."""

import numpy as np
import pytest

from scglib.sketch import ranking
from scglib.sketch.hashing import participant_hashes
from scglib.sketch.ranking import Ranker, best_of
from scglib.sketch.sampling import Sampler
from scglib.sketch.sizes import Sizes
from scglib.sketch.tables import count
from tests.sketch.indexes import index_of


def test_a_participants_hash_is_splitmix64_of_its_document_and_number():
    # The generator's first outputs from the state 0, as its reference code gives them.
    published = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    hashes = participant_hashes(np.array([0, 5, 0]), np.array([3, 0, 1]))
    assert hashes.tolist() == [value >> 1 for value in (*published, published[0])]


def test_intervals_cover_the_truth_although_a_documents_participants_are_alike():
    rng, covered = np.random.default_rng(0), []
    counts = rng.integers(1, 30, 600)
    kinds = rng.choice(4, len(counts), p=[0.3, 0.2, 0.2, 0.3])
    chains = [[["a", "b"], ["a"], ["b"], ["c"]][kind] for kind in np.repeat(kinds, counts)]
    for _ in range(400):
        hashes = participant_hashes(rng.integers(2**63, size=len(counts)), counts)
        found = count(Sampler(index_of(chains, hashes, 200), 200), [0, 1])
        covered.append(found.low <= counts[kinds == 0].sum() <= found.high)
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.fixture(scope="module")
def unequal():
    """Large units draw their terms at random. Only "p" and "q" really go together."""
    rng = np.random.default_rng(0)
    large = [[f"t{n:02}" for n in rng.choice(60, 12, replace=False)] for _ in range(600)]
    index = index_of(
        [*large, *[["p", "q"]] * 40, *[["q", "r"], ["r", "s"]] * 200, *[["z"]] * 9_000]
    )
    return index, Sizes.of(index, index.lengths_of(np.arange(index.documents)))


def test_terms_that_only_share_large_units_are_not_tied(unequal):
    index, sizes = unequal

    def score(sampler, seed, term):
        ranker = Ranker(sampler, "smoothed", 1, 1)
        return ranker.scores(sampler.meet([index.terms.index(seed)]))[index.terms.index(term)]

    plain, allowing = Sampler(index, "all"), Sampler(index, "all", sizes=sizes)
    assert score(plain, "t00", "t01") > 2
    assert np.mean([score(allowing, "t00", f"t{n:02}") for n in range(1, 60)]) == pytest.approx(
        0, abs=0.1
    )
    assert score(allowing, "p", "q") > 1


@pytest.mark.parametrize("k", [50, "all"])
def test_the_shortcut_to_the_best_terms_allows_for_size_too(unequal, k, monkeypatch):
    monkeypatch.setattr(ranking, "PLAIN_QUERIES", 0)
    ranker = Ranker(Sampler(unequal[0], k, sizes=unequal[1]), "smoothed", 1, 1)
    for seed in range(4, 30):
        meetings = ranker.sampler.meet([seed])
        expected = best_of(ranker.scores(meetings), meetings.support, 3)
        assert ranker.top([seed], 3).tolist() == expected.tolist()
