"""Records in scratch files, so that their source is read only once."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.parallel.corpus.annotation import annotated
from scglib.parallel.corpus.column_types import Fits, fits_of, in_common
from scglib.parallel.corpus.records import RECORDS
from scglib.parallel.workers import Batches
from scglib.schema import COLUMNS, DOCUMENTS, STORED
from scglib.store.parquet import open_parquet, part_name, write_parquet
from scglib.util.paths import AnyPath

# `part` and `row` say where a record is. Its length lets the driver share out work unread.
STAGED = pa.schema(
    [*RECORDS, ("characters", pa.int64()), ("part", pa.string()), ("row", pa.int64())]
)
SAMPLED_PLACES, TEXTS_AT_EACH = 12, 25


class Piece(NamedTuple):
    """The new records in one row group of a staged file."""

    file: AnyPath
    group: int
    kept: np.ndarray | None  # packed bits; None keeps all
    characters: int
    columns: dict[int, Any]  # for the few whose columns are also of other records, by their row


def stage(batches: Iterable[pa.RecordBatch], folder: AnyPath) -> AnyPath:
    path = folder / f"{uuid.uuid4().hex}.parquet"

    def placed() -> Batches:
        first = 0
        for batch in batches:
            lengths = pc.utf8_length(batch["text"]).cast(pa.int64())
            place = pa.repeat(path.name, len(batch)), np.arange(first, first + len(batch))
            yield pa.RecordBatch.from_arrays([*batch.columns, lengths, *place], STAGED.names)
            first += len(batch)

    write_parquet(path, STAGED, (pa.Table.from_batches([b]).cast(STAGED) for b in placed()))
    return path


def read_groups(path: AnyPath, columns: list[str]) -> Iterator[pa.Table]:
    with open_parquet(path) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns, use_threads=False)


def read_pieces(pieces: Iterable[Piece]) -> Batches:
    for path, own in groupby(pieces, lambda piece: piece.file):
        with open_parquet(path) as file:
            for _, group, kept, _, columns in own:
                rows = file.read_row_group(group, [*DOCUMENTS.names, "split"], use_threads=False)
                if columns:
                    own_columns = enumerate(rows["columns"].to_pylist())
                    laid = pa.array([columns.get(n, cell) for n, cell in own_columns], COLUMNS)
                    rows = rows.set_column(DOCUMENTS.names.index("columns"), "columns", laid)
                if kept is not None:
                    rows = rows.filter(np.unpackbits(kept, count=len(rows)).astype(bool))
                yield from rows.to_batches()


def sampled_texts(pieces: Sequence[Piece]) -> list[str]:
    """Return some unannotated texts, from places that are spread evenly through all the text."""
    if not pieces:
        return []
    ends = np.cumsum([piece.characters for piece in pieces])
    places = (np.arange(SAMPLED_PLACES) + 0.5) / SAMPLED_PLACES * ends[-1]
    sample = []
    for number, count in Counter(ends.searchsorted(places)).items():
        rows = pa.Table.from_batches(read_pieces([pieces[number]]))
        texts = rows["text"].filter(rows["sentences"].is_null())
        sample += texts[:: 1 + len(texts) // (count * TEXTS_AT_EACH)].to_pylist()
    return sample


def write_documents(
    pieces: Sequence[Piece], annotator: str, state: str, folder: AnyPath
) -> tuple[AnyPath, Fits]:
    """Annotate records into one new file of a corpus. Return it, and what fits its `columns`."""
    path, fits = folder / part_name(), []

    def stored() -> Iterator[pa.Table]:
        for batch in annotated(read_pieces(pieces), annotator, DOCUMENTS.names):
            fits.append(fits_of(batch["columns"]))
            yield pa.Table.from_arrays(
                [*batch.columns, pa.repeat(state, len(batch))], schema=STORED
            )

    write_parquet(path, STORED, stored())
    return path, in_common(fits)
