"""Run a model's task over files or a corpus: one result for each record."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from scglib.api import passages
from scglib.api.review import LISTED, check_annotator
from scglib.api.tasks import Task
from scglib.errors import InputError
from scglib.formats import candidates
from scglib.formats.discover import InputFile, find_inputs
from scglib.schema import ORIGIN
from scglib.settings.reading import ReadSettings
from scglib.store.draft import Draft
from scglib.store.models import read_model
from scglib.store.results import results_draft
from scglib.store.snapshot import PathLike, Snapshot, local_path

logger = logging.getLogger(__name__)

MOST_HERE = 10_000_000  # bytes of input for which starting Spark is not worth it


class Job:
    """A task, and its input: files, folders and globs, or one stored corpus."""

    def __init__(
        self, name: str, model: PathLike, inputs: Sequence[str], given: Mapping[str, Any]
    ) -> None:
        reading = {key: value for key, value in given.items() if key in ReadSettings.names()}
        own = {key: value for key, value in given.items() if key not in reading}
        self.reading, self.inputs = ReadSettings.resolve(reading), inputs
        self.model = Snapshot.open(model, "model")
        self.task = Task.of(name, read_model(self.model), own)
        self.corpus = Snapshot.find(inputs[0], "corpus") if len(inputs) == 1 and inputs[0] else None
        self.files: list[InputFile] = []
        if self.corpus:
            check_annotator(
                self.task.model.annotator, self.corpus.manifest["annotator"], "The model"
            )
        else:
            self.files, strays = find_inputs(inputs)
            if strays:
                logger.warning("Passed over %s", ", ".join(strays[:LISTED]))

    def results(self) -> Iterator[pa.RecordBatch]:
        """Work in this process, and yield the results in the order of the input."""
        worker, schema = self.task.arrow_worker(), self.schema
        for batch in self._checked():
            columns = [*map(batch.column, ORIGIN.names), *worker(batch).columns]
            yield pa.RecordBatch.from_arrays(columns, schema=schema)

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([*ORIGIN, *self.task.schema])

    def write(self, out: PathLike) -> Snapshot:
        """Store the results, in place of any that are there. A large input goes to Spark."""
        with results_draft(out, " For JSON Lines, use --json and redirect the output.") as draft:
            folder = draft.folder("results")
            if self._size() > MOST_HERE and find_spec("pyspark"):
                next(self._checked())  # most mistakes show before Spark starts
                self._write_on_spark(draft)
            else:
                folder.mkdir(parents=True)
                path = folder / "part-00000.parquet"
                with pq.ParquetWriter(path, self.schema, compression="zstd") as writer:
                    for batch in self.results():
                        writer.write_batch(batch)
            statuses: Counter[str] = Counter()
            for path in folder.glob("*.parquet"):
                with pq.ParquetFile(path) as file:
                    statuses.update(file.read(["status"])["status"].to_pylist())
            model = {"model": str(self.model.root), "state": self.model.manifest["state"]}
            paths = [str(local_path(name).absolute()) for name in self.inputs[:LISTED]]
            return draft.publish(
                ["results"],
                task=self.task.name,
                documents=statuses.total(),
                statuses=dict(statuses.most_common()),
                annotator=self.task.model.annotator,
                settings=self.task.settings.to_dict(),
                inputs=model | {"paths": paths},
            )

    def _size(self) -> int:
        if self.corpus:  # annotated, it takes about as much room compressed as its text does plain
            return self.corpus.size("documents")
        return sum(file.size for file in self.files)

    def _annotator(self) -> str:
        return passages.annotator_for(self.task.model.annotator)

    def _write_on_spark(self, draft: Draft) -> None:
        from scglib.spark import frames, scoring

        with frames.explained():
            if self.corpus:
                rows = scoring.of_corpus(self.corpus.files("documents"), self.task, self._annotator)
            else:
                rows = scoring.of_files(self.files, self.reading, self.task, self._annotator())
            frames.write_table(rows, draft.folder("results"))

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
            yield batch if wanted is None else passages.with_endings(batch, wanted, annotator)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        if self.corpus:
            return self.corpus.batches("documents", [*ORIGIN.names, "sentences", "columns"], 256)
        return passages.from_files(self.files, self.reading, self._annotator())
