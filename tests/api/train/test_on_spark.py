import numpy as np
import pyarrow as pa
import pytest

import scglib
from scglib import Corpus, GridModel, InputError, SequentialGrid
from scglib.api.corpus.recipe import recipe_for
from scglib.api.train import fitting
from scglib.grid.in_process import LocalEngine
from scglib.parallel.train import engine
from scglib.settings.train import TrainSettings
from scglib.sketch.hashing import hashes_of
from scglib.spark.runtime import probe
from scglib.store.kinds import CORPUS
from scglib.store.snapshot import Snapshot
from tests.support import feature_lists, without_stop_words

SETTINGS = {"grid": (4, 4, 5), "iterations": 5, "seed": 3}


@pytest.fixture(scope="module")
def corpus(finished):
    return Corpus.open(finished / "corpus")


def assert_alike(one, other, rtol):
    assert one.vocabulary == other.vocabulary
    np.testing.assert_allclose(one.history.objective, other.history.objective, rtol=rtol)
    for a, b in zip(one.to_hmm(), other.to_hmm(), strict=True):
        a, b = (array.toarray() if hasattr(array, "toarray") else array for array in (a, b))
        np.testing.assert_allclose(a, b, rtol=rtol)


@pytest.mark.parametrize(("partitions", "preset"), [(1, "paper"), (7, "paper"), (7, "default")])
def test_spark_agrees_with_the_fit_in_process(corpus, partitions, preset):
    grid = SequentialGrid(**SETTINGS, partitions=partitions, preset=preset, stop_words="english")
    lists = [list(map(without_stop_words, document)) for document in feature_lists(corpus)]
    assert_alike(grid.fit(corpus), grid.fit(lists), rtol=1e-4)


def test_sentiment_which_is_worked_out_once_is_the_same_as_in_process(corpus):
    settings = TrainSettings(grid=(3, 3, 3), iterations=2, sentiment=True, holdout=0.2)
    there = SequentialGrid(**settings.to_dict()).fit(corpus)
    batches = list(Snapshot.open(corpus.path, CORPUS).batches("documents", None, 100))
    here = fitting.fit(LocalEngine(batches), settings, recipe_for(settings))
    assert there.vocabulary == here.vocabulary.terms
    assert "SENTIMENT=negative" in there.vocabulary
    np.testing.assert_allclose(there.history.held_out, here.fit.history.held_out, rtol=1e-5)


def test_stepwise_em_on_one_partition_agrees_with_the_fit_in_process(corpus):
    ids, lists = [document["id"] for document in corpus.export()], feature_lists(corpus)
    in_order = [lists[number] for number in np.argsort(hashes_of(pa.array(ids), 0))]
    grid = SequentialGrid(**SETTINGS | {"iterations": 2}, partitions=1, batches=3)
    assert_alike(grid.fit(corpus), grid.fit(in_order), rtol=1e-4)


@pytest.mark.slow
def test_the_same_seed_and_partitioning_give_the_same_model_in_any_row_order(spark, corpus):
    grid = SequentialGrid(**SETTINGS, partitions=3)
    assert_alike(grid.fit(corpus), grid.fit(corpus.to_df().repartition(5)), rtol=0)


def test_many_partitions_are_added_up_on_the_executors(corpus, monkeypatch, tmp_path):
    monkeypatch.setattr(engine, "FAN_IN", 2)
    grid = SequentialGrid((3, 3, 3), iterations=2, partitions=5, work_dir=tmp_path)
    assert_alike(grid.fit(corpus), grid.fit(feature_lists(corpus)), rtol=1e-4)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_empty_partitions_repeated_rows_and_rows_without_text_do_no_harm(spark):
    rows = [("The dog barked. It ran.",)] * 2 + [("It is.",), ("",)]
    prepared = scglib.prepare(spark.createDataFrame(rows, "text string").repartition(5))
    grid = SequentialGrid((2, 2, 2), iterations=2, min_count=1, partitions=6, stop_words="english")
    assert_alike(grid.fit(prepared), grid.fit([[["dog", "bark"], ["run"]], [[]]]), rtol=1e-5)


def test_a_work_folder_that_tasks_cannot_see_is_found_out_first(spark, corpus, monkeypatch):
    monkeypatch.setattr("pathlib.Path.touch", lambda _: None)  # the driver's alone is patched
    monkeypatch.setattr(probe, "is_local", lambda _: False)
    monkeypatch.setenv("SCG_WORKERS", "spark")
    with pytest.raises(InputError, match=r"cannot see.*`work_dir`"):
        SequentialGrid().fit(corpus)


@pytest.mark.slow
def test_a_dataframe_must_be_prepared_and_hold_text(spark):
    frame = spark.createDataFrame([("1", "")], "id string, text string")
    with pytest.raises(InputError, match=r"scglib\.prepare"):
        SequentialGrid().fit(frame)
    with pytest.raises(InputError, match="is empty"):
        SequentialGrid().fit(scglib.prepare(frame))


@pytest.mark.slow
def test_transform_scores_each_document_as_the_model_does_in_process(spark, finished, corpus):
    model, lists = GridModel.load(finished / "model"), feature_lists(corpus)
    scored = model.transform(corpus)
    rows = {row.id: row for row in scored.drop("sentences").collect()}
    rows = [rows[document["id"]] for document in corpus.export()]
    np.testing.assert_allclose(
        [row.scg_log_likelihood for row in rows], model.log_likelihood(lists)
    )
    known = set(model.vocabulary)
    assert [(row.scg_tokens, row.scg_unknown) for row in rows] == [
        tuple(sum((word in known) == wanted for s in d for word in s) for wanted in (True, False))
        for d in lists
    ]
    with pytest.raises(InputError, match='already has a column "scg_status"'):
        model.transform(scored)


@pytest.mark.slow
def test_transform_gives_a_row_without_known_words_no_likelihood(finished, spark):
    prepared = scglib.prepare(spark.createDataFrame([("Zzz qqq.",), (None,)], "text string"))
    rows = GridModel.load(finished / "model").transform(prepared).collect()
    assert [(row.status, row.scg_log_likelihood) for row in rows] == [("ok", None), ("empty", None)]


@pytest.mark.slow
def test_transform_annotates_raw_text_as_the_models_corpus_was(finished, spark):
    model = GridModel.load(finished / "model")
    frame = spark.createDataFrame([(7, "The jury convicted Zzz.")], "`a.b` int, body string")
    (row,) = model.transform(frame).collect()
    (likelihood,) = model.log_likelihood([[["the", "jury", "convict"]]])
    assert row.asDict() == {
        "a.b": 7,
        "body": "The jury convicted Zzz.",
        "scg_status": "one_sentence",
        "scg_sentences": 1,
        "scg_log_likelihood": pytest.approx(likelihood),
        "scg_per_token": pytest.approx(likelihood / 3),
        "scg_score": pytest.approx(likelihood),
        "scg_coherence": None,
        "scg_tokens": 3,
        "scg_storyline": model.align("The jury convicted Zzz.").storyline,
        "scg_unknown": 1,
        "scg_model": model.id,
    }
    other = {"scg_annotator": {"name": "spacy", "version": "3"}}
    with pytest.raises(InputError, match="annotator default, not spacy"):
        model.transform(scglib.prepare(frame).withMetadata("sentences", other))


@pytest.mark.slow
def test_a_model_keeps_the_users_stop_list_and_not_only_its_path(spark, corpus, tmp_path):
    (tmp_path / "stop.txt").write_text("# mine\r\nPolice\r\njudge, Gold  Medal\r\n", "utf-16")
    grid = SequentialGrid((2, 2, 2), iterations=1, stop_words=tmp_path / "stop.txt")
    grid.fit(corpus.to_df()).save(tmp_path / "model")
    about = scglib.info(tmp_path / "model")
    assert about["recipe"]["stop_words"] == ["gold medal", "judge", "police"]
    assert about["annotator"] == scglib.info(corpus.path)["annotator"]
    vocabulary = GridModel.load(tmp_path / "model").vocabulary
    assert ("the" in vocabulary, "judge" in vocabulary) == (True, False)
