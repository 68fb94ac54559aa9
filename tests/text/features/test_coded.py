from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa

from scglib.text.features.coded import Coded

WORDS = ["The", "cat", "saw", "the", "Cat", "and", "the", "cat", "saw", "it"]
CODED = Coded.of(pa.array(WORDS))


def assert_codes(coded, values):
    assert coded.distinct.to_pylist() == list(dict.fromkeys(values))
    assert coded.values_at(np.arange(len(coded.codes))) == values


def test_a_part_has_only_its_own_values_in_the_order_of_their_appearance():
    assert_codes(CODED.take(np.array([9, 1, 7, 0])), ["it", "cat", "cat", "The"])
    assert_codes(CODED.take(np.array([], int)), [])


def test_lowering_joins_the_values_that_differ_only_in_case():
    assert_codes(CODED.lower(), [word.lower() for word in WORDS])


def test_the_last_mask_wins_where_several_are_true():
    masks = {"X": CODED.matches("^[A-Z]"), "Y": CODED.among(["cat", "Cat"])}
    expected = ["X", "Y", "saw", "the", "Y", "and", "the", "Y", "saw", "it"]
    assert_codes(CODED.replacing(masks), expected)


def test_a_value_from_either_of_two_merged_sequences_has_one_code():
    merged = CODED.merged(CODED.lower(), np.arange(len(WORDS)) == 0)
    assert_codes(merged, ["the", *WORDS[1:]])


def test_a_tally_counts_each_span():
    starts = np.array([0, 7, 7, 10])
    counts, values = CODED.tally(starts)
    spans = [Counter(WORDS[first:end]) for first, end in pairwise(starts)]
    expected = [[span[value] for value in values.to_pylist()] for span in spans]
    assert counts.toarray().tolist() == expected
    assert counts.getnnz(axis=1).tolist() == list(map(len, spans))


def test_spans_share_a_code_only_if_they_have_the_same_values():
    assert CODED.spans(np.array([0, 1, 3, 3, 7, 7, 9, 10])).codes.tolist() == [0, 1, 2, 3, 2, 1, 4]
