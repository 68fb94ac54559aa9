"""Bring the rows of each group together, and make them one record."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.parallel.corpus.records import NOTES, RECORDS, batches_of, row_for
from scglib.parallel.corpus.staging import stage
from scglib.parallel.corpus.tally import READING_ORDER
from scglib.parallel.keys import KeySet, Row, buckets_for, by_key, in_order, runs_of, split
from scglib.parallel.scan import Scan
from scglib.parallel.workers import Batches, Sent, Shares, Workers
from scglib.readers.records.forms import Form
from scglib.readers.records.groups import Found, Group, one_result
from scglib.schema import Record, Skip
from scglib.settings.prepare import PrepareSettings, ReadSettings
from scglib.store.draft import Draft
from scglib.store.parquet import Where, bytes_in, read_batches
from scglib.text.features.token_arrays import among
from scglib.util.paths import AnyPath

TURN = pa.schema(field for field in RECORDS if field.name not in ("sentences", "split"))
OF_STORED = ["id", "text", "columns"]


class Turns(NamedTuple):
    """What some staged rows of turns amount to."""

    rows: int
    form: Form

    @classmethod
    def of(cls, staged: Sequence[AnyPath]) -> "Turns":
        rows, signs = 0, set()
        for batch in read_batches(staged, ["reason", "detail"]):
            rows += int((~among(batch["reason"], NOTES)).sum())
            signs.update(batch["detail"].filter(pc.equal(batch["reason"], "sign")).to_pylist())
        return cls(rows, frozenset(signs))


def stage_groups(
    staged: Sequence[AnyPath], form: Form, draft: Draft, settings: PrepareSettings, workers: Workers
) -> list[AnyPath]:
    """Stage a record for each group, with the turns that the corpus holds of it too."""
    folder, replacing = draft.work, settings.on_change == "replace"
    shares, size = Scan(workers, staged, TURN.names).shares(), bytes_in(staged, TURN.names)
    if draft.previous:
        ids = KeySet.of((batch["id"] for batch in read_batches(staged, ["id"])), folder)
        stored = Scan(workers, draft.previous.files("documents"), OF_STORED, [Where("id", ids.has)])
        shares += stored.shares()

    def gather(batches: Batches) -> AnyPath:
        rows = runs_of(in_order(batches, ["id", *READING_ORDER]), "id")
        return stage(batches_of(records_of(rows, form, settings, replacing)), folder)

    groups = by_key(Shares(workers, shares), "id", TURN, size, gather)
    return _in_reading_order(groups, buckets_for(workers, size), workers, folder)


def for_task(batches: Batches, settings: ReadSettings) -> Batches:
    """Return one record for each group in a bucket, which has all of the signs too."""
    rows = in_order(batches, ["id", *READING_ORDER])
    form = frozenset(rows["detail"].filter(pc.equal(rows["reason"], "sign")).to_pylist())
    return batches_of(records_of(runs_of(rows, "id"), form, settings, True, for_task=True))


def records_of(
    runs: Iterable[tuple[str | None, Iterator[Row]]],
    form: Form,
    settings: ReadSettings,
    replacing: bool,
    for_task: bool = False,
) -> Iterator[Row]:
    """Yield what becomes of the rows of each id, which are in the order of reading."""
    for key, rows in runs:
        if key is None:  # notes, and rows that name no group
            yield from rows
            continue
        found, places = _items(Group(key, settings), rows, form, replacing)
        for source, item in one_result(found) if for_task else found:
            row: Row = row_for(item, blanks=False) | {"source": source}
            row |= places.get((source, row.get("line")), next(iter(places.values())))
            yield row if source else row | {"line": None}


def _items(
    group: Group, rows: Iterator[Row], form: Form, replacing: bool
) -> tuple[list[Found], dict[tuple[str | None, int | None], Row]]:
    """Return what becomes of a group, and where each of its new rows was read."""
    stored, places = None, {}
    for row in rows:
        if row["reason"]:
            item: Record | Skip = Skip(row["line"], row["reason"], row["detail"], row["id"])
        else:
            item = Record(row["line"], row["text"], row["id"], columns=dict(row["columns"]))
        if isinstance(item, Record) and row["digest"] is None:  # the corpus's own document
            stored = item
            continue
        places[row["source"], row["line"]] = {"file": row["file"], "position": row["position"]}
        group.add(row["source"], item)
        if group.excess:
            break
    return group.items(form, stored, replacing), places


def _in_reading_order(
    staged: list[AnyPath], buckets: int, workers: Workers, folder: AnyPath
) -> list[AnyPath]:
    """Stage the records again, so that their order does not depend on the number of buckets."""
    parts = [list(read_batches([file], list(READING_ORDER))) for file in staged]
    if not any(parts):
        return staged
    keys = pa.Table.from_batches(chain.from_iterable(parts))
    order = pc.sort_indices(keys, [(name, "ascending") for name in READING_ORDER]).to_numpy()
    bucket_of = np.empty(len(keys), np.int32)
    bucket_of[order] = np.arange(len(keys)) * buckets // len(keys)
    each = np.split(bucket_of, np.cumsum([sum(map(len, own)) for own in parts])[:-1])

    def send(item: tuple[AnyPath, np.ndarray]) -> Sent:
        file, left = item
        for batch in read_batches([file], RECORDS.names, 2_000):
            yield from split(batch, left[: len(batch)])
            left = left[len(batch) :]

    def gather(batches: Batches) -> AnyPath:
        return stage(in_order(batches, READING_ORDER).to_batches(2_000), folder)

    return workers.exchange(send, list(zip(staged, each, strict=True)), gather, buckets)
