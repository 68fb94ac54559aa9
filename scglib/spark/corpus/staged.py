"""The steps of adding to a corpus that need Spark's joins and sorts."""

from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from scglib.parallel.corpus.column_types import Fits, fits_of, in_common
from scglib.parallel.corpus.records import NOTES, RECORDS
from scglib.parallel.corpus.staging import STAGED, Piece, read_pieces, stage
from scglib.parallel.corpus.tally import READING_ORDER, UNLISTED, VERDICTS
from scglib.schema import DOCUMENTS, REMOVED, STORED
from scglib.settings.prepare import PrepareSettings
from scglib.spark.corpus.annotation import annotate
from scglib.spark.corpus.deduplicate import judge, undecided
from scglib.spark.corpus.grouping import for_corpus
from scglib.spark.runtime.map_tasks import map_items
from scglib.spark.runtime.session import get_session
from scglib.spark.runtime.workers import FrameRows
from scglib.spark.tables.drop_rows import drop_rows
from scglib.spark.tables.stored import read_files, read_stored, with_batch, write_table
from scglib.store.draft import Draft
from scglib.store.parquet import read_batches
from scglib.util.paths import AnyPath

VERDICTS_FOLDER = "verdicts"


def stage_frame(records: DataFrame, draft: Draft) -> list[AnyPath]:
    rows, folder = FrameRows(records), draft.work
    rows.workers.require_shared(folder, "--out")
    return rows.map(lambda batches: stage(batches, folder))


def grouped(
    turns: Sequence[AnyPath], draft: Draft, settings: PrepareSettings
) -> tuple[list[AnyPath], int]:
    """Stage a record for each group, with all of its turns. Return how many were read, too."""
    rows, stored = read_files(turns, RECORDS), read_stored(draft.previous, "documents", STORED)
    groups = for_corpus(rows, stored, settings, settings.on_change == "replace")
    # Sorting samples its input first, so the groups are stored, and made only once.
    groups = read_files(write_table(groups, draft.work / "groups"), RECORDS)
    count = rows.where(undecided() | ~F.col("reason").isin(*NOTES)).count()
    return stage_frame(groups.orderBy(*READING_ORDER), draft), count


def verdicts_on(staged: Sequence[AnyPath], draft: Draft, settings: PrepareSettings) -> pa.Table:
    """Judge the records against each other and the corpus. No text passes through Spark."""
    stored = read_stored(draft.previous, "documents", STORED)
    removed = read_stored(draft.previous, "removed", REMOVED)
    records = read_files(staged, STAGED).withColumn("was_open", undecided())
    judged = judge(records, stored, removed, settings)
    judged = judged.where(F.col("was_open") & (~undecided() | F.col("replaces")))
    judged = judged.withColumn("detail", F.when(~F.col("reason").isin(*UNLISTED), F.col("detail")))
    files = write_table(judged.select("id", *VERDICTS.names), draft.work / VERDICTS_FOLDER)
    tables = (
        pa.Table.from_batches([b]).cast(VERDICTS) for b in read_batches(files, VERDICTS.names)
    )
    return pa.concat_tables([VERDICTS.empty_table(), *tables])


def write_annotated(shares: list[list[Piece]], annotator: str, draft: Draft) -> Fits:
    """Do what `staging.write_documents` does, for an annotator that works on DataFrames."""
    schema = pa.schema([*DOCUMENTS, STAGED.field("split")])
    done = annotate(map_items(get_session(), shares, read_pieces, schema), annotator)
    files = write_table(with_batch(done, draft.state), draft.folder("documents"))
    return fits_in(read_files(files, STORED))


def drop_outdated(draft: Draft, any_replaced: bool) -> Fits:
    """Drop the documents that are replaced or removed. Return what fits those that stay."""
    ids = read_stored(draft.previous, "removed", REMOVED).select("id")
    if any_replaced:
        ids = ids.union(read_files([draft.work / VERDICTS_FOLDER]).where("replaces").select("id"))
    return fits_in(drop_rows(draft, "documents", STORED, ids))


def fits_in(documents: DataFrame) -> Fits:
    rows = FrameRows(documents.select("columns"))
    return in_common(rows.map(lambda batches: in_common(fits_of(b["columns"]) for b in batches)))
