"""Inputs, outputs and models in SeaweedFS, which Spark reaches through the real hadoop-aws."""

import gzip
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import scglib
from scglib import GridModel, InputError, SequentialGrid
from scglib.readers.files.discover import find_inputs
from scglib.store.atomic import put_new
from scglib.util.paths import to_path
from tests import nights

# One process, so that Spark starts once.
NIGHTS = """
import sys, scglib
from tests.nights import SETTINGS
from scglib.spark.runtime.session import get_session

get_session({"delta", "s3"})
scglib.run("s3://news/in/night-1*", "s3://news/my out", **SETTINGS)
scglib.remove("s3://news/my out/corpus", "d5")
scglib.run("s3://news/in", "s3://news/my out")
corpus = scglib.Corpus.open("s3a://news/delta", create=True)
corpus.add("s3a://news/in/night-1.jsonl.gz", table_format="delta")
corpus.remove("d5")
"""


@pytest.fixture(scope="module")
def out(s3):
    for number in (1, 3):
        lines = "\n".join(map(json.dumps, nights.NIGHTS[number - 1]))
        s3.pipe_file(f"news/in/night-{number}.jsonl.gz", gzip.compress(lines.encode()))
    s3.pipe_file("news/in/_SUCCESS", b"")
    ran = subprocess.run([sys.executable, "-c", NIGHTS], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return "s3://news/my out"


def column(s3, path, table, name):
    files = (s3.cat_file(file) for file in scglib.info(path)["tables"][table])
    return [v for file in files for v in pq.read_table(pa.BufferReader(file))[name].to_pylist()]


def test_two_nights_run_from_a_bucket_into_a_bucket(s3, out, scg):
    wanted = {r["id"]: r["text"] for n in (0, 2) for r in nights.NIGHTS[n] if r["id"] != "d5"}
    ids, texts = (column(s3, f"{out}/corpus", "documents", name) for name in ("id", "text"))
    assert sorted(zip(ids, texts, strict=True)) == sorted(wanted.items())
    assert sorted(column(s3, f"{out}/scores", "results", "id")) == sorted(wanted)
    assert json.loads(s3.cat_file(f"{out}/summary.json"))["scored"] == 22
    count = scg("count", f"{out}/sketches", "arrest", "--json").json()
    assert count["joint"] == sum("arrest" in text for text in wanted.values()) > 0
    assert s3.cat_file(f"{out}/report.html").rstrip().endswith(b"</html>")


def test_a_delta_table_in_a_bucket_is_read_without_spark(s3, out):
    assert scglib.info("s3://news/delta")["delta"]["version"] == 1
    assert len(list(scglib.Corpus.open("s3://news/delta").export())) == 99


def test_results_pages_and_settings_may_be_in_a_bucket(s3, out, scg, monkeypatch):
    monkeypatch.setenv("SCG_WORKERS", "here")  # this process's Spark may be older than the keys
    s3.pipe_file("news/scg.toml", b"shuffles = 2")
    arguments = [f"{out}/model", "s3://news/in", "--config", "s3://news/scg.toml", "--json"]
    about = scg("score", *arguments, "--out", "s3://news/scores").json()
    assert (about["documents"], about["settings"]) == (122, {"shuffles": 2})
    assert scg("map", f"{out}/model", "--out", "s3://news/map.png").code == 0
    assert s3.cat_file("news/map.png").startswith(b"\x89PNG")


def test_a_vacuum_leaves_the_listed_files(s3, out):
    assert scglib.vacuum(out).files == []
    assert scglib.vacuum(out, older_than=0).files
    listed = {file for files in scglib.info(out)["tables"].values() for file in files}
    assert {f"s3://{name}" for name in s3.find(out) if name.endswith(".parquet")} == listed


def test_outputs_within_an_input_are_passed_over(s3, out):
    s3.pipe_file(f"{out}/notes.txt", b"Mine.")
    assert [file.name for file in find_inputs([out])[0]] == ["notes.txt"]


def test_of_writers_at_once_the_stores_conditional_put_lets_one_win(s3):
    def write(number):
        try:
            put_new(to_path("s3://news/race"), bytes([number]))
        except FileExistsError:
            return None
        return number

    with ThreadPoolExecutor(6) as pool:
        (winner,) = filter(None, pool.map(write, range(1, 7)))
    assert s3.cat_file("news/race") == bytes([winner])


def test_a_model_is_saved_loaded_and_guarded_as_on_a_disk(s3):
    model = SequentialGrid((3, 3, 2), min_count=1, iterations=1).fit([[["a"], ["b"]]])
    model.save("s3://news/a [model] 100%?")
    assert GridModel.load("s3://news/a [model] 100%?").vocabulary == ["a", "b"]
    s3.pipe_file("news/theirs/notes.txt", b"Mine.")
    with pytest.raises(InputError, match="holds other files"):
        model.save("s3://news/theirs")
    with pytest.raises(InputError, match="does not exist"):
        GridModel.load("s3://news/nothing")
    s3.pipe_file(scglib.info("s3://news/a [model] 100%?")["tables"]["words"][0], b"short")
    with pytest.raises(InputError, match="is damaged"):
        GridModel.load("s3://news/a [model] 100%?")


def test_wrong_keys_are_not_taken_for_an_empty_folder(s3, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    command = [sys.executable, "-m", "scglib", "info", "s3://news/anything"]
    ran = subprocess.run(command, capture_output=True, text=True)
    (line,) = ran.stderr.splitlines()
    assert (ran.returncode, "credentials" in line) == (2, True)
