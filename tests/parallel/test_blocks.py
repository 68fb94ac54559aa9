"""Ranged reads of scratch files, on a disk and on fsspec's HDFS over a folder."""

import pyarrow as pa
import pytest
from pyarrow import fs

from scglib import ScgError
from scglib.parallel.blocks import read_blocks, write_blocks
from scglib.readers.files.discover import find_inputs
from scglib.readers.read import read_file
from scglib.settings.prepare import ReadSettings
from scglib.util.paths import to_path

arrow = pytest.importorskip("fsspec.implementations.arrow")

WORDS = [["arrest"], ["charge", "convict"], ["sentence"]]


@pytest.fixture
def hdfs(tmp_path, monkeypatch):
    """Return the hdfs:// address of tmp_path."""
    monkeypatch.setattr(fs, "HadoopFileSystem", lambda **_: fs.LocalFileSystem())
    yield to_path(f"hdfs://namenode{tmp_path}")
    arrow.HadoopFileSystem.clear_instance_cache()


def ignore_ranges(monkeypatch, system):
    """Answer as fsspec 2026.6 does on HDFS."""
    whole = system.cat_file
    monkeypatch.setattr(system, "cat_file", lambda self, path, **_: whole(self, path))


def written(folder):
    batches = (pa.RecordBatch.from_pydict({"term": words}) for words in WORDS)
    return write_blocks(folder, enumerate(batches))


@pytest.mark.parametrize("is_old", [False, True])
def test_each_block_on_hdfs_is_its_own(hdfs, monkeypatch, is_old):
    if is_old:
        ignore_ranges(monkeypatch, arrow.HadoopFileSystem)
    assert [batch["term"].to_pylist() for batch in read_blocks(written(hdfs))] == WORDS


@pytest.mark.parametrize("place", ["tmp_path", "hdfs"])
def test_a_block_that_was_cut_short_is_an_error(request, tmp_path, place):
    blocks = written(request.getfixturevalue(place))
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-3])
    with pytest.raises(ScgError, match=f"gave {blocks[-1].size - 3} bytes where {blocks[-1].size}"):
        list(read_blocks(blocks))


def test_a_store_that_ignores_the_range_is_an_error(monkeypatch):
    class Careless:
        def cat_file(self, name, start, end):
            return b"the whole file"

    monkeypatch.setattr("fsspec.url_to_fs", lambda *_, **__: (Careless(), "bucket"))
    with pytest.raises(ScgError, match="gave 14 bytes where 5 were asked for"):
        to_path("gs://bucket/file").read_range(4, 5)


def test_an_input_is_read_from_hdfs(hdfs, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "One."}\n')
    (file,), _ = find_inputs([hdfs / "a.jsonl"])
    assert [record.text for record in read_file(file, ReadSettings())] == ["One."]
