"""A corpus as users see it in a DataFrame: `id`, `text`, `sentences` and their own columns."""

import re
import warnings
from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_
from pathlib import Path

import pyarrow as pa
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from scglib.errors import InputError, ScgWarning
from scglib.formats.rows import ColumnChoice, read_batch
from scglib.schema import DOCUMENTS
from scglib.settings.stages import Selection
from scglib.spark.annotation import annotate
from scglib.spark.frames import Batches, column, map_batches, read_table, require_frame
from scglib.spark.records import RECORDS, row_of
from scglib.spark.session import get_session

OWN = ("id", "text", "sentences")


def stored_frame(files: list[Path], types: Mapping[str, str], selection: Selection) -> DataFrame:
    rows = read_table(get_session(), files, DOCUMENTS)
    extra = [
        F.col("columns")[name].cast(types[name]).alias(free)
        for name, free in _free_names(types, OWN).items()
    ]
    return _select(rows.select(*OWN, *extra), selection)


def prepared_frame(frame: DataFrame, choice: ColumnChoice, annotator: str) -> DataFrame:
    """Annotate each row where it is, keeping the other columns with their types."""
    read = pa.schema([RECORDS.field(name) for name in (*OWN, "split", "reason")])
    used = [name for name in frame.columns if name in (choice.text, choice.id, *choice.sentences)]
    others = [name for name in frame.columns if name not in used]
    free = _free_names(others, (*OWN, "status"))
    for name in (name for name in others if free[name] != name):
        warnings.warn(f'The column "{name}" is kept as "{free[name]}".', ScgWarning, stacklevel=3)
    # The user's columns travel in one struct, where their names can clash with nothing.
    kept = F.struct(F.lit(0).alias("id"), *(column(name).alias(free[name]) for name in others))
    wanted = F.struct(*map(column, used))
    packed = frame.select(wanted.alias("wanted"), kept.alias("kept"))
    schema = read.append(to_arrow_schema(packed.schema).field("kept"))

    def task(batches: Batches) -> Batches:
        for batch in batches:
            items = read_batch(pa.RecordBatch.from_struct_array(batch["wanted"]), choice)
            rows = pa.RecordBatch.from_pylist(list(map(row_of, items)), read)
            yield pa.RecordBatch.from_arrays([*rows.columns, batch["kept"]], schema.names)

    annotated = annotate(map_batches(packed, task, schema), annotator)
    status = F.coalesce("reason", F.lit("ok")).alias("status")
    return annotated.select(*OWN, status, *(F.col("kept")[new].alias(new) for new in free.values()))


def require_prepared(value: object) -> DataFrame:
    frame = require_frame(value, "a Corpus, its path, or a DataFrame from scglib.prepare")
    if "id" not in frame.columns or "lemmas:" not in dict(frame.dtypes).get("sentences", ""):
        raise InputError("The DataFrame is not annotated. Pass it through scglib.prepare first.")
    return frame


def distinct_documents(value: object) -> DataFrame:
    """Return a prepared DataFrame's usable rows, one for each id, as a corpus would hold them."""
    usable = require_prepared(value).where(F.size("sentences") > 0)
    rows = usable.select(F.col("id").cast("string"), "sentences")
    place = F.row_number().over(Window.partitionBy("id").orderBy(F.col("sentences.text")))
    return rows.withColumn("place", place).where("place = 1").drop("place")


def tokens_of(sentences: str = "sentences") -> Column:
    """Return the sentences with only what features are made of, so that Parquet reads no more."""
    parts = [F.col(f"{sentences}.{name}").alias(name) for name in ("lemmas", "tags", "phrases")]
    return F.arrays_zip(*parts)


def _free_names(names: Iterable[str], own: Iterable[str]) -> dict[str, str]:
    """Prefix the names that are taken. Spark tells no upper case from lower."""
    taken, free = set(own), {}
    for name in names:
        free[name] = name
        while free[name].lower() in taken:
            free[name] = f"input_{free[name]}"
        taken.add(free[name].lower())
    return free


def _select(frame: DataFrame, selection: Selection) -> DataFrame:
    if selection.where:
        frame = _where(frame, selection.where)
    for term in selection.containing:
        choices = [choice for choice in re.split(r",(?!\d)", term) if choice.strip()]
        frame = frame.where(reduce(or_, map(_holds, choices), F.lit(False)))
    if isinstance(selection.sample, int):
        order = F.xxhash64(F.lit("sample"), "id")
        chosen = frame.select("id").orderBy(order, "id").limit(selection.sample)
        frame = frame.join(chosen, "id", "left_semi")
    return frame


def _where(frame: DataFrame, condition: str) -> DataFrame:
    try:
        selected = frame.where(condition)
        selected.count()  # a condition can also fail on a value, and that is best found out now
    except PySparkException as error:
        cause = re.sub(r"^\[[A-Z_.]+\] | SQLSTATE.*", "", str(error).strip().partition("\n")[0])
        names = isinstance(error, AnalysisException)
        known = f" The columns are {', '.join(frame.columns)}." if names else ""
        raise InputError(f'--where "{condition}" failed: {cause.rstrip(".;")}.{known}') from None
    return selected


def _holds(term: str) -> Column:
    """Whether a sentence has the term, which may be several tokens, as lemmas or as written."""
    wanted = F.lit(" " + " ".join(term.lower().split()) + " ")

    def found(tokens: Column) -> Column:
        return F.lower(F.concat(F.lit(" "), F.array_join(tokens, " "), F.lit(" "))).contains(wanted)

    return F.exists("sentences.lemmas", found) | F.exists("sentences.words", found)
