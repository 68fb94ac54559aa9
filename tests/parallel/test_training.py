import numpy as np
import pytest

from scglib import Corpus, InputError, SequentialGrid
from scglib.grid import sampling
from scglib.grid.sampling import Stretch, growing_samples
from scglib.parallel.train import chunks, engine, tables
from scglib.settings.train import TrainSettings
from tests.grid.oracles import story_lists

TABLE = 20_000 * 320


@pytest.fixture(scope="module")
def corpus(story_file, tmp_path_factory):
    corpus = Corpus.open(tmp_path_factory.mktemp("tasks") / "corpus", create=True)
    corpus.add(story_file)
    return corpus


@pytest.fixture
def all_are_large(monkeypatch):
    monkeypatch.setattr(sampling, "LEAST_CORPUS", 10_000)
    monkeypatch.setattr(sampling, "LEAST_SAMPLE", 2_000)
    monkeypatch.setattr(sampling, "FIRST_DOCUMENTS", 20)
    monkeypatch.setattr(sampling, "LAST_DOCUMENTS", 50)
    monkeypatch.setattr(chunks, "CHUNK_TOKENS", 500)


def fit(corpus, **settings):
    return SequentialGrid(**{"grid": "3x3x3", "iterations": 3, "storylines": 0} | settings).fit(
        corpus
    )


def tokens_seen(tokens, length=500, **settings):
    schedule = growing_samples(
        TrainSettings(**settings), tokens, tokens // length, TABLE, is_warm=False
    )
    return schedule and round(sum(stretch.share for stretch in schedule.stretches) * tokens)


def test_past_some_size_more_text_costs_training_nothing():
    assert tokens_seen(10**9) == tokens_seen(10**10) < 10**9 / 2
    assert tokens_seen(20_000_000) < 4 * 20_000_000


@pytest.mark.parametrize(
    "settings", [{"batches": 1}, {"batches": 4}, {"mixture": True}, {"iterations": 5}]
)
def test_these_settings_and_a_small_corpus_take_every_document(settings):
    assert tokens_seen(10**9, **settings) is None
    assert tokens_seen(1_000_000) is None
    assert TrainSettings.resolve({"preset": "paper"}).batches == 1


def test_a_few_long_books_are_not_sampled():
    assert tokens_seen(10**8, length=100_000) is None


def test_stretches_that_follow_each_other_take_each_document_once():
    stretches = [Stretch(0.75, 0.5), Stretch(0.25, 0.125), Stretch(0.375, 0.375)]
    assert [own.of(list("abcdefgh")) for own in stretches] == [list("ghab"), ["c"], list("def")]
    assert sorted(np.concatenate([own.among(1_000) for own in stretches])) == list(range(1_000))


def test_samples_give_the_corpus_its_full_weight_whatever_the_partitions(corpus, all_are_large):
    one, three = (fit(corpus, iterations=20, partitions=count) for count in (1, 3))
    full = fit(corpus, iterations=20, batches=1)
    assert one.history.objective != full.history.objective
    np.testing.assert_allclose(one.history.objective, three.history.objective, rtol=1e-4)
    tokens = (model._trained.fit.cell_tokens.sum() for model in (one, full))
    assert next(tokens) == pytest.approx(next(tokens), rel=1e-4)


def test_samples_come_near_full_batch_em_on_new_documents(all_are_large):
    documents = story_lists(4_300)
    new, count = documents[4_000:], sum(len(s) for d in documents[4_000:] for s in d)
    sampled, full = (
        fit(documents[:4_000], iterations=30, batches=n).log_likelihood(new).sum() / count
        for n in (None, 1)
    )
    assert sampled != full
    assert sampled > full - 0.01


@pytest.mark.parametrize("settings", [{}, {"mixture": True}])
def test_counts_that_tasks_add_up_by_ranges_of_words_are_the_drivers(corpus, monkeypatch, settings):
    direct = fit(corpus, partitions=5, **settings)
    monkeypatch.setattr(engine, "FAN_IN", 2)
    monkeypatch.setattr(tables, "BLOCK_BYTES", 1_000)
    np.testing.assert_allclose(
        fit(corpus, partitions=5, **settings).to_hmm()[2], direct.to_hmm()[2], rtol=1e-4
    )


def test_sixteen_bits_round_a_little(corpus):
    wide, narrow = (fit(corpus, partitions=9, table_bits=bits) for bits in (32, 16))
    assert wide.id != narrow.id
    np.testing.assert_allclose(narrow.history.objective, wide.history.objective, rtol=1e-4)
    logs = np.linspace(-30, 20, 10_001, dtype=np.float32)
    assert np.abs(tables._widened(tables._narrowed(logs)) - logs).max() < 0.0005
    with pytest.raises(InputError, match="32"):
        SequentialGrid(table_bits=8)
