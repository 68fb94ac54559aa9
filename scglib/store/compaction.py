"""Merge the small files that nightly additions leave."""

from collections.abc import Sequence
from itertools import takewhile

import pyarrow as pa

from scglib.store.kinds import FileEntry
from scglib.store.parquet import read_batches, schema_of, write_parquet
from scglib.util.batching import in_groups
from scglib.util.paths import AnyPath

SMALL, MOST_SMALL = 4 << 20, 8  # bytes of a file, and such files at a table's end
GROUP_ROWS, GROUP_BYTES = 1_024, 64 << 20  # of a batch, and of a row group in memory


def mergeable(root: AnyPath, entries: Sequence[FileEntry]) -> int:
    """Return how many of a table's last files to merge. Only those, to keep rows in order."""
    small = list(takewhile(lambda entry: entry["bytes"] < SMALL, reversed(entries)))
    if len(small) < MOST_SMALL:
        return 0
    schemas = [schema_of(root / entry["path"]) for entry in small]
    alike = len(list(takewhile(schemas[0].equals, schemas)))
    return alike if alike >= MOST_SMALL else 0


def merge(files: Sequence[AnyPath], target: AnyPath) -> None:
    schema = schema_of(files[-1])
    batches = (pa.Table.from_batches([own]) for own in read_batches(files, None, GROUP_ROWS))
    groups = in_groups(batches, GROUP_ROWS, lambda rows: rows.nbytes, GROUP_BYTES)
    tables = (pa.concat_tables(own.cast(schema) for own in group) for group in groups)
    write_parquet(target, schema, tables)
