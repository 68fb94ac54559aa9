"""Score documents on the executors."""

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from scglib.errors import InputError
from scglib.spark.frames import Batches, map_batches
from scglib.store.models import Trained

SCORES = pa.schema(
    [("scg_log_likelihood", pa.float64()), ("scg_tokens", pa.int64()), ("scg_unknown", pa.int64())]
)


def score_frame(frame: DataFrame, model: Trained) -> DataFrame:
    """Add the scores to each row. One with no known word has no likelihood."""
    if clashes := [name for name in frame.columns if name.lower() in SCORES.names]:
        raise InputError(f'The DataFrame already has a column "{clashes[0]}". Rename or drop it.')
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
