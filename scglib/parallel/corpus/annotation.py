"""Annotate batches of records."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.parallel.workers import Batches
from scglib.text.annotators.base import annotate_rows
from scglib.text.annotators.registry import load_annotator

SLICE_BYTES = 3_000_000  # of text that is annotated at one time


def annotated(batches: Iterable[pa.RecordBatch], annotator: str, names: list[str]) -> Batches:
    """Yield the named columns, with the null `sentences` filled from `split` or from `text`."""
    loaded = load_annotator(annotator)
    for batch in batches:
        for part in _slices(batch):
            done = annotate_rows(loaded, part.select(["sentences", "split", "text"]).to_pylist())
            columns = [done if name == "sentences" else part[name] for name in names]
            yield pa.RecordBatch.from_arrays(columns, names)


def _slices(batch: pa.RecordBatch) -> Batches:
    sizes = pc.binary_length(batch["text"]).fill_null(0).to_numpy()
    _, firsts, lengths = np.unique(
        np.cumsum(sizes) // SLICE_BYTES, return_index=True, return_counts=True
    )
    return map(batch.slice, firsts, lengths)
