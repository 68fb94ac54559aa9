"""What a later record does to the document that has its id or its text."""

import pyarrow.parquet as pq
import pytest

import scglib
from scglib import Corpus, InputError
from tests.nights import seen
from tests.support import write_lines


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "in").mkdir()
    return folder


@pytest.fixture
def corpus(tmp_path):
    return Corpus.open(tmp_path / "corpus", create=True)


def columns_of(corpus):
    return dict(seen(corpus.path, "documents", "id, columns"))


def test_a_later_value_of_a_column_arrives_and_stays(corpus, source):
    ticket = {"id": "a", "text": "My card is lost."}
    write_lines(source / "1.jsonl", ticket | {"desk": "x", "outcome": "open"})
    corpus.add(source)
    write_lines(source / "2.jsonl", ticket | {"outcome": "failed", "rating": 2})
    assert corpus.add(source).replaced == 1
    write_lines(source / "0.jsonl", {"id": "b", "text": "So all are read again."})
    assert corpus.add(source).replaced == 0
    write_lines(source / "1.jsonl", ticket | {"outcome": "open"}, {"id": "c", "text": "It grew."})
    assert corpus.add(source).replaced == 0
    assert columns_of(corpus)["a"] == {"desk": "x", "outcome": "failed", "rating": "2"}
    assert scglib.info(corpus.path)["columns"]["rating"] == "bigint"

    fresh = Corpus.open(source.parent / "fresh", create=True)
    assert fresh.add(source).skipped == {"repeated": 1}
    assert columns_of(fresh)["a"] == {"outcome": "failed", "rating": "2"}


@pytest.mark.parametrize("count", [3, 40])
def test_a_file_whose_ids_start_afresh_is_refused(corpus, source, count):
    def day(name, count):
        rows = ({"id": n, "text": f"Story {n} of {name}."} for n in range(count))
        write_lines(source / f"{name}.jsonl", *rows)

    day("a", 10)
    corpus.add(source)
    day("b", count)
    with pytest.raises(InputError, match=rf"{min(count, 10)} of the {count} ids in \S+b.jsonl"):
        corpus.add(source)
    assert corpus.add(source, max_bad_share=1).skipped["changed"] == min(count, 10)


def test_a_few_corrections_are_set_aside_and_the_rest_is_added(corpus, source):
    rows = [{"id": n, "text": f"Story {n}."} for n in range(20)]
    corpus.add(write_lines(source / "1.jsonl", *rows[:10]))
    mended = [row | {"text": "Mended."} for row in rows[:3]]
    summary = corpus.add(write_lines(source / "2.jsonl", *mended, *rows[10:]))
    assert (summary.added, summary.skipped) == (10, {"changed": 3})


def test_rows_of_a_dataframe_that_share_an_id_are_never_dropped_in_silence(spark, corpus, caplog):
    schema = "id string, text string, outcome string"
    rows = [("a", "She sang.", "open"), ("a", "She sang.", "failed"), ("b", "He left.", None)]
    with pytest.raises(InputError, match="the same id and text with other columns"):
        corpus.add(spark.createDataFrame(rows, schema))
    prepared = scglib.prepare(spark.createDataFrame([*rows, ("b", "He came.", None)], schema))
    with pytest.raises(InputError, match='2 rows of the DataFrame have the id "b"'):
        scglib.build_sketches(prepared).to_df()
    scglib.build_sketches(prepared.where("text != 'He came.'")).to_df()
    assert 'count once, as those of "a" do' in caplog.messages[-1]


@pytest.mark.parametrize("is_read_first", [True, False])
def test_a_removed_text_does_not_return_under_the_id_of_its_duplicate(
    corpus, source, is_read_first
):
    original = write_lines(source / "1.jsonl", {"id": "a", "text": "Zebulon pleaded guilty."})
    copy = {"id": "b", "text": "Zebulon  pleaded guilty."}
    write_lines(source / "2.jsonl", copy, {"id": "c", "text": "Another story."})
    if is_read_first:
        assert corpus.add(source, dedupe=True).skipped == {"duplicate": 1}
    corpus.remove("a")
    assert corpus.add(source, dedupe=True).skipped["removed"] == 2
    original.unlink()
    write_lines(source / "3.jsonl", copy | {"id": "d"})
    corpus.add(source)
    assert list(columns_of(corpus)) == ["c"]
    corpus.remove("a", undo=True)
    assert corpus.add(source).added == 1


def test_a_removed_id_is_in_no_file_of_the_corpus(corpus, source):
    name = "zebulon@example.org"
    rows = [{"id": name, "text": text} for text in ("Hello.", "Hello.", "")]
    write_lines(
        source / "1.jsonl", *rows, {"id": "b", "text": "Hello."}, {"id": "c", "text": "Hi."}
    )
    corpus.add(source, dedupe=True)
    assert corpus.remove(name).removed == 1
    assert corpus.add(source).skipped == {"known": 1, "removed": 4}
    scglib.vacuum(corpus.path, older_than=0)
    for file in (path for path in corpus.path.rglob("*") if path.is_file()):
        is_table = file.suffix == ".parquet"
        assert name not in (str(pq.read_table(file).to_pylist()) if is_table else file.read_text())
