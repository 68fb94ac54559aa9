import numpy as np
import pytest

from scglib.sketch.packed import Packed
from scglib.sketch.ranks import RankIndex, index_bytes
from tests.sketch.indexes import index_of, planted


@pytest.mark.parametrize("width", range(1, 8))
def test_packed_numbers_come_back_whole(width):
    most = 256**width - 1
    values = np.array([most, 0, most // 3, most])
    packed = Packed.of(values, most)
    assert packed.raw.shape[1] == width
    assert (packed[:].tolist(), packed[np.array([3, 2])].tolist()) == (
        values.tolist(),
        [most, most // 3],
    )


def test_a_documents_terms_are_in_the_order_of_their_first_mention():
    index = index_of([["c", "a", "c", "b", "a"], [], ["b", "a"]], [5, 1, 3])
    index = RankIndex.from_arrays(index.terms, index.to_arrays())
    assert [part.tolist() for part in index.postings_of(np.arange(3))] == [
        [1, 1, 2, 2, 2],
        [1, 0, 2, 0, 1],
    ]


def test_the_size_is_as_stated_and_under_four_bytes_a_posting_each_way():
    index = index_of(planted(2_000)[1], k=500)
    size = sum(array.nbytes for array in index.to_arrays())
    assert size == index_bytes(8, 2_000, len(index.ranks)) < 2 * 4 * len(index.ranks)
    for terms, documents, postings in [(8_051, 1_655_193, 21_500_000), (500_000, 9_900_000, 10**8)]:
        assert index_bytes(terms, documents, postings) < 2 * 4 * postings
