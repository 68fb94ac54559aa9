"""Prints the Spark NLP annotator's accuracy on the English Web Treebank, and its speed.

    python -m benchmarks.sparknlp_annotator FOLDER [--part dev|test] [--annotator NAME]

Unless an annotator is named, a tagger and a lemma dictionary are made from the treebank's train
set, and kept in FOLDER. The data folder is SCG_DATA. Speed is by the clock, on every core.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from benchmarks.annotators import biographies
from scglib.api.outputs.spark_policy import annotator_identity
from scglib.schema import SENTENCES, Sentence
from scglib.spark.corpus.annotation import annotate
from scglib.spark.runtime.session import cores, get_session
from scglib.spark.sparknlp.models import nlp_session, package
from tools.treebank import Gold, f1, read_treebank, score, spans


def train(spark: SparkSession, folder: Path) -> None:
    """Save a tagger of Penn tags and a dictionary of each form's commonest lemma."""
    from sparknlp.training import POS

    gold = read_treebank("train")
    lemmas: defaultdict[str, Counter] = defaultdict(Counter)
    for sentence in gold:
        for word, lemma, tag in zip(sentence.words, sentence.lemmas, sentence.tags, strict=True):
            if word.isalpha() and lemma.isalpha() and tag != "PROPN":
                lemmas[word.lower()][lemma.lower()] += 1
    folder.mkdir(parents=True, exist_ok=True)
    entries = (f"{found.most_common(1)[0][0]} -> {word}\n" for word, found in lemmas.items())
    (folder / "lemmas.txt").write_text("".join(entries), "utf-8")
    lines = (" ".join(map("{}¦{}".format, s.words, s.penn)) + "\n" for s in gold)
    (folder / "tagged.txt").write_text("".join(lines), "utf-8")

    stages = package().annotator
    tagged = POS().readDataset(spark, str(folder / "tagged.txt"), "¦")
    tokenizer = stages.RegexTokenizer().setInputCols("document").setOutputCol("token")
    tokens = tokenizer.transform(tagged)
    tagger = stages.PerceptronApproach().setInputCols("document", "token").setPosColumn("tags")
    tagger.setOutputCol("pos").fit(tokens).write().overwrite().save(str(folder / "pos"))
    lemmatizer = stages.Lemmatizer().setInputCols("token").setOutputCol("lemma")
    lemmatizer.setDictionary(str(folder / "lemmas.txt"), "->", " ")
    lemmatizer.fit(tokens).write().overwrite().save(str(folder / "lemma"))


def annotated(name: str, rows: Sequence[tuple[str, list[str] | None]]) -> DataFrame:
    frame = get_session().createDataFrame(rows, "text string, split array<string>")
    empty = F.lit(None).cast(from_arrow_type(SENTENCES))
    return annotate(frame.withColumn("sentences", empty), name)


def sentences(name: str, rows: Sequence[tuple[str, list[str] | None]]) -> list[Sentence]:
    return [
        Sentence(*found[:5]) for row in annotated(name, rows).collect() for found in row.sentences
    ]


def accuracy(name: str, gold: Sequence[Gold]) -> dict[str, float]:
    scores = score(gold, sentences(name, [("", [sentence.text]) for sentence in gold]))
    paragraphs: list[list[str]] = []
    for sentence in gold:
        if sentence.opens_paragraph:
            paragraphs.append([])
        paragraphs[-1].append(sentence.text)
    found = [s.text for s in sentences(name, [(" ".join(texts), None) for texts in paragraphs])]
    wanted = [sentence.text for sentence in gold]
    return scores | {"sentence F1": f1(Counter(spans(found)), Counter(spans(wanted)))}


def speed(name: str, documents: int) -> tuple[int, float]:
    """Return the tokens in the first biographies, and the seconds that Spark took over them."""
    frame = annotated(name, [(text, None) for text in islice(biographies(), documents)])
    start = time.perf_counter()
    tokens = frame.select(F.sum(F.size(F.flatten("sentences.words")))).collect()[0][0]
    return tokens, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the Spark NLP annotator.")
    parser.add_argument("folder", type=Path, help="for the trained models")
    parser.add_argument("--annotator", help="to measure in their place")
    parser.add_argument("--part", choices=["dev", "test"], default="dev", help="of the treebank")
    parser.add_argument("--documents", type=int, default=2000, help="biographies to time")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if not arguments.annotator and not (folder / "lemma").exists():
        train(nlp_session(), folder)
    name = arguments.annotator or f"sparknlp:pos={folder / 'pos'},lemma={folder / 'lemma'}"
    print(*annotator_identity(name).values())
    for measure, value in accuracy(name, read_treebank(arguments.part)).items():
        print(f"{measure:18} {value:.3f}")
    tokens, spent = speed(name, arguments.documents)
    print(f"{'tokens a second':18} {tokens / spent:,.0f}", end=" ")
    print(f"({tokens:,} tokens, {cores(get_session())} cores)")


if __name__ == "__main__":
    main()
