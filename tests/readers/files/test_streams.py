"""Compression, encodings, plain text, and telling a format."""

import bz2
import gzip
import io
import lzma
import os
import random
import re
import tarfile
import unicodedata

import pyarrow as pa
import pytest

from scglib.errors import InputError
from scglib.settings.prepare import ReadSettings

PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
STORY = "Zoë’s café opened.\n  It cost €5."
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(40)


@pytest.mark.parametrize("kind", PACKERS)
def test_compression_is_told_by_content_and_every_member_is_read(read, kind):
    packed = PACKERS[kind](b'{"text": "One."}\n') + PACKERS[kind](b'{"text": "Two."}\n')
    assert read("part-0", packed).documents == [(None, "One."), (None, "Two.")]


@pytest.mark.parametrize("kind", PACKERS)
def test_a_truncated_file_is_an_error_with_its_name_and_line(read, kind):
    packed = PACKERS[kind](b'{"text": "A line."}\n' * 9000)
    with pytest.raises(InputError, match=rf"cut.jsonl.{kind} is truncated.* line \d+"):
        read(f"cut.jsonl.{kind}", packed[:-9])


def test_the_line_reached_in_a_truncated_file_is_where_it_was_cut(read):
    stored = gzip.compress(b"123456789\n" * 20_000, compresslevel=0)
    with pytest.raises(InputError) as raised:
        read("cut.gz", stored[:100_000], format="lines")
    assert 9990 < int(re.search(r"line (\d+)", str(raised.value))[1]) <= 10_000


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_text(read, encoding, newline):
    found = read("a.txt", STORY.replace("\n", newline).encode(encoding))
    assert found.documents == [(None, STORY)]
    assert any("Windows-1252" in note for note in found.notes) == (encoding == "cp1252")


def test_characters_and_line_ends_that_straddle_blocks_are_whole(read):
    assert read("a.txt", "é€\r\n" * 70_000).documents == [(None, ("é€\n" * 70_000).strip())]


def test_a_named_encoding_is_used(read):
    assert read("a.txt", "Łódź".encode("cp1250"), encoding="cp1250").documents == [(None, "Łódź")]


@pytest.mark.parametrize("name", ["klingon", "base64", 5])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InputError, match="--encoding must be"):
        ReadSettings(encoding=name)


def test_accents_are_composed_and_nuls_dropped(read):
    assert read("a.txt", unicodedata.normalize("NFD", STORY) + "\0").documents == [(None, STORY)]


def test_a_text_file_is_one_document_that_knows_its_name(tmp_path, read_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "a.txt").write_text("One.\nTwo.\n")
    (tmp_path / "z.txt").write_text(" \n")
    found = read_path(tmp_path)
    assert [(r.id, r.text, r.columns) for r in found.records] == [
        (None, "One.\nTwo.", {"file": "sub/a.txt"})
    ]
    assert (found.skips, found.notes) == ([(1, "empty")], [])


def test_a_file_name_that_is_not_utf8_is_made_so(tmp_path, read_path):
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("One.")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert read_path(tmp_path).records[0].columns == {"file": "caf\ufffd.txt"}


def test_lines_are_documents_when_asked(read):
    assert "--format lines" in read("a.txt", "One.\n\nTwo.").notes[0]
    found = read("a.txt", "One.\n\nTwo\u2028too.", format="lines")
    assert [(r.line, r.text) for r in found.records] == [(1, "One."), (3, "Two\u2028too.")]


@pytest.mark.parametrize(
    "prose",
    [
        "[Applause] Thank you all.",
        "{Draft} The mill burned.",
        "Each story is in a <DOC> element.",
        "Text, she said, is all.\nThen she left.",
        "Story, by A. Writer",
        "# A heading\n1\tof two",
        "BZh is no word, nor is PAR1.",
        "PAR1 is a gene.",
    ],
)
def test_prose_is_not_taken_for_a_format(read, prose):
    assert read("a.txt", prose).documents == [(None, prose)]


@pytest.mark.parametrize(
    "content",
    [
        '{"id": 1, "text": "One."}',
        '[{"id": 1, "text": "One."}]',
        "id\ttext\n1\tOne.\n",
        "<DOC><DOCNO>1</DOCNO><TEXT>One.</TEXT></DOC>",
        "# newdoc id = 1\n1\tOne.\tone\tNUM\t_\t_\t0\troot\t_\t_\n",
    ],
)
def test_content_tells_the_format_whatever_the_name_and_the_setting_overrules(read, content):
    assert read("export.txt", content).documents == [("1", "One.")]
    assert read("export.txt", content, format="text").documents == [(None, content.strip())]


def test_files_that_are_not_text_are_passed_over_with_what_they_are(tmp_path, read_path):
    for name in ("a.png", "b.PNG"):
        (tmp_path / name).write_bytes(PICTURE)
    (tmp_path / "c.bin").write_bytes(random.Random(0).randbytes(2000))
    (tmp_path / "d.html").write_text("<html><p>One.</p></html>")
    found = read_path(tmp_path)
    assert len(found.items) == len(found.notes) == 4
    assert found.notes == ["not text"] * 3 + ["HTML or XML"]
    assert {note.kind for note in found.items} == {"passed_over"}


def test_a_file_meant_as_input_is_never_passed_over(tmp_path, read, read_path):
    with pytest.raises(InputError, match=r"a\.png is not text"):
        read("a.png", PICTURE)
    (tmp_path / "a.jsonl").write_bytes(PICTURE)
    with pytest.raises(InputError, match=r"a\.jsonl is not text"):
        read_path(tmp_path)


def test_an_archive_must_be_unpacked(read):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    with pytest.raises(InputError, match="Unpack it"):
        read("news.tgz", packed.getvalue())


@pytest.mark.parametrize("content", [b"", random.Random(0).randbytes(2000)], ids=["none", "noise"])
def test_a_compressed_file_that_has_lost_its_header_is_an_error(tmp_path, read_path, content):
    (tmp_path / "abc_eng_199902.gz").write_bytes(content)
    with pytest.raises(InputError, match=r"abc_eng_199902\.gz is"):
        read_path(tmp_path)
