"""A frame of any kind is read by its rows."""

import pandas as pd
import pyarrow as pa
import pytest

from scglib import InputError, SequentialGrid
from tests.grid.oracles import story_lists

pl = pytest.importorskip("polars")

TEXTS = [
    "Police arrested the clerk. The judge spoke.",
    "The jury met. Police arrested him. The judge spoke.",
    None,
]
COLUMNS = {"id": [7, 8, 9], "text": TEXTS}


class Stream:
    """A frame of some other library, which has the interface and nothing else."""

    def __init__(self, columns):
        self.reader = pa.table(columns).to_reader()

    def __arrow_c_stream__(self, requested_schema=None):
        return self.reader.__arrow_c_stream__(requested_schema)


KINDS = pytest.mark.parametrize("kind", [pl.DataFrame, pa.table, Stream])


@pytest.fixture(scope="module")
def model():
    return SequentialGrid((3, 3, 3), iterations=2, min_count=2, storylines=0).fit(story_lists(60))


@KINDS
def test_a_frame_is_scored_by_its_rows(model, kind):
    scores = model.score(kind(COLUMNS))
    assert [score.sentences for score in scores] == [2, 3, 0]
    assert scores == model.score(TEXTS)


@pytest.mark.parametrize("column", [pl.Series, pa.array, lambda texts: pa.chunked_array([texts])])
def test_a_column_is_a_list_of_documents(model, column):
    assert model.score(column(TEXTS)) == model.score(TEXTS)
    sentences = ["The jury met.", "The judge spoke."]
    assert model.align(column(sentences)) == model.align(sentences)


@KINDS
def test_a_frame_of_one_row_is_a_document(model, kind):
    row, endings = {"id": [7], "text": TEXTS[:1]}, ["The jury met.", "Police arrested him."]
    assert model.align(kind(row)) == model.align(TEXTS[0])
    assert model.reorder(kind(row)) == model.reorder(TEXTS[0])
    assert model.endings(kind(row), endings) == model.endings(TEXTS[0], endings)


@KINDS
@pytest.mark.parametrize(("task", "added"), [("score", "scg_status"), ("align", "scg_alignment")])
def test_transform_adds_the_columns_that_it_adds_to_pandas(model, kind, task, added):
    found, expected = (model.transform(own(COLUMNS), task) for own in (kind, pd.DataFrame))
    assert isinstance(found, pl.DataFrame if kind is pl.DataFrame else pa.Table)
    table = found.to_arrow() if kind is pl.DataFrame else found
    assert table.column_names == list(expected.columns)
    assert table["id"].to_pylist() == [7, 8, 9]
    assert table[added].to_pylist() == expected[added].tolist()


def test_turns_become_a_row_for_each_group(model):
    turns = {"chat": list("abab"), "text": ["The jury met."] * 4, "mood": list("xxyx")}
    found = model.transform(pl.DataFrame(turns), group_by="chat")
    assert found.select("id", "scg_sentences").rows() == [("a", 2), ("b", 2)]


def test_a_frame_that_cannot_be_read_is_refused_by_name(model):
    lazy = pl.LazyFrame(COLUMNS)
    for method in (model.score, model.align, model.transform):
        with pytest.raises(InputError, match=r"polars\.LazyFrame cannot be read.*Collect"):
            method(lazy)
    with pytest.raises(InputError, match="A document is of type DataFrame"):
        model.score([pd.DataFrame(COLUMNS)])
