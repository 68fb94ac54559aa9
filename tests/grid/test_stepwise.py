import numpy as np
import pytest

from scglib import InputError, SequentialGrid
from scglib.grid import inference
from scglib.grid.documents import Batch, Documents, sliced
from scglib.parallel.train.tables import by_words
from tests.grid.oracles import story_lists


def one_word_each(*words):
    edges = np.arange(len(words) + 1)
    return Documents(np.array(words, np.int32), edges, edges)


def test_the_steps_of_an_iteration_take_every_document_once():
    batches = [one_word_each(0, 1), one_word_each(2), one_word_each(3, 4, 5, 6)]
    parts = [
        [word for b in sliced(batches, slice(n, None, 3)) for word in b.tokens] for n in range(3)
    ]
    assert parts == [[0, 3, 6], [1, 4], [2, 5]]


def test_with_one_cell_the_result_is_the_weighted_mean_of_the_parts():
    model = SequentialGrid((1, 1, 1), batches=2, iterations=1, min_count=1, prior=1e-6)
    weight = 2**-0.6  # of the second step, and the first has the rest
    emissions = model.fit([[["a"]], [["b"]]]).to_hmm()[2]
    np.testing.assert_allclose(emissions, [[1 - weight, weight]], atol=1e-5)


def test_stepwise_em_gets_further_in_the_same_passes():
    documents = story_lists(600)
    full, stepwise = (
        SequentialGrid((4, 4, 5), iterations=2, batches=n).fit(documents[:500]) for n in (1, 5)
    )
    assert (
        stepwise.log_likelihood(documents[500:]).sum() > full.log_likelihood(documents[500:]).sum()
    )


def test_more_steps_than_documents_and_a_mixture_are_refused():
    with pytest.raises(InputError, match="at most 3"):
        SequentialGrid((2, 2, 2), batches=4, min_count=1).fit(story_lists(3))
    with pytest.raises(InputError, match="`batches=1`"):
        SequentialGrid(batches=2, mixture=True)


def test_a_partition_that_touches_few_words_returns_only_their_rows():
    model = SequentialGrid((4, 4, 5), iterations=1).fit(story_lists(200))
    parameters = model._trained.fit.parameters
    hmm = parameters.trainer(parameters.histograms(np.float32))
    found = inference.expect(hmm, [Batch(one_word_each(7, 3, 7))])
    ((_, rows),) = by_words(found, 1, 32)
    assert rows["word"].to_pylist() == [3, 7]
    assert len(rows["counts"].flatten()) == 2 * 80
