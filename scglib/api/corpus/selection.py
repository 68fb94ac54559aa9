"""Resolve a selection: to a bit for each of a corpus's documents."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from xxhash import xxh64_intdigest

from scglib.parallel.scan import Scan
from scglib.parallel.selecting import containing
from scglib.parallel.workers import Batches
from scglib.settings.prepare import Selection
from scglib.sketch.hashing import SPARK_SEED
from scglib.store.snapshot import StoredCorpus


def selected(corpus: StoredCorpus, every: Scan, selection: Selection) -> Scan:
    """Narrow a scan of all of the corpus's documents."""
    rows = every
    if selection.where:
        from scglib.api.corpus.where import meeting  # loads the parser

        rows = meeting(corpus, rows, selection.where)
    if terms := selection.containing:
        rows = rows.marked(containing.COLUMNS, lambda own: containing.holding(terms, own[0]))
    if isinstance(selection.sample, int):
        rows = _sampled(rows, selection.sample)
    return rows


def _sampled(rows: Scan, count: int) -> Scan:
    def lowest(batches: Batches) -> np.ndarray:
        return np.sort(np.concatenate([np.zeros(0, np.int64), *map(_lots, batches)]))[:count]

    lots = np.sort(np.concatenate(replace(rows, columns=["id"]).map(lowest)))
    if len(lots) < count:
        return rows
    last = lots[count - 1]
    return rows.marked(["id"], lambda batch: _lots(batch) <= last)


def _lots(batch: pa.RecordBatch) -> np.ndarray:
    """Return Spark's xxhash64('sample', id)."""
    seed = xxh64_intdigest(b"sample", SPARK_SEED)
    hashes = [xxh64_intdigest(name.encode(), seed) for name in batch["id"].to_pylist()]
    return np.array(hashes, np.uint64).view(np.int64)
