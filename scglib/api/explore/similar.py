"""Search all of a corpus for the documents that are most like one."""

import logging
from functools import partial
from operator import add

import pyarrow as pa
import pyarrow.compute as pc

from scglib.analysis.neighbours import Neighbour, Profiles, best_of, nearest
from scglib.api.apply.tasks import reader_of
from scglib.api.corpus.source import Source, StoredSource
from scglib.api.explore.learning import with_count
from scglib.errors import InputError
from scglib.parallel.workers import Rows, fold
from scglib.readers.records.build import shorten
from scglib.schema import ANNOTATION
from scglib.store.models import TrainedModel
from scglib.store.parquet import Where

logger = logging.getLogger(__name__)


def similar(
    model: TrainedModel, source: Source, wanted: str | pa.RecordBatch, top: int
) -> list[Neighbour]:
    """`wanted` is a document of the corpus, by its id, or a new one."""
    model = with_count(model, source)
    if not (structure := model.structure):
        raise InputError("This model was trained with --storylines 0, and so cannot compare texts.")
    reader = reader_of(model)
    rows = source.rows(
        ANNOTATION, [name for name in model.recipe.columns if name in source.columns]
    )
    batch = _document(source, rows, wanted) if isinstance(wanted, str) else wanted
    query = Profiles.of(structure, reader.read(batch))
    if not query.words.nnz:
        raise InputError("The model knows no word of this document, so nothing is like it.")
    logger.info("Searching the documents")
    own_id = wanted if isinstance(wanted, str) else None
    work = partial(nearest, reader, structure, query, own_id, top)
    return fold(rows, work, partial(best_of, top), "Searching")


def _document(source: Source, rows: Rows, key: str) -> pa.RecordBatch:
    def within(batch: pa.RecordBatch) -> list[pa.RecordBatch]:
        return list(filter(len, [batch.filter(pc.equal(batch["id"], key))]))

    if isinstance(source, StoredSource):  # it need not be among the selected ones
        read = ["sentences", "columns"]
        found = list(source.corpus.rows_where("documents", Where.among("id", [key]), read))
    else:
        found = fold(rows, within, add)
    if not found:
        raise InputError(f'The corpus has no document with the id "{shorten(key)}".')
    return found[0]
