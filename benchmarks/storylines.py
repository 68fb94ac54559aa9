"""What more documents do for storylines: python -m benchmarks.storylines [NAME...]

`growth` learns from a part of Reuters, and judges rare kinds on all of it. `scale` trains on a
tenth of the biographies and on all of them. `new_kinds` holds back each service of the dialogues.
"""

import json
import shutil
import sys

import numpy as np
import pyarrow as pa

from benchmarks.speed.tools import WORK, corpus, scg
from scglib.evaluate.experiment import annotated, read_documents
from scglib.evaluate.structure import UNKNOWN, Truth
from scglib.parallel.storylines.documents import Documents
from scglib.parallel.storylines.learning import learn, with_new_storylines
from scglib.settings.prepare import ReadSettings
from scglib.sketch.hashing import hashes_of
from scglib.structure.plan import Plan
from scglib.text.features.recipe import Recipe
from tools.treebank import data_folder

SEEDS = 3


def growth() -> None:
    items = read_documents(str(data_folder() / "reuters21578"), ReadSettings())
    table = pa.Table.from_batches(annotated([items])).select(["id", "sentences"])
    (batch,) = table.combine_chunks().to_batches()
    topics = [json.loads(item.record.columns.get("topics") or "[]") for item in items]
    numbers: dict[str, int] = {}
    kinds = [numbers.setdefault(t[0], len(numbers)) if len(t) == 1 else UNKNOWN for t in topics]
    truth = Truth(np.array(kinds), np.zeros(0), np.zeros(0))
    order, length = np.argsort(hashes_of(batch["id"], 0)), len(batch[1].flatten()) / len(batch)
    for part in (4, 2, 1):
        documents = Documents.here(batch.take(order[: len(batch) // part]), length, Recipe())
        found = [
            own for seed in range(SEEDS) if (own := learn(documents, Plan(steps=1, seed=seed)))
        ]
        scores = [truth.rare_kinds(own.storylines(batch)) for own in found]
        counts = [len(own.lines) for own in found]
        print(
            f"{documents.count:,} documents: {counts} storylines, rare kinds {np.mean(scores):.3f}"
        )


def scale() -> None:
    for flags in (["--sample", 3_331], []):
        shutil.rmtree(WORK / "scale", ignore_errors=True)
        print(flags, scg("train", corpus("biographies"), "--out", WORK / "scale", *flags))


def new_kinds() -> None:
    """Several services do one task, such as Flights_1 and Flights_2. Both are held back in turn."""
    items = read_documents(str(data_folder() / "structure" / "dialogues.jsonl.gz"), ReadSettings())
    table = pa.Table.from_batches(annotated([items])).select(["id", "sentences"])
    (batch,) = table.combine_chunks().to_batches()
    services = np.array([item.record.columns["kind"] for item in items])
    tasks = np.char.partition(services, "_")[:, 0]
    length, plan = len(batch[1].flatten()) / len(batch), Plan(steps=1)
    groups = {task: tasks == task for task in sorted(set(tasks))}
    groups |= {own: services == own for own in sorted(set(services))}
    for name, held in groups.items():
        first = learn(Documents.here(batch.filter(pa.array(~held)), length, Recipe()), plan)
        second = with_new_storylines(first, Documents.here(batch, length, Recipe()), plan)
        before, after = first.storylines(batch), second.storylines(batch)
        new, kept = np.mean(after[held] >= first.next_id), np.mean((before == after)[~held])
        print(f"{name}: {new:.1%} get a new storyline, and {kept:.1%} of the others keep theirs")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["growth", "scale", "new_kinds"]:
        {"growth": growth, "scale": scale, "new_kinds": new_kinds}[name]()
