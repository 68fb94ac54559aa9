"""Take rows out of an output's first table, as part of a draft."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.parallel.scan import LEAST_TASK_BYTES, MOST_TASK_BYTES
from scglib.parallel.workers import Workers, shares_of
from scglib.schema import BATCH, IDS
from scglib.store.draft import DROPPED, KEPT, Draft
from scglib.store.parquet import open_parquet, part_name, read_group, schema_of, write_parquet
from scglib.util.paths import AnyPath, size_of

IsDropped = Callable[[pa.Array], np.ndarray]  # of some ids


class _Loss(NamedTuple):
    """What one file loses."""

    name: str
    batches: Counter[str]  # its dropped rows, by the state that wrote them
    written: AnyPath | None  # the rows that stay or, for Delta, the ids that go


def drop_rows(draft: Draft, table: str, workers: Workers, is_dropped: IsDropped) -> None:
    """In Parquet, the files that held such rows are written again. Delta's commit deletes them."""
    files = draft.previous.files(table) if draft.previous else []
    in_delta = draft.table_format == "delta"
    name = DROPPED if in_delta else KEPT
    folder = draft.folder(name)

    def drop(share: Sequence[AnyPath]) -> list[_Loss]:
        return [_drop_from(file, is_dropped, folder, in_delta) for file in share]

    workers.require_shared(draft.work, "--out")
    runs = shares_of(list(map(size_of, files)), workers.cores, LEAST_TASK_BYTES, MOST_TASK_BYTES)
    each = workers.map(drop, [files[run.start : run.stop] for run in runs], "Removing")
    losses = [loss for own in each for loss in own if loss.batches]
    draft.accepted[name] = [loss.written for loss in losses if loss.written]
    for loss in losses:
        draft.dropped.update(loss.batches)
        draft.retired.add(loss.name)


def _drop_from(path: AnyPath, is_dropped: IsDropped, folder: AnyPath, in_delta: bool) -> _Loss:
    written = folder / part_name()
    with open_parquet(path) as file:
        rows = file.read(["id", BATCH], use_threads=False)
        goes = is_dropped(rows["id"].combine_chunks())
        dropped = rows.filter(goes)
        batches = Counter(dropped[BATCH].to_pylist())
        if not batches or (len(dropped) == len(rows) and not in_delta):
            return _Loss(path.name, batches, None)
        if in_delta:
            write_parquet(written, IDS, [dropped.select(["id"]).cast(IDS)])
            return _Loss(path.name, batches, written)
        schema = schema_of(path)
        sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
        each = enumerate(np.split(~goes, np.cumsum(sizes)[:-1]))
        groups = (read_group(file, group, None, stays) for group, stays in each)
        kept = (pa.Table.from_batches([batch]).cast(schema) for own in groups for batch in own)
        write_parquet(written, schema, kept)
    return _Loss(path.name, batches, written)
