"""Run a task on every row of a DataFrame: Spark's, or pandas' in this process."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from scglib.api.apply import local_batches, values
from scglib.api.apply.tasks import Task
from scglib.api.apply.turn_settings import TRIED
from scglib.api.outputs.spark_policy import annotator_identity
from scglib.errors import InputError
from scglib.readers.records import candidates
from scglib.schema import TURNS, Record, list_in
from scglib.settings.prepare import ReadSettings
from scglib.text.annotators.base import check_annotator
from scglib.util.rows import data_frame


def on_spark_frame(frame: Any, task: Task, reading: ReadSettings) -> Any:
    from scglib.spark.corpus import frames, prepared
    from scglib.spark.stages.apply import transform

    own = task.model.annotator
    annotator = cache(lambda: local_batches.annotator_for(own))
    if frames.is_prepared(frame):
        check_annotator(own, frames.annotator_of(frame), "The model")
        return transform(frame, task, reading, annotator)
    if "group_by" in task.model.turns and not reading.group_by:
        first = [row.asDict(recursive=True) for row in frame.take(TRIED)]
        remembered = values.settings_for(first, task.model, reading)
        reading = remembered if remembered.is_grouped else reading
    if reading.is_grouped:
        frame = prepared.prepared_frame(
            frame,
            reading,
            annotator_identity(annotator(), own.get("language") if own else None),
        )
    return transform(frame, task, reading, annotator)


def on_pandas_frame(frame: Any, task: Task, reading: ReadSettings) -> Any:
    """Return a copy with the results added or, for turns, a row for each group."""
    names = (
        [task.spec.struct]
        if task.spec.struct
        else [f"scg_{n}" for n in (*task.schema.names, "model")]
    )
    if clashes := [name for name in frame.columns if name in names]:
        raise InputError(f'The DataFrame already has a column "{clashes[0]}". Rename or drop it.')
    rows = values.rows_of(frame)
    reading = values.settings_for(rows, task.model, reading)
    records = values.records_of(rows, reading)
    if task.ending_columns is not None:
        candidates.required_columns(
            map(str, frame.columns), task.ending_columns, "The DataFrame has"
        )
    results = [row | {"model": task.model.id} for row in _results(records, task)]
    if reading.is_grouped:
        frame = data_frame([_as_row(item) for _, item in records], ["id", "text"])
    if task.spec.struct:
        return frame.assign(**{task.spec.struct: results})
    added = {name: [row[name.removeprefix("scg_")] for row in results] for name in names}
    return frame.assign(**added).astype(
        {"scg_storyline": "Int32"} if "scg_storyline" in added else {}
    )


def _results(records: list[local_batches.Found], task: Task) -> Iterator[dict[str, Any]]:
    worker = task.arrow_worker()
    for batch in values.annotated(records, task.model) if records else ():
        if task.ending_columns is not None:
            annotator = local_batches.annotator_for(task.model.annotator)
            batch = local_batches.with_endings(batch, task.ending_columns, annotator)
        yield from worker(batch).to_pylist()


def _as_row(item: Any) -> dict[str, Any]:
    if not isinstance(item, Record):
        return {"id": item.id}
    own = {
        f"input_{name}" if name in ("id", "text") else name: list_in(cell) or cell
        for name, cell in item.columns.items()
        if name != TURNS
    }
    return {"id": item.id, "text": item.sentences, **own}
