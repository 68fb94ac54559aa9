import pytest

import scglib
from scglib import Corpus, InputError, SketchIndex, build_sketches, merge_sketches
from tests.support import contents, write_lines

BASKETS = [
    ("1", ["Tea", "milk", None, " "]),
    ("2", ["milk", "Tea", "Tea"]),
    ("3", None),
    ("4", ["jam"]),
]


@pytest.fixture(scope="module")
def halves(finished, tmp_path_factory):
    corpus, folder = Corpus.open(finished / "corpus"), tmp_path_factory.mktemp("halves")
    build_sketches(corpus.select(where="kind = 'trial'"), k=30).save(folder / "a")
    build_sketches(corpus.select(where="kind != 'trial'"), k="all").save(folder / "b")
    return folder / "a", folder / "b"


def test_merged_sketches_answer_as_those_built_at_once(scg, finished, halves, tmp_path):
    ran = scg("merge", *halves, "--out", tmp_path / "merged", "--json")
    assert (ran.json()["documents"], ran.json()["settings"]["k"]) == (400, 30)
    assert "the smallest, 30" in ran.err
    merged = SketchIndex.open(tmp_path / "merged")
    once = build_sketches(finished / "corpus", k=30).save(tmp_path / "once")
    assert merged.frequencies() == once.frequencies()
    assert ran.json()["index"] == scglib.info(tmp_path / "once")["index"]
    assert merged.scripts(min_df=20) == once.scripts(min_df=20) != []
    # This one passes --min-df only with both halves.
    parts = [SketchIndex.open(half).frequencies() for half in halves]
    late = max(parts[0].keys() & parts[1].keys(), key=lambda term: min(p[term] for p in parts))
    least = max(part[late] for part in parts) + 1
    rows = merged.top("plead", 999, min_df=least)
    assert rows == once.top("plead", 999, min_df=least)
    assert late in [row.term for row in rows]
    with pytest.raises(InputError, match="needs `corpus`"):
        merged.count("plead", exact=True)


def test_other_hash_seeds_and_shared_documents_are_refused(scg, finished, halves, tmp_path):
    part = Corpus.open(finished / "corpus").select(where="kind = 'trial'")
    build_sketches(part, hash_seed=1).save(tmp_path / "seeded")
    before = contents(tmp_path)
    for others, message in [
        ([tmp_path / "seeded"], "`hash_seed=0`"),
        ([halves[0], finished / "sketches"], "would count twice"),
        ([halves[1]], "would count twice"),
        ([], "two or more"),
    ]:
        with pytest.raises(InputError, match=message):
            merge_sketches([halves[1], *others], tmp_path / "out")
    with pytest.raises(InputError, match="holds other sketches"):
        merge_sketches(halves, tmp_path / "seeded")
    assert contents(tmp_path) == before


def test_the_users_own_lists_need_no_text(spark, scg, tmp_path):
    frame = spark.createDataFrame(BASKETS, "id string, `my.items` array<string>")
    index = build_sketches(frame, terms="column:my.items").save(tmp_path / "out")
    assert index.frequencies() == {"Tea": 2, "jam": 1, "milk": 2}
    assert (index.count(["tea", "milk"]).joint, index.count("jam").documents) == (2, 4)
    frame.write.parquet(str(tmp_path / "table"))
    flags = ["--out", tmp_path / "again", "--terms", "column:my.items"]
    assert "3 terms in 4 documents" in scg("sketch", tmp_path / "table", *flags).out
    assert (
        "neither a corpus nor Parquet"
        in scg("sketch", write_lines(tmp_path / "a.jsonl", {}), *flags).err
    )
    for bad, message in [
        (frame.union(frame), "in several rows"),
        (frame.drop("id"), "column named id"),
        (frame.toDF("id", "items"), "Did you mean items"),
    ]:
        with pytest.raises(InputError, match=message):
            build_sketches(bad, terms="column:my.items").to_df()


def test_a_corpus_column_gives_terms_examples_and_exact_counts(scg, tmp_path):
    rows = [
        {"id": name, "text": f"Basket {name}. More.", "items": items} for name, items in BASKETS
    ]
    scg("prepare", write_lines(tmp_path / "a.jsonl", *rows), "--out", tmp_path / "corpus")
    scg("sketch", tmp_path / "corpus", "--out", tmp_path / "out", "--terms", "column:items")
    flags = ["--exact", "--corpus", tmp_path / "corpus", "--json"]
    found = scg("count", tmp_path / "out", "Tea", "milk", *flags).json()
    assert (found["joint"], found["examples"][0]["sentences"][0]["text"][:6]) == (2, "Basket")
    others = write_lines(tmp_path / "b.jsonl", *(row | {"items": ["Tea"]} for row in rows))
    scg("prepare", others, "--out", tmp_path / "other")
    assert (
        "other texts"
        in scg("pmi", tmp_path / "out", "Tea", "--exact", "--corpus", tmp_path / "other").err
    )
