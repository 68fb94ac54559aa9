"""A value of the user's is the same feature, however it arrives."""

import json
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pytest

from scglib import Corpus, SequentialGrid
from scglib.api.apply.tasks import scorer_of
from scglib.text.features.recipe import Recipe
from tests.support import write_csv

RATED = Recipe(columns=("rating",))


def batch_of(cell, words=("good",)):
    columns = pa.array([[("rating", cell)]], pa.map_(pa.string(), pa.string()))
    return pa.RecordBatch.from_pydict({"features": [[list(words)]], "columns": columns})


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        ("4", ["4", "4.0", "4.00", " 4", "[4]", "[4.0]", '["4.0"]']),
        ("4.5", ["4.5", "4.50", "[4.5]"]),
        ("10000000", ["10000000", "1.0E7", "[10000000.0]"]),
        ("0.0001", ["0.0001", "1.0E-4"]),
        ("0.1", ["0.1", "0.10000000149011612"]),
        ("true", ["true", "True", "TRUE", "[true]"]),
        ("2024-02-01", ["2024-02-01", "2024-02-01 00:00:00", "2024-02-01T00:00:00"]),
        ("007", ["007"]),
        ("12345678901234567891", ["12345678901234567891"]),
        ("4.0 stars", ["4.0 stars"]),
    ],
)
def test_each_way_of_writing_a_value_gives_one_feature(expected, cells):
    for cell in cells:
        assert RATED.features(batch_of(cell)).to_pylist() == [[["good", f"RATING={expected}"]]]


@pytest.mark.parametrize("cell", ["NaN", "[NaN]", "[null]"])
def test_a_missing_number_gives_no_feature(cell):
    assert RATED.features(batch_of(cell)).to_pylist() == [[["good"]]]


def test_a_vocabulary_that_was_stored_with_another_spelling_still_matches():
    documents = [[["good", "RATING=4.0"], ["bad", "RATING=4.5"]]]
    trained = SequentialGrid((3, 3, 2), min_count=1, iterations=1).fit(documents)._trained
    scorer = scorer_of(replace(trained, recipe=RATED))
    for batch in (batch_of("4"), batch_of("4.0"), batch_of(None, words=("good", "RATING=4.0"))):
        tokens = scorer.read(batch).documents.tokens
        assert [trained.vocabulary.terms[token] for token in tokens] == ["good", "RATING=4.0"]


def test_training_and_every_way_of_scoring_agree(scg, tmp_path):
    rows = [{"text": f"Film {n} was good.", "rating": [4, 4.5][n % 2]} for n in range(6)]
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(write_csv(tmp_path / "films.csv", rows))
    settings = {"features": "rating", "min_count": 1, "iterations": 1, "storylines": 0}
    model = SequentialGrid((3, 3, 2), **settings).fit(corpus)
    assert {"RATING=4", "RATING=4.5"} == {term for term in model.vocabulary if "=" in term}

    model.save(tmp_path / "model")
    frame, none_unknown = pd.DataFrame(rows), [0] * len(rows)
    assert [score.unknown for score in model.score(rows)] == none_unknown
    assert [score.unknown for score in model.score(frame)] == none_unknown
    for source in ("films.csv", "corpus"):
        lines = scg("score", tmp_path / "model", tmp_path / source, "--json").out.splitlines()
        assert [json.loads(line)["unknown"] for line in lines] == none_unknown


@pytest.mark.parametrize("kind", ["double", "float", "decimal(5, 2)"])
def test_sparks_numbers_are_spelled_as_any_others(spark, kind):
    from scglib.spark.corpus.frames import as_columns

    frame = spark.sql(f"select cast(col1 as {kind}) as rating from values (4), (4.1)")
    cells = [row.columns["rating"] for row in frame.select(as_columns(frame, ["rating"])).collect()]
    features = [RATED.features(batch_of(cell, words=())).to_pylist() for cell in cells]
    assert features == [[[["RATING=4"]]], [[["RATING=4.1"]]]]
