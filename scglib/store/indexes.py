"""The query index of a set of sketches, cached beside them and memory-mapped."""

import json
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np

from scglib.schema import HASHES, SKETCHES
from scglib.sketch.ranks import RankIndex
from scglib.store.arrays import map_array, write_arrays
from scglib.store.snapshot import Snapshot

LAYOUT = "ranks-1"  # a new layout takes a new name, and old caches are then passed over
ARRAYS = ("df", "term_starts", "ranks", "document_starts", "document_terms")


def load_index(snapshot: Snapshot) -> RankIndex:
    """Open the cache. If it is missing or damaged, build it again, and keep it if that can be."""
    folder = snapshot.cache / LAYOUT
    with suppress(OSError, ValueError, EOFError):
        terms = json.loads((folder / "terms.json").read_bytes())
        return RankIndex(terms, **{name: map_array(folder / f"{name}.npy") for name in ARRAYS})
    hashes = np.array(snapshot.read("documents", HASHES)["hash"])
    index = RankIndex.build(snapshot.read("sketches", SKETCHES), hashes)
    _keep(index, folder)
    return index


def _keep(index: RankIndex, folder: Path) -> None:
    staged = folder.with_name(uuid.uuid4().hex)
    with suppress(OSError):  # read-only, full, or another reader was quicker
        staged.mkdir(parents=True)
        (staged / "terms.json").write_text(json.dumps(index.terms), "utf-8")
        for name in ARRAYS:
            write_arrays(staged / f"{name}.npy", [getattr(index, name)])
        shutil.rmtree(folder, ignore_errors=True)
        staged.rename(folder)
    shutil.rmtree(staged, ignore_errors=True)
