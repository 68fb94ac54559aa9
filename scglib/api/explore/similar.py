"""Search all of a corpus for the documents that are most like one."""

import logging
from functools import partial
from operator import add

import pyarrow as pa
import pyarrow.compute as pc

from scglib.analysis.neighbours import Neighbour, Profiles, best_of, nearest
from scglib.api.corpus.source import Source, StoredSource
from scglib.api.explore.sample import Sample
from scglib.api.explore.scan import fold, reader_of
from scglib.errors import InputError
from scglib.readers.records.build import shorten
from scglib.store.models import TrainedModel
from scglib.store.parquet import Where

logger = logging.getLogger(__name__)

FIELDS = ["id", "sentences"]


def similar(
    model: TrainedModel, source: Source, wanted: str | pa.RecordBatch, top: int
) -> list[Neighbour]:
    """`wanted` is a document of the corpus, by its id, or a new one."""
    structure = Sample(model, source).structure(None)
    if not structure:
        raise InputError("This model was trained with --storylines 0, and so cannot compare texts.")
    reader, columns = reader_of(model, structure), list(model.recipe.columns)
    batch = _document(source, wanted, columns) if isinstance(wanted, str) else wanted
    query = Profiles.of(structure, reader.read(batch))
    if not query.words.nnz:
        raise InputError("The model knows no word of this document, so nothing is like it.")
    logger.info("Searching the documents")
    own_id = wanted if isinstance(wanted, str) else None
    work = partial(nearest, reader, structure, query, own_id, top)
    return fold(source, FIELDS, columns, work, partial(best_of, top))


def _document(source: Source, key: str, columns: list[str]) -> pa.RecordBatch:
    def within(batch: pa.RecordBatch) -> list[pa.RecordBatch]:
        return list(filter(len, [batch.filter(pc.equal(batch["id"], key))]))

    if isinstance(source, StoredSource):  # it need not be among the selected ones
        read = ["sentences", "columns"]
        found = list(source.corpus.rows_where("documents", Where.among("id", [key]), read))
    else:
        found = fold(source, FIELDS, columns, within, add)
    if not found:
        raise InputError(f'The corpus has no document with the id "{shorten(key)}".')
    return found[0]
