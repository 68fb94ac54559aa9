"""The grid's settings and tasks on Spark give what they give in this process."""

import numpy as np
import pyarrow as pa
import pytest

import scglib
from scglib import Corpus, GridEnsemble, GridModel, InputError, SequentialGrid
from scglib.schema import SENTENCES
from scglib.synthetic.generator import stories
from scglib.text.features.recipe import Recipe
from scglib.util.rows import to_builtins
from tests.support import write_lines

TOLD = [story.sentences for story in stories(3, seed=1)]


@pytest.fixture(scope="module")
def model(finished):
    return GridModel.load(finished / "model")


@pytest.mark.slow
def test_a_mixture_with_clusters_and_a_holdout_trains_as_it_does_in_process(spark, finished):
    corpus = Corpus.open(finished / "corpus")
    lists = Recipe().words(
        pa.array([row.asDict(True)["sentences"] for row in corpus.to_df().collect()], SENTENCES)
    )
    grid = SequentialGrid(
        (3, 3, 4),
        iterations=3,
        ensemble=2,
        partitions=3,
        stop_words="none",
        mixture=True,
        clusters=True,
        cluster_count=12,
        end="learned",
        temper=0.6,
        holdout=0.2,
    )
    there, here = grid.fit(corpus), grid.fit(lists.to_pylist())
    assert there.vocabulary == here.vocabulary
    for one, other in zip(there.members, here.members, strict=True):
        np.testing.assert_allclose(one.history.objective, other.history.objective, rtol=1e-5)
        np.testing.assert_allclose(one.history.held_out, other.history.held_out, rtol=1e-5)
        np.testing.assert_allclose(one.proportions, other.proportions, rtol=1e-3)


@pytest.mark.slow
def test_the_users_features_are_learned_and_then_used(spark, scg, tmp_path):
    rows = [
        {"sentences": s.sentences, "stage": s.stages, "kind": s.kind, "id": s.id}
        for s in stories(60)
    ]
    path, out = write_lines(tmp_path / "in.jsonl", *rows), tmp_path / "model"
    assert scg("prepare", path, "--out", tmp_path / "corpus").code == 0
    flags = ["--out", out, "--grid", "2x2x5", "--iterations", 4, "--sentiment", "--features"]
    assert scg("train", tmp_path / "corpus", *flags, "stage", "kind").code == 0
    model = GridEnsemble.load(out)
    assert {"STAGE=0", "STAGE=4", f"KIND={rows[0]['kind']}"} <= set(model.vocabulary)

    one = write_lines(tmp_path / "one.jsonl", rows[0])
    scored = scg("score", out, one, "--json").json()
    with pytest.warns(scglib.ScgWarning, match='also takes features from "stage"'):
        (bare,) = model.score([rows[0]["sentences"]])
    assert scored["tokens"] == bare.tokens + 2 * bare.sentences
    frame = spark.createDataFrame(
        [rows[0]], "sentences array<string>, stage array<int>, kind string"
    )
    assert model.transform(frame).first().scg_score == pytest.approx(scored["score"])

    short = write_lines(tmp_path / "short.jsonl", rows[0] | {"stage": [1]})
    assert scg("score", out, short, "--json").json()["status"] == "bad_features"
    refused = scg("eval", "ordering", "--train", short, "--test", short, "--features", "stage")
    assert '"stage" of the document "synthetic-0-0" has 1 ' in refused.err
    assert "Did you mean stage?" in scg("train", tmp_path / "corpus", *flags, "stagee").err


@pytest.mark.parametrize(
    ("task", "column"), [("align", "scg_alignment"), ("reorder", "scg_reordering")]
)
@pytest.mark.slow
def test_transform_aligns_and_reorders(spark, model, task, column):
    texts = [*map(" ".join, TOLD), "Zzz qqq. Qqq!", "The jury met.", ""]
    frame = spark.createDataFrame(list(enumerate([*texts, None])), "n int, own string")
    rows = sorted(model.transform(frame, task, text_column="own").collect())
    expected = to_builtins([getattr(model, task)(text) for text in [*texts, ""]])
    expected = [own | {"model": model.id} for own in expected]
    assert [row[column].asDict(recursive=True) for row in rows] == expected
    assert rows[0].__fields__ == ["n", "own", column]


@pytest.mark.slow
def test_transform_ranks_endings_with_sketches(spark, finished, model):
    items = [(n, " ".join(s[:-1]), [s[0], s[-1]]) for n, s in enumerate(TOLD)] + [
        (3, "Police.", None)
    ]
    frame = spark.createDataFrame(items, "n int, text string, endings array<string>")
    sketches = scglib.SketchIndex.open(finished / "sketches")
    rows = sorted(model.transform(frame, "endings", sketches=sketches).collect())
    expected = to_builtins(
        [model.endings(text, endings or [], sketches) for _, text, endings in items]
    )
    expected = [own | {"model": model.id} for own in expected]
    assert [row.scg_endings.asDict(recursive=True) for row in rows] == expected
    assert [row["best"] for row in expected] == [1, 1, 1, None]
    with pytest.raises(InputError, match="no column of endings"):
        model.transform(frame.drop("endings"), "endings")
    with pytest.raises(InputError, match='no column "other"'):
        model.transform(frame, "endings", ending_columns=["endings", "other"])
    with pytest.raises(InputError, match='no task "rank"'):
        model.transform(frame, "rank")


def test_train_from_a_warm_start_is_done_once(finished, scg, tmp_path):
    flags = [finished / "corpus", "--out", tmp_path / "model", "--iterations", 1]
    about = scg("train", *flags, "--warm-start", finished / "model", "--json").json()
    earlier = scglib.info(finished / "model")
    assert about["grid"] == earlier["grid"]
    assert about["history"]["objective"][0] > earlier["history"]["objective"][-1]
    assert "up to date" in scg("train", *flags, "--warm-start", finished / "model").err
