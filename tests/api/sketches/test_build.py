import math
import shutil
import struct

import pyarrow.parquet as pq
import pytest
import xxhash
from pyspark.sql import functions as F

import scglib
from scglib import Corpus, SketchIndex, build_sketches
from scglib.synthetic.generator import stories, write_jsonl
from tests.support import write_lines


@pytest.fixture(scope="module")
def corpus(finished):
    return Corpus.open(finished / "corpus")


def postings_of(corpus):
    postings = {}
    for document in corpus.export():
        for sentence in document["sentences"]:
            for lemma, tag in zip(sentence["lemmas"], sentence["tags"], strict=True):
                if tag == "VERB":
                    postings.setdefault(lemma, set()).add(document["id"])
    return postings


def by_hand(corpus, k, seed):
    start = xxhash.xxh64_intdigest(struct.pack("<q", seed), seed=42)
    return {
        term: (len(ids), sorted(xxhash.xxh64_intdigest(i.encode(), start) >> 1 for i in ids)[:k])
        for term, ids in postings_of(corpus).items()
    }


def stored(path):
    files = scglib.info(path)["tables"]["sketches"]
    rows = [row for file in files for row in pq.read_table(file).to_pylist()]
    assert len({row["term"] for row in rows}) == len(rows)
    return {row["term"]: (row["df"], row["hashes"]) for row in rows}


@pytest.fixture(scope="module")
def exact(corpus, tmp_path_factory):
    return build_sketches(corpus, k="all").save(tmp_path_factory.mktemp("exact"))


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("seeds", [["plead"], ["plead", "admit"], ["plead", "admit", "convict"]])
def test_with_k_all_pmi_equals_a_direct_count(corpus, exact, seeds, preset):
    postings, expected = postings_of(corpus), {}
    for term in postings.keys() - seeds:
        sets = [postings[name] for name in [*seeds, term]]
        if (joint := len(set.intersection(*sets))) and len(postings[term]) >= 10:
            pmi = math.log(joint / 400 / math.prod(len(found) / 400 for found in sets))
            chance = len(set.intersection(*sets[:-1])) * len(sets[-1]) / 400
            score = pmi if preset == "paper" else math.log((joint + 2) / (chance + 2))
            expected[term] = pytest.approx((score, pmi, joint, pmi, pmi), abs=1e-12)
    rows = exact.top(seeds, n=1000, min_df=10, preset=preset)
    assert len(expected) > 10
    assert {row.term: row[1:6] for row in rows} == expected
    scores = [round(row.score, 9) for row in rows]
    assert scores == sorted(scores, reverse=True)
    assert exact.top(seeds, n=3, min_df=10, preset=preset) == rows[:3]


@pytest.mark.parametrize(
    "arrange",
    [
        lambda df: df.coalesce(1),
        lambda df: df.repartition(7),
        lambda df: df.orderBy(F.desc("text")),
    ],
)
def test_order_and_partitioning_do_not_change_the_sketches(spark, corpus, arrange):
    rows = build_sketches(arrange(corpus.to_df()), k=20, hash_seed=-5).to_df().collect()
    assert {row.term: (row.df, row.hashes) for row in rows} == by_hand(corpus, 20, -5)


def test_stored_sketches_take_in_only_the_new_documents(tmp_path, caplog):
    caplog.set_level("INFO", "scglib")
    corpus, out = Corpus.open(tmp_path / "corpus", create=True), tmp_path / "sketches"
    for count, settings in ((30, {"k": 6, "hash_seed": 7}), (80, {})):
        write_jsonl(stories(count), tmp_path / "stories.jsonl")
        corpus.add(tmp_path / "stories.jsonl")
        build_sketches(corpus, **settings).save(out)
        assert stored(out) == by_hand(corpus, 6, 7)
        assert scglib.info(out)["documents"] == scglib.info(out)["rows"]["documents"] == count
    assert "Sketching the new documents" in caplog.messages
    build_sketches(corpus, hash_seed=8).save(out)
    assert stored(out) == by_hand(corpus, 6, 8)
    assert scglib.info(out)["documents"] == 80


def test_a_corpus_without_verbs_has_sketches_that_say_so(tmp_path):
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(write_lines(tmp_path / "a.jsonl", {"text": "Apples and pears."}))
    with pytest.raises(scglib.InputError, match='`terms="all"`'):
        build_sketches(corpus).save(tmp_path / "out").top("apple")
    index = build_sketches(corpus, terms="all").save(tmp_path / "out")
    assert [row.term for row in index.top("Apple", min_df=1)] == ["and", "pear"]


@pytest.mark.parametrize(
    "harm", [shutil.rmtree, lambda c: next(c.rglob("ranks.npy")).write_text("")]
)
def test_the_query_index_is_only_a_cache(finished, tmp_path, harm):
    copy = shutil.copytree(finished / "sketches", tmp_path / "copy")
    harm(copy / "_cache")
    expected = SketchIndex.open(finished / "sketches").top("plead")
    assert expected
    assert SketchIndex.open(copy).top("plead") == expected
    assert next(copy.rglob("ranks.npy")).stat().st_size > 0
