"""Sketch as tasks: bottom-k of each share, then a merge by term. No whole postings list moves."""

from collections.abc import Callable

import pyarrow as pa

from scglib.parallel import blocks
from scglib.parallel.blocks import Block
from scglib.parallel.scan import Scan
from scglib.parallel.workers import Batches, Rows
from scglib.schema import CASTS, HASHES, SKETCHES
from scglib.settings.sketches import SketchSettings
from scglib.sketch import bottomk
from scglib.sketch.hashing import hashes_of
from scglib.store.casts import cast_rows
from scglib.store.draft import Draft
from scglib.store.parquet import part_name, write_parquet
from scglib.store.snapshot import Snapshot
from scglib.text.events.derive import Events
from scglib.util.paths import AnyPath

Read = Callable[[pa.RecordBatch], pa.Array]  # from a batch to each row's terms
BUCKETS = 4  # of terms, for each core; a merge holds one at a time


def write_sketches(
    rows: Rows, read: Read | None, settings: SketchSettings, earlier: Snapshot | None, draft: Draft
) -> None:
    """Write the documents' rows and their sketches, with the stored sketches of others merged in.

    Without `read`, the terms are the events in the rows' `sentences`.
    """
    workers, work, seed, k = rows.workers, draft.work, settings.hash_seed, settings.limit
    documents, sketches = draft.folder("documents"), draft.folder("sketches")
    buckets = BUCKETS * workers.cores

    def of_share(batches: Batches) -> tuple[AnyPath, list[Block]]:
        listed, file = [], documents / part_name()

        def part(batch: pa.RecordBatch) -> bottomk.Part:
            hashes = hashes_of(batch["id"], seed)
            if read:
                listed.append(pa.RecordBatch.from_arrays([hashes], schema=HASHES))
                return read(batch), hashes
            casts, found = cast_rows(Events.of(batch["sentences"]), hashes)
            listed.append(casts)
            return found

        written = blocks.write_by_term(work, bottomk.sketch_stream(map(part, batches), k), buckets)
        schema = HASHES if read else CASTS
        write_parquet(file, schema, [pa.Table.from_batches(listed, schema)])
        return file, written

    def of_stored(batches: Batches) -> list[Block]:
        tables = (pa.Table.from_batches([batch]).cast(SKETCHES) for batch in batches)
        return blocks.write_by_term(work, (b for own in tables for b in own.to_batches()), buckets)

    def merge(own: list[list[Block]]) -> AnyPath:
        merged = (b for bucket in own for b in bottomk.merge_stream(blocks.read_blocks(bucket), k))
        write_parquet(file := sketches / part_name(), SKETCHES, merged)
        return file

    workers.require_shared(work, "--out")
    found = rows.map(of_share, "Sketching" if read else "Finding events")
    draft.accepted["documents"] = [file for file, _ in found]
    written = [own for _, own in found]
    if earlier:
        written += Scan(workers, earlier.files("sketches"), SKETCHES.names).map(of_stored)
    each = blocks.by_bucket(written)
    shares = [
        each[first :: workers.cores] for first in range(max(1, min(workers.cores, len(each))))
    ]
    draft.accepted["sketches"] = workers.map(merge, shares)
