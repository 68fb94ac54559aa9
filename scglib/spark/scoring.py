"""Score documents on the executors."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from scglib.errors import InputError
from scglib.settings.reading import ReadSettings
from scglib.spark.corpora import annotate_beside
from scglib.spark.frames import Batches, map_batches
from scglib.spark.records import columns_of
from scglib.store.models import Trained

SCORES = pa.schema(
    [("scg_log_likelihood", pa.float64()), ("scg_tokens", pa.int64()), ("scg_unknown", pa.int64())]
)


def score_text(frame: DataFrame, model: Trained, annotator: str) -> DataFrame:
    _refuse_clashes(frame)
    rows = annotate_beside(frame, columns_of(frame, ReadSettings()), annotator)
    return score_prepared(rows, model).select("given.*", *SCORES.names)


def score_prepared(frame: DataFrame, model: Trained) -> DataFrame:
    """Add the scores to each row. One with no known word has no likelihood."""
    _refuse_clashes(frame)
    schema = pa.schema([*to_arrow_schema(frame.schema), *SCORES])

    def task(batches: Batches) -> Batches:
        from scglib.grid.inference import log_likelihoods  # the driver has no need of the compiler

        hmm = model.fit.parameters.hmm()
        for batch in batches:
            documents, unknown = model.vocabulary.encode(model.recipe.features(batch["sentences"]))
            known = documents.token_counts
            scores = pa.array(log_likelihoods(hmm, documents), mask=known == 0)
            yield pa.RecordBatch.from_arrays([*batch.columns, scores, known, unknown], schema.names)

    return map_batches(frame, task, schema)


def _refuse_clashes(frame: DataFrame) -> None:
    if clashes := [name for name in frame.columns if name.lower() in SCORES.names]:
        raise InputError(f'The DataFrame already has a column "{clashes[0]}". Rename or drop it.')
