"""Batches in scratch files, of which a reader takes only its part."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from scglib.parallel.workers import Batches
from scglib.util.batching import in_groups
from scglib.util.paths import AnyPath, Uri, check_length

READ_TOGETHER, MOST_BYTES = 32, 32 << 20  # blocks at a URI, where each request is a wait


class Block(NamedTuple):
    """One batch in a file."""

    bucket: int  # says which task is to read it
    file: AnyPath
    start: int
    size: int


def write_blocks(folder: AnyPath, batches: Iterable[tuple[int, pa.RecordBatch]]) -> list[Block]:
    """Each attempt takes a new name, so the file of a task that died is never read."""
    path, blocks = folder / f"{uuid.uuid4().hex}.arrows", []
    with path.open("wb") as file:
        for bucket, batch in batches:
            start = file.tell()
            with pa.ipc.new_stream(file, batch.schema) as stream:
                stream.write_batch(batch)
            blocks.append(Block(bucket, path, start, file.tell() - start))
    if not blocks:
        path.unlink()
    return blocks


def read_blocks(blocks: Sequence[Block]) -> Batches:
    if not blocks or not isinstance(blocks[0].file, Uri):
        yield from map(_read, blocks)
        return
    with ThreadPoolExecutor(READ_TOGETHER) as threads:
        for group in in_groups(blocks, READ_TOGETHER, lambda block: block.size, MOST_BYTES):
            yield from threads.map(_read, group)


def _read(block: Block) -> pa.RecordBatch:
    if isinstance(block.file, Uri):
        content = block.file.read_range(block.start, block.size)
    else:
        with pa.OSFile(bytes(block.file)) as file:
            file.seek(block.start)
            content = file.read_buffer(block.size)
        check_length(block.file, block.start, block.size, len(content))
    return pa.ipc.open_stream(content).read_next_batch()


def delete(blocks: Iterable[Iterable[Block]]) -> None:
    for file in {block.file for block in chain.from_iterable(blocks)}:
        file.unlink()


def by_bucket(written: Iterable[Iterable[Block]]) -> list[list[Block]]:
    """Regroup the blocks of each task that wrote as those of each task that is to read."""
    buckets = defaultdict(list)
    for block in chain.from_iterable(written):
        buckets[block.bucket].append(block)
    return [buckets[number] for number in sorted(buckets)]
