"""Run a model's task over files, a table or a corpus: one result for each record."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

import pyarrow as pa

from scglib.api.apply import local_batches, results_table
from scglib.api.apply.tasks import Task
from scglib.api.apply.turn_settings import as_in_training
from scglib.api.corpus.source import StoredSource
from scglib.api.outputs.drafts import results_draft
from scglib.api.outputs.spark_policy import on_spark, start_for, use_spark
from scglib.errors import InputError
from scglib.readers.files.discover import InputFile, find_inputs
from scglib.readers.read import read_file
from scglib.readers.records import candidates
from scglib.schema import BATCH, ENGLISH, ORIGIN
from scglib.settings.outputs import StoreSettings
from scglib.settings.prepare import ReadSettings
from scglib.store.draft import Draft, new_state
from scglib.store.kinds import CORPUS, ResultsManifest
from scglib.store.snapshot import Snapshot, Storage, storage_of
from scglib.text.annotators.base import check_annotator
from scglib.util.paths import LISTED, PathLike, catalog_name, files_under, full_name, to_path

if TYPE_CHECKING:
    from scglib.spark.runtime.map_tasks import DataFrame

logger = logging.getLogger(__name__)


class Job:
    """A task, and its input: files, folders and globs, or one table or stored corpus."""

    def __init__(self, task: Task, inputs: Sequence[str], reading: ReadSettings) -> None:
        self.task, self.inputs, self.reading = task, inputs, reading
        if reading.language not in (None, task.model.language):
            raise InputError(
                f"The model is of --language {task.model.language}, not {reading.language}."
            )
        if task.model.language != ENGLISH:  # it tells the files' likely encodings
            self.reading = reading = replace(reading, language=task.model.language)
        lone = inputs[0] if len(inputs) == 1 else ""
        self.in_catalog = catalog_name(lone) is not None
        self.corpus = Snapshot.find(lone, CORPUS) if lone and not self.in_catalog else None
        self.files: list[InputFile] = []
        self.version: int | None = None  # of a Delta table that Spark reads
        if self.corpus:
            check_annotator(task.model.annotator, self.corpus.manifest["annotator"], "The model")
        elif not self.in_catalog:
            self.files, strays = find_inputs(inputs)
            if strays:
                logger.warning("Passed over %s", ", ".join(strays[:LISTED]))
            if self.files:
                self.reading = as_in_training(
                    task.model, reading, partial(read_file, self.files[0])
                )

    def results(self) -> Iterator[pa.RecordBatch]:
        """Yield the results in the order of the input. Only a catalog's table needs Spark."""
        if self.in_catalog:
            yield from self._results_from_spark()
            return
        worker, schema = self.task.arrow_worker(), self.task.table_schema
        for batch in self._checked():
            model = pa.repeat(self.task.model.id, len(batch))
            columns = [*map(batch.column, ORIGIN.names), model, *worker(batch).columns]
            yield pa.RecordBatch.from_arrays(columns, schema=schema)

    def write(self, out: PathLike, table_format: str | None = None) -> None:
        """Store the results, in place of any that are there. A large input goes to Spark."""
        if (name := catalog_name(out)) is not None:
            self._write_to_catalog(name, StoreSettings(table_format).table_format or "delta")
            return
        advice = " For JSON Lines, use --json and redirect the output."
        draft = results_draft(out, table_format, advice)
        if not self.in_catalog and not use_spark("applying", self._size()):
            with draft:
                marked = (
                    local_batches.appended(batch, BATCH, pa.repeat(draft.state, len(batch)))
                    for batch in self.results()
                )
                draft.write_batches("results", results_table.schema_of(self.task), marked)
                self._publish(draft)
        elif self.corpus:
            self._check_early()
            results_table.update(draft, self.task, StoredSource(self.corpus).with_documents())
        else:
            from scglib.spark.tables.stored import with_batch, write_table

            with self._on_spark(draft=draft):
                write_table(with_batch(self._frame(), draft.state), draft.folder("results"))
                self._publish(draft)

    def _publish(self, draft: Draft[ResultsManifest]) -> None:
        paths = list(map(full_name, self.inputs[:LISTED]))
        results_table.publish(
            draft, self.task, {"paths": paths, "version": self.version}, Counter()
        )

    def _check_early(self) -> None:
        """Most mistakes show in the first records, and can be reported before Spark starts."""
        if not self.in_catalog:
            next(self._checked())

    def _on_spark(self, *more: Storage, draft: Draft | None = None) -> AbstractContextManager[None]:
        self._check_early()
        if self.corpus:
            return on_spark(self.corpus.storage, *more, draft=draft)
        tables = (storage_of(to_path(file.path), "delta") for file in self.files if file.delta)
        own = self.task.model.annotator
        storage = *tables, *more, draft.storage if draft else frozenset[str]()
        start_for(*storage, annotator=own["name"] if own else "")
        return on_spark(draft=draft)

    def _size(self) -> int:
        if self.corpus:  # annotated, it takes about as much room compressed as its text does plain
            return self.corpus.size("documents")
        parts = (
            part for file in self.files if file.delta for part in files_under(to_path(file.path))
        )
        return sum(file.size for file in self.files) + sum(part.size for part in parts)

    def _annotator(self) -> str:
        return local_batches.annotator_for(self.task.model.annotator)

    def _frame(self) -> "DataFrame":
        from scglib.spark.corpus import frames
        from scglib.spark.stages import apply
        from scglib.spark.tables import catalog

        if self.corpus:
            return apply.of_corpus(frames.stored_rows(self.corpus), self.task, self._annotator)
        if not self.in_catalog and not (len(self.files) == 1 and self.files[0].delta):
            return apply.of_files(self.files, self.reading, self.task, self._annotator())
        annotator = self._annotator()
        table, self.version = catalog.open_table(self.inputs[0], is_delta=not self.in_catalog)
        return apply.of_table(table, self.reading, self.task, annotator)

    def _results_from_spark(self) -> Iterator[pa.RecordBatch]:
        with self._on_spark():
            rows = (row.asDict(recursive=True) for row in self._frame().toLocalIterator())
            while some := list(islice(rows, 1_000)):
                yield pa.RecordBatch.from_pylist(some, self.task.table_schema)

    def _write_to_catalog(self, name: str, table_format: str) -> None:
        from scglib.spark.tables import catalog, stored

        with self._on_spark(storage_of(None, table_format)):
            catalog.write_named(stored.with_batch(self._frame(), new_state()), name, table_format)

    def _checked(self) -> Iterator[pa.RecordBatch]:
        """Yield the input, having seen that its first records have what the task needs."""
        batches = self._batches()
        if (first := next(batches, None)) is None:
            raise InputError(f"No documents were found in {', '.join(self.inputs[:LISTED])}.")
        names = {name for pairs in first["columns"].to_pylist() for name, _ in pairs or ()}
        wanted = self.task.ending_columns
        if wanted is not None:
            candidates.required_columns(names, wanted, "The first records have")
        for name in (name for name in self.task.model.recipe.columns if name not in names):
            logger.warning(
                'The model takes features from "%s", which the first records lack.', name
            )
        annotator = self._annotator() if wanted is not None else ""
        for batch in chain([first], batches):
            yield batch if wanted is None else local_batches.with_endings(batch, wanted, annotator)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        if self.corpus:
            return self.corpus.batches("documents", [*ORIGIN.names, "sentences", "columns"], 256)
        return local_batches.from_files(self.files, self.reading, self._annotator())
