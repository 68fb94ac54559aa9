import os

import pytest

from scglib import Corpus, InputError
from scglib.parallel.corpus import records
from tests.support import write_lines


def row(name, text="She sang. He left."):
    return {"id": name, "text": text}


@pytest.fixture
def read(monkeypatch):
    """The names of the files that tasks have read."""
    names, read_file = [], records.read_file
    monkeypatch.setenv("SCG_WORKERS", "here")
    monkeypatch.setattr(
        records, "read_file", lambda file, *more: names.append(file.name) or read_file(file, *more)
    )
    return names


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "in").mkdir()
    write_lines(folder / "1.jsonl", row("a"), row("b"), row("blank", ""))
    return folder


@pytest.fixture
def corpus(tmp_path, source, read):
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(source)
    read.clear()
    return corpus


def texts_of(corpus):
    return {own["id"]: own["sentences"][0]["text"] for own in corpus.export()}


def test_only_the_new_file_is_read_and_the_others_records_are_still_counted(corpus, source, read):
    write_lines(source / "2.jsonl", row("c"))
    summary = corpus.add(source)
    assert (summary.read, summary.added, summary.skipped) == (4, 1, {"empty": 1, "known": 2})
    assert corpus.add(source).skipped == {"empty": 1, "known": 3}
    assert read == ["2.jsonl"]


def test_a_file_that_keeps_its_size_and_its_date_is_seen_to_have_changed(corpus, source):
    before = (file := source / "1.jsonl").stat()
    write_lines(file, row("x"), row("y"), row("blank", ""))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size
    assert corpus.add(source).added == 2


def test_other_settings_read_the_files_again(corpus, source):
    assert corpus.add(source, id_column="none", text_column="id").added == 3


def test_an_id_that_is_let_in_again_is_read_again(corpus, source):
    corpus.remove("a")
    assert corpus.add(source).skipped["removed"] == 1
    corpus.remove("a", undo=True)
    assert corpus.add(source).added == 1


def test_a_later_correction_stands_when_an_earlier_file_changes(corpus, source, read):
    write_lines(source / "2.jsonl", row("a", "Corrected."))
    corpus.add(source, on_change="replace")
    write_lines(source / "1.jsonl", row("a"), row("b"), row("c"))
    corpus.add(source)
    assert texts_of(corpus) == {"a": "Corrected.", "b": "She sang.", "c": "She sang."}


@pytest.mark.parametrize("damage", [b'"known": 7', b"\0", b""])
def test_a_damaged_record_of_the_files_is_passed_over(corpus, source, read, damage):
    (file,) = corpus.path.rglob("sources.json")
    file.write_bytes(file.read_bytes().replace(b'"known": 2', damage))
    assert corpus.add(source).skipped == {"empty": 1, "known": 2}
    assert read == ["1.jsonl"]


@pytest.mark.parametrize("change", ["deleted", "read first"])
def test_a_correction_that_is_no_longer_last_gives_way(corpus, source, change):
    fix = write_lines(source / "2.jsonl", row("a", "Corrected."))
    corpus.add(source, on_change="replace")
    if change == "deleted":
        fix.unlink()
    assert corpus.add(source if change == "deleted" else [fix, source / "1.jsonl"]).replaced == 1
    assert texts_of(corpus)["a"] == "She sang."


def test_with_replace_a_new_last_file_is_the_only_one_read(corpus, source, read):
    corpus.add(source, on_change="replace")
    read.clear()
    write_lines(source / "2.jsonl", row("a", "Corrected."))
    assert corpus.add(source, on_change="replace").replaced == 1
    assert read == ["2.jsonl"]


def test_a_malformed_record_is_named_again_without_being_read(corpus, source, read, caplog):
    write_lines(source / "2.jsonl", row("c"), "{broken", row("d"))
    corpus.add(source, max_bad_share=0.5)
    read.clear()
    caplog.clear()
    corpus.add(source)
    assert read == []
    assert "2.jsonl, line 2" in caplog.text


def test_a_conflict_that_was_set_aside_still_fails_the_next_run(corpus, source):
    write_lines(source / "2.jsonl", row("c"), row("c", "Another text."))
    corpus.add(source, on_change="fail", max_bad_share=0.5)
    with pytest.raises(InputError, match="another text"):
        corpus.add(source)
