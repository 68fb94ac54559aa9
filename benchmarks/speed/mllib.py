"""Topics from MLlib's online LDA, from raw JSON Lines to a table of each topic's words.

python -m benchmarks.speed.mllib FOLDER OUT
"""

import sys

from pyspark.ml.clustering import LDA
from pyspark.ml.feature import CountVectorizer, RegexTokenizer, StopWordsRemover
from pyspark.sql import SparkSession

WORDS, TOPICS, ITERATIONS = 20_000, 64, 40


def main(folder: str, out: str) -> None:
    spark = (
        SparkSession.builder.master("local[*]")
        .config("spark.driver.memory", "6g")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.shuffle.partitions", "2")
        .getOrCreate()
    )
    rows = spark.read.json(folder, "id string, text string", recursiveFileLookup=True)
    rows = RegexTokenizer(inputCol="text", outputCol="tokens", pattern=r"\W+").transform(rows)
    rows = StopWordsRemover(inputCol="tokens", outputCol="words").transform(rows)
    words = rows.select("words").cache()  # they are read twice, and LDA caches its own input
    counter = CountVectorizer(inputCol="words", outputCol="features", vocabSize=WORDS).fit(words)
    lda = LDA(k=TOPICS, maxIter=ITERATIONS, optimizer="online", seed=0)
    topics = lda.fit(counter.transform(words).select("features")).describeTopics(20)
    vocabulary = counter.vocabulary
    named = [
        (row.topic, [vocabulary[term] for term in row.termIndices]) for row in topics.collect()
    ]
    spark.createDataFrame(named, "topic int, words array<string>").write.parquet(out, "overwrite")


if __name__ == "__main__":
    main(*sys.argv[1:])
