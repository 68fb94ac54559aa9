"""New documents as batches for a task, in this process: from files or a corpus."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from scglib.api.outputs.spark_policy import annotator_identity
from scglib.readers.files.discover import InputFile
from scglib.readers.read import read_file
from scglib.readers.records import groups
from scglib.readers.records.candidates import endings_of
from scglib.schema import NEW_DOCUMENTS, Identity, Note, Record, Skip, row_of
from scglib.settings.prepare import ReadSettings
from scglib.text.annotators.base import annotate_rows, check_annotator
from scglib.text.annotators.registry import load_annotator, needs_spark
from scglib.util.batching import in_groups

logger = logging.getLogger(__name__)

BATCH_ROWS, BATCH_CHARACTERS = 1_000, 1_000_000

Found = tuple[str | None, Record | Skip]  # a file, and a record of it


def annotator_for(own: Identity | None) -> str:
    """Return the name of the annotator for a model's new text, given the model's own."""
    name = own["name"] if own else "default"
    check_annotator(
        own, annotator_identity(name, own.get("language") if own else None), "The model"
    )
    return name


def annotate(rows: Sequence[dict[str, Any]], annotator: str) -> pa.Array:
    """Return a `sentences` column for rows that have `text`, `split` or their own `sentences`."""
    if needs_spark(annotator):
        from scglib.spark.corpus.annotation import annotate_few

        return annotate_few(rows, annotator)
    return annotate_rows(load_annotator(annotator), rows)


def from_files(
    files: Iterable[InputFile], settings: ReadSettings, annotator: str
) -> Iterator[pa.RecordBatch]:
    """Yield a row for each record, those that a reader set aside included."""
    for items in read_in_groups(files, settings):
        yield batch_of(items, annotator, blanks=True)


def read_in_groups(files: Iterable[InputFile], settings: ReadSettings) -> Iterator[list[Found]]:
    read = ((file.printable, item) for file in files for item in read_file(file, settings))
    return in_batches(records_of(read, settings))


def in_batches(records: Iterable[Found]) -> Iterator[list[Found]]:
    def size(found: Found) -> int:
        return len(found[1].text) if isinstance(found[1], Record) else 0

    return in_groups(records, BATCH_ROWS, size, BATCH_CHARACTERS)


def records_of(read: Iterable[groups.Found], settings: ReadSettings) -> Iterator[Found]:
    """Yield the records, grouped if they are turns, and log each of the readers' notes once."""
    said: set[str] = set()
    for source, item in groups.grouped(read, settings) if settings.is_grouped else read:
        if not isinstance(item, Note):
            yield source, item
        elif item.text not in said or item.kind == "passed_over":
            tell(source, item)
            said.add(item.text)


def tell(source: str | None, note: Note) -> None:
    text = f"Passed over {source} ({note.text})" if note.kind == "passed_over" else note.text
    logger.log(logging.INFO if note.kind == "note" else logging.WARNING, text)


def with_endings(batch: pa.RecordBatch, wanted: Sequence[str], annotator: str) -> pa.RecordBatch:
    listed = [endings_of(dict(pairs or ()), wanted) for pairs in batch["columns"].to_pylist()]
    return appended(batch, "endings", annotate([{"split": found} for found in listed], annotator))


def appended(batch: pa.RecordBatch, name: str, column: pa.Array) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([*batch.columns, column], [*batch.schema.names, name])


def batch_of(items: list[Found], annotator: str, blanks: bool = False) -> pa.RecordBatch:
    rows = [row_of(item, blanks) | {"source": source} for source, item in items]
    batch = pa.RecordBatch.from_pylist(rows, NEW_DOCUMENTS)
    return appended(batch, "sentences", annotate(rows, annotator))
