"""Annotate with Spark NLP: cut documents into rows, run its pipeline, and join the rows again.

No step shuffles, so a document's rows stay together and documents stay in order.
"""

import zlib
from functools import lru_cache
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from scglib.errors import InputError
from scglib.parallel.workers import Batches, in_slices
from scglib.schema import SENTENCES, Identity, Sentence
from scglib.spark.runtime.failures import SPARK_ERRORS, cause_of
from scglib.spark.runtime.map_tasks import map_batches
from scglib.spark.sparknlp.models import load_model, nlp_session, package
from scglib.text.annotators.base import RULES_VERSION
from scglib.text.annotators.sparknlp.input import TOKEN_BOUNDARY, legible, split_pieces
from scglib.text.annotators.sparknlp.name import Model, full_name, parse_name
from scglib.text.annotators.sparknlp.output import Found, sentences_of
from scglib.text.markup import one_line

SLICE_ROWS = 256  # whose pieces or tokens are held as Python objects at one time
_PIECE = [("piece", pa.string()), ("legible", pa.string()), ("whole", pa.bool_())]
_INPUTS = {
    "PerceptronModel": ["sentence", "token"],
    "LemmatizerModel": ["lower"],
    "WordEmbeddingsModel": ["sentence", "token"],
    "NerDLModel": ["sentence", "token", "embeddings"],
    "NerCrfModel": ["sentence", "token", "pos", "embeddings"],
}


def identity(name: str) -> Identity:
    """Return the annotator's name and version, having started Spark and tried the models."""
    models = parse_name(name)
    spark = nlp_session(models)
    # Each training gives a model a new uid, so a folder that was overwritten changes the version.
    uids = zlib.crc32(" ".join(load_model(spark, model).uid for model in models).encode())
    _try_out(spark, models)
    version = f"{RULES_VERSION}+sparknlp-{package().version()}+{uids:08x}"
    return {"name": full_name(models), "version": version}


def annotate(frame: DataFrame, name: str) -> DataFrame:
    """Do what `annotation.annotate` does, with the Spark NLP models that `name` asks for."""
    models = parse_name(name)
    nlp_session(models)
    schema = to_arrow_schema(frame.drop("split").schema)
    return _join(_run_pipeline(_cut(frame, schema), models), schema)


@lru_cache(maxsize=8)
def _try_out(spark: SparkSession, models: tuple[Model, ...]) -> None:
    """A model loads without its weights, or beside the wrong embeddings, and fails only in use."""
    trial = spark.sql("SELECT '' AS piece, 'It works.' AS legible, true AS whole, 0 AS `row`")
    try:
        _run_pipeline(trial, models).collect()
    except SPARK_ERRORS as error:
        raise InputError(
            f"The annotator {full_name(models)} fails on a first sentence: {cause_of(error)}. "
            "Check that each folder is whole, and that ner has the embeddings it was trained with."
        ) from None


def _cut(frame: DataFrame, schema: pa.Schema) -> DataFrame:
    """Make a row of each piece. A document's last piece carries its columns, in `row`."""
    carried = [field.with_name(f"_{number}") for number, field in enumerate(schema)]
    pieces = pa.schema(
        [*_PIECE, ("row", pa.struct(field.with_nullable(True) for field in carried))]
    )
    names, kept = [field.name for field in carried], schema.names

    def task(batches: Batches) -> Batches:
        for batch in in_slices(batches, SLICE_ROWS):
            texts: list[str] = []
            wholes: list[bool] = []
            owners: list[int | None] = []
            columns = (batch[name].to_pylist() for name in ("split", "text"))
            done = batch["sentences"].is_valid().to_pylist()
            for number, (skip, split, text) in enumerate(zip(done, *columns, strict=True)):
                found = [] if skip else _pieces(split, text)
                texts += found or [""]
                wholes += [split is not None] * len(found) or [False]
                owners += [*[None] * (len(found) - 1), number]
            rows = pa.StructArray.from_arrays([batch[name] for name in kept], names)
            arrays = [texts, list(map(legible, texts)), wholes, rows.take(pa.array(owners))]
            yield pa.RecordBatch.from_arrays(arrays, pieces.names)

    return map_batches(frame, task, pieces)


def _pieces(split: list[str] | None, text: str | None) -> list[str]:
    return list(split_pieces(text or "") if split is None else map(one_line, split))


def _run_pipeline(pieces: DataFrame, models: tuple[Model, ...]) -> DataFrame:
    nlp = package()

    def run(stage: Any, inputs: list[str], output: str, frame: DataFrame) -> DataFrame:
        return stage.setInputCols(inputs).setOutputCol(output).transform(frame)

    def lower(token: Column) -> Column:
        return token.withField("result", F.lower(token["result"]))

    assembler = nlp.DocumentAssembler().setInputCol("legible").setOutputCol("document")
    # By default it drops a sentence of 100,000 characters, and takes "1." for a list's item.
    detector = nlp.annotator.SentenceDetector().setMaxLength(2**31 - 1).setDetectLists(False)
    frame = run(detector, ["document"], "detected", assembler.transform(pieces))
    sentence = F.when(F.col("whole"), F.col("document")).otherwise(F.col("detected"))
    frame = _with_annotations(frame, "sentence", sentence, "document")
    tokenizer = nlp.annotator.RegexTokenizer().setPattern(TOKEN_BOUNDARY)
    frame = run(tokenizer, ["sentence"], "token", frame)
    # The lemmatizer's dictionary is case-sensitive.
    frame = _with_annotations(frame, "lower", F.transform("token", lower), "token")
    for model in models:
        frame = run(load_model(pieces.sparkSession, model), _INPUTS[model.kind], model.role, frame)
    found = F.struct(
        F.col("token.result").alias("tokens"),
        F.transform("token", lambda token: token["metadata"]["sentence"]).alias("numbers"),
        F.col("pos.result").alias("tags"),
        F.col("lemma.result").alias("lemmas"),
        (
            F.col("ner.result") if "ner" in frame.columns else F.lit(None).cast("array<string>")
        ).alias("entities"),
    )
    return frame.select("piece", "whole", found.alias("found"), "row")


def _with_annotations(frame: DataFrame, name: str, values: Column, kind: str) -> DataFrame:
    """Add a column that Spark NLP's stages accept as one of their own."""
    return frame.select("*", values.alias(name, metadata={"annotatorType": kind}))


def _join(pieces: DataFrame, schema: pa.Schema) -> DataFrame:
    def task(batches: Batches) -> Batches:
        pending: list[Sentence] = []
        for batch in in_slices(batches, SLICE_ROWS):
            documents = []
            ends = batch["row"].is_valid()
            columns = (batch[name].to_pylist() for name in ("piece", "whole", "found"))
            for last, piece, whole, found in zip(ends.to_pylist(), *columns, strict=True):
                pending += sentences_of(piece, Found(**found), whole)
                if last:
                    documents.append(pending)
                    pending = []
            if documents:
                row = dict(zip(schema.names, batch["row"].filter(ends).flatten(), strict=True))
                pairs = zip(row["sentences"].to_pylist(), documents, strict=True)
                filled = [new if given is None else given for given, new in pairs]
                row["sentences"] = pa.array(filled, SENTENCES)
                yield pa.RecordBatch.from_pydict(row)

    return map_batches(pieces, task, schema)
