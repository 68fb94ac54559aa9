import csv
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import scglib
from scglib import Corpus, InputError, ScgWarning
from scglib.schema import text_digest
from tests.support import contents, write_lines

SENTENCES = [
    ["The police arrested a man.", "He pleaded guilty."],
    ["She signed a contract, at last.", 'The label released "her" album.'],
]
TEXTS = [" ".join(sentences) for sentences in SENTENCES]


def table(corpus, name):
    files = scglib.info(corpus.path)["tables"][name]
    return [row for file in files for row in pq.read_table(file).to_pylist()]


@pytest.fixture
def corpus(tmp_path):
    return Corpus.open(tmp_path / "corpus", create=True)


def test_every_format_gives_the_same_documents(corpus, tmp_path):
    inputs = tmp_path / "inputs"
    (inputs / "texts").mkdir(parents=True)
    write_lines(inputs / "a.jsonl", *({"text": text} for text in TEXTS))
    write_lines(inputs / "b.jsonl", *({"sentences": sentences} for sentences in SENTENCES))
    pq.write_table(pa.table({"text": TEXTS}), inputs / "c.parquet")
    with gzip.open(inputs / "d.csv.gz", "wt", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in TEXTS)])
    (inputs / "texts" / "1.txt").write_text(TEXTS[0])
    (inputs / "texts" / "2.txt.gz").write_bytes(gzip.compress(TEXTS[1].encode()))

    summary = corpus.add(inputs)

    assert (summary.read, summary.added, summary.skipped) == (10, 2, {"repeated": 8})
    first, second = corpus.export()
    assert [first["id"], second["id"]] == list(map(text_digest, TEXTS))
    assert first["sentences"][1] == {
        "text": "He pleaded guilty.",
        "lemmas": ["he", "plead", "guilty", "."],
        "tags": ["PRON", "VERB", "ADJ", "PUNCT"],
        "features": ["he", "plead", "guilty"],
    }


def test_ready_split_sentences_are_neither_split_nor_joined(corpus, tmp_path):
    given = ["No full stop", "One. Two."]
    corpus.add(write_lines(tmp_path / "a.jsonl", {"sentences": given}))
    assert [s["text"] for s in next(corpus.export())["sentences"]] == given


def test_every_record_is_added_or_set_aside_with_its_reason(corpus, tmp_path, caplog):
    rows = [
        {"id": "a", "text": TEXTS[0]},
        {"id": "a", "text": TEXTS[0]},
        {"id": "a", "text": TEXTS[1]},
        {"id": "b", "text": " "},
        '{"id": "c", "text": ',
        {"id": "d", "text": TEXTS[0]},
    ]
    path = write_lines(tmp_path / "a.jsonl", *rows)
    before = contents(corpus.path)
    with pytest.raises(InputError, match=r"2 of 6 records.*a\.jsonl, line 5.*`max_bad_share`"):
        corpus.add(path)
    assert contents(corpus.path) == before

    summary = corpus.add(path, max_bad_share=0.5, dedupe=True)
    assert f"1 record is set aside as malformed (at {path}, line 5)" in caplog.text
    assert (summary.read, summary.added, sum(summary.skipped.values())) == (6, 1, 5)
    assert [(row["line"], row["reason"], row["source"]) for row in table(corpus, "skipped")] == [
        (line, reason, str(path))
        for line, reason in enumerate(
            ["repeated", "conflict", "empty", "malformed", "duplicate"], 2
        )
    ]
    assert [(row["id"], row["text"]) for row in table(corpus, "documents")] == [("a", TEXTS[0])]

    before = contents(corpus.path)
    assert corpus.add(path).added == 0
    assert contents(corpus.path) == before


def test_only_new_documents_are_appended_and_a_changed_one_follows_its_setting(
    corpus, tmp_path, caplog
):
    corpus.add(write_lines(tmp_path / "a.jsonl", {"key": "007", "text": TEXTS[0]}), id_column="key")
    first_files = scglib.info(corpus.path)["tables"]["documents"]
    more = write_lines(
        tmp_path / "b.jsonl", {"key": "007", "text": "Corrected."}, {"key": "8", "text": TEXTS[1]}
    )
    with pytest.raises(InputError, match=r'b\.jsonl, line 1, id "007"'):
        corpus.add(more, on_change="fail")
    summary = corpus.add([tmp_path / "a.jsonl", more])
    assert "set aside as changed" in caplog.text
    assert (summary.added, summary.skipped, summary.documents) == (1, {"changed": 1, "known": 1}, 2)
    assert [(row["id"], row["text"]) for row in table(corpus, "documents")] == [
        ("007", TEXTS[0]),
        ("8", TEXTS[1]),
    ]
    assert scglib.info(corpus.path)["tables"]["documents"][: len(first_files)] == first_files


def test_the_users_columns_come_back_in_the_narrowest_type_that_loses_nothing(corpus, spark):
    schema = "id int, text string, year int, zip string, `a.b` int, ok boolean, Sentences int"
    corpus.add(spark.createDataFrame([(1, TEXTS[0], 1999, "02134", 1, True, 2)], schema))
    corpus.add(spark.createDataFrame([(2, TEXTS[1], 2.5)], "id int, text string, `a.b` double"))
    rows = corpus.to_df().drop("text", "sentences").orderBy("id").collect()
    assert [row.asDict() for row in rows] == [
        {"id": "1", "input_Sentences": 2, "a.b": 1.0, "ok": True, "year": 1999, "zip": "02134"},
        {"id": "2", "input_Sentences": None, "a.b": 2.5, "ok": None, "year": None, "zip": None},
    ]


def test_a_tasks_input_error_reaches_the_user_as_it_was_raised(corpus, tmp_path):
    paths = [write_lines(tmp_path / f"{n}.jsonl", {"text": TEXTS[0]}) for n in range(4)]
    (tmp_path / "é.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=r'^\S+é\.csv has no column "text"[^\n]*$'):
        corpus.add([*paths, tmp_path / "é.csv"], text_column="text")


def test_mostly_foreign_text_draws_a_warning(corpus, tmp_path):
    text = (
        "Die Polizei hat am Montag einen Mann festgenommen, der seit Jahren gesucht wurde. "
        "Er wollte sich nicht zu den Vorwürfen äußern und bleibt vorerst in Haft."
    )
    with pytest.warns(ScgWarning, match="does not look like English"):
        corpus.add(write_lines(tmp_path / "a.jsonl", {"text": text}))


@pytest.mark.parametrize(
    ("english", "foreign", "is_warned"), [(2_100, 4_200, True), (4_200, 2_100, False)]
)
@pytest.mark.parametrize("step", [1, -1])
def test_the_language_is_judged_from_all_through_the_text(
    corpus, tmp_path, recwarn, english, foreign, is_warned, step
):
    texts = english * [
        "The police said that they had arrested the man, who was wanted for years with his wife."
    ] + foreign * [
        "Die Polizei hat am Montag einen Mann festgenommen, der seit Jahren nicht zu finden ist."
    ]
    rows = ({"id": number, "text": text} for number, text in enumerate(texts[::step]))
    corpus.add(write_lines(tmp_path / "a.jsonl", *rows))
    assert any("give --language de" in str(own.message) for own in recwarn) == is_warned


def test_english_under_another_language_draws_a_warning(tmp_path):
    text = "The police said that they had arrested the man, who was wanted for years with his wife."
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    with pytest.warns(ScgWarning, match="looks like English, and --language is de"):
        corpus.add(write_lines(tmp_path / "a.jsonl", {"text": text}), language="de")


def test_another_version_of_the_annotator_draws_a_warning(corpus, tmp_path):
    corpus.add(write_lines(tmp_path / "a.jsonl", {"text": TEXTS[0]}))
    path = max((corpus.path / "_manifests").iterdir())
    manifest = json.loads(path.read_text())
    path.write_text(json.dumps({**manifest, "annotator": {"name": "default", "version": "0"}}))
    with pytest.warns(ScgWarning, match="version 0 of the annotator default"):
        corpus.add(write_lines(tmp_path / "b.jsonl", {"text": TEXTS[1]}))
    path = max((corpus.path / "_manifests").iterdir())
    path.write_text(json.dumps({**manifest, "annotator": {"name": "spacy", "version": "3"}}))
    with pytest.raises(InputError, match="made with the annotator spacy, not default"):
        corpus.add(tmp_path / "b.jsonl")


def test_prepare_gives_each_input_row_a_row_and_a_status(spark):
    rows = [(TEXTS[0], "draft", [1]), (None, "final", None), ("  ", None, []), (TEXTS[0], "x", [2])]
    frame = spark.createDataFrame(rows, "body string, status string, `my.list` array<int>")
    with pytest.warns(ScgWarning, match='"status" is kept as "input_status"'):
        prepared = scglib.prepare(frame.repartition(6), text_column="body")
    found = {row.input_status: row for row in prepared.collect()}
    assert prepared.columns == ["id", "text", "sentences", "status", "input_status", "my.list"]
    assert {
        key: (row.status, len(row.sentences), row["my.list"]) for key, row in found.items()
    } == {
        "draft": ("ok", 2, [1]),
        "final": ("empty", 0, None),
        None: ("empty", 0, []),
        "x": ("ok", 2, [2]),
    }
    assert found["draft"].id == text_digest(TEXTS[0])


def test_prepare_names_the_columns_when_the_text_column_is_missing(spark):
    with pytest.raises(InputError, match=r'no column "text".*id'):
        scglib.prepare(spark.range(1), text_column="text")
    with pytest.raises(InputError, match="Expected a Spark DataFrame"):
        scglib.prepare(["a list"])


def test_files_passed_over_are_named_and_so_are_large_losses(scg, tmp_path):
    (inputs := tmp_path / "inputs").mkdir()
    write_lines(inputs / "a.jsonl", {"text": TEXTS[0]}, {"txet": TEXTS[1]})
    (inputs / "README.md").write_text("About these files.")
    (inputs / "page.html").write_text("<html></html>")
    ran = scg("prepare", inputs, "--out", tmp_path / "out", "--json", "-q")
    assert ran.json()["passed_over"] == [str(inputs / "README.md"), str(inputs / "page.html")]
    passed, lost = ran.err.splitlines()
    assert ("README.md" in passed, "page.html (HTML or XML)" in passed) == (True, True)
    assert lost.startswith("Warning: 1 record is set aside as empty")


def test_a_readers_decision_is_announced_once_with_its_files(scg, tmp_path):
    paths = [write_lines(tmp_path / f"{n}.jsonl", {"body": f"Story {n}."}) for n in range(3)]
    ran = scg("prepare", *paths, "--out", tmp_path / "out")
    assert ran.err.count('0.jsonl and 2 more: Took the text from the column "body"') == 1


def test_a_format_is_inherited_only_for_the_same_files_and_inheriting_is_announced(scg, tmp_path):
    out = ["--out", tmp_path / "out", "--json"]
    (tmp_path / "a.txt").write_text("\n".join(TEXTS))
    scg(
        "prepare", tmp_path / "a.txt", *out, "--format", "lines", "--encoding", "cp1250", "--dedupe"
    )
    again = scg("prepare", tmp_path / "a.txt", *out)
    assert again.json()["skipped"] == {"known": 2}
    assert 'format = "lines", encoding = "cp1250", dedupe = true' in again.err
    (tmp_path / "b.csv").write_text("id,text\n1,Café\n", "utf-8")
    assert (
        "Keeping from the last run: dedupe = true" in scg("prepare", tmp_path / "b.csv", *out).err
    )
    assert table(Corpus.open(tmp_path / "out"), "documents")[-1]["text"] == "Café"


def test_a_prepared_dataframe_keeps_its_annotation(spark, corpus, tmp_path):
    tokens = ["1\tEr\ter\tPRON\t_\t_\t2\tnsubj\t_\t_", "2\tlief\tlaufen\tVERB\t_\t_\t0\troot\t_\t_"]
    corpus.add(write_lines(tmp_path / "a.conllu", *tokens))
    copy = Corpus.open(tmp_path / "copy", create=True)
    copy.add(corpus.to_df())
    assert next(copy.export())["sentences"][0]["lemmas"] == ["er", "laufen"]
    assert "sentences" not in scglib.info(copy.path)["columns"]


def test_adding_a_dataframe_again_changes_nothing(corpus, spark):
    frame = spark.createDataFrame([(TEXTS[0],), ("",)], "text string")
    corpus.add(frame)
    before = contents(corpus.path)
    assert corpus.add(frame).skipped == {"empty": 1, "known": 1}
    assert contents(corpus.path) == before
