"""Decide which records are new to a corpus, and write them into it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from scglib.schema import DOCUMENTS, SKIPPED, Note
from scglib.spark.annotation import annotate
from scglib.spark.frames import read_table, write_table
from scglib.spark.records import NOTES, RECORDS
from scglib.spark.session import cores

TASK_CHARACTERS = 32_000_000
MOST_GROUPS = 50  # every reason, and then the first notes
READING_ORDER = ("file", "position", "digest")
# The narrowest type that holds a value exactly. Leading zeros and long digits stay strings.
VALUE_PATTERNS = {
    "boolean": r"^(true|false)\z",
    "bigint": r"^-?(0|[1-9][0-9]{0,17})\z",
    "double": r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?\z",
}


@dataclass
class Tally:
    counts: dict[str | None, int] = field(default_factory=dict)  # by reason; None is "new"
    examples: dict[str | None, dict[str, Any]] = field(default_factory=dict)  # each one's first
    notes: list[Note] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)  # files, and what each is
    characters: int = 0  # this and the next two are of the new documents
    english: int = 0
    not_english: int = 0


class Intake:
    """Records, each with its verdict, staged in a scratch folder so that files are read once."""

    def __init__(self, records: DataFrame, stored: list[Path], dedupe: bool, work: Path) -> None:
        self.spark = records.sparkSession
        known = read_table(self.spark, stored, DOCUMENTS).select("id", "digest")
        judged = _judge_ids(records, known)
        judged = _judge_texts(judged, known) if dedupe else judged
        content = ("text", "sentences", "split", "columns")
        judged = judged.withColumns({name: F.when(_undecided(), F.col(name)) for name in content})
        staged = write_table(judged.select(RECORDS.names), work / "staged")
        self.rows = read_table(self.spark, staged, RECORDS)

    def tally(self) -> Tally:
        reason = F.col("reason")
        groups = self.rows.groupBy("reason", F.when(reason.isin(*NOTES), F.col("detail"))).agg(
            F.count("*").alias("records"),
            F.min(F.struct("file", "position", *SKIPPED.names)).alias("first"),
            F.sum(F.length("text")).alias("characters"),
            F.count_if(F.col("english")).alias("english"),
            F.count_if(~F.col("english")).alias("other"),
        )
        tally = Tally()
        for group in groups.orderBy(reason.isin(*NOTES), "first").take(MOST_GROUPS):
            if group.reason in NOTES:
                first, more = group["first"], group.records - 1
                where = Path(first.source).name + (f" and {more:,} more" if more else "")
                tally.notes.append(Note(f"{where}: {first.detail}", group.reason))
                continue
            tally.counts[group.reason] = group.records
            tally.examples[group.reason] = {name: group["first"][name] for name in SKIPPED.names}
            if group.reason is None:
                tally.characters = group.characters
                tally.english, tally.not_english = group.english, group.other
        if any(note.kind == "passed_over" for note in tally.notes):
            files = self.rows.where(reason == "passed_over").orderBy("file")
            tally.passed_over = {row.source: row.detail for row in files.collect()}
        return tally

    def column_types(self) -> dict[str, str]:
        """Return the narrowest type that holds each of the user's columns in the new documents."""
        fits = [F.bool_and(F.col("value").rlike(pattern)) for pattern in VALUE_PATTERNS.values()]
        rows = self.rows.select(F.explode("columns")).groupBy("key").agg(*fits).collect()
        types = [*VALUE_PATTERNS, "string"]
        return {key: types[[*found, True].index(True)] for key, *found in sorted(rows)}

    def write_documents(self, folder: Path, annotator: str, tally: Tally) -> None:
        slots = cores(self.spark)
        tasks = slots * (1 + tally.characters // (slots * TASK_CHARACTERS))
        new = self.rows.where(_undecided()).repartitionByRange(tasks, *READING_ORDER)
        ordered = new.sortWithinPartitions(*READING_ORDER).select(*DOCUMENTS.names, "split")
        write_table(annotate(ordered, annotator), folder)

    def write_skipped(self, folder: Path, stored: list[Path]) -> None:
        """Write what was set aside, except the records that an earlier run has listed."""
        place = F.concat_ws("\n", "source", "line", F.coalesce("id", "detail")).alias("place")
        listed = read_table(self.spark, stored, SKIPPED).select(place)
        aside = self.rows.where(~F.col("reason").isin(*NOTES, "known")).select("*", place)
        fresh = aside.join(listed, "place", "left_anti").orderBy(*READING_ORDER)
        write_table(fresh.select(SKIPPED.names), folder)


def _judge_ids(records: DataFrame, known: DataFrame) -> DataFrame:
    """Of the records with one id, the corpus's stands, or else the first that was read."""
    rows = records.join(known.withColumnRenamed("digest", "stored"), "id", "left")
    same_id = Window.partitionBy("id", _undecided()).orderBy(*READING_ORDER)
    later = F.row_number().over(same_id) > 1
    digest, first = F.col("digest"), F.first("digest").over(same_id)
    earlier = F.first(F.concat_ws(", line ", "source", "line")).over(same_id)
    at = F.when(earlier != "", F.concat(F.lit(": see "), earlier)).otherwise("")
    return _decide(
        rows,
        (digest == F.col("stored"), "known", F.lit("already in the corpus")),
        (digest != F.col("stored"), "changed", F.lit("the corpus has this id with another text")),
        (later & (digest == first), "repeated", F.concat(F.lit("the same id and text"), at)),
        (later, "conflict", F.concat(F.lit("the same id with another text"), at)),
    )


def _judge_texts(rows: DataFrame, known: DataFrame) -> DataFrame:
    holders = known.groupBy("digest").agg(F.min("id").alias("holder"))
    same_text = Window.partitionBy("digest", _undecided()).orderBy("file", "position", "id")
    original = F.coalesce("holder", F.first("id").over(same_text))
    detail = F.concat(F.lit("the same text as "), original)
    rows = rows.join(holders, "digest", "left")
    return _decide(rows, (original != F.col("id"), "duplicate", detail))


def _decide(rows: DataFrame, *rules: tuple[Column, str, Column]) -> DataFrame:
    """Give each undecided record the reason and detail of the first rule that it meets."""
    reason = F.when(~_undecided(), F.col("reason"))
    detail = F.when(~_undecided(), F.col("detail"))
    for condition, why, more in rules:
        reason, detail = reason.when(condition, why), detail.when(condition, more)
    return rows.withColumns({"reason": reason, "detail": detail})


def _undecided() -> Column:
    return F.col("reason").isNull()
