"""The kinds of the labelled dialogues: storylines beside BERTopic's topics."""

import gzip
import json
import shutil
import subprocess
from pathlib import Path

from sklearn.metrics import adjusted_mutual_info_score

import scglib
from benchmarks.speed.tools import WORK, Figures, require, scg, timed
from scglib.store.kinds import RESULTS
from scglib.store.snapshot import Snapshot
from tools.treebank import data_folder

SEEDS = 3
OUT = WORK / "dialogues"
PEER = (".venv-bertopic/bin/python", Path(__file__).with_name("with_bertopic.py"))  # see Makefile


def measure() -> Figures:
    source = data_folder() / "structure" / "dialogues.jsonl.gz"
    with gzip.open(source, "rt", encoding="utf-8") as lines:
        truth = {row["id"]: row["kind"] for row in map(json.loads, lines)}
    # Each side is timed after other runs, which have compiled its code and fetched its model.
    theirs = json.loads(subprocess.check_output([*PEER, source, str(SEEDS)]))
    theirs["seconds"] = timed(lambda: subprocess.check_output([*PEER, source]))[0]
    ours: Figures = {}
    for case, flags in (("told", ["--storylines", len(set(truth.values()))]), ("default", [])):
        runs = [_run(source, truth, "--seed", seed, *flags) for seed in range(SEEDS)]
        ours[case] = {key: [run[key] for run in runs] for key in runs[0]}
    return {"ours": ours | {"seconds": ours["default"]["seconds"][0]}, "bertopic": theirs}


def _run(source: Path, truth: dict[str, str], *flags: object) -> Figures:
    """Judge the storylines that a whole run gives to the documents. None is one more kind."""
    shutil.rmtree(OUT, ignore_errors=True)
    seconds = scg("run", source, "--out", OUT, *flags)["seconds"]
    batches = Snapshot.open(OUT / "scores", RESULTS).batches("results", ["id", "storyline"], 10_000)
    followed = {row["id"]: str(row["storyline"]) for batch in batches for row in batch.to_pylist()}
    require(followed.keys() == truth.keys(), "which documents there are")
    return {
        "seconds": seconds,
        "kinds": adjusted_mutual_info_score([truth[key] for key in followed], [*followed.values()]),
        "found": len(scglib.GridModel.load(OUT / "model").storylines()),
    }
