"""The things that a model does with new documents, each a function of a batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pyarrow as pa

from scglib.analysis import alignment, endings, features, forecast, ordering, scores, storylines
from scglib.analysis.cohesion import Cohesion
from scglib.analysis.scorer import EncodedBatch, Scorer
from scglib.api.apply import local_batches
from scglib.api.outputs.settings import Given
from scglib.api.sketches.index import SketchIndex, snapshot_of
from scglib.errors import InputError, suggest
from scglib.parallel.apply import Worker
from scglib.schema import ORIGIN
from scglib.settings.apply import (
    AlignSettings,
    EndingsSettings,
    FeaturesSettings,
    FollowSettings,
    NextSettings,
    ReorderSettings,
    ScoreSettings,
)
from scglib.settings.base import Settings
from scglib.sketch.sampling import Sampler
from scglib.store.index_cache import load_index
from scglib.store.models import TrainedModel
from scglib.store.snapshot import StoredSketches
from scglib.structure.listing import Storyline
from scglib.text.annotators.base import check_annotator
from scglib.text.features.terms import term_kind
from scglib.util.rows import to_builtins


class TaskSpec(NamedTuple):
    settings: type[Settings]  # its `stage` is the task's name
    schema: pa.Schema  # of one document's result
    work: Callable[[Scorer, EncodedBatch, "Task"], Sequence[Any]]  # a named tuple for each row
    struct: str | None = None  # the column that `transform` adds; or else one for each field
    with_storylines: pa.Schema | None = None  # the schema, if the model has storylines


TASKS = {
    "score": TaskSpec(
        ScoreSettings,
        scores.SCHEMA,
        lambda scorer, batch, task: scores.score(scorer, batch, task.settings.shuffles),
        with_storylines=scores.WITH_STORYLINES,
    ),
    "align": TaskSpec(
        AlignSettings,
        alignment.SCHEMA,
        lambda scorer, batch, task: alignment.align(scorer, batch, task.settings.salient),
        "scg_alignment",
        alignment.WITH_STORYLINES,
    ),
    "reorder": TaskSpec(
        ReorderSettings,
        ordering.SCHEMA,
        lambda scorer, batch, task: ordering.reorder(scorer, batch, task.settings.beam),
        "scg_reordering",
    ),
    "endings": TaskSpec(
        EndingsSettings,
        endings.SCHEMA,
        lambda scorer, batch, task: endings.rank(
            scorer, batch, task.cohesion, task.settings.weight(scorer.members[0].temper)
        ),
        "scg_endings",
    ),
    "next": TaskSpec(
        NextSettings,
        forecast.SCHEMA,
        lambda scorer, batch, task: forecast.forecast(
            scorer, batch, task.described, task.settings.top
        ),
        "scg_next",
    ),
    "features": TaskSpec(
        FeaturesSettings, features.SCHEMA, lambda scorer, batch, _: features.features(scorer, batch)
    ),
    "storylines": TaskSpec(
        FollowSettings, storylines.SCHEMA, lambda scorer, batch, _: storylines.follow(scorer, batch)
    ),
}


@dataclass(frozen=True)
class Task:
    """One task, with its model and its settings. All of it can be sent to an executor."""

    spec: TaskSpec
    model: TrainedModel
    settings: Any
    sketches: StoredSketches | None = None
    cohesion: Cohesion | None = None  # from the sketches, in the process that does the work
    described: Sequence[Storyline] = ()  # the storylines' steps, for a task that names them

    @classmethod
    def of(cls, name: str, model: TrainedModel, given: Given) -> "Task":
        if name not in TASKS:
            known = ", ".join(TASKS)
            raise InputError(f'There is no task "{name}".{suggest(name, TASKS)} Use {known}.')
        index = given.get("sketches")
        sketches = snapshot_of(index) if isinstance(index, SketchIndex) else None
        settings = TASKS[name].settings.resolve(
            {**given, "sketches": sketches.root if sketches else index}
        )
        if path := getattr(settings, "sketches", None):
            sketches = sketches or snapshot_of(path)
            if sketches.manifest["settings"]["terms"] == "events":
                raise InputError(
                    f"{sketches.path} holds events. Give --sketches those of verbs or lemmas."
                )
            check_annotator(model.annotator, sketches.manifest["annotator"], "The model")
        return cls(TASKS[name], model, settings, sketches)

    @property
    def name(self) -> str:
        return self.spec.settings.stage

    @property
    def schema(self) -> pa.Schema:
        """That of one document's result."""
        longer = self.spec.with_storylines
        return longer if longer is not None and self.model.structure else self.spec.schema

    @property
    def table_schema(self) -> pa.Schema:
        return pa.schema([*ORIGIN, ("model", pa.string()), *self.schema])

    @property
    def annotator(self) -> str:
        return self.model.annotator["name"] if self.model.annotator else "default"

    @property
    def ending_columns(self) -> tuple[str, ...] | None:
        """The columns that the user named, if the task reads endings."""
        return getattr(self.settings, "ending_columns", None)

    def worker(self, scorer: Scorer) -> Callable[[pa.RecordBatch], Sequence[Any]]:
        """Return the function from a batch to a named tuple for each of its rows."""
        task = self
        if self.sketches:
            made = self.sketches.manifest["settings"]
            sampler = Sampler(load_index(self.sketches), made["k"])
            task = replace(self, cohesion=Cohesion(sampler, term_kind(made["terms"])))
        return lambda batch: self.spec.work(scorer, scorer.read(batch), task)

    def arrow_worker(self) -> Worker:
        """Return the function from a batch to its results. It finds the endings, if need be."""
        worker, wanted = self.worker(scorer_of(self.model)), self.ending_columns

        def results(batch: pa.RecordBatch) -> pa.RecordBatch:
            if wanted is not None and "endings" not in batch.schema.names:
                batch = local_batches.with_endings(batch, wanted, self.annotator)
            return pa.RecordBatch.from_pylist(to_builtins(worker(batch)), self.schema)

        return results

    def table_worker(self) -> Worker:
        """Do the same, with each document's origin and the model's id before its result."""
        worker = self.arrow_worker()

        def rows(batch: pa.RecordBatch) -> pa.RecordBatch:
            origin = [*map(batch.column, ORIGIN.names), pa.repeat(self.model.id, len(batch))]
            columns = [*origin, *worker(batch).columns]
            return pa.RecordBatch.from_arrays(columns, schema=self.table_schema)

        return rows


def scorer_of(model: TrainedModel) -> Scorer:
    members = [fit.parameters for fit in model.fits]
    return Scorer(members, model.vocabulary, model.recipe, model.are_shown, model.structure)


def reader_of(model: TrainedModel) -> Scorer:
    """Return a scorer without the grids, which is small enough to send with any task."""
    return Scorer([], model.vocabulary, model.recipe, model.are_shown, model.structure)
