"""What `scg prepare` costs beyond annotating: reading, checking and storing."""

import shutil

import loky

from benchmarks.speed.tools import WORK, Figures, biographies, require, scg, timed
from scglib.parallel.corpus.records import BATCH_CHARACTERS, BATCH_ROWS
from scglib.parallel.processes import Processes
from scglib.text.annotators.registry import load_annotator
from scglib.util.batching import in_groups
from tools.treebank import data_folder

TURNS = 5


def measure() -> Figures:
    annotator, ours = zip(*((_annotator_alone(), _prepare()) for _ in range(TURNS)), strict=True)
    return {"ours": ours, "annotator": annotator}


def _prepare() -> float:
    shutil.rmtree(out := WORK / "prepared", ignore_errors=True)
    return scg("prepare", data_folder() / "biographies", "--out", out)["seconds"]


def _annotator_alone() -> float:
    """Texts that are in memory become Arrow arrays, in new processes, and are thrown away."""

    def annotate(texts: list[str]) -> int:
        return len(load_annotator("default").annotate_many(texts))

    texts = biographies("long") + biographies("short")
    batches = list(in_groups(texts, BATCH_ROWS, len, BATCH_CHARACTERS))
    seconds, counts = timed(lambda: Processes().map(annotate, batches))
    loky.get_reusable_executor().shutdown()  # so that the next turn has empty caches too
    require(sum(counts) == len(texts), "the number of documents")
    return seconds
