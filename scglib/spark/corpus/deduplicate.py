"""Give each record that is not to be added to a corpus its reason."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from scglib.parallel.corpus.tally import READING_ORDER
from scglib.settings.prepare import PrepareSettings


def judge(
    records: DataFrame, stored: DataFrame, removed: DataFrame, settings: PrepareSettings
) -> DataFrame:
    """Fill in `reason` and `detail`. `replaces` says that the corpus's document has to go."""
    replace = settings.on_change == "replace"
    version = _version() if replace else F.col("digest")
    rows = records.withColumn("version", version)
    rows = rows.join(stored.select("id", version.alias("stored")), "id", "left")
    rows = rows.join(removed.select("id", F.lit(True).alias("banned")), "id", "left")
    rows = _decide(rows, (F.col("banned"), "removed", F.lit("taken out by scg remove")))
    rows = _judge_ids(_judge_order(rows) if replace else rows, replace)
    rows = rows.withColumn("replaces", undecided() & F.col("stored").isNotNull())
    if not settings.dedupe:
        return rows
    staying = (
        stored.join(rows.where("replaces").select("id"), "id", "left_anti") if replace else stored
    )
    return _judge_texts(rows, staying)


def undecided() -> Column:
    return F.col("reason").isNull()


def _version() -> Column:
    """A correction may be to the user's columns alone. Plain text's file name is none of them."""
    own = F.map_filter("columns", lambda key, _: (key != "file") | (F.col("id") != F.col("digest")))
    columns = F.to_json(F.sort_array(F.map_entries(own)))
    return F.concat_ws(" ", "digest", F.xxhash64(columns).cast("string"))


def _judge_order(rows: DataFrame) -> DataFrame:
    """A record gives way to any later one of its id that differs. A table's rows have no order."""
    from_last = Window.partitionBy("id").orderBy(F.desc("file"), F.desc("position"))
    version = F.when(undecided(), F.col("version"))
    differs = F.min(version).over(from_last) != F.max(version).over(from_last)
    detail = F.lit("a later record has this id")
    return _decide(rows, (differs & F.col("file").isNotNull(), "superseded", detail))


def _judge_ids(rows: DataFrame, replace: bool) -> DataFrame:
    """Of the records with one id, the corpus's stands unless it is replaced, or else the first."""
    same_id = Window.partitionBy("id").orderBy(F.desc(undecided()), *READING_ORDER, "version")
    later = F.row_number().over(same_id) > 1
    version, first, stored = F.col("version"), F.first("version").over(same_id), F.col("stored")
    earlier = F.first(F.concat_ws(", line ", "source", "line")).over(same_id)
    at = F.when(earlier != "", F.concat(F.lit(": see "), earlier)).otherwise("")
    known = (version == stored) & ((version == first) | F.lit(not replace))
    changed = (version != stored) & F.lit(not replace)
    return _decide(
        rows,
        (known, "known", F.lit("already in the corpus")),
        (changed, "changed", F.lit("the corpus has this id with another text")),
        (later & (version == first), "repeated", F.concat(F.lit("the same id and text"), at)),
        (later, "conflict", F.concat(F.lit("the same id with another text"), at)),
    )


def _judge_texts(rows: DataFrame, stored: DataFrame) -> DataFrame:
    holders = stored.groupBy("digest").agg(F.min("id").alias("holder"))
    same_text = Window.partitionBy("digest", undecided()).orderBy("file", "position", "id")
    original = F.coalesce("holder", F.first("id").over(same_text))
    detail = F.concat(F.lit("the same text as "), original)
    rows = rows.join(holders, "digest", "left")
    return _decide(rows, (original != F.col("id"), "duplicate", detail))


def _decide(rows: DataFrame, *rules: tuple[Column, str, Column]) -> DataFrame:
    """Give each undecided record the reason and detail of the first rule that it meets."""
    reason = F.when(~undecided(), F.col("reason"))
    detail = F.when(~undecided(), F.col("detail"))
    for condition, why, more in rules:
        reason, detail = reason.when(condition, why), detail.when(condition, more)
    return rows.withColumns({"reason": reason, "detail": detail})
