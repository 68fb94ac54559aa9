"""What a user waits for: a whole run beside MLlib's LDA, and `prepare` beside the annotator."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.speed import mllib
from benchmarks.speed.tools import WORK, Figures, biographies, require, scg, timed
from scglib.parallel.corpus.records import BATCH_CHARACTERS, BATCH_ROWS
from scglib.parallel.workers import Processes
from scglib.text.annotators.registry import load_annotator
from scglib.util.batching import in_groups
from tools.treebank import data_folder

RELEASE = "6c4944b"  # the first one


def measure() -> Figures:
    source, out = data_folder() / "biographies", WORK / "whole"
    found = {"demo": _demo(Path.cwd()), "released_demo": _demo(_release())}
    shutil.rmtree(out, ignore_errors=True)
    found["on_spark"] = scg("run", source, "--out", out, SCG_WORKERS="spark")["seconds"]
    shutil.rmtree(out)
    found["ours"] = scg("run", source, "--out", out)["seconds"]
    found["stages"] = json.loads((out / "summary.json").read_bytes())["seconds"]
    found["annotator"] = _annotator_alone()
    command = [sys.executable, "-m", mllib.__name__, source, WORK / "topics"]
    found["mllib"] = timed(lambda: subprocess.run(command, check=True, capture_output=True))[0]
    require(len(pq.read_table(WORK / "topics")) == mllib.TOPICS, "the number of topics")
    return found


def _annotator_alone() -> float:
    """Texts that are in memory become Arrow arrays, in new processes, and are thrown away."""

    def annotate(texts: list[str]) -> int:
        return len(load_annotator("default").annotate_many(texts))

    texts = biographies("long") + biographies("short")
    batches = list(in_groups(texts, BATCH_ROWS, len, BATCH_CHARACTERS))
    seconds, counts = timed(lambda: Processes().map(annotate, batches))
    require(sum(counts) == len(texts), "the number of documents")
    return seconds


def _release() -> Path:
    if not (folder := WORK / RELEASE).exists():
        files = subprocess.check_output(["git", "archive", RELEASE, "scglib"])
        folder.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
    return folder


def _demo(code: Path) -> float:
    """Time the second run, since the first may compile."""
    command = [sys.executable, "-m", "scglib", "demo", "--out", WORK / "demo"]

    def run() -> None:
        shutil.rmtree(WORK / "demo", ignore_errors=True)
        subprocess.run(command, cwd=code, check=True, capture_output=True)

    run()
    return timed(run)[0]
