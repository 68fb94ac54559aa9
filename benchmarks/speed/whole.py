"""What a user waits for: a whole run beside MLlib's LDA, and the demo."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.speed import mllib
from benchmarks.speed.tools import WORK, Figures, require, scg, timed
from tools.treebank import data_folder

RELEASE = "6c4944b"  # the first one
TURNS = 3  # since a shared machine's speed drifts from one minute to the next


def measure() -> Figures:
    codes = {"demo": Path.cwd(), "released_demo": _release()}
    for code in codes.values():
        _demo(code)  # which may compile
    turns = [_turn() | {name: _demo(code) for name, code in codes.items()} for _ in range(TURNS)]
    return {name: [turn[name] for turn in turns] for name in turns[0]}


def _turn() -> Figures:
    source = data_folder() / "biographies"
    found = {**_run(source), "mllib": _mllib(source)}
    return found | {"on_spark": _run(source, SCG_WORKERS="spark")["ours"]}


def _run(source: Path, **environment: str) -> Figures:
    """Return the seconds of a whole run, and of each stage."""
    shutil.rmtree(out := WORK / "whole", ignore_errors=True)
    seconds = scg("run", source, "--out", out, **environment)["seconds"]
    return {"ours": seconds, **json.loads((out / "summary.json").read_bytes())["seconds"]}


def _mllib(source: Path) -> float:
    command = [sys.executable, "-m", mllib.__name__, source, WORK / "topics"]
    seconds = timed(lambda: subprocess.run(command, check=True, capture_output=True))[0]
    require(len(pq.read_table(WORK / "topics")) == mllib.TOPICS, "the number of topics")
    return seconds


def _release() -> Path:
    if not (folder := WORK / RELEASE).exists():
        files = subprocess.check_output(["git", "archive", RELEASE, "scglib"])
        folder.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
    return folder


def _demo(code: Path) -> float:
    command = [sys.executable, "-m", "scglib", "demo", "--out", WORK / "demo"]
    shutil.rmtree(WORK / "demo", ignore_errors=True)
    return timed(lambda: subprocess.run(command, cwd=code, check=True, capture_output=True))[0]
