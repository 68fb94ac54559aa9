"""The kinds of the labelled dialogues: storylines beside BERTopic's topics."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.speed.tools import WORK, Figures, scg
from tools.treebank import data_folder

SEEDS = 3


def measure() -> Figures:
    source = next((data_folder() / "structure").glob("dialogues*"))
    peer = [os.environ["SCG_BERTOPIC"], Path(__file__).with_name("with_bertopic.py"), source]
    theirs = [json.loads(subprocess.check_output([*peer, str(seed)])) for seed in range(SEEDS)]
    command = ["-m", "scglib", "eval", "structure", source, "--runs", str(SEEDS), "--json"]
    ours = json.loads(subprocess.check_output([sys.executable, *command]))
    shutil.rmtree(WORK / "dialogues", ignore_errors=True)
    run = scg("run", source, "--out", WORK / "dialogues", "--storylines", ours["storylines"])
    return {
        "ours": {"seconds": run["seconds"], "kinds": [own["kinds"] for own in ours["runs"]]},
        "bertopic": {key: [own[key] for own in theirs] for key in theirs[0]},
    }
