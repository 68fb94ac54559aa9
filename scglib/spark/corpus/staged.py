"""The steps of adding to a corpus that start from a DataFrame, or need one."""

import pyarrow as pa
from pyspark.sql import DataFrame

from scglib.parallel.corpus.column_types import Fits, fits_of, in_common
from scglib.parallel.corpus.staging import STAGED, Piece, read_pieces, stage
from scglib.schema import DOCUMENTS
from scglib.spark.corpus.annotation import annotate
from scglib.spark.runtime.map_tasks import map_items
from scglib.spark.runtime.session import get_session
from scglib.spark.runtime.workers import FrameRows
from scglib.spark.tables.stored import with_batch, write_table
from scglib.store.draft import Draft
from scglib.store.parquet import read_batches
from scglib.util.paths import AnyPath


def stage_frame(records: DataFrame, draft: Draft) -> list[AnyPath]:
    rows, folder = FrameRows(records), draft.work
    rows.workers.require_shared(folder, "--out")
    return rows.map(lambda batches: stage(batches, folder))


def write_annotated(shares: list[list[Piece]], annotator: str, draft: Draft) -> Fits:
    """Do what `staging.write_documents` does, for an annotator that works on DataFrames."""
    schema = pa.schema([*DOCUMENTS, STAGED.field("split")])
    done = annotate(map_items(get_session(), shares, read_pieces, schema), annotator)
    files = write_table(with_batch(done, draft.state), draft.folder("documents"))
    return in_common(fits_of(batch["columns"]) for batch in read_batches(files, ["columns"]))
