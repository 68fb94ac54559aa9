"""Find the documents that meet a condition: by tasks if it is an ordinary one, or else on Spark."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.api.outputs.spark_policy import on_spark, start_spark
from scglib.errors import InputError, shell_message, suggest
from scglib.parallel.corpus.column_types import typed_column
from scglib.parallel.scan import Scan
from scglib.parallel.selecting import condition, dates
from scglib.parallel.selecting.condition import Column
from scglib.parallel.selecting.dates import Reading, Survey
from scglib.parallel.workers import Batches
from scglib.schema import OWN_COLUMNS, free_names
from scglib.store.snapshot import StoredCorpus


def meeting(corpus: StoredCorpus, rows: Scan, where: str) -> Scan:
    types = corpus.manifest["columns"]
    names = free_names(types, OWN_COLUMNS)  # what the condition calls each of the user's columns
    readings, written = _with_dates_read(rows, where, types, names)
    columns = {
        "id": Column("string", lambda batch: batch["id"]),
        "text": Column("string", lambda batch: batch["text"]),
        "sentences": Column("list", lambda batch: batch["sentences"]),
    }
    for name, called in names.items():
        kind = "string" if name in readings else types[name]
        columns[called.lower()] = Column(kind, partial(_cells, name, kind, readings.get(name)))
    try:
        test = condition.compiled(written, columns)
    except condition.UnknownColumnError as unknown:
        known = [*OWN_COLUMNS, *names.values()]
        raise InputError(
            f'--where "{where}" failed: there is no column "{unknown}".'
            f"{suggest(str(unknown), known)} The columns are {', '.join(known)}."
        ) from None
    except condition.NeedsSparkError:
        ids = _on_spark(
            corpus, where, written, {names[name]: own for name, own in readings.items()}
        )
        return rows.marked(["id"], lambda batch: np.array(pc.is_in(batch["id"], ids)))
    read = ["id", "columns", *(["text"] if "text" in where.lower() else [])]
    return rows.marked(read, lambda batch: np.array(test(batch).fill_null(False)))


def _with_dates_read(
    rows: Scan, where: str, types: dict[str, str], names: dict[str, str]
) -> tuple[dict[str, Reading], str]:
    """Return how to read each column that is used as dates, and the condition in the same form."""
    readings: dict[str, Reading] = {}
    if (tree := condition.parse(where)) is None:
        return readings, where
    for name, called in names.items():
        use = dates.use_of(tree, called, holds_numbers=types[name] != "string")
        if not use.as_time and not use.typed:
            continue
        parts = replace(rows, columns=["columns"]).map(partial(_surveyed, name))
        if reading := dates.reading_for(called, use, reduce(Survey.plus, parts, Survey())):
            readings[name] = reading
            for literal in use.literals:
                for quote in "'\"":
                    where = where.replace(
                        f"{quote}{literal}{quote}", f"'{reading.of(literal) or literal}'"
                    )
    return readings, where


def _surveyed(name: str, batches: Batches) -> Survey:
    each = (
        Survey.of(_cells(name, "string", None, batch).unique().to_pylist()) for batch in batches
    )
    return reduce(Survey.plus, each, Survey())


def _cells(name: str, kind: str, reading: Reading | None, batch: pa.RecordBatch) -> pa.Array:
    cells = typed_column(batch["columns"], name, kind)
    return pa.array(map(reading.of, cells.to_pylist()), pa.string()) if reading else cells


def _on_spark(
    corpus: StoredCorpus, where: str, written: str, readings: dict[str, Reading]
) -> pa.Array:
    try:
        start_spark(corpus.storage)
    except InputError as error:
        raise InputError(
            f'--where "{where}" needs Spark, unless it has a slip. Without Spark, a column can be '
            f"compared with values of its own kind, with text in quotes. {shell_message(error)}"
        ) from None
    from scglib.spark.corpus.selection import ids_meeting

    with on_spark():
        return ids_meeting(corpus, written, {name: own.of for name, own in readings.items()})
